//! The thread of a device after the first, which queues its part of each step.

use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result};
use ascend_ops::Device;

use crate::step::Step;

pub(crate) struct Follower {
    name: String,
    steps: Sender<Step>,
    outcomes: Receiver<Result<()>>,
    /// Last, since the thread ends only once `steps` is gone.
    _thread: Joined,
}

struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        // A panic has printed its message, and has failed its step.
        let _ = self.0.take().map(JoinHandle::join);
    }
}

impl Follower {
    /// `queue` is dropped at its first error, so that the other devices do not wait for this one.
    pub fn start(
        device: Device,
        mut queue: impl FnMut(&Step) -> Result<()> + Send + 'static,
    ) -> Result<Self> {
        let (steps, given) = mpsc::channel();
        let (report, outcomes) = mpsc::channel();
        let name = device.to_string();
        let thread = thread::Builder::new().name(name.clone()).spawn(move || {
            let mut last_step = Ok(());
            for step in given {
                let outcome = last_step.and_then(|()| queue(&step));
                let has_failed = outcome.is_err();
                if report.send(outcome).is_err() || has_failed {
                    return;
                }
                // Nobody reads this device's results, so only this would show a kernel's fault.
                last_step = device.synchronize().map_err(Into::into);
            }
        })?;
        Ok(Self {
            name,
            steps,
            outcomes,
            _thread: Joined(Some(thread)),
        })
    }

    pub fn begin(&self, step: &Step) -> Result<()> {
        self.steps
            .send(step.clone())
            .ok()
            .with_context(|| self.stopped())
    }

    /// Waits until the step is queued, not until it has run.
    pub fn await_queued(&self) -> Result<()> {
        let outcome = self.outcomes.recv().with_context(|| self.stopped())?;
        outcome.with_context(|| self.name.clone())
    }

    fn stopped(&self) -> String {
        format!("the thread of {} has stopped", self.name)
    }
}
