//! Limits on the cores that operators may use. They change no result here, but the trace shows them.

use ascend_ops::Chip;

use crate::handle::Handle;
use crate::objects::CoreLimits;
use crate::pointer::{Out, bad_argument};
use crate::state::State;
use crate::status::{Outcome, RT_PARAM_INVALID};
use crate::thread;

/// `aclrtDevResLimitType`, which indexes [`CoreLimits`].
#[derive(Clone, Copy)]
pub(crate) enum Core {
    Cube,
    Vector,
}

impl Core {
    fn from_acl(code: i32) -> Outcome<Self> {
        match code {
            0 => Ok(Self::Cube),
            1 => Ok(Self::Vector),
            _ => Err(bad_argument(
                RT_PARAM_INVALID,
                format!("there is no kind of core {code}"),
            )),
        }
    }
}

impl State {
    /// The cores of one model in each family.
    pub fn cores_on_chip(&self, core: Core) -> u32 {
        let counts = match self.settings.chip {
            Chip::A2 => [20, 40],
            Chip::A3 => [24, 48],
            _ => [36, 72],
        };
        counts[core as usize]
    }

    fn cores_of_device(&self, device: usize, core: Core) -> u32 {
        self.devices[device].core_limits[core as usize].unwrap_or(self.cores_on_chip(core))
    }

    /// What a first phase on this thread may plan for.
    pub fn cores_of_thread(&self, device: usize, core: Core) -> u32 {
        let stream = self.limiting_streams.get(&thread::id());
        stream
            .and_then(|stream| self.streams.find(*stream))
            .and_then(|stream| stream.core_limits[core as usize])
            .unwrap_or(self.cores_of_device(device, core))
    }

    fn checked_limit(&self, core: i32, limit: u32) -> Outcome<Core> {
        let core = Core::from_acl(core)?;
        let cores = self.cores_on_chip(core);
        if limit > cores {
            let message = format!("the limit is {limit}, but the chip has {cores} such cores");
            return Err(bad_argument(RT_PARAM_INVALID, message));
        }
        Ok(core)
    }

    pub fn device_limit(&self, device: i32, core: i32, limit: Out<u32>) -> Outcome {
        limit.set(self.cores_of_device(self.device_index(device)?, Core::from_acl(core)?))
    }

    pub fn set_device_limit(&mut self, device: i32, core: i32, limit: u32) -> Outcome {
        let device = self.device_index(device)?;
        let core = self.checked_limit(core, limit)?;
        self.devices[device].core_limits[core as usize] = Some(limit);
        Ok(())
    }

    pub fn reset_device_limits(&mut self, device: i32) -> Outcome {
        let device = self.device_index(device)?;
        self.devices[device].core_limits = CoreLimits::default();
        Ok(())
    }

    pub fn stream_limit(&self, stream: Handle, core: i32, limit: Out<u32>) -> Outcome {
        let core = Core::from_acl(core)?;
        let stream = self.streams.get(self.named_stream(stream)?)?;
        let inherited = self.cores_of_device(stream.device, core);
        limit.set(stream.core_limits[core as usize].unwrap_or(inherited))
    }

    pub fn set_stream_limit(&mut self, stream: Handle, core: i32, limit: u32) -> Outcome {
        let core = self.checked_limit(core, limit)?;
        let stream = self.named_stream(stream)?;
        self.streams.get_mut(stream)?.core_limits[core as usize] = Some(limit);
        Ok(())
    }

    pub fn reset_stream_limits(&mut self, stream: Handle) -> Outcome {
        let stream = self.named_stream(stream)?;
        self.streams.get_mut(stream)?.core_limits = CoreLimits::default();
        Ok(())
    }

    pub fn use_stream_limits(&mut self, stream: Handle) -> Outcome {
        let stream = self.named_stream(stream)?;
        self.limiting_streams.insert(thread::id(), stream);
        Ok(())
    }

    pub fn stop_using_stream_limits(&mut self, stream: Handle) -> Outcome {
        let stream = self.named_stream(stream)?;
        if self.limiting_streams.get(&thread::id()) == Some(&stream) {
            self.limiting_streams.remove(&thread::id());
        }
        Ok(())
    }

    pub fn thread_limit(&self, core: i32, limit: Out<u32>) -> Outcome {
        limit.set(self.cores_of_thread(self.current()?.1.device, Core::from_acl(core)?))
    }
}
