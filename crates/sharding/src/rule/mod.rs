//! Layout inference over named dimensions.
//!
//! A [`Rule`] describes one call of an operator: what each axis of each tensor means. Axes that
//! share a [`Axis::Split`] name must be split alike, and the outputs inherit that split.
//!
//! ```
//! use ascend_ops_sharding::rule::{Axis, Operand, Rule};
//! use ascend_ops_sharding::{Layout, Mesh, Placement, Reduction};
//!
//! let rows = || Axis::Split("rows".into());
//! let columns = || Axis::Whole("D".into());
//! let column_sum = Rule::new(
//!     "column_sum",
//!     vec![Operand::new("x", vec![rows(), columns()])],
//!     vec![Operand::new("y", vec![columns()]).summed_over(vec!["rows".into()])],
//! );
//! let mesh = Mesh::new(&[4], &["dp"])?;
//! let outputs = column_sum.infer(&[Layout::from_axis_names(&mesh, &[&["dp"], &[]])?])?;
//! assert_eq!(outputs[0].placements(), [Placement::Partial(Reduction::Sum)]);
//!
//! let refusal = column_sum.infer(&[Layout::from_axis_names(&mesh, &[&[], &["dp"]])?]);
//! assert_eq!(
//!     refusal.unwrap_err().to_string(),
//!     "column_sum: dimension D (axis 1) of `x` cannot be split, but is split over dp"
//! );
//! # Ok::<(), ascend_ops_sharding::Error>(())
//! ```

use std::collections::HashMap;

use crate::error::{Error, Result, require};
use crate::{Layout, Mesh, Placement, Reduction};

mod repeat;

pub use repeat::{Counts, Repeat};

/// What one axis of a tensor means to an operator.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axis {
    /// A named dimension whose indices the operator treats independently.
    Split(String),
    /// An axis that every rank needs whole. The name serves messages only.
    Whole(String),
    /// An output axis that repeats the indices of a [`Split`](Self::Split) dimension.
    Repeat(Repeat),
}

/// An input or output of a [`Rule`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    name: String,
    axes: Vec<Axis>,
    summed_over: Vec<String>,
}

impl Operand {
    /// A tensor with these axes. An output is replicated along dimensions that it lacks.
    pub fn new(name: impl Into<String>, axes: Vec<Axis>) -> Self {
        Self {
            name: name.into(),
            axes,
            summed_over: Vec::new(),
        }
    }

    /// Marks an output as a sum over these dimensions: splitting one leaves it Partial.
    pub fn summed_over(mut self, dimensions: Vec<String>) -> Self {
        self.summed_over = dimensions;
        self
    }
}

/// The sharding rule of one operator call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    operator: String,
    inputs: Vec<Operand>,
    outputs: Vec<Operand>,
}

/// How a named dimension is split, and the input axis that said so first.
#[derive(Clone)]
struct Choice {
    mesh_axes: Vec<usize>,
    input: usize,
    axis: usize,
}

type Choices<'a> = HashMap<&'a str, Choice>;

impl Rule {
    /// A rule for the tensors that a call has; absent ones are left out.
    pub fn new(operator: impl Into<String>, inputs: Vec<Operand>, outputs: Vec<Operand>) -> Self {
        Self {
            operator: operator.into(),
            inputs,
            outputs,
        }
    }

    /// The layouts of the outputs when every rank runs the operator on what it holds, or the
    /// reason why that would be wrong.
    ///
    /// # Errors
    ///
    /// [`Error::Split`] names the input and the dimension whose split cannot be kept, and
    /// [`Error::Placement`] an input that is partial or ragged. [`Error::Invalid`], if the layouts
    /// do not fit the inputs or are on different meshes.
    pub fn infer(&self, inputs: &[Layout]) -> Result<Vec<Layout>> {
        let mesh = self.common_mesh(inputs)?;
        for (operand, layout) in self.inputs.iter().zip(inputs) {
            let unusable =
                |p: &Placement| matches!(p, Placement::Partial(_) | Placement::Ragged(_));
            if let Some(placement) = layout.placements().into_iter().find(unusable) {
                return Err(Error::Placement {
                    operator: self.operator.clone(),
                    argument: operand.name.clone(),
                    placement,
                });
            }
        }
        let choices = self.agreed_choices(mesh, inputs)?;
        let output = |operand| self.output_layout(operand, mesh, &choices);
        self.outputs.iter().map(output).collect()
    }

    /// Input layouts that [`infer`](Self::infer) accepts, keeping what splits can be kept.
    /// Layouts that it accepts already come back unchanged. Where two inputs conflict, the one
    /// with the greater weight stays as it is, so pass their sizes.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`], if the layouts do not fit the inputs or are on different meshes.
    pub fn nearest_accepted(&self, inputs: &[Layout], weights: &[u64]) -> Result<Vec<Layout>> {
        let mesh = self.common_mesh(inputs)?;
        let mut order: Vec<usize> = (0..inputs.len()).collect();
        order.sort_by_key(|&input| std::cmp::Reverse(weights.get(input)));
        let mut choices = Choices::new();
        for input in order {
            let axes = self.inputs[input].axes.iter().zip(&inputs[input].splits);
            for (axis, (meaning, mesh_axes)) in axes.enumerate() {
                let Axis::Split(name) = meaning else { continue };
                if mesh_axes.is_empty() || choices.contains_key(name.as_str()) {
                    continue;
                }
                let mut choice = Choice {
                    mesh_axes: mesh_axes.clone(),
                    input,
                    axis,
                };
                let taken = |axis: &usize| choices.values().any(|c| c.mesh_axes.contains(axis));
                choice.mesh_axes.retain(|axis| !taken(axis));
                // Inner mesh axes are given up first: gathering those moves the least.
                while !choice.mesh_axes.is_empty() {
                    choices.insert(name, choice.clone());
                    if self.is_feasible(mesh, &choices) {
                        break;
                    }
                    choices.remove(name.as_str());
                    choice.mesh_axes.pop();
                }
            }
        }
        let input = |operand| input_layout(operand, mesh, &choices);
        self.inputs.iter().map(input).collect()
    }

