//! A checked call on an NPU: the choice of entry point, and its C arguments.

use std::collections::BTreeSet;

use arrayvec::ArrayVec;

use super::call::Trust;
use super::error::{Checked, INEXPRESSIBLE, Refusal};
use super::generated::{Context, Platform, argument};
use super::strided::is_strided;
use super::{
    CType, Entry, EntryParam, MAX_PARAMS, OpErrorKind, Operator, OutputState, Plan, Value,
};
use crate::runtime::{AclArg, Launch};
use crate::{Chip, Device, DeviceKind, Error, Result};

impl Operator {
    /// Whether `device` can run this operator at all, and if not, why. A call can still be refused
    /// for its arguments.
    pub fn probe(&self, device: &Device) -> Result<()> {
        self.named(match (device.platform(), device.kind()) {
            (Some(platform), _) => self.choose(device, platform, |_| Ok(true)).map(drop),
            (None, DeviceKind::Meta) => Ok(()),
            (None, _) => self.kernel_for(device).map(drop),
        })
    }

    /// Launches the call, if there is anything to launch. With `prepared`, only the first phase.
    /// Gives the entry point, if that took the call as it is.
    #[inline]
    pub(super) fn launch(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        plan: &Plan,
        trust: Trust,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<Option<&'static Entry>> {
        let Some(platform) = device.platform() else {
            return Err(Refusal::rule(format!(
                "a launch needs an NPU, not `{device}`"
            )));
        };
        let cx = Context {
            checks_unreliable: trust == Trust::Nothing,
            ..Context::on(platform)
        };
        let entry = self.choose(device, platform, |entry| {
            let applies = entry.code.applies;
            applies.map_or(Ok(true), |applies| applies(&cx, args, slots))
        })?;
        if plan.is_idle() {
            zero(device, slots, plan, |state| state == OutputState::Live)?;
            return Ok(None);
        }
        if slots.iter().any(is_strided) {
            // SAFETY: the operator's rules hold, and `cx` has those of the entry point checked.
            let launch = unsafe { self.prepare_strided(device, entry, &cx, args, slots) }?;
            match prepared {
                Some(prepared) => *prepared = Some(launch),
                None => launch.submit()?,
            }
            return Ok(None);
        }
        // SAFETY: the operator's rules hold, and `cx` has those of the entry point checked.
        unsafe { entry.launch(device, (args, slots), Some(&cx), prepared) }?;
        Ok(Some(entry))
    }

    /// The first entry point that the platform has, that `applies`, and that this CANN supplies.
    #[inline]
    fn choose(
        &self,
        device: &Device,
        platform: Platform,
        applies: impl Fn(&Entry) -> Checked<bool>,
    ) -> Checked<&'static Entry> {
        let mut first_missing = None;
        for entry in self.entries {
            if entry.is_on(platform) && applies(entry)? {
                if device.has_entry(entry.code.symbol) {
                    return Ok(entry);
                }
                first_missing = first_missing.or(Some(entry));
            }
        }
        Err(self.why_none(device, platform, first_missing))
    }

    #[cold]
    fn why_none(
        &self,
        device: &Device,
        platform: Platform,
        first_missing: Option<&Entry>,
    ) -> Refusal {
        let missing = first_missing
            .and_then(|entry| Some((entry, device.find_entry(entry.code.symbol).err()?)));
        match missing {
            Some((entry, Error::MissingSymbol { symbol, searched })) if entry.custom_package => {
                OpErrorKind::NeedsCustomPackage { symbol, searched }.into()
            }
            Some((_, error)) => error.into(),
            None if self.entries.iter().any(|entry| entry.is_on(platform)) => {
                Refusal::rule(format!("no aclnn function on {platform} {INEXPRESSIBLE}"))
            }
            None => absent_from(platform, self.entries),
        }
    }
}

/// Why `platform` has none of `entries`.
#[cold]
pub(super) fn absent_from(platform: Platform, entries: &[Entry]) -> Refusal {
    let chips: BTreeSet<Chip> = entries
        .iter()
        .flat_map(|entry| entry.chips)
        .copied()
        .collect();
    if !chips.contains(&platform.chip) {
        return OpErrorKind::UnsupportedChip {
            chip: platform.chip,
            chips: chips.into_iter().collect(),
        }
        .into();
    }
    let platforms = entries.iter().flat_map(|entry| entry.code.platforms);
    let platforms: BTreeSet<String> = platforms.map(ToString::to_string).collect();
    OpErrorKind::UnsupportedRelease {
        platform: platform.to_string(),
        platforms: platforms.into_iter().collect(),
    }
    .into()
}

impl Entry {
    /// Lowers a call and launches it, after checking this function's rules if `rules` is given.
    ///
    /// # Safety
    ///
    /// The call meets the operator's rules, and this function's too unless `rules` is given.
    /// What rules cannot check, the caller of an `unsafe` form has promised.
    #[inline]
    pub(super) unsafe fn launch(
        &self,
        device: &Device,
        (args, slots): (&[Value<'_>], &[Value<'_>]),
        rules: Option<&Context>,
        mut prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let (symbol, phase_one) = (self.code.symbol, self.code.phase_one);
        let cx = Context {
            platform: device.platform(),
            ..Context::default()
        };
        (self.code.lower)(&cx, args, slots, &mut |lowered| {
            if let Some(rules) = rules {
                self.check(rules, lowered)?;
            }
            let mut c_args = ArrayVec::<_, MAX_PARAMS>::new();
            for (param, value) in self.params.iter().zip(lowered) {
                match *value {
                    Value::Tensor(tensor) if param.is_output() => {
                        c_args.push(AclArg::Output(tensor))
                    }
                    Value::Tensor(tensor) => c_args.push(AclArg::Input(tensor)),
                    Value::None => c_args.push(AclArg::Null),
                    _ => c_args.push(c_argument(param, *value)?),
                }
            }
            // SAFETY: the adapter and the arguments come from one prototype, and the rules hold.
            unsafe {
                match &mut prepared {
                    Some(launch) => {
                        **launch = Some(device.prepare_launch(symbol, phase_one, &c_args)?)
                    }
                    None => device.launch(symbol, phase_one, &c_args)?,
                }
            }
            Ok(())
        })
    }
}

/// Zeroes the outputs whose state is `chosen`.
pub(super) fn zero(
    device: &Device,
    slots: &[Value<'_>],
    plan: &Plan,
    chosen: impl Fn(OutputState) -> bool,
) -> Result<()> {
    let outputs = slots
        .iter()
        .zip(plan.outputs())
        .filter(|(_, planned)| chosen(planned.state));
    outputs
        .filter_map(|(slot, _)| slot.tensor())
        .try_for_each(|tensor| tensor.fill_zero(device))
}

/// A `value` that is not absent. It has passed the entry point's check, so it is of the parameter's type.
#[inline(never)]
fn c_argument<'a>(param: &EntryParam, value: Value<'a>) -> Checked<AclArg<'a>> {
    let name = param.name;
    Ok(match param.ctype {
        CType::Tensor => AclArg::Input(argument(value, name)?),
        CType::TensorList => AclArg::Inputs(argument(value, name)?),
        CType::Scalar => AclArg::Scalar(argument(value, name)?),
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
