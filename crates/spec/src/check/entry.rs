//! Reads one C entry point under `aclnn`, and binds it to the public operator.

use std::collections::BTreeMap;

use super::binding::{bind, bind_through};
use super::lookup::position_of;
use super::scope::{Level, declared, identifier, param, scope, type_word};
use super::types::{Names, constant};
use super::{bounded, inherited, platforms};
use crate::error::{Checked, Fault};
use crate::model::{
    Binding, Bound, CType, EntryPoint, Expr, ExprKind, Formats, Inverse, Kind, Param, ParamMask,
    Platforms, Requirement, SeenAs, Spec, Step, Tiled, Workaround,
};
use crate::syntax::{expression, shapes};
use crate::yaml::{Fields, Key, Node};

const KEYS: &[&str] = &[
    "name",
    "header",
    "source",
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
    "inherit",
    "omits",
    "casts",
    "reshapes",
    "idle",
    "formats",
    "tiled",
    // It is expanded first.
    "extends",
];
pub(super) const PARAM_KEYS: &[&str] = &["is", "when", "else", "map", "any"];

const FORMATS: &[(&str, Formats)] = &[
    ("plain", Formats::Plain),
    ("same", Formats::Same),
    ("nd", Formats::Nd),
];

const TILED: &[(&str, Tiled)] = &[("optional", Tiled::Optional), ("always", Tiled::Always)];