    fn is_feasible(&self, mesh: &Mesh, choices: &Choices) -> bool {
        let input = |operand| input_layout(operand, mesh, choices).is_ok();
        let output = |operand| self.output_layout(operand, mesh, choices).is_ok();
        self.inputs.iter().all(input) && self.outputs.iter().all(output)
    }

    fn common_mesh<'a>(&self, inputs: &'a [Layout]) -> Result<&'a Mesh> {
        let operator = &self.operator;
        require!(
            !inputs.is_empty() && inputs.len() == self.inputs.len(),
            "{operator}: expected a layout for each of {} tensors, got {}",
            self.inputs.len(),
            inputs.len()
        );
        for (Operand { name, axes, .. }, layout) in self.inputs.iter().zip(inputs) {
            require!(
                layout.mesh() == inputs[0].mesh(),
                "{operator}: `{name}` and `{}` are on different meshes",
                self.inputs[0].name
            );
            require!(
                layout.ndim() == axes.len(),
                "{operator}: `{name}` has {} dimensions, but its layout has {}",
                axes.len(),
                layout.ndim()
            );
        }
        Ok(inputs[0].mesh())
    }

    /// The one split of each named dimension that all inputs agree on.
    fn agreed_choices(&self, mesh: &Mesh, inputs: &[Layout]) -> Result<Choices<'_>> {
        let mut choices = Choices::new();
        for (input, (operand, layout)) in self.inputs.iter().zip(inputs).enumerate() {
            for (axis, mesh_axes) in layout.splits.iter().enumerate() {
                let here = Choice {
                    mesh_axes: mesh_axes.clone(),
                    input,
                    axis,
                };
                let split = mesh.describe_split(mesh_axes);
                let Axis::Split(name) = &operand.axes[axis] else {
                    if mesh_axes.is_empty() {
                        continue;
                    }
                    return Err(self.refuse(&here, format!("cannot be split, but is {split}")));
                };
                // One dimension is split in two ways, or one mesh axis splits two dimensions.
                let conflict = |(other, choice): &(&&str, &Choice)| {
                    if *other == name {
                        choice.mesh_axes != *mesh_axes
                    } else {
                        choice.mesh_axes.iter().any(|a| mesh_axes.contains(a))
                    }
                };
                let earliest = |(_, choice): &(_, &Choice)| (choice.input, choice.axis);
                if let Some((other, first)) = choices.iter().filter(conflict).min_by_key(earliest) {
                    let reason = format!(
                        "is {split}, while {other} of `{}` is {}",
                        self.inputs[first.input].name,
                        mesh.describe_split(&first.mesh_axes)
                    );
                    return Err(self.refuse(&here, reason));
                }
                choices.entry(name).or_insert(here);
            }
        }
        Ok(choices)
    }

    fn output_layout(&self, output: &Operand, mesh: &Mesh, choices: &Choices) -> Result<Layout> {
        let mut layout = input_layout(output, mesh, choices)?;
        for name in &output.summed_over {
            for &axis in mesh_axes(choices, name) {
                layout = layout.with_partial(&mesh.names()[axis], Reduction::Sum)?;
            }
        }
        for (dim, axis) in output.axes.iter().enumerate() {
            if let Axis::Repeat(repeat) = axis
                && let Some(choice) = choices.get(repeat.dimension())
            {
                layout = repeat
                    .split(layout, dim, &choice.mesh_axes)
                    .map_err(|error| self.refuse(choice, error.to_string()))?;
            }
        }
        Ok(layout)
    }

    fn refuse(&self, at: &Choice, reason: String) -> Error {
        let operand = &self.inputs[at.input];
        Error::Split {
            operator: self.operator.clone(),
            argument: operand.name.clone(),
            dimension: match &operand.axes[at.axis] {
                Axis::Split(name) | Axis::Whole(name) => name.clone(),
                Axis::Repeat(repeat) => repeat.dimension().into(),
            },
            axis: at.axis,
            reason,
        }
    }
}

fn mesh_axes<'a>(choices: &'a Choices, dimension: &str) -> &'a [usize] {
    choices.get(dimension).map_or(&[], |c| &c.mesh_axes)
}

/// The layout that the named dimensions alone give a tensor.
fn input_layout(operand: &Operand, mesh: &Mesh, choices: &Choices) -> Result<Layout> {
    let split = |axis: &Axis| match axis {
        Axis::Split(name) => mesh_axes(choices, name).to_vec(),
        Axis::Whole(_) | Axis::Repeat(_) => Vec::new(),
    };
    Layout::from_splits(mesh, operand.axes.iter().map(split).collect())
}
