//! `ascend-ops show`: one operator in full.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use ascend_ops::op::{Operator, Registry};

use crate::manual::{self, Listing};
use crate::output::say;
use crate::table::Table;
use crate::{CommandLine, Exit, names};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The operator, with or without `npu_` [default: those of --spec PATH]
    #[arg(required_unless_present = "spec")]
    op: Option<String>,
    /// Alone: print only the operator's spec. With a path: add the operators of that spec, or of that
    /// folder of specs; may be repeated
    #[arg(long, value_name = "PATH", num_args = 0..=1, default_missing_value = "")]
    spec: Vec<OsString>,
    /// Print only the Rust code that was generated from its spec, all of it
    #[arg(long)]
    code: bool,
}

pub(crate) fn run(command: &CommandLine, mut args: Args) -> Result<Exit> {
    // In `show --spec swiglu` the flag stands alone, though the parser has given it a value.
    if let (None, [word]) = (&args.op, &mut args.spec[..])
        && names_an_operator(&command.registry, word.as_ref())
    {
        args.op = Some(std::mem::take(word).to_string_lossy().into());
    }
    let (alone, paths): (Vec<_>, Vec<_>) = args.spec.into_iter().partition(|it| it.is_empty());
    let prints_spec = !alone.is_empty();
    ensure!(
        args.op.is_some() || !paths.is_empty(),
        "name the operator to show"
    );
    ensure!(
        !(prints_spec && args.code),
        "--spec and --code each print only their own file; choose one"
    );
    let paths: Vec<_> = paths.into_iter().map(PathBuf::from).collect();
    let command = command.with_specs(&paths)?;
    let ops = match &args.op {
        Some(name) => names::operators(&command.registry, name)?,
        None => command.loaded.operators()?.into(),
    };
    ensure!(
        !args.code || ops.iter().all(|op| op.group().is_none()),
        "the code of a core operator is not kept as text; `cargo doc` shows it, under `ascend_ops::aten`"
    );
    ensure!(
        !args.code || ops.iter().all(|op| !op.is_loaded()),
        "no code is generated from a spec that is loaded at run time"
    );
    let show = |op: &Operator| {
        if prints_spec {
            op.spec.trim_end().into()
        } else if args.code {
            op.generated.trim_end().into()
        } else {
            describe(op)
        }
    };
    let shown: Vec<_> = ops.into_iter().map(show).collect();
    say(shown.join(if prints_spec { "\n---\n" } else { "\n\n" }))?;
    Ok(Exit::PASSED)
}

/// Whether `word` is an operator's name, or else more like a misspelt name than a path.
fn names_an_operator(registry: &Registry, word: &Path) -> bool {
    let text = word.to_string_lossy();
    let is_path = word.exists() || text.contains(['/', '.']);
    !text.is_empty() && (!is_path || !registry.overloads(&text).is_empty())
}

fn describe(op: &Operator) -> String {
    let mut parts = vec![
        manual::signature(op),
        op.doc.trim().into(),
        format!("Chips: {}", manual::chips(op)),
        manual::implementations(op),
    ];
    parts.extend([table(manual::arguments(op)), table(manual::outputs(op))]);
    parts.extend(manual::modes(op).map(table));
    parts.extend(manual::definitions(op));
    parts.push(table(manual::entry_points(op)));
    if op.group().is_none() && !op.is_loaded() {
        parts.push(format!(
            "Generated for ops::{} (--code prints all of it, and --spec the spec):\n\n{}",
            op.module,
            interface(op)
        ));
    }
    parts.join("\n\n")
}

fn table<const N: usize>(listing: Listing<N>) -> String {
    Table::of(
        listing.header,
        listing
            .rows
            .into_iter()
            .map(|row| row.map(|cell| cell.replace('`', ""))),
    )
}

/// The public functions of generated code without their bodies, its structs, and its C prototypes.
fn interface(op: &Operator) -> String {
    // The position of the first entry point that has the prototype follows this.
    const PROTOTYPE: &str = "type _PhaseOne";
    let entry_of = |line: &str| {
        let (position, _) = line[PROTOTYPE.len()..].split_once(' ')?;
        op.entries.get(position.parse::<usize>().ok()?)
    };
    let mut kept = Vec::new();
    let mut closing = None;
    for line in op
        .generated
        .lines()
        .filter(|line| !line.trim_start().starts_with(['/', '#']))
    {
        let is_function = line.starts_with("pub fn ") || line.starts_with("pub unsafe fn ");
        closing = closing.or(match line {
            _ if is_function => Some("{"),
            _ if line.starts_with("pub struct ") && !line.starts_with("pub struct Call") => {
                Some("}")
            }
            _ if line.starts_with(PROTOTYPE) => {
                kept.extend(entry_of(line).map(|entry| format!("// {}", entry.name)));
                Some(";")
            }
            _ => None,
        });
        match closing {
            Some(end) if line.ends_with(end) => {
                kept.push(
                    line.strip_suffix(" {")
                        .map_or(line.into(), |head| format!("{head};")),
                );
                closing = None;
            }
            Some(_) => kept.push(line.into()),
            None => {}
        }
    }
    kept.join("\n")
}
