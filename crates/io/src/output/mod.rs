//! Writing output files, so that a failure or a signal loses nothing and leaves nothing.
//!
//! A regular file is replaced atomically, through any symbolic links to it. A pipe, a device or a
//! link to an open descriptor is written through.

mod replacement;
mod sys;
mod target;
mod tensors;

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use replacement::{Draft, Replacement};
use target::{Identity, Stream, Target};
pub use tensors::{TensorSource, write_tensors};

/// What waits for a stream is kept in memory up to this size.
const SPOOL_BYTES: usize = 64 << 20;

/// An output that cannot be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {problem}", path.display())]
#[non_exhaustive]
pub struct WriteError {
    /// The path, as the caller gave it.
    pub path: PathBuf,
    /// Why not.
    pub problem: String,
}

impl WriteError {
    fn new(path: &Path, problem: impl Display) -> Self {
        Self {
            path: path.to_owned(),
            problem: format!("{problem:#}"),
        }
    }
}

/// The finished contents of an output, which nobody sees until [`commit`].
pub struct Staged {
    path: PathBuf,
    contents: Pending,
}

enum Pending {
    File(Replacement),
    Stream(Stream, SpooledTempFile),
}

impl Staged {
    /// Has `fill` write the contents, and leaves what is at `path` untouched.
    pub fn write<E: Display>(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<Self, WriteError> {
        Self::for_target(path, Target::of(path), fill)
    }

    /// Like [`write`](Self::write), but the commit makes the folders that `path` lacks.
    pub fn write_with_folders<E: Display>(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<Self, WriteError> {
        Self::for_target(path, Target::in_future_folder(path), fill)
    }

    fn for_target<E: Display>(
        path: &Path,
        target: io::Result<Target>,
        fill: impl FnOnce(&mut dyn Write) -> Result<(), E>,
    ) -> Result<Self, WriteError> {
        let failed = |error: io::Error| WriteError::new(path, error);
        let fill_buffered = |sink: &mut dyn Write| {
            let mut buffered = BufWriter::new(sink);
            fill(&mut buffered).map_err(|error| WriteError::new(path, error))?;
            buffered.flush().map_err(failed)
        };
        let contents = match target.map_err(failed)? {
            Target::File(destination) => {
                let mut draft = Draft::create(destination).map_err(failed)?;
                fill_buffered(draft.file())?;
                Pending::File(draft.finish().map_err(failed)?)
            }
            Target::Stream(stream) => {
                let mut spool = SpooledTempFile::new(SPOOL_BYTES);
                fill_buffered(&mut spool)?;
                Pending::Stream(stream, spool)
            }
        };
        Ok(Self {
            path: path.to_owned(),
            contents,
        })
    }
}

/// Puts a set of outputs in place, the files in the order given.
///
/// Streams go first: they can block or fail, and no file has been replaced by then.
pub fn commit(outputs: impl IntoIterator<Item = Staged>) -> Result<(), WriteError> {
    let mut files = Vec::new();
    for Staged { path, contents } in outputs {
        match contents {
            Pending::File(replacement) => files.push((path, replacement)),
            Pending::Stream(stream, spool) => {
                send(spool, &stream).map_err(|error| WriteError::new(&path, error))?;
            }
        }
    }
    for (path, replacement) in files {
        replacement
            .publish()
            .map_err(|error| WriteError::new(&path, error))?;
    }
    Ok(())
}

fn send(mut spool: SpooledTempFile, stream: &Stream) -> io::Result<()> {
    spool.rewind()?;
    match io::copy(&mut spool, &mut stream.open()?) {
        // A reader that has left (`| head`) must not cost the run its other outputs.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.map(drop),
    }
}

/// Writes one whole output, or leaves what was at `path` untouched.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), WriteError> {
    commit([Staged::write(path, |out| out.write_all(contents.as_ref()))?])
}

/// Refuses a path that cannot be written, before long work is spent on its contents.
pub fn ensure_writable(path: &Path) -> Result<(), WriteError> {
    Staged::write(path, |_| io::Result::Ok(())).map(drop)
}

/// Whether output to `path` is written through, and replaces nothing.
pub fn is_stream(path: &Path) -> bool {
    matches!(Target::of(path), Ok(Target::Stream(_)))
}

/// Whether two paths name one file or folder, which need not exist, however they are spelled.
pub fn same_file(first: &Path, second: &Path) -> bool {
    Identity::of(first) == Identity::of(second)
}

/// Refuses an output that would damage an input, or replace another output.
///
/// Several outputs may go to one stream, and a pipe or a device may also be an input.
pub fn ensure_distinct(
    outputs: &[impl AsRef<Path>],
    inputs: &[impl AsRef<Path>],
) -> Result<(), WriteError> {
    let identify = |path: &Path| (path.to_owned(), Identity::of(path));
    let inputs: Vec<_> = inputs.iter().map(|path| identify(path.as_ref())).collect();
    let mut earlier: Vec<(PathBuf, Identity)> = Vec::new();
    for (output, identity) in outputs.iter().map(|path| identify(path.as_ref())) {
        let clash = |role: &str, other: &Path| {
            WriteError::new(
                &output,
                format!("it is also the {role} {}", other.display()),
            )
        };
        let holds_data = output.is_file() || !is_stream(&output);
        if holds_data && let Some((input, _)) = inputs.iter().find(|input| input.1 == identity) {
            return Err(clash("input", input));
        }
        let overwritten = earlier.iter().find(|(other, other_identity)| {
            *other_identity == identity && !(is_stream(other) && is_stream(&output))
        });
        if let Some((other, _)) = overwritten {
            return Err(clash("output", other));
        }
        earlier.push((output, identity));
    }
    Ok(())
}
