//! Where CANN looks for each tensor of an entry point, when a kept executor gets new addresses.
//!
//! A hand-written function goes by the descriptor, and a generated one by an index, which it does
//! not check. A caller cannot tell the two apart, so an index is given only where it is certain.

use ascend_ops_spec::model::Origin;

use crate::op::{CType, Entry};
use crate::runtime::AddressIndex;

/// Elsewhere, many functions wrap a generated one that has other parameters.
const PLAIN_LIBRARIES: [Option<&str>; 2] = [Some("math"), Some("nn")];

impl Entry {
    /// One for each parameter. Inputs and outputs count apart, and a null tensor keeps its index.
    pub(super) fn address_indices(&self) -> Vec<AddressIndex> {
        let is_plain = PLAIN_LIBRARIES.contains(&self.library);
        let mut inputs = is_plain.then_some(0);
        let mut outputs = inputs;
        let operator = self.code.model.spec();
        let is_in_place =
            |output: usize| matches!(operator.outputs[output].origin, Origin::InPlace(_));
        let next = |count: &mut Option<usize>, kind: fn(usize) -> AddressIndex| {
            let index = count.map_or(AddressIndex::Unknown, kind);
            *count = count.map(|count| count + 1);
            index
        };
        let indices = self
            .params
            .iter()
            .map(|param| match (param.ctype, param.output) {
                // It is an input and an output to some functions, and only one of them to others.
                (_, Some(output)) if is_in_place(output) => {
                    inputs = None;
                    outputs = None;
                    AddressIndex::Unknown
                }
                (CType::Tensor, None) => next(&mut inputs, AddressIndex::Input),
                (CType::Tensor, Some(_)) => next(&mut outputs, AddressIndex::Output),
                (_, Some(_)) => {
                    outputs = None;
                    AddressIndex::Unknown
                }
                // A list takes an index for each tensor, and an array or a scalar one or none.
                _ => {
                    inputs = None;
                    AddressIndex::Unknown
                }
            });
        indices.collect()
    }
}
