//! The file of a trace, to which several processes may append.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use serde_json::Value;

use crate::error::Error;

pub(crate) struct TraceFile {
    path: PathBuf,
    file: File,
    identity: (u64, u64),
}

impl TraceFile {
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        Self::at(path.clone()).map_err(|source| Error::Trace { path, source })
    }

    fn at(path: PathBuf) -> io::Result<Self> {
        let file = File::options().append(true).create(true).open(&path)?;
        let identity = identity(&file)?;
        Ok(Self {
            path,
            file,
            identity,
        })
    }

    /// One appending write, so that the lines of several processes never mix.
    pub fn append(&mut self, line: &Value) -> io::Result<()> {
        // A program may close every descriptor, and get our number back for a file of its own.
        if identity(&self.file).ok() != Some(self.identity) {
            let reopened = Self::at(self.path.clone())?;
            std::mem::forget(std::mem::replace(self, reopened).file);
        }
        self.file.write_all(format!("{line}\n").as_bytes())
    }
}

fn identity(file: &File) -> io::Result<(u64, u64)> {
    let metadata = file.metadata()?;
    Ok((metadata.dev(), metadata.ino()))
}
