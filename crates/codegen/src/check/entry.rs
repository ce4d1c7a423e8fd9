//! Reads one C entry point under `aclnn`, and binds it to the public operator.

use super::platforms;
use super::scope::{Level, declared, identifier, param, scope, type_word};
use super::types::{Names, constant};
use crate::error::{At, Checked, one_of};
use crate::model::{
    Binding, Bound, CType, Entry, Expr, Form, Kind, Origin, Param, ParamMask, Platforms, Spec,
    Step, Type, Workaround,
};
use crate::syntax::{expression, shapes};
use crate::yaml::{Fields, Node};

pub(crate) const KEYS: &[&str] = &[
    "name",
    "header",
    "since",
    "library",
    "custom_package",
    "chips",
    "refuses_empty",
    "when",
    "types",
    "params",
    "let",
    "require",
    "strided",
    "workarounds",
];

const C_TYPES: &[(&str, (CType, Kind))] = &[
    ("tensor", (CType::Tensor, Kind::Tensor)),
    ("tensor[]", (CType::TensorList, Kind::Tensors)),
    ("scalar", (CType::Scalar, Kind::Scalar)),
    ("int[]", (CType::IntArray, Kind::Ints)),
    ("float[]", (CType::FloatArray, Kind::Floats)),
    ("bool[]", (CType::BoolArray, Kind::Bools)),
    ("str", (CType::Str, Kind::Str)),
    ("dtype", (CType::DataType, Kind::DType)),
    ("double", (CType::F64, Kind::Float)),
    ("float", (CType::F32, Kind::Float)),
    ("int64", (CType::I64, Kind::Int)),
    ("int32", (CType::I32, Kind::Int)),
    ("int8", (CType::I8, Kind::Int)),
    ("uint64", (CType::U64, Kind::Int)),
    ("bool", (CType::Bool, Kind::Bool)),
];

/// `public` holds the public operator's names, its outputs included.
pub(crate) fn entry(node: &Node, spec: &Spec, public: &Names<'_>) -> Checked<Entry> {
    let fields = node.fields(KEYS)?;
    let (mut params, mut bindings) = (Vec::new(), Vec::new());
    for (key, node) in fields.require("params")?.map()? {
        let (declaration, details) = declared(node, &["is", "when", "else"])?;
        let (ctype, kind) = type_word(&declaration, C_TYPES)?;
        if declaration.optional
            && matches!(kind, Kind::Int | Kind::Float | Kind::Bool | Kind::DType)
        {
            return Err(declaration.at.fault("expected no `?` on a C parameter that is passed by value; supply a default with `??`"));
        }
        let param = Param {
            mask: mask(&details)?,
            ..param(key, &declaration, kind)?
        };
        let written = declaration
            .value
            .unwrap_or_else(|| Expr::new(key.at, Form::Name(key.name.clone())));
        let value = bind(&written, param.ty, spec, public)?;
        if param.mask.is_some() && !(matches!(value, Bound::Output(..)) && param.pattern.is_some())
        {
            return Err(key
                .at
                .fault("expected `when` only on an output that has a dtype and a shape"));
        }
        params.push(param);
        bindings.push(Binding {
            ctype,
            value,
            strided: Vec::new(),
        });
    }
    if let Some(node) = fields.get("strided") {
        mark_strided(node, &params, &mut bindings)?;
    }
    let condition =
        |node: &Node| from_metadata(public.check_as(&expression(node)?, Kind::Bool)?, spec);
    let mut when = Vec::new();
    for (on, node) in fields.read("when", platforms::keyed)?.unwrap_or_default() {
        when.push((on, condition(node)?));
    }
    let mut workarounds = Vec::new();
    for node in fields.list("workarounds")? {
        let fields = node.fields(&["on", "when", "pass"])?;
        workarounds.push(Workaround {
            on: platforms::list(fields.require("on")?.list()?)?,
            when: condition(fields.require("when")?)?,
            values: rebound(fields.require("pass")?, &params, &bindings, spec, public)?,
        });
    }
    let name = fields.require("name")?;
    let entry = Entry {
        name: identifier(name.text()?, name.at)?,
        header: fields.text("header")?,
        since: fields.text("since")?,
        library: fields.text("library")?,
        custom_package: fields.flag("custom_package")?,
        platforms: fields
            .read("chips", |node| platforms::list(node.list()?))?
            .unwrap_or_else(|| vec![Platforms::default()]),
        refuses_empty: platforms::list(fields.list("refuses_empty")?)?,
        when,
        scope: scope(
            &fields,
            params,
            Level::Entry,
            &mut Names {
                types: Default::default(),
                functions: public.functions,
            },
        )?,
        bindings,
        workarounds,
    };
    if let Some(stem) = entry.name.strip_suffix("GetWorkspaceSize") {
        return Err(name
            .at
            .fault(format!("expected the name of the second phase, `{stem}`")));
    }
    ensure_reversible(&entry, spec, &fields)?;
    Ok(entry)
}

fn position_of(name: &str, at: At, params: &[Param]) -> Checked<usize> {
    let names = params.iter().map(|param| &param.name);
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| {
            at.fault(format!(
                "expected the parameter {}, found `{name}`",
                one_of(names)
            ))
        })
}

/// `[y]`, or `{all: [y], since 9.2: [scale]}`.
fn mark_strided(node: &Node, params: &[Param], bindings: &mut [Binding]) -> Checked<()> {
    for (on, names) in platforms::keyed(node)? {
        for name in names.list()? {
            let binding = &mut bindings[position_of(name.text()?, name.at, params)?];
            if !matches!(binding.value, Bound::Output(..)) {
                return Err(name
                    .at
                    .fault("expected an output; inputs may always be strided"));
            }
            binding.strided.push(on);
        }
    }
    Ok(())
}

