//! Devices and contexts.

use std::collections::HashMap;

use crate::handle::Handle;

/// The limits that have been set on a device or a stream, by `aclrtDevResLimitType`.
pub(crate) type CoreLimits = [Option<u32>; 2];

#[derive(Clone, Default)]
pub(crate) struct DeviceState {
    /// The `aclrtSetDevice` calls that no reset has matched.
    pub users: usize,
    pub default_context: Handle,
    /// One bit for each device whose memory this one may touch.
    pub peers: u64,
    pub core_limits: CoreLimits,
}

pub(crate) struct Context {
    pub device: usize,
    pub default_stream: Handle,
    pub options: HashMap<i32, i64>,
}
