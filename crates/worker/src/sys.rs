//! The system calls that the standard library lacks.

use std::fs::File;
use std::io::{Error, ErrorKind, Result};
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;

/// Calls again for as long as a signal interrupts.
fn checked(mut call: impl FnMut() -> isize) -> Result<isize> {
    loop {
        match call() {
            -1 if Error::last_os_error().kind() == ErrorKind::Interrupted => {}
            -1 => return Err(Error::last_os_error()),
            result => return Ok(result),
        }
    }
}

/// A file in memory, which ends with its last descriptor or mapping.
pub(crate) fn anonymous_file() -> Result<File> {
    let name = c"ascend-ops".as_ptr();
    // SAFETY: the name is terminated. Older releases of glibc have no function for this.
    let create = || unsafe { libc::syscall(libc::SYS_memfd_create, name, libc::MFD_CLOEXEC) };
    let descriptor = checked(|| create() as isize)?;
    // SAFETY: it is new, so nothing else owns it.
    Ok(unsafe { File::from_raw_fd(descriptor as RawFd) })
}

/// Sends `file` along with one byte.
pub(crate) fn send_file(socket: &UnixStream, file: &File) -> Result<()> {
    #[repr(C)]
    struct Rights(libc::cmsghdr, RawFd);

    let mut byte = 0_u8;
    let mut data = libc::iovec {
        iov_base: (&raw mut byte).cast(),
        iov_len: 1,
    };
    // SAFETY: zeros are valid headers, and all that the message points to outlives the call.
    unsafe {
        let mut rights = Rights(std::mem::zeroed(), file.as_raw_fd());
        rights.0.cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
        rights.0.cmsg_level = libc::SOL_SOCKET;
        rights.0.cmsg_type = libc::SCM_RIGHTS;
        let mut message: libc::msghdr = std::mem::zeroed();
        message.msg_iov = &raw mut data;
        message.msg_iovlen = 1;
        message.msg_control = (&raw mut rights).cast();
        message.msg_controllen = size_of::<Rights>() as _;
        checked(|| libc::sendmsg(socket.as_raw_fd(), &message, libc::MSG_NOSIGNAL)).map(drop)
    }
}

/// Unlike `write_all`, it raises no SIGPIPE, which would end a program that is not in Rust.
pub(crate) fn send_all(socket: &UnixStream, mut bytes: &[u8]) -> Result<()> {
    while !bytes.is_empty() {
        let socket = socket.as_raw_fd();
        let start = bytes.as_ptr().cast();
        // SAFETY: the pointer and the length are a slice's.
        let send = || unsafe { libc::send(socket, start, bytes.len(), libc::MSG_NOSIGNAL) };
        bytes = &bytes[checked(send)? as usize..];
    }
    Ok(())
}

/// Whether the other end belongs to the user of this process.
pub(crate) fn is_own(socket: &UnixStream) -> bool {
    let mut size = size_of::<libc::ucred>() as libc::socklen_t;
    // SAFETY: zeros are valid credentials, and `size` is theirs.
    unsafe {
        let mut peer: libc::ucred = std::mem::zeroed();
        let socket = socket.as_raw_fd();
        let to = (&raw mut peer).cast();
        libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, to, &mut size) == 0
            && peer.uid == libc::geteuid()
    }
}

/// Waits until one of the two can be read or is closed, and says whether `stop` is not that one.
pub(crate) fn wait_for(wanted: BorrowedFd<'_>, stop: BorrowedFd<'_>) -> Result<bool> {
    let mut watched = [wanted, stop].map(|descriptor| libc::pollfd {
        fd: descriptor.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    });
    // SAFETY: the pointer and the length are an array's.
    checked(|| unsafe { libc::poll(watched.as_mut_ptr(), 2, -1) } as isize)?;
    Ok(watched[1].revents == 0)
}

/// Has `function` run when this process exits, unless a signal ends it.
pub(crate) fn at_exit(function: extern "C" fn()) {
    // SAFETY: it is a function of this library, and is run early if that is unloaded.
    unsafe { libc::atexit(function) };
}

/// `leader` is a child that has not been waited for, so its number is not yet another's.
pub(crate) fn kill_group(leader: &std::process::Child) {
    // SAFETY: it takes plain numbers.
    unsafe { libc::killpg(leader.id() as libc::pid_t, libc::SIGKILL) };
}
