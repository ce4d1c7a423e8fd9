//! Reads one C entry point under `aclnn`, and binds it to the public operator.

use super::scope::{Level, chips, declared, identifier, param, scope, type_word};
use super::types::{Names, constant};
use crate::error::{Checked, one_of};
use crate::model::{
    Binding, Bound, CHIPS, CType, Chip, Entry, Expr, Form, Kind, Origin, Param, ParamMask, Spec,
    Step, Type,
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
        bindings.push(Binding { ctype, value });
    }
    let name = fields.require("name")?;
    let entry = Entry {
        name: identifier(name.text()?, name.at)?,
        header: fields.text("header")?,
        since: fields.text("since")?,
        library: fields.text("library")?,
        custom_package: fields.flag("custom_package")?,
        chips: fields
            .read("chips", |node| chips(node.list()?))?
            .unwrap_or_else(|| {
                CHIPS
                    .iter()
                    .map(|(_, chip)| *chip)
                    .chain([Chip::Unknown])
                    .collect()
            }),
        refuses_empty: chips(fields.list("refuses_empty")?)?,
        when: fields.read("when", |node| {
            from_metadata(public.check_as(&expression(node)?, Kind::Bool)?, spec)
        })?,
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
    };
    if let Some(stem) = entry.name.strip_suffix("GetWorkspaceSize") {
        return Err(name
            .at
            .fault(format!("expected the name of the second phase, `{stem}`")));
    }
    ensure_reversible(&entry, spec, &fields)?;
    Ok(entry)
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
    if matches!(written.form, Form::Literal(_)) {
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
