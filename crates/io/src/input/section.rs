//! A range of a file, which a format's reader cannot leave.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::{Problem, ReadError, require};

/// A file, or a part of one that has a format of its own.
#[derive(Clone, Copy)]
pub(super) struct Section<'a> {
    pub file: &'a File,
    pub start: u64,
    pub length: u64,
}

impl Section<'_> {
    pub fn part(&self, offset: u64, length: u64) -> Result<Self, Problem> {
        let end = offset.saturating_add(length);
        require!(
            end <= self.length,
            "it is truncated: it has {} bytes, and needs {end}",
            self.length
        );
        Ok(Self {
            file: self.file,
            start: self.start + offset,
            length,
        })
    }

    /// The first `length` bytes, or all that there are.
    pub fn head(&self, length: u64) -> Result<Vec<u8>, Problem> {
        let mut bytes = vec![0; length.min(self.length) as usize];
        self.file.read_exact_at(&mut bytes, self.start)?;
        Ok(bytes)
    }
}

/// Reading consumes the section, and leaves the file's own position alone.
impl Read for Section<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let wanted = self.length.min(bytes.len() as u64) as usize;
        let count = self.file.read_at(&mut bytes[..wanted], self.start)?;
        self.start += count as u64;
        self.length -= count as u64;
        Ok(count)
    }
}

/// Calls `read` with the whole of a regular file, and adds the path to its error.
pub(super) fn read_with<T>(
    path: &Path,
    read: impl FnOnce(&Section) -> Result<T, Problem>,
) -> Result<T, ReadError> {
    let open_and_read = || {
        // Opening a pipe would block.
        require!(fs::metadata(path)?.is_file(), "it is not a regular file");
        let file = File::open(path)?;
        read(&Section {
            file: &file,
            start: 0,
            length: file.metadata()?.len(),
        })
    };
    open_and_read().map_err(|problem| ReadError::new(path, problem))
}
