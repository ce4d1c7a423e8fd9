//! How long a rank waits for the others, as HCCL's environment variables say.

use std::time::Duration;

pub(super) const CONNECT: &str = "HCCL_CONNECT_TIMEOUT";
pub(super) const EXECUTE: &str = "HCCL_EXEC_TIMEOUT";

pub(super) struct Timeouts {
    /// For a rank that has not joined. Until it has, nothing shows that it lives.
    pub connect: Duration,
    /// For a rank that has not come to a call. Unlike HCCL we have no default, since the emulator is slow.
    pub execute: Option<Duration>,
}

impl Timeouts {
    /// Call it on the program's thread: on one of ours it could race with the program's `setenv`.
    pub fn from_environment() -> Self {
        Self {
            connect: seconds(CONNECT).unwrap_or(Duration::from_secs(120)),
            execute: seconds(EXECUTE).filter(|limit| !limit.is_zero()),
        }
    }
}

fn seconds(variable: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(std::env::var(variable).ok()?.parse().ok()?).ok()
}
