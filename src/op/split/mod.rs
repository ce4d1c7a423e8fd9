//! Sharding rules, which follow from the names that a spec gives to its axes.

mod repeats;
mod rule;
mod together;

use std::ops::Range;

use self::repeats::Repetition;
use self::rule::ShardedCall;
use self::together::Link;
use super::{Kind, Operator, OutputState, Value};
use crate::sharding::{self, Layout};
use crate::{Error, Result};

/// How to run one call on a mesh, as found by [`Operator::plan_split`].
///
/// Bring each argument to its layout, apply the [`adjustments`](Self::adjustments), and call the
/// operator on what each rank holds.
#[derive(Clone, Debug)]
pub struct SplitPlan {
    args: Vec<Option<Spread>>,
    outputs: Vec<Option<Spread>>,
    /// The positions of the flat buffers that came folded.
    folded: Vec<usize>,
    repetition: Option<Repetition>,
    links: Vec<Link>,
}

/// A tensor on a mesh.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spread {
    /// Its global shape.
    pub shape: Vec<u64>,
    /// Its layout.
    pub layout: Layout,
}

/// How an argument of one rank's call differs from what that rank holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Adjustment {
    /// Pass this part of the list, or of the flattened tensor.
    Interval(Range<u64>),
    /// Pass this size in place of the global one.
    Size(u64),
}

impl Operator {
    /// The layout of each output when every rank runs the operator on what it holds. If that would
    /// be wrong, the error names the argument and the dimension. An absent output is `None`, and so
    /// is a list, whose tensors are all replicated.
    ///
    /// The tensors in `args` have their global shapes, and may be meta tensors. One that `layouts`
    /// does not name is replicated. One that it names may be left as [`Value::None`]; no sizes are
    /// checked then.
    ///
    /// A flat saved buffer is *folded* once its dimension is split: it gets that dimension's axes,
    /// followed by one for the rest. Pass it on with that shape.
    ///
    /// ```
    /// use ascend_ops::ops::mhc_pre_sinkhorn::OPERATOR;
    /// use ascend_ops::sharding::{Layout, Mesh, Placement::Shard};
    ///
    /// let mesh = Mesh::new(&[8], &["dp"])?;
    /// let whole = |ndim| Layout::replicated(&mesh, ndim);
    /// let tokens = Layout::from_axis_names(&mesh, &[&["dp"], &[], &[]])?;
    /// let layouts = [("x", tokens), ("phi", whole(2)?), ("alpha", whole(1)?), ("bias", whole(1)?)];
    /// let outputs = OPERATOR.infer_layouts(&OPERATOR.defaults(), &layouts)?;
    /// let placements = |index: usize| outputs[index].as_ref().map(Layout::placements);
    /// assert_eq!(placements(0), Some(vec![Shard(0)])); // h_in
    /// assert_eq!(placements(6), Some(vec![Shard(1)])); // sum_out
    /// # Ok::<(), ascend_ops::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Sharding`] for layouts that the operator cannot keep, and [`Error::Op`] if the call
    /// breaks a rule.
    pub fn infer_layouts(
        &self,
        args: &[Value<'_>],
        layouts: &[(&str, Layout)],
    ) -> Result<Vec<Option<Layout>>> {
        let call = ShardedCall::new(self, args, layouts)?;
        let inputs: Vec<_> = call
            .inputs
            .iter()
            .map(|input| input.layout.clone())
            .collect();
        let inferred = call.rule(&[]).infer(&inputs)?;
        let outputs = call.outputs.iter().zip(inferred);
        let finish = |(output, layout): (&rule::ShardedOutput, Layout)| {
            if output.is_absent {
                Ok(None)
            } else if output.is_folded(&layout) {
                Ok(Some(layout))
            } else {
                Ok(Some(output.unfolded(layout)?))
            }
        };
        outputs.map(finish).collect()
    }

    /// Like [`infer_layouts`](Self::infer_layouts), but where that refuses, this says what to
    /// redistribute. It needs the shape of every tensor.
    ///
    /// The larger tensor keeps its split. Saved buffers and arguments that are changed in place
    /// come first, whatever their size.
    ///
    /// # Errors
    ///
    /// [`Error::Sharding`] if a layout is malformed or a shape is missing, and [`Error::Op`] if the
    /// call breaks a rule.
    pub fn plan_split(&self, args: &[Value<'_>], layouts: &[(&str, Layout)]) -> Result<SplitPlan> {
        let call = ShardedCall::new(self, args, layouts)?;
        let plan = call.checked()?;
        let stays = |input: &&rule::ShardedInput| {
            let param = &self.args[input.position];
            param.mutated || param.per.is_some()
        };
        let rule = call.rule(&call.inputs.iter().filter(stays).collect::<Vec<_>>());
        let (given, weights): (Vec<_>, Vec<_>) = (call.inputs.iter())
            .map(|input| {
                if stays(&input) {
                    (input.layout.clone(), u64::MAX)
                } else {
                    (input.layout.clone(), input.shape.iter().product())
                }
            })
            .unzip();
        let inputs = rule.nearest_accepted(&given, &weights)?;

        let mut outputs = Vec::new();
        let inferred = call.outputs.iter().zip(rule.infer(&inputs)?);
        for (position, (output, layout)) in inferred.enumerate() {
            let spec = &self.outputs[position];
            let is_whole = spec.is_list || spec.bounded.is_some();
            let (false, [planned]) = (is_whole, plan.of(position)) else {
                outputs.push(None);
                continue;
            };
            let shape = sizes(&planned.shape);
            outputs.push(match planned.state {
                OutputState::Absent => None,
                _ if output.is_folded(&layout) => {
                    let shape = call.folded_shape(&output.axes, shape.iter().product());
                    Some(Spread { shape, layout })
                }
                _ => {
                    let layout = match planned.state {
                        OutputState::Masked => Layout::replicated(layout.mesh(), shape.len())?,
                        _ => output.unfolded(layout)?,
                    };
                    Some(Spread { shape, layout })
                }
            });
        }

        let mut spread = vec![None; args.len()];
        for (input, layout) in call.inputs.iter().zip(inputs) {
            let shape = input.shape.clone();
            spread[input.position] = Some(Spread { shape, layout });
        }
        let folded = call.inputs.iter().filter(|input| input.is_folded);
        Ok(SplitPlan {
            args: spread,
            outputs,
            folded: folded.map(|input| input.position).collect(),
            repetition: call.repetition,
            links: call.links,
        })
    }

    /// `layouts` by position.
    fn place<'a>(&self, layouts: &'a [(&str, Layout)]) -> Result<Vec<Option<&'a Layout>>> {
        let mut placed = vec![None; self.args.len()];
        for (name, layout) in layouts {
            let position = self
                .position(name)
                .filter(|&at| self.args[at].kind == Kind::Tensor);
            let Some(position) = position else {
                return Err(self.invalid(format!("`{name}` is not one of its tensor arguments")));
            };
            if placed[position].replace(layout).is_some() {
                return Err(self.invalid(format!("`{name}` has two layouts")));
            }
        }
        Ok(placed)
    }

