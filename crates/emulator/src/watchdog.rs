//! torch_npu's watchdog, a thread that polls every collective until it has ended.
//!
//! What it learns does not order the program's own work. If its polls counted as waits, a missing
//! `wait()` would show only when the race came before them.

use std::time::{Duration, Instant};

use crate::objects::Stream;
use crate::thread;

/// It must hear of the end some time, or it would take that for a timeout.
const GRACE_PERIOD: Duration = Duration::from_secs(10);

pub(crate) fn is_this_thread() -> bool {
    thread::has_name(c"hccl_watchdog_t")
}

/// Notes one of its polls, and gives the position up to which that counts as a wait.
pub(crate) fn poll(stream: &mut Stream) -> u64 {
    match stream.watched {
        Some((position, since)) if position > stream.finished => {
            if since.elapsed() >= GRACE_PERIOD {
                return position;
            }
        }
        _ => stream.watched = Some((stream.submitted(), Instant::now())),
    }
    0
}
