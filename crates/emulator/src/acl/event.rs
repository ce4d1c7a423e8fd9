//! Events.

use super::stream::{deadline, timed_out};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Event, EventKind, Work};
use crate::pointer::{Out, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

/// `ACL_EVENT_SYNC`, the flag that a plain event has in its place, and `ACL_EVENT_EXTERNAL`.
const AWAITABLE: u32 = 0x1 | 0x4 | 0x20;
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

    /// The stream and position of an event's latest record.
    fn recorded_at(&self, event: Handle) -> Outcome<Option<(Handle, u64)>> {
        Ok(self
            .event(event)?
            .mark
            .as_ref()
            .map(|mark| (mark.stream, mark.position)))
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
        self.own_stream(stream)?;
        let kind = self.event(event)?.kind;
        if matches!(kind, EventKind::Ex(_)) || !kind.has(AWAITABLE) {
            let message = "an event from aclrtCreateEventExWithFlag, or without ACL_EVENT_SYNC, cannot be reset";
            self.rules
                .report(Rule::EventUse, FEATURE_NOT_SUPPORTED, message)?;
        }
        let event = self.events.get_mut(event)?;
        // The stream resets it after the record, so the host may still wait for that record.
        event.was_reset = true;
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
        self.event(event)?;
        self.enqueue(stream, Work::Record(event))?;
        let mark = self.streams.get(stream)?.mark(stream);
        let event = self.events.get_mut(event)?;
        event.mark = Some(mark);
        event.reached_at = None;
        event.was_reset = false;
        Ok(())
    }

    pub fn wait_event(&mut self, stream: Handle, event: Handle) -> Outcome {
        let (stream, _) = self.own_stream(stream)?;
        let event = self.event(event)?;
        if !event.kind.has(AWAITABLE) {
            let message = "a stream can only wait for an event made with ACL_EVENT_SYNC";
            self.rules
                .report(Rule::EventUse, FEATURE_NOT_SUPPORTED, message)?;
        }
        match event.mark.clone().filter(|_| !event.was_reset) {
            Some(mark) => self.order_after(stream, &mark),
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
