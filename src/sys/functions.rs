//! The runtime's C functions, as a table.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use super::Resolver;
use super::bindings::*;
use crate::{Error, Result};

macro_rules! table {
    ($(pub fn $name:ident($($param:ident: $type:ty),* $(,)?) -> $result:ty;)*) => {
        /// The runtime's C functions in one CANN. It grows as this library needs more of them.
        #[allow(non_snake_case)]
        #[non_exhaustive]
        pub struct Functions {
            $(
                #[doc = concat!("`", stringify!($name), "`.")]
                pub $name: unsafe extern "C" fn($($param: $type),*) -> $result,
            )*
        }

        impl Functions {
            pub(crate) fn resolve(resolver: &dyn Resolver) -> Result<Self> {
                let libraries = resolver.libraries();
                Ok(Self {$(
                    $name: {
                        const NAME: &CStr = c_name(concat!(stringify!($name), "\0"));
                        type Function = unsafe extern "C" fn($($type),*) -> $result;
                        let address = find_or_stand_in(resolver, &libraries, NAME)?;
                        // SAFETY: a resolver promises the prototype that CANN gives this name.
                        unsafe { std::mem::transmute::<NonNull<c_void>, Function>(address) }
                    },
                )*})
            }
        }
    };
}

with_functions!(table);

pub(super) const fn c_name(terminated: &str) -> &CStr {
    match CStr::from_bytes_with_nul(terminated.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("an identifier holds no NUL"),
    }
}

/// The last library that has `name`, and its address there.
pub(super) fn find(
    resolver: &dyn Resolver,
    libraries: &[String],
    name: &CStr,
) -> Result<(usize, NonNull<c_void>)> {
    (0..libraries.len())
        .rev()
        .find_map(|library| Some((library, resolver.symbol(library, name)?)))
        .ok_or_else(|| Error::MissingSymbol {
            symbol: name.to_string_lossy().into(),
            searched: libraries.to_vec(),
        })
}

fn find_or_stand_in(
    resolver: &dyn Resolver,
    libraries: &[String],
    name: &CStr,
) -> Result<NonNull<c_void>> {
    let stand_in = || match name.to_bytes() {
        b"aclmdlRICaptureGetInfo" => NonNull::new(capture_is_unsupported as *mut c_void),
        b"aclmdlRICaptureBegin" => NonNull::new(unsupported_with::<i32> as *mut c_void),
        b"aclmdlRICaptureEnd"
        | b"aclmdlRIExecuteAsync"
        | b"aclmdlRICaptureTaskGrpEnd"
        | b"aclmdlRICaptureTaskUpdateBegin" => {
            NonNull::new(unsupported_with::<*mut c_void> as *mut c_void)
        }
        b"aclmdlRIDestroy"
        | b"aclmdlRICaptureTaskGrpBegin"
        | b"aclmdlRICaptureTaskUpdateEnd"
        | b"aclSetAclOpExecutorRepeatable" => NonNull::new(unsupported as *mut c_void),
        b"aclSetInputTensorAddr" | b"aclSetOutputTensorAddr" => {
            NonNull::new(no_address_is_set as *mut c_void)
        }
        b"aclsysGetCANNVersion" => NonNull::new(version_is_unknown as *mut c_void),
        b"aclGetViewShape" => NonNull::new(shape_is_unknown as *mut c_void),
        b"aclCreateScalarList" => NonNull::new(no_scalar_list_is_made as *mut c_void),
        b"aclDestroyScalarList" => NonNull::new(no_scalar_list_exists as *mut c_void),
        _ => None,
    };
    let found = find(resolver, libraries, name).map(|(_, address)| address);
    found.or_else(|missing| stand_in().ok_or(missing))
}

/// The one way to ask that works from 8.1 on is deprecated, and a later release may drop it.
extern "C" fn version_is_unknown(_: aclCANNPackageName, _: *mut aclCANNPackageVersion) -> aclError {
    ACL_ERROR_API_NOT_SUPPORT
}

/// Every CANN has it, but a program's own resolver need not: only bounded outputs ask.
extern "C" fn shape_is_unknown(_: *const aclTensor, _: *mut *mut i64, _: *mut u64) -> aclnnStatus {
    ACL_ERROR_API_NOT_SUPPORT
}

/// Likewise: only operators that take a list of scalars make one.
extern "C" fn no_scalar_list_is_made(_: *const *const aclScalar, _: u64) -> *mut aclScalarList {
    std::ptr::null_mut()
}

extern "C" fn no_scalar_list_exists(_: *const aclScalarList) -> aclnnStatus {
    ACL_ERROR_API_NOT_SUPPORT
}

/// A CANN from before graph capture answers as a chip without it does.
extern "C" fn capture_is_unsupported(
    _: aclrtStream,
    _: *mut aclmdlRICaptureStatus,
    _: *mut aclmdlRI,
) -> aclError {
    ACL_ERROR_RT_FEATURE_NOT_SUPPORT
}

/// For the other functions of graphs and of repeatable executors, which take a handle.
extern "C" fn unsupported(_: *mut c_void) -> aclError {
    ACL_ERROR_RT_FEATURE_NOT_SUPPORT
}

extern "C" fn unsupported_with<T>(_: *mut c_void, _: T) -> aclError {
    ACL_ERROR_RT_FEATURE_NOT_SUPPORT
}

extern "C" fn no_address_is_set(
    _: *mut aclOpExecutor,
    _: usize,
    _: *mut aclTensor,
    _: *mut c_void,
) -> aclnnStatus {
    ACL_ERROR_API_NOT_SUPPORT
}
