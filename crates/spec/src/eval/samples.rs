//! The tensors of a sample call.

use super::{Interpreter, NamedFunctions, argument};
use crate::builtins::{Context, Evaluated, List, Operand, Val, join, replace, wrong_type};
use crate::model::{DType, ExprKind, Kind, Literal, Param, Spec};

/// What a sample has in place of tensors.
pub struct Choices<'a, T> {
    /// The named dimensions, and whether optional tensors are passed. Of two with one name, the later counts.
    pub sizes: Vec<(&'a str, Val<'a, T>)>,
    /// Which choice a dtype variable takes, or which shape an argument. The first is the default.
    pub picks: &'a [(&'a str, usize)],
}

impl<'a, T> Choices<'a, T> {
    pub(super) fn setting(&self, name: &str) -> Val<'a, T> {
        let setting = self.sizes.iter().rfind(|(given, _)| *given == name);
        setting.map_or(Val::None, |(_, value)| value.clone())
    }

    /// An optional tensor counts as passed, unless the sample says that it is not.
    fn passes(&self, param: &Param) -> bool {
        !param.lacked && self.setting(&param.name) != Val::Bool(false)
    }

    pub(super) fn pick(&self, name: &str, among: usize) -> usize {
        let picked = self.picks.iter().find(|(picked, _)| *picked == name);
        picked.map_or(0, |(_, choice)| choice % among)
    }
}

/// A tensor argument of a sample.
pub struct SampleTensor {
    pub position: usize,
    /// Its place in its list, if it is in one.
    pub index: usize,
    pub dtype: DType,
    pub sizes: Vec<i64>,
    /// The name of a fill, and its arguments.
    pub fill: Option<(&'static str, Vec<Literal>)>,
}

impl<'a, T: Operand> Interpreter<'a, T> {
    /// Describes every tensor that has a shape in this call. Of `args` only the attributes count.
    pub fn draw(
        spec: &'static Spec,
        functions: NamedFunctions,
        args: impl IntoIterator<Item = Val<'a, T>>,
        choices: Choices<'a, T>,
    ) -> Evaluated<Vec<SampleTensor>> {
        let mut interpreter = Self::without_arguments(&spec.scope, functions, Context::default())?;
        for (param, arg) in spec.scope.params.iter().zip(args) {
            let value = if param.holds_tensors() && choices.passes(param) {
                // Expressions only ask whether it is given.
                Val::Bool(true)
            } else if param.holds_tensors() {
                Val::None
            } else if param.lacked {
                param.default.as_ref().map_or(Val::None, Val::from)
            } else {
                argument(param, arg)?
            };
            interpreter.define(&param.name, value);
        }
        interpreter.sample = Some(choices);
        let mut inputs = Vec::new();
        for (position, param) in spec.scope.params.iter().enumerate() {
            let Some(pattern) = &param.pattern else {
                continue;
            };
            let shapes = interpreter.live_shapes(pattern)?;
            if shapes.is_empty() || !(param.lacked || interpreter.arg(position).is_given()) {
                continue;
            }
            let shape = shapes[interpreter.choices().pick(&param.name, shapes.len())];
            for index in interpreter.count(pattern)? {
                inputs.push(SampleTensor {
                    position,
                    index: index as usize,
                    dtype: interpreter.eval(&pattern.dtype)?.dtype(),
                    sizes: interpreter
                        .with_counter(pattern.counter(), index, |this| this.sizes(shape))?,
                    fill: interpreter.fill(spec, position)?,
                });
            }
        }
        Ok(inputs)
    }

    fn fill(
        &mut self,
        spec: &'static Spec,
        position: usize,
    ) -> Evaluated<Option<(&'static str, Vec<Literal>)>> {
        let fills = &spec.samples.fills;
        let Some((_, fill)) = fills.iter().find(|(filled, _)| *filled == position) else {
            return Ok(None);
        };
        let Val::Deferred(fill) = self.eval(fill)? else {
            unreachable!("a fill is checked to be one")
        };
        let ExprKind::Call(function, args) = &fill.form else {
            unreachable!("only a call makes a fill")
        };
        let args = self.values(args)?;
        let args = args.iter().filter_map(Val::to_literal).collect();
        Ok(Some((&function.name, args)))
    }

    fn choices(&self) -> &Choices<'a, T> {
        self.sample.as_ref().expect("only a sample draws")
    }

    fn drawn(&self, name: &'static str, kind: Kind) -> Evaluated<Val<'a, T>> {
        let size = self.choices().setting(name);
        let converted = size.as_kind(kind);
        converted.ok_or_else(|| wrong_type(size, name, kind.described()))
    }

    pub(super) fn draw_length(&self, param: usize, name: &'static str) -> Evaluated<i64> {
        if self.arg(param).is_given() {
            Ok(self.drawn(name, Kind::Int)?.int())
        } else {
            Ok(0)
        }
    }

    /// Defines dimensions as the sample gives them. Those that the call has no use for are 0.
    pub(super) fn draw_dims(
        &mut self,
        position: usize,
        dims: &'static [(String, Kind)],
    ) -> Evaluated<()> {
        let Some(pattern) = &self.scope.params[position].pattern else {
            return Ok(());
        };
        let mut shapes = self.live_shapes(pattern)?;
        let is_passed = self.arg(position).is_given();
        if pattern.is_guarded() && !is_passed {
            shapes.clear();
        }
        for (slot, (name, kind)) in dims.iter().enumerate() {
            let mut items = shapes.iter().flat_map(|shape| &shape.items);
            let is_used = items.any(|item| item.binds == Some(slot))
                && (is_passed || self.choices().setting(name).is_given());
            match kind {
                Kind::Int if !is_used => self.define(name, Val::Int(0)),
                Kind::Ints if !is_used => self.define(name, Val::Ints(List::EMPTY)),
                Kind::Int | Kind::Ints => self.define(name, self.drawn(name, *kind)?),
                _ => {
                    let each = self.count(pattern)?.map(|index| {
                        if is_used {
                            self.draw_one_of_list(name, *kind, index)
                        } else {
                            Ok(List::EMPTY)
                        }
                    });
                    let each = each.collect::<Evaluated<_>>()?;
                    self.per_tensor.push((name, each));
                }
            }
        }
        Ok(())
    }

    /// Sizes are taken in turn from those given. One size of a group grows along the list: the
    /// one with a minus sign, or else the first.
    fn draw_one_of_list(&self, name: &'static str, kind: Kind, index: i64) -> Evaluated<List<'a>> {
        let given = match self.choices().setting(name) {
            Val::Int(size) => join(&[&[size]])?,
            _ => self.drawn(name, Kind::Ints)?.ints(),
        };
        match (kind, &given[..]) {
            (_, []) => Ok(List::EMPTY),
            (Kind::Sizes, sizes) => join(&[&[sizes[index as usize % sizes.len()]]]),
            (_, sizes) => {
                let grown = sizes.iter().position(|&size| size < 0).unwrap_or(0);
                let size = sizes[grown].saturating_abs().saturating_add(index);
                replace(sizes, grown as i64, size)
            }
        }
    }
}
