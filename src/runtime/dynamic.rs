//! Calls a first phase whose prototype is known only at run time.

use std::ffi::c_void;

use libffi::middle::{Arg, Cif, CodePtr, Type};

use super::AclArg;
use crate::sys::{self, RawArg};

/// Does what a [`sys::PhaseOne`] does, with the C types that the variants of `args` tell.
///
/// # Safety
///
/// Those are the types of the parameters of `function`, and `raw` is `args` lowered.
pub(super) unsafe fn call(
    function: *const c_void,
    (args, raw): (&[AclArg<'_>], &[RawArg]),
    workspace_size: *mut u64,
    executor: *mut *mut sys::aclOpExecutor,
) -> sys::aclnnStatus {
    let mut types: Vec<_> = args.iter().map(c_type).collect();
    types.extend([Type::pointer(), Type::pointer()]);
    let mut values: Vec<_> = raw.iter().map(Arg::new).collect();
    values.extend([Arg::new(&workspace_size), Arg::new(&executor)]);
    // SAFETY: the types are the prototype's, and each union starts with a value of its type.
    unsafe { Cif::new(types, Type::i32()).call(CodePtr::from_ptr(function), &values) }
}

fn c_type(arg: &AclArg<'_>) -> Type {
    match arg {
        AclArg::F64(_) => Type::f64(),
        AclArg::F32(_) => Type::f32(),
        AclArg::I64(_) => Type::i64(),
        AclArg::I32(_) => Type::i32(),
        AclArg::I8(_) => Type::i8(),
        AclArg::U64(_) => Type::u64(),
        AclArg::Bool(_) => Type::u8(),
        AclArg::Null
        | AclArg::Input(_)
        | AclArg::Output(_)
        | AclArg::Inputs(_)
        | AclArg::Outputs(_)
        | AclArg::Scalar(_)
        | AclArg::Scalars(_)
        | AclArg::Ints(_)
        | AclArg::Floats(_)
        | AclArg::Bools(_)
        | AclArg::Str(_) => Type::pointer(),
    }
}
