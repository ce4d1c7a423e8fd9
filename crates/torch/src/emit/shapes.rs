//! A spec's output shapes and int results as Python functions, which also work on symbolic sizes.
//!
//! They check nothing. The Rust layer does that, on example sizes and again on every real call.

use ascend_ops_spec::model::{
    Expr, Item, Kind, Literal, Origin, Output, Param, Pattern, Scope, Spec, Step, names_in,
};

use super::expr::{Translator, counter, joined, literal, variable};

/// The source of `shapes`, which gives an `Output`, a list of them or `None` for each new output.
pub(super) fn shapes(spec: &Spec) -> String {
    let exprs = spec.outputs.iter().flat_map(Output::exprs);
    function("shapes", &spec.scope, exprs, |translator| {
        let outputs = spec.outputs.iter();
        outputs
            .filter_map(|output| new_output(translator, output))
            .collect()
    })
}

/// The source of `ints`, which gives the int results.
pub(super) fn ints(spec: &Spec) -> String {
    let exprs = || spec.int_outputs.iter().map(|output| &output.value);
    function("ints", &spec.scope, exprs(), |translator| {
        exprs().map(|expr| translator.expr(expr)).collect()
    })
}

/// A function that takes every argument by position, defines the names that `exprs` need, and
/// returns `results` as a list.
fn function<'a>(
    name: &str,
    scope: &'a Scope,
    exprs: impl Iterator<Item = &'a Expr>,
    results: impl FnOnce(&Translator<'a>) -> Vec<String>,
) -> String {
    let mut translator = Translator::default();
    let mut lines: Vec<_> = scope.params.iter().filter_map(normalise).collect();
    for step in scope.steps_for(exprs, false) {
        lines.extend(definition(&mut translator, &scope.params, step));
    }
    lines.push(format!("return [{}]", joined(results(&translator))));
    let names = joined(scope.params.iter().map(|param| variable(&param.name)));
    format!("def {name}({names}):\n    {}\n", lines.join("\n    "))
}

fn definition<'a>(
    translator: &mut Translator<'a>,
    params: &[Param],
    step: &'a Step,
) -> Option<String> {
    let argument = |position: usize| variable(&params[position].name);
    let (name, value) = match step {
        Step::BindType {
            param,
            name,
            choices,
        } => {
            let everywhere = choices.iter().find(|choice| choice.on.is_all());
            let otherwise = translator.expr(&everywhere.unwrap_or(&choices[0]).dtype);
            let tensors = argument(*param);
            (name, format!("shared_dtype({tensors}, {otherwise})"))
        }
        Step::BindLength { param, name } => (name, format!("len({} or [])", argument(*param))),
        Step::BindDims { param, dims } => {
            return Some(bind_dims(translator, &params[*param], dims));
        }
        Step::Let { name, value } if needs_values(translator, value) => {
            let deferred = format!("cache(lambda: {})", translator.expr(value));
            translator.deferred.insert(name);
            (name, deferred)
        }
        Step::Let { name, value } => (name, translator.expr(value)),
        Step::CheckType { .. } | Step::CheckShape { .. } | Step::Require(_) => return None,
    };
    Some(format!("{} = {value}", variable(name)))
}

fn new_output(translator: &Translator<'_>, output: &Output) -> Option<String> {
    let Origin::New { pattern, mask } = &output.origin else {
        return None;
    };
    let dtype = translator.expr(&pattern.dtype);
    let live = format!("Output({dtype}, {})", first_live_shape(translator, pattern));
    Some(match (&pattern.each, mask) {
        (Some(each), _) => format!("[{live} {}]", translator.for_each(each)),
        (None, Some(mask)) => {
            let placeholder = |sizes| {
                let sizes = literal(&Literal::Ints(sizes));
                format!("Output({dtype}, {sizes}, live=False)")
            };
            let otherwise = mask
                .otherwise
                .clone()
                .map_or("None".to_owned(), placeholder);
            format!("{live} if {} else {otherwise}", translator.expr(&mask.when))
        }
        (None, None) => live,
    })
}

fn needs_values(translator: &Translator<'_>, value: &Expr) -> bool {
    value.reads_values() || !names_in([value]).is_disjoint(&translator.deferred)
}

/// The statement that turns an argument from what torch passes into what the spec means.
fn normalise(param: &Param) -> Option<String> {
    let name = variable(&param.name);
    let is_absent_if_empty =
        param.is_absent_if_empty() || (param.length.is_some() && param.ty.optional);
    let value = match param.ty.kind {
        Kind::DType => format!("to_dtype({name})"),
        // The kernel gets it as a float, its default too.
        Kind::Scalar => format!("None if {name} is None else 1.0 * {name}"),
        _ if is_absent_if_empty => format!("{name} or None"),
        _ => return None,
    };
    Some(format!("{name} = {value}"))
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
