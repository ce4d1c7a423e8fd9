//! Streams, as the caller sees them.

use std::time::{Duration, Instant};

use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::Stream;
use crate::pointer::{Array, Out, bad_argument, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

const MAX_STREAMS_PER_DEVICE: usize = 1984;
/// As a timeout in milliseconds.
pub(crate) const NO_TIMEOUT: i32 = -1;
const FAILURE_MODE: i32 = 1;
/// Keeps details of operators for a profiler, which is refused when it starts.
const CACHE_OP_INFO: i32 = 4;

impl State {
    /// A stream of any context, for a call that needs some context to be current.
    pub fn any_stream(&self, stream: Handle) -> Outcome<Handle> {
        self.current()?;
        self.named_stream(stream)
    }

    /// A live stream. Null is the current context's default stream.
    pub fn named_stream(&self, stream: Handle) -> Outcome<Handle> {
        if stream.is_null() {
            return Ok(self.current()?.1.default_stream);
        }
        self.streams
            .get(stream)
            .map_err(|refusal| refusal.with_status(STREAM_CONTEXT))?;
        Ok(stream)
    }

    /// A stream that the calling thread may queue work on, and its device.
    pub fn own_stream(&self, stream: Handle) -> Outcome<(Handle, usize)> {
        let handle = self.any_stream(stream)?;
        let stream = self.streams.get(handle)?;
        let (current, context) = self.current()?;
        if stream.context != current {
            let message = format!(
                "the stream belongs to a context of device {}, but another, of device {}, is current",
                stream.device, context.device
            );
            self.rules
                .report(Rule::WrongContext, STREAM_CONTEXT, message)?;
        }
        Ok((handle, stream.device))
    }

    pub fn create_stream(&mut self, stream: Out<Handle>) -> Outcome {
        let hand_out = stream.required()?;
        let (context, device) = self
            .current()
            .map(|(handle, context)| (handle, context.device))?;
        let existing = self
            .streams
            .iter()
            .filter(|(_, stream)| stream.device == device)
            .count();
        if existing >= MAX_STREAMS_PER_DEVICE {
            return Err(Refusal::new(
                NO_STREAM_LEFT,
                format!("device {device} has {existing} streams"),
            ));
        }
        self.streams
            .insert(Stream::new(context, device, false))
            .map(hand_out)
    }

    pub fn set_stream_attribute(
        &mut self,
        stream: Handle,
        attribute: i32,
        value: Array<u64>,
    ) -> Outcome {
        match attribute {
            FAILURE_MODE => {
                self.set_failure_mode(stream, value.get(1).ok_or_else(|| null("the value"))?[0])
            }
            CACHE_OP_INFO => self.any_stream(stream).map(drop),
            _ => Err(Refusal::not_emulated(format!(
                "stream attribute {attribute}"
            ))),
        }
    }

    pub fn set_failure_mode(&mut self, stream: Handle, mode: u64) -> Outcome {
        let stream = self.any_stream(stream)?;
        // CANN reads the lowest bit alone.
        self.streams.get_mut(stream)?.stops_on_fault = mode & 1 == 1;
        Ok(())
    }

    pub fn refuse_if_capturing(&self, stream: Handle, status: i32) -> Outcome {
        match self.streams.get(stream)?.capture {
            Some(_) => self.rules.report(
                Rule::Capture,
                status,
                format!("stream {stream} is capturing"),
            ),
            None => Ok(()),
        }
    }
}

impl Locked {
    pub fn destroy_stream(&mut self, stream: Handle) -> Outcome {
        if stream.is_null() {
            return Err(null("the stream"));
        }
        self.own_stream(stream)?;
        self.run_until(stream, u64::MAX);
        self.streams.remove(stream).map(drop)
    }

    pub fn synchronize_stream(&mut self, stream: Handle, timeout: i32) -> Outcome {
        let deadline = deadline(timeout)?;
        let stream = self.any_stream(stream)?;
        self.refuse_if_capturing(stream, STREAM_CAPTURED)?;
        self.totals.synchronizations += 1;
        if !self.drain_before(&[stream], deadline) {
            return Err(timed_out(STREAM_TIMEOUT, timeout));
        }
        self.take_fault(stream)
    }

    pub fn synchronize_device(&mut self, timeout: i32) -> Outcome {
        let deadline = deadline(timeout)?;
        let (context, _) = self.current()?;
        let streams = self
            .streams
            .handles_where(|stream| stream.context == context);
        for &stream in &streams {
            self.refuse_if_capturing(stream, STREAM_CAPTURED)?;
        }
        self.totals.synchronizations += 1;
        if !self.drain_before(&streams, deadline) {
            return Err(timed_out(STREAM_TIMEOUT, timeout));
        }
        let mut outcome = Ok(());
        for stream in streams {
            // A collective's failure may have spread to several streams, and is reported once.
            let is_broken = self
                .streams
                .find(stream)
                .is_some_and(|it| it.broken.is_some());
            if outcome.is_ok() || is_broken {
                outcome = outcome.and(self.take_fault(stream));
            }
        }
        outcome
    }

    pub fn query_stream(&mut self, stream: Handle, status: Out<i32>) -> Outcome {
        let report = status.required()?;
        let stream = self.any_stream(stream)?;
        self.refuse_if_capturing(stream, STREAM_CAPTURED)?;
        let end = self.streams.get(stream)?.submitted();
        report(i32::from(!self.poll(stream, end)));
        Ok(())
    }
}

pub(super) fn timed_out(status: i32, milliseconds: i32) -> Refusal {
    let message = format!("a collective has not ended within {milliseconds} ms");
    Refusal::new(status, message)
}

/// It only bounds a wait for other ranks. All other work finishes within the call that waits for it.
pub(super) fn deadline(milliseconds: i32) -> Outcome<Option<Instant>> {
    match milliseconds {
        NO_TIMEOUT => Ok(None),
        1.. => Ok(Some(
            Instant::now() + Duration::from_millis(milliseconds as u64),
        )),
        _ => Err(bad_argument(
            RT_PARAM_INVALID,
            format!("a timeout of {milliseconds} is neither -1 nor positive"),
        )),
    }
}
