//! The torch ops of an operator. Every import needs these, so no spec is parsed for them.

use ascend_ops::op::Operator;
use pyo3::IntoPyObject;

use super::signature::{functional_schema, new_outputs, results, schema};

/// Reaches Python as a dictionary. A change in meaning needs a new [`PROTOCOL`](crate::PROTOCOL).
#[derive(Clone, IntoPyObject)]
pub(crate) struct Outline {
    name: &'static str,
    overload: &'static str,
    /// The parameters that are changed in place, which are also the first outputs.
    mutated: Vec<&'static str>,
    /// For each of the other outputs, whether it is a list.
    lists: Vec<bool>,
    /// The name of the op that has the native kernel. It is the public one if there is no wrapper.
    pub(crate) kernel: String,
    /// Its schema, after the name.
    kernel_signature: String,
    /// The name of the op to which the autograd gate hands calls, if there can be a gate.
    pub(crate) twin: Option<String>,
    wrappers: Vec<Wrapper>,
    /// The signature of an op to trace in the kernel's place, where torch cannot derive one.
    functional_signature: Option<String>,
}

/// A public op that calls the kernel's, and returns other results than that.
#[derive(Clone, IntoPyObject)]
struct Wrapper {
    name: String,
    signature: String,
    /// Positions among the outputs, which the ints follow.
    results: Vec<usize>,
}

impl Outline {
    pub(crate) fn new(operator: &Operator) -> Self {
        let Operator { id, args, .. } = *operator;
        let mutated = args.iter().filter(|param| param.mutated);
        let mutated: Vec<_> = mutated.map(|param| param.name).collect();
        let lists: Vec<_> = new_outputs(operator).map(|new| new.is_list).collect();
        let made: Vec<_> = (mutated.len()..operator.outputs.len()).collect();
        let is_wrapped = !mutated.is_empty() || made != results(operator);
        // The stable ABI carries no symbolic integers, so these never pass through native code.
        let is_symbolic = args.iter().any(|param| param.symbolic);
        Self {
            name: operator.name,
            overload: operator.overload,
            kernel: format!("{}{id}", if is_wrapped { "_" } else { "" }),
            kernel_signature: schema(operator, &made),
            twin: (mutated.is_empty() && !is_symbolic).then(|| format!("_autograd_{id}")),
            wrappers: if is_wrapped {
                wrappers(operator)
            } else {
                Vec::new()
            },
            functional_signature: (!mutated.is_empty() && lists.contains(&true))
                .then(|| functional_schema(operator)),
            mutated,
            lists,
        }
    }
}

/// The operator as it was released, then an overload for each added output, which ends with that.
fn wrappers(operator: &Operator) -> Vec<Wrapper> {
    let wrapper = |name: String, results: &[usize]| Wrapper {
        name,
        signature: schema(operator, results),
        results: results.to_vec(),
    };
    let mut results = results(operator);
    let mut wrappers = vec![wrapper(operator.id.to_owned(), &results)];
    let separator = if operator.overload.is_empty() {
        '.'
    } else {
        '_'
    };
    for (position, output) in operator.outputs.iter().enumerate() {
        if output.added {
            results.push(position);
            let name = format!("{}{separator}with_{}", operator.id, output.name);
            wrappers.push(wrapper(name, &results));
        }
    }
    wrappers
}
