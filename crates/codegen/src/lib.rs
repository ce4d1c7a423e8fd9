//! Turns operator specs into aclnn bindings, checks and documented Rust wrappers.
//!
//! In `build.rs`:
//!
//! ```no_run
//! fn main() -> Result<(), ascend_ops_codegen::Error> {
//!     ascend_ops_codegen::Specs::read("op_specs")?.generate()
//! }
//! ```
//!
//! and at the root of the crate, `ascend_ops::include_ops!();`. Use the same version of this crate as of `ascend-ops`.

mod emit;
#[cfg(feature = "bindgen")]
#[doc(hidden)]
pub mod headers;

use std::fs;
use std::path::{Path, PathBuf};

pub use ascend_ops_spec::Error;
use ascend_ops_spec::model;
use emit::Module;

/// The checked specs of one folder.
#[derive(Debug)]
pub struct Specs {
    folder: PathBuf,
    specs: Vec<model::Spec>,
    /// Only `ascend-ops` itself has any.
    core: Vec<model::Spec>,
}

impl Specs {
    /// Reads and checks every `.yaml` or `.yml` file in `folder`.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the folder cannot be read or holds no spec. [`Error::Spec`], with the place,
    /// for the first mistake in a spec, or for one whose reference is in Python.
    pub fn read(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        Ok(Self {
            folder: folder.to_owned(),
            specs: refuse_python(ascend_ops_spec::read_folder(folder)?)?,
            core: Vec::new(),
        })
    }

    /// Adds the core operators, whose groups are the folders in `aten`.
    #[doc(hidden)]
    pub fn with_core_operators(self) -> Result<Self, Error> {
        let core = refuse_python(ascend_ops_spec::read_groups(&self.folder.join("aten"))?)?;
        Ok(Self { core, ..self })
    }

    /// From a build script: writes the code that `ascend_ops::include_ops!` includes.
    ///
    /// If the calling crate has a feature `bindgen = ["ascend-ops/bindgen"]` and it is on, each C
    /// signature is first compared with CANN's headers.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] outside a build script, or if the code cannot be written. [`Error::Headers`] if
    /// the headers are not found, or disagree with a spec.
    pub fn generate(&self) -> Result<(), Error> {
        self.generate_with_runtime(None)
    }

    /// For `ascend-ops` itself, whose `bindgen` check also covers a C header and its bindings.
    #[doc(hidden)]
    #[cfg_attr(not(feature = "bindgen"), allow(unused_variables))]
    pub fn generate_with_runtime(&self, runtime: Option<(&Path, &Path)>) -> Result<(), Error> {
        println!("cargo::rerun-if-changed={}", self.folder.display());
        let missing = || {
            Error::io("OUT_DIR")(std::io::Error::other(
                "it is not set; call this from a build script",
            ))
        };
        let folder =
            PathBuf::from(std::env::var_os("OUT_DIR").ok_or_else(missing)?).join("ascend_ops");
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let specs = &self.specs;
        for warning in specs.iter().flat_map(model::Spec::warnings) {
            println!("cargo::warning={}", warning.to_string().replace('\n', " "));
        }
        #[cfg(feature = "bindgen")]
        let specs = &match std::env::var_os("CARGO_FEATURE_BINDGEN") {
            Some(_) => headers::check_build(self, runtime, &folder)?.confirm(specs),
            None => specs.clone(),
        };
        write(&folder, specs, Module::Ops)?;
        if !self.core.is_empty() {
            write(&folder.join("aten"), &self.core, Module::Aten)?;
        }
        Ok(())
    }

    #[doc(hidden)]
    pub fn models(&self) -> &[model::Spec] {
        &self.specs
    }
}

fn refuse_python(specs: Vec<model::Spec>) -> Result<Vec<model::Spec>, Error> {
    let message = "expected a reference in Rust; a spec with one in Python is loaded at run time";
    match specs.iter().find(|spec| spec.python().is_some()) {
        Some(spec) => Err(spec.name_at.fault(message).in_file(&spec.file)),
        None => Ok(specs),
    }
}

fn write(folder: &Path, specs: &[model::Spec], module: Module) -> Result<(), Error> {
    fs::create_dir_all(folder.join("ops")).map_err(Error::io(folder))?;
    for (name, text) in emit::files(specs, module) {
        let file = folder.join(name);
        fs::write(&file, text).map_err(Error::io(file))?;
    }
    Ok(())
}
