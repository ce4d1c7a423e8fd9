//! Matching arguments against their patterns.

use std::ops::Range;

use super::Interpreter;
use crate::builtins::{
    self as rt, Candidate, Dimensions, Evaluated, MAX_RANK, Operand, Span, Subject, Val,
};
use crate::model::{Item, Kind, Param, Pattern, Rank, ShapePattern, TypeChoice};

impl<'a, T: Operand> Interpreter<'a, T> {
    pub(super) fn bind_type(
        &mut self,
        param: usize,
        name: &str,
        choices: &'static [TypeChoice],
    ) -> Evaluated<Val<'a, T>> {
        if let Some(sample) = &self.choices {
            return self.eval(&choices[sample.pick(name, choices.len())].dtype);
        }
        let everywhere = choices.iter().find(|choice| choice.on.is_all());
        let otherwise = self.eval(&everywhere.unwrap_or(&choices[0]).dtype)?.dtype();
        let mut dtypes = Vec::with_capacity(choices.len());
        for choice in choices {
            if choice.on.is_all() || self.cx.is_on(&[choice.on]) {
                dtypes.push(self.eval(&choice.dtype)?.dtype());
            }
        }
        let (tensors, name) = (self.arg(param).each(), &self.scope.params[param].name);
        rt::shared_dtype(&self.cx, tensors, &dtypes, otherwise, name).map(Val::DType)
    }

    pub(super) fn check_type(&mut self, position: usize) -> Evaluated<()> {
        let (param, tensors) = (&self.scope.params[position], self.arg(position).each());
        if let Some(pattern) = param.pattern.as_ref().filter(|_| !tensors.is_empty()) {
            let dtype = self.eval(&pattern.dtype)?.dtype();
            rt::shared_dtype(&self.cx, tensors, &[dtype], dtype, &param.name)?;
        }
        Ok(())
    }

    pub(super) fn bind_dims(
        &mut self,
        position: usize,
        dims: &'static [(String, Kind)],
    ) -> Evaluated<()> {
        let mut bound = Dimensions::new(dims.len());
        self.for_each_tensor(position, |this, pattern, subject| {
            let candidates = this.where_guards_hold(&pattern.shapes, Self::candidate)?;
            bound.bind(subject, &candidates)
        })?;
        for (slot, (name, kind)) in dims.iter().enumerate() {
            match kind {
                Kind::Int => self.define(name, Val::Int(bound.size(slot))),
                Kind::Ints => self.define(name, Val::Ints(bound.group(slot))),
                _ => self.per_tensor.push((name, bound.groups(slot))),
            }
        }
        Ok(())
    }

    fn candidate(&mut self, shape: &'static ShapePattern) -> Evaluated<Candidate> {
        let items = shape
            .items
            .iter()
            .map(|item| Ok((self.span(item)?, item.binds)));
        Ok((&shape.text, items.collect::<Evaluated<_>>()?))
    }

    fn span(&mut self, item: &'static Item) -> Evaluated<Span> {
        Ok(match &item.rank {
            _ if !item.group => Span::One,
            _ if item.binds.is_none() => Span::Exactly(self.part(&item.size)?.len() as i64),
            Rank::Exactly(rank) => Span::Exactly(self.int(rank)?),
            Rank::Between(least, most) => Span::Between(*least, *most),
            Rank::Any => Span::Between(0, MAX_RANK),
        })
    }

    pub(super) fn is_masked(&mut self, param: usize) -> Evaluated<bool> {
        match &self.scope.params[param].mask {
            Some(mask) if self.arg(param).is_given() => Ok(!self.holds(&mask.when)?),
            _ => Ok(false),
        }
    }

    pub(super) fn check_shape(&mut self, position: usize) -> Evaluated<()> {
        let param: &'static Param = &self.scope.params[position];
        let length = self.arg(position).list_length();
        if let Some(Pattern {
            each: Some(each), ..
        }) = &param.pattern
            && let Some(length) = length
        {
            rt::expect_length(length, self.int(&each.count)?, &param.name)?;
        }
        let masked = match self.is_masked(position)? {
            true => param.mask.as_ref().map(|mask| &mask.shapes),
            false => None,
        };
        if masked.is_some_and(Vec::is_empty) {
            return Ok(());
        }
        self.for_each_tensor(position, |this, pattern, subject| {
            let with_text = |this: &mut Self, shape: &'static ShapePattern| {
                Ok((shape.text.as_str(), this.sizes(shape)?))
            };
            subject.expect_among(
                &this.where_guards_hold(masked.unwrap_or(&pattern.shapes), with_text)?,
            )
        })
    }

    /// Visits the tensors of an argument that has a pattern, with the counter of its loop set.
    pub(super) fn for_each_tensor(
        &mut self,
        position: usize,
        mut visit: impl FnMut(&mut Self, &'static Pattern, Subject<'a, T>) -> Evaluated<()>,
    ) -> Evaluated<()> {
        let Param {
            name,
            declared,
            pattern,
            ..
        } = &self.scope.params[position];
        let Some(pattern) = pattern else {
            return Ok(());
        };
        let counter = pattern.counter();
        for (index, subject) in rt::subjects(self.arg(position).each(), name, declared, counter) {
            self.at(counter, index, |this| visit(this, pattern, subject))?;
        }
        Ok(())
    }

    /// What `make` gives for each shape whose guard holds.
    pub(super) fn where_guards_hold<R>(
        &mut self,
        shapes: &'static [ShapePattern],
        make: impl Fn(&mut Self, &'static ShapePattern) -> Evaluated<R>,
    ) -> Evaluated<Vec<Option<R>>> {
        let mut made = Vec::with_capacity(shapes.len());
        for shape in shapes {
            let holds = shape
                .guard
                .as_ref()
                .map_or(Ok(true), |guard| self.holds(guard))?;
            made.push(holds.then(|| make(self, shape)).transpose()?);
        }
        Ok(made)
    }

    /// The shapes whose guards hold.
    pub(super) fn live_shapes(
        &mut self,
        pattern: &'static Pattern,
    ) -> Evaluated<Vec<&'static ShapePattern>> {
        let live = self.where_guards_hold(&pattern.shapes, |_, shape| Ok(shape))?;
        Ok(live.into_iter().flatten().collect())
    }

    /// The sizes that `shape` stands for. They may be negative, or too many for a tensor.
    pub(super) fn sizes(&mut self, shape: &'static ShapePattern) -> Evaluated<Vec<i64>> {
        let mut sizes = Vec::with_capacity(MAX_RANK);
        for item in &shape.items {
            match self.eval(&item.size)? {
                Val::Int(size) => sizes.push(size),
                group => sizes.extend_from_slice(&group.ints()),
            }
        }
        Ok(sizes)
    }

    /// How many tensors a pattern stands for.
    pub(super) fn count(&mut self, pattern: &'static Pattern) -> Evaluated<Range<i64>> {
        let count = pattern
            .each
            .as_ref()
            .map_or(Ok(1), |each| self.int(&each.count))?;
        rt::count_to(count)
    }
}
