//! The C arguments of a call.

use arrayvec::ArrayVec;
use ascend_ops_spec::builtins::{Context, Operand};
use ascend_ops_spec::eval::{Interpreter, Passed};
use ascend_ops_spec::model::Place;
use smallvec::SmallVec;

use crate::op::call::plan::shape_of;
use crate::op::describe::model::value_of;
use crate::op::generated::argument;
use crate::op::refusal::{Checked, Refusal};
use crate::op::{CType, Entry, EntryParam, MAX_PARAMS, Value};
use crate::runtime::{AclArg, AddressIndex, Launch};
use crate::{Device, Result, Tensor};

/// How calls of one kind reach an entry point, whose rules they meet.
pub(crate) struct Lowering {
    pub entry: &'static Entry,
    /// One for each C parameter.
    pub passed: Vec<Passed>,
    address_indices: Vec<AddressIndex>,
    has_views: bool,
    /// Whether such a call also meets the operator's rules, if its tensors do not overlap.
    pub settles_all_rules: bool,
}

/// The tensors that C sees with another shape, by the position of their parameter.
type Views = SmallVec<[(usize, Tensor); 2]>;

impl Entry {
    /// A checked call of the operator, for the expressions that lead to this entry point.
    pub(crate) fn public_call<'a>(
        &self,
        cx: Context,
        args: &[Value<'a>],
        slots: &[Value<'a>],
    ) -> Checked<Interpreter<'a, Tensor>> {
        let spec = self.code.model.spec();
        let mut call = self.code.model.interpret(&spec.scope, cx, args)?;
        call.define_outputs(spec, slots.iter().map(|&slot| slot.into()));
        Ok(call)
    }

