//! A C name for each function of the emulator.

use std::ffi::c_char;

use ascend_ops_emulator::abi::*;
use ascend_ops_emulator::{drop_in, for_each_ordinary_operator, for_each_runtime_function};

macro_rules! result {
    () => {
        i32
    };
    ($type:ty) => {
        $type
    };
}

macro_rules! export_runtime {
    ($($name:ident($($param:ident: $type:ty),*) $(-> $result:ty)? $(, since $release:ident)? => $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($param: $type),*) -> result!($($result)?) {
            runtime::$name($($param,)* crate::slot())
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! export_operator {
    ($name:ident($($param:ident: $type:ty),*) = $entry:expr) => {
        const _: () = {
            use $crate::emulator::abi::{Address, CArgument, Entry, Handle, Out};

            static EXPORTED: ::std::sync::LazyLock<&Entry> = ::std::sync::LazyLock::new(|| $entry);

            #[unsafe(export_name = concat!(stringify!($name), "GetWorkspaceSize"))]
            #[allow(non_snake_case)]
            unsafe extern "C" fn first($($param: $type,)* size: Out<u64>, executor: Out<Handle>) -> i32 {
                // SAFETY: the C caller's promises are the ones that this asks for.
                unsafe { EXPORTED.phase_one(&[$($param.raw()),*], size, executor) }
            }

            #[unsafe(export_name = stringify!($name))]
            extern "C" fn second(workspace: Address, size: u64, executor: Handle, stream: Handle) -> i32 {
                EXPORTED.phase_two(workspace, size, executor, stream)
            }
        };
    };
}

/// Exports a crate's generated operators: `my_ops::for_each_entry_point!(ascend_ops_cann::export);`.
///
/// A `cdylib` with that line is the whole emulator and those operators, for
/// `ascend-ops emulate --library FILE --custom-operators`.
#[macro_export]
macro_rules! export {
    ($(($operator:expr, $index:tt, $name:ident, $phase_one:ident, ($($param:ident: $type:ty),*)))*) => {$(
        $crate::export_operator!(
            $name($($param: $type),*) = $crate::emulator::entry_point!($name($($param: $type),*), of_spec(&$operator))
        );
    )*};
}

macro_rules! export_ordinary {
    ($($name:ident($($param:ident: $kind:ident),*) => $plan:expr;)*) => {$(
        export_operator!($name($($param: kind::$kind),*) = drop_in::entry(stringify!($name)).expect("both come from one table"));
    )*};
}

for_each_runtime_function!(export_runtime);
for_each_ordinary_operator!(export_ordinary);
ascend_ops::for_each_entry_point!(export);
