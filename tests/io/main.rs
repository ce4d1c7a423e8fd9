//! Loading and saving tensors. `data/write.py` wrote the files in `data`, and says what they hold.

mod load;
mod save;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

/// The 2 x 3 matrix of `write.py`.
const MATRIX: [f64; 6] = [1.0, -2.0, 3.0, 0.5, 0.0, 448.0];

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/io/data")
        .join(name)
}

#[track_caller]
fn assert_refused(result: ascend_ops::Result<impl Debug>, phrase: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(phrase), "{message}");
}
