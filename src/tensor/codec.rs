//! Conversion of single elements to and from `f64`.

use half::{bf16, f16};

use super::DType;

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
            Self::F16 => f16::from_le_bytes(load(bytes, index)).to_f64_const(),
            Self::BF16 => bf16::from_le_bytes(load(bytes, index)).to_f32().into(),
            Self::F32 => f32::from_le_bytes(load(bytes, index)).into(),
            Self::F64 => f64::from_le_bytes(load(bytes, index)),
            Self::Int4 => ((load_nibble(bytes, index) << 4) as i8 >> 4).into(),
            Self::F8E4M3 => decode_e4m3(bytes[index]),
            Self::F8E5M2 => f16::from_le_bytes([0, bytes[index]]).to_f64_const(),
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
            Self::F16 => store(bytes, index, HALF.encode(value).to_le_bytes()),
            Self::BF16 => store(bytes, index, BRAIN.encode(value).to_le_bytes()),
            Self::F32 => store(bytes, index, (value as f32).to_le_bytes()),
            Self::F64 => store(bytes, index, value.to_le_bytes()),
            Self::Int4 => store_nibble(bytes, index, (whole() as i8).clamp(-8, 7) as u8),
            Self::F8E4M3 => bytes[index] = E4M3.encode(value) as u8,
            Self::F8E5M2 => bytes[index] = E5M2.encode(value) as u8,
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

#[inline]
pub(super) fn load_nibble(bytes: &[u8], index: usize) -> u8 {
    (bytes[index / 2] >> (index % 2 * 4)) & 0xf
}

#[inline]
pub(super) fn store_nibble(bytes: &mut [u8], index: usize, value: u8) {
    let shift = index % 2 * 4;
    let byte = &mut bytes[index / 2];
    *byte = (*byte & !(0xf << shift)) | ((value & 0xf) << shift);
}

/// A float narrower than `f32`. `half` is no use for rounding to one, as it rounds an `f64` twice.
struct NarrowFloat {
    sign: u16,
    mantissa_bits: i32,
    min_exponent: i32,
    /// The encodings of a finite value that is too large, of infinity and of NaN.
    overflow: u16,
    infinity: u16,
    nan: u16,
}

const HALF: NarrowFloat = NarrowFloat {
    sign: 0x8000,
    mantissa_bits: 10,
    min_exponent: -14,
    overflow: 0x7c00,
    infinity: 0x7c00,
    nan: 0x7e00,
};
const BRAIN: NarrowFloat = NarrowFloat {
    sign: 0x8000,
    mantissa_bits: 7,
    min_exponent: -126,
    overflow: 0x7f80,
    infinity: 0x7f80,
    nan: 0x7fc0,
};
const E4M3: NarrowFloat = NarrowFloat {
    sign: 0x80,
    mantissa_bits: 3,
    min_exponent: -6,
    overflow: 0x7e,
    infinity: 0x7e,
    nan: 0x7f,
};
const E5M2: NarrowFloat = NarrowFloat {
    sign: 0x80,
    mantissa_bits: 2,
    min_exponent: -14,
    overflow: 0x7b,
    infinity: 0x7c,
    nan: 0x7f,
};

impl NarrowFloat {
    #[inline]
    fn encode(&self, value: f64) -> u16 {
        let sign = self.sign * u16::from(value.is_sign_negative());
        let magnitude = value.abs();
        if !magnitude.is_finite() {
            return if value.is_nan() {
                self.nan
            } else {
                sign | self.infinity
            };
        }
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.min_exponent);
        let steps = (magnitude * power_of_two(self.mantissa_bits - exponent)).round_ties_even();
        // The leading one of a normal number, and a carry out of rounding, add to the exponent.
        let bits = ((exponent - self.min_exponent) << self.mantissa_bits) + steps as i32;
        sign | bits.min(self.overflow.into()) as u16
    }
}

fn decode_e4m3(byte: u8) -> f64 {
    let (exponent, mantissa) = (i32::from((byte >> 3) & 0xf), f64::from(byte & 7));
    let magnitude = match exponent {
        15 if mantissa == 7.0 => f64::NAN,
        0 => mantissa * power_of_two(-9),
        _ => (8.0 + mantissa) * power_of_two(exponent - 10),
    };
    if byte & 0x80 == 0 {
        magnitude
    } else {
        -magnitude
    }
}

#[inline]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
