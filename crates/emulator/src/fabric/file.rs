//! Shared memory that has no name. It ends with the last process that holds it, however that ends.

use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{Error, ErrorKind, Result};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

use memmap2::{MmapOptions, MmapRaw};
use serde::{Deserialize, Serialize};

const LABEL: &CStr = c"ascend-ops-hccl";

/// One process's descriptor of a [`SharedFile`], through which others open it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Locator {
    pub pid: u32,
    pub descriptor: i32,
    pub inode: u64,
}

impl Locator {
    fn path(&self) -> String {
        format!("/proc/{}/fd/{}", self.pid, self.descriptor)
    }

    /// Whether the process has ended or closed the file. Its forked children make no difference.
    pub fn is_gone(&self) -> bool {
        match fs::metadata(self.path()) {
            Ok(metadata) => metadata.ino() != self.inode,
            // The descriptors of a process that nobody has reaped yet belong to root.
            Err(error) => matches!(
                error.kind(),
                ErrorKind::NotFound | ErrorKind::PermissionDenied
            ),
        }
    }

    pub fn open(&self) -> Result<SharedFile> {
        // The number may stand for any file by now, and opening some has effects.
        let target = fs::read_link(self.path())?;
        let expected = format!("/memfd:{} ", LABEL.to_string_lossy());
        if !target.to_string_lossy().starts_with(&expected) {
            return Err(ErrorKind::NotFound.into());
        }
        let file = SharedFile::of(File::options().read(true).write(true).open(self.path())?)?;
        if file.locator.inode != self.inode {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(file)
    }
}

pub(crate) struct SharedFile {
    file: File,
    pub locator: Locator,
}

impl SharedFile {
    pub fn create() -> Result<Self> {
        // SAFETY: the label is terminated.
        let descriptor = unsafe { libc::memfd_create(LABEL.as_ptr(), libc::MFD_CLOEXEC) };
        if descriptor < 0 {
            return Err(Error::last_os_error());
        }
        // SAFETY: the descriptor is new, so nothing else owns it.
        Self::of(unsafe { File::from_raw_fd(descriptor) })
    }

    fn of(file: File) -> Result<Self> {
        // In a PID namespace, `/proc` may number this process differently than `getpid` does.
        let pid = fs::read_link("/proc/self")?.to_string_lossy().parse();
        let locator = Locator {
            pid: pid.map_err(Error::other)?,
            descriptor: file.as_raw_fd(),
            inode: file.metadata()?.ino(),
        };
        Ok(Self { file, locator })
    }

    /// Maps a part, which holds zeros until it is written, and takes no memory until it is touched.
    pub fn map(&self, offset: usize, len: usize) -> Result<MmapRaw> {
        // Unlike setting the length, this cannot shrink a file that another process has just grown.
        self.allocate(0, offset + len - 1, 1)?;
        MmapOptions::new()
            .offset(offset as u64)
            .len(len)
            .map_raw(&self.file)
    }

    /// Gives back the memory of a part.
    pub fn discard(&self, offset: usize, len: usize) -> Result<()> {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        self.allocate(mode, offset, len)
    }

    fn allocate(&self, mode: i32, offset: usize, len: usize) -> Result<()> {
        let descriptor = self.file.as_raw_fd();
        // SAFETY: the call takes no pointer.
        while unsafe { libc::fallocate(descriptor, mode, offset as i64, len as i64) } != 0 {
            let error = Error::last_os_error();
            if error.kind() != ErrorKind::Interrupted {
                return Err(error);
            }
        }
        Ok(())
    }
}
