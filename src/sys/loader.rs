//! Loading an installed CANN.

use std::error::Error as _;
use std::ffi::{CStr, OsStr, c_void};
use std::fs;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use super::search::{self, DESCRIPTORS, HCCL, HCCL_BASE, RUNTIME, UNSPLIT_OPERATORS};
use super::{Resolver, SearchPaths};
use crate::{Error, Result};

/// The libraries of an installed CANN: custom packages, built-in operators, then the runtime.
pub(crate) struct Toolkit(Vec<Library>);

impl Toolkit {
    pub(crate) fn load(paths: &SearchPaths) -> Result<Self> {
        let mut searched = Vec::new();
        for home in paths.homes() {
            for name in RUNTIME {
                let path = home.map_or(name.into(), |home| home.join("lib64").join(name));
                let runtime = Library::open_runtime(path);
                match runtime.handle {
                    Ok(_) => return Ok(Self::around(runtime, home, paths)),
                    Err(_) => searched.push(runtime.describe()),
                }
            }
        }
        Err(Error::CannNotFound { searched })
    }

    /// Libraries are loaded after those that they depend on, which is the reverse of their rank.
    fn around(runtime: Library, home: Option<&Path>, paths: &SearchPaths) -> Self {
        let beside = runtime.path.parent();
        let built_in = paths.opp(home).map(|opp| search::built_in_operators(&opp));
        let open = |name: &str| {
            let files = [beside, built_in.as_deref()].into_iter().flatten();
            match files
                .map(|folder| folder.join(name))
                .find(|file| file.exists())
            {
                Some(file) => Some(Library::open(file)),
                None if home.is_some() => None,
                None => Some(Library::open(name.into())).filter(|found| found.handle.is_ok()),
            }
        };
        let descriptors = open(DESCRIPTORS);
        let split = search::split_operators(beside);
        let mut operators: Vec<_> = split.iter().filter_map(|name| open(name)).collect();
        let unsplit = UNSPLIT_OPERATORS
            .iter()
            .skip(usize::from(!operators.is_empty()));
        operators.extend(unsplit.filter_map(|name| open(name)));
        let custom = paths
            .custom_libraries(home)
            .into_iter()
            .map(Library::open_custom);
        Self(
            custom
                .chain(operators)
                .chain(descriptors)
                .chain([runtime])
                .collect(),
        )
    }
}

// SAFETY: these are CANN's libraries, and they are never unloaded.
unsafe impl Resolver for Toolkit {
    fn libraries(&self) -> Vec<String> {
        self.0.iter().map(Library::describe).collect()
    }

    fn symbol(&self, library: usize, name: &CStr) -> Option<NonNull<c_void>> {
        self.0.get(library)?.symbol(name)
    }

    /// Only those beside the runtime, since another release's would not work with it.
    fn load_hccl(&self) -> Option<Box<dyn Resolver>> {
        let beside = |name| Some(self.0.last()?.path.with_file_name(name));
        let base = beside(HCCL_BASE).filter(|file| file.exists());
        let files = base.into_iter().chain(beside(HCCL));
        Some(Box::new(Self(files.map(Library::open).collect())))
    }
}

struct Library {
    path: PathBuf,
    /// Never closed, as CANN's libraries own threads. One that failed stays listed, with why.
    handle: Result<ManuallyDrop<libloading::Library>, String>,
    /// For a custom package: the file that a symbol must come from. A lookup also finds what the
    /// package links to, which would hide the packages after it.
    only_from: Option<PathBuf>,
}

impl Library {
    fn open(path: PathBuf) -> Self {
        // SAFETY: whoever names a folder as CANN's vouches for the initialisers in it.
        let handle = unsafe { libloading::Library::new(&path) };
        let reason = |error: libloading::Error| {
            let text = error
                .source()
                .map_or_else(|| error.to_string(), ToString::to_string);
            let own_name = format!("{}: ", path.display());
            text.strip_prefix(&own_name).unwrap_or(&text).to_owned()
        };
        Self {
            handle: handle.map(ManuallyDrop::new).map_err(reason),
            only_from: None,
            path,
        }
    }

    fn refused(path: PathBuf, reason: &str) -> Self {
        Self {
            path,
            handle: Err(reason.into()),
            only_from: None,
        }
    }

    fn open_runtime(path: PathBuf) -> Self {
        let mut library = Self::open(path);
        if library.handle.is_err() {
            return library;
        }
        let Some(file) = library.symbol(c"aclInit").and_then(defining_file) else {
            return Self::refused(library.path, "it has no aclInit");
        };
        // Without a driver, CANN's script puts these on the library path.
        if file.iter().any(|folder| folder == "devlib") {
            return Self::refused(file, "it is a stub that only serves for linking");
        }
        if library.path.parent() == Some(Path::new("")) {
            library.path = file;
        }
        library
    }

    fn open_custom(path: PathBuf) -> Self {
        // SAFETY: `geteuid` takes no arguments and cannot fail.
        let trusted = [0, unsafe { libc::geteuid() }];
        if fs::metadata(&path).is_ok_and(|file| !trusted.contains(&file.uid())) {
            return Self::refused(path, "it belongs to neither this user nor root");
        }
        Self {
            only_from: fs::canonicalize(&path).ok(),
            ..Self::open(path)
        }
    }

    fn symbol(&self, name: &CStr) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address.
        let address = unsafe { self.handle.as_ref().ok()?.get::<*mut c_void>(name) };
        NonNull::new(*address.ok()?).filter(|&address| {
            let file = || fs::canonicalize(defining_file(address)?).ok();
            self.only_from.is_none() || self.only_from == file()
        })
    }

    fn describe(&self) -> String {
        match &self.handle {
            Ok(_) => self.path.display().to_string(),
            Err(reason) => format!("{} (not loaded: {reason})", self.path.display()),
        }
    }
}

/// The loaded file that holds `address`.
fn defining_file(address: NonNull<c_void>) -> Option<PathBuf> {
    let mut info = MaybeUninit::uninit();
    // SAFETY: on success `info` is filled, and its name is a C string of a library that stays.
    let name = unsafe {
        (libc::dladdr(address.as_ptr(), info.as_mut_ptr()) != 0)
            .then(|| CStr::from_ptr(info.assume_init().dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}
