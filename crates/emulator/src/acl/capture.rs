//! Graph capture: work is kept instead of queued, and queued at each replay.

use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Graph, Node, StreamPoint, Work};
use crate::pointer::{Out, bad_argument};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;
use crate::thread;

const GLOBAL: i32 = 0;
const RELAXED: i32 = 2;

const NOT_CAPTURING: i32 = 0;
const ACTIVE: i32 = 1;
const INVALIDATED: i32 = 2;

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
        let context = self.streams.get(stream)?.context;
        let graph = self
            .graphs
            .insert(Graph::new(thread::id(), mode, context))?;
        self.join_capture(stream, graph)
    }

    pub fn join_capture(&mut self, stream: Handle, graph: Handle) -> Outcome {
        self.streams.get_mut(stream)?.capture = Some(graph);
        self.graphs.get_mut(graph)?.add_branch(stream);
        Ok(())
    }

    /// Adds a task to the capture that `stream` is in, and gives the point after it.
    pub fn capture(
        &mut self,
        graph: Handle,
        stream: Handle,
        mut node: Option<Node>,
    ) -> Outcome<StreamPoint> {
        if let Some(Node::Work(work)) = &node
            && let Some((other, theirs)) = self.graphs.get(graph)?.race(stream, work.accesses())
        {
            let message = format!(
                "on stream {stream} it races with {}, captured on stream {other}",
                theirs.name()
            );
            self.rules
                .report(Rule::StreamRace, RT_PARAM_INVALID, message)?;
        }
        self.add_to_open_group(graph, stream, node.as_mut())?;
        Ok(self.graphs.get_mut(graph)?.add_task(stream, node))
    }

    pub fn end_capture(&mut self, stream: Handle, graph: Out<Handle>) -> Outcome {
        let hand_out = graph.required()?;
        let (stream, _) = self.own_stream(stream)?;
        let handle = self.capture_of(stream, Rule::Capture)?;
        let graph = self.graphs.get(handle)?;
        if graph.branches[0].stream != stream {
            let message = format!("stream {} began this capture", graph.branches[0].stream);
            return Err(Refusal::misuse(Rule::Capture, CAPTURE_UNMATCHED, message));
        }
        if graph.mode != RELAXED && graph.thread != thread::id() {
            self.rules.report(
                Rule::Capture,
                CAPTURE_WRONG_THREAD,
                "another thread began this capture",
            )?;
        }
        let complete = self.check_complete(graph, stream);
        self.leave_capture(handle)?;
        match complete {
            Ok(()) => hand_out(handle),
            Err(_) => self.remove_graph(handle)?,
        }
        complete
    }

    pub fn capture_of(&self, stream: Handle, rule: Rule) -> Outcome<Handle> {
        self.streams.get(stream)?.capture.ok_or_else(|| {
            Refusal::misuse(
                rule,
                STREAM_NOT_CAPTURED,
                format!("stream {stream} is not capturing"),
            )
        })
    }

    fn check_complete(&self, graph: &Graph, origin: Handle) -> Outcome {
        if graph.is_invalid {
            return Err(Refusal::new(
                CAPTURE_INVALIDATED,
                "an earlier error has spoilt the capture",
            ));
        }
        // No misuse: a program ends its capture like this after a call in the group has failed.
        if graph.open_group.is_some() {
            return Err(Refusal::new(
                TASK_GROUP_STATUS,
                "a task group is still open",
            ));
        }
        graph.unjoined(origin).map_or(Ok(()), |stream| {
            let message =
                format!("stream {stream} must end with an event that stream {origin} waits for");
            self.rules.report(Rule::Capture, STREAM_UNJOINED, message)
        })
    }

    /// Lets go of the streams and the events of a capture.
    fn leave_capture(&mut self, graph: Handle) -> Outcome {
        for branch in std::mem::take(&mut self.graphs.get_mut(graph)?.branches) {
            if let Some(stream) = self.streams.find_mut(branch.stream) {
                stream.capture = None;
            }
        }
        let is_in_graph = |captured: &(Handle, StreamPoint)| captured.0 == graph;
        for event in self
            .events
            .handles_where(|event| event.captured.as_ref().is_some_and(is_in_graph))
        {
            self.events.get_mut(event)?.captured = None;
        }
        Ok(())
    }

    fn remove_graph(&mut self, graph: Handle) -> Outcome {
        for group in self.task_groups.handles_where(|group| group.graph == graph) {
            self.task_groups.remove(group)?;
        }
        self.graphs.remove(graph).map(drop)
    }

    /// A graph whose capture has ended.
    fn finished_graph(&self, handle: Handle) -> Outcome<&Graph> {
        let graph = self.graphs.get(handle)?;
        if graph.is_capturing() {
            return Err(Refusal::misuse(
                Rule::Capture,
                GRAPH_CAPTURED,
                "the graph is still being captured",
            ));
        }
        Ok(graph)
    }

    pub fn capture_info(&self, stream: Handle, status: Out<i32>, graph: Out<Handle>) -> Outcome {
        let capture = self.streams.get(self.any_stream(stream)?)?.capture;
        let code = match capture {
            None => NOT_CAPTURING,
            Some(graph) if self.graphs.get(graph)?.is_invalid => INVALIDATED,
            Some(_) => ACTIVE,
        };
        // Either pointer may be null, but not both.
        let graph = graph.set(capture.unwrap_or_default());
        status.set(code).or(graph)
    }

    pub fn exchange_capture_mode(&mut self, mode: Out<i32>) -> Outcome {
        mode.update(|new| {
            self.capture_modes
                .insert(thread::id(), new)
                .unwrap_or(GLOBAL)
        })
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
        self.refuse_if_capturing(stream, STREAM_CAPTURED)?;
        if self.finished_graph(graph)?.context != self.current()?.0 {
            let message = "the graph was captured under another context";
            self.rules
                .report(Rule::WrongContext, GRAPH_CONTEXT, message)?;
        }
        for index in 0..self.graphs.get(graph)?.nodes.len() {
            match self.copy_node(graph, index)? {
                Node::Work(work) => self.enqueue(stream, work),
                Node::Record(event) => self.record_event(event, stream),
                Node::Wait(event) => self.wait_event(stream, event),
                Node::WaitValue(word, condition) => self.wait_for_value(word, condition, stream),
                Node::WriteValue(word, value) => self.write_value(word, value, 0, stream),
                Node::Reset(event) => self.reset_event(event, stream),
            }?;
        }
        let end = self.streams.get(stream)?.submitted();
        self.graphs.get_mut(graph)?.replays.advance(stream, end);
        Ok(())
    }

    fn copy_node(&mut self, graph: Handle, index: usize) -> Outcome<Node> {
        let state = &mut **self;
        Ok(match &state.graphs.get(graph)?.nodes[index] {
            Node::Work(Work::Launch(launch)) => {
                Node::Work(Work::Launch(launch.copy_into(state.spare_launches.pop())))
            }
            node => node.clone(),
        })
    }

    /// Like CANN, it waits for the replays.
    pub fn destroy_graph(&mut self, graph: Handle) -> Outcome {
        for (stream, end) in self.finished_graph(graph)?.replays.0.clone() {
            self.run_until(stream, end);
        }
        self.remove_graph(graph)
    }
}
