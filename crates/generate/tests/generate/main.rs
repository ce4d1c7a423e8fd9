//! The decoder against transformers, whose results `../models/write.py` has saved.

mod command;
mod folders;
mod npu;
mod results;
mod sampling;
mod scheduling;
mod split;
mod support;
