//! Addresses, of devices and of the host.

use std::fmt;

/// The first device address. It lies outside the host's address space.
pub(super) const DEVICE_SPACE: usize = 0x00C0 << 48;

/// A device or host address, passed wherever C has `void *`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Address(pub(crate) usize);

impl Address {
    pub(crate) fn is_null(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn is_device(self) -> bool {
        // The top byte of a host pointer may be a tag.
        self.0 % (1 << 56) >= DEVICE_SPACE
    }

    pub(crate) fn plus(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(bytes))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.0)
    }
}
