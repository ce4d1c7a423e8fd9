//! The name of every axis of a call, from which sharding rules follow.

use ascend_ops_spec::eval::AxisNames;

use crate::Result;
use crate::op::{Operator, Value};

/// What the spec calls one axis of a tensor. Axes that are equal go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Axis {
    /// A dimension such as `D`, a group such as `rows`, or an expression such as `N * N`.
    pub name: &'static str,
    /// The position within a group, and 0 otherwise.
    pub index: usize,
}

/// The axes of each tensor of one call.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Axes {
    /// For each argument. `None` if it is absent, not one tensor, or has no shape in the spec.
    pub args: Vec<Option<Vec<Axis>>>,
    /// For each output. `None` if the call switches it off, or if it is a list.
    pub outputs: Vec<Option<Vec<Axis>>>,
    /// The names that this call may split over devices.
    pub splittable: Vec<&'static str>,
}

impl Operator {
    /// Checks a call, and names the axes of its tensors. They may be meta tensors.
    ///
    /// # Errors
    ///
    /// Those of [`infer`](Self::infer).
    pub fn axes(&self, args: &[Value<'_>]) -> Result<Axes> {
        self.infer(args)?;
        self.unchecked_axes(args)
    }

    /// For tensors whose sizes are made up: where none of the spec's shapes fits, the rank decides.
    pub(crate) fn unchecked_axes(&self, args: &[Value<'_>]) -> Result<Axes> {
        let named = self
            .interpret(args)
            .and_then(|mut call| Ok(call.name_axes(self.model())?));
        let named = self.named(named)?;
        let axes = |names: Option<AxisNames>| {
            let axis = |(name, index)| Axis { name, index };
            names.map(|names| names.into_iter().map(axis).collect())
        };
        Ok(Axes {
            args: named.args.into_iter().map(axes).collect(),
            outputs: named.outputs.into_iter().map(axes).collect(),
            splittable: named.splittable,
        })
    }
}
