//! The next version of a regular file.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::sys;

/// Before the umask, as for any new file.
const NEW_FILE_MODE: u32 = 0o666;

/// A file that is being written beside its destination.
pub(super) struct Draft {
    file: File,
    /// A hidden name, where the file system cannot do without. Only this can outlive the process.
    name: Option<TempPath>,
    destination: PathBuf,
}

/// A file that is complete and on the disk.
pub(super) struct Replacement {
    storage: Storage,
    destination: PathBuf,
}

enum Storage {
    Unnamed(File),
    Named(TempPath),
}

impl Draft {
    pub fn create(destination: PathBuf) -> io::Result<Self> {
        let folder = folder_of(&destination)
            .ancestors()
            .find(|folder| folder.exists())
            .ok_or(ErrorKind::NotFound)?;
        let (file, name) = match create_unnamed(folder) {
            Some(file) => (file, None),
            None => {
                let named = Builder::new()
                    .permissions(Permissions::from_mode(NEW_FILE_MODE))
                    .tempfile_in(folder)?;
                let (file, name) = named.into_parts();
                (file, Some(name))
            }
        };
        if let Ok(old) = fs::metadata(&destination) {
            // Only root may give a file away, and only a member may give it to a group.
            let _ = fchown(&file, None, Some(old.gid()));
            let _ = fchown(&file, Some(old.uid()), None);
            let permissions = Permissions::from_mode(old.mode() & 0o777);
            // A file system without modes refuses any change.
            if file.metadata()?.mode() & 0o777 != permissions.mode() {
                file.set_permissions(permissions)?;
            }
        }
        Ok(Self {
            file,
            name,
            destination,
        })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    pub fn finish(self) -> io::Result<Replacement> {
        self.file.sync_all()?;
        Ok(Replacement {
            storage: self
                .name
                .map_or(Storage::Unnamed(self.file), Storage::Named),
            destination: self.destination,
        })
    }
}

/// A file that the kernel removes however the process ends. NFS has none, and a set of thousands
/// must not use up the process's descriptors.
fn create_unnamed(folder: &Path) -> Option<File> {
    let file = File::options()
        .write(true)
        .custom_flags(libc::O_TMPFILE)
        .mode(NEW_FILE_MODE)
        .open(folder)
        .ok()?;
    let can_stay_open = i64::from(file.as_raw_fd()) < sys::descriptor_limit() / 2;
    (can_stay_open && descriptor_link(&file).exists()).then_some(file)
}

impl Replacement {
    pub fn publish(self) -> io::Result<()> {
        fs::create_dir_all(folder_of(&self.destination))?;
        let name = match self.storage {
            Storage::Named(name) => name,
            Storage::Unnamed(file) => {
                let link = |name: &Path| sys::link(&descriptor_link(&file), name);
                match link(&self.destination) {
                    // A link cannot replace a file, so the new one has a hidden name for a moment.
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => Builder::new()
                        .make_in(folder_of(&self.destination), link)?
                        .into_temp_path(),
                    result => return result,
                }
            }
        };
        name.persist(&self.destination).map_err(|error| error.error)
    }
}

fn descriptor_link(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn folder_of(destination: &Path) -> &Path {
    destination
        .parent()
        .expect("a destination is a name in a folder")
}
