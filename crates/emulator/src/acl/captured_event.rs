//! Events in a capture. A stream that waits for one joins the capture, and must rejoin its first
//! stream in the same way.

use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{EventKind, Node};
use crate::state::State;
use crate::status::*;

impl State {
    pub(super) fn capture_record(
        &mut self,
        graph: Handle,
        stream: Handle,
        event: Handle,
    ) -> Outcome {
        let kind = self.events.get(event)?.kind;
        if kind.is_external() {
            return self
                .capture(graph, stream, Some(Node::Record(event)))
                .map(drop);
        }
        self.check_capturable(kind)?;
        // CANN leaves out a record that no stream can wait for.
        if kind.is_awaitable() {
            let point = self.capture(graph, stream, None)?;
            self.events.get_mut(event)?.captured = Some((graph, point));
        }
        Ok(())
    }

    /// The stream is capturing, or the event's record was captured.
    pub(super) fn capture_wait(&mut self, stream: Handle, handle: Handle) -> Outcome {
        let event = self.events.get(handle)?;
        let Some((graph, point)) = event.captured.clone() else {
            let graph = self.capture_of(stream, Rule::Capture)?;
            if event.kind.is_external() {
                return self
                    .capture(graph, stream, Some(Node::Wait(handle)))
                    .map(drop);
            }
            self.check_capturable(event.kind)?;
            return event.mark.as_ref().map_or(Ok(()), |_| {
                let message = "the event was recorded outside the capture";
                self.rules
                    .report(Rule::Capture, CAPTURE_DEPENDENCY, message)
            });
        };
        let waiting = self.streams.get(stream)?;
        match waiting.capture {
            None if waiting.is_default => {
                let message = "a context's default stream cannot join a capture";
                return Err(Refusal::misuse(Rule::Capture, CAPTURE_IMPLICIT, message));
            }
            None => self.join_capture(stream, graph)?,
            Some(own) if own != graph => {
                self.graphs.get_mut(own)?.is_invalid = true;
                self.graphs.get_mut(graph)?.is_invalid = true;
                let message = "the event was recorded in another capture";
                return Err(Refusal::misuse(Rule::Capture, CAPTURE_CONFLICT, message));
            }
            Some(_) => {}
        }
        self.capture(graph, stream, None)?;
        self.graphs.get_mut(graph)?.order_after(stream, &point);
        Ok(())
    }

    pub(super) fn capture_reset(
        &mut self,
        graph: Handle,
        stream: Handle,
        event: Handle,
    ) -> Outcome {
        if self.events.get(event)?.kind.is_external() {
            return self
                .capture(graph, stream, Some(Node::Reset(event)))
                .map(drop);
        }
        let message = "a capture can reset only an event made with ACL_EVENT_EXTERNAL";
        self.rules
            .report(Rule::Capture, FEATURE_NOT_SUPPORTED, message)
    }

    fn check_capturable(&self, kind: EventKind) -> Outcome {
        if matches!(kind, EventKind::Ex(_)) {
            return Ok(());
        }
        let message =
            "a capture takes only events from aclrtCreateEventExWithFlag, and external ones";
        self.rules
            .report(Rule::Capture, FEATURE_NOT_SUPPORTED, message)
    }
}
