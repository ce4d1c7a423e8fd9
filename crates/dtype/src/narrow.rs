//! Floats narrower than `f32`. `half` is no use for rounding to one, as it rounds an `f64` twice.

/// What becomes of a finite value that rounds beyond the largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// The largest value, as in a quantiser.
    Saturate,
    /// As in PyTorch's casts: infinity if there is one, the largest value in f8e4m3, and else NaN.
    AsTorch,
}

#[derive(Clone, Copy, Debug)]
enum Specials {
    /// Infinities and NaNs in the highest exponent.
    Ieee,
    /// All ones is NaN, and there is no infinity.
    Finite,
    /// The bits of negative zero are NaN, and there is no infinity.
    UnsignedZero,
    /// Only an exponent: no sign and no zero. All ones is NaN.
    PowerOfTwo,
}

/// A binary floating-point format of at most 16 bits.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The mask of the sign bit, or 0.
    sign: u16,
    mantissa_bits: i32,
    /// The exponent of the smallest normal value.
    min_exponent: i32,
    specials: Specials,
    largest: f64,
    largest_bits: u16,
    nan_bits: u16,
}

/// IEEE half precision.
pub const F16: Format = Format::new(16, 10, 15, Specials::Ieee, 0x7e00);
/// The upper half of an `f32`.
pub const BF16: Format = Format::new(16, 7, 127, Specials::Ieee, 0x7fc0);
/// PyTorch's `float8_e4m3fn`.
pub const E4M3: Float8 = Float8::new(3, 7, Specials::Finite, 0x7f);
/// PyTorch's `float8_e4m3fnuz`.
pub const E4M3_FNUZ: Float8 = Float8::new(3, 8, Specials::UnsignedZero, 0x80);
/// PyTorch's `float8_e5m2`.
pub const E5M2: Float8 = Float8::new(2, 15, Specials::Ieee, 0x7f);
/// PyTorch's `float8_e5m2fnuz`.
pub const E5M2_FNUZ: Float8 = Float8::new(2, 16, Specials::UnsignedZero, 0x80);
/// PyTorch's `float8_e8m0fnu`.
pub const E8M0: Float8 = Float8::new(0, 127, Specials::PowerOfTwo, 0xff);

impl Format {
    const fn new(bits: u32, mantissa_bits: i32, bias: i32, specials: Specials, nan: u16) -> Self {
        let top = 1 << (bits - 1);
        let (sign, min_exponent, largest_bits) = match specials {
            Specials::Ieee => (top, 1 - bias, top - 1 - (1 << mantissa_bits)),
            Specials::Finite => (top, 1 - bias, top - 2),
            Specials::UnsignedZero => (top, 1 - bias, top - 1),
            Specials::PowerOfTwo => (0, -bias, nan - 1),
        };
        let mut format = Self {
            sign,
            mantissa_bits,
            min_exponent,
            specials,
            largest: 0.0,
            largest_bits,
            nan_bits: nan,
        };
        format.largest = format.decode(largest_bits);
        format
    }

    /// The bits after the binary point.
    pub const fn mantissa_bits(&self) -> i32 {
        self.mantissa_bits
    }

    /// The exponent of the smallest normal value.
    pub const fn min_exponent(&self) -> i32 {
        self.min_exponent
    }

    /// The largest finite value.
    pub const fn largest(&self) -> f64 {
        self.largest
    }

    /// The value of `bits`.
    #[inline]
    pub const fn decode(&self, bits: u16) -> f64 {
        let unsigned = bits & !self.sign;
        let magnitude = match self.specials {
            Specials::Ieee if unsigned == self.largest_bits + 1 => f64::INFINITY,
            _ if unsigned > self.largest_bits || bits == self.nan_bits => f64::NAN,
            Specials::PowerOfTwo => power_of_two(self.min_exponent + bits as i32),
            _ => {
                let field = (unsigned >> self.mantissa_bits) as i32;
                let above_min = if field > 0 { field - 1 } else { 0 };
                let steps = unsigned as i32 - (above_min << self.mantissa_bits);
                steps as f64 * power_of_two(self.min_exponent + above_min - self.mantissa_bits)
            }
        };
        if bits == unsigned {
            magnitude
        } else {
            -magnitude
        }
    }

