//! The name of every axis of a call.

use super::Interpreter;
use crate::builtins::{Evaluated, Operand, Val};
use crate::model::{Expr, Origin, ShapePattern, Spec};

/// For each axis, the text of its item and its position within that.
pub type AxisNames = Vec<(&'static str, usize)>;

pub struct NamedAxes {
    /// `None` for an argument that is absent, not one tensor, or has no shape in the spec.
    pub args: Vec<Option<AxisNames>>,
    /// `None` for an output that the call switches off, and for a list.
    pub outputs: Vec<Option<AxisNames>>,
    pub splittable: Vec<&'static str>,
}

/// The names that one call may split together, and how many parts they have.
pub struct SplitGroup {
    pub names: Vec<&'static str>,
    pub parts: i64,
}

impl<T: Operand> Interpreter<'_, T> {
    /// The sizes may be made up: where none of an argument's shapes fits, its rank decides.
    pub fn name_axes(&mut self, spec: &'static Spec) -> Evaluated<NamedAxes> {
        let args = (0..self.scope.params.len()).map(|position| self.argument_axes(spec, position));
        let args = args.collect::<Evaluated<Vec<_>>>()?;
        let mut outputs = Vec::new();
        for output in &spec.outputs {
            outputs.push(match &output.origin {
                _ if output.is_list => None,
                Origin::InPlace(arg) => args[*arg].clone(),
                Origin::New {
                    mask: Some(mask), ..
                } if !self.holds(&mask.when)? => None,
                Origin::New { pattern, .. } => {
                    let shape = self.live_shapes(pattern)?[0];
                    Some(self.axis_names(spec, shape)?)
                }
            });
        }
        let splittable = if self.has_lists(spec) {
            Vec::new()
        } else {
            self.names_that_count(&spec.split)?
        };
        Ok(NamedAxes {
            args,
            outputs,
            splittable,
        })
    }

    /// For a call that has passed its checks.
    pub fn linked_names(&mut self, spec: &'static Spec) -> Evaluated<Vec<SplitGroup>> {
        let mut linked = Vec::new();
        for together in &spec.split_together {
            if !self.has_lists(spec) && self.allows(&together.when)? {
                linked.push(SplitGroup {
                    names: self.names_that_count(&together.names)?,
                    parts: self.int(&together.parts)?,
                });
            }
        }
        Ok(linked)
    }

    /// Lists stay whole, so nothing may be split that could be an axis of theirs.
    fn has_lists(&self, spec: &Spec) -> bool {
        let mut typed = self.scope.params.iter().enumerate();
        spec.outputs.iter().any(|output| output.each().is_some())
            || typed.any(|(position, param)| {
                param.pattern.is_some() && self.arg(position).list_length() > Some(0)
            })
    }

    fn allows(&mut self, condition: &'static Option<Expr>) -> Evaluated<bool> {
        condition.as_ref().map_or(Ok(true), |when| self.holds(when))
    }

    fn names_that_count(
        &mut self,
        names: &'static [(String, Option<Expr>)],
    ) -> Evaluated<Vec<&'static str>> {
        let mut counted = Vec::new();
        for (name, condition) in names {
            counted.extend(self.allows(condition)?.then_some(name.as_str()));
        }
        Ok(counted)
    }

    fn argument_axes(
        &mut self,
        spec: &'static Spec,
        position: usize,
    ) -> Evaluated<Option<AxisNames>> {
        let pattern = &self.scope.params[position].pattern;
        let (Val::Tensor(tensor), Some(pattern)) = (self.arg(position), pattern) else {
            return Ok(None);
        };
        let mut same_rank = None;
        for shape in self.live_shapes(pattern)? {
            let sizes = self.sizes(shape)?;
            if sizes == tensor.sizes() {
                return self.axis_names(spec, shape).map(Some);
            }
            if sizes.len() == tensor.sizes().len() {
                same_rank.get_or_insert(shape);
            }
        }
        same_rank
            .map(|shape| self.axis_names(spec, shape))
            .transpose()
    }

    fn axis_names(
        &mut self,
        spec: &'static Spec,
        shape: &'static ShapePattern,
    ) -> Evaluated<AxisNames> {
        let mut names = Vec::new();
        for item in &shape.items {
            // A single size is not evaluated: it may depend on values that are not there.
            let count = if item.group {
                self.part(&item.size)?.len()
            } else {
                1
            };
            let start = names.len();
            names.extend((0..count).map(|index| (item.text.as_str(), index)));
            self.name_after_target(spec, &item.size, &mut names[start..])?;
        }
        Ok(names)
    }

    /// Where a group has the size of the one that it broadcasts to, the two are one axis.
    fn name_after_target(
        &mut self,
        spec: &'static Spec,
        group: &'static Expr,
        names: &mut [(&'static str, usize)],
    ) -> Evaluated<()> {
        let Some((target_name, target)) = group.name().and_then(|name| target_of(spec, name))
        else {
            return Ok(());
        };
        let own = self.part(group)?;
        let sizes = self.part(target)?;
        let own = names.iter_mut().zip(own.iter()).rev();
        for ((name, own), (index, size)) in own.zip(sizes.iter().enumerate().rev()) {
            if own == size {
                *name = (target_name, index);
            }
        }
        Ok(())
    }
}

/// The name and the sizes of what `group` broadcasts to: as its pattern says, or as an operand of a
/// `broadcast` that may be split.
fn target_of(spec: &'static Spec, group: &str) -> Option<(&'static str, &'static Expr)> {
    if let Some(target) = spec.scope.broadcast_target(group) {
        return Some((target.described(), target));
    }
    spec.split.iter().find_map(|(name, _)| {
        let (value, operands) = spec.scope.broadcast_named(name)?;
        let is_operand = operands.iter().any(|operand| operand.name() == Some(group));
        is_operand.then_some((name.as_str(), value))
    })
}
