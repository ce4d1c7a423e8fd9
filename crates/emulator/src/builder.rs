//! The settings of an emulator as a program gives them, and their checks.

use std::ffi::CString;
use std::path::PathBuf;

use ascend_ops::Chip;
use ascend_ops::op::load;
use serde::{Deserialize, Serialize};

use crate::entry_point::Package;
use crate::error::Error;
use crate::loaded;
use crate::misuse::Rule;
use crate::release::Release;
use crate::settings::Settings;

const MAX_DEVICES: usize = 64;

/// The settings of an [`Emulator`](crate::Emulator). By default it is one `Ascend910B3` with 32 GiB under CANN 9.2.
///
/// ```
/// use ascend_ops_emulator::{Emulator, Release, Rule};
///
/// let emulator = Emulator::builder()
///     .soc("a3")
///     .devices(2)
///     .release(Release::V8_5)
///     .allow(Rule::Alignment)
///     .build()?;
/// assert!(emulator.device(1).is_ok());
/// assert!(emulator.device(2).is_err());
/// # Ok::<(), ascend_ops_emulator::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[must_use]
pub struct Builder {
    soc: String,
    devices: usize,
    memory: usize,
    release: Release,
    hidden: Vec<String>,
    custom_operators: bool,
    #[serde(skip)]
    packages: Vec<Package>,
    workspace: u64,
    repeatable_executors: bool,
    no_compute: bool,
    record_calls: bool,
    trace: Option<PathBuf>,
    #[serde(default)]
    family: Option<String>,
    #[serde(default)]
    allowed: Vec<Rule>,
    #[serde(default)]
    strict: bool,
    #[serde(default)]
    specs: Vec<PathBuf>,
}

impl Default for Builder {
    fn default() -> Self {
        Self {
            soc: "a2".into(),
            devices: 1,
            memory: 32 << 30,
            release: Release::default(),
            hidden: Vec::new(),
            custom_operators: false,
            packages: Vec::new(),
            workspace: 4096,
            repeatable_executors: true,
            no_compute: false,
            record_calls: false,
            trace: None,
            family: None,
            allowed: Vec::new(),
            strict: false,
            specs: Vec::new(),
        }
    }
}

impl Builder {
    /// The chip: a name that `aclrtGetSocName` returns, or `a2`, `a3` or `950`, in any letter case.
    pub fn soc(self, name: impl Into<String>) -> Self {
        Self {
            soc: name.into(),
            ..self
        }
    }

    /// Plays a SoC name that the library does not know, such as `Ascend350_354f`, as a chip of
    /// this family: `a2`, `a3` or `950`. The name is reported as it was given.
    pub fn family(self, name: impl Into<String>) -> Self {
        Self {
            family: Some(name.into()),
            ..self
        }
    }

    /// The number of devices, at most 64.
    pub fn devices(self, devices: usize) -> Self {
        Self { devices, ..self }
    }

    /// Keeps the devices of a list such as `0,2`, which CANN reads up to its first bad entry.
    pub(crate) fn only_visible(self, list: &str) -> Self {
        let exists = |entry: &&str| entry.parse().is_ok_and(|index: usize| index < self.devices);
        Self {
            devices: list.split(',').take_while(exists).count().min(self.devices),
            ..self
        }
    }

    /// The bytes of memory on each device. The host only pays for what is touched.
    pub fn memory(self, bytes: usize) -> Self {
        Self {
            memory: bytes,
            ..self
        }
    }

    /// The CANN release.
    pub fn release(self, release: Release) -> Self {
        Self { release, ..self }
    }

    /// Waives a rule. A call that breaks it is no misuse, and goes ahead where that is safe.
    /// Where it is not, the call still fails, and a [warning](crate::Emulator::warnings) says so.
    pub fn allow(mut self, rule: Rule) -> Self {
        self.allowed.push(rule);
        self
    }

    /// Makes each warning a misuse that fails its call, unless its rule is waived.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Leaves out exactly this symbol. An operator's two phases are two symbols.
    pub fn hide(mut self, symbol: impl Into<String>) -> Self {
        self.hidden.push(symbol.into());
        self
    }

