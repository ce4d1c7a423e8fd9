//! Matching arguments against their patterns.

use std::ops::Range;

use super::Interpreter;
use crate::builtins::{
    self as rt, Dimensions, Evaluated, List, MAX_RANK, Operand, ShapeMatcher, Span, Val,
};
use crate::model::{DType, Item, Kind, Param, Pattern, Rank, ShapePattern, TypeChoice};

impl<'a, T: Operand> Interpreter<'a, T> {
    pub(super) fn bind_type(
        &mut self,
        param: usize,
        name: &str,
        choices: &'static [TypeChoice],
    ) -> Evaluated<Val<'a, T>> {
        if let Some(sample) = &self.sample {
            if let fixed @ Val::DType(_) = sample.setting(name) {
                return Ok(fixed);
            }
            return self.eval(&choices[sample.pick(name, choices.len())].dtype);
        }
        let everywhere = choices.iter().find(|choice| choice.on.is_all());
        let otherwise = self.eval(&everywhere.unwrap_or(&choices[0]).dtype)?.dtype();
        let dtypes = self.dtypes_on_platform(choices)?;
        let tensors = self.arg(param).each();
        let Param { name, mixed, .. } = &self.scope.params[param];
        if *mixed {
            return rt::bind_mixed_dtype(&self.cx, tensors, &dtypes, name).map(Val::DType);
        }
        let shared = rt::shared_dtype(&self.cx, tensors, &dtypes, name)?;
        Ok(Val::DType(shared.unwrap_or(otherwise)))
    }

    pub(super) fn dtypes_on_platform(
        &mut self,
        choices: &'static [TypeChoice],
    ) -> Evaluated<Vec<DType>> {
        let mut dtypes = Vec::with_capacity(choices.len());
        for choice in choices {
            if choice.on.is_all() || self.cx.is_on(&[choice.on]) {
                dtypes.push(self.eval(&choice.dtype)?.dtype());
            }
        }
        Ok(dtypes)
    }

    pub(super) fn check_type(&mut self, position: usize) -> Evaluated<()> {
        let param = &self.scope.params[position];
        let tensors = self.arg(position).each();
        if let Some(pattern) = param.pattern.as_ref().filter(|_| !tensors.is_empty()) {
            let dtype = self.eval(&pattern.dtype)?.dtype();
            rt::expect_dtype(&self.cx, tensors, dtype, &param.name)?;
        }
        Ok(())
    }

    pub(super) fn bind_dims(
        &mut self,
        position: usize,
        dims: &'static [(String, Kind)],
    ) -> Evaluated<()> {
        let mut bound = Dimensions::new(dims.len());
        self.match_each_tensor(position, None, |this, shape, matcher| {
            let items = shape.items.iter();
            let items = items.map(|item| Ok((this.span(item)?, item.binds)));
            let items = items.collect::<Evaluated<Vec<_>>>()?;
            matcher.try_bind(&shape.text, &items, &mut bound);
            Ok(())
        })?;
        for (slot, (name, kind)) in dims.iter().enumerate() {
            match kind {
                Kind::Int => self.define(name, Val::Int(bound.size(slot))),
                Kind::Ints => self.define(name, bound.group(slot).into()),
                _ => {
                    let groups = bound.groups(slot).into_iter().map(List::Borrowed);
                    self.per_tensor.push((name, groups.collect()));
                }
            }
        }
        Ok(())
    }

    fn span(&mut self, item: &'static Item) -> Evaluated<Span> {
        Ok(match &item.rank {
            _ if !item.group => Span::One,
            _ if item.binds.is_none() => Span::Exactly(self.part(&item.size)?.len() as i64),
            Rank::Exactly(rank) => Span::Exactly(self.int(rank)?),
            Rank::Between(least, most) => Span::Between(*least, *most),
            Rank::Any => Span::Any,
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
        let masked = if self.is_masked(position)? {
            param.mask.as_ref().map(|mask| &mask.shapes)
        } else {
            None
        };
        if masked.is_some_and(Vec::is_empty) {
            return Ok(());
        }
        self.match_each_tensor(position, masked, |this, shape, matcher| {
            matcher.try_shape(&shape.text, &[&this.sizes(shape)?]);
            Ok(())
        })
    }

    /// Has `offer` try each tensor of an argument with each shape whose guard holds, of which one
    /// must fit. They are the pattern's, unless there are `others`.
    fn match_each_tensor(
        &mut self,
        position: usize,
        others: Option<&'static Vec<ShapePattern>>,
        mut offer: impl FnMut(
            &mut Self,
            &'static ShapePattern,
            &mut ShapeMatcher<'a, T>,
        ) -> Evaluated<()>,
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
        let tensors = self.arg(position).each();
        for (index, mut matcher) in rt::matchers(tensors, name, declared, counter) {
            self.with_counter(counter, index, |this| {
                for shape in others.unwrap_or(&pattern.shapes) {
                    if this.is_live(shape)? {
                        offer(this, shape, &mut matcher)?;
                    }
                }
                matcher.expect_fit()
            })?;
        }
        Ok(())
    }

    fn is_live(&mut self, shape: &'static ShapePattern) -> Evaluated<bool> {
        shape
            .guard
            .as_ref()
            .map_or(Ok(true), |guard| self.holds(guard))
    }

    /// The shapes whose guards hold.
    pub(super) fn live_shapes(
        &mut self,
        pattern: &'static Pattern,
    ) -> Evaluated<Vec<&'static ShapePattern>> {
        let mut live = Vec::new();
        for shape in &pattern.shapes {
            live.extend(self.is_live(shape)?.then_some(shape));
        }
        Ok(live)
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
