//! From a call's named axes to a [`Rule`].

use super::repeats::Repetition;
use super::sizes;
use super::together::{Link, NamedCall};
use crate::op::{Axes, OpErrorKind, Operator, OutputSpec, Param, Plan, Value};
use crate::sharding::Layout;
use crate::sharding::rule::{Axis, Operand, Rule};
use crate::{DType, Error, MAX_RANK, Result, Tensor};

/// The last axis of a folded buffer.
const REST: &str = "per index";

/// The tensors of one call, as a rule sees them.
pub(super) struct ShardedCall {
    operator: Operator,
    pub(super) inputs: Vec<ShardedInput>,
    pub(super) outputs: Vec<ShardedOutput>,
    pub(super) repetition: Option<Repetition>,
    pub(super) links: Vec<Link>,
    /// `None` if a size was not given, so that the call could not be checked.
    plan: Option<Plan>,
}

pub(super) struct ShardedInput {
    pub(super) position: usize,
    pub(super) shape: Vec<u64>,
    pub(super) layout: Layout,
    pub(super) is_folded: bool,
    pub(super) axes: Vec<Axis>,
}

pub(super) struct ShardedOutput {
    pub(super) is_absent: bool,
    /// For a flat buffer, the axes that it has when folded.
    pub(super) axes: Vec<Axis>,
    is_live: bool,
    spec: &'static OutputSpec,
}

impl ShardedOutput {
    pub(super) fn is_folded(&self, layout: &Layout) -> bool {
        self.spec.per.is_some() && layout.tensor_map().iter().any(|axes| !axes.is_empty())
    }

    /// `layout`, or for a flat buffer that stays flat, its layout as such.
    pub(super) fn unfolded(&self, layout: Layout) -> Result<Layout> {
        match self.spec.per {
            Some(_) if self.is_live => Ok(Layout::replicated(layout.mesh(), 1)?),
            _ => Ok(layout),
        }
    }
}

