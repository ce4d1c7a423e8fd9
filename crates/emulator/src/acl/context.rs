//! Devices and contexts.

use std::collections::HashMap;

use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Context, DeviceState, Stream};
use crate::pointer::{Out, bad_argument, null};
use crate::slots::Locked;
use crate::state::{Lifecycle, State};
use crate::status::*;
use crate::thread;

impl State {
    /// The calling thread's context, which must be live.
    #[inline]
    pub fn current(&self) -> Outcome<(Handle, &Context)> {
        let current = self.find_current().ok_or_else(|| self.no_context())?;
        self.check_initialized(CONTEXT_NULL)?;
        Ok(current)
    }

    #[inline]
    pub fn find_current(&self) -> Option<(Handle, &Context)> {
        let handle = thread::context(self.slot, self.id);
        Some((handle, self.contexts.find(handle)?))
    }

    #[cold]
    fn no_context(&self) -> Refusal {
        let message = match thread::context(self.slot, self.id) {
            Handle::NULL => "this thread has no current context",
            _ => "this thread's context has been destroyed",
        };
        Refusal::misuse(Rule::NoContext, CONTEXT_NULL, message)
    }

    /// As `current`, for the calls with which a program asks whether it has a context.
    fn probe_current(&self) -> Outcome<(Handle, &Context)> {
        self.find_current()
            .ok_or_else(|| Refusal::answer(CONTEXT_NULL))
    }

    fn make_current(&self, context: Handle) {
        thread::set_context(self.slot, self.id, context);
    }

    pub fn device_index(&self, device: i32) -> Outcome<usize> {
        let count = self.devices.len();
        usize::try_from(device)
            .ok()
            .filter(|index| *index < count)
            .ok_or_else(|| {
                Refusal::new(
                    INVALID_DEVICE,
                    format!("there is no device {device}: the count is {count}"),
                )
            })
    }

    fn new_context(&mut self, device: usize) -> Outcome<Handle> {
        let context = Context {
            device,
            default_stream: Handle::NULL,
            options: HashMap::new(),
        };
        let handle = self.contexts.insert(context)?;
        let stream = self.streams.insert(Stream::new(handle, device, true))?;
        self.contexts.get_mut(handle)?.default_stream = stream;
        Ok(handle)
    }

    pub fn set_device(&mut self, device: i32) -> Outcome {
        self.check_initialized(UNINITIALIZED)?;
        let device = self.device_index(device)?;
        if self.devices[device].users == 0 {
            self.devices[device].default_context = self.new_context(device)?;
        }
        self.devices[device].users += 1;
        self.make_current(self.devices[device].default_context);
        Ok(())
    }

    pub fn get_device(&self, device: Out<i32>) -> Outcome {
        device.set(self.probe_current()?.1.device as i32)
    }

    pub fn primary_context_state(&self, device: i32, flags: usize, active: Out<i32>) -> Outcome {
        if flags != 0 {
            return Err(bad_argument(INVALID_PARAM, "`flags` must be null"));
        }
        active.set((self.devices[self.device_index(device)?].users > 0).into())
    }

    pub fn create_context(&mut self, context: Out<Handle>, device: i32) -> Outcome {
        let hand_out = context.required()?;
        self.check_initialized(UNINITIALIZED)?;
        let handle = self.new_context(self.device_index(device)?)?;
        self.make_current(handle);
        hand_out(handle);
        Ok(())
    }

    fn live_context(&self, context: Handle) -> Outcome<&Context> {
        if context.is_null() {
            return Err(null("the context"));
        }
        self.contexts
            .get(context)
            .map_err(|refusal| refusal.with_status(CONTEXT_NULL))
    }

