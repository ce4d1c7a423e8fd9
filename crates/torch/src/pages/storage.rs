//! Where torch's private objects keep a tensor's memory, and a probe of whether they really do.

use std::io::{self, Read};
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::ptr;

use ascend_ops::host_cache::Deleter;

/// The start of a `c10::DataPtr`.
#[repr(C)]
pub(super) struct DataPtr {
    pub(super) data: *mut u8,
    pub(super) deleter: Deleter,
    /// What the deleter is given.
    pub(super) context: *mut u8,
}

/// Where a `TensorImpl` has its storage, and a `StorageImpl` its `DataPtr`: after the table of
/// virtual functions and the reference counts.
const FIRST_FIELD: usize = 16;

/// Whether this `TensorImpl`, whose storage is known to be `bytes` from `base` on, says so where
/// [`data_ptr`] looks. No address is trusted, so any other layout gives `false`.
pub(super) fn has_known_layout(tensor: *const u8, base: *mut u8, bytes: usize) -> bool {
    let fields =
        first_fields(tensor.expose_provenance()).and_then(|[storage]| first_fields(storage));
    fields.is_ok_and(|[data, deleter, context, _device, size]| {
        data == base.addr() && context == data && size == bytes && is_in_a_library(deleter)
    })
}

/// # Safety
///
/// `tensor` is a live `TensorImpl` with a storage, and [`has_known_layout`] has held for one.
pub(super) unsafe fn data_ptr(tensor: *mut u8) -> *mut DataPtr {
    // SAFETY: the probe has found both fields at this offset.
    unsafe {
        let storage = *tensor.add(FIRST_FIELD).cast::<*mut u8>();
        storage.add(FIRST_FIELD).cast()
    }
}

/// Copies an object's first words through a pipe, so that a bad address is an error and no fault.
fn first_fields<const N: usize>(object: usize) -> io::Result<[usize; N]> {
    let (mut reader, writer) = io::pipe()?;
    let mut words = [0; N];
    let start = ptr::with_exposed_provenance(object.wrapping_add(FIRST_FIELD));
    // SAFETY: the system checks the range. If it writes too little, the read below fails.
    unsafe { libc::write(writer.as_raw_fd(), start, size_of_val(&words)) };
    drop(writer);
    reader.read_exact(bytemuck::cast_slice_mut(&mut words))?;
    Ok(words)
}

fn is_in_a_library(address: usize) -> bool {
    let mut found = MaybeUninit::uninit();
    // SAFETY: it only compares the address, and writes to `found`.
    unsafe { libc::dladdr(ptr::without_provenance(address), found.as_mut_ptr()) != 0 }
}
