//! Conversion of single elements to and from `f64`.

use crate::DType;
use crate::narrow::{self, Format, Overflow};

impl DType {
    /// The value of element `index` of packed `bytes`; of a complex number, the real part.
    ///
    /// # Panics
    ///
    /// If `bytes` does not hold that element.
    #[inline]
    pub fn decode(self, bytes: &[u8], index: usize) -> f64 {
        match self {
            Self::Bool => f64::from(bytes[index] != 0),
            Self::U8 => bytes[index].into(),
            Self::I8 => (bytes[index] as i8).into(),
            Self::I16 => i16::from_le_bytes(load(bytes, index)).into(),
            Self::U16 => u16::from_le_bytes(load(bytes, index)).into(),
            Self::I32 => i32::from_le_bytes(load(bytes, index)).into(),
            Self::U32 => u32::from_le_bytes(load(bytes, index)).into(),
            Self::I64 => i64::from_le_bytes(load(bytes, index)) as f64,
            Self::U64 => u64::from_le_bytes(load(bytes, index)) as f64,
            Self::F16 => narrow::F16.decode(u16::from_le_bytes(load(bytes, index))),
            Self::BF16 => {
                let [low, high] = load(bytes, index);
                f32::from_le_bytes([0, 0, low, high]).into()
            }
            Self::F32 => f32::from_le_bytes(load(bytes, index)).into(),
            Self::F64 => f64::from_le_bytes(load(bytes, index)),
            Self::Int4 => ((load_nibble(bytes, index) << 4) as i8 >> 4).into(),
            Self::F8E4M3 => narrow::E4M3.decode(bytes[index]).into(),
            Self::F8E5M2 => narrow::E5M2.decode(bytes[index]).into(),
            Self::Complex64 => f32::from_le_bytes(load(bytes, 2 * index)).into(),
            Self::Complex128 => f64::from_le_bytes(load(bytes, 2 * index)),
        }
    }

    /// Stores `value` as element `index` of packed `bytes`, rounding once, with ties to even.
    ///
    /// Integers and 8-bit floats saturate, and NaN becomes 0 in an integer.
    ///
    /// # Panics
    ///
    /// If `bytes` does not hold that element.
    #[inline]
    pub fn encode(self, value: f64, bytes: &mut [u8], index: usize) {
        let whole = || value.round_ties_even();
        let half = |format: &Format| format.encode(value, Overflow::AsTorch).to_le_bytes();
        let byte = |format: &Format| format.encode(value, Overflow::Saturate) as u8;
        match self {
            Self::Bool => bytes[index] = u8::from(value != 0.0),
            Self::U8 => bytes[index] = whole() as u8,
            Self::I8 => bytes[index] = whole() as i8 as u8,
            Self::I16 => store(bytes, index, (whole() as i16).to_le_bytes()),
            Self::U16 => store(bytes, index, (whole() as u16).to_le_bytes()),
            Self::I32 => store(bytes, index, (whole() as i32).to_le_bytes()),
            Self::U32 => store(bytes, index, (whole() as u32).to_le_bytes()),
            Self::I64 => store(bytes, index, (whole() as i64).to_le_bytes()),
            Self::U64 => store(bytes, index, (whole() as u64).to_le_bytes()),
            Self::F16 => store(bytes, index, half(&narrow::F16)),
            Self::BF16 => store(bytes, index, half(&narrow::BF16)),
            Self::F32 => store(bytes, index, (value as f32).to_le_bytes()),
            Self::F64 => store(bytes, index, value.to_le_bytes()),
            Self::Int4 => store_nibble(bytes, index, (whole() as i8).clamp(-8, 7) as u8),
            Self::F8E4M3 => bytes[index] = byte(&narrow::E4M3.format),
            Self::F8E5M2 => bytes[index] = byte(&narrow::E5M2.format),
            Self::Complex64 => {
                store(bytes, 2 * index, (value as f32).to_le_bytes());
                store(bytes, 2 * index + 1, [0; 4]);
            }
            Self::Complex128 => {
                store(bytes, 2 * index, value.to_le_bytes());
                store(bytes, 2 * index + 1, [0; 8]);
            }
        }
    }
}

#[inline]
fn load<const N: usize>(bytes: &[u8], index: usize) -> [u8; N] {
    bytes.as_chunks().0[index]
}

#[inline]
fn store<const N: usize>(bytes: &mut [u8], index: usize, value: [u8; N]) {
    bytes.as_chunks_mut().0[index] = value;
}

/// Element `index` of packed 4-bit values.
#[inline]
pub fn load_nibble(bytes: &[u8], index: usize) -> u8 {
    (bytes[index / 2] >> (index % 2 * 4)) & 0xf
}

/// Replaces element `index` of packed 4-bit values.
#[inline]
pub fn store_nibble(bytes: &mut [u8], index: usize, value: u8) {
    let shift = index % 2 * 4;
    let byte = &mut bytes[index / 2];
    *byte = (*byte & !(0xf << shift)) | ((value & 0xf) << shift);
}