/// The plain call's values, with those that `pass` names replaced.
fn rebound(
    pass: &Node,
    params: &[Param],
    bindings: &[Binding],
    spec: &Spec,
    public: &Names<'_>,
) -> Checked<Vec<Bound>> {
    let plain = bindings.iter().map(|binding| &binding.value);
    let mut values: Vec<Bound> = plain.clone().cloned().collect();
    for (key, node) in pass.map()? {
        let position = position_of(&key.name, key.at, params)?;
        values[position] = bind(&expression(node)?, params[position].ty, spec, public)?;
    }
    let output = |value: &Bound| match value {
        Bound::Output(output, _) => Some(*output),
        _ => None,
    };
    let before: Vec<_> = plain.map(output).collect();
    let after: Vec<_> = values.iter().map(output).collect();
    // The host decides from the plain call which outputs need a temporary.
    let takes_its_like = |(position, output): (usize, &Option<usize>)| {
        let from = before.iter().position(|old| old == output);
        output.is_some() == before[position].is_some()
            && (output.is_none()
                || from.is_some_and(|from| bindings[from].strided == bindings[position].strided))
    };
    let keeps_outputs = before.iter().all(|output| after.contains(output));
    if !keeps_outputs || !after.iter().enumerate().all(takes_its_like) {
        return Err(pass.at.fault(
            "expected outputs only to trade places with others that `strided` treats alike",
        ));
    }
    Ok(values)
}

fn mask(details: &Fields<'_>) -> Checked<Option<ParamMask>> {
    if details.get("when").is_none() && details.get("else").is_none() {
        return Ok(None);
    }
    let otherwise = details.require("else")?;
    Ok(Some(ParamMask {
        when: expression(details.require("when")?)?,
        shapes: if otherwise.text().is_ok_and(|text| text == "any") {
            vec![]
        } else {
            shapes(otherwise)?
        },
    }))
}

fn bind(written: &Expr, ty: Type, spec: &Spec, public: &Names<'_>) -> Checked<Bound> {
    // Expressions have lists of ints and dtypes only.
    let is_constant_list =
        matches!(written.form, Form::List(_)) && matches!(ty.kind, Kind::Bools | Kind::Floats);
    if matches!(written.form, Form::Literal(_)) || is_constant_list {
        return constant(written, ty).map(Bound::Constant);
    }
    let (named, view) = match &written.form {
        Form::Unresolved(function, args) if function == "view" => match args.as_slice() {
            [tensor, shape] if ty.kind == Kind::Tensor && tensor.name().is_some() => (
                tensor,
                Some(from_metadata(public.check_as(shape, Kind::Ints)?, spec)?),
            ),
            _ => {
                return Err(written
                    .at
                    .fault("expected `view(name, shape)`, for a tensor parameter"));
            }
        },
        _ => (written, None),
    };
    if let Some(name) = named.name().filter(|name| {
        public
            .types
            .get(*name)
            .is_some_and(|public| public.kind == ty.kind)
    }) {
        if let Some(output) = spec.output_position(name) {
            return Ok(Bound::Output(output, view));
        }
        if let Some(arg) = spec.scope.position(name) {
            return Ok(Bound::Arg(arg, view));
        }
    }
    let computed = public.check_as(named, ty.kind)?;
    if view.is_some() {
        return Err(named
            .at
            .fault("expected the name of an argument or an output"));
    }
    from_metadata(computed, spec).map(Bound::Computed)
}

/// Refuses an expression that would read a device's memory on every launch.
pub(crate) fn from_metadata(expr: Expr, spec: &Spec) -> Checked<Expr> {
    let reads = |step: &&Step| matches!(step, Step::Let { value, .. } if value.reads_values());
    if expr.reads_values() || spec.scope.steps_for([&expr], false).iter().any(reads) {
        return Err(expr.at.fault("expected an expression that does not depend on a tensor's values; take the size from an output"));
    }
    Ok(expr)
}

/// Every output must be written, and a call must be recoverable from its C arguments for the emulator to compute it.
fn ensure_reversible(entry: &Entry, spec: &Spec, fields: &Fields<'_>) -> Checked<()> {
    let bound = |wanted: &dyn Fn(&Bound) -> bool| {
        entry.bindings.iter().any(|binding| wanted(&binding.value))
    };
    let outputs =
        spec.outputs.iter().enumerate().filter(|(i, _)| {
            !bound(&|value| matches!(value, Bound::Output(output, _) if output == i))
        });
    let computed = spec.reference.is_some() || spec.cpu.is_some();
    let args = spec.scope.params.iter().enumerate().filter(|(i, param)| {
        let in_place = spec
            .outputs
            .iter()
            .any(|output| matches!(output.origin, Origin::InPlace(arg) if arg == *i));
        computed
            && param.default.is_none()
            && !in_place
            && !bound(&|value| matches!(value, Bound::Arg(arg, _) if arg == i))
    });
    let unbound: Vec<_> = outputs
        .map(|(_, output)| &output.name)
        .chain(args.map(|(_, param)| &param.name))
        .collect();
    match unbound.is_empty() {
        true => Ok(()),
        false => Err(fields
            .require("params")?
            .at
            .fault(format!("expected a C parameter for {}", one_of(unbound)))),
    }
}
