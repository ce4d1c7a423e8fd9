//! The `ascend-ops` command, run as users run it.

mod check;
mod compare;
mod describe;
mod false_passes;
mod folder;
mod formats;
mod import;
mod outputs;
mod own_operators;
mod run;
mod specs;
mod verify_weights;
mod wrong_attention;
mod wrong_experts;
mod wrong_kernels;

use std::path::{Path, PathBuf};

use folder::{Folder, f32s};

const PROGRAM: &str = env!("CARGO_BIN_EXE_ascend-ops");

fn bf16s(values: &[f32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|&value| ascend_ops::bf16::from_f32(value).to_le_bytes())
        .collect()
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    let items = bytes.as_chunks().0.iter();
    items.map(|item| f32::from_le_bytes(*item)).collect()
}

fn encoded(dtype: ascend_ops::DType, values: &[f32]) -> Vec<u8> {
    let mut bytes = vec![0; dtype.bytes_for(values.len())];
    for (index, &value) in values.iter().enumerate() {
        dtype.encode(value.into(), &mut bytes, index);
    }
    bytes
}

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
