//! The emulator as a whole process's CANN: what `ascend-ops emulate` and the shared library share.
//! The two come from one release, so none of this is a stable interface.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::aclnn::Entry;
use crate::status::Refusal;
use crate::{Builder, Emulator, Misuse, Rule, functions, slots};

/// The environment variable that holds a [`Setup`] as JSON.
pub const SETUP_VARIABLE: &str = "ASCEND_OPS_EMULATOR_SETUP";

/// What every process of a run plays, and where it reports.
#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The machine.
    pub emulator: Builder,
    /// The file that collects each [`Notice`] as a line of JSON.
    pub notices: Option<PathBuf>,
}

/// Something that the end of a run reports.
#[derive(Serialize, Deserialize)]
pub enum Notice {
    /// A broken rule.
    Misuse(String),
    /// A broken rule about cleaning up, which a program that gives up cannot be expected to keep.
    Leak(String),
    /// A call that hardware would have served.
    NotEmulated(String),
    /// A broken rule that does not decide the run.
    Warning(Rule, String),
}

/// Tells of each notice at once, since the process may not end in good order.
pub(crate) struct Notices(Option<PathBuf>);

impl Notices {
    pub fn misuse(&self, misuse: &Misuse) {
        let notice = if misuse.rule == Rule::ExecutorLeak {
            Notice::Leak
        } else {
            Notice::Misuse
        };
        self.send("misuse", &misuse.to_string(), notice);
    }

    pub fn not_emulated(&self, call: &str, what: &str) {
        self.send("lacking", &format!("{call}: {what}"), Notice::NotEmulated);
    }

    /// The end of the run prints it, once for all processes.
    pub fn warning(&self, warning: &Misuse) {
        let notice = Notice::Warning(warning.rule, warning.to_string());
        if self
            .0
            .as_deref()
            .is_none_or(|path| append(path, &notice).is_err())
        {
            let _ = writeln!(std::io::stderr(), "ascend-ops emulator: warning: {warning}");
        }
    }

    fn send(&self, label: &str, text: &str, notice: fn(String) -> Notice) {
        // A test runner may capture or close stderr; the file is what decides the run.
        let _ = writeln!(std::io::stderr(), "ascend-ops emulator: {label}: {text}");
        if let Some(Err(error)) = self
            .0
            .as_deref()
            .map(|path| append(path, &notice(text.into())))
        {
            let _ = writeln!(
                std::io::stderr(),
                "ascend-ops emulator: cannot record that: {error}"
            );
        }
    }
}

fn append(path: &Path, notice: &Notice) -> std::io::Result<()> {
    let line = serde_json::to_string(notice)? + "\n";
    File::options()
        .append(true)
        .create(true)
        .open(path)?
        .write_all(line.as_bytes())
}

/// Starts the process's emulator as the environment says, or with the defaults.
pub fn start() -> Result<Emulator, Box<dyn std::error::Error>> {
    let setup = match std::env::var_os(SETUP_VARIABLE) {
        Some(text) => serde_json::from_slice(text.as_encoded_bytes()).map_err(|error| {
            format!("{SETUP_VARIABLE} is from another release of ascend-ops: {error}")
        })?,
        None => Setup::default(),
    };
    let emulator = match std::env::var("ASCEND_RT_VISIBLE_DEVICES") {
        Ok(list) => setup.emulator.only_visible(&list).build()?,
        Err(_) => setup.emulator.build()?,
    };
    emulator.with(|state| state.rules.notices = Some(Notices(setup.notices)));
    Ok(emulator)
}

/// The slot of an emulator, which the runtime's functions take.
pub fn slot(emulator: &Emulator) -> usize {
    emulator.with(|state| state.slot)
}

/// The built-in entry point of this name.
pub fn entry(name: &str) -> Option<&'static Entry> {
    Entry::built_in().find(|entry| entry.name == name)
}

/// Every C name that some emulator has and this one lacks.
pub fn lacking(emulator: &Emulator) -> impl Iterator<Item = &'static str> {
    let operators = Entry::built_in().flat_map(|entry| [entry.phase_one_name, entry.name]);
    operators
        .chain(functions::names())
        .filter(|name| emulator.function(name).is_none())
}

/// Fails `call`, because `what` is not emulated, and gives the status.
pub fn refuse(slot: usize, call: &'static str, what: &str) -> i32 {
    let Err(status) =
        slots::enter::<std::convert::Infallible>(slot, call, |_| Err(Refusal::not_emulated(what)));
    status
}
