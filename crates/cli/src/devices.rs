//! The devices that a command runs on.

use anyhow::{Context, Result};
use ascend_ops::golden::Standard;
use ascend_ops::{Device, DeviceKind, Error};
use ascend_ops_emulator::{Emulator, Misuse, Release};

use crate::CommandLine;

#[derive(clap::Args)]
pub(crate) struct Emulation {
    /// On the emulator: install the operators that only a custom operator package has
    #[arg(long)]
    custom_operators: bool,
    /// On the emulator: the CANN release to play: 8.1, 8.5, 9.0, 9.1 or 9.2 [default: 9.2]
    #[arg(long, value_name = "RELEASE")]
    cann: Option<Release>,
}

impl Emulation {
    /// The flags again, each after a space, for a command that repeats the run.
    pub fn as_flags(&self) -> String {
        let custom = self.custom_operators.then(|| " --custom-operators".into());
        custom
            .into_iter()
            .chain(self.cann.map(|release| format!(" --cann {release}")))
            .collect()
    }
}

/// An open device.
pub(crate) struct Target {
    /// A name that opens it again.
    pub name: String,
    pub device: Device,
    emulator: Option<Emulator>,
    /// Whether it is an emulator that was chosen for want of an NPU.
    stands_in: bool,
}

pub(crate) fn open(command: &CommandLine, name: &str, emulation: &Emulation) -> Result<Target> {
    let builder = Emulator::builder()
        .custom_operators(emulation.custom_operators)
        .release(emulation.cann.unwrap_or_default());
    let builder = command
        .packages
        .iter()
        .fold(builder, |builder, package| builder.custom_package(*package));
    let (device, emulator) = builder
        .open_device(name)
        .with_context(|| format!("cannot open the device `{name}`"))?;
    let name = match (&emulator, device.soc_name()) {
        (Some(_), Some(soc)) => format!("emulator:{soc}"),
        _ => device.to_string(),
    };
    Ok(Target {
        name,
        device,
        emulator,
        stands_in: false,
    })
}

/// The CPU, and the first NPU or else the emulator. A CANN that is installed but broken is an error.
pub(crate) fn usual(command: &CommandLine, emulation: &Emulation) -> Result<Vec<Target>> {
    let second = match Device::npu(0) {
        Ok(device) => Target { name: device.to_string(), device, emulator: None, stands_in: false },
        Err(Error::CannNotFound { .. } | Error::NoSuchDevice { .. }) => Target { stands_in: true, ..open(command, "emulator", emulation)? },
        Err(error) => return Err(error).context("CANN is installed, but npu:0 does not open; see `ascend-ops doctor`, or name devices with --device"),
    };
    Ok(vec![open(command, "cpu", emulation)?, second])
}

impl Target {
    pub fn is_hardware(&self) -> bool {
        self.device.kind() == DeviceKind::Npu && self.emulator.is_none()
    }

    pub fn standard(&self) -> Standard {
        if self.is_hardware() {
            Standard::hardware()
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
                } else {
                    ""
                };
                format!("{reason}the CPU computes behind CANN's C ABI; no device kernel ran")
            }
        };
        format!("{}: {what}", self.name)
    }
}
