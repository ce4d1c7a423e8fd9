//! What Python needs once an operator is used. Making it parses the spec.

use ascend_ops::op::{Backward, Operator, Source, Value};
use pyo3::IntoPyObject;

use super::expr::joined;
use super::{autocast, shapes, signature, stubs};

/// Reaches Python as a dictionary. A change in meaning needs a new [`PROTOCOL`](crate::PROTOCOL).
#[derive(IntoPyObject)]
pub(crate) struct Description {
    doc: String,
    parameters: Vec<&'static str>,
    /// How many of the parameters are not keyword-only.
    positional: usize,
    /// The tensors and lists of them, from the arguments that are changed in place on.
    outputs: Vec<&'static str>,
    /// How many of them, at the end, came after the operator's release.
    added: usize,
    /// For each output whose first axis is a bound, the output whose found size it has.
    bounded: Vec<(&'static str, &'static str)>,
    int_outputs: Vec<&'static str>,
    /// Python that defines `shapes`, `ints`, `stub`, `defaults` and `saving`.
    source: String,
    backward: Option<BackwardRule>,
    derivative: Option<&'static str>,
    dtype_groups: Vec<autocast::Group>,
}

#[derive(IntoPyObject)]
struct BackwardRule {
    op: &'static str,
    /// For each of its arguments, "value" or "gradient", and of which argument or output.
    sources: Vec<(&'static str, &'static str)>,
    /// Each forward argument that has a gradient, and the position of that among the outputs.
    gradients: Vec<(&'static str, usize)>,
    /// Forward arguments that it needs only for the gradients of those that are listed with them.
    only_for: Vec<(&'static str, Vec<&'static str>)>,
}

impl Description {
    pub(crate) fn new(operator: &Operator) -> Self {
        let Operator { args, outputs, .. } = *operator;
        let spec = operator.model();
        Self {
            doc: stubs::docstring(operator),
            parameters: args.iter().map(|param| param.name).collect(),
            positional: args.iter().filter(|param| !param.keyword_only).count(),
            outputs: outputs.iter().map(|output| output.name).collect(),
            added: outputs.iter().filter(|output| output.added).count(),
            bounded: outputs
                .iter()
                .filter_map(|output| Some((output.name, outputs[output.bounded?].name)))
                .collect(),
            int_outputs: spec.int_outputs.iter().map(|int| &*int.name).collect(),
            source: source(operator),
            backward: operator
                .backward
                .map(|backward| BackwardRule::new(operator, &backward)),
            derivative: operator.derivative,
            dtype_groups: autocast::groups(spec),
        }
    }
}

impl BackwardRule {
    fn new(operator: &Operator, backward: &Backward) -> Self {
        let Operator { args, outputs, .. } = *operator;
        let source = |source: &Source| match *source {
            Source::Arg(position) => ("value", args[position].name),
            Source::Output(position) => ("value", outputs[position].name),
            Source::Gradient(position) => ("gradient", outputs[position].name),
            Source::Default(position) => ("default", backward.op.args[position].name),
            _ => unreachable!("no spec of this version has a {source:?}"),
        };
        let gradients = backward.gradients.iter();
        let only_for = operator
            .model()
            .backward
            .iter()
            .flat_map(|rule| &rule.only_for);
        let names = |positions: &[usize]| positions.iter().map(|&at| args[at].name).collect();
        Self {
            op: backward.op.id,
            sources: backward.sources.iter().map(source).collect(),
            gradients: gradients.map(|&(of, at)| (args[of].name, at)).collect(),
            only_for: only_for
                .map(|(arg, _, served)| (args[*arg].name, names(served)))
                .collect(),
        }
    }
}

fn source(operator: &Operator) -> String {
    let entry =
        |name: &str, value: Value<'_>| format!("\"{name}\": {}", signature::argument(value));
    let defaults = operator
        .args
        .iter()
        .filter_map(|param| Some(entry(param.name, param.default?)));
    let saving = operator
        .backward
        .iter()
        .flat_map(|backward| backward.saving);
    let saving = saving.map(|&(at, value)| entry(operator.args[at].name, value));
    format!(
        "{}{}def stub{}: ...\ndefaults = {{{}}}\nsaving = {{{}}}\n",
        shapes::shapes(operator.model()),
        shapes::ints(operator.model()),
        stubs::annotated(operator),
        joined(defaults),
        joined(saving),
    )
}
