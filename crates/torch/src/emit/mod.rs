//! What the Python package needs to know about an operator, generated from its spec.

mod autocast;
mod expr;
mod shapes;
mod signature;
mod stubs;

use ascend_ops_spec::model::{Backward, Origin, Source, Spec};
use pyo3::IntoPyObject;

pub(crate) use signature::slot;
pub(crate) use stubs::stub_file;

use expr::joined;

/// Reaches Python as a dictionary. A change in meaning needs a new [`PROTOCOL`](crate::PROTOCOL).
#[derive(Clone, IntoPyObject)]
pub(crate) struct Description {
    name: String,
    overload: String,
    doc: String,
    parameters: Vec<String>,
    /// How many of the parameters are not keyword-only.
    positional: usize,
    /// The parameters that are changed in place, which are also the first outputs.
    mutated: Vec<String>,
    outputs: Vec<String>,
    /// The public op's schema, after its name.
    signature: String,
    /// The name of the op that has the native kernel: the public one, unless that mutates.
    pub(crate) kernel: String,
    kernel_signature: String,
    /// The name of the op to which the autograd gate hands calls, if there can be a gate.
    pub(crate) twin: Option<String>,
    /// Python that defines `shapes`, `stub`, `defaults` and `saving`.
    source: String,
    backward: Option<BackwardRule>,
    derivative: Option<String>,
    /// Plugins that were built before it was added lack it.
    dtype_groups: Vec<autocast::Group>,
}

#[derive(Clone, IntoPyObject)]
struct BackwardRule {
    op: String,
    /// For each of its arguments, "value" or "gradient", and of which argument or output.
    sources: Vec<(&'static str, String)>,
    /// Each forward argument that has a gradient, and the position of that among the results.
    gradients: Vec<(String, usize)>,
}

impl Description {
    pub(crate) fn new(spec: &Spec) -> Self {
        let params = &spec.scope.params;
        let mutated: Vec<_> = params
            .iter()
            .filter(|p| p.mutated)
            .map(|p| p.name.clone())
            .collect();
        // The stable ABI carries no symbolic integers, so these never pass through native code.
        let symbolic =
            params.iter().any(|param| param.symbolic) || shapes::size_depends_on_values(spec);
        let new_outputs = spec
            .outputs
            .iter()
            .filter(|o| matches!(o.origin, Origin::New { .. }));
        Self {
            name: spec.name.clone(),
            overload: spec.overload.clone(),
            doc: stubs::docstring(spec),
            parameters: params.iter().map(|param| param.name.clone()).collect(),
            positional: params.iter().filter(|param| !param.keyword_only).count(),
            outputs: spec
                .outputs
                .iter()
                .map(|output| output.name.clone())
                .collect(),
            signature: signature::schema(spec, spec.outputs.iter()),
            kernel: if mutated.is_empty() {
                spec.id()
            } else {
                format!("_{}", spec.id())
            },
            kernel_signature: signature::schema(spec, new_outputs),
            twin: (mutated.is_empty() && !symbolic).then(|| format!("_autograd_{}", spec.id())),
            source: source(spec),
            backward: spec
                .backward
                .as_ref()
                .map(|backward| BackwardRule::new(spec, backward)),
            derivative: spec.derivative.clone(),
            dtype_groups: autocast::groups(spec),
            mutated,
        }
    }
}

impl BackwardRule {
    fn new(spec: &Spec, backward: &Backward) -> Self {
        let argument = |position: usize| spec.scope.params[position].name.clone();
        let source = |source: &Source| match *source {
            Source::Arg(position) => ("value", argument(position)),
            Source::Output(position) => ("value", spec.outputs[position].name.clone()),
            Source::Gradient(position) => ("gradient", spec.outputs[position].name.clone()),
            _ => unreachable!("no spec of this version has a {source:?}"),
        };
        Self {
            op: backward.op.clone(),
            sources: backward.sources.iter().map(source).collect(),
            gradients: backward
                .gradients
                .iter()
                .map(|&(of, at)| (argument(of), at))
                .collect(),
        }
    }
}

fn source(spec: &Spec) -> String {
    let params = &spec.scope.params;
    let entry = |name: &str, value: String| format!("\"{name}\": {value}");
    let defaults = params
        .iter()
        .filter_map(|p| Some(entry(&p.name, signature::default(p)?)));
    let saving = spec.backward.iter().flat_map(|backward| &backward.saving);
    let saving = saving.map(|(at, value)| entry(&params[*at].name, signature::argument(value)));
    format!(
        "{}def stub{}: ...\ndefaults = {{{}}}\nsaving = {{{}}}\n",
        shapes::shapes(spec),
        stubs::annotated(spec),
        joined(defaults),
        joined(saving),
    )
}
