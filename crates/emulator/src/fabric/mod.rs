//! What connects the ranks of a communicator: memory that they share, and nothing else.
//!
//! There is no server. Each ordered pair of ranks has a channel, through which messages pass a
//! chunk at a time, and each rank shows the others what it waits for.

mod deadlock;
mod exchange;
mod failure;
mod file;
mod fold;
mod futex;
mod member;
mod region;
mod shared_text;
mod timeouts;

pub(crate) use deadlock::{Awaited, Detector, Status};
pub(crate) use exchange::{Exchange, Message, Step};
pub(crate) use failure::{Cause, Failure};
pub(crate) use file::Locator;
pub(crate) use fold::{Fold, Reduction};
pub(crate) use member::{Member, TICK};
pub(crate) use region::{MAX_RANKS, Region};
