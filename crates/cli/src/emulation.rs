//! The flags that set up the emulator.

use ascend_ops_emulator::{Builder, Emulator, Release};

use crate::CommandLine;

#[derive(clap::Args)]
pub(crate) struct EmulatorFlags {
    /// On the emulator: install the operators that only a custom operator package has
    #[arg(long)]
    custom_operators: bool,
    /// On the emulator: the CANN release to play: 8.1, 8.5, 9.0, 9.1 or 9.2 [default: 9.2]
    #[arg(long, value_name = "RELEASE")]
    cann: Option<Release>,
}

impl EmulatorFlags {
    /// The flags again, each after a space, for a command that repeats the run.
    pub fn as_flags(&self) -> String {
        let mut flags = String::new();
        if self.custom_operators {
            flags += " --custom-operators";
        }
        if let Some(release) = self.cann {
            flags += &format!(" --cann {release}");
        }
        flags
    }

    /// The emulator that the flags describe, with the command's own packages and specs installed.
    pub fn builder(&self, command: &CommandLine) -> Builder {
        let builder = Emulator::builder()
            .custom_operators(self.custom_operators)
            .release(self.cann.unwrap_or_default());
        let packages = command.packages.iter().copied();
        let builder = packages.fold(builder, Builder::custom_package);
        command.loaded.paths.iter().fold(builder, Builder::spec)
    }
}
