//! Takes exports back, so that one file can emulate a CANN that lacks some of them.
//!
//! Clients choose between entry points by looking them up, so a function that only failed would not do.

use std::ffi::{CStr, CString, c_int, c_void};
use std::io::{Error, Result};
use std::ptr::null_mut;

use libc::{Dl_info, Elf64_Sym, PROT_EXEC, PROT_READ, PROT_WRITE, RTLD_LAZY, RTLD_NOLOAD};

const RTLD_DL_SYMENT: c_int = 1;

/// Makes each name unknown to the dynamic loader, which skips a symbol whose value is zero.
pub(crate) fn withdraw(names: impl Iterator<Item = &'static str>) -> Result<()> {
    let (own, _) = describe(describe as *const c_void)?;
    // SAFETY: the path is the loader's own string for this library, which is loaded already.
    let library = unsafe { libc::dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD) };
    for name in names.map(CString::new) {
        let name = name?;
        // SAFETY: the handle is live, and the name is terminated.
        let (found, symbol) = describe(unsafe { libc::dlsym(library, name.as_ptr()) })?;
        // SAFETY: the loader gives a symbol's name as a terminated string.
        let found_name = || unsafe { CStr::from_ptr(found.dli_sname) };
        if symbol.is_null() || found.dli_fbase != own.dli_fbase || found_name() != &*name {
            return Err(Error::other(format!(
                "{name:?} is not an export of this library"
            )));
        }
        // SAFETY: the entry is in this library's symbol table, which the loader only reads.
        unsafe { clear(&raw mut (*symbol).st_value) }?;
    }
    Ok(())
}

/// Whether this code is linked into the program itself, and not into a shared library.
pub(crate) fn is_in_executable() -> bool {
    // SAFETY: any entry of the auxiliary vector may be asked for.
    let program_entry = unsafe { libc::getauxval(libc::AT_ENTRY) } as *const c_void;
    let base = |address| describe(address).map(|(info, _)| info.dli_fbase).ok();
    base(describe as *const c_void).is_some_and(|own| base(program_entry) == Some(own))
}

/// The library and the symbol table entry of an address.
fn describe(address: *const c_void) -> Result<(Dl_info, *mut Elf64_Sym)> {
    let mut info = std::mem::MaybeUninit::uninit();
    let mut symbol = null_mut();
    // SAFETY: any address may be asked about, and success fills `info`.
    unsafe {
        match libc::dladdr1(address, info.as_mut_ptr(), &mut symbol, RTLD_DL_SYMENT) {
            0 => Err(Error::other(
                "the dynamic loader does not know this library",
            )),
            _ => Ok((info.assume_init(), symbol.cast())),
        }
    }
}

/// # Safety
///
/// `word` is aligned, lies in a read-only segment, and is not the target of any Rust reference.
unsafe fn clear(word: *mut u64) -> Result<()> {
    // SAFETY: the page keeps every right that it had. It may hold code, so it stays executable.
    unsafe {
        let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
        let page = word.map_addr(|address| address / size * size).cast();
        let protect = |rights| match libc::mprotect(page, size, PROT_READ | PROT_EXEC | rights) {
            0 => Ok(()),
            _ => Err(Error::last_os_error()),
        };
        protect(PROT_WRITE)?;
        word.write(0);
        protect(0)
    }
}
