//! HCCL's C functions, as a table.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

use super::Resolver;
use super::bindings::*;
use super::functions::{c_name, find};
use crate::Result;

macro_rules! table {
    ($(pub fn $name:ident($($param:ident: $type:ty),* $(,)?) -> $result:ty;)*) => {
        #[allow(non_snake_case)]
        pub(crate) struct Hccl {
            /// The one that has the collectives.
            pub(crate) library: String,
            $(pub(crate) $name: unsafe extern "C" fn($($param: $type),*) -> $result,)*
        }

        impl Hccl {
            pub(crate) fn resolve(cann: &dyn Resolver) -> Result<Self> {
                let separate = cann.load_hccl();
                let resolver = separate.as_deref().unwrap_or(cann);
                let libraries = resolver.libraries();
                let (supplier, _) = find(resolver, &libraries, c"HcclAllReduce")?;
                Ok(Self {
                    library: libraries[supplier].clone(),
                    $($name: {
                        const NAME: &CStr = c_name(concat!(stringify!($name), "\0"));
                        type Function = unsafe extern "C" fn($($type),*) -> $result;
                        let (_, address) = find(resolver, &libraries, NAME)?;
                        // SAFETY: a resolver promises the prototype that CANN gives this name.
                        unsafe { std::mem::transmute::<NonNull<c_void>, Function>(address) }
                    },)*
                })
            }
        }
    };
}

with_hccl_functions!(table);
