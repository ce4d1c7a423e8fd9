//! The flags that describe a call by its spec's mode, attributes and dimensions.

use ascend_ops_golden_files::call::{Assignment, CallOptions};

#[derive(clap::Args)]
pub(crate) struct CallFlags {
    /// A mode that `show` lists for the operator, which sets attributes and passes optional tensors
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
    /// An attribute, with a YAML value: --set 'output_mask=[true,false]'
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// A dimension of the spec, to draw inputs or to read raw files: --dim 'rows=[2,8]' --dim D=512
    #[arg(long, value_name = "NAME=SIZE")]
    dim: Vec<Assignment>,
    /// With --dim: the dtype of the first tensor argument, or of the one that is named
    #[arg(long, value_name = "[NAME=]DTYPE", requires = "dim")]
    dtype: Vec<String>,
    /// With --dim: an optional tensor that the call passes
    #[arg(long, value_name = "NAME", requires = "dim", value_delimiter = ',')]
    give: Vec<String>,
}

impl From<CallFlags> for CallOptions {
    fn from(flags: CallFlags) -> Self {
        Self {
            mode: flags.mode,
            attributes: flags.set,
            dimensions: flags.dim,
            dtypes: flags.dtype,
            given: flags.give,
        }
    }
}
