//! The name of every axis of a call, from which sharding rules follow.

use super::{Operator, Value};
use crate::Result;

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
    /// For each argument. `None` if it is absent, no tensor, or has no shape in the spec.
    pub args: Vec<Option<Vec<Axis>>>,
    /// For each output. `None` if the call switches it off.
    pub outputs: Vec<Option<Vec<Axis>>>,
    /// The names that this call may split over devices.
    pub splittable: Vec<&'static str>,
    /// The shapes that the spec allows an argument, and that its sizes do not fit.
    unfitting: Vec<(usize, Vec<Axis>)>,
}

impl Operator {
    /// Checks a call, and names the axes of its tensors. They may be meta tensors.
    pub fn axes(&self, args: &[Value<'_>]) -> Result<Axes> {
        self.infer(args)?;
        self.unchecked_axes(args)
    }

    /// For tensors whose sizes are made up: where none of the spec's shapes fits, the rank decides.
    pub(super) fn unchecked_axes(&self, args: &[Value<'_>]) -> Result<Axes> {
        let cx = self.context_to_infer(args);
        let mut axes = Axes {
            args: vec![None; self.args.len()],
            outputs: vec![None; self.outputs.len()],
            splittable: Vec::new(),
            unfitting: Vec::new(),
        };
        self.named((self.code.name_axes)(&cx, args, &mut axes))?;
        for (position, names) in std::mem::take(&mut axes.unfitting) {
            if args[position].tensor().map(|tensor| tensor.shape().len()) == Some(names.len()) {
                axes.args[position].get_or_insert(names);
            }
        }
        Ok(axes)
    }
}

/// For generated code. `names` pairs each name with the number of axes that it spans.
#[doc(hidden)]
impl Axes {
    pub fn argument(&mut self, position: usize, fits: bool, names: &[(&'static str, usize)]) {
        if fits {
            self.args[position].get_or_insert_with(|| spread(names));
        } else {
            self.unfitting.push((position, spread(names)));
        }
    }

    pub fn output(&mut self, position: usize, is_live: bool, names: &[(&'static str, usize)]) {
        self.outputs[position] = is_live.then(|| spread(names));
    }

    pub fn in_place(&mut self, position: usize, arg: usize) {
        self.outputs[position].clone_from(&self.args[arg]);
    }

    pub fn allow_split(&mut self, name: &'static str, allowed: bool) {
        self.splittable.extend(allowed.then_some(name));
    }
}

fn spread(names: &[(&'static str, usize)]) -> Vec<Axis> {
    names
        .iter()
        .flat_map(|&(name, count)| (0..count).map(move |index| Axis { name, index }))
        .collect()
}
