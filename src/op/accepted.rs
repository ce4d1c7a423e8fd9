//! The kinds of NPU call that a thread has already checked.
//!
//! A model makes the same few calls in every layer and step. Unless an operator reads values, its
//! rules see nothing of a tensor but dtype, shape and whether it is contiguous or transposed. So a
//! call that matches an accepted one in those and in its attributes passes too, and takes the same
//! entry point. Overlaps depend on addresses, and are never remembered.

use std::cell::RefCell;

use arrayvec::ArrayVec;

use super::host::lies_transposed;
use super::{Entry, Operator, Value};
use crate::{Device, Tensor};

const SLOTS: usize = 64;
/// A call that takes more words to describe is checked every time.
const WORDS: usize = 30;

struct Accepted {
    words: ArrayVec<u64, WORDS>,
    entry: Option<&'static Entry>,
}

thread_local! {
    static ACCEPTED: [RefCell<Accepted>; SLOTS] = const {
        [const { RefCell::new(Accepted { words: ArrayVec::new_const(), entry: None }) }; SLOTS]
    };
}

/// All that the checks of a call into existing outputs depend on.
pub(super) struct Signature<'a> {
    pub operator: &'a Operator,
    pub device: &'a Device,
    pub trusted: bool,
    pub args: &'a [Value<'a>],
    pub outputs: &'a [Option<&'a Tensor>],
}

impl Signature<'_> {
    /// The entry point of an accepted call like this one.
    #[inline]
    pub(super) fn recall(&self) -> Option<&'static Entry> {
        ACCEPTED.with(|slots| {
            let accepted = slots[self.slot()].borrow();
            let mut known = accepted.words.iter();
            self.describe(|word| (*known.next()? == word).then_some(()))?;
            accepted.entry
        })
    }

    /// Notes that the call has passed every check, for this entry point.
    pub(super) fn remember(&self, entry: &'static Entry) {
        let Operator {
            reads_values,
            outputs,
            ..
        } = self.operator;
        if *reads_values
            || entry.code.has_unreliable_rules
            || outputs.iter().any(|output| output.in_place.is_some())
            || !self.operator.has_its_guards()
        {
            return;
        }
        ACCEPTED.with(|slots| {
            let accepted = &mut *slots[self.slot()].borrow_mut();
            accepted.words.clear();
            let described = self.describe(|word| accepted.words.try_push(word).ok());
            accepted.entry = described.map(|()| entry);
        });
    }

    /// Two kinds of call that share a slot only displace each other.
    #[inline]
    fn slot(&self) -> usize {
        let size = self
            .outputs
            .iter()
            .flatten()
            .next()
            .map_or(0, |first| first.numel());
        let stream = self.device.stream().map_or(0, |stream| stream.id);
        let mixed = (self.operator.entries.as_ptr().addr() + size) as u64 ^ stream << 32;
        (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }

    /// Spells the signature out. No spelling starts with another, as each part states its length.
    #[inline(always)]
    fn describe(&self, mut word: impl FnMut(u64) -> Option<()>) -> Option<()> {
        word(self.operator.entries.as_ptr().addr() as u64)?;
        word(self.device.stream()?.id << 1 | u64::from(self.trusted))?;
        let entries = self.operator.entries.len();
        word((entries << 48 | self.args.len() << 24 | self.outputs.len()) as u64)?;
        for arg in self.args {
            match *arg {
                Value::Tensor(tensor) => {
                    word(self.summary(tensor)?)?;
                    if !tensor.layout().is_contiguous() {
                        word(lies_transposed(tensor).into())?;
                    }
                }
                Value::None => word(Tag::None.with(0))?,
                _ => describe_attribute(arg, &mut word)?,
            }
        }
        for output in self.outputs {
            match output {
                Some(tensor) => word(self.summary(tensor)?)?,
                None => word(Tag::None.with(0))?,
            }
        }
        Some(())
    }

    #[inline(always)]
    fn summary(&self, tensor: &Tensor) -> Option<u64> {
        tensor.summary().filter(|_| tensor.is_on(self.device))
    }
}

/// The kinds of argument that are not tensors. Their words are even, and a tensor's is odd.
enum Tag {
    None,
    Int,
    Float,
    Bool,
    DType,
    Ints,
    Bools,
}

impl Tag {
    #[inline]
    fn with(self, detail: usize) -> u64 {
        (detail as u64) << 8 | (self as u64) << 1
    }
}

/// Calls with the other kinds of argument are rare, and are checked every time.
#[inline(always)]
fn describe_attribute(value: &Value<'_>, word: &mut impl FnMut(u64) -> Option<()>) -> Option<()> {
    match *value {
        Value::Int(value) => word(Tag::Int.with(0)).and_then(|()| word(value as u64)),
        Value::Float(value) => word(Tag::Float.with(0)).and_then(|()| word(value.to_bits())),
        Value::Bool(value) => word(Tag::Bool.with(value.into())),
        Value::DType(dtype) => word(Tag::DType.with(dtype as usize)),
        Value::Ints(list) => {
            word(Tag::Ints.with(list.len()))?;
            list.iter().try_for_each(|&value| word(value as u64))
        }
        Value::Bools(list) => {
            word(Tag::Bools.with(list.len()))?;
            list.iter().try_for_each(|&value| word(value.into()))
        }
        _ => None,
    }
}
