//! The devices that a command runs on.

use anyhow::{Context, Result};
use ascend_ops::golden::Standard;
use ascend_ops::op::{Operator, Support};
use ascend_ops::{Device, DeviceKind, Error};
use ascend_ops_emulator::{Builder, Emulator, Misuse, drop_in};

/// A device, with the emulator that is behind it if one is.
pub struct OpenDevice {
    /// A name that opens it again.
    pub name: String,
    pub device: Device,
    emulator: Option<Emulator>,
    /// Whether it is an emulator that was chosen for want of an NPU.
    stands_in: bool,
}

impl OpenDevice {
    /// `emulator` is built only if the name asks for one.
    pub fn named(name: &str, emulator: &Builder) -> Result<Self> {
        let opened = emulator.clone().open_device(name);
        let (device, emulator) =
            opened.with_context(|| format!("cannot open the device `{name}`"))?;
        Ok(Self::new(device, emulator))
    }

    /// The CPU, and the first NPU or else the emulator. A CANN that is installed but broken is an error.
    pub fn defaults(emulator: &Builder) -> Result<Vec<Self>> {
        const BROKEN: &str = "CANN is installed, but npu:0 does not open; see `ascend-ops doctor`, or name devices with --device";
        let second = match Device::npu(0) {
            Ok(device) => Self::new(device, None),
            Err(Error::CannNotFound { .. } | Error::NoSuchDevice { .. }) => Self {
                stands_in: true,
                ..Self::named("emulator", emulator)?
            },
            Err(error) => return Err(error).context(BROKEN),
        };
        Ok(vec![Self::named("cpu", emulator)?, second])
    }

    fn new(device: Device, emulator: Option<Emulator>) -> Self {
        let name = match (&emulator, device.soc_name()) {
            (Some(_), Some(soc)) => format!("emulator:{soc}"),
            _ => device.to_string(),
        };
        Self {
            name,
            device,
            emulator,
            stands_in: false,
        }
    }

    /// Whether it is an `npu:N` of the installed CANN, which under `ascend-ops emulate` is the emulator.
    pub fn is_installed_npu(&self) -> bool {
        self.device.kind() == DeviceKind::Npu && self.emulator.is_none()
    }

    /// Whether the emulator is behind it, in this process or as the installed CANN.
    pub fn is_emulated(&self) -> bool {
        let cann = self.device.cann();
        self.emulator.is_some() || cann.is_some_and(|cann| cann.exports(drop_in::MARKER))
    }

    /// Whether kernels run on a real NPU.
    pub fn is_hardware(&self) -> bool {
        self.is_installed_npu() && !self.is_emulated()
    }

    pub fn standard(&self, op: &Operator) -> Standard {
        if self.is_installed_npu() {
            Standard::hardware()
        } else if matches!(op.support(&self.device), Ok(Support::Composed)) {
            // It stands in for a chip's kernel, and rounds after each of its parts.
            Standard::hardware().on_host()
        } else {
            Standard::cpu()
        }
    }

    /// What the emulator has refused since the last call, as hardware would, or silently corrupt.
    pub fn take_misuses(&self) -> Vec<Misuse> {
        self.emulator
            .as_ref()
            .map(Emulator::take_misuses)
            .unwrap_or_default()
    }

    /// Its name, and what really runs there.
    pub fn introduction(&self) -> String {
        let what = match self.device.kind() {
            DeviceKind::Reference => "the scalar f64 reference".into(),
            DeviceKind::Cpu => "the tuned CPU kernels".into(),
            _ if self.is_hardware() => format!("an {}", self.device.soc_name().unwrap_or("NPU")),
            _ => {
                let reason = if self.stands_in {
                    "no NPU was found, so "
                } else if self.is_installed_npu() {
                    "this CANN is the emulator, so "
                } else {
                    ""
                };
                format!("{reason}the CPU computes behind CANN's C ABI; no device kernel ran")
            }
        };
        format!("{}: {what}", self.name)
    }
}
