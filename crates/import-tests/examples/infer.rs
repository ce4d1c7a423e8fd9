//! Infers outputs for `ci/import_survey`: a call on each line of standard input, as JSON.

use ascend_ops::op::{Kind, Registry, Value};
use ascend_ops::{DType, Tensor};
use serde_json::{Value as Json, from_value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    let imported = Registry::default().with(ascend_ops_import_tests::ops::ALL);
    let builtin = Registry::builtin();
    for line in std::io::stdin().lines() {
        let call: Json = serde_json::from_str(&line?)?;
        let registry = if call["builtin"] == true {
            &builtin
        } else {
            &imported
        };
        println!(
            "{}",
            infer(registry, &call).unwrap_or_else(|error| error.to_string().into())
        );
    }
    Ok(())
}

fn infer(registry: &Registry, call: &Json) -> Result<Json> {
    let op = call["op"]
        .as_str()
        .and_then(|id| registry.get(id))
        .ok_or("no such operator")?;
    let given: Vec<Json> = from_value(call["args"].clone())?;
    let owned = op
        .args
        .iter()
        .zip(&given)
        .map(|(param, json)| Owned::new(param.kind, json));
    let owned = owned.collect::<Result<Vec<_>>>()?;
    let mut args = op.defaults();
    args.iter_mut()
        .zip(&owned)
        .for_each(|(arg, owned)| *arg = owned.value());
    let plan = op.infer(&args)?;
    let outputs = plan.outputs().iter();
    Ok(outputs
        .map(|output| json!({"dtype": output.dtype.name(), "shape": *output.shape}))
        .collect())
}

enum Owned<'a> {
    Plain(Value<'a>),
    Tensor(Tensor),
    Tensors(Vec<Tensor>),
    Ints(Vec<i64>),
    Bools(Vec<bool>),
}

impl<'a> Owned<'a> {
    fn new(kind: Kind, json: &'a Json) -> Result<Self> {
        Ok(match (kind, json) {
            (_, Json::Null) => Self::Plain(Value::None),
            (Kind::Tensor, _) => Self::Tensor(tensor(json)?),
            (Kind::Tensors, Json::Array(list)) => {
                Self::Tensors(list.iter().map(tensor).collect::<Result<_>>()?)
            }
            (Kind::Ints, _) => Self::Ints(from_value(json.clone())?),
            (Kind::Bools, _) => Self::Bools(from_value(json.clone())?),
            (Kind::DType, Json::String(name)) => Self::Plain(Value::DType(name.parse()?)),
            (_, Json::String(text)) => Self::Plain(Value::Str(text)),
            (_, Json::Bool(flag)) => Self::Plain(Value::Bool(*flag)),
            _ if json.is_i64() => Self::Plain(Value::Int(from_value(json.clone())?)),
            _ => Self::Plain(Value::Float(from_value(json.clone())?)),
        })
    }

    fn value(&self) -> Value<'_> {
        match self {
            Self::Plain(value) => *value,
            Self::Tensor(tensor) => Value::Tensor(tensor),
            Self::Tensors(list) => Value::Tensors(list),
            Self::Ints(list) => Value::Ints(list),
            Self::Bools(list) => Value::Bools(list),
        }
    }
}

fn tensor(json: &Json) -> Result<Tensor> {
    let dtype: DType = from_value::<String>(json["dtype"].clone())?.parse()?;
    Ok(Tensor::meta(
        dtype,
        &from_value::<Vec<usize>>(json["shape"].clone())?,
    )?)
}
