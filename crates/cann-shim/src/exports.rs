//! A C name for each function of the emulator, and for the operators of a crate that links this one.

use std::sync::{Mutex, PoisonError};

use ascend_ops_emulator::{
    Package, for_each_cache_function, for_each_long_tail_function, for_each_runtime_function,
};

use crate::Export;

/// Some names, such as the two of an operator.
pub(crate) type Exports = &'static [&'static Export];

/// Exports a crate's generated operators: `my_ops::for_each_entry_point!(ascend_ops_cann::export);`.
///
/// A `cdylib` with that line is the whole emulator and those operators, for
/// `ascend-ops emulate --library FILE --custom-operators`. They win over built-in ones of the same name.
#[macro_export]
macro_rules! export {
    ($($entry:tt)*) => {
        const _: () = {
            extern "C" fn register() {
                static EXPORTS: &[&[&$crate::Export]] = &[$($crate::export_unless_built_in!($entry)),*];
                $crate::register($crate::emulator::package!($($entry)*), EXPORTS);
            }

            // The number puts it before the library's own start, whose section has none.
            #[used]
            #[unsafe(link_section = ".init_array.01000")]
            static REGISTER: extern "C" fn() = register;
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_unless_built_in {
    (($operator:expr, $index:tt, $name:ident, $($prototype:tt)*)) => {
        $crate::unless_fused!(
            $name,
            $crate::unless_core!(
                $name,
                $crate::unless_long_tail!($name, $crate::forward_operator!($name))
            )
        )
    };
}

/// What other crates have registered.
#[derive(Clone)]
pub(crate) struct Own {
    pub packages: Vec<Package>,
    pub exports: Vec<Exports>,
}

static OWN: Mutex<Own> = Mutex::new(Own {
    packages: Vec::new(),
    exports: Vec::new(),
});

/// Adds a crate's operators, and those of their names that this crate does not export.
pub fn register(package: Package, exports: &[Exports]) {
    let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
    own.packages.push(package);
    own.exports.extend(exports);
}

pub(crate) fn own() -> Own {
    OWN.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

pub(crate) fn all() -> impl Iterator<Item = &'static Export> {
    let operators = FUSED.iter().chain(CORE).chain(LONG_TAIL);
    let operators = operators.copied().chain(own().exports);
    operators.chain([RUNTIME, CACHE]).flatten().copied()
}

/// Exports operators as `$list`, and defines the macro `$unless!(name, exports)`, which drops
/// the exports of a name among them.
macro_rules! export_operators {
    ($list:ident, $unless:ident: $($name:ident)*) => {
        static $list: &[Exports] = &[$(crate::forward_operator!($name)),*];

        #[doc(hidden)]
        #[macro_export]
        macro_rules! $unless {
            $(($name, $exports:expr) => { &[] };)*
            ($other:ident, $exports:expr) => { $exports };
        }
    };
}

macro_rules! export_fused {
    ($(($operator:expr, $index:tt, $name:ident, $($prototype:tt)*))*) => {
        export_operators!(FUSED, unless_fused: $($name)*);
    };
}

macro_rules! export_core {
    ($(($operator:expr, $index:tt, $name:ident, $($prototype:tt)*))*) => {
        export_operators!(CORE, unless_core: $($name)*);
    };
}

macro_rules! export_long_tail {
    ($($name:ident)*) => {
        export_operators!(LONG_TAIL, unless_long_tail: $($name)*);
    };
}

macro_rules! export_runtime {
    ($($name:ident $params:tt $(-> $result:ty)? $(, since $release:ident)? => $body:expr;)*) => {
        static RUNTIME: Exports = &[$(crate::forward!(stringify!($name))),*];
    };
}

macro_rules! export_cache {
    ($($name:ident)*) => {
        static CACHE: Exports = &[$(crate::forward!(stringify!($name))),*];
    };
}

ascend_ops::for_each_entry_point!(export_fused);
ascend_ops::for_each_core_entry_point!(export_core);
for_each_long_tail_function!(export_long_tail);
for_each_runtime_function!(export_runtime);
for_each_cache_function!(export_cache);
