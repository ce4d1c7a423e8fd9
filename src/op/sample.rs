//! The calls that a spec offers for testing its operator.

use super::call::expect_count;
use super::error::{Checked, Refusal};
use super::generated::{Context, FromValue, argument};
use super::plan::shape_of;
use super::{Operator, Value};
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
    #[doc(hidden)]
    pub _grows: (),
}

/// A tensor argument of a sample call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SampleInput {
    /// The argument's position.
    pub position: usize,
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
}

impl Operator {
    /// Describes every tensor argument of a sample call, the optional ones included.
    ///
    /// `args` has the attributes; its tensors are ignored. `sizes` gives each named dimension, as an
    /// [`Int`](Value::Int), or as [`Ints`](Value::Ints) for a group. `choices` picks among
    /// [`Samples::choices`], and the first is the default.
    pub fn sample_inputs(
        &self,
        args: &[Value<'_>],
        sizes: &[(&str, Value<'_>)],
        choices: &[(&str, usize)],
    ) -> Result<Vec<SampleInput>> {
        self.named(expect_count("arguments", self.args.len(), args.len()))?;
        let sample = self.named(
            self.code
                .sample
                .ok_or_else(|| Refusal::rule("its spec has no samples".into())),
        )?;
        let mut draw = Draw {
            sizes,
            choices,
            inputs: Vec::new(),
        };
        self.named(sample(&Context::default(), args, &mut draw))?;
        Ok(draw.inputs)
    }
}

/// The sample that generated code is describing.
pub struct Draw<'a> {
    sizes: &'a [(&'a str, Value<'a>)],
    choices: &'a [(&'a str, usize)],
    inputs: Vec<SampleInput>,
}

#[allow(missing_docs, reason = "only generated code calls these")]
impl<'a> Draw<'a> {
    pub fn choose<T: Copy>(&self, name: &str, among: impl AsRef<[T]>) -> T {
        let choice = self
            .choices
            .iter()
            .find(|(chosen, _)| *chosen == name)
            .map_or(0, |(_, choice)| *choice);
        among.as_ref()[choice % among.as_ref().len()]
    }

    pub fn size<T: FromValue<'a>>(&self, name: &'static str) -> Checked<T> {
        let size = self.sizes.iter().rev().find(|(given, _)| *given == name);
        argument(size.map_or(Value::None, |(_, size)| *size), name)
    }

    pub fn input(
        &mut self,
        position: usize,
        name: &str,
        dtype: DType,
        shapes: &[&[&[i64]]],
        fill: Option<Fill>,
    ) -> Checked<()> {
        let shape = shape_of(self.choose(name, shapes), name)?;
        self.inputs.push(SampleInput {
            position,
            dtype,
            shape,
            fill,
        });
        Ok(())
    }
}
