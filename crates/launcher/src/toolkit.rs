//! A CANN installation in the user's cache, whose libraries are all links to the emulator.

use std::env;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use ascend_ops_emulator::{Release, drop_in};
use ascend_ops_io::output;

use crate::front;

const LIBRARIES: [&str; 12] = [
    "libascendcl.so",
    "libacl_rt.so",
    "libnnopbase.so",
    "libopapi.so",
    "libopapi_math.so",
    "libopapi_nn.so",
    "libopapi_transformer.so",
    "libacl_op_compiler.so",
    "libacl_tdt_channel.so",
    "libge_runner.so",
    "libgraph.so",
    "libhccl.so",
];
const CUSTOM_PACKAGE: &str = "opp/vendors/emulator";
const CUSTOM_LIBRARY: &str = "libcust_opapi.so";
/// It stands in for the libraries in which a client looks for operators, if specs add some.
const FRONT: &str = "libascend_ops_specs.so";
const OPERATOR_LIBRARY: &str = "libopapi.so";
/// torch_npu refuses a toolkit without these.
const EMPTY_FOLDERS: [&str; 2] = ["runtime", "compiler"];

pub(crate) struct Toolkit {
    home: PathBuf,
}

impl Toolkit {
    /// Each step may be repeated, so runs can start at once, and a damaged cache is mended. `own` is
    /// the C functions that `library` computes without exporting them.
    pub fn link(library: &Path, release: Release, own: &[&str]) -> Result<Self> {
        let cache = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|path| path.is_absolute());
        let cache = cache
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("there is no home folder; set XDG_CACHE_HOME")?;
        let mut hasher = DefaultHasher::new();
        (library, own).hash(&mut hasher);
        let home = cache.join(format!(
            "ascend-ops/cann-{release}-{:016x}",
            hasher.finish()
        ));

        let custom = home
            .join(CUSTOM_PACKAGE)
            .join("op_api/lib")
            .join(CUSTOM_LIBRARY);
        let mut links: Vec<_> = LIBRARIES.map(|name| home.join("lib64").join(name)).into();
        links.push(custom);
        let (front, has_front) = (home.join(FRONT), !own.is_empty());
        links.extend(has_front.then(|| home.join("lib64").join(CUSTOM_LIBRARY)));
        let target = |path: &Path| {
            let has_operators = path.ends_with(OPERATOR_LIBRARY) || path.ends_with(CUSTOM_LIBRARY);
            if has_front && has_operators {
                &front
            } else {
                library
            }
        };
        let mut files =
            Vec::from(drop_in::version_files(release).map(|(name, text)| (name, text.into())));
        if has_front {
            files.push((FRONT.into(), front::library(library, own)?));
        }
        let made = (links.iter())
            .try_for_each(|path| link(target(path), path))
            .and_then(|()| {
                Ok(EMPTY_FOLDERS
                    .iter()
                    .try_for_each(|name| fs::create_dir_all(home.join(name)))?)
            })
            .and_then(|()| write(&files, &home));
        made.with_context(|| {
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
        match custom_operators {
            true => command.env("ASCEND_CUSTOM_OPP_PATH", self.home.join(CUSTOM_PACKAGE)),
            false => command.env_remove("ASCEND_CUSTOM_OPP_PATH"),
        };
        // Otherwise torch_npu answers a missing operator with a legacy one, which fails much later.
        if env::var_os("ACL_OP_INIT_MODE").is_none() {
            command.env("ACL_OP_INIT_MODE", "2");
        }
        Ok(())
    }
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
    LIBRARIES[..4]
        .iter()
        .chain(&[CUSTOM_LIBRARY])
        .any(|name| folder.join(name).exists())
}
