//! Initialisation and process-wide options.

use ascend_ops::Chip;

use super::cores::Core;
use crate::pointer::{Out, bad_argument};
use crate::slots::Locked;
use crate::state::{Lifecycle, State};
use crate::status::*;

pub(crate) const RUNS_ON_HOST: i32 = 1;
pub(crate) const OVERFLOW_TO_INFINITY: i32 = 1;

impl State {
    pub fn init(&mut self) -> Outcome {
        if let Lifecycle::Running(count) = &mut self.lifecycle {
            *count += 1;
            return Err(Refusal::answer(REPEAT_INITIALIZE));
        }
        self.lifecycle = Lifecycle::Running(1);
        Ok(())
    }

    /// For a program that only calls operators, this stands in for `aclInit`.
    pub fn init_aclnn(&mut self) -> Outcome {
        self.aclnn_initialized = true;
        Ok(())
    }

    pub fn finalize_aclnn(&mut self) -> Outcome {
        self.aclnn_initialized = false;
        Ok(())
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

impl Locked {
    /// As in CANN, contexts outlive it, so that a late destructor can still release what it holds.
    pub fn finalize(&mut self) -> Outcome {
        if self.lifecycle == Lifecycle::Finalized {
            return Err(Refusal::new(REPEAT_FINALIZE, "ACL is already finalised"));
        }
        self.check_initialized(UNINITIALIZED)?;
        self.lifecycle = Lifecycle::Finalized;
        let busy = self.busy.clone();
        self.drain(&busy);
        Ok(())
    }

    pub fn finalize_reference(&mut self, left: Out<u64>) -> Outcome {
        let Lifecycle::Running(count) = self.lifecycle else {
            return Err(Refusal::new(REPEAT_FINALIZE, "ACL is not initialised"));
        };
        if count > 1 {
            self.lifecycle = Lifecycle::Running(count - 1);
        } else {
            self.finalize()?;
        }
        // The pointer is optional.
        let _ = left.set(count - 1);
        Ok(())
    }
}
