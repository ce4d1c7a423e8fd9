//! Initialisation, versions and process-wide options.

use std::ffi::{CStr, c_char};

use ascend_ops::Chip;

use super::Core;
use crate::misuse::Rule;
use crate::pointer::{Out, Text, bad_argument, null};
use crate::release::Release;
use crate::state::{Lifecycle, State};
use crate::status::*;

pub(crate) const RUNS_ON_HOST: i32 = 1;
pub(crate) const OVERFLOW_TO_INFINITY: i32 = 1;
const DRIVER_PACKAGE: i32 = 7;
const DRIVER_VERSION: &CStr = c"25.0.RC1";

/// `aclCANNPackageVersion`.
#[repr(C)]
pub struct CannVersion {
    whole: [u8; 128],
    /// Major, minor, release and patch.
    parts: [[u8; 64]; 4],
    reserved: [u8; 128],
}

impl State {
    pub fn init(&mut self) -> Outcome {
        if let Lifecycle::Running(count) = &mut self.lifecycle {
            *count += 1;
            return Err(Refusal::answer(REPEAT_INITIALIZE));
        }
        self.lifecycle = Lifecycle::Running(1);
        Ok(())
    }

    pub fn init_aclnn(&mut self) -> Outcome {
        match self.lifecycle {
            Lifecycle::Running(_) => Ok(()),
            _ => self.init(),
        }
    }

    pub fn finalize(&mut self) -> Outcome {
        if self.lifecycle == Lifecycle::Finalized {
            return Err(Refusal::new(REPEAT_FINALIZE, "ACL is already finalised"));
        }
        self.require_running()?;
        for context in self.contexts.handles_where(|_| true) {
            self.tear_down(context)?;
        }
        self.lifecycle = Lifecycle::Finalized;
        Ok(())
    }

    pub fn finalize_reference(&mut self, left: Out<u64>) -> Outcome {
        match &mut self.lifecycle {
            Lifecycle::Running(count @ 2..) => *count -= 1,
            _ => self.finalize()?,
        }
        // The pointer is optional.
        let _ = left.set(if let Lifecycle::Running(count) = self.lifecycle {
            count
        } else {
            0
        });
        Ok(())
    }

    pub fn require_running(&self) -> Outcome {
        let message = match self.lifecycle {
            Lifecycle::Running(_) => return Ok(()),
            Lifecycle::Fresh => "aclInit has not been called",
            Lifecycle::Finalized => "aclFinalize has been called",
        };
        Err(Refusal::misuse(
            Rule::NotInitialized,
            UNINITIALIZED,
            message,
        ))
    }

    pub fn interface_version(&self, major: Out<i32>, minor: Out<i32>, patch: Out<i32>) -> Outcome {
        major.set(1)?;
        minor.set(if self.settings.release == Release::V8_1 {
            13
        } else {
            17
        })?;
        patch.set(0)
    }

    pub fn package_version(&self, package: i32, version: Out<CannVersion>) -> Outcome {
        let text = match package {
            0..DRIVER_PACKAGE => self.settings.release.version().to_bytes(),
            DRIVER_PACKAGE => DRIVER_VERSION.to_bytes(),
            _ => {
                return Err(Refusal::new(
                    INVALID_PARAM,
                    format!("there is no package {package}"),
                ));
            }
        };
        let mut filled = CannVersion {
            whole: [0; 128],
            parts: [[0; 64]; 4],
            reserved: [0; 128],
        };
        filled.whole[..text.len()].copy_from_slice(text);
        for (field, part) in filled
            .parts
            .iter_mut()
            .zip(text.split(|byte| *byte == b'.'))
        {
            field[..part.len()].copy_from_slice(part);
        }
        version.set(filled)
    }

    pub fn package_version_text(&self, package: Text, version: Out<c_char>) -> Outcome {
        version.set_text(
            match &*package.get().ok_or_else(|| null("the package name"))? {
                "driver" | "firmware" => DRIVER_VERSION,
                _ => self.settings.release.version(),
            },
        )
    }

    /// The options choose between deterministic and faster kernels. Ours are all deterministic.
    pub fn set_option(&mut self, option: i32, value: i64) -> Outcome {
        self.options.insert(option, value);
        Ok(())
    }

    pub fn option(&self, option: i32, value: Out<i64>) -> Outcome {
        value.set(self.options.get(&option).copied().unwrap_or(0))
    }

    pub fn set_overflow_mode(&self, mode: i32) -> Outcome {
        match mode {
            OVERFLOW_TO_INFINITY => Ok(()),
            0 => Err(Refusal::not_emulated("saturating float overflow")),
            _ => Err(bad_argument(
                INVALID_PARAM,
                format!("there is no overflow mode {mode}"),
            )),
        }
    }

    /// Cube cores, vector cores and L2 bytes, of one model in each family.
    pub fn capability(&self, device: i32, which: i32, value: Out<i64>) -> Outcome {
        self.device_index(device)?;
        let l2_bytes = match self.settings.chip {
            Chip::A2 | Chip::A3 => 192 << 20,
            _ => 128 << 20,
        };
        let cores = |core| i64::from(self.cores_on_chip(core));
        let figures = [cores(Core::Cube), cores(Core::Vector), l2_bytes];
        let figure = usize::try_from(which)
            .ok()
            .and_then(|which| figures.get(which));
        value.set(*figure.ok_or_else(|| Refusal::not_emulated(format!("capability {which}")))?)
    }
}
