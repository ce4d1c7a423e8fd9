//! What a spec says about its public operator.
//!
//! Generated code builds these in other crates, so they cannot be `#[non_exhaustive]`. Each has a
//! hidden field instead: read them, and match on them with `..`.

use std::{fmt, ptr};

use super::entry::chips_of;
use crate::Chip;
use crate::op::generated::{Code, Maker, Repeats, Unwritten};
use crate::op::{Compare, Entry, Kernel, Kind, Samples, Source, Value};

/// One operator. A call's arguments are a slice of [`Value`], in the order of [`args`](Self::args).
#[derive(Clone, Copy)]
pub struct Operator {
    /// `name`, or `name.overload`. It is unique in a registry.
    pub id: &'static str,
    /// The name in PyTorch.
    pub name: &'static str,
    /// PyTorch's overload name; empty for most operators.
    pub overload: &'static str,
    /// The name of its Rust module.
    pub module: &'static str,
    /// What it computes.
    pub doc: &'static str,
    /// Whether it came from `ascend-ops import`: its arguments are not checked.
    pub imported: bool,
    /// Whether a check or a size depends on the elements of a tensor.
    pub reads_values: bool,
    /// The positional arguments, then the keyword ones.
    pub args: &'static [Param],
    /// The arguments that it changes in place, then the tensors that it makes.
    pub outputs: &'static [OutputSpec],
    /// Its C entry points, in order of preference.
    pub entries: &'static [Entry],
    /// The operator that gives its gradients.
    pub backward: Option<Backward>,
    /// Or the Python function that does, as `module:function`.
    pub derivative: Option<&'static str>,
    /// The calls to test it with.
    pub samples: Samples,
    /// The spec's text.
    pub spec: &'static str,
    /// The Rust code that was generated from it; empty for a core operator.
    pub generated: &'static str,
    #[doc(hidden)]
    pub code: Code,
}

/// An argument of an operator.
#[derive(Debug)]
pub struct Param {
    /// Its name.
    pub name: &'static str,
    /// Its type as the spec writes it.
    pub declared: &'static str,
    /// What it is for. May be empty.
    pub doc: &'static str,
    /// Its type.
    pub kind: Kind,
    /// Whether it may be [`Value::None`].
    pub optional: bool,
    /// A list's fixed length.
    pub length: Option<usize>,
    /// Its value if the caller gives none.
    pub default: Option<Value<'static>>,
    /// Whether Python must pass it by name.
    pub keyword_only: bool,
    /// Whether the operator writes it.
    pub mutated: bool,
    /// An option of the vendor's operator that ours lacks: it must keep its default.
    pub lacked: bool,
    /// An integer that PyTorch may pass as a symbolic size.
    pub symbolic: bool,
    /// For a flat buffer: the dimension that its size is proportional to.
    pub per: Option<&'static str>,
    #[doc(hidden)]
    pub transposed: bool,
    #[doc(hidden)]
    pub strided: bool,
}

/// An output of an operator.
#[derive(Debug)]
pub struct OutputSpec {
    /// Its name.
    pub name: &'static str,
    /// Its dtype and shape as the spec writes them.
    pub declared: &'static str,
    /// What it holds. May be empty.
    pub doc: &'static str,
    /// The position of the argument that this is, if that is changed in place.
    pub in_place: Option<usize>,
    /// Whether it is a list of tensors.
    pub is_list: bool,
    /// Whether some calls switch it off.
    pub conditional: bool,
    /// Whether it is then absent, rather than a placeholder.
    pub may_be_absent: bool,
    /// How results are compared.
    pub compare: Compare,
    /// The relative error allowed on the CPU, if not the dtype's usual one.
    pub cpu_tolerance: Option<f64>,
    /// The relative error allowed on hardware, if not the vendor's standard.
    pub hardware_tolerance: Option<f64>,
    /// Whether the floor under that error is scaled to the whole tensor, not to each row.
    pub whole_tensor_floor: bool,
    /// Whether it is a sum over the split dimensions that it does not have.
    pub summed: bool,
    /// For a flat buffer: the dimension that its size is proportional to.
    pub per: Option<&'static str>,
    #[doc(hidden)]
    pub unwritten: &'static [Unwritten],
    #[doc(hidden)]
    pub repeats: Option<Repeats>,
    #[doc(hidden)]
    pub added: bool,
    #[doc(hidden)]
    pub unreturned: bool,
    #[doc(hidden)]
    pub partly_written: bool,
    /// If its first axis is a bound: the position of the output whose found size it has.
    #[doc(hidden)]
    pub bounded: Option<usize>,
    #[doc(hidden)]
    pub may_alias: &'static [usize],
}

