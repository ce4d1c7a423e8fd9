//! The emulator as a C caller sees it. Expected codes are the numbers in CANN's manual.

#[macro_use]
mod rig;

mod capture;
mod captured_streams;
mod core_operators;
mod descriptors;
mod executors;
mod fork;
mod framework;
mod hccl;
mod imports;
mod memory;
mod ordering;
mod process;
mod releases;
mod rules;
mod settings;
mod task_groups;
mod tensors;
mod tiles;
mod values;
mod virtual_memory;
