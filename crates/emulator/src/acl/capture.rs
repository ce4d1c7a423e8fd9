//! Graph capture on one stream: work is kept instead of queued, and queued at each replay.

use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::Graph;
use crate::pointer::{Out, bad_argument};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;
use crate::thread;

const GLOBAL: i32 = 0;
const RELAXED: i32 = 2;

impl State {
    pub fn begin_capture(&mut self, stream: Handle, mode: i32) -> Outcome {
        if stream.is_null() || !(GLOBAL..=RELAXED).contains(&mode) {
            return Err(bad_argument(
                RT_PARAM_INVALID,
                format!("stream {stream} cannot be captured in mode {mode}"),
            ));
        }
        self.own_stream(stream)?;
        if self.streams.get(stream)?.capture.is_some() {
            let message = format!("stream {stream} is capturing already");
            return Err(Refusal::misuse(Rule::Capture, STREAM_CAPTURED, message));
        }
        let graph = self.graphs.insert(Graph {
            thread: thread::id(),
            mode,
            work: Vec::new(),
        })?;
        self.streams.get_mut(stream)?.capture = Some(graph);
        Ok(())
    }

    pub fn end_capture(&mut self, stream: Handle, graph: Out<Handle>) -> Outcome {
        let hand_out = graph.required()?;
        let (stream, _) = self.own_stream(stream)?;
        let Some(handle) = self.streams.get(stream)?.capture else {
            return Err(Refusal::misuse(
                Rule::Capture,
                RT_PARAM_INVALID,
                format!("stream {stream} is not capturing"),
            ));
        };
        let graph = self.graphs.get(handle)?;
        if graph.mode != RELAXED && graph.thread != thread::id() {
            self.rules.report(
                Rule::Capture,
                CAPTURE_WRONG_THREAD,
                "another thread began this capture",
            )?;
        }
        self.streams.get_mut(stream)?.capture = None;
        hand_out(handle);
        Ok(())
    }

    pub fn capture_info(&self, stream: Handle, status: Out<i32>, graph: Out<Handle>) -> Outcome {
        let capture = self.streams.get(self.any_stream(stream)?)?.capture;
        // Either pointer may be null, but not both.
        let graph = graph.set(capture.unwrap_or_default());
        status.set(i32::from(capture.is_some())).or(graph)
    }

    pub fn exchange_capture_mode(&mut self, mode: Out<i32>) -> Outcome {
        mode.update(|new| {
            self.capture_modes
                .insert(thread::id(), new)
                .unwrap_or(GLOBAL)
        })
    }

    pub fn destroy_graph(&mut self, graph: Handle) -> Outcome {
        if self
            .streams
            .iter()
            .any(|(_, stream)| stream.capture == Some(graph))
        {
            return Err(Refusal::misuse(
                Rule::Capture,
                STREAM_CAPTURED,
                "the graph is still being captured",
            ));
        }
        self.graphs.remove(graph).map(drop)
    }

    /// Refuses a synchronous copy or fill during a capture whose mode forbids it to this thread.
    pub fn refuse_during_capture(&self) -> Outcome {
        let own_mode = self
            .capture_modes
            .get(&thread::id())
            .copied()
            .unwrap_or(GLOBAL);
        let forbids = |graph: &Graph| {
            if graph.thread == thread::id() {
                graph.mode != RELAXED && own_mode != RELAXED
            } else {
                graph.mode == GLOBAL && own_mode == GLOBAL
            }
        };
        if self
            .streams
            .iter()
            .filter_map(|(_, stream)| self.graphs.find(stream.capture?))
            .any(forbids)
        {
            self.rules
                .report(Rule::Capture, CAPTURE_MODE, "a stream is capturing")?;
        }
        Ok(())
    }
}

impl Locked {
    pub fn replay(&mut self, graph: Handle, stream: Handle) -> Outcome {
        let (stream, _) = self.own_stream(stream)?;
        self.graphs
            .get(graph)?
            .work
            .clone()
            .into_iter()
            .try_for_each(|work| self.enqueue(stream, work))
    }
}
