//! Devices and rules by the names that users type.

use std::str::FromStr;

use ascend_ops::Device;

use crate::builder::Builder;
use crate::emulator::Emulator;
use crate::error::Error;
use crate::misuse::Rule;

/// Opens `reference`, `cpu`, `npu`, `npu:N`, `emulator` or `emulator:SOC`, in any letter case.
///
/// ```
/// let device = ascend_ops_emulator::open_device("emulator:950")?;
/// assert_eq!(device.chip(), Some(ascend_ops::Chip::Ascend950));
/// # Ok::<(), ascend_ops_emulator::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::UnknownDevice`] for any other name, and those of [`Builder::build`]. An NPU that is not
/// there is an [`Error::Device`], never a fallback.
pub fn open_device(name: &str) -> Result<Device, Error> {
    Emulator::builder()
        .open_device(name)
        .map(|(device, _)| device)
}

impl Builder {
    /// As [`open_device`], with these settings if the name asks for an emulator, which is returned too.
    ///
    /// # Errors
    ///
    /// Those of [`open_device`].
    pub fn open_device(self, name: &str) -> Result<(Device, Option<Emulator>), Error> {
        let unknown = || Error::UnknownDevice(name.into());
        let (kind, detail) = match name.split_once(':') {
            Some((kind, detail)) => (kind, Some(detail.trim())),
            None => (name, None),
        };
        let emulated = |builder: Self| {
            let emulator = builder.build()?;
            Ok((emulator.device(0)?, Some(emulator)))
        };
        match (kind.trim().to_ascii_lowercase().as_str(), detail) {
            ("reference", None) => Ok((Device::reference(), None)),
            ("cpu", None) => Ok((Device::cpu(), None)),
            ("npu", index) => {
                let index = index.unwrap_or("0").parse().map_err(|_| unknown())?;
                Ok((Device::npu(index)?, None))
            }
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
