//! Writing to the terminal and to files.

use std::fs::{self, Permissions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tempfile::{NamedTempFile, TempPath};

/// Prints a line. A reader that has left (`| head`) must not cost the run its reports or status.
pub(crate) fn say(line: impl std::fmt::Display) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to standard output")
        }
        _ => Ok(()),
    }
}

/// Writes a whole file, or leaves what was at `path` untouched.
pub(crate) fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    Staged::write(path, |file| Ok(file.write_all(contents.as_ref())?))?.publish()
}

/// Refuses a path that cannot be written, before long work is spent on its contents.
pub(crate) fn ensure_writable(path: &Path) -> Result<()> {
    Staged::write(path, |_| Ok(())).map(drop)
}

/// A finished file that waits beside its destination, and is deleted unless it is published.
/// Stage every file of a set before publishing the first.
pub(crate) struct Staged {
    temporary: TempPath,
    destination: PathBuf,
}

impl Staged {
    pub(crate) fn write(
        path: &Path,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<Self> {
        let stage = || {
            // Renaming over a link or a device would replace it.
            let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
            ensure!(
                destination.is_file() || !destination.exists(),
                "it is not a regular file"
            );
            let mut file = BufWriter::new(temporary_beside(&destination)?);
            fill(&mut file)?;
            let file = file.into_inner().map_err(|error| error.into_error())?;
            file.as_file().sync_all()?;
            Ok(Self {
                temporary: file.into_temp_path(),
                destination,
            })
        };
        stage().with_context(|| format!("cannot write {}", path.display()))
    }

    pub(crate) fn publish(self) -> Result<()> {
        self.temporary
            .persist(&self.destination)
            .map_err(|error| error.error)
            .with_context(|| format!("cannot write {}", self.destination.display()))
    }
}

fn temporary_beside(destination: &Path) -> Result<NamedTempFile> {
    let folder = match destination.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    // The umask applies, as for any new file; tempfile's default would be private.
    let permissions =
        fs::metadata(destination).map_or(Permissions::from_mode(0o666), |old| old.permissions());
    Ok(tempfile::Builder::new()
        .permissions(permissions)
        .tempfile_in(folder)?)
}

/// A bar on standard error, which shows only on a terminal and goes when it is dropped.
pub(crate) fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}")
        .expect("the template is valid");
    ProgressBar::new(length)
        .with_style(style)
        .with_finish(ProgressFinish::AndClear)
}
