//! Which weights dropout keeps.

/// Weights that are set to 0, while the others grow to make up for them.
#[derive(Clone, Copy, Debug)]
pub struct Dropout<'a> {
    /// Which weights are kept.
    pub kept: Kept<'a>,
    /// The probability that one is.
    pub probability: f64,
}

/// The weights are numbered as `[head, query, key]` of one sequence after another.
#[derive(Clone, Copy, Debug)]
pub enum Kept<'a> {
    /// Those whose bit is 1, from the lowest bit of each byte.
    Bits(&'a [u8]),
    /// Those that are drawn with this seed. No mask is stored.
    Drawn(u64),
}

impl Dropout<'_> {
    /// Whether the weight of this number is kept.
    #[inline]
    pub fn keeps(&self, weight: usize) -> bool {
        match self.kept {
            Kept::Bits(bits) => bits[weight / 8] >> (weight % 8) & 1 == 1,
            Kept::Drawn(seed) => {
                f64::from((split_mix(seed, weight as u64) >> 32) as u32)
                    < self.probability * (1_u64 << 32) as f64
            }
        }
    }
}

/// A number of the generator SplitMix64. Tiles are visited in any order, and it can start anywhere.
#[inline]
fn split_mix(seed: u64, position: u64) -> u64 {
    let mut bits = seed.wrapping_add(position.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}
