//! `ascend-ops list`: the operators.

use anyhow::Result;
use ascend_ops::op::{Operator, Registry};

use crate::output::say;
use crate::table::Table;
use crate::{Exit, manual};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Print the whole operator reference, as Markdown
    #[arg(long)]
    markdown: bool,
}

pub(crate) fn run(registry: &Registry, args: Args) -> Result<Exit> {
    let row = |op: &&Operator| {
        [
            op.id.into(),
            manual::chips(op),
            manual::host_code(op).into(),
            manual::summary(op),
        ]
    };
    if args.markdown {
        say(manual::reference(registry))?;
    } else {
        let header = ["operator", "chips", "on the CPU", "computes"];
        say(Table::of(header, registry.operators().iter().map(row)))?;
    }
    Ok(Exit::PASSED)
}
