//! What a path leads to.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{self, Component, Path, PathBuf};

use super::sys;

/// Linux's own limit.
const MAX_LINKS: usize = 40;

pub(super) enum Target {
    /// A regular file, or a free name for one, with no link left in the path.
    File(PathBuf),
    Stream(Stream),
}

pub(super) enum Stream {
    /// A descriptor of this process.
    Descriptor(RawFd),
    /// A pipe, a device, or a descriptor of another process.
    Path(PathBuf),
}

impl Target {
    /// Follows `path`, and refuses what must not be written. It opens nothing, since the reader of
    /// a pipe would take that for the end.
    pub fn of(path: &Path) -> io::Result<Self> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            path = in_real_folder(&path)?;
            let metadata = match fs::symlink_metadata(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::File(path)),
                result => result?,
            };
            if metadata.is_dir() {
                return Err(io::Error::other("it is a folder"));
            }
            // Root passes the test of access whatever the mode. A descriptor's link has the mode
            // in which it was opened.
            if metadata.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            if let Some(stream) = Stream::of_descriptor(&path) {
                return Ok(Self::Stream(stream));
            }
            if metadata.is_symlink() {
                path = path.with_file_name(fs::read_link(&path)?);
                continue;
            }
            sys::check_write_access(&path)?;
            return Ok(if metadata.is_file() {
                Self::File(path)
            } else {
                Self::Stream(Stream::Path(path))
            });
        }
        Err(io::Error::from_raw_os_error(libc::ELOOP))
    }

    /// Like [`of`](Self::of), but the folder need not exist yet.
    pub fn in_future_folder(path: &Path) -> io::Result<Self> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Self::of(path);
        };
        let folder = resolve(&Path::new(".").join(folder))?;
        if folder.try_exists()? {
            return Self::of(&folder.join(name));
        }
        Ok(Self::File(folder.join(name)))
    }
}

/// Resolves all of a path but its last name.
fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    let spelled = path.as_os_str().as_bytes();
    let name = path
        .file_name()
        .filter(|name| spelled.ends_with(name.as_bytes()))
        .ok_or_else(|| io::Error::other("it names a folder"))?;
    let folder = match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    };
    if !folder.is_dir() {
        let problem = format!("there is no folder {}", folder.display());
        return Err(io::Error::other(problem));
    }
    Ok(folder.canonicalize()?.join(name))
}

impl Stream {
    /// Recognises `/proc/PID/fd/N` and `/proc/PID/task/TID/fd/N`.
    fn of_descriptor(path: &Path) -> Option<Self> {
        let in_proc = path.strip_prefix("/proc").ok()?;
        if !in_proc.parent()?.ends_with("fd") {
            return None;
        }
        let number = in_proc.file_name()?.to_str()?.parse().ok()?;
        let is_own = fs::read_link("/proc/self").is_ok_and(|pid| in_proc.starts_with(pid));
        Some(if is_own {
            Self::Descriptor(number)
        } else {
            Self::Path(path.to_owned())
        })
    }

    pub fn open(&self) -> io::Result<File> {
        match self {
            // Opening it anew would not share its position, and fails for a socket.
            Self::Descriptor(number) => sys::duplicate(*number),
            Self::Path(path) => File::options().append(true).open(path),
        }
    }
}

/// What two spellings of one file have in common.
#[derive(PartialEq)]
pub(super) enum Identity {
    Existing { device: u64, inode: u64 },
    Future(PathBuf),
}

impl Identity {
    pub fn of(path: &Path) -> Self {
        let existing = |path: &Path| {
            fs::metadata(path).map(|metadata| Self::Existing {
                device: metadata.dev(),
                inode: metadata.ino(),
            })
        };
        existing(path).unwrap_or_else(|_| {
            let resolved = resolve(path).unwrap_or_else(|_| path.to_owned());
            existing(&resolved).unwrap_or(Self::Future(resolved))
        })
    }
}

/// Where a path will lead once the folders that it lacks have been made.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut links_left = MAX_LINKS;
    Ok(follow(&path::absolute(path)?, &mut links_left))
}

fn follow(path: &Path, links_left: &mut usize) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if *links_left > 0
            && let Ok(link) = fs::read_link(&resolved)
        {
            *links_left -= 1;
            resolved = follow(&resolved.with_file_name(link), links_left);
        }
    }
    resolved
}
