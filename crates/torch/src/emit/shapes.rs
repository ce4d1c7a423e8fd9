//! A spec's output shapes as a Python function, which also works on symbolic sizes.
//!
//! It checks nothing. The Rust layer does that, on example sizes and again on every real call.

use ascend_ops_spec::model::{
    Expr, Item, Kind, Literal, Origin, Output, Param, Pattern, Spec, Step, names_in,
};

use super::expr::{Translator, counter, joined, literal, variable};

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
                format!("{} = shared_dtype({tensor}, {first})", variable(name))
            }
            Step::BindLength { param, name } => {
                format!(
                    "{} = len({} or [])",
                    variable(name),
                    variable(&params[*param].name)
                )
            }
            Step::BindDims { param, dims } => bind_dims(&translator, &params[*param], dims),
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
        let Origin::New { pattern, mask } = &output.origin else {
            continue;
        };
        let dtype = translator.expr(&pattern.dtype);
        let mut line = format!(
            "Output({dtype}, {})",
            first_live_shape(&translator, pattern)
        );
        if let Some(each) = &pattern.each {
            line = format!("[{line} {}]", translator.for_each(each));
        }
        if let Some(mask) = mask {
            let placeholder = mask.otherwise.clone().map_or("None".to_owned(), |sizes| {
                format!(
                    "Output({dtype}, {}, live=False)",
                    literal(&Literal::Ints(sizes))
                )
            });
            line += &format!(" if {} else {placeholder}", translator.expr(&mask.when));
        }
        lines.push(format!("    {line},"));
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

fn first_live_shape(translator: &Translator<'_>, pattern: &Pattern) -> String {
    let (last, guarded) = pattern.shapes.split_last().expect("a pattern has a shape");
    let mut text = String::new();
    for shape in guarded {
        let guard = shape
            .guard
            .as_ref()
            .map_or("True".to_owned(), |guard| translator.expr(guard));
        text += &format!("{} if {guard} else ", translator.shape(&shape.items));
    }
    text + &translator.shape(&last.items)
}

/// Splits the shape of each tensor among the items of its pattern, and names the pieces.
fn bind_dims(translator: &Translator<'_>, param: &Param, dims: &[(String, Kind)]) -> String {
    let pattern = param
        .pattern
        .as_ref()
        .expect("only a pattern binds dimensions");
    let candidates = pattern.shapes.iter().map(|shape| {
        let items = shape.items.iter().map(|item| {
            let slot = item
                .binds
                .map_or("None".to_owned(), |slot| slot.to_string());
            format!("({}, {slot})", width(translator, item))
        });
        let items = format!("[{}]", joined(items));
        match &shape.guard {
            Some(guard) => format!("{items} if {} else None", translator.expr(guard)),
            None => items,
        }
    });
    let kinds = dims.iter().map(|(_, kind)| match kind {
        Kind::Int => "\"size\"",
        Kind::Ints => "\"group\"",
        Kind::Sizes => "\"sizes\"",
        _ => "\"groups\"",
    });
    format!(
        "[{}] = bind_dims({}, [{}], lambda {}: [{}])",
        joined(dims.iter().map(|(name, _)| variable(name))),
        variable(&param.name),
        joined(kinds.map(str::to_owned)),
        pattern.counter().map_or("_".to_owned(), counter),
        joined(candidates),
    )
}

/// `None` for one axis, `...` for the group that takes what is left, or else a group's rank.
fn width(translator: &Translator<'_>, item: &Item) -> String {
    match item.fixed_rank() {
        _ if !item.group => "None".to_owned(),
        _ if item.binds.is_none() => format!("len({})", translator.expr(&item.size)),
        Some(rank) => translator.expr(rank),
        None => "...".to_owned(),
    }
}
