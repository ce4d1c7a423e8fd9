//! Matching tensors against shapes that have guards, or that stand for each tensor of a list.

use super::patterns::{fits, ranks, split_into, wrong_rank, wrong_shape};
use super::{Cause, Evaluated, Operand, Span, Violation, size};

/// Matches one tensor. It is offered each shape whose guard holds, and one must fit.
pub struct ShapeMatcher<'a, T> {
    tensor: &'a T,
    name: &'static str,
    declared: &'static str,
    /// For one of a list: the loop's counter and its value.
    counter: Option<(&'static str, i64)>,
    has_matched: bool,
    /// The shapes that did not fit, each after its text: as its ranks, or as its sizes.
    other_ranks: Vec<(&'static str, (usize, usize))>,
    other_sizes: Vec<(&'static str, Vec<i64>)>,
}

/// A matcher for each of `tensors`, after the value of its loop's counter.
pub fn matchers<'a, T>(
    tensors: &'a [T],
    name: &'static str,
    declared: &'static str,
    counter: Option<&'static str>,
) -> impl Iterator<Item = (i64, ShapeMatcher<'a, T>)> {
    (0..).zip(tensors).map(move |(index, tensor)| {
        let matcher = ShapeMatcher {
            tensor,
            name,
            declared,
            counter: counter.map(|counter| (counter, index)),
            has_matched: false,
            other_ranks: Vec::new(),
            other_sizes: Vec::new(),
        };
        (index, matcher)
    })
}

/// The dimensions that one argument defines: for each, its sizes in each tensor.
pub struct Dimensions<'a>(Vec<Vec<&'a [i64]>>);

impl<'a> Dimensions<'a> {
    pub fn new(count: usize) -> Self {
        Self(vec![Vec::new(); count])
    }

    pub fn size(&self, slot: usize) -> i64 {
        size(self.group(slot))
    }

    pub fn group(&self, slot: usize) -> &'a [i64] {
        self.0[slot].first().copied().unwrap_or_default()
    }

    pub fn sizes(&self, slot: usize) -> Vec<i64> {
        self.0[slot].iter().copied().map(size).collect()
    }

    pub fn groups(&self, slot: usize) -> Vec<&'a [i64]> {
        self.0[slot].clone()
    }
}

impl<'a, T: Operand> ShapeMatcher<'a, T> {
    /// Adds the tensor's sizes to `dims`, if this is the first shape whose rank fits. Each item has
    /// its span, and the dimension that it defines.
    pub fn try_bind(
        &mut self,
        text: &'static str,
        items: &[(Span, Option<usize>)],
        dims: &mut Dimensions<'a>,
    ) {
        if self.has_matched {
            return;
        }
        let spans: Vec<_> = items.iter().map(|(span, _)| *span).collect();
        let mut pieces = vec![&[][..]; spans.len()];
        if !split_into(self.tensor.sizes(), &spans, &mut pieces) {
            self.other_ranks.push((text, ranks(&spans)));
            return;
        }
        for (slot, sizes) in dims.0.iter_mut().enumerate() {
            let item = items.iter().position(|(_, binds)| *binds == Some(slot));
            sizes.push(item.map_or(&[], |item| pieces[item]));
        }
        self.has_matched = true;
    }

    /// Offers the shape that `parts` make together.
    pub fn try_shape(&mut self, text: &'static str, parts: &[&[i64]]) {
        self.has_matched = self.has_matched || fits(self.tensor, parts);
        if !self.has_matched {
            self.other_sizes.push((text, parts.concat()));
        }
    }

    pub fn expect_fit(&self) -> Evaluated<()> {
        if self.has_matched {
            Ok(())
        } else {
            Err(self.mismatch())
        }
    }

    #[cold]
    fn mismatch(&self) -> Violation {
        let Self { name, declared, .. } = self;
        let (texts, sizes): (Vec<_>, Vec<_>) = self.other_sizes.iter().cloned().unzip();
        if !texts.is_empty() {
            self.with_counter(wrong_shape(self.tensor, &sizes, name, &texts.join(" or ")))
        } else if !self.other_ranks.is_empty() {
            self.with_counter(wrong_rank(self.tensor, &self.other_ranks, name))
        } else {
            Violation::rule(format!(
                "`{name}` has no shape in this call: it is declared as {declared}"
            ))
        }
    }

    #[cold]
    fn with_counter(&self, mut violation: Violation) -> Violation {
        if let (Cause::WrongShape { expected, .. }, Some((counter, index))) =
            (&mut *violation.0, self.counter)
        {
            *expected += &format!(" for {counter} = {index}");
        }
        violation
    }
}

pub fn expect_length(length: usize, count: i64, name: &str) -> Evaluated<()> {
    if length as i64 == count {
        return Ok(());
    }
    Err(Violation::rule(format!(
        "`{name}` must be a list of {count}, got {length}"
    )))
}
