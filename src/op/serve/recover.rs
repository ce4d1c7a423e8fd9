//! From the arguments of a C call back to its operator's.

use ascend_ops_spec::builtins::{Cause, Context, Violation, either};
use ascend_ops_spec::eval::Passed;
use ascend_ops_spec::model::{Binding, Bound, Inverse, Literal, Origin, SeenAs};

use crate::DType;
use crate::op::describe::model::value_of;
use crate::op::generated::Val;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{CType, Entry, EntryParam, Value};

/// A call of the operator. What C does not show is at its default.
pub(crate) struct PublicCall<'a> {
    pub args: Vec<Value<'a>>,
    pub outputs: Vec<Value<'a>>,
}

impl Entry {
    pub(crate) fn recover<'a>(&self, c_args: &[Value<'a>]) -> Checked<PublicCall<'a>> {
        let spec = self.code.model.spec();
        let entry = self.model();
        let defaults = spec.scope.params.iter().map(|param| param.default.as_ref());
        let mut args: Vec<_> = defaults
            .map(|default| default.map_or(Value::None, value_of))
            .collect();
        let mut outputs = vec![Value::None; spec.outputs.len()];
        for (arg, value) in &entry.pinned {
            args[*arg] = value_of(value);
        }
        for ((param, binding), &given) in self.params.iter().zip(&entry.bindings).zip(c_args) {
            if let Bound::Output(output, seen_as) = &binding.value {
                outputs[*output] = unwrapped(param, seen_as, given)?;
                if let Origin::InPlace(arg) = spec.outputs[*output].origin {
                    args[arg] = outputs[*output];
                }
            } else if let Some((arg, value)) = recover_argument(param, binding, given)? {
                // Null stands for the default of a list that cannot be absent.
                if !matches!(value, Value::None) || spec.scope.params[arg].ty.optional {
                    args[arg] = value;
                }
            }
        }
        for &(arg, output) in &entry.shown_dtypes {
            if let Some(tensor) = outputs[output].tensors().first() {
                args[arg] = Value::DType(tensor.dtype());
            }
        }
        for &(arg, output, axis) in &entry.shown_sizes {
            let shape = outputs[output].tensor().map(|tensor| tensor.shape());
            // An output that lacks the axis is refused for its shape.
            let size = shape.and_then(|shape| shape.get(axis));
            args[arg] = Value::Int(size.map_or(0, |&size| size as i64));
        }
        Ok(PublicCall { args, outputs })
    }

    /// Refuses a call whose C values the operator's arguments do not account for, since computing it
    /// would give the result of another call.
    pub(crate) fn expect_recovered(
        &self,
        cx: Context,
        public: &PublicCall<'_>,
        c_args: &[Value<'_>],
    ) -> Checked<()> {
        let entry = self.model();
        for ((param, binding), &given) in self.params.iter().zip(&entry.bindings).zip(c_args) {
            // An empty tensor is another way to pass none.
            let is_empty = given.tensor().is_some_and(|tensor| tensor.numel() == 0)
                || (matches!(binding.value, Bound::Constant(Literal::None))
                    && Val::from(given).list_length() == Some(0));
            match (&binding.value, binding.inverse) {
                (Bound::Constant(constant), _) if !is_empty && !binding.takes_any => {
                    Val::from(given).expect_default(constant.into(), param.name)?;
                }
                (bound, Inverse::Unknown(arg)) => {
                    let mut call = self.public_call(cx, &public.args, &public.outputs)?;
                    let expected = match (call.pass(bound), param.ctype) {
                        (Ok(Passed::Constant(Literal::Float(value))), CType::F32) => {
                            Literal::Float((value as f32).into())
                        }
                        (Ok(Passed::Constant(literal)), _) => literal,
                        _ => {
                            let name = &self.code.model.spec().scope.params[arg].name;
                            return Err(unsupported(
                                param,
                                format!("a value from which `{name}` can be told"),
                            ));
                        }
                    };
                    Val::from(given).expect_default((&expected).into(), param.name)?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The position and the value of the argument that a C parameter tells.
fn recover_argument<'a>(
    param: &EntryParam,
    binding: &'static Binding,
    given: Value<'a>,
) -> Checked<Option<(usize, Value<'a>)>> {
    Ok(Some(match (&binding.value, binding.inverse, given) {
        (Bound::Arg(arg, seen_as), ..) => (*arg, unwrapped(param, seen_as, given)?),
        (Bound::Mapped(arg, pairs), ..) => {
            let pair = pairs
                .iter()
                .find(|(_, code)| Val::from(given) == code.into());
            let codes = || {
                pairs
                    .iter()
                    .map(|(_, code)| Val::from(code))
                    .collect::<Vec<_>>()
            };
            let (value, _) = pair.ok_or_else(|| unsupported(param, either(&codes())))?;
            (*arg, value_of(value))
        }
        (_, Inverse::Same(arg), _) => (arg, given),
        (_, Inverse::Negated(arg), Value::Bool(flag)) => (arg, Value::Bool(!flag)),
        (_, Inverse::AclCode(arg), Value::Int(code)) => {
            let dtype = i32::try_from(code).ok().and_then(DType::from_acl);
            (
                arg,
                Value::DType(
                    dtype.ok_or_else(|| unsupported(param, "the code of a dtype".into()))?,
                ),
            )
        }
        _ => return Ok(None),
    }))
}

fn unwrapped<'a>(param: &EntryParam, seen_as: &SeenAs, given: Value<'a>) -> Checked<Value<'a>> {
    match (seen_as, given) {
        (SeenAs::List, Value::Tensors([])) => Ok(Value::None),
        (SeenAs::List, Value::Tensors([tensor])) => Ok(Value::Tensor(tensor)),
        (SeenAs::List, Value::Tensors(_)) => Err(unsupported(param, "a list of one tensor".into())),
        _ => Ok(given),
    }
}

#[cold]
fn unsupported(param: &EntryParam, taken: String) -> Refusal {
    Violation::from(Cause::UnsupportedOption {
        argument: param.name,
        default: taken,
    })
    .into()
}
