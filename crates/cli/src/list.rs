//! `ascend-ops list`: the operators.

use anyhow::{Result, ensure};
use ascend_ops::op::Operator;

use crate::output::say;
use crate::specs::SpecFlags;
use crate::table::Table;
use crate::{CommandLine, Exit, manual, names};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// List the core operators of this group, or all of them for `aten`
    group: Option<String>,
    #[command(flatten)]
    specs: SpecFlags,
    /// Print the reference page of these operators, as Markdown
    #[arg(long)]
    markdown: bool,
}

pub(crate) fn run(command: &CommandLine, args: Args) -> Result<Exit> {
    let registry = &command.with_specs(&args.specs.paths)?.registry;
    let (core, others): (Vec<_>, Vec<_>) =
        (registry.operators().iter().copied()).partition(|op| op.group().is_some());
    let groups = manual::groups(&core).map(|(name, ops)| format!("{name} ({})", ops.len()));
    let groups = groups.collect::<Vec<_>>().join(", ");
    say(match (args.group, args.markdown) {
        (None, true) => manual::reference(&others),
        (None, false) => format!(
            "{}\n\nCore operators, which `list GROUP` or `list {}` shows: {groups}.",
            table(&others),
            names::CORE
        ),
        (Some(name), markdown) => {
            let ops = names::group(registry, &name);
            ensure!(
                !ops.is_empty(),
                "there is no group `{name}`; the groups are {groups}"
            );
            if markdown {
                manual::core_reference(&ops)
            } else {
                table(&ops)
            }
        }
    })?;
    Ok(Exit::PASSED)
}

fn table(ops: &[&Operator]) -> String {
    let row = |op: &&Operator| {
        [
            op.id.into(),
            manual::chips(op),
            manual::host_code(op).into(),
            manual::summary(op),
        ]
    };
    Table::of(
        ["operator", "chips", "on the CPU", "computes"],
        ops.iter().map(row),
    )
}
