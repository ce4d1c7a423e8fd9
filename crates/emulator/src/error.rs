//! Why an emulator or a device could not be made.

use std::path::PathBuf;

use crate::misuse::Rule;

/// Why an emulator or a device could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The name is not that of a chip that is emulated.
    #[error(
        "the chip `{0}` is not emulated; use a2, a3, 950, or a SoC name of theirs such as Ascend910B3"
    )]
    UnknownSoc(String),

    /// The name is not that of a CANN release that is emulated.
    #[error("CANN `{0}` is not emulated; use 8.1, 8.5, 9.0, 9.1 or 9.2")]
    UnknownRelease(String),

    /// The name is not that of a device.
    #[error("there is no device `{0}`; use reference, cpu, npu:N, emulator or emulator:SOC")]
    UnknownDevice(String),

    /// More devices were asked for than an emulator can have.
    #[error("an emulator has at most 64 devices, not {0}")]
    TooManyDevices(usize),

    /// No emulator was dropped in time to make room for another.
    #[error("64 emulators exist, which is the most that one process can have")]
    TooManyEmulators,

    /// The trace file cannot be opened.
    #[error("cannot open the trace {}", path.display())]
    #[non_exhaustive]
    Trace {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: std::io::Error,
    },

    /// The host layer could not open the device.
    #[error(transparent)]
    Device(#[from] ascend_ops::Error),

    /// The name is not that of a rule.
    #[error("the emulator has no rule `{0}`; its rules are {names}", names = Rule::names())]
    UnknownRule(String),

    /// A known SoC name was to be played as another family than its own.
    #[error("{soc} is not a chip of the family {family}")]
    #[non_exhaustive]
    WrongFamily {
        /// The SoC name.
        soc: String,
        /// The family that was asked for.
        family: ascend_ops::Chip,
    },

    /// A spec cannot be read, or has a mistake.
    #[error(transparent)]
    Spec(Box<dyn std::error::Error + Send + Sync>),

    /// The specs that the process has loaded have more C functions than it has room for.
    #[error("a process has room for {0} entry points that are not compiled")]
    TooManyEntryPoints(usize),
}
