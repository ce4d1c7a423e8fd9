//! The peak memory of `ascend-ops compare` on files of two sizes: `cargo bench --bench compare_memory`.
//!
//! The files are sparse, so that they need little disk. Each 256 KiB has one wrong element, which
//! makes the comparison decode and judge every element.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};

const COLUMNS: u64 = 8192;
const GB: u64 = 1_000_000_000;

fn main() -> Result<()> {
    for (order, fortran, sizes) in [
        ("row-major", "False", [GB, 10 * GB]),
        ("column-major", "True", [GB / 10, GB]),
    ] {
        let mut peaks = Vec::new();
        for bytes in sizes {
            let folder = tempfile::tempdir()?;
            write_array(&folder.path().join("expected.npy"), bytes, "False", 1.0)?;
            write_array(&folder.path().join("actual.npy"), bytes, fortran, 2.0)?;
            let start = Instant::now();
            let peak = peak_of_compare(folder.path())?;
            println!(
                "{order}, {:4.1} GB a side: {peak:5.1} MB at most, {:.1} s",
                bytes as f64 / 1e9,
                start.elapsed().as_secs_f64()
            );
            peaks.push(peak);
        }
        println!(
            "{order}, ten times the data: {:.2} times the memory",
            peaks[1] / peaks[0]
        );
    }
    Ok(())
}

fn write_array(path: &Path, bytes: u64, fortran: &str, value: f32) -> Result<()> {
    let rows = bytes.div_ceil(4 * COLUMNS);
    let header =
        format!("{{'descr': '<f4', 'fortran_order': {fortran}, 'shape': ({rows}, {COLUMNS}), }}");
    let file = File::create(path)?;
    file.write_all_at(
        &[
            b"\x93NUMPY\x01\x00\x76\x00",
            format!("{header:117}\n").as_bytes(),
        ]
        .concat(),
        0,
    )?;
    file.set_len(128 + 4 * rows * COLUMNS)?;
    for offset in (0..4 * rows * COLUMNS).step_by(256 << 10) {
        file.write_all_at(&value.to_le_bytes(), 128 + offset)?;
    }
    Ok(())
}

/// The peak resident memory of one comparison, in MB.
fn peak_of_compare(folder: &Path) -> Result<f64> {
    let arguments = [
        "compare",
        "expected.npy",
        "actual.npy",
        "--html",
        "report.html",
        "--json",
        "report.json",
    ];
    let mut command = Command::new(env!("CARGO_BIN_EXE_ascend-ops"));
    let child = command
        .args(arguments)
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn()?
        .id();
    // SAFETY: `rusage` holds only integers, and `wait4` writes to these two variables alone.
    let (status, usage) = unsafe {
        let mut status = 0;
        let mut usage = std::mem::zeroed::<libc::rusage>();
        libc::wait4(child as i32, &mut status, 0, &mut usage);
        (status, usage)
    };
    ensure!(
        libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == 1,
        "the comparison did not report the wrong elements"
    );
    Ok(usage.ru_maxrss as f64 * 1024.0 / 1e6)
}
