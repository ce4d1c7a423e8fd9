//! Events.

use super::stream::{deadline, timed_out};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Condition, Event, EventKind, Flag, Work};
use crate::pointer::{Out, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

const TIME_LINE: u32 = 8;
const MAX_EVENTS_PER_DEVICE: usize = 65_536;

impl State {
    fn event(&self, event: Handle) -> Outcome<&Event> {
        if event.is_null() {
            Err(null("the event"))
        } else {
            self.events.get(event)
        }
    }

    /// The stream and position of the latest record of an event that the host asks about.
    fn recorded_at(&self, event: Handle) -> Outcome<Option<(Handle, u64)>> {
        let event = self.event(event)?;
        if event.kind.is_external() {
            let message = "the host can neither query an external event nor wait for it";
            self.rules
                .report(Rule::EventUse, FEATURE_NOT_SUPPORTED, message)?;
        }
        if event.captured.is_some() {
            let message = "the event was recorded in a capture that is still going on";
            self.rules.report(Rule::Capture, EVENT_CAPTURED, message)?;
        }
        Ok(event.mark.as_ref().map(|mark| (mark.stream, mark.position)))
    }

    pub fn create_event(&mut self, event: Out<Handle>, kind: EventKind) -> Outcome {
        let hand_out = event.required()?;
        let (context, _) = self.current()?;
        if self.events.len() >= MAX_EVENTS_PER_DEVICE * self.devices.len() {
            return Err(Refusal::new(
                NO_EVENT_LEFT,
                format!("{} events exist", self.events.len()),
            ));
        }
        self.events
            .insert(Event {
                context,
                kind,
                mark: None,
                captured: None,
                reached_at: None,
                was_reset: false,
            })
            .map(hand_out)
    }

    pub fn destroy_event(&mut self, event: Handle) -> Outcome {
        self.event(event)?;
        self.events.remove(event).map(drop)
    }

    pub fn reset_event(&mut self, event: Handle, stream: Handle) -> Outcome {
        let (stream, _) = self.own_stream(stream)?;
        let kind = self.event(event)?.kind;
        if matches!(kind, EventKind::Ex(_)) || !kind.is_awaitable() {
            let message = "an event from aclrtCreateEventExWithFlag, or without ACL_EVENT_SYNC, \
                           cannot be reset";
            self.rules
                .report(Rule::EventUse, FEATURE_NOT_SUPPORTED, message)?;
        }
        if let Some(graph) = self.streams.get(stream)?.capture {
            return self.capture_reset(graph, stream, event);
        }
        if self.write_flag(Flag::Event(event), 0, stream)?.is_some() {
            // The stream resets it after the record, so the host may still wait for that record.
            self.events.get_mut(event)?.was_reset = true;
        }
        Ok(())
    }

    pub fn elapsed_time(&self, milliseconds: Out<f32>, start: Handle, end: Handle) -> Outcome {
        let time = |event, name: &str| {
            let event = self.event(event)?;
            if event.mark.is_some() && !event.kind.has(TIME_LINE) {
                let message = format!("the {name} event was made without ACL_EVENT_TIME_LINE");
                self.rules.report(Rule::EventUse, NO_TIMESTAMP, message)?;
            }
            let (status, problem) = match event.reached_at {
                _ if event.mark.is_none() => (RT_INTERNAL, "was never recorded"),
                None => (NO_TIMESTAMP, "has not completed"),
                Some(time) => return Ok(time),
            };
            Err(Refusal::misuse(
                Rule::EventUse,
                status,
                format!("the {name} event {problem}"),
            ))
        };
        let start = time(start, "start")?;
        let end = time(end, "end")?;
        // One of the two saturates at zero.
        milliseconds.set(((end - start).as_secs_f32() - (start - end).as_secs_f32()) * 1e3)
    }
}

impl Locked {
    pub fn record_event(&mut self, event: Handle, stream: Handle) -> Outcome {
        let (stream, _) = self.own_stream(stream)?;
        let kind = self.event(event)?.kind;
        if let Some(graph) = self.streams.get(stream)?.capture {
            return self.capture_record(graph, stream, event);
        }
        self.enqueue(stream, Work::Record(event))?;
        let mark = self.streams.get(stream)?.mark(stream);
        let mut was_reset = false;
        if kind.is_external() {
            let latest = self.write_flag(Flag::Event(event), 1, stream)?;
            was_reset = latest.is_none_or(|write| write.value == 0);
            self.wake_sleepers();
        }
        let event = self.events.get_mut(event)?;
        event.mark = Some(mark);
        event.reached_at = None;
        event.was_reset = was_reset;
        Ok(())
    }

    pub fn wait_event(&mut self, stream: Handle, handle: Handle) -> Outcome {
        let (stream, _) = self.own_stream(stream)?;
        let event = self.event(handle)?;
        if !event.kind.is_awaitable() {
            let message = "a stream can only wait for an event made with ACL_EVENT_SYNC";
            self.rules
                .report(Rule::EventUse, FEATURE_NOT_SUPPORTED, message)?;
        }
        if event.captured.is_some() || self.streams.get(stream)?.capture.is_some() {
            return self.capture_wait(stream, handle);
        }
        match event.mark.clone().filter(|_| !event.was_reset) {
            Some(mark) => self.order_after(stream, &mark),
            None if event.kind.is_external() => {
                self.open_wait(stream, Flag::Event(handle), Condition::Equal(1))
            }
            None => Ok(()),
        }
    }

    pub fn query_event(&mut self, event: Handle, status: Out<i32>) -> Outcome {
        let report = status.required()?;
        let complete = self
            .recorded_at(event)?
            .is_none_or(|(stream, end)| self.poll(stream, end));
        report(i32::from(complete));
        Ok(())
    }

    pub fn synchronize_event(&mut self, event: Handle, timeout: i32) -> Outcome {
        let deadline = deadline(timeout)?;
        self.totals.synchronizations += 1;
        self.recorded_at(event)?.map_or(Ok(()), |(stream, end)| {
            if !self.run_before(stream, end, deadline) {
                return Err(timed_out(EVENT_TIMEOUT, timeout));
            }
            self.take_fault(stream)
        })
    }
}