pub(super) const C_TYPES: &[(&str, (CType, Kind))] = &[
    ("tensor", (CType::Tensor, Kind::Tensor)),
    ("tensor[]", (CType::TensorList, Kind::Tensors)),
    ("scalar", (CType::Scalar, Kind::Scalar)),
    ("int[]", (CType::IntArray, Kind::Ints)),
    ("float[]", (CType::FloatArray, Kind::Floats)),
    ("bool[]", (CType::BoolArray, Kind::Bools)),
    ("scalar[]", (CType::ScalarList, Kind::Scalars)),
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
pub(crate) fn entry(node: &Node, spec: &Spec, public: &Names<'_>) -> Checked<EntryPoint> {
    let fields = node.fields(KEYS)?;
    let mut params = Vec::new();
    let mut bindings = Vec::new();
    for (key, node) in fields.require("params")?.map()? {
        let (param, binding) = c_param(key, node, spec, public)?;
        params.push(param);
        bindings.push(binding);
    }
    let values = bindings.iter().map(|binding| &binding.value);
    bounded::check_passed(values, spec, fields.require("params")?.at)?;
    let inherits = fields.flag("inherit")?;
    let is_view = |binding: &Binding| {
        matches!(
            binding.value,
            Bound::Arg(_, SeenAs::View(_)) | Bound::Output(_, SeenAs::View(_))
        )
    };
    if let Some(viewed) = bindings.iter().position(is_view).filter(|_| inherits) {
        return Err(params[viewed]
            .at
            .fault("expected no `view` in a function that inherits the operator's shapes"));
    }
    if inherits && spec.sizes_read_values() {
        return Err(node.at.fault(
    "expected no `inherit` where a size depends on values, which the first phase cannot read",
));
    }
    if let Some(key) = inherited::KEYS.iter().find(|key| fields.get(key).is_some())
        && !inherits
        && spec.emulated.is_none()
    {
        let at = fields.require(key)?.at;
        return Err(at.fault(format!("expected `{key}` only with `inherit`")));
    }
    if let Some(node) = fields.get("strided") {
        mark_strided(node, &params, &mut bindings)?;
    }
    let mut when = Vec::new();
    for (on, node) in platforms::under(&fields, "when")? {
        when.push((on, public.read_metadata(node, Kind::Bool, spec)?));
    }
    let mut workarounds = Vec::new();
    for node in fields.list("workarounds")? {
        workarounds.push(workaround(node, &params, &bindings, spec, public)?);
    }
    let mut formats = Vec::new();
    for (on, node) in platforms::under(&fields, "formats")? {
        formats.push((on, node.choice(FORMATS)?));
    }
    let tiled = tiled(fields.map("tiled")?, &params, &bindings)?;
    let is_limit = |(key, _): &(Key, Node)| {
        if inherits || spec.emulated.is_some() {
            return inherited::is_limit(key, &fields, &params, public);
        }
        key.alternatives()
            .any(|name| params.iter().any(|param| param.name == name))
    };
    let (limits, variables): (Vec<_>, Vec<_>) =
        fields.map("types")?.iter().cloned().partition(is_limit);
    let mut names = Names {
        types: if inherits {
            public.types.clone()
        } else {
            BTreeMap::new()
        },
        functions: public.functions,
    };
    let name = fields.require("name")?;
    let mut entry = EntryPoint {
        name: identifier(name.text()?, name.at)?,
        header: fields.text("header")?,
        source: fields.text("source")?,
        since: fields.text("since")?,
        library: fields.text("library")?,
        custom_package: fields.flag("custom_package")?,
        platforms: fields
            .read("chips", |node| platforms::list(node.list()?))?
            .unwrap_or_else(|| vec![Platforms::default()]),
        refuses_empty: platforms::list(fields.list("refuses_empty")?)?,
        when,
        scope: scope(&fields, &variables, params, Level::Entry, &mut names)?,
        bindings,
        workarounds,
        inherits,
        pinned: vec![],
        shown_dtypes: vec![],
        shown_sizes: vec![],
        dtype_limits: vec![],
        formats,
        tiled,
        idle: fields.read("idle", |node| names.read_metadata(node, Kind::Bool, spec))?,
    };
    entry.dtype_limits = inherited::dtype_limits(&limits, &entry, spec, &names)?;
    inherited::mark_conversions(&fields, &mut entry, spec)?;
    if let Some(stem) = entry.name.strip_suffix("GetWorkspaceSize") {
        return Err(name
            .at
            .fault(format!("expected the name of the second phase, `{stem}`")));
    }
    Ok(entry)
}

fn c_param(key: &Key, node: &Node, spec: &Spec, public: &Names<'_>) -> Checked<(Param, Binding)> {
    let (declaration, details) = declared(node, PARAM_KEYS)?;
    let (ctype, kind) = type_word(&declaration, C_TYPES)?;
    if declaration.optional && matches!(kind, Kind::Int | Kind::Float | Kind::Bool | Kind::DType) {
        return Err(declaration.at.fault(
            "expected no `?` on a C parameter that is passed by value; supply a default with `??`",
        ));
    }
    let param = Param {
        mask: mask(&details)?,
        ..param(key, &declaration, kind)?
    };
    if declaration.value.is_none() && !public.types.contains_key(&key.name) {
        return Err(key.at.fault(unbound(&param, spec, public)));
    }
    let written = declaration
        .value
        .unwrap_or_else(|| Expr::new(key.at, ExprKind::Name(key.name.clone())));
    let takes_any = details.flag("any")?;
    let value = match (details.get("map"), constant(&written, param.ty)) {
        (Some(map), _) => bind_through(map, &written, param.ty, spec)?,
        // Without `any`, a list of ints is an expression.
        (None, Ok(literal)) if takes_any => Bound::Constant(literal),
        (None, _) => bind(&written, param.ty, spec, public)?,
    };
    let is_shaped_output =
        matches!(value, Bound::Output(..)) && param.pattern.is_some() && param.is_tensor();
    if param.mask.is_some() && !is_shaped_output {
        return Err(key
            .at
            .fault("expected `when` only on an output that has a dtype and a shape"));
    }
    if takes_any && !matches!(value, Bound::Constant(_)) {
        return Err(key
            .at
            .fault("expected `any` only on a parameter that is given a constant"));
    }
    let binding = Binding {
        ctype,
        value,
        strided: Vec::new(),
        cast: None,
        reshape: None,
        takes_any,
        inverse: Inverse::NotNeeded,
    };
    Ok((param, binding))
}

/// The message for a C parameter whose name is not the operator's.
fn unbound(param: &Param, spec: &Spec, public: &Names<'_>) -> String {
    let outputs = spec.outputs.iter().map(|output| &output.name);
    let args = spec.scope.params.iter().map(|param| &param.name);
    let names: Vec<_> = if param.name.to_lowercase().contains("out") {
        outputs.chain(args).collect()
    } else {
        args.chain(outputs).collect()
    };
    let mut alike = names
        .into_iter()
        .filter(|name| public.types[*name].kind == param.ty.kind);
    let example = alike.next().map_or("none", String::as_str);
    format!(
        "expected what to pass for `{0}`, as in `{0}: {1} = {example}`: the operator has nothing of that name",
        param.name, param.declared
    )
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

/// `{weight: always}`.
fn tiled(
    written: &[(Key, Node)],
    params: &[Param],
    bindings: &[Binding],
) -> Checked<Vec<(usize, Tiled)>> {
    let read = |(key, node): &(Key, Node)| {
        let position = position_of(&key.name, key.at, params)?;
        let value = &bindings[position].value;
        let is_whole = matches!(value, Bound::Arg(_, SeenAs::Itself | SeenAs::List));
        if !is_whole || !params[position].holds_tensors() {
            let message = "expected a tensor or a list of them that is only read, and no view";
            return Err(key.at.fault(message));
        }
        Ok((position, node.choice(TILED)?))
    };
    written.iter().map(read).collect()
}

fn workaround(
    node: &Node,
    params: &[Param],
    bindings: &[Binding],
    spec: &Spec,
    public: &Names<'_>,
) -> Checked<Workaround> {
    let fields = node.fields(&["on", "when", "pass"])?;
    let pass = fields.require("pass")?;
    let values = rebound(pass, params, bindings, spec, public)?;
    bounded::check_passed(values.iter(), spec, pass.at)?;
    Ok(Workaround {
        on: platforms::list(fields.require("on")?.list()?)?,
        when: public.read_metadata(fields.require("when")?, Kind::Bool, spec)?,
        values,
    })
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

/// A fault for each tensor whose elements only the entry point's rules read. On an NPU, a safe call
/// copies and checks just those that the operator's do.
pub(super) fn unguarded_elements(entry: &EntryPoint, spec: &Spec) -> Vec<Fault> {
    let mut read = Vec::new();
    for step in &entry.scope.steps {
        if let Step::Let { value: expr, .. } | Step::Require(Requirement { that: expr, .. }) = step
        {
            read.extend(expr.tensors_read());
        }
    }
    let guarded = spec.values_read();
    let arguments_behind = |tensor: &Expr| {
        let params = entry.scope.params_in([tensor]);
        if params.is_empty() {
            // The name is inherited.
            return spec.scope.params_in([tensor]);
        }
        let values = params.into_iter().map(|param| &entry.bindings[param].value);
        let args = values.flat_map(|value| match value {
            Bound::Arg(arg, _) => vec![*arg],
            Bound::Output(output, _) => {
                Vec::from_iter(spec.scope.position(&spec.outputs[*output].name))
            }
            Bound::Computed(expr) => spec.scope.params_in([expr]),
            Bound::Mapped(..) | Bound::Constant(_) => vec![],
        });
        args.collect()
    };
    let faults = read.into_iter().filter_map(|tensor| {
        let mut params = arguments_behind(tensor)
            .into_iter()
            .filter(|arg| !guarded.contains(arg))
            .map(|arg| &spec.scope.params[arg]);
        let name = &params.find(|param| param.holds_tensors())?.name;
        Some(tensor.at.fault(format!(
            "expected a rule on the elements of `{name}` under the operator's `require` too, \
             or a safe call would launch with any"
        )))
    });
    faults.collect()
}
