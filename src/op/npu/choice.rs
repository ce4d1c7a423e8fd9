//! Which entry point serves a call, or why none does.

use std::collections::BTreeSet;

use crate::op::describe::entry::chips_of;
use crate::op::error::INEXPRESSIBLE;
use crate::op::generated::{Context, Platform, Tiled};
use crate::op::refusal::{Checked, Refusal};
use crate::op::{Composition, Entry, OpErrorKind, Operator, Support, Value};
use crate::{Device, DeviceKind, Error, Result, Tensor};

impl Operator {
    /// Whether `device` can run this operator at all, and if not, why. A call can still be refused
    /// for its arguments.
    ///
    /// # Errors
    ///
    /// [`Error::Op`] if the chip, the release or the spec lacks it, and [`Error::MissingSymbol`] if
    /// the installed CANN does.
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
            Composition::Never => Err(self.no_entry_error(device, platform, first_missing)),
            _ => Ok(None),
        }
    }

    #[cold]
    fn no_entry_error(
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
    let chips = chips_of(entries);
    if !chips.contains(&platform.chip) {
        return OpErrorKind::UnsupportedChip {
            chip: platform.chip,
            chips,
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
