//! What each float type can resolve, and what the vendor's accuracy standard asks of it.

use crate::DType;

/// No more than this share of a value is negligible, however coarse its type.
const MOST_NEGLIGIBLE: f64 = 1.0 / 128.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Precision {
    /// The distance from 1 to the next value.
    epsilon: f64,
    pub least_normal: f64,
    /// The bound on the mean relative error.
    pub vendor_mean: f64,
    /// Below this magnitude, an absolute error of `small_error` is allowed.
    small: f64,
    small_error: f64,
}

impl Precision {
    /// `None` for a type that is not a real float.
    pub fn of(dtype: DType) -> Option<Self> {
        let exponents = match dtype {
            DType::F8E5M2 => [-2, -14, -2, -3, -5],
            DType::F8E4M3 => [-3, -6, -3, -4, -6],
            DType::BF16 => [-7, -126, -7, -8, -16],
            DType::F16 => [-10, -14, -10, -11, -16],
            DType::F32 => [-23, -126, -13, -14, -30],
            // The standard has no row for f64, which is held to that of f32.
            DType::F64 => [-52, -1022, -13, -14, -30],
            _ => return None,
        };
        let [epsilon, least_normal, vendor_mean, small, small_error] =
            exponents.map(|exponent| 2f64.powi(exponent));
        Some(Self {
            epsilon,
            least_normal,
            vendor_mean,
            small,
            small_error,
        })
    }

    /// The distance between neighbouring values at `magnitude`.
    #[inline]
    pub fn step(&self, magnitude: f64) -> f64 {
        const EXPONENT_BITS: u64 = 0x7ff << 52;
        f64::from_bits(magnitude.max(self.least_normal).to_bits() & EXPONENT_BITS) * self.epsilon
    }

    /// Whether the vendor's rule for small values lets this error pass, in a tensor whose values
    /// are of the size `typical`.
    ///
    /// The vendor's bounds are absolute, and would excuse anything in a tensor of small values. So
    /// the error must also be small against the tensor, or be one unit of a subnormal value.
    #[inline]
    pub fn excuses(&self, magnitude: f64, distance: f64, typical: f64) -> bool {
        let rounding = self.step(0.0).min(typical / 4.0);
        let allowed = self.negligible(typical).max(rounding);
        magnitude < self.small && distance <= self.small_error.min(allowed)
    }

    /// What is as good as zero beside values of the size `typical`.
    #[inline]
    pub fn negligible(&self, typical: f64) -> f64 {
        typical * self.vendor_mean.min(MOST_NEGLIGIBLE)
    }
}

/// The value of `dtype` that is nearest to `value`.
pub(super) fn rounded(dtype: DType, value: f64) -> f64 {
    let mut bytes = [0; 16];
    dtype.encode(value, &mut bytes, 0);
    dtype.decode(&bytes, 0)
}

/// Whether both are floats, and `first` resolves less.
pub(super) fn is_coarser(first: DType, second: DType) -> bool {
    let both = Precision::of(first).zip(Precision::of(second));
    both.is_some_and(|(first, second)| first.epsilon > second.epsilon)
}

/// Whichever of two types resolves less. A result can be no better than that.
pub(super) fn coarser(first: DType, second: DType) -> DType {
    if is_coarser(second, first) {
        second
    } else {
        first
    }
}
