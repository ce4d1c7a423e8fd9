//! Attribute values, as typed after `--set` and as recorded in files.

use anyhow::{Context, Result, anyhow};
use ascend_ops::op::{Kind, Operator, Param, Value};
use serde_json::{Value as Json, json};

use crate::files::{Direction, Record};
use crate::names;

/// A name and its value. The few lists and texts of a command are leaked, to live as long as a spec's.
pub(super) type Setting = (&'static str, Value<'static>);

/// A flag's `NAME=VALUE`.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl std::str::FromStr for Assignment {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
        Ok(Self {
            name: name.trim().into(),
            value: value.trim().into(),
        })
    }
}

impl Assignment {
    /// Reads the value, which is YAML, as one of `kind`.
    pub(super) fn read(&self, kind: Kind) -> Result<Value<'static>> {
        let parsed = match kind {
            // `on` and `1.0` are words too.
            Kind::Str => serde_saphyr::from_str(&self.value).ok().map(Json::String),
            _ => serde_saphyr::from_str(&self.value).ok(),
        };
        from_json(
            &self.name,
            kind,
            &parsed.unwrap_or_else(|| json!(self.value)),
        )
    }
}

/// The attribute called `name` in the first of `ops` that has one.
pub(super) fn find(ops: &[&'static Operator], name: &str) -> Result<&'static Param> {
    let params = || ops.iter().flat_map(|op| op.args);
    match params().find(|param| param.name.eq_ignore_ascii_case(name)) {
        Some(param) if param.kind.holds_tensors() => Err(anyhow!(
            "`{name}` of {} is a tensor, not an attribute",
            ops[0].id
        )),
        Some(param) => Ok(param),
        None => {
            let known = params()
                .filter(|param| !param.kind.holds_tensors() && !param.lacked)
                .map(|param| param.name);
            Err(names::unknown(ops[0].id, "attribute", name, known))
        }
    }
}

fn from_json(name: &str, kind: Kind, json: &Json) -> Result<Value<'static>> {
    let is_none = json.is_null()
        || (kind != Kind::Str
            && json
                .as_str()
                .is_some_and(|text| text.eq_ignore_ascii_case("none")));
    let (value, expected) = match kind {
        _ if is_none => return Ok(Value::None),
        Kind::Int => (json.as_i64().map(Value::Int), "an integer"),
        Kind::Float => (float(json).map(Value::Float), "a number"),
        Kind::Bool => (flag(json).map(Value::Bool), "true or false"),
        Kind::Scalar => {
            let whole = json
                .as_bool()
                .map(Value::Bool)
                .or(json.as_i64().map(Value::Int));
            (whole.or(float(json).map(Value::Float)), "a number")
        }
        Kind::Str => (
            json.as_str().map(|text| Value::Str(text.to_owned().leak())),
            "text",
        ),
        Kind::DType => {
            let dtype = json.as_str().map(str::parse).transpose();
            let dtype = dtype.with_context(|| format!("cannot read `{name}`"))?;
            (dtype.map(Value::DType), "a dtype such as bf16")
        }
        Kind::Ints => (
            list(json, Json::as_i64).map(Value::Ints),
            "a list of integers such as [2, 3]",
        ),
        Kind::Floats => (
            list(json, float).map(Value::Floats),
            "a list of numbers such as [0.5, 2]",
        ),
        Kind::Bools => (
            list(json, flag).map(Value::Bools),
            "a list such as [true, false]",
        ),
        Kind::Scalars => (
            (list(json, Json::as_i64).map(Value::Ints))
                .or_else(|| list(json, float).map(Value::Floats))
                .or_else(|| list(json, Json::as_bool).map(Value::Bools)),
            "a list of numbers such as [0.5, 2]",
        ),
        _ => (None, "given in a file"),
    };
    value.with_context(|| format!("`{name}` must be {expected}, got {json}"))
}

fn float(json: &Json) -> Option<f64> {
    // JSON has no infinity, so it is text there. YAML writes it with a dot.
    json.as_f64().or_else(|| {
        json.as_str()?
            .to_lowercase()
            .replace(".inf", "inf")
            .parse()
            .ok()
    })
}

fn flag(json: &Json) -> Option<bool> {
    json.as_bool()
        .or_else(|| json.as_u64().filter(|&bit| bit <= 1).map(|bit| bit == 1))
}

/// A single value serves as a list of one.
fn list<T>(json: &Json, item: impl Fn(&Json) -> Option<T>) -> Option<&'static [T]> {
    let items = json
        .as_array()
        .map_or(std::slice::from_ref(json), Vec::as_slice);
    Some(items.iter().map(item).collect::<Option<Vec<_>>>()?.leak())
}

/// A float, or its name where JSON has no such number.
pub fn number(value: f64) -> Json {
    if value.is_finite() {
        json!(value)
    } else {
        json!(value.to_string())
    }
}

fn to_json(value: Value<'_>) -> Json {
    match value {
        Value::None => Json::Null,
        Value::Int(value) => json!(value),
        Value::Float(value) => number(value),
        Value::Bool(value) => json!(value),
        Value::Ints(values) => json!(values),
        Value::Floats(values) => values.iter().copied().map(number).collect(),
        Value::Bools(values) => json!(values),
        other => json!(other.to_string()),
    }
}

/// The record of a call with these arguments.
pub(super) fn record(op: &Operator, args: &[Value<'_>], contents: Direction) -> Record {
    let attributes = (op.args.iter().zip(args))
        .filter(|(param, _)| !param.kind.holds_tensors() && !param.lacked)
        .map(|(param, value)| (param.name.into(), to_json(*value)));
    Record::new(op.id, contents, attributes.collect())
}

/// The recorded attributes, as those of `op`.
pub(super) fn recorded(op: &'static Operator, record: &Record) -> Result<Vec<Setting>> {
    let setting = |(name, json): (&String, &Json)| {
        let param = find(&[op], name)?;
        Ok((param.name, from_json(name, param.kind, json)?))
    };
    record.attributes.iter().map(setting).collect()
}
