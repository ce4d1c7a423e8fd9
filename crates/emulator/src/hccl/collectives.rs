//! The collectives, each as the messages that one rank exchanges with all of them.
//!
//! As in HCCL, a call with no elements succeeds at once, before any check, and meets no other rank.

use std::sync::Arc;

use super::buffers::{Caller, Segment};
use super::results::PARAMETER;
use super::types::DataType;
use crate::device::Address;
use crate::fabric::{Fold, Step};
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::pointer::{Array, bad_argument, null};
use crate::slots::Locked;
use crate::state::State;
use crate::status::Outcome;

type CommAndStream = (Handle, Handle);
/// A buffer, the count for each rank, and where each starts.
type UnevenBuffer = (Address, Array<u64>, Array<u64>);

impl Caller {
    /// A step in which this rank sends a segment to each rank, and receives one from each.
    fn step(
        &self,
        call: &Arc<str>,
        to: impl Fn(usize) -> Segment,
        from: impl Fn(usize) -> Segment,
        fold: Option<Fold>,
    ) -> Step<Address> {
        let rank = self.member.rank;
        let is_in_place = fold.is_none() && to(rank) == from(rank);
        let peers = || (0..self.member.size).filter(|peer| *peer != rank || !is_in_place);
        let messages = |segment: &dyn Fn(usize) -> Segment| {
            let message = |peer| segment(peer).message(peer, call.clone());
            peers().map(message).collect()
        };
        Step {
            sends: messages(&to),
            receives: messages(&from),
            fold,
        }
    }

    /// A segment of the same count for each rank.
    fn even(&self, buffer: Address, count: u64, dtype: DataType) -> Outcome<Vec<Segment>> {
        Segment::packed(buffer, &vec![count; self.member.size], dtype)
    }

    /// Refuses a count that is not this rank's among `counts`.
    fn check_own_count(&self, count: u64, counts: &[u64]) -> Outcome {
        if count == counts[self.member.rank] {
            return Ok(());
        }
        let message = format!(
            "{} has the count {count}, but the counts are {counts:?}",
            self.member
        );
        Err(bad_argument(PARAMETER, message))
    }
}

/// `segment` for one rank, and nothing for the others.
fn only(rank: usize, segment: Segment) -> impl Fn(usize) -> Segment {
    move |peer| {
        if peer == rank {
            segment
        } else {
            Segment::default()
        }
    }
}

fn refuse_in_place(send: Address, receive: Address) -> Outcome {
    if send == receive && !send.is_null() {
        return Err(bad_argument(PARAMETER, "the two buffers are the same"));
    }
    Ok(())
}

impl State {
    fn fold(
        &self,
        buffers: [Address; 2],
        dtype: DataType,
        op: i32,
        is_uneven: bool,
    ) -> Outcome<(Option<Fold>, &'static str)> {
        let (fold, name) = dtype.fold(op, self.settings.chip, is_uneven)?;
        if let Some(buffer) = buffers.iter().find(|buffer| buffer.0 % dtype.width != 0) {
            let message = format!("{buffer} is not aligned for {dtype}");
            self.rules.report(Rule::Alignment, PARAMETER, message)?;
        }
        Ok((Some(fold), name))
    }
}

impl Locked {
    pub fn all_reduce(
        &mut self,
        [send, receive]: [Address; 2],
        count: u64,
        (dtype, op): (i32, i32),
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let (fold, op) = self.fold([send, receive], dtype, op, false)?;
        dtype.bytes(count)?;
        // Each rank reduces a share, and hands it to all.
        let size = caller.member.size as u64;
        let share = |rank| count * (rank + 1) / size - count * rank / size;
        let counts: Vec<_> = (0..size).map(share).collect();
        let inputs = Segment::packed(send, &counts, dtype)?;
        let outputs = Segment::packed(receive, &counts, dtype)?;
        let own = outputs[caller.member.rank];
        let call = caller.call(format_args!("{count} {dtype}, {op}"));
        let steps = vec![
            caller.step(&call, |peer| inputs[peer], |_| own, fold),
            caller.step(&call, |_| own, |peer| outputs[peer], None),
        ];
        self.queue_call(&caller, &call, steps)
    }

