//! The 8-bit floating-point formats.

use std::sync::LazyLock;

pub(crate) struct Minifloat {
    values: [f32; 256],
    mantissa_bits: i32,
    /// The exponent of the smallest normal value.
    min_exponent: i32,
    largest: f32,
    specials: Specials,
}

#[derive(Clone, Copy, PartialEq)]
enum Specials {
    /// Infinities and NaNs in the highest exponent.
    Ieee,
    /// All ones is NaN, and there is no infinity.
    Finite,
    /// The bits of negative zero are NaN, and there is no infinity.
    UnsignedZero,
    /// Only an exponent: no sign and no zero.
    PowerOfTwo,
}

type Format = LazyLock<Minifloat>;
pub(crate) static E4M3: Format = Format::new(|| Minifloat::new(3, 7, Specials::Finite));
pub(crate) static E4M3_FNUZ: Format = Format::new(|| Minifloat::new(3, 8, Specials::UnsignedZero));
pub(crate) static E5M2: Format = Format::new(|| Minifloat::new(2, 15, Specials::Ieee));
pub(crate) static E5M2_FNUZ: Format = Format::new(|| Minifloat::new(2, 16, Specials::UnsignedZero));
pub(crate) static E8M0: Format = Format::new(|| Minifloat::new(0, 127, Specials::PowerOfTwo));

impl Minifloat {
    fn new(mantissa_bits: i32, bias: i32, specials: Specials) -> Self {
        let value = |bits: i32| {
            let (exponent, fraction) = (
                (bits & 0x7f) >> mantissa_bits,
                bits & ((1 << mantissa_bits) - 1),
            );
            let is_top = exponent == 0x7f >> mantissa_bits;
            let magnitude = match specials {
                Specials::PowerOfTwo if bits == 0xff => f64::NAN,
                Specials::PowerOfTwo => return power_of_two(bits - bias),
                Specials::Ieee if is_top && fraction == 0 => f64::INFINITY,
                Specials::Ieee if is_top => f64::NAN,
                Specials::Finite if bits & 0x7f == 0x7f => f64::NAN,
                Specials::UnsignedZero if bits == 0x80 => f64::NAN,
                _ if exponent == 0 => f64::from(fraction) * power_of_two(1 - bias - mantissa_bits),
                _ => {
                    f64::from(fraction + (1 << mantissa_bits))
                        * power_of_two(exponent - bias - mantissa_bits)
                }
            };
            if bits < 0x80 { magnitude } else { -magnitude }
        };
        let values: [f32; 256] = std::array::from_fn(|bits| value(bits as i32) as f32);
        let largest = values
            .into_iter()
            .filter(|value| value.is_finite())
            .fold(0.0, f32::max);
        let min_exponent = if specials == Specials::PowerOfTwo {
            -bias
        } else {
            1 - bias
        };
        Self {
            values,
            mantissa_bits,
            min_exponent,
            largest,
            specials,
        }
    }

    #[inline]
    pub fn decode(&self, bits: u8) -> f32 {
        self.values[usize::from(bits)]
    }

    /// Whether [`round`](Self::round) clamps a value to an end of the range, or drops its sign.
    #[inline(always)]
    pub fn saturates(&self, value: f32) -> bool {
        match self.specials {
            Specials::Finite => {
                let exponent = (self.largest.to_bits() >> 23) as i32 - 127;
                let half_step = power_of_two(exponent - self.mantissa_bits - 1) as f32;
                value.abs() > self.largest + half_step
            }
            Specials::PowerOfTwo => value < self.values[0] / 2.0,
            Specials::Ieee | Specials::UnsignedZero => false,
        }
    }

    /// The nearest value of this format, with ties to even and overflow as in PyTorch.
    #[inline(always)]
    pub fn round(&self, value: f32) -> f32 {
        let exponent = ((value.to_bits() >> 23 & 0xff) as i32 - 127).max(self.min_exponent)
            - self.mantissa_bits;
        let units = (f64::from(value) * power_of_two(-exponent)).round_ties_even();
        let rounded = (units * power_of_two(exponent)) as f32;
        let overflows = rounded.abs() > self.largest;
        match self.specials {
            _ if value.is_nan() => value,
            Specials::Ieee if overflows => f32::INFINITY.copysign(value),
            Specials::Finite if overflows => self.largest.copysign(value),
            _ if overflows => f32::NAN,
            Specials::UnsignedZero => rounded + 0.0,
            // Between its two smallest values, PyTorch always rounds up.
            Specials::PowerOfTwo if value.abs() <= self.values[0] => self.values[0],
            Specials::PowerOfTwo => rounded.abs().max(self.values[1]),
            Specials::Ieee | Specials::Finite => rounded,
        }
    }
}

#[inline(always)]
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
