//! What a stream can wait for before anyone has been told to set it.

use crate::device::Address;
use crate::handle::Handle;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flag {
    /// An external event, which a record sets to 1 and a reset to 0.
    Event(Handle),
    /// 64 bits of device memory.
    Word(Address),
}

/// What ends a wait for a flag.
#[derive(Clone, Copy)]
pub(crate) enum Condition {
    AtLeast(u64),
    Equal(u64),
    AnyBitOf(u64),
    /// Some bit is set neither in the flag nor here.
    Nor(u64),
}

impl Condition {
    /// From an `ACL_STREAM_WAIT_VALUE_*`.
    pub fn of(code: u32, operand: u64) -> Option<Self> {
        let all = [Self::AtLeast, Self::Equal, Self::AnyBitOf, Self::Nor];
        all.get(code as usize).map(|kind| kind(operand))
    }

    pub fn holds_for(self, value: u64) -> bool {
        match self {
            // A counter may wrap around.
            Self::AtLeast(operand) => value.wrapping_sub(operand) as i64 >= 0,
            Self::Equal(operand) => value == operand,
            Self::AnyBitOf(operand) => value & operand != 0,
            Self::Nor(operand) => !(value | operand) != 0,
        }
    }
}
