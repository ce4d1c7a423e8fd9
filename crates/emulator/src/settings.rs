//! What is emulated. It is fixed once the emulator is built.

use std::ffi::CString;
use std::path::PathBuf;

use ascend_ops::Chip;
use ascend_ops::op::generated::Platform;

use crate::entry_point::{EntryPoint, Package};
use crate::long_tail;
use crate::misuse::Rule;
use crate::release::Release;

#[derive(Debug)]
pub(crate) struct Settings {
    pub soc: CString,
    pub chip: Chip,
    pub devices: usize,
    pub memory: usize,
    pub release: Release,
    pub hidden: Vec<String>,
    pub custom_operators: bool,
    pub packages: Vec<Package>,
    pub workspace: u64,
    pub repeatable_executors: bool,
    pub compute: bool,
    pub record_calls: bool,
    pub allowed: Vec<Rule>,
    pub strict: bool,
    pub trace: Option<PathBuf>,
}

impl Settings {
    #[inline]
    pub fn platform(&self) -> Platform {
        let [major, minor] = self.release.numbers();
        Platform::with_release(self.chip, major as u8, minor as u8)
    }

    /// The entry points of other crates, and of specs that were loaded.
    pub fn packaged(&self) -> impl Iterator<Item = &'static EntryPoint> {
        self.packages.iter().flat_map(|package| package.0).copied()
    }

    fn is_packaged(&self, entry: &EntryPoint) -> bool {
        self.packaged().any(|own| std::ptr::eq(own, entry))
    }

    /// What takes the calls that a built-in `entry` leaves out.
    pub fn fallback(&self, entry: &EntryPoint) -> Option<&'static EntryPoint> {
        if self.is_packaged(entry) {
            return None;
        }
        let mut all = self
            .packaged()
            .chain(long_tail::entry_points().iter().copied());
        all.find(|other| other.is_fallback() && other.name == entry.name)
    }

    pub fn offers(&self, entry: &EntryPoint) -> bool {
        let is_installed = match entry.spec.since() {
            Some(since) => since <= self.release,
            None => self.custom_operators,
        };
        is_installed || self.is_packaged(entry)
    }

    pub fn hides(&self, symbol: &str) -> bool {
        self.hidden.iter().any(|hidden| hidden == symbol)
    }
}
