//! One call of an operator.

use crate::argument::{Arg, View};
use crate::device::Access;
use crate::entry_point::EntryPoint;
use crate::handle::Handle;
use crate::variant::Variant;

/// A checked call: an executor until phase two, and queued work after it.
#[derive(Clone)]
pub(crate) struct Launch {
    pub entry: &'static EntryPoint,
    /// Which of the entry point's variants accepted the call.
    pub variant: &'static Variant,
    pub args: Vec<Arg>,
    pub descriptors: Vec<Handle>,
    /// The workspace first, then each tensor.
    pub accesses: Vec<Access>,
    pub workspace_size: u64,
    pub thread: u64,
    pub repeatable: bool,
}

impl Launch {
    pub fn name(&self) -> &'static str {
        self.entry.name
    }

    pub fn accesses(&self) -> &[Access] {
        &self.accesses
    }

    /// A clone, in the buffers of `spare` if there is one.
    pub fn copy_into(&self, spare: Option<Self>) -> Self {
        let Some(mut spare) = spare else {
            return self.clone();
        };
        spare.args.clone_from(&self.args);
        spare.descriptors.clone_from(&self.descriptors);
        spare.accesses.clone_from(&self.accesses);
        Self {
            args: spare.args,
            descriptors: spare.descriptors,
            accesses: spare.accesses,
            ..*self
        }
    }

    /// Whether it writes an output whose shape depends on the data, so that phase two must wait.
    pub fn finds_shapes(&self) -> bool {
        let mut positions = self.variant.dynamic_outputs.iter().copied();
        positions.any(|position| self.args[position].views().iter().any(|view| view.written))
    }

    pub fn views(&self) -> impl Iterator<Item = (&'static str, &View)> {
        let args = self.args.iter().enumerate();
        args.flat_map(move |(index, arg)| {
            arg.views()
                .iter()
                .map(move |view| (self.entry.spec.param(index).0, view))
        })
    }
}
