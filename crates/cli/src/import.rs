//! `ascend-ops import`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use ascend_ops_import::{Import, Imported};

use crate::Exit;
use crate::output::say;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// op-plugin's `op_plugin_functions.yaml`, or some of its entries.
    file: PathBuf,
    /// The folder for the specs. It is made if it is missing.
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Import only this operator, with its overloads. May be repeated.
    #[arg(long, value_name = "OP", value_delimiter = ',')]
    only: Vec<String>,
    /// Replace files in DIR that differ, such as specs that you have edited.
    #[arg(long)]
    force: bool,
}

pub(crate) fn run(args: Args) -> Result<Exit> {
    let mut import = Import::read(&args.file)?;
    if !args.only.is_empty() {
        import.keep_only(&args.only)?;
    }
    let file = args.file.display();
    for entry in &import.skipped {
        let line = entry.line;
        let id = &entry.id;
        let reason = &entry.reason;
        say(format!("{file}:{line}: skipped `{id}`: {reason}").replace(char::is_control, " "))?;
    }
    for spec in &import.specs {
        for warning in &spec.warnings {
            say(format!(
                "{file}:{}: warning for `{}`: {warning}",
                spec.line, spec.id
            ))?;
        }
    }
    match (import.specs.len(), import.skipped.len()) {
        (0, 0) => bail!("{file} has no entry with a `gen_opapi`"),
        (0, _) => bail!("no entry of {file} could be converted"),
        _ => import.write(&args.out, &args.file, args.force)?,
    }
    summarise(&import, &args.out)?;
    Ok(Exit::PASSED)
}

fn summarise(import: &Import, folder: &Path) -> Result<()> {
    let count = |each: fn(&Imported) -> usize| import.specs.iter().map(each).sum::<usize>();
    let written = format!("specs in {}", folder.display());
    let rows = [
        (import.specs.len(), written.as_str()),
        (count(|spec| spec.custom.into()), "of them from `custom`"),
        (
            count(|spec| spec.drops_fallback.into()),
            "of them without op-plugin's fallback to a legacy kernel (`acl_op`)",
        ),
        (
            count(|spec| spec.folded.len()),
            "`out` variants folded into their operators",
        ),
        (import.skipped.len(), "entries skipped"),
        (
            import.hand_written.len(),
            "entries with no `gen_opapi`, left alone",
        ),
    ];
    for (count, what) in rows.into_iter().filter(|(count, _)| *count > 0) {
        say(format!("{count:>5} {what}"))?;
    }
    say("Their C signatures are unconfirmed until a build with `--features bindgen` checks them.")
}
