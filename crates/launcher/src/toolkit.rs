//! A CANN installation in the user's cache, whose libraries are links to the emulator or to its front.

use std::env;
use std::ffi::CString;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::mem::MaybeUninit;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ascend_ops_emulator::{Release, drop_in};
use ascend_ops_io::output;

use crate::front;

/// A folder that has one of these belongs to a CANN.
const MAIN_LIBRARIES: [&str; 4] = [
    "libascendcl.so",
    "libacl_rt.so",
    "libnnopbase.so",
    "libopapi.so",
];
const OTHER_LIBRARIES: [&str; 10] = [
    "libopapi_math.so",
    "libopapi_nn.so",
    "libopapi_transformer.so",
    "libacl_op_compiler.so",
    "libacl_tdt_channel.so",
    "libge_runner.so",
    "libgraph.so",
    "libhccl.so",
    "libhcomm.so",
    // The driver's. Without the file, torch_npu's profiler does not even record the host.
    "libascend_hal.so",
];
const CUSTOM_PACKAGE: &str = "opp/vendors/emulator";
const CUSTOM_LIBRARY: &str = "libcust_opapi.so";
/// It stands in for the libraries in which a client looks for operators.
const FRONT: &str = "libascend_ops_front.so";
const OPERATOR_LIBRARIES: &str = "libopapi";
/// torch_npu refuses a toolkit without these.
const EMPTY_FOLDERS: [&str; 2] = ["runtime", "compiler"];

pub(crate) struct Toolkit {
    home: PathBuf,
}

impl Toolkit {
    /// Each step may be repeated, so runs can start at once, and a damaged cache is mended.
    ///
    /// The front has all of `functions`, also those that `library` exports, since a link editor does
    /// not look behind it for a program that names only `-lopapi`.
    pub fn link(
        library: &Path,
        release: Release,
        functions: &[&str],
        has_specs: bool,
    ) -> Result<Self> {
        let cache = cache_folder()?;
        let functions = if can_load_from(&cache) {
            functions
        } else {
            let cause = format!(
                "{} is mounted noexec; XDG_CACHE_HOME chooses another place",
                cache.display()
            );
            ensure!(!has_specs, "cannot export the specs' functions: {cause}");
            eprintln!("ascend-ops emulate: only emulated operators are exported: {cause}");
            &[]
        };
        let mut hasher = DefaultHasher::new();
        (library, functions, has_specs).hash(&mut hasher);
        let home = cache.join(format!(
            "ascend-ops/cann-{release}-{:016x}",
            hasher.finish()
        ));

        let has_front = !functions.is_empty();
        let mut files =
            Vec::from(drop_in::version_files(release).map(|(name, text)| (name, text.into())));
        if has_front {
            files.push((FRONT.into(), front::library(library, functions)?));
        }
        let front = home.join(FRONT);
        let make = || {
            for (path, to_front) in links(&home, has_front, has_specs) {
                link(if to_front { &front } else { library }, &path)?;
            }
            for name in EMPTY_FOLDERS {
                fs::create_dir_all(home.join(name))?;
            }
            write(&files, &home)
        };
        make().with_context(|| {
            format!(
                "cannot make links in {}; XDG_CACHE_HOME chooses another place",
                home.display()
            )
        })?;
        Ok(Self { home })
    }

    /// Makes this the only CANN that `command` finds, to run with or to link against.
    pub fn install(&self, command: &mut Command, custom_operators: bool) -> Result<()> {
        for variable in ["LD_LIBRARY_PATH", "LIBRARY_PATH"] {
            let inherited = env::var_os(variable).unwrap_or_default();
            let others = env::split_paths(&inherited)
                .filter(|folder| !inherited.is_empty() && !holds_cann(folder));
            let folders = env::join_paths([self.home.join("lib64")].into_iter().chain(others));
            command.env(
                variable,
                folders
                    .with_context(|| format!("{} cannot be in {variable}", self.home.display()))?,
            );
        }
        command
            .env("ASCEND_HOME_PATH", &self.home)
            .env("ASCEND_TOOLKIT_HOME", &self.home);
        command.env("ASCEND_OPP_PATH", self.home.join("opp"));
        if custom_operators {
            command.env("ASCEND_CUSTOM_OPP_PATH", self.home.join(CUSTOM_PACKAGE));
        } else {
            command.env_remove("ASCEND_CUSTOM_OPP_PATH");
        }
        // Otherwise a call on torch_npu's legacy path fails much later, and kills its task queue.
        if env::var_os("ACL_OP_INIT_MODE").is_none() {
            command.env("ACL_OP_INIT_MODE", "2");
        }
        Ok(())
    }
}

fn cache_folder() -> Result<PathBuf> {
    env::var_os("XDG_CACHE_HOME")
        .map(PathBuf::from)
        .filter(|path| path.is_absolute())
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder; set XDG_CACHE_HOME")
}

/// Each link of the installation at `home`, and whether it leads to the front.
fn links(home: &Path, has_front: bool, has_specs: bool) -> Vec<(PathBuf, bool)> {
    let lib64 = home.join("lib64");
    let mut links = Vec::new();
    for name in MAIN_LIBRARIES.into_iter().chain(OTHER_LIBRARIES) {
        let to_front = has_front && name.starts_with(OPERATOR_LIBRARIES);
        links.push((lib64.join(name), to_front));
    }
    let custom = home.join(CUSTOM_PACKAGE).join("op_api/lib");
    links.push((custom.join(CUSTOM_LIBRARY), has_specs));
    if has_specs {
        links.push((lib64.join(CUSTOM_LIBRARY), true));
    }
    links
}

/// Whether a library in `folder`, which need not exist yet, can be loaded.
fn can_load_from(folder: &Path) -> bool {
    let flags = folder.ancestors().find_map(|path| {
        let path = CString::new(path.as_os_str().as_encoded_bytes()).ok()?;
        let mut status = MaybeUninit::uninit();
        // SAFETY: the path is terminated, and success fills `status`.
        unsafe {
            let is_found = libc::statvfs(path.as_ptr(), status.as_mut_ptr()) == 0;
            is_found.then(|| status.assume_init().f_flag)
        }
    });
    flags.is_none_or(|flags| flags & libc::ST_NOEXEC == 0)
}

fn write(files: &[(String, Vec<u8>)], home: &Path) -> Result<()> {
    for (name, bytes) in files {
        let path = home.join(name);
        if !fs::read(&path).is_ok_and(|present| present == *bytes) {
            fs::create_dir_all(path.parent().unwrap_or(home))?;
            output::write(&path, bytes)?;
        }
    }
    Ok(())
}

fn link(library: &Path, path: &Path) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match symlink(library, path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            ensure!(
                fs::read_link(path).is_ok_and(|target| target == library),
                "{} is in the way",
                path.display()
            );
            Ok(())
        }
        result => Ok(result?),
    }
}

fn holds_cann(folder: &Path) -> bool {
    MAIN_LIBRARIES
        .iter()
        .chain(&[CUSTOM_LIBRARY])
        .any(|name| folder.join(name).exists())
}