    /// Offers the library's operators that no CANN release ships, as a custom operator package would.
    pub fn custom_operators(self, installed: bool) -> Self {
        Self {
            custom_operators: installed,
            ..self
        }
    }

    /// Installs another crate's operators, which win over built-in ones of the same name:
    /// `.custom_package(my_ops::for_each_entry_point!(ascend_ops_emulator::package))`.
    pub fn custom_package(mut self, package: Package) -> Self {
        self.packages.push(package);
        self
    }

    /// Installs the operators of a spec's file, or of a folder of them, which win over all others of
    /// the same name. Their references are in Python, and run when they are called.
    pub fn spec(mut self, path: impl Into<PathBuf>) -> Self {
        self.specs.push(path.into());
        self
    }

    /// The workspace that every operator asks for, 4096 bytes by default. A strided tensor adds its size.
    pub fn workspace(self, bytes: u64) -> Self {
        Self {
            workspace: bytes,
            ..self
        }
    }

    /// Whether `aclSetAclOpExecutorRepeatable` succeeds. Hardware may refuse it for any call.
    pub fn repeatable_executors(self, granted: bool) -> Self {
        Self {
            repeatable_executors: granted,
            ..self
        }
    }

    /// Checks and queues operators but skips their kernels, to measure host cost.
    pub fn no_compute(self, no_compute: bool) -> Self {
        Self { no_compute, ..self }
    }

    /// Keeps the name of every call for [`Emulator::take_calls`](crate::Emulator::take_calls).
    pub fn record_calls(self, record_calls: bool) -> Self {
        Self {
            record_calls,
            ..self
        }
    }

    /// Appends each aclnn call to this file as a line of JSON.
    pub fn trace(self, path: impl Into<PathBuf>) -> Self {
        Self {
            trace: Some(path.into()),
            ..self
        }
    }

    pub(crate) fn into_settings(mut self) -> Result<Settings, Error> {
        let (soc, chip) = self.soc_and_family()?;
        if !self.specs.is_empty() {
            let operators = load::from_paths(&self.specs).map_err(|it| Error::Spec(it.into()))?;
            self.packages.insert(0, loaded::package(operators)?);
        }
        if self.devices > MAX_DEVICES {
            return Err(Error::TooManyDevices(self.devices));
        }
        Ok(Settings {
            soc: CString::new(soc).map_err(|_| Error::UnknownSoc(self.soc))?,
            chip,
            devices: self.devices,
            memory: self.memory,
            release: self.release,
            hidden: self.hidden,
            custom_operators: self.custom_operators,
            packages: self.packages,
            workspace: self.workspace,
            repeatable_executors: self.repeatable_executors,
            compute: !self.no_compute,
            record_calls: self.record_calls,
            allowed: self.allowed,
            strict: self.strict,
            trace: self.trace,
        })
    }

    fn soc_and_family(&self) -> Result<(String, Chip), Error> {
        let soc = soc_name(&self.soc);
        let Some(family) = &self.family else {
            return Ok((soc, playable(&self.soc)?));
        };
        let chip = playable(family)?;
        match Chip::from_soc_name(&soc) {
            None => Ok((self.soc.trim().into(), chip)),
            Some(known) if known == chip => Ok((soc, chip)),
            Some(_) => Err(Error::WrongFamily { soc, family: chip }),
        }
    }
}

fn playable(typed: &str) -> Result<Chip, Error> {
    Chip::from_soc_name(&soc_name(typed))
        .filter(|chip| matches!(chip, Chip::A2 | Chip::A3 | Chip::Ascend950))
        .ok_or_else(|| Error::UnknownSoc(typed.into()))
}

/// Spells a name as CANN does.
fn soc_name(typed: &str) -> String {
    let upper = typed.trim().to_uppercase();
    match upper.as_str() {
        "A2" => "Ascend910B3".into(),
        "A3" => "Ascend910_9391".into(),
        "950" | "ASCEND950" => "Ascend950PR_9599".into(),
        _ => upper.replacen("ASCEND", "Ascend", 1),
    }
}
