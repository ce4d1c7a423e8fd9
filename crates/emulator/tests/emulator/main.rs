//! The emulator as a C caller sees it. Expected codes are the numbers in CANN's manual.

#[macro_use]
mod rig;

mod capture;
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
mod tensors;
mod tiles;
mod virtual_memory;
