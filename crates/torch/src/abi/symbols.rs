//! Symbols of libraries that someone else has loaded.

use libloading::os::unix::Library;

use crate::error::{Error, Result};

/// A library that was in the process already. Python never unloads one.
pub(crate) struct LoadedLibrary {
    library: Library,
    name: &'static str,
}

impl LoadedLibrary {
    pub(crate) fn find(name: &'static str) -> Result<Self> {
        // SAFETY: with `RTLD_NOLOAD` nothing is loaded, so no initialiser runs.
        unsafe { Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
            .map(|library| Self { library, name })
            .map_err(|_| Error::NotLoaded(name))
    }

    /// Looks in the library and those that it depends on.
    ///
    /// # Safety
    ///
    /// `T` must be the symbol's type: a function pointer, or a pointer to the variable.
    pub(crate) unsafe fn get<T: Copy>(&self, symbol: &'static str) -> Result<T> {
        // SAFETY: `T` is the symbol's type, and the library is never unloaded.
        unsafe { self.library.get::<T>(symbol) }
            .map(|found| *found)
            .map_err(|_| Error::MissingSymbol {
                library: self.name,
                symbol,
            })
    }
}

/// Declares a table of functions whose fields are named as their symbols.
macro_rules! symbols {
    ($(#[$doc:meta])* $visibility:vis struct $table:ident { $($name:ident: $type:ty,)* }) => {
        $(#[$doc])*
        $visibility struct $table {
            $(pub(crate) $name: $type,)*
        }

        impl $table {
            /// # Safety
            ///
            /// The library's functions must have the declared types.
            unsafe fn find(library: &$crate::abi::LoadedLibrary) -> $crate::error::Result<Self> {
                // SAFETY: each field is declared with the type of the symbol that it is named after.
                Ok(unsafe { Self { $($name: library.get(stringify!($name))?,)* } })
            }
        }
    };
}
pub(crate) use symbols;
