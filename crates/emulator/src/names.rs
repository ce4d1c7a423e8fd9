//! Devices and rules by the names that users type.

use std::str::FromStr;

use ascend_ops::Device;

use crate::emulator::Emulator;
use crate::error::Error;
use crate::misuse::Rule;
use crate::settings::Builder;

/// Opens `reference`, `cpu`, `npu`, `npu:N`, `emulator` or `emulator:SOC`, in any letter case.
///
/// An NPU that is not there is an error, never a fallback.
pub fn open_device(name: &str) -> Result<Device, Error> {
    Emulator::builder()
        .open_device(name)
        .map(|(device, _)| device)
}

impl Builder {
    /// As [`open_device`], with these settings if the name asks for an emulator, which is returned too.
    pub fn open_device(self, name: &str) -> Result<(Device, Option<Emulator>), Error> {
        let unknown = || Error::UnknownDevice(name.into());
        let (kind, detail) = name
            .split_once(':')
            .map_or((name, None), |(kind, detail)| (kind, Some(detail.trim())));
        let emulated = |builder: Self| {
            let emulator = builder.build()?;
            Ok((emulator.device(0)?, Some(emulator)))
        };
        match (kind.trim().to_ascii_lowercase().as_str(), detail) {
            ("reference", None) => Ok((Device::reference(), None)),
            ("cpu", None) => Ok((Device::cpu(), None)),
            ("npu", index) => Ok((
                Device::npu(index.unwrap_or("0").parse().map_err(|_| unknown())?)?,
                None,
            )),
            ("emulator", None) => emulated(self),
            ("emulator", Some(soc)) => emulated(self.soc(soc)),
            _ => Err(unknown()),
        }
    }
}

/// Takes a rule's name in any letter case, with hyphens or underscores.
impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let name = text.trim().to_ascii_lowercase().replace('_', "-");
        let found = Self::ALL.iter().copied().find(|rule| rule.name() == name);
        found.ok_or_else(|| Error::UnknownRule(text.into()))
    }
}
