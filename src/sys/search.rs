//! Where CANN's libraries lie, in the 8.x and 9.x layouts.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

const DEFAULT_HOMES: [&str; 2] = [
    "/usr/local/Ascend/cann",
    "/usr/local/Ascend/ascend-toolkit/latest",
];

/// The runtime. 9.x may lack the first name, and 8.x lacks the second.
pub(super) const RUNTIME: [&str; 2] = ["libascendcl.so", "libacl_rt.so"];
/// Descriptors and executors.
pub(super) const DESCRIPTORS: &str = "libnnopbase.so";
/// The collectives.
pub(super) const HCCL: &str = "libhccl.so";
/// The communicators, in releases that keep them apart from the collectives.
pub(super) const HCCL_BASE: &str = "libhcomm.so";
/// The operators of 9.x, in the order in which CANN itself prefers them.
pub(super) const SPLIT_OPERATORS: [&str; 6] = [
    "libopapi_math.so",
    "libopapi_nn.so",
    "libopapi_cv.so",
    "libopapi_transformer.so",
    "libopapi_oam.so",
    LEGACY_OPERATORS,
];
const LEGACY_OPERATORS: &str = "libopapi_legacy.so";
/// The operators of 8.x. The first also exists in 9.x, but must not be loaded beside the others.
pub(super) const UNSPLIT_OPERATORS: [&str; 7] = [
    "libopapi.so",
    "libaclnn_ops_infer.so",
    "libaclnn_ops_train.so",
    "libaclnn_math.so",
    "libaclnn_sparse.so",
    "libaclnn_fft.so",
    "libaclnn_rand.so",
];

/// Where to look for CANN. The default names no place, as if no variable were set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchPaths {
    /// The toolkit's root, which holds `lib64`. If it is given, no other toolkit is used.
    /// Otherwise the system's library path is tried, and then the installer's default roots.
    pub home: Option<PathBuf>,
    /// The folder of operator packages, which is `opp` in the root unless given.
    pub opp: Option<PathBuf>,
    /// Custom operator packages, each with `op_api/lib/libcust_opapi.so`. The earliest wins.
    pub custom_packages: Vec<PathBuf>,
}

impl SearchPaths {
    /// Reads `ASCEND_HOME_PATH` (else `ASCEND_TOOLKIT_HOME`), `ASCEND_OPP_PATH` and
    /// `ASCEND_CUSTOM_OPP_PATH`.
    pub fn from_env() -> Self {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let home = variable("ASCEND_HOME_PATH").or_else(|| variable("ASCEND_TOOLKIT_HOME"));
        let custom = variable("ASCEND_CUSTOM_OPP_PATH").unwrap_or_default();
        Self {
            home: home.map(PathBuf::from),
            opp: variable("ASCEND_OPP_PATH").map(PathBuf::from),
            custom_packages: env::split_paths(&custom)
                .filter(|package| !package.as_os_str().is_empty())
                .collect(),
        }
    }

    /// The roots to try in turn, where `None` stands for the system's library path.
    pub(super) fn homes(&self) -> Vec<Option<&Path>> {
        match &self.home {
            Some(home) => vec![Some(home)],
            None => {
                let defaults = DEFAULT_HOMES.map(|home| Some(Path::new(home)));
                [None].into_iter().chain(defaults).collect()
            }
        }
    }

    pub(super) fn opp(&self, home: Option<&Path>) -> Option<PathBuf> {
        self.opp.clone().or_else(|| Some(home?.join("opp")))
    }

    /// The libraries of custom packages: those named here, then those installed under `opp`.
    pub(super) fn custom_libraries(&self, home: Option<&Path>) -> Vec<PathBuf> {
        let installed = self
            .opp(home)
            .map(|opp| installed_packages(&opp.join("vendors")));
        let mut libraries = Vec::new();
        for package in self
            .custom_packages
            .iter()
            .chain(installed.iter().flatten())
        {
            let library = package.join("op_api/lib/libcust_opapi.so");
            if !libraries.contains(&library) {
                libraries.push(library);
            }
        }
        libraries
    }
}

/// The packages that `config.ini` lists. Without the file, none are installed.
fn installed_packages(vendors: &Path) -> Vec<PathBuf> {
    let config = fs::read(vendors.join("config.ini")).unwrap_or_default();
    let config = String::from_utf8_lossy(&config);
    let settings = config.trim_start_matches('\u{feff}').lines();
    settings
        .filter_map(|line| line.split_once('='))
        .filter(|(key, _)| key.trim().eq_ignore_ascii_case("load_priority"))
        .flat_map(|(_, names)| names.split(',').map(str::trim))
        .filter(|name| !name.is_empty())
        .map(|name| vendors.join(name))
        .collect()
}

/// Where 8.x keeps the files that its `lib64` links to.
pub(super) fn built_in_operators(opp: &Path) -> PathBuf {
    opp.join("built-in/op_impl/ai_core/tbe/op_api/lib/linux")
        .join(env::consts::ARCH)
}

/// The known split libraries, with any others in `folder` just ahead of the legacy one.
pub(super) fn split_operators(folder: Option<&Path>) -> Vec<String> {
    let files = folder.and_then(|folder| fs::read_dir(folder).ok());
    let mut others: Vec<_> = files
        .into_iter()
        .flatten()
        .filter_map(|file| file.ok()?.file_name().into_string().ok())
        .filter(|name| name.starts_with("libopapi_") && name.ends_with(".so"))
        .filter(|name| !SPLIT_OPERATORS.contains(&name.as_str()))
        .collect();
    others.sort();
    let mut names: Vec<_> = SPLIT_OPERATORS
        .map(String::from)
        .into_iter()
        .chain(others)
        .collect();
    names.sort_by_key(|name| name == LEGACY_OPERATORS);
    names
}
