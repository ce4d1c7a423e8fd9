//! Waits that may come before the write that ends them: for an external event, or for a value in
//! memory. That is how a replay waits for the updates that the host queues after it.
//!
//! Waits and writes are paired in the order of the host's calls, and so become ordinary waits.

use crate::device::{Access, Address};
use crate::handle::Handle;
use crate::objects::{Condition, Flag, FlagWrite, Node, OpenWait, Work};
use crate::pointer::bad_argument;
use crate::slots::Locked;
use crate::state::State;
use crate::status::{Outcome, RT_PARAM_INVALID};

const WORD: usize = size_of::<u64>();

impl State {
    /// Notes that `handle` has just been told to write `value`. Gives the flag's latest write, unless
    /// this one has to wait for the flag itself.
    pub(super) fn write_flag(
        &mut self,
        flag: Flag,
        value: u64,
        handle: Handle,
    ) -> Outcome<Option<FlagWrite>> {
        let stream = self.streams.get_mut(handle)?;
        let mut latest = FlagWrite {
            value,
            point: stream.mark(handle),
        };
        if let Some(wait) = stream.open_waits.iter_mut().rfind(|wait| wait.flag == flag) {
            wait.then = Some(latest);
            return Ok(None);
        }
        // All the waits that one write ends come before what any of them writes next.
        loop {
            let mut next = None;
            for other in self
                .streams
                .handles_where(|stream| !stream.open_waits.is_empty())
            {
                next = self.close_waits(other, flag, &latest)?.or(next);
            }
            match next {
                Some(write) => latest = write,
                None => return Ok(Some(latest)),
            }
        }
    }

    /// Ties a stream's first waits for `flag` to `write`, up to its own next write, which it gives.
    fn close_waits(
        &mut self,
        handle: Handle,
        flag: Flag,
        write: &FlagWrite,
    ) -> Outcome<Option<FlagWrite>> {
        let stream = self.streams.get_mut(handle)?;
        while let Some(index) = stream.open_waits.iter().position(|wait| wait.flag == flag)
            && stream.open_waits[index].condition.holds_for(write.value)
        {
            let wait = stream.close_wait(index, write.point.stream, write.point.position);
            stream.after.follow(&write.point);
            if wait.then.is_some() {
                return Ok(wait.then);
            }
        }
        Ok(None)
    }

    fn check_word(&self, word: Address) -> Outcome {
        self.heap.device_allocation(word, WORD)?;
        if !word.0.is_multiple_of(WORD) {
            return Err(bad_argument(
                RT_PARAM_INVALID,
                format!("{word} is not aligned to {WORD} bytes"),
            ));
        }
        Ok(())
    }

    fn is_queued(&self, write: &FlagWrite) -> bool {
        let stream = self.streams.find(write.point.stream);
        stream.is_some_and(|stream| stream.finished < write.point.position)
    }

    fn note_write(&mut self, word: Address, write: FlagWrite) {
        let mut writes = std::mem::take(&mut self.written_words);
        writes.retain(|(other, write)| *other != word && self.is_queued(write));
        writes.push((word, write));
        self.written_words = writes;
    }

    /// Whether the memory, as it is now, ends a wait.
    fn word_satisfies(&mut self, word: Address, condition: Condition) -> bool {
        if self.check_word(word).is_err() || self.meets_running_kernel(&[Access::read(word, WORD)])
        {
            return false;
        }
        self.heap.pointer(word, WORD).is_ok_and(|pointer| {
            // SAFETY: the word lies in a live allocation, and no running kernel writes it.
            condition.holds_for(unsafe { pointer.cast::<u64>().read_unaligned() })
        })
    }

    /// Ends a stream's first open wait if a copy, a fill or a kernel has set its word. Says whether.
    pub fn close_wait_by_memory(&mut self, handle: Handle) -> bool {
        let first = self
            .streams
            .find(handle)
            .and_then(|it| it.open_waits.first());
        let Some(&OpenWait {
            flag: Flag::Word(word),
            condition,
            ..
        }) = first
        else {
            return false;
        };
        let is_over = self.word_satisfies(word, condition);
        if let Some(stream) = self.streams.find_mut(handle).filter(|_| is_over) {
            // No work has to come first.
            let wait = stream.close_wait(0, handle, 0);
            if let Some(write) = wait.then {
                self.note_write(word, write);
            }
        }
        is_over
    }

    /// Runs a [`Work::Store`].
    pub fn store_word(&mut self, word: Address, value: u64) -> Outcome {
        self.check_word(word)?;
        let pointer = self.heap.pointer(word, WORD)?;
        // SAFETY: the word lies in a live allocation, and work runs only clear of running kernels.
        unsafe { pointer.cast::<u64>().write_unaligned(value) };
        Ok(())
    }
}

impl Locked {
    pub(super) fn open_wait(
        &mut self,
        handle: Handle,
        flag: Flag,
        condition: Condition,
    ) -> Outcome {
        self.enqueue(handle, Work::OpenWait)?;
        let stream = self.streams.get_mut(handle)?;
        stream.open_waits.push(OpenWait {
            position: stream.submitted(),
            flag,
            condition,
            then: None,
            awaited_since: None,
        });
        Ok(())
    }

    pub fn write_value(
        &mut self,
        word: Address,
        value: u64,
        flags: u32,
        stream: Handle,
    ) -> Outcome {
        if flags != 0 {
            return Err(bad_argument(
                RT_PARAM_INVALID,
                format!("the flags must be 0, got {flags}"),
            ));
        }
        let (stream, _) = self.own_stream(stream)?;
        self.check_word(word)?;
        if let Some(graph) = self.streams.get(stream)?.capture {
            return self
                .capture(graph, stream, Some(Node::WriteValue(word, value)))
                .map(drop);
        }
        self.enqueue(stream, Work::Store(Access::write(word, WORD), value))?;
        if let Some(latest) = self.write_flag(Flag::Word(word), value, stream)? {
            self.note_write(word, latest);
        }
        self.wake_sleepers();
        Ok(())
    }

    pub fn wait_value(
        &mut self,
        word: Address,
        operand: u64,
        comparison: u32,
        stream: Handle,
    ) -> Outcome {
        let condition = Condition::of(comparison, operand).ok_or_else(|| {
            bad_argument(
                RT_PARAM_INVALID,
                format!("there is no comparison {comparison}"),
            )
        })?;
        let (stream, _) = self.own_stream(stream)?;
        self.wait_for_value(word, condition, stream)
    }

    pub(super) fn wait_for_value(
        &mut self,
        word: Address,
        condition: Condition,
        handle: Handle,
    ) -> Outcome {
        self.check_word(word)?;
        let stream = self.streams.get(handle)?;
        if let Some(graph) = stream.capture {
            return self
                .capture(graph, handle, Some(Node::WaitValue(word, condition)))
                .map(drop);
        }
        let flag = Flag::Word(word);
        let is_waiting = stream.open_waits.iter().any(|wait| wait.flag == flag);
        let mut writes = self.written_words.iter();
        let queued = writes.find(|(other, write)| *other == word && self.is_queued(write));
        match queued.map(|(_, write)| write.clone()) {
            _ if is_waiting => {}
            Some(write) if condition.holds_for(write.value) => {
                return self.order_after(handle, &write.point);
            }
            Some(_) => {}
            None => {
                let is_settled = self.race(&[Access::read(word, WORD)], None).is_none();
                if is_settled && self.word_satisfies(word, condition) {
                    return Ok(());
                }
            }
        }
        self.open_wait(handle, flag, condition)
    }
}
