//! The calls that a spec offers for testing its operator.

use std::ops::Range;

use ascend_ops_spec::eval::{Choices, Interpreter, SampleTensor};
use ascend_ops_spec::model::Literal;

use crate::op::call::checks::expect_count;
use crate::op::call::plan::shape_of;
use crate::op::describe::model::value_of;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Operator, Value};
use crate::{DType, Result, Shape};

/// Values for named dimensions and attributes.
pub type Settings = &'static [(&'static str, Value<'static>)];

/// A spec's `samples`. A backward operator has none: its calls follow from its forward's.
#[derive(Clone, Copy, Debug)]
pub struct Samples {
    /// Each gives every named dimension, and any attribute that goes with it.
    pub sizes: &'static [Settings],
    /// Attributes, by position, and the values to try. Some combinations may be refused.
    pub vary: &'static [(usize, &'static [Value<'static>])],
    /// Each dtype variable, and each argument with several shapes, and how many choices it has.
    pub choices: &'static [(&'static str, usize)],
    /// Calls that must be refused.
    pub refused: &'static [Refused],
    #[doc(hidden)]
    pub _grows: (),
}

/// A change to the first of [`Samples::sizes`] that makes the call wrong.
#[derive(Clone, Copy, Debug)]
pub struct Refused {
    /// The dimensions and attributes to change.
    pub set: Settings,
    /// The optional tensors to pass, by position.
    pub give: &'static [usize],
    /// Part of the message.
    pub says: &'static str,
    /// The position of the size to change.
    #[doc(hidden)]
    pub base: usize,
}

/// A tensor argument of a sample call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SampleInput {
    /// The argument's position.
    pub position: usize,
    /// Its place in the argument's list, and 0 if that is no list.
    pub index: usize,
    /// Its dtype.
    pub dtype: DType,
    /// Its shape.
    pub shape: Shape,
    /// Its values, if not any will do.
    pub fill: Option<Fill>,
}

/// How to draw the values of a sample tensor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Fill {
    /// From a normal distribution: its mean and standard deviation.
    Normal(f64, f64),
    /// Evenly between two bounds.
    Uniform(f64, f64),
    /// Whole numbers between two bounds, both included.
    Integers(i64, i64),
    /// Whole numbers from 0 on that never fall, the last of which is this.
    Ends(i64),
    /// Along the last axis, coordinates within this shape. No two are the same.
    Positions(Shape),
    /// Whole numbers from 0 on, some of them 0, whose sum is this.
    Counts(i64),
    /// Numbers below the first, in any order and no two the same; but some are the second, if given.
    Distinct(i64, Option<i64>),
    /// In each matrix of the last two axes, 1 above the diagonal and 0 elsewhere.
    UpperTriangular,
    /// The bits of `f32` values between two bounds, in the low half of 64-bit integers.
    PackedScales(f64, f64),
}

/// A named group of [`Samples::sizes`].
#[doc(hidden)]
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mode {
    pub name: &'static str,
    /// What its sizes have in common.
    pub set: Vec<(&'static str, Value<'static>)>,
    /// Their positions.
    pub sizes: Range<usize>,
}

impl Operator {
    /// The modes of the spec's samples.
    #[doc(hidden)]
    pub fn modes(&self) -> Vec<Mode> {
        let setting = |(name, value): &'static (String, Literal)| (name.as_str(), value_of(value));
        let modes = self.model().samples.modes.iter().map(|mode| Mode {
            name: &mode.name,
            set: mode.set.iter().map(setting).collect(),
            sizes: mode.sizes.clone(),
        });
        modes.collect()
    }

    /// Describes every tensor argument of a sample call, the optional ones included.
    ///
    /// `args` has the attributes; its tensors are ignored. `sizes` gives each named dimension, as an
    /// [`Int`](Value::Int), or as [`Ints`](Value::Ints) for a group. `choices` picks among
    /// [`Samples::choices`], and the first is the default. An optional tensor whose name is `false`
    /// among the `sizes` is left out, as is one that has no shape in this call.
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if the spec has no samples or `sizes` does not settle each
    /// shape.
    pub fn sample_inputs(
        &self,
        args: &[Value<'_>],
        sizes: &[(&str, Value<'_>)],
        choices: &[(&str, usize)],
    ) -> Result<Vec<SampleInput>> {
        self.named(self.draw(args, sizes, choices))
    }

    fn draw(
        &self,
        args: &[Value<'_>],
        sizes: &[(&str, Value<'_>)],
        picks: &[(&str, usize)],
    ) -> Checked<Vec<SampleInput>> {
        expect_count("arguments", self.args.len(), args.len())?;
        let spec = self.model();
        if spec.samples.sizes.is_empty() {
            return Err(Refusal::rule("its spec has no samples".into()));
        }
        let sizes = sizes
            .iter()
            .map(|&(name, size)| (name, size.into()))
            .collect();
        let args = args.iter().map(|&arg| arg.into());
        let functions = self.code.model.functions;
        let input = |drawn: SampleTensor| {
            Ok(SampleInput {
                position: drawn.position,
                index: drawn.index,
                dtype: drawn.dtype.into(),
                shape: shape_of(&[&drawn.sizes], &spec.scope.params[drawn.position].name)?,
                fill: drawn
                    .fill
                    .map(|(name, args)| fill(name, &args))
                    .transpose()?,
            })
        };
        let drawn = Interpreter::draw(spec, functions, args, Choices { sizes, picks })?;
        drawn.into_iter().map(input).collect()
    }
}

/// The fill that a spec calls `name`.
fn fill(name: &str, args: &[Literal]) -> Checked<Fill> {
    use Literal::{Float, Int, Ints};
    Ok(match (name, args) {
        ("normal", &[Float(mean), Float(deviation)]) => Fill::Normal(mean, deviation),
        ("uniform", &[Float(least), Float(most)]) => Fill::Uniform(least, most),
        ("integers", &[Int(least), Int(most)]) => Fill::Integers(least, most),
        ("ends", &[Int(last)]) => Fill::Ends(last),
        ("counts", &[Int(sum)]) => Fill::Counts(sum),
        ("distinct", &[Int(bound)]) => Fill::Distinct(bound, None),
        ("distinct", &[Int(bound), Int(padding)]) => Fill::Distinct(bound, Some(padding)),
        ("upper_triangular", []) => Fill::UpperTriangular,
        ("packed_scales", &[Float(least), Float(most)]) => Fill::PackedScales(least, most),
        ("positions", [Ints(within)]) => Fill::Positions(shape_of(&[within], name)?),
        _ => unreachable!("the language has no fill `{name}` of {args:?}"),
    })
}
