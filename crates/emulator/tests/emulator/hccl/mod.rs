//! HCCL. Expected values are worked out on the host.

mod collectives;
mod communicators;
mod faults;
mod ordering;
mod processes;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use ascend_ops_emulator::{Builder, Emulator};

use crate::rig::*;

const FP32: i32 = 4;
const SUM: i32 = 0;
const E_PARA: i32 = 1;
const E_PTR: i32 = 2;
const E_NOT_SUPPORT: i32 = 5;

/// One rank, on its own device and thread.
struct Rank {
    rig: Rig,
    number: usize,
    /// Two communicators of all ranks.
    comm: usize,
    other: usize,
}

impl std::ops::Deref for Rank {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Rank {
    fn try_sum(&self, data: usize, count: usize, comm: usize, stream: usize) -> i32 {
        c!(
            self,
            HcclAllReduce(data, data, count, FP32, SUM, comm, stream)
        )
    }

    #[track_caller]
    fn sum(&self, data: usize, count: usize) {
        let status = self.try_sum(data, count, self.comm, self.stream);
        assert_eq!(status, 0, "{:?}", self.error_text());
    }

    /// The status of a wait for the stream, and the error text.
    fn wait(&self) -> (i32, String) {
        let status = c!(self, aclrtSynchronizeStream(self.stream));
        (status, self.error_text().unwrap_or_default())
    }

    /// Queues on `later` a wait for what `earlier` has now.
    fn order(&self, earlier: usize, later: usize) {
        let event = make!(self, aclrtCreateEvent());
        ok!(self, aclrtRecordEvent(event, earlier));
        ok!(self, aclrtStreamWaitEvent(later, event));
    }
}

/// Runs `body` on each rank. What it gives back checks for misuse when it is dropped.
fn ranks_of(builder: Builder, size: usize, body: impl Fn(&Rank) + Sync) -> Rig {
    let whole = Rig::of(builder.devices(size));
    let devices: Vec<i32> = (0..size as i32).collect();
    let [comms, others] = [(); 2].map(|()| {
        let mut comms = vec![NULL; size];
        ok!(
            whole,
            HcclCommInitAll(size as u32, devices.as_ptr(), comms.as_mut_ptr())
        );
        comms
    });
    let run = |number: usize| {
        let rank = Rank {
            rig: whole.guest(number),
            number,
            comm: comms[number],
            other: others[number],
        };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| body(&rank))) {
            // The others would wait for this rank for ever.
            c!(rank, HcclCommDestroy(rank.comm));
            c!(rank, HcclCommDestroy(rank.other));
            resume_unwind(panic);
        }
    };
    std::thread::scope(|scope| {
        for number in 0..size {
            scope.spawn(move || run(number));
        }
    });
    whole
}

fn ranks(size: usize, body: impl Fn(&Rank) + Sync) -> Rig {
    ranks_of(Emulator::builder(), size, body)
}

/// An `HcclCommConfig` as far as its name.
fn config(name: &str) -> [u8; 160] {
    let mut config = [0; 160];
    config[..8].copy_from_slice(&160_usize.to_ne_bytes());
    config[8..12].fill(0xF0);
    config[32..][..name.len()].copy_from_slice(name.as_bytes());
    config
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in {text:?}");
    }
}