    /// Destroys a context that has no work, with all that it still owns.
    /// The last context of a device takes the device's memory with it.
    fn tear_down(&mut self, context: Handle) -> Outcome {
        for stream in self
            .streams
            .handles_where(|stream| stream.context == context)
        {
            self.totals.reclaimed += usize::from(!self.streams.remove(stream)?.is_default);
        }
        for event in self.events.handles_where(|event| event.context == context) {
            self.events.remove(event)?;
            self.totals.reclaimed += 1;
        }
        let device = self.contexts.remove(context)?.device;
        if self.devices[device].default_context == context {
            self.devices[device] = DeviceState::default();
        }
        if self
            .contexts
            .iter()
            .all(|(_, other)| other.device != device)
        {
            self.totals.reclaimed += self.heap.release_device(device);
        }
        Ok(())
    }

    pub fn set_current_context(&self, context: Handle) -> Outcome {
        self.live_context(context)?;
        self.make_current(context);
        Ok(())
    }

    pub fn get_current_context(&self, context: Out<Handle>) -> Outcome {
        context.set(self.probe_current()?.0)
    }

    pub fn set_context_option(&mut self, option: i32, value: i64) -> Outcome {
        let (context, _) = self.current()?;
        self.contexts
            .get_mut(context)?
            .options
            .insert(option, value);
        Ok(())
    }

    pub fn context_option(&self, option: i32, value: Out<i64>) -> Outcome {
        value.set(self.current()?.1.options.get(&option).copied().unwrap_or(0))
    }

    pub fn can_access_peer(&self, can: Out<i32>, device: i32, peer: i32) -> Outcome {
        can.set(i32::from(
            self.device_index(device)? != self.device_index(peer)?,
        ))
    }

    pub fn set_peer_access(&mut self, peer: i32, enabled: bool) -> Outcome {
        let device = self.current()?.1.device;
        let peer = self.device_index(peer)?;
        let peers = &mut self.devices[device].peers;
        if enabled {
            *peers |= 1 << peer;
        } else {
            *peers &= !(1 << peer);
        }
        Ok(())
    }

    /// The manual asks for it, but no function of the runtime checks it.
    #[inline]
    pub fn check_initialized(&self, status: i32) -> Outcome {
        let message = match self.lifecycle {
            Lifecycle::Running(_) => return Ok(()),
            _ if self.aclnn_initialized => return Ok(()),
            Lifecycle::Fresh => "aclInit has not been called",
            Lifecycle::Finalized => "aclFinalize has been called",
        };
        self.rules.report(Rule::NotInitialized, status, message)
    }
}

impl Locked {
    pub fn reset_device(&mut self, device: i32, force: bool) -> Outcome {
        self.check_initialized(UNINITIALIZED)?;
        let index = self.device_index(device)?;
        // Another thread may set the device during the wait, so the users are counted again.
        if force || self.devices[index].users == 1 {
            self.finish_work_of(|state| state.devices[index].default_context);
        }
        let DeviceState {
            users,
            default_context,
            ..
        } = &mut self.devices[index];
        match *users {
            0 => Err(Refusal::misuse(
                Rule::NoContext,
                CONTEXT_RELEASE,
                format!("device {index} is not set"),
            )),
            2.. if !force => {
                *users -= 1;
                Ok(())
            }
            _ => {
                let context = *default_context;
                self.tear_down(context)
            }
        }
    }

    pub fn destroy_context(&mut self, context: Handle) -> Outcome {
        if self.devices[self.live_context(context)?.device].default_context == context {
            return Err(bad_argument(
                CONTEXT_NULL,
                "only aclrtResetDevice ends a default context",
            ));
        }
        self.finish_work_of(|_| context);
        self.live_context(context)?;
        self.tear_down(context)
    }

    /// Returns at a moment when `context` has no work, even if other threads were adding some.
    fn finish_work_of(&mut self, context: impl Fn(&State) -> Handle) {
        loop {
            let context = context(self);
            let busy = self
                .streams
                .handles_where(|stream| stream.context == context && stream.queued() > 0);
            if busy.is_empty() {
                return;
            }
            self.drain(&busy);
        }
    }
}
