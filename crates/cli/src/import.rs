//! `ascend-ops import`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ascend_ops_import::{Import, Imported};
use ascend_ops_io::output::{Staged, commit, ensure_distinct};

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
        narrow(&mut import, &args.only)?;
    }
    let file = args.file.display();
    for entry in &import.skipped {
        let (line, id, reason) = (entry.line, &entry.id, &entry.reason);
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
        _ => write(&import.specs, &args)?,
    }
    summarise(&import, &args.out)?;
    Ok(Exit::PASSED)
}

/// Whether `id` is the operator `name` or one of its overloads.
fn is_called(id: &str, name: &str) -> bool {
    let [id, name] = [id, name.trim()].map(str::to_ascii_lowercase);
    let [id, name] = [&id, &name].map(|text| text.trim_start_matches("npu_"));
    id == name || id.split('.').next() == Some(name)
}

fn narrow(import: &mut Import, names: &[String]) -> Result<()> {
    let serves = |spec: &Imported, name: &str| {
        let mut ids = spec.folded.iter().chain([&spec.id]);
        ids.any(|id| is_called(id, name))
    };
    for name in names {
        if import.specs.iter().any(|spec| serves(spec, name)) {
            continue;
        }
        if let Some(entry) = import
            .skipped
            .iter()
            .find(|entry| is_called(&entry.id, name))
        {
            bail!("`{}` cannot be converted: {}", entry.id, entry.reason);
        }
        if import.hand_written.iter().any(|id| is_called(id, name)) {
            bail!("`{name}` has no `gen_opapi`: op-plugin writes its wrapper by hand, in C++");
        }
        bail!("no entry is called `{name}`");
    }
    let is_wanted = |id: &str| names.iter().any(|name| is_called(id, name));
    import
        .specs
        .retain(|spec| names.iter().any(|name| serves(spec, name)));
    import.skipped.retain(|entry| is_wanted(&entry.id));
    import.hand_written.retain(|id| is_wanted(id));
    Ok(())
}

fn write(specs: &[Imported], args: &Args) -> Result<()> {
    let paths: Vec<_> = specs
        .iter()
        .map(|spec| args.out.join(&spec.file_name))
        .collect();
    ensure_distinct(&paths, &[&args.file]).context("a spec would replace another file")?;
    let mut staged = Vec::new();
    for (spec, path) in specs.iter().zip(paths) {
        let is_same = |old: String| old.lines().eq(spec.text.lines());
        if path.is_file() && fs::read_to_string(&path).is_ok_and(is_same) {
            continue;
        }
        ensure!(
            args.force || !path.exists(),
            "{} exists and differs, so nothing was written; --force replaces it",
            path.display()
        );
        staged.push(Staged::write_with_folders(&path, |file| {
            file.write_all(spec.text.as_bytes())
        })?);
    }
    Ok(commit(staged)?)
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
