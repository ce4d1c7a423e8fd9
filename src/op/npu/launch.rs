//! A checked call on an NPU: the choice of its entry point, and the launch.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::lowering::Lowering;
use super::strided::is_strided;
use crate::op::call::forms::Trust;
use crate::op::error::{Checked, INEXPRESSIBLE, Refusal};
use crate::op::generated::{Context, Platform, Tiled};
use crate::op::memo::{Memo, Signature};
use crate::op::{
    CheckedCall, Composition, Entry, OpErrorKind, Operator, OutputState, Support, Value,
};
use crate::runtime::{Launch, capture};
use crate::{Chip, Device, DeviceKind, Error, Result, Tensor};

thread_local! {
    static LOWERINGS: Memo<Rc<Lowering>> = const { Memo::new() };
    /// Those that hold only for certain read-only values. Kept apart, since they soon go stale.
    static EXACT_LOWERINGS: Memo<Rc<Lowering>> = const { Memo::new() };
}

impl Operator {
    /// Whether `device` can run this operator at all, and if not, why. A call can still be refused
    /// for its arguments.
    pub fn probe(&self, device: &Device) -> Result<()> {
        self.support(device).map(drop)
    }

    /// [`probe`](Self::probe), which also says whether the operator is composed there.
    pub fn support(&self, device: &Device) -> Result<Support> {
        self.named(match (device.platform(), device.kind()) {
            (Some(platform), _) => {
                let entry = self.choose(device, platform, |it| Ok(!it.model().needs_tiles()));
                entry.map(|entry| entry.map_or(Support::Composed, |_| Support::Native))
            }
            (None, DeviceKind::Meta) => Ok(Support::Native),
            (None, _) => self.kernel_for(device).map(|_| Support::Native),
        })
    }

    /// Launches the call, if there is anything to launch. With `prepared`, only the first phase.
    #[inline]
    pub(crate) fn launch(
        &self,
        call: &CheckedCall<'_>,
        prepared: Option<&mut Option<Launch>>,
    ) -> Checked<()> {
        let CheckedCall {
            device,
            args,
            slots,
            plan,
            trust,
        } = *call;
        if capture::is_active() && self.varies(args) {
            return self.capture_varying(call, prepared);
        }
        let known = self.recall(device, args, slots, trust);
        let entry = match &known {
            Some(lowering) => Some(lowering.entry),
            None => self.choose_for(device, args, slots)?,
        };
        if plan.is_idle() {
            return Ok(call.zero_outputs(|state| state == OutputState::Live)?);
        }
        let Some(entry) = entry else {
            return self.compose(call, prepared);
        };
        let lower = |passed: &[Value<'_>]| match known {
            Some(lowering) => Ok(lowering),
            None => self.lower_and_remember(call, entry, passed),
        };
        if slots.iter().any(is_strided) {
            // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
            let launch = unsafe { self.prepare_strided(call, entry, lower) }?;
            return submit_or_keep(launch, prepared);
        }
        // SAFETY: the operator's rules hold, and `lower` checks those of the entry point.
        unsafe { lower(slots)?.launch(device, args, slots, prepared) }
    }

    /// How an earlier call was lowered that no rule of an entry point can tell from this one.
    #[inline]
    pub(crate) fn recall(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
        trust: Trust,
    ) -> Option<Rc<Lowering>> {
        self.signature(device, args, slots, trust)?
            .recall(&LOWERINGS)
    }

