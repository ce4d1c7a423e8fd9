//! Matching tensors against shapes that have guards, or that stand for each tensor of a list.

use super::patterns::{ranks, wrong_rank};
use super::{Cause, Evaluated, List, Operand, Span, Violation, split_into, wrong_shape};

/// A tensor that is being matched, and what messages call it.
pub struct Subject<'a, T> {
    pub tensor: &'a T,
    pub name: &'static str,
    pub declared: &'static str,
    /// For one of a list: the loop's counter and its value.
    pub counter: Option<(&'static str, i64)>,
}

/// Each of `tensors`, after the value of its loop's counter.
pub fn subjects<'a, T>(
    tensors: &'a [T],
    name: &'static str,
    declared: &'static str,
    counter: Option<&'static str>,
) -> impl Iterator<Item = (i64, Subject<'a, T>)> {
    (0..).zip(tensors).map(move |(index, tensor)| {
        let counter = counter.map(|counter| (counter, index));
        (
            index,
            Subject {
                tensor,
                name,
                declared,
                counter,
            },
        )
    })
}

/// A shape whose guard holds: its text, and for each item the span and the dimension that it defines.
pub type Candidate = (&'static str, Vec<(Span, Option<usize>)>);

/// The dimensions that one argument defines: for each, its sizes in each tensor.
pub struct Dimensions<'a>(Vec<Vec<List<'a>>>);

impl<'a> Dimensions<'a> {
    pub fn new(count: usize) -> Self {
        Self(vec![Vec::new(); count])
    }

    /// Adds the sizes of a tensor, from the first candidate whose rank fits.
    pub fn bind<T: Operand>(
        &mut self,
        subject: Subject<'a, T>,
        candidates: &[Option<Candidate>],
    ) -> Evaluated<()> {
        let Subject { tensor, name, .. } = subject;
        let mut misfits = Vec::new();
        for (text, items) in candidates.iter().flatten() {
            let spans: Vec<_> = items.iter().map(|(span, _)| *span).collect();
            let (least, most) = ranks(&spans);
            if !(least..=most).contains(&tensor.sizes().len()) {
                misfits.push((*text, (least, most)));
                continue;
            }
            let mut pieces = vec![List::EMPTY; spans.len()];
            split_into(tensor, &spans, name, text, &mut pieces)?;
            for (slot, sizes) in self.0.iter_mut().enumerate() {
                let item = items.iter().position(|(_, binds)| *binds == Some(slot));
                sizes.push(item.map_or(List::EMPTY, |item| pieces[item]));
            }
            return Ok(());
        }
        Err(match misfits.is_empty() {
            true => subject.not_taken(),
            false => subject.located(wrong_rank(tensor, &misfits, name)),
        })
    }

    pub fn size(&self, slot: usize) -> i64 {
        self.group(slot).size()
    }

    pub fn group(&self, slot: usize) -> List<'a> {
        self.0[slot].first().copied().unwrap_or(List::EMPTY)
    }

    pub fn sizes(&self, slot: usize) -> Vec<i64> {
        self.0[slot].iter().map(List::size).collect()
    }

    pub fn groups(&self, slot: usize) -> Vec<List<'a>> {
        self.0[slot].clone()
    }
}

impl<T: Operand> Subject<'_, T> {
    /// The tensor must have one of the shapes whose guards hold. Each comes with its text.
    pub fn expect_among(&self, shapes: &[Option<(&'static str, Vec<i64>)>]) -> Evaluated<()> {
        if shapes
            .iter()
            .flatten()
            .any(|(_, sizes)| sizes == self.tensor.sizes())
        {
            return Ok(());
        }
        let (texts, sizes): (Vec<_>, Vec<_>) = shapes.iter().flatten().cloned().unzip();
        Err(match texts.is_empty() {
            true => self.not_taken(),
            false => self.located(wrong_shape(
                self.tensor,
                &sizes,
                self.name,
                &texts.join(" or "),
            )),
        })
    }

    #[cold]
    fn not_taken(&self) -> Violation {
        let Self { name, declared, .. } = self;
        Violation::rule(format!(
            "`{name}` has no shape in this call: it is declared as {declared}"
        ))
    }

    #[cold]
    fn located(&self, mut violation: Violation) -> Violation {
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
