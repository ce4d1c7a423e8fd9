//! The C functions that PyTorch computes. `build.rs` lists them, from the specs in `long_tail`.

use std::sync::LazyLock;

use crate::entry_point::EntryPoint;
use crate::spec::{FromSpec, Source};
use crate::spec_file::SpecFile;
use crate::stubs;

include!(concat!(env!("OUT_DIR"), "/long_tail.rs"));

/// All that is known of a function before its spec is parsed.
struct Row {
    /// The second phase, and the first.
    names: [&'static str; 2],
    /// A position in `FILES`.
    file: usize,
    /// `None` if only a custom operator package has it.
    since: Option<&'static str>,
    is_fallback: bool,
}

pub(crate) fn entry_points() -> &'static [&'static EntryPoint] {
    static ENTRY_POINTS: LazyLock<Vec<&EntryPoint>> = LazyLock::new(|| {
        let made = ROWS.iter().map(|row| {
            let spec = FromSpec::new(Source::LongTail(&FILES[row.file], row.since), row.names[0]);
            stubs::entry_point(row.names, spec, row.is_fallback).expect("these get the first stubs")
        });
        made.collect()
    });
    &ENTRY_POINTS
}
