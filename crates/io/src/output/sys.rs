//! The system calls that the standard library lacks.

use std::ffi::{CString, c_int};
use std::fs::File;
use std::io;
use std::os::fd::{FromRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use libc::AT_FDCWD;

pub(super) fn check_write_access(path: &Path) -> io::Result<()> {
    let path = c_path(path)?;
    // SAFETY: the path is a C string that outlives the call.
    checked(unsafe { libc::access(path.as_ptr(), libc::W_OK) }).map(drop)
}

/// Gives another name to the file that the symbolic link `source` leads to.
pub(super) fn link(source: &Path, name: &Path) -> io::Result<()> {
    let source = c_path(source)?;
    let name = c_path(name)?;
    let flags = libc::AT_SYMLINK_FOLLOW;
    // SAFETY: both paths are C strings that outlive the call.
    checked(unsafe { libc::linkat(AT_FDCWD, source.as_ptr(), AT_FDCWD, name.as_ptr(), flags) })
        .map(drop)
}

pub(super) fn duplicate(descriptor: RawFd) -> io::Result<File> {
    // SAFETY: the call touches no memory, and fails for a descriptor that is not open.
    let copy = checked(unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 0) })?;
    // SAFETY: the copy is open, and nothing else owns it.
    Ok(unsafe { File::from_raw_fd(copy) })
}

pub(super) fn descriptor_limit() -> i64 {
    // SAFETY: the call takes and returns plain numbers.
    unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }
}

fn c_path(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}
