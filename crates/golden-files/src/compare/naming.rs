//! Gives tensors the names of the operator's outputs, where their files do not.

use anyhow::{Result, bail};
use ascend_ops::op::Operator;

use super::comparison::Comparison;
use crate::files::TensorSet;
use crate::names;

impl Comparison {
    /// A tuple of outputs is saved as `0`, `1` and so on by PyTorch, and as `arr_0` by NumPy.
    pub(super) fn name_by_position(&mut self) {
        let Some(op) = self.op else { return };
        for set in [&mut self.expected, &mut self.actual] {
            for prefix in ["", "arr_"] {
                let output = |name: &String| output_at(op, name.strip_prefix(prefix)?);
                let names: Option<Vec<_>> = set.tensors.keys().map(output).collect();
                if let Some(names) = names.filter(|_| !set.is_single) {
                    let tensors = std::mem::take(&mut set.tensors).into_values();
                    set.tensors = names.into_iter().zip(tensors).collect();
                }
            }
        }
    }

    /// A file's own name, such as `golden.npy`, need not be that of the tensor in it.
    pub(super) fn name_single_files(&mut self) -> Result<()> {
        let only = |set: &TensorSet| {
            let first = set.tensors.keys().next();
            first.filter(|_| set.tensors.len() == 1).cloned()
        };
        let (Some(golden), Some(result)) = (only(&self.expected), only(&self.actual)) else {
            return Ok(());
        };
        if !self.expected.is_single && !self.actual.is_single {
            return Ok(());
        }
        let places = [&golden, &result].map(|name| Some((self.place(name)?, name.clone())));
        let name = match (self.op, places.into_iter().flatten().min()) {
            (None, _) if self.expected.is_single && !self.actual.is_single => result,
            (None, _) => golden,
            (Some(_), Some((_, name))) => name,
            (Some(op), None) if op.outputs.len() == 1 && !op.outputs[0].is_list => {
                names::of_output(&op.outputs[0])
            }
            (Some(op), None) => bail!(
                "say which output of {} the files hold, as in {}={}",
                op.id,
                names::of_output(&op.outputs[0]),
                self.expected.path.display()
            ),
        };
        for set in [&mut self.expected, &mut self.actual] {
            let only = set.tensors.pop_first();
            set.tensors
                .extend(only.map(|(_, tensor)| (name.clone(), tensor)));
        }
        Ok(())
    }
}

/// The tensor at a path into the saved outputs, such as `1`, or `0.2` in a list. A list that is the
/// only output may be saved without a tuple round it.
fn output_at(op: &Operator, path: &str) -> Option<String> {
    let at = |path: &str| {
        op.outputs
            .iter()
            .enumerate()
            .find_map(|(position, output)| {
                let index = names::index_in(&position.to_string(), output.is_list, path)?;
                Some(names::of_tensor(output.name, output.is_list, index))
            })
    };
    match at(path) {
        None if op.outputs.len() == 1 => at(&format!("0.{path}")),
        name => name,
    }
}
