//! How a process tells what happened: on stderr, to the run's inbox, and to a test runner's journal.

use std::fs::OpenOptions;
use std::io::{self, Write};

use crate::inbox::{InboxAddress, Notice};
use crate::misuse::{Misuse, Rule};

/// The exit status that stands for misuse.
pub const MISUSE_STATUS: u8 = 86;
/// Names a file that gets each [`Notice`] of the process, as a line of JSON. It is read at each notice.
pub const JOURNAL_VARIABLE: &str = "ASCEND_OPS_EMULATOR_JOURNAL";
/// Short enough for a datagram, however JSON spells it.
const MAX_TEXT_CHARS: usize = 4096;

/// Tells of each notice at once, since the process may not end in good order.
pub(crate) struct Notices(pub Option<InboxAddress>);

impl Notices {
    /// A test runner may capture or close stderr, so the inbox is what decides the run. A process
    /// that cannot reach it ends here, since nothing else would keep the run from passing.
    pub fn misuse(&self, misuse: &Misuse) {
        print("misuse", misuse);
        let notice = match misuse.rule {
            Rule::ExecutorLeak => Notice::Leak(shortened(misuse)),
            _ => Notice::Misuse(shortened(misuse)),
        };
        journal(&notice);
        if let Some(inbox) = &self.0
            && let Err(error) = inbox.send(Some(&notice))
        {
            print("cannot record that, so this process ends", error);
            // SAFETY: `_exit` has no precondition. Unlike `exit`, it runs none of the program's
            // code, which could call into the locked emulator.
            unsafe { libc::_exit(MISUSE_STATUS.into()) }
        }
    }

    pub fn not_emulated(&self, call: &str, what: &str) {
        let text = format!("{call}: {what}");
        print("lacking", &text);
        self.deliver(&Notice::NotEmulated(shortened(text)));
    }

    /// The summary has no room for the traceback, between the first line and the last.
    pub fn reference_failed(&self, call: &str, message: &str) {
        let text = format!("{call}: {message}");
        print("error", &text);
        let mut lines = text.lines();
        let ends = Vec::from_iter(lines.next().into_iter().chain(lines.next_back()));
        self.deliver(&Notice::ReferenceFailed(shortened(ends.join(": "))));
    }

    /// It is printed, and does not decide the run.
    pub fn error(&self, call: &str, message: &str) {
        print("error", format_args!("{call}: {message}"));
    }

    /// The end of the run prints it, once for all processes.
    pub fn warning(&self, warning: &Misuse) {
        if !self.deliver(&Notice::Warning(warning.rule, shortened(warning))) {
            print("warning", warning);
        }
    }

    /// torch_npu has its own warning, so nothing is printed.
    pub fn cpu_fallback(&self, operator: &str) {
        self.deliver(&Notice::CpuFallback(shortened(operator)));
    }

    pub fn dead_queue(&self, call: &str, message: &str) {
        let text = format!("{call}: {}", message.lines().next().unwrap_or_default());
        let label = "torch_npu's task queue has died, and drops all later work";
        print(label, &text);
        self.deliver(&Notice::DeadQueue(shortened(text)));
    }

    fn deliver(&self, notice: &Notice) -> bool {
        journal(notice);
        self.0
            .as_ref()
            .is_some_and(|inbox| inbox.send(Some(notice)).is_ok())
    }
}

/// The inbox decides the run, so a journal that cannot be written is passed over.
fn journal(notice: &Notice) {
    if let Some(path) = std::env::var_os(JOURNAL_VARIABLE)
        && let Ok(mut file) = OpenOptions::new().append(true).open(path)
        && let Ok(line) = serde_json::to_string(notice)
    {
        let _ = file.write_all((line + "\n").as_bytes());
    }
}

fn shortened(text: impl ToString) -> String {
    text.to_string().chars().take(MAX_TEXT_CHARS).collect()
}

fn print(label: &str, text: impl std::fmt::Display) {
    // One write, so that the lines of several processes never mix.
    let line = format!("ascend-ops emulator: {label}: {text}\n");
    let _ = io::stderr().write_all(line.as_bytes());
}
