//! HCCL's C functions.

mod buffers;
mod collectives;
mod communicators;
mod point_to_point;
mod progress;
mod results;
mod types;
mod waiting;

pub(crate) use communicators::RootInfo;
pub(crate) use point_to_point::SendRecvItem;
pub(crate) use results::{error_string, with_hccl_result};