    fn invalid(&self, reason: String) -> Error {
        sharding::Error::Invalid(format!("{}: {reason}", self.name)).into()
    }
}

impl SplitPlan {
    /// For each argument that is one tensor, where it must be. Lists of tensors must be whole.
    pub fn args(&self) -> &[Option<Spread>] {
        &self.args
    }

    /// For each output that is one tensor, where it will be. A rank's result has the elements of
    /// [`Layout::local_shape`], but comes unflattened if ragged, and flat if folded. A list, and
    /// an output whose size the kernel finds, is `None` here and whole on every rank.
    pub fn outputs(&self) -> &[Option<Spread>] {
        &self.outputs
    }

    /// The arguments, by position, that a global rank must adjust before its call.
    ///
    /// # Errors
    ///
    /// [`Error::Sharding`], if `rank` is not in the mesh.
    pub fn adjustments(&self, rank: u64) -> Result<Vec<(usize, Adjustment)>> {
        let mut adjustments = Vec::new();
        for &position in &self.folded {
            if let Some(Spread { shape, layout }) = &self.args[position] {
                let count = layout.local_shape(shape, rank)?.iter().product();
                adjustments.push((position, Adjustment::Interval(0..count)));
            }
        }
        if let Some(repetition) = &self.repetition
            && let Some(source) = &self.args[repetition.source]
        {
            adjustments.extend(repetition.adjustments(source, rank)?);
        }
        for link in &self.links {
            adjustments.extend(link.adjustments(&self.args, rank)?);
        }
        Ok(adjustments)
    }
}

impl From<sharding::Error> for Error {
    fn from(error: sharding::Error) -> Self {
        Self::Sharding(Box::new(error))
    }
}

fn sizes(shape: &[usize]) -> Vec<u64> {
    shape.iter().map(|&size| size as u64).collect()
}
