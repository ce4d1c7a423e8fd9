//! An operator as the emulator knows it: its pair of C functions, its checks and its kernel.

use std::ffi::c_void;
use std::fmt;

use crate::spec::{FromSpec, Source};

/// The operators of a crate, for [`Builder::custom_package`](crate::Builder::custom_package).
/// [`package!`](crate::package) makes one.
#[derive(Clone, Copy, Debug)]
pub struct Package(#[doc(hidden)] pub &'static [&'static EntryPoint]);

/// An aclnn entry point. All emulators share it: the handles of a call tell whose it is.
pub struct EntryPoint {
    pub(crate) name: &'static str,
    pub(crate) phase_one_name: &'static str,
    /// A fallback has none: it is reached through the built-in function of its name.
    functions: Option<[Function; 2]>,
    pub(crate) spec: FromSpec,
}

#[derive(Clone, Copy)]
struct Function(*const c_void);

// SAFETY: the pointer is the address of a function, and no data is read or written through it.
unsafe impl Sync for Function {}

impl EntryPoint {
    /// The entry points of `operator` that have this name.
    pub const fn new(
        names: [&'static str; 2],
        functions: [*const c_void; 2],
        operator: &'static ascend_ops::op::Operator,
    ) -> Self {
        Self {
            name: names[0],
            phase_one_name: names[1],
            functions: Some([Function(functions[0]), Function(functions[1])]),
            spec: FromSpec::new(Source::Operator(operator), names[0]),
        }
    }

    /// One for which no code was compiled.
    pub(crate) fn interpreted(
        names: [&'static str; 2],
        functions: Option<[*const c_void; 2]>,
        spec: FromSpec,
    ) -> Self {
        Self {
            name: names[0],
            phase_one_name: names[1],
            functions: functions.map(|functions| functions.map(Function)),
            spec,
        }
    }

    /// Whether it only takes the calls that the built-in function of its name leaves out.
    pub(crate) fn is_fallback(&self) -> bool {
        self.functions.is_none()
    }

    /// The address of the phase that has this name.
    pub(crate) fn function(&self, name: &str) -> Option<*const c_void> {
        let phase = [self.phase_one_name, self.name]
            .iter()
            .position(|known| *known == name)?;
        Some(self.functions?[phase].0)
    }
}

impl fmt::Debug for EntryPoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
