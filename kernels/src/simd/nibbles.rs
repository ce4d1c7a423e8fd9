//! Int4 weights, two to a byte with the earlier in the low nibble.

use super::level::{Level, vectorized};
use super::memory::{CACHE_LINE, prefetch};
use super::tile::Panel;

/// How many rows ahead it asks for, since the processor does not see a pattern in short rows.
const ROWS_AHEAD: usize = 8;

/// Gives each value in the first `len` bytes of each row a byte of its own. `out` holds pairs.
pub(crate) fn unpack(level: Level, rows: Panel<u8>, len: usize, out: &mut [u16]) {
    vectorized(
        level,
        #[inline(always)]
        || {
            for (row, out) in out.chunks_exact_mut(len).enumerate() {
                let bytes = &rows.data[row * rows.stride..][..len];
                for at in (0..len).step_by(CACHE_LINE) {
                    prefetch(bytes.as_ptr(), at + ROWS_AHEAD * rows.stride);
                }
                for (out, &byte) in out.iter_mut().zip(bytes) {
                    let spread = (u16::from(byte) | u16::from(byte) << 4) & 0x0f0f;
                    // Each sign bit fills the nibble above it.
                    *out = (spread | (spread & 0x0808).wrapping_mul(0x1e)).to_le();
                }
            }
        },
    );
}
