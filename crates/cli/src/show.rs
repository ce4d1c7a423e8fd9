//! `ascend-ops show`: one operator in full.

use anyhow::{Result, ensure};
use ascend_ops::op::{Operator, Registry};

use crate::manual::{self, Listing};
use crate::output::say;
use crate::table::Table;
use crate::{Exit, names};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The operator, with or without `npu_`
    op: String,
    /// Print only its spec
    #[arg(long, conflicts_with = "code")]
    spec: bool,
    /// Print only the Rust code that was generated from its spec, all of it
    #[arg(long)]
    code: bool,
}

pub(crate) fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let ops = names::operators(registry, &args.op)?;
    ensure!(
        !args.code || ops.iter().all(|op| op.group().is_none()),
        "the code of a core operator is not kept as text; `cargo doc` shows it, under `ascend_ops::aten`"
    );
    let shown = ops.into_iter().map(|op| match (args.spec, args.code) {
        (true, _) => op.spec.trim_end().into(),
        (_, true) => op.generated.trim_end().into(),
        _ => describe(op),
    });
    say(shown
        .collect::<Vec<_>>()
        .join(if args.spec { "\n---\n" } else { "\n\n" }))?;
    Ok(Exit::PASSED)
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
    parts.extend(op.group().is_none().then(|| {
        format!(
            "Generated for ops::{} (--code prints all of it, and --spec the spec):\n\n{}",
            op.module,
            interface(op)
        )
    }));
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