/// How an operator's gradients are computed.
#[derive(Clone, Copy, Debug)]
pub struct Backward {
    /// The backward operator.
    pub op: &'static Operator,
    /// Attributes, by position, that make the forward save what the backward needs.
    pub saving: &'static [(usize, Value<'static>)],
    /// Where each argument of the backward operator comes from.
    pub sources: &'static [Source],
    /// Pairs of a forward argument and the backward output that is its gradient.
    pub gradients: &'static [(usize, usize)],
    #[doc(hidden)]
    pub _grows: (),
}

impl Operator {
    /// The arguments' defaults, with [`Value::None`] where there is none.
    pub fn defaults<'a>(&self) -> Vec<Value<'a>> {
        self.args
            .iter()
            .map(|param| param.default.unwrap_or(Value::None))
            .collect()
    }

    /// The position of the argument called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.args.iter().position(|param| param.name == name)
    }

    /// For a core operator, the group that it is listed under, such as `arithmetic`.
    pub fn group(&self) -> Option<&'static str> {
        self.code.group
    }

    /// The chips that have this operator.
    pub fn chips(&self) -> Vec<Chip> {
        chips_of(self.entries)
    }

    /// Whether it has a reference function, and so runs on the host.
    pub fn has_reference(&self) -> bool {
        self.code.reference.is_some()
    }

    /// Whether it has a tuned kernel. Without one, the `cpu` device runs the reference.
    pub fn has_tuned_kernel(&self) -> bool {
        self.code.cpu.is_some()
    }

    /// This operator with another kernel on the `cpu` device, to be checked against the reference.
    #[must_use]
    pub fn with_kernel(&self, kernel: Kernel) -> Self {
        let mut changed = *self;
        changed.code.0.cpu = Some(kernel);
        changed.code.0.reads_transposed = false;
        changed
    }

    /// Whether its spec was read at run time, so that no code was generated from it.
    #[doc(hidden)]
    pub fn is_loaded(&self) -> bool {
        matches!(self.code.maker, Maker::Loader(..))
    }

    /// The checked spec that it was generated from.
    #[doc(hidden)]
    pub fn model(&self) -> &'static ascend_ops_spec::model::Spec {
        self.code.model.spec()
    }

    /// Whether all that guards a launch is as it was generated. A copy may have another name, other
    /// samples or another kernel, and fewer of the entry points.
    #[inline]
    pub(crate) fn has_its_guards(&self) -> bool {
        let generated = self.code.original();
        let own_entries = generated.entries.as_ptr_range();
        self.imported == generated.imported
            && self.reads_values == generated.reads_values
            && ptr::eq(self.args, generated.args)
            && ptr::eq(self.outputs, generated.outputs)
            && (self.entries.iter()).all(|entry| own_entries.contains(&ptr::from_ref(entry)))
    }
}

impl OutputSpec {
    /// Whether `chip` writes the slice at `index` of the first axis. If not, it holds anything.
    pub fn is_written(&self, chip: Chip, index: usize) -> bool {
        !self.unwritten.iter().any(|slices| {
            slices.chips.contains(&chip)
                && index >= slices.start
                && (index - slices.start).is_multiple_of(slices.step)
        })
    }
}

impl fmt::Debug for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Operator({})", self.id)
    }
}