    #[inline]
    fn signature<'a>(
        &self,
        device: &'a Device,
        args: &'a [Value<'a>],
        outputs: &'a [Value<'a>],
        trust: Trust,
    ) -> Option<Signature<'a>> {
        // What is remembered is the way to an entry point.
        if self.composition_on(device) == Composition::Always {
            return None;
        }
        let stream = device.stream()?.id << 1 | u64::from(trust == Trust::CALLER);
        Some(Signature {
            entries: self.entries,
            circumstances: stream,
            device: Some(device),
            args,
            outputs,
        })
    }

    /// `passed` are the call's outputs, with temporaries for those that C cannot take.
    #[cold]
    pub(super) fn lower_and_remember(
        &self,
        call: &CheckedCall<'_>,
        entry: &'static Entry,
        passed: &[Value<'_>],
    ) -> Checked<Rc<Lowering>> {
        let CheckedCall {
            device,
            args,
            slots,
            trust,
            ..
        } = *call;
        let cx = Context {
            platform: device.platform(),
            checks_unreliable: trust == Trust::NOTHING,
            ..Context::default()
        };
        if trust == Trust::NOTHING && entry.model().reads_values(&cx) {
            return self.with_exact_signature(device, args, slots, |signature| {
                if let Some(known) = signature.and_then(|it| it.recall(&EXACT_LOWERINGS)) {
                    return Ok(known);
                }
                let lowering = Rc::new(entry.lower(cx, args, passed)?);
                if let Some(signature) = signature {
                    signature.remember(&EXACT_LOWERINGS, lowering.clone());
                }
                Ok(lowering)
            });
        }
        let mut lowering = entry.lower(cx, args, passed)?;
        let reads_values = match trust {
            Trust::NOTHING => self.reads_values,
            Trust::CALLER => self.code.sizes_read_values,
        };
        lowering.settles_all_rules = !reads_values
            && !self.code.finds_sizes
            && self.outputs.iter().all(|output| output.in_place.is_none())
            && !slots.iter().any(is_strided);
        let lowering = Rc::new(lowering);
        if !entry.model().reads_values(&cx)
            && self.has_its_guards()
            && let Some(signature) = self.signature(device, args, slots, trust)
        {
            signature.remember(&LOWERINGS, lowering.clone());
        }
        Ok(lowering)
    }

    /// `None` if the call is composed.
    #[cold]
    pub(super) fn choose_for(
        &self,
        device: &Device,
        args: &[Value<'_>],
        slots: &[Value<'_>],
    ) -> Checked<Option<&'static Entry>> {
        let Some(platform) = device.platform() else {
            return Err(Refusal::rule(format!(
                "a launch needs an NPU, not `{device}`"
            )));
        };
        let is_tiled = |arg: usize| args[arg].tensors().iter().any(Tensor::is_nz);
        let takes = |entry: &Entry, arg| entry.model().tiled_args().any(|(at, _)| at == arg);
        let tiled = || (0..args.len()).filter(|&arg| is_tiled(arg));
        for arg in tiled() {
            let mut entries = self.entries.iter();
            if !entries.any(|entry| entry.is_on(platform) && takes(entry, arg)) {
                return Err(Refusal::rule(format!(
                    "`{}`: storage in format FRACTAL_NZ is not taken on {platform}; convert it to ND",
                    self.args[arg].name
                )));
            }
        }
        self.choose(device, platform, |entry| {
            let mut wanted = entry.model().tiled_args();
            if wanted.any(|(arg, when)| when == Tiled::Always && !is_tiled(arg))
                || tiled().any(|arg| !takes(entry, arg))
            {
                return Ok(false);
            }
            if entry.model().when.is_empty() {
                return Ok(true);
            }
            let mut call = entry.public_call(Context::on(platform), args, slots)?;
            Ok(call.applies(entry.model())?)
        })
    }

    /// The first entry point that the platform has, that `applies`, and that this CANN supplies.
    /// Those that are made for tiles go first. `None` if the operator is composed instead.
    #[inline]
    fn choose(
        &self,
        device: &Device,
        platform: Platform,
        applies: impl Fn(&Entry) -> Checked<bool>,
    ) -> Checked<Option<&'static Entry>> {
        let composition = self.composition_on(device);
        if composition == Composition::Always {
            return Ok(None);
        }
        let mut first_missing = None;
        let made_for = |tiles| {
            let entries = self.entries.iter();
            entries.filter(move |entry| entry.model().needs_tiles() == tiles)
        };
        for entry in made_for(true).chain(made_for(false)) {
            if entry.is_on(platform) && applies(entry)? {
                if device.has_entry(entry.code.symbol) {
                    return Ok(Some(entry));
                }
                first_missing = first_missing.or(Some(entry));
            }
        }
        match composition {
            Composition::Never => Err(self.why_none(device, platform, first_missing)),
            _ => Ok(None),
        }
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
pub(crate) fn absent_from(platform: Platform, entries: &[Entry]) -> Refusal {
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
    let platforms = entries.iter().flat_map(|entry| &entry.model().platforms);
    let platforms: BTreeSet<String> = platforms.map(ToString::to_string).collect();
    OpErrorKind::UnsupportedRelease {
        platform: platform.to_string(),
        platforms: platforms.into_iter().collect(),
    }
    .into()
}

/// Queues `launch`, unless the caller asked only for its first phase.
pub(super) fn submit_or_keep(launch: Launch, prepared: Option<&mut Option<Launch>>) -> Checked<()> {
    match prepared {
        Some(prepared) => *prepared = Some(launch),
        None => launch.submit()?,
    }
    Ok(())
}