    /// The nearest value of this format, with ties to even.
    #[inline(always)]
    pub fn round(&self, value: f64, overflow: Overflow) -> f64 {
        let step = self.exponent_of(value) - self.mantissa_bits;
        let rounded = (value * power_of_two(-step)).round_ties_even() * power_of_two(step);
        let overflows = rounded.abs() > self.largest;
        let saturates = matches!(overflow, Overflow::Saturate);
        match self.specials {
            _ if value.is_nan() => value,
            Specials::Ieee if overflows && (!saturates || value.is_infinite()) => {
                f64::INFINITY.copysign(value)
            }
            Specials::UnsignedZero | Specials::PowerOfTwo if overflows && !saturates => f64::NAN,
            Specials::PowerOfTwo if overflows => self.largest,
            _ if overflows => self.largest.copysign(value),
            Specials::Ieee | Specials::Finite => rounded,
            Specials::UnsignedZero => rounded + 0.0,
            Specials::PowerOfTwo => {
                // Between its two smallest values, PyTorch always rounds up.
                let smallest = power_of_two(self.min_exponent);
                if value.abs() <= smallest {
                    smallest
                } else {
                    rounded.abs().max(2.0 * smallest)
                }
            }
        }
    }

    /// The bits of the value that [`round`](Self::round) gives.
    #[inline]
    pub fn encode(&self, value: f64, overflow: Overflow) -> u16 {
        let rounded = self.round(value, overflow);
        let exponent = self.exponent_of(rounded);
        let above_min = exponent - self.min_exponent;
        let unsigned = match self.specials {
            _ if rounded.is_nan() => return self.nan_bits,
            _ if rounded.is_infinite() => self.largest_bits + 1,
            Specials::PowerOfTwo => above_min as u16,
            _ => {
                // The leading one of a normal number adds to the exponent's field.
                let steps = rounded.abs() * power_of_two(self.mantissa_bits - exponent);
                ((above_min << self.mantissa_bits) + steps as i32) as u16
            }
        };
        unsigned | (self.sign * u16::from(rounded.is_sign_negative()))
    }

    /// Whether PyTorch's cast clamps `value` to an end of the range, or drops its sign.
    #[inline(always)]
    pub fn clamps(&self, value: f64) -> bool {
        match self.specials {
            Specials::Finite => {
                let step = self.exponent_of(self.largest) - self.mantissa_bits;
                value.abs() > self.largest + power_of_two(step - 1)
            }
            Specials::PowerOfTwo => value < power_of_two(self.min_exponent - 1),
            Specials::Ieee | Specials::UnsignedZero => false,
        }
    }

    /// Subnormal values share the smallest normal exponent. Every format overflows below 2^128.
    #[inline(always)]
    fn exponent_of(&self, value: f64) -> i32 {
        let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
        exponent.max(self.min_exponent).min(128)
    }
}

/// An 8-bit format, with its values in a table.
#[derive(Debug)]
pub struct Float8 {
    /// How it rounds.
    pub format: Format,
    values: [f32; 256],
}

impl Float8 {
    const fn new(mantissa_bits: i32, bias: i32, specials: Specials, nan: u16) -> Self {
        let format = Format::new(8, mantissa_bits, bias, specials, nan);
        let mut values = [0.0; 256];
        let mut bits = 0;
        while bits < values.len() {
            values[bits] = format.decode(bits as u16) as f32;
            bits += 1;
        }
        Self { format, values }
    }

    /// The value of `bits`.
    #[inline]
    pub fn decode(&self, bits: u8) -> f32 {
        self.values[usize::from(bits)]
    }

    /// See [`Format::round`].
    #[inline(always)]
    pub fn round(&self, value: f64, overflow: Overflow) -> f64 {
        self.format.round(value, overflow)
    }

    /// See [`Format::clamps`].
    #[inline(always)]
    pub fn clamps(&self, value: f64) -> bool {
        self.format.clamps(value)
    }
}

#[inline(always)]
const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
