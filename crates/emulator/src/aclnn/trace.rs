//! The trace: a line of JSON for each first phase, with its arguments as the caller gave them.

use ascend_ops::DType;
use ascend_ops::op::{EntryParam, Number};
use serde_json::{Value, json};

use super::launch_cache;
use crate::acl::Core;
use crate::argument::{Content, Raw, RawValue};
use crate::handle::Handle;
use crate::state::State;
use crate::status::{INTERNAL, Outcome, Refusal};

const VERSION: u32 = 1;
/// Values of `aclSysParamOpt`.
const DETERMINISTIC: i32 = 0;
const STRONG_CONSISTENCY: i32 = 2;

impl State {
    #[inline]
    pub fn trace_call(
        &mut self,
        call: &str,
        params: &[EntryParam],
        raws: &[Raw],
        workspace: Result<u64, &Refusal>,
    ) -> Outcome {
        let line = self
            .trace
            .is_some()
            .then(|| line(self, call, params, raws, workspace));
        let (Some(trace), Some(line)) = (&mut self.trace, line) else {
            return Ok(());
        };
        let written = trace.append(&line);
        written.map_err(|error| Refusal::new(INTERNAL, format!("cannot write the trace: {error}")))
    }
}

#[cold]
fn line(
    state: &State,
    call: &str,
    params: &[EntryParam],
    raws: &[Raw],
    workspace: Result<u64, &Refusal>,
) -> Value {
    let named = |(param, raw): (&EntryParam, &Raw)| {
        json!({
            "name": param.name,
            "value": argument(state, *raw),
        })
    };
    let context = state.find_current().map(|(_, context)| context);
    let option = |option: i32| {
        json!({
            "process": state.options.get(&option).unwrap_or(&0),
            "context": context.and_then(|context| context.options.get(&option)).unwrap_or(&0),
        })
    };
    let cores = |core| context.map(|context| state.cores_of_thread(context.device, core));
    json!({
        "version": VERSION,
        "pid": std::process::id(),
        "device": context.map(|context| context.device),
        "call": call,
        "args": params.iter().zip(raws).map(named).collect::<Value>(),
        "status": workspace.err().map_or(0, |refusal| refusal.status),
        "workspace": workspace.ok(),
        "error": workspace.err().map(Refusal::to_string),
        "deterministic": option(DETERMINISTIC),
        "strong_consistency": option(STRONG_CONSISTENCY),
        "cores": {"cube": cores(Core::Cube), "vector": cores(Core::Vector)},
        "cache_key": launch_cache::key().map(|key| format!("{key:#x}")),
    })
}

fn argument(state: &State, raw: Raw) -> Value {
    match raw.0 {
        RawValue::Descriptor(_, handle) => descriptor(state, handle),
        RawValue::Text(text) => json!(text.get()),
        RawValue::Int(value) => value.into(),
        RawValue::Float(value) => float(value),
        RawValue::Bool(value) => value.into(),
    }
}

fn descriptor(state: &State, handle: Handle) -> Value {
    let Some(found) = state.descriptors.find(handle) else {
        return json!((!handle.is_null()).then_some("dead descriptor"));
    };
    match &found.content {
        Content::Tensor(tensor) => json!({
            "dtype": DType::from_acl(tensor.dtype).map_or(tensor.dtype.into(), |dtype| json!(dtype.name())),
            "shape": *tensor.shape,
            "strides": *tensor.strides,
            "offset": tensor.offset,
            "storage": *tensor.storage,
            "format": tensor.format,
            "data": tensor.data.to_string(),
        }),
        Content::Scalar(dtype, Number::Int(value)) => {
            json!({"dtype": dtype.name(), "scalar": value})
        }
        Content::Scalar(dtype, Number::Float(value)) => {
            json!({"dtype": dtype.name(), "scalar": float(*value)})
        }
        Content::Complex(dtype, parts) => {
            json!({"dtype": dtype.name(), "scalar": parts.map(float)})
        }
        Content::Ints(values) => json!(**values),
        Content::Floats(values) => values.iter().copied().map(float).collect(),
        Content::Bools(values) => json!(**values),
        Content::List(elements) => elements
            .iter()
            .map(|element| descriptor(state, *element))
            .collect(),
    }
}

/// JSON has no infinities or NaN, so those become text.
fn float(value: f64) -> Value {
    if value.is_finite() {
        value.into()
    } else {
        value.to_string().into()
    }
}