    /// Lowers a call that meets the operator's rules, and applies this function's.
    pub(crate) fn lower(
        &'static self,
        cx: Context,
        args: &[Value<'_>],
        slots: &[Value<'_>],
    ) -> Checked<Lowering> {
        let passed = self.public_call(cx, args, slots)?.lower(self.model())?;
        let lowering = Lowering {
            entry: self,
            has_views: passed
                .iter()
                .any(|passed| matches!(passed, Passed::View(..))),
            passed,
            address_indices: self.address_indices(),
            settles_all_rules: false,
        };
        let mut views = Views::new();
        lowering.make_views(args, slots, &mut views)?;
        let c_args: Vec<_> = lowering.values(args, slots, &views).collect();
        self.check(&cx, &c_args)?;
        drop(c_args);
        Ok(lowering)
    }
}

#[inline]
fn at<'a>(place: Place, args: &[Value<'a>], slots: &[Value<'a>]) -> Value<'a> {
    match place {
        Place::Arg(position) => args[position],
        Place::Output(position) => slots[position],
    }
}

impl Lowering {
    fn make_views(
        &self,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        views: &mut Views,
    ) -> Checked<()> {
        for (position, passed) in self.passed.iter().enumerate() {
            // A call with real outputs that are empty is idle, so an empty tensor is a placeholder.
            if let Passed::View(place, sizes) = passed
                && let Some(tensor) = at(*place, args, slots).tensor()
                && tensor.numel() != 0
                && tensor.sizes() != sizes
            {
                views.push((position, tensor.view(&shape_of(&[sizes], "a view")?)?));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn values<'a>(
        &'a self,
        args: &'a [Value<'a>],
        slots: &'a [Value<'a>],
        views: &'a [(usize, Tensor)],
    ) -> impl Iterator<Item = Value<'a>> {
        let passed = self.passed.iter().enumerate();
        passed.map(move |(position, passed)| match passed {
            Passed::Whole(place) => at(*place, args, slots),
            Passed::Listed(place) => match at(*place, args, slots) {
                Value::None => Value::None,
                tensor => Value::Tensors(tensor.tensors()),
            },
            Passed::Constant(literal) => value_of(literal),
            Passed::Element(place, index) => {
                Value::Tensor(&at(*place, args, slots).tensors()[*index])
            }
            Passed::View(place, _) => match views.iter().find(|(viewed, _)| *viewed == position) {
                Some((_, view)) => Value::Tensor(view),
                None => at(*place, args, slots),
            },
        })
    }

    /// Which of the call's `aclTensor` arguments an output is. Nulls and lists do not count.
    pub(super) fn tensor_index(
        &self,
        output: usize,
        args: &[Value<'_>],
        slots: &[Value<'_>],
    ) -> Option<usize> {
        let all = self.passed.iter().zip(self.values(args, slots, &[]));
        let mut tensors = all.filter(|(_, value)| value.tensor().is_some());
        tensors.position(
            |(passed, _)| matches!(passed, Passed::Whole(Place::Output(at)) if *at == output),
        )
    }

    /// With `prepared`, only the first phase.
    ///
    /// # Safety
    ///
    /// The call meets the operator's rules, and is of the kind that this was made for. What rules
    /// cannot check, the caller of an `unsafe` form has promised.
    #[inline]
    pub(crate) unsafe fn launch(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let symbol = self.entry.code.symbol;
        let phase_one = self.entry.code.phase_one;
        // SAFETY: the adapter, the arguments and the indices come from one prototype, and its
        // rules hold.
        self.with_c_arguments(args, slots, |c_args| unsafe {
            match prepared {
                Some(launch) => {
                    *launch = Some(device.prepare_launch_by(symbol, phase_one, c_args)?);
                    Ok(())
                }
                None => device.launch_reusing(symbol, phase_one, c_args, &self.address_indices),
            }
        })
    }

    /// Calls `run` with what the first phase gets.
    #[inline]
    pub(super) fn with_c_arguments<R>(
        &self,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        run: impl FnOnce(&[AclArg<'_>]) -> Result<R>,
    ) -> Checked<R> {
        let mut views = Views::new();
        if self.has_views {
            self.make_views(args, slots, &mut views)?;
        }
        let mut c_args = ArrayVec::<_, MAX_PARAMS>::new();
        for (param, value) in self
            .entry
            .params
            .iter()
            .zip(self.values(args, slots, &views))
        {
            match value {
                Value::Tensor(tensor) if param.is_output() => c_args.push(AclArg::Output(tensor)),
                Value::Tensor(tensor) => c_args.push(AclArg::Input(tensor)),
                Value::None => c_args.push(AclArg::Null),
                _ => c_args.push(c_argument(param, value)?),
            }
        }
        Ok(run(&c_args)?)
    }
}

/// A `value` that is not absent. It has passed the entry point's check, so it is of the parameter's type.
#[inline(never)]
fn c_argument<'a>(param: &EntryParam, value: Value<'a>) -> Checked<AclArg<'a>> {
    let name = param.name;
    Ok(match param.ctype {
        CType::Tensor => AclArg::Input(argument(value, name)?),
        CType::TensorList if param.is_output() => AclArg::Outputs(argument(value, name)?),
        CType::TensorList => AclArg::Inputs(argument(value, name)?),
        CType::Scalar => AclArg::Scalar(argument(value, name)?),
        CType::ScalarList => AclArg::Scalars(argument(value, name)?),
        CType::IntArray => AclArg::Ints(argument(value, name)?),
        CType::FloatArray => AclArg::Floats(argument(value, name)?),
        CType::BoolArray => AclArg::Bools(argument(value, name)?),
        CType::Str => AclArg::Str(argument(value, name)?),
        CType::DataType => AclArg::I32(argument::<crate::DType>(value, name)?.to_acl()),
        CType::F64 => AclArg::F64(argument(value, name)?),
        CType::F32 => AclArg::F32(argument::<f64>(value, name)? as f32),
        CType::I64 => AclArg::I64(argument(value, name)?),
        CType::I32 => AclArg::I32(narrowed(param, value)?),
        CType::I8 => AclArg::I8(narrowed(param, value)?),
        CType::U64 => AclArg::U64(narrowed(param, value)?),
        CType::Bool => AclArg::Bool(argument(value, name)?),
        other => unreachable!("no spec of this version has a {other:?}"),
    })
}

fn narrowed<T: TryFrom<i64>>(param: &EntryParam, value: Value<'_>) -> Checked<T> {
    let EntryParam { name, declared, .. } = param;
    let fitted = argument::<i64>(value, name)?.try_into();
    fitted.map_err(|_| {
        Refusal::rule(format!(
            "`{name}` must fit the C type {declared}, got {value}"
        ))
    })
}
