//! One run of a program.

use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use ascend_ops_emulator::drop_in::{self, Inbox, JOURNAL_VARIABLE, SETUP_VARIABLE, Setup};
use ascend_ops_emulator::{Builder, Release};
use ascend_ops_worker::{ADDRESS_VARIABLE, Supervisor};

use crate::findings::Findings;
use crate::toolkit::Toolkit;
use crate::{child, library, trace};

/// The CANN that a program is to find.
pub struct Launch {
    /// The machine. The fields below also shape the installation, and override its settings.
    pub emulator: Builder,
    /// The release to play.
    pub release: Release,
    /// Whether a custom operator package is installed.
    pub custom_operators: bool,
    /// Files and folders of specs, whose operators are added.
    pub specs: Vec<PathBuf>,
    /// The C functions to leave out.
    pub hide: Vec<String>,
    /// The file for each aclnn call. Only an earlier trace is replaced.
    pub trace: Option<PathBuf>,
    /// The emulator's shared library, if not the usual one.
    pub library: Option<PathBuf>,
}

impl Launch {
    /// Runs `command` to its end. Gives its status as a shell does, and what the emulator saw.
    pub fn run(self, mut command: Command) -> Result<(u8, Findings)> {
        let mut builder = self
            .emulator
            .release(self.release)
            .custom_operators(self.custom_operators);
        let has_specs = !self.specs.is_empty();
        for path in self.specs {
            // Each process reads them, wherever it has moved to.
            let full = path::absolute(&path);
            builder = builder.spec(full.with_context(|| format!("cannot read {path:?}"))?);
        }
        let complete = builder
            .clone()
            .release(Release::default())
            .custom_operators(true)
            .build()?;
        for symbol in self.hide {
            if complete.function(&symbol).is_none() && !drop_in::is_shipped(&symbol) {
                bail!("cannot hide `{symbol}`: the emulator has no such function");
            }
            builder = builder.hide(symbol);
        }
        // The same machine as the command's, to know what that has.
        let machine = builder.clone().build()?;
        let functions = Vec::from_iter(drop_in::exported_functions(&machine));
        let library = library::find(self.library)?;
        let toolkit = Toolkit::link(&library, self.release, &functions, has_specs)?;
        if let Some(path) = self.trace {
            builder = builder.trace(trace::start(&path)?);
        }

        let inbox = Inbox::open().context("cannot open a socket for the emulator's reports")?;
        let setup = Setup {
            emulator: builder,
            inbox: Some(inbox.address()),
        };
        command.env(SETUP_VARIABLE, serde_json::to_string(&setup)?);
        // A test that starts a run of its own judges that run itself.
        command.env_remove(JOURNAL_VARIABLE);
        toolkit.install(&mut command, self.custom_operators || has_specs)?;
        let worker = Supervisor::start(Some(command.get_program()))
            .context("cannot open a socket for the Python worker")?;
        command.env(ADDRESS_VARIABLE, worker.address());
        let mut findings = Findings::default();
        let status = inbox
            .collect(|notice| findings.add(notice), || child::run(&mut command))
            .context("cannot receive the emulator's reports")?
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        Ok((status, findings))
    }
}