impl ShardedCall {
    pub(super) fn new(
        operator: &Operator,
        args: &[Value<'_>],
        layouts: &[(&str, Layout)],
    ) -> Result<Self> {
        let Some(mesh) = layouts.first().map(|(_, layout)| layout.mesh()) else {
            return Err(operator.invalid("at least one tensor needs a layout".into()));
        };
        if args.len() != operator.args.len() {
            let expected = operator.args.len();
            let given = args.len();
            return Err(operator.invalid(format!("expected {expected} arguments, got {given}")));
        }
        let placed = operator.place(layouts)?;
        let mut inputs = Vec::new();
        for (position, (arg, layout)) in args.iter().zip(&placed).enumerate() {
            let shape = match (arg.tensor(), layout) {
                (Some(tensor), _) => sizes(tensor.shape()),
                (None, Some(layout)) => vec![1; layout.ndim()],
                (None, None) => continue,
            };
            inputs.push(ShardedInput {
                position,
                layout: layout.map_or(Layout::replicated(mesh, shape.len()), |l| Ok(l.clone()))?,
                is_folded: operator.args[position].per.is_some() && shape.len() > 1,
                axes: vec![Axis::Whole("(unnamed)".into()); shape.len()],
                shape,
            });
        }
        let mut call = Self {
            operator: *operator,
            repetition: Repetition::of(operator, args, &inputs)?,
            inputs,
            outputs: Vec::new(),
            links: Vec::new(),
            plan: None,
        };
        let is_sized = call
            .inputs
            .iter()
            .all(|input| args[input.position].tensor().is_some());
        let folded = call
            .inputs
            .iter()
            .filter(|input| input.is_folded && is_sized);
        let count = |input: &ShardedInput| input.shape.iter().product::<u64>() as usize;
        let flat = stand_ins(
            args,
            folded.map(|input| (input.position, vec![count(input)])),
        )?;
        let args = replaced(args, &flat);
        call.plan = match is_sized.then(|| operator.infer(&args)) {
            Some(Err(Error::Op(error))) if matches!(error.kind, OpErrorKind::NeedsValues) => None,
            plan => plan.transpose()?,
        };
        match operator.outputs {
            [only] if only.repeats.is_some() => call.take_repetition(only)?,
            _ if is_sized => {
                let axes = &operator.unchecked_axes(&args)?;
                call.take_names(axes)?;
                if let Some(plan) = &call.plan {
                    let named = NamedCall {
                        operator,
                        args: &args,
                        plan,
                        axes,
                    };
                    call.links = named.link(&mut call.inputs, &mut call.outputs)?;
                }
            }
            _ => {
                // A size may decide a rank, as the length of an index does, so each is tried.
                let retry = |named: Result<Axes>, size| {
                    named.or_else(|first| call.name_by_ranks(&args, size).map_err(|_| first))
                };
                let named = (2..=MAX_RANK).fold(call.name_by_ranks(&args, 1), retry)?;
                call.take_names(&named)?;
            }
        }
        Ok(call)
    }

    fn take_repetition(&mut self, spec: &'static OutputSpec) -> Result<()> {
        for input in &mut self.inputs {
            input.axes = match &self.repetition {
                Some(repetition) if repetition.source == input.position => repetition.source_axes(),
                _ => vec![Axis::Whole("counts".into()); input.shape.len()],
            };
        }
        let flat = || Ok(vec![Axis::Whole(String::new())]);
        self.outputs.push(ShardedOutput {
            spec,
            is_live: true,
            is_absent: false,
            axes: (self.repetition.as_ref()).map_or_else(flat, Repetition::output_axes)?,
        });
        Ok(())
    }

    /// Names the axes as if each had `size` indices.
    fn name_by_ranks(&self, args: &[Value<'_>], size: usize) -> Result<Axes> {
        let rank = |input: &ShardedInput| {
            if input.is_folded {
                1
            } else {
                input.shape.len()
            }
        };
        let shapes = (self.inputs.iter()).map(|input| (input.position, vec![size; rank(input)]));
        let tensors = stand_ins(args, shapes)?;
        let axes = self.operator.unchecked_axes(&replaced(args, &tensors))?;
        for input in &self.inputs {
            let Param { name, declared, .. } = self.operator.args[input.position];
            if axes.args[input.position].is_none() && declared.contains('[') {
                let ndim = input.shape.len();
                let reason = format!("`{name}` is {declared}, but its layout has rank {ndim}");
                return Err(self.operator.invalid(reason));
            }
        }
        Ok(axes)
    }

    fn take_names(&mut self, named: &Axes) -> Result<()> {
        let operator = self.operator;
        let every_axis = || named.args.iter().flatten().flatten();
        // A buffer that is still flat was made from the whole dimension.
        let flat = self.inputs.iter().filter(|input| !input.is_folded);
        let whole: Vec<_> = flat.filter_map(|i| operator.args[i.position].per).collect();
        let meaning = |axis: &crate::op::Axis| {
            let is_group = every_axis().any(|other| other.name == axis.name && other.index > 0);
            let label = if is_group {
                format!("{}[{}]", axis.name, axis.index)
            } else {
                axis.name.to_owned()
            };
            if named.splittable.contains(&axis.name) && !whole.contains(&axis.name) {
                Axis::Split(label)
            } else {
                Axis::Whole(label)
            }
        };
        let folded = |per: &str| -> Vec<Axis> {
            let mut axes: Vec<_> = every_axis().filter(|axis| axis.name == per).collect();
            axes.sort_by_key(|axis| axis.index);
            axes.dedup();
            let axes = axes.into_iter().map(meaning);
            axes.chain([Axis::Whole(REST.into())]).collect()
        };

        for input in &mut self.inputs {
            match (
                operator.args[input.position].per,
                &named.args[input.position],
            ) {
                (Some(per), _) if input.is_folded => input.axes = folded(per),
                (_, Some(axes)) => input.axes = axes.iter().map(meaning).collect(),
                _ => {}
            }
        }
        for (index, (spec, axes)) in operator.outputs.iter().zip(&named.outputs).enumerate() {
            let in_place = self
                .inputs
                .iter()
                .find(|i| Some(i.position) == spec.in_place);
            let planned = self.plan.as_ref().and_then(|plan| plan.of(index).first());
            let planned = planned.map(|planned| planned.shape.len());
            self.outputs.push(ShardedOutput {
                spec,
                is_live: axes.is_some() || in_place.is_some(),
                is_absent: spec.is_list || (axes.is_none() && spec.may_be_absent),
                axes: match (in_place, axes, spec.per) {
                    (Some(input), ..) => input.axes.clone(),
                    (_, Some(_), Some(per)) => folded(per),
                    (_, Some(axes), None) => axes.iter().map(meaning).collect(),
                    (_, None, _) => vec![Axis::Whole(String::new()); planned.unwrap_or(0)],
                },
            });
        }
        self.check_folds()
    }

    /// The spec has seen only the element count of a folded buffer.
    fn check_folds(&self) -> Result<()> {
        let folded = self.inputs.iter().filter(|input| input.is_folded);
        for input in folded.filter(|_| self.plan.is_some()) {
            let expected = self.folded_shape(&input.axes, input.shape.iter().product());
            if input.shape != expected {
                let name = self.operator.args[input.position].name;
                let given = &input.shape;
                return Err(self.operator.invalid(format!(
                    "`{name}` must be flat or have shape {expected:?}, got {given:?}"
                )));
            }
        }
        Ok(())
    }

    /// The shape of a buffer of `count` elements that is folded to `axes`.
    pub(super) fn folded_shape(&self, axes: &[Axis], count: u64) -> Vec<u64> {
        let unfolded = self.inputs.iter().filter(|input| !input.is_folded);
        let known = unfolded.flat_map(|input| input.axes.iter().zip(&input.shape));
        let size_of = |axis| known.clone().find(|(other, _)| *other == axis);
        let mut shape: Vec<u64> = axes
            .iter()
            .filter_map(size_of)
            .map(|(_, size)| *size)
            .collect();
        shape.push(count.checked_div(shape.iter().product()).unwrap_or(0));
        shape
    }

    pub(super) fn checked(&self) -> Result<&Plan> {
        let missing = "a plan needs the shape of each tensor, and the values that decide a size";
        (self.plan.as_ref()).ok_or_else(|| self.operator.invalid(missing.into()))
    }

    /// The rule, under which a dimension that one of `pinned` has whole stays whole.
    pub(super) fn rule(&self, pinned: &[&ShardedInput]) -> Rule {
        let entries = pinned
            .iter()
            .flat_map(|i| i.axes.iter().zip(i.layout.tensor_map()));
        let whole: Vec<_> = entries
            .filter(|(_, split)| split.is_empty())
            .map(|e| e.0)
            .collect();
        let operand = |name: &str, axes: &[Axis]| {
            let axes = axes.iter().map(|axis| match axis {
                Axis::Split(name) if whole.contains(&axis) => Axis::Whole(name.clone()),
                _ => axis.clone(),
            });
            Operand::new(name, axes.collect())
        };
        let input =
            |input: &ShardedInput| operand(self.operator.args[input.position].name, &input.axes);
        let output = |output: &ShardedOutput| {
            let every_axis = self.inputs.iter().flat_map(|input| &input.axes);
            let lacked = every_axis.filter_map(|axis| match axis {
                Axis::Split(name) if !output.axes.contains(axis) => Some(name.clone()),
                _ => None,
            });
            let summed = lacked.filter(|_| output.spec.summed && output.is_live);
            operand(output.spec.name, &output.axes).summed_over(summed.collect())
        };
        let inputs = self.inputs.iter().map(input).collect();
        let outputs = self.outputs.iter().map(output).collect();
        Rule::new(self.operator.name, inputs, outputs)
    }
}

/// Meta tensors of these shapes, to stand for the arguments at these positions.
fn stand_ins(
    args: &[Value<'_>],
    shapes: impl Iterator<Item = (usize, Vec<usize>)>,
) -> Result<Vec<(usize, Tensor)>> {
    let stand_in = |(position, shape): (usize, Vec<usize>)| {
        let dtype = args[position].tensor().map_or(DType::F32, Tensor::dtype);
        Ok((position, Tensor::meta(dtype, &shape)?))
    };
    shapes.map(stand_in).collect()
}

fn replaced<'a>(args: &[Value<'a>], tensors: &'a [(usize, Tensor)]) -> Vec<Value<'a>> {
    let mut args = args.to_vec();
    for (position, tensor) in tensors {
        args[*position] = Value::Tensor(tensor);
    }
    args
}
