//! A spec's output shapes as a Python function, which also works on symbolic sizes.
//!
//! It checks nothing. The Rust layer does that, on example sizes and again on every real call.

use ascend_ops_codegen::model::{
    Expr, Item, Kind, Literal, Origin, Output, Param, Spec, Step, names_in,
};

use super::expr::{Translator, joined, literal, variable};

/// The source of `shapes`, which takes every argument by position and gives one `Output` or `None`
/// per new output.
pub(crate) fn shapes(spec: &Spec) -> String {
    let params = &spec.scope.params;
    let mut translator = Translator::default();
    let mut lines: Vec<_> = params.iter().filter_map(normalise).collect();
    for step in spec
        .scope
        .steps_for(spec.outputs.iter().flat_map(Output::exprs), false)
    {
        lines.push(match step {
            Step::BindType {
                param,
                name,
                choices,
            } => {
                let (tensor, first) = (
                    variable(&params[*param].name),
                    translator.expr(&choices[0].dtype),
                );
                format!(
                    "{} = {first} if {tensor} is None else {tensor}.dtype",
                    variable(name)
                )
            }
            Step::BindDims { param, items } => bind_dims(&translator, &params[*param], items),
            Step::Let { name, value } if needs_values(&translator, value) => {
                let line = format!(
                    "{} = cache(lambda: {})",
                    variable(name),
                    translator.expr(value)
                );
                translator.deferred.insert(name);
                line
            }
            Step::Let { name, value } => format!("{} = {}", variable(name), translator.expr(value)),
            Step::CheckType { .. } | Step::CheckShape { .. } | Step::Require(_) => continue,
        });
    }
    lines.push("return [".to_owned());
    for output in &spec.outputs {
        let Origin::New { dtype, shape, mask } = &output.origin else {
            continue;
        };
        let dtype = translator.expr(dtype);
        let mut line = format!("    Output({dtype}, {})", translator.shape(&shape.items));
        if let Some(mask) = mask {
            let placeholder = mask.otherwise.clone().map_or("None".to_owned(), |sizes| {
                format!(
                    "Output({dtype}, {}, live=False)",
                    literal(&Literal::Ints(sizes))
                )
            });
            line += &format!(" if {} else {placeholder}", translator.expr(&mask.when));
        }
        lines.push(line + ",");
    }
    lines.push("]".to_owned());
    let names = joined(params.iter().map(|param| variable(&param.name)));
    format!("def shapes({names}):\n    {}\n", lines.join("\n    "))
}

/// Whether the size of an output can depend on the elements of a tensor.
pub(crate) fn size_depends_on_values(spec: &Spec) -> bool {
    let exprs = || spec.outputs.iter().flat_map(Output::exprs);
    let reads = |step: &&Step| matches!(step, Step::Let { value, .. } if value.reads_values());
    exprs().any(Expr::reads_values) || spec.scope.steps_for(exprs(), false).iter().any(reads)
}

fn needs_values(translator: &Translator<'_>, value: &Expr) -> bool {
    value.reads_values() || !names_in([value]).is_disjoint(&translator.deferred)
}

/// The statement that turns an argument from what torch passes into what the spec means.
fn normalise(param: &Param) -> Option<String> {
    let name = variable(&param.name);
    if param.ty.kind == Kind::DType {
        Some(format!("{name} = to_dtype({name})"))
    } else {
        (param.length.is_some() && param.ty.optional).then(|| format!("{name} = {name} or None"))
    }
}

/// Splits a tensor's shape among the items of its pattern, and names the pieces that it binds.
fn bind_dims(translator: &Translator<'_>, param: &Param, bound: &[usize]) -> String {
    let (mut targets, mut widths) = (Vec::new(), Vec::new());
    for (position, item) in param.items().iter().enumerate() {
        let binds = bound.contains(&position);
        targets.push(
            item.size
                .name()
                .filter(|_| binds)
                .map_or("_".to_owned(), variable),
        );
        widths.push(width(translator, item, binds));
    }
    format!(
        "[{}] = split_shape({}, {})",
        joined(targets),
        variable(&param.name),
        joined(widths)
    )
}

/// `None` for one axis, `...` for the group that takes what is left, or else a group's rank.
fn width(translator: &Translator<'_>, item: &Item, binds: bool) -> String {
    match item.fixed_rank() {
        _ if !item.group => "None".to_owned(),
        _ if !binds => format!("len({})", translator.expr(&item.size)),
        Some(rank) => translator.expr(rank),
        None => "...".to_owned(),
    }
}
