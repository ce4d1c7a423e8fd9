//! An operator as the emulator knows it: its pair of C functions, its checks and its kernel.

use std::ffi::c_void;
use std::fmt;

use ascend_ops::Chip;

use crate::argument::{Arg, Role, check_formats};
use crate::device::Heap;
use crate::release::Release;
use crate::rules::Rules;
use crate::spec::FromSpec;
use crate::status::Outcome;

/// The operators of a crate, for [`Builder::custom_package`](crate::Builder::custom_package).
/// [`package!`](crate::package) makes one.
#[derive(Clone, Copy, Debug)]
pub struct Package(#[doc(hidden)] pub &'static [&'static EntryPoint]);

/// An aclnn entry point. All emulators share it: the handles of a call tell whose it is.
pub struct EntryPoint {
    pub(crate) name: &'static str,
    pub(crate) phase_one_name: &'static str,
    functions: [Function; 2],
    pub(crate) source: Implementation,
}

#[derive(Clone, Copy)]
struct Function(*const c_void);

// SAFETY: the pointer is the address of a function, and no data is read or written through it.
unsafe impl Sync for Function {}

pub(crate) enum Implementation {
    Spec(FromSpec),
    Aten(AtenOperator),
}

/// An operator that has no spec, but a row in the table of ATen's operators.
pub(crate) struct AtenOperator {
    pub params: &'static [(&'static str, Role)],
    pub since: Release,
    /// Checks a call.
    pub prepare: fn(&[Arg]) -> Outcome<Kernel<'_>>,
}

pub(crate) type Kernel<'a> = Box<dyn FnOnce(&mut Heap) -> Outcome + 'a>;

impl EntryPoint {
    const fn new(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        source: Implementation,
    ) -> Self {
        let functions = [Function(functions[0]), Function(functions[1])];
        Self {
            name: names[0],
            phase_one_name: names[1],
            functions,
            source,
        }
    }

    /// The entry points of `operator` that have this name.
    pub const fn of_spec(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        operator: &'static ascend_ops::op::Operator,
    ) -> Self {
        Self::new(
            names,
            functions,
            Implementation::Spec(FromSpec::new(operator, names[0])),
        )
    }

    pub(crate) const fn of_aten(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        operator: AtenOperator,
    ) -> Self {
        Self::new(names, functions, Implementation::Aten(operator))
    }

    /// The address of the phase that has this name.
    pub(crate) fn function(&self, name: &str) -> Option<*const c_void> {
        let phase = [self.phase_one_name, self.name]
            .iter()
            .position(|known| *known == name)?;
        Some(self.functions[phase].0)
    }

    /// The first release that ships it, or `None` if only a custom operator package has it.
    pub(crate) fn since(&self) -> Option<Release> {
        match &self.source {
            Implementation::Spec(spec) => spec.since(),
            Implementation::Aten(operator) => Some(operator.since),
        }
    }

    #[inline]
    pub(crate) fn param(&self, index: usize) -> (&'static str, Role) {
        match &self.source {
            Implementation::Spec(spec) => spec.param(index),
            Implementation::Aten(operator) => operator.params[index],
        }
    }

    /// Applies the operator's own rules, and tells which of its forms took the call.
    pub(crate) fn check(
        &self,
        chip: Chip,
        release: Release,
        rules: &Rules,
        args: &mut [Arg],
    ) -> Outcome<usize> {
        match &self.source {
            Implementation::Spec(spec) => spec.check(chip, release, rules, args),
            Implementation::Aten(operator) => {
                check_formats(args, std::iter::empty(), |at| operator.params[at].0)?;
                (operator.prepare)(args).map(|_| 0)
            }
        }
    }

    /// The positions of the outputs whose shapes depend on the data.
    #[inline]
    pub(crate) fn dynamic_outputs(&self, form: usize) -> impl Iterator<Item = usize> {
        let positions = match &self.source {
            Implementation::Spec(spec) => spec.dynamic_outputs(form),
            Implementation::Aten(_) => &[],
        };
        positions.iter().copied()
    }
}

impl fmt::Debug for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
