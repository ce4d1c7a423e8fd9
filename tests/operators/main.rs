//! Each operator against values that were worked out elsewhere, on every kind of device.
//!
//! `ASCEND_OPS_TEST_DEVICE` names the NPU, and is `emulator` by default.

mod attention;
mod calls;
mod composed;
mod entry_points;
mod experts;
mod fused_quantiser;
mod gradients;
mod grouped_matmul;
mod guards;
mod indexing;
mod loaded;
mod methods;
mod mhc;
mod movement;
mod nz;
mod read_only;
mod releases;
mod rotary;
mod strided_outputs;
mod support;
mod w8a8;