    pub fn reduce(
        &mut self,
        [send, receive]: [Address; 2],
        count: u64,
        (dtype, op): (i32, i32),
        root: u32,
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let (fold, op) = self.fold([send, receive], dtype, op, false)?;
        let root = caller.rank(root)?;
        let input = Segment::of(send, 0, count, dtype)?;
        let output = only(root, Segment::of(receive, 0, count, dtype)?)(caller.member.rank);
        let call = caller.call(format_args!("{count} {dtype}, {op}, root {root}"));
        let step = caller.step(&call, only(root, input), |_| output, fold);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn reduce_scatter(
        &mut self,
        [send, receive]: [Address; 2],
        count: u64,
        (dtype, op): (i32, i32),
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let (fold, op) = self.fold([send, receive], dtype, op, false)?;
        let inputs = caller.even(send, count, dtype)?;
        let output = Segment::of(receive, 0, count, dtype)?;
        let call = caller.call(format_args!("{count} {dtype}, {op}"));
        let step = caller.step(&call, |peer| inputs[peer], |_| output, fold);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn reduce_scatter_uneven(
        &mut self,
        (send, counts, offsets): UnevenBuffer,
        (receive, count): (Address, u64),
        (dtype, op): (i32, i32),
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        let caller = self.caller(communicator, stream)?;
        let counts = caller.per_rank(counts, "sendCounts")?;
        let offsets = caller.per_rank(offsets, "sendDispls")?;
        if counts.iter().all(|count| *count == 0) {
            return Ok(());
        }
        caller.check_own_count(count, &counts)?;
        let dtype = self.data_type(dtype)?;
        let (fold, op) = self.fold([send, receive], dtype, op, true)?;
        let inputs = Segment::each(send, &offsets, &counts, dtype)?;
        let output = Segment::of(receive, 0, count, dtype)?;
        let call = caller.call(format_args!("{counts:?} {dtype}, {op}"));
        let step = caller.step(&call, |peer| inputs[peer], |_| output, fold);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn broadcast(
        &mut self,
        buffer: Address,
        count: u64,
        dtype: i32,
        root: u32,
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let root = caller.rank(root)?;
        let whole = Segment::of(buffer, 0, count, dtype)?;
        let input = only(root, whole)(caller.member.rank);
        let call = caller.call(format_args!("{count} {dtype}, root {root}"));
        let step = caller.step(&call, |_| input, only(root, whole), None);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn scatter(
        &mut self,
        [send, receive]: [Address; 2],
        count: u64,
        dtype: i32,
        root: u32,
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let root = caller.rank(root)?;
        let output = Segment::of(receive, 0, count, dtype)?;
        let sent = if caller.member.rank == root { count } else { 0 };
        let inputs = caller.even(send, sent, dtype)?;
        let call = caller.call(format_args!("{count} {dtype}, root {root}"));
        let step = caller.step(&call, |peer| inputs[peer], only(root, output), None);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn all_gather(
        &mut self,
        [send, receive]: [Address; 2],
        count: u64,
        dtype: i32,
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if count == 0 {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let dtype = self.data_type(dtype)?;
        let input = Segment::of(send, 0, count, dtype)?;
        let outputs = caller.even(receive, count, dtype)?;
        let call = caller.call(format_args!("{count} {dtype}"));
        let step = caller.step(&call, |_| input, |peer| outputs[peer], None);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn all_gather_uneven(
        &mut self,
        (send, count): (Address, u64),
        (receive, counts, offsets): UnevenBuffer,
        dtype: i32,
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        let caller = self.caller(communicator, stream)?;
        let counts = caller.per_rank(counts, "recvCounts")?;
        let offsets = caller.per_rank(offsets, "recvDispls")?;
        if counts.iter().all(|count| *count == 0) {
            return Ok(());
        }
        caller.check_own_count(count, &counts)?;
        let dtype = self.data_type(dtype)?;
        let input = Segment::of(send, 0, count, dtype)?;
        let outputs = Segment::each(receive, &offsets, &counts, dtype)?;
        let call = caller.call(format_args!("{counts:?} {dtype}"));
        let step = caller.step(&call, |_| input, |peer| outputs[peer], None);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn all_to_all(
        &mut self,
        [send, receive]: [Address; 2],
        counts: [u64; 2],
        dtypes: [i32; 2],
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        if counts == [0, 0] {
            return Ok(());
        }
        let caller = self.caller(communicator, stream)?;
        let count = counts[0];
        let dtype = self.common_type(dtypes)?;
        if count != counts[1] {
            let message = format!("sendCount is {count}, but recvCount {}", counts[1]);
            return Err(bad_argument(PARAMETER, message));
        }
        refuse_in_place(send, receive)?;
        let inputs = caller.even(send, count, dtype)?;
        let outputs = caller.even(receive, count, dtype)?;
        let call = caller.call(format_args!("{count} {dtype}"));
        let step = caller.step(&call, |peer| inputs[peer], |peer| outputs[peer], None);
        self.queue_call(&caller, &call, vec![step])
    }

    pub fn all_to_all_uneven(
        &mut self,
        send: UnevenBuffer,
        receive: UnevenBuffer,
        dtypes: [i32; 2],
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        let caller = self.caller(communicator, stream)?;
        let dtype = self.common_type(dtypes)?;
        refuse_in_place(send.0, receive.0)?;
        let segments = |(buffer, counts, offsets): UnevenBuffer| {
            let counts = caller.per_rank(counts, "a list of counts")?;
            let offsets = caller.per_rank(offsets, "a list of displacements")?;
            Segment::each(buffer, &offsets, &counts, dtype)
        };
        self.exchange_segments(&caller, &segments(send)?, &segments(receive)?, dtype)
    }

    /// `matrix` has a row of counts for each sender.
    pub fn all_to_all_by_matrix(
        &mut self,
        [send, receive]: [Address; 2],
        matrix: Array<u64>,
        dtypes: [i32; 2],
        (communicator, stream): CommAndStream,
    ) -> Outcome {
        let caller = self.caller(communicator, stream)?;
        let dtype = self.common_type(dtypes)?;
        refuse_in_place(send, receive)?;
        let rank = caller.member.rank;
        let size = caller.member.size;
        let matrix = matrix.get((size * size) as u64);
        let matrix = matrix.ok_or_else(|| null("sendCountMatrix"))?;
        let column: Vec<_> = matrix.chunks(size).map(|row| row[rank]).collect();
        let inputs = Segment::packed(send, &matrix[rank * size..][..size], dtype)?;
        let outputs = Segment::packed(receive, &column, dtype)?;
        self.exchange_segments(&caller, &inputs, &outputs, dtype)
    }

    pub fn barrier(&mut self, (communicator, stream): CommAndStream) -> Outcome {
        let caller = self.caller(communicator, stream)?;
        let call = caller.call("");
        let nothing = |_| Segment::default();
        let step = caller.step(&call, nothing, nothing, None);
        self.queue_call(&caller, &call, vec![step])
    }

    fn common_type(&self, dtypes: [i32; 2]) -> Outcome<DataType> {
        let sent = self.data_type(dtypes[0])?;
        let received = self.data_type(dtypes[1])?;
        if sent.code != received.code {
            let message = format!("sendType is {sent}, but recvType {received}");
            return Err(bad_argument(PARAMETER, message));
        }
        Ok(sent)
    }

    /// An all-to-all in which each pair of ranks has its own counts to agree on.
    fn exchange_segments(
        &mut self,
        caller: &Caller,
        inputs: &[Segment],
        outputs: &[Segment],
        dtype: DataType,
    ) -> Outcome {
        let rank = caller.member.rank;
        let call = caller.call(dtype);
        let mut step = caller.step(&call, |peer| inputs[peer], |peer| outputs[peer], None);
        for send in &mut step.sends {
            send.call = caller.transfer(send.len, dtype, rank, send.peer);
        }
        for receive in &mut step.receives {
            receive.call = caller.transfer(receive.len, dtype, receive.peer, rank);
        }
        self.queue_call(caller, &call, vec![step])
    }
}
