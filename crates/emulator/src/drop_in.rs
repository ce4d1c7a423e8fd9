//! The emulator as a whole process's CANN: what `ascend-ops emulate` and the shared library share.
//! The two come from one release, so none of this is a stable interface.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_void};

use serde::{Deserialize, Serialize};

use crate::builder::Builder;
use crate::emulator::Emulator;
use crate::entry_point::Package;
pub use crate::inbox::{Inbox, InboxAddress, Notice};
use crate::notices::Notices;
pub use crate::notices::{JOURNAL_VARIABLE, MISUSE_STATUS};
use crate::release::Release;
use crate::status::Refusal;
use crate::{built_in, functions, max_workspace, shipped, slots, stubs};

/// The environment variable that holds a [`Setup`] as JSON.
pub const SETUP_VARIABLE: &str = "ASCEND_OPS_EMULATOR_SETUP";

/// A symbol that the shared library exports and no real CANN does.
pub const MARKER: &CStr = c"ascend_ops_is_emulator";

/// What every process of a run emulates, and where it reports.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The machine.
    pub emulator: Builder,
    /// Where each [`Notice`] goes.
    pub inbox: Option<InboxAddress>,
}

/// Starts the process's emulator as the environment says, or with the defaults.
pub fn start(packages: &[Package]) -> Result<Emulator, Box<dyn std::error::Error>> {
    let setup = match std::env::var_os(SETUP_VARIABLE) {
        Some(text) => serde_json::from_slice(text.as_encoded_bytes()).map_err(|error| {
            format!("{SETUP_VARIABLE} is from another release of ascend-ops: {error}")
        })?,
        None => Setup::default(),
    };
    let builder = packages
        .iter()
        .copied()
        .fold(setup.emulator, Builder::custom_package);
    let emulator = match std::env::var("ASCEND_RT_VISIBLE_DEVICES") {
        Ok(list) => builder.only_visible(&list).build()?,
        Err(_) => builder.build()?,
    };
    emulator.with(|state| state.rules.notices = Some(Notices(setup.inbox)));
    Ok(emulator)
}

/// The slot of an emulator, which [`refuse`] takes.
pub fn slot(emulator: &Emulator) -> usize {
    emulator.with(|state| state.slot)
}

/// The address of a C function even if the played CANN lacks it, for a program that was bound to
/// the name before the library could withdraw it.
pub fn any_function(emulator: &Emulator, name: &str) -> Option<*const c_void> {
    let name = max_workspace::first_phase_of(name).unwrap_or(name);
    emulator.with(|state| {
        let mut entries = state.settings.packaged().chain(built_in::named(name));
        let operator = entries.find_map(|entry| entry.function(name));
        operator.or_else(|| Some(functions::find(state.slot, name)?.0))
    })
}

/// Every C function that a client is to find: those that the emulator has, and those of the
/// operators that the played release ships and no spec serves. Hidden ones are left out.
pub fn exported_functions(emulator: &Emulator) -> BTreeSet<&'static str> {
    let settings = emulator.with(|state| state.settings.clone());
    let served = settings
        .packaged()
        .chain(built_in::all())
        .flat_map(|it| [it.phase_one_name, it.name])
        .chain(functions::names())
        .chain(max_workspace::names())
        .filter(|name| emulator.function(name).is_some());
    let unserved = shipped::all()
        .filter(|it| it.since <= settings.release && built_in::named(it.name).is_none())
        .flat_map(|it| it.functions())
        .filter(|name| !settings.hides(name));
    served.chain(unserved).collect()
}

/// Whether some release ships this C function, as a phase or a helper of an operator.
pub fn is_shipped(name: &str) -> bool {
    shipped::named(name).is_some()
}

/// A stand-in for a C function that [is shipped](is_shipped), which fails as not emulated.
pub fn refusing_function(name: &str) -> Option<*const c_void> {
    stubs::refusing(shipped::named(name)?, name)
}

/// The files by which an installation tells its release: each path under its root, and its text.
pub fn version_files(release: Release) -> [(String, String); 2] {
    let version = release.version().to_string_lossy();
    let arch = std::env::consts::ARCH;
    let toolkit = (
        format!("{arch}-linux/ascend_toolkit_install.info"),
        format!("package_name=Ascend-cann-toolkit\nversion={version}\narch={arch}\nos=linux\n"),
    );
    let runtime = match release {
        // Its parts are numbered apart from the release.
        Release::V8_1 => (
            "runtime/version.info".into(),
            format!("Version=7.7.0.1.238\nversion_dir={version}\n"),
        ),
        _ => (
            "share/info/runtime/version.info".into(),
            format!("Version={version}\nversion_dir=cann\n"),
        ),
    };
    [toolkit, runtime]
}

/// Fails `call`, because `what` is not emulated, and gives the status.
pub fn refuse(slot: usize, call: &'static str, what: &str) -> i32 {
    let Err(status) =
        slots::enter::<std::convert::Infallible>(slot, call, |_| Err(Refusal::not_emulated(what)));
    status
}

/// Reports that a client gave up on `call`, because `what` is not emulated.
pub fn report_not_emulated(slot: usize, call: &str, what: &str) {
    let message = Refusal::not_emulated(what).message;
    notify(slot, |notices| notices.not_emulated(call, &message));
}

/// Reports that torch_npu has no kernel of its own for `operator`.
pub fn report_cpu_fallback(slot: usize, operator: &str) {
    notify(slot, |notices| notices.cpu_fallback(operator));
}

fn notify(slot: usize, send: impl FnOnce(&Notices)) {
    slots::with(slot, |state| state.rules.notices.as_ref().map(send));
}
