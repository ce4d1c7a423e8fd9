//! The host layer: tensors, streams, memory, launches and the loader.
//!
//! Tests that use [`rig::on_npu`] run on the device that `ASCEND_OPS_TEST_DEVICE` names, by default
//! the emulator. Those that inject failures or count CANN's objects always have an emulator.

mod allocations;
mod communicators;
mod contexts;
mod copies;
mod elements;
mod executors;
mod failures;
mod graphs;
mod heap;
mod launch_cache;
mod launches;
mod lending;
mod loader;
mod memory;
mod read_only;
mod repeats;
mod rig;
mod stealing;
mod streams;
mod stress;
mod tensors;
mod unaligned;
mod views;
