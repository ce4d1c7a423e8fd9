//! Asking for memory early. Processors do not foresee short runs that lie far apart.

pub(super) const CACHE_LINE: usize = 64;

/// Starts to load a run of `data`, which need not exist. The processor follows a long one itself.
#[inline(always)]
pub(super) fn prefetch(data: &[u8], start: usize, length: usize) {
    for at in (start..start + length.min(1024) + CACHE_LINE).step_by(CACHE_LINE) {
        prefetch_line(data.as_ptr().wrapping_add(at));
    }
}

#[inline(always)]
fn prefetch_line(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch never faults, whatever its address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch never faults, whatever its address, and changes no state.
    unsafe {
        std::arch::asm!(
            "prfm pldl2keep, [{}]",
            in(reg) address,
            options(nostack, readonly, preserves_flags),
        );
    }
    let _ = address;
}
