//! What a thread has worked out for the kinds of call that it has seen.
//!
//! A model makes the same few calls in every layer and step. Unless rules read values, they see
//! nothing of a tensor but dtype, shape, format and its kind of strides. So a call that
//! matches an earlier one in those and in its attributes has the same outcome. Overlaps depend on
//! addresses, and are never remembered.

use std::cell::RefCell;
use std::thread::LocalKey;

use ascend_ops_spec::builtins::Operand as _;

use super::{Entry, Value};
use crate::{Device, Tensor};

/// A signature goes into one set, where it displaces the oldest of these many.
const WAYS: usize = 4;
const SETS: usize = 64;
/// A call that takes more words to describe is worked out every time.
const MAX_WORDS: usize = 4096;

/// The words of a signature, and its outcome.
type Record<T> = (Vec<u64>, T);

pub(super) struct Memo<T>(RefCell<[Vec<Record<T>>; SETS]>);

impl<T> Memo<T> {
    pub(super) const fn new() -> Self {
        Self(RefCell::new([const { Vec::new() }; SETS]))
    }
}

/// All that the outcome of a call depends on.
pub(super) struct Signature<'a> {
    /// These stand for the operator.
    pub entries: &'a [Entry],
    /// Whatever else the user of a memo needs to tell calls apart.
    pub context: u64,
    /// Where the tensors must be.
    pub device: Option<&'a Device>,
    pub args: &'a [Value<'a>],
    pub outputs: &'a [Value<'a>],
}

impl Signature<'_> {
    #[inline]
    pub(super) fn recall<T: Clone>(&self, memo: &'static LocalKey<Memo<T>>) -> Option<T> {
        // A thread that is ending has no memo left.
        let recalled = memo.try_with(|memo| {
            let sets = memo.0.borrow();
            for (words, outcome) in sets[self.set()].iter().rev() {
                let mut known = words.iter();
                if self
                    .encode(|word| (*known.next()? == word).then_some(()))
                    .is_some()
                {
                    return Some(outcome.clone());
                }
            }
            None
        });
        recalled.ok()?
    }

    pub(super) fn remember<T>(&self, memo: &'static LocalKey<Memo<T>>, outcome: T) {
        let mut words = Vec::new();
        let push = |word| (words.len() < MAX_WORDS).then(|| words.push(word));
        if self.encode(push).is_none() {
            return;
        }
        let _ = memo.try_with(|memo| {
            let set = &mut memo.0.borrow_mut()[self.set()];
            if set.len() == WAYS {
                set.remove(0);
            }
            set.push((words, outcome));
        });
    }

    #[inline]
    fn set(&self) -> usize {
        let mut values = self.outputs.iter().chain(self.args);
        let size = values
            .find_map(|value| value.tensor())
            .map_or(0, Tensor::numel);
        let mixed = (self.entries.as_ptr().addr() + size) as u64 ^ self.context << 32;
        (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SETS.ilog2())) as usize
    }

    /// Passes the signature to `word` in a prefix code: each part states its length.
    #[inline(always)]
    fn encode(&self, mut word: impl FnMut(u64) -> Option<()>) -> Option<()> {
        word(self.entries.as_ptr().addr() as u64)?;
        word(self.context)?;
        word((self.entries.len() << 48 | self.args.len() << 24 | self.outputs.len()) as u64)?;
        for values in [self.args, self.outputs] {
            for value in values {
                match *value {
                    Value::Tensor(tensor) => self.encode_tensor(tensor, &mut word)?,
                    Value::None => word(Tag::None.with(0))?,
                    Value::Int(value) => {
                        word(Tag::Int.with(0))?;
                        word(value as u64)?;
                    }
                    Value::Float(value) => {
                        word(Tag::Float.with(0))?;
                        word(value.to_bits())?;
                    }
                    Value::Bool(value) => word(Tag::Bool.with(value.into()))?,
                    Value::DType(dtype) => word(Tag::DType.with(dtype as usize))?,
                    _ => self.encode_list(*value, &mut word)?,
                }
            }
        }
        Some(())
    }

    #[inline(always)]
    fn encode_tensor(
        &self,
        tensor: &Tensor,
        word: &mut impl FnMut(u64) -> Option<()>,
    ) -> Option<()> {
        if self.device.is_some_and(|device| !tensor.is_on(device)) {
            return None;
        }
        match tensor.summary() {
            Some(summary) => word(summary)?,
            None => {
                let shape = tensor.shape();
                let is_contiguous = usize::from(tensor.layout().is_contiguous());
                let kind = shape.len() << 2 | usize::from(tensor.is_nz()) << 1 | is_contiguous;
                word(Tag::LargeTensor.with((tensor.dtype() as usize) << 8 | kind))?;
                shape.iter().try_for_each(|&size| word(size as u64))?;
            }
        }
        if !tensor.layout().is_contiguous() {
            word(u64::from(tensor.lies_transposed()) << 1 | u64::from(tensor.has_dense_rows()))?;
        }
        Some(())
    }

    #[inline(always)]
    fn encode_list(&self, list: Value<'_>, word: &mut impl FnMut(u64) -> Option<()>) -> Option<()> {
        match list {
            Value::Tensors(list) => {
                word(Tag::Tensors.with(list.len()))?;
                list.iter()
                    .try_for_each(|tensor| self.encode_tensor(tensor, word))
            }
            Value::Str(text) => {
                word(Tag::Str.with(text.len()))?;
                text.bytes().try_for_each(|byte| word(byte.into()))
            }
            Value::Ints(list) => {
                word(Tag::Ints.with(list.len()))?;
                list.iter().try_for_each(|&value| word(value as u64))
            }
            Value::Floats(list) => {
                word(Tag::Floats.with(list.len()))?;
                list.iter().try_for_each(|value| word(value.to_bits()))
            }
            Value::Bools(list) => {
                word(Tag::Bools.with(list.len()))?;
                list.iter().try_for_each(|&value| word(value.into()))
            }
            _ => None,
        }
    }
}

/// What a value starts with. These words are even, and a tensor's summary is odd.
enum Tag {
    None,
    Int,
    Float,
    Bool,
    DType,
    /// One that has no summary.
    LargeTensor,
    Tensors,
    Str,
    Ints,
    Floats,
    Bools,
}

impl Tag {
    #[inline]
    fn with(self, detail: usize) -> u64 {
        (detail as u64) << 8 | (self as u64) << 1
    }
}
