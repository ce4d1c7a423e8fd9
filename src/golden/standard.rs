//! The tolerance of each output of an operator.

use super::Tolerance;
use super::precision::{Precision, coarser};
use super::tolerance::{Criterion, Floor};
use crate::op::{Compare, OutputSpec};
use crate::{Chip, DType};

/// What `f32` arithmetic may lose, relative to the size of the values.
const CPU_ERROR: f64 = 1e-5;

/// What hardware may lose before it rounds to an 8-bit float, relative to the size of the values.
const HARDWARE_ERROR: f64 = 1.0 / 128.0;

/// One of the two sets of tolerances: the tight one of the CPU kernels, or that of hardware.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standard {
    hardware: bool,
    unwritten: UnwrittenBy,
    step_share: Option<f64>,
    scale_error: Option<f64>,
    relative_error: Option<f64>,
}

/// Whose unwritten slices are left out.
#[derive(Clone, Copy, Debug, PartialEq)]
enum UnwrittenBy {
    NoChip,
    Chip(Chip),
    AnyChip,
}

impl Standard {
    /// For the CPU kernels and the emulator: one unit in the last place for 16-bit results, 1e-5
    /// for `f32`, and the nearest step for a quantised value unless it is within 0.01 of a tie.
    pub const fn cpu() -> Self {
        Self {
            hardware: false,
            unwritten: UnwrittenBy::NoChip,
            step_share: None,
            scale_error: None,
            relative_error: None,
        }
    }

    /// For an NPU, and files from one: the vendor's standard, widened where the spec says so, with
    /// 1% of quantised values one step off and scales within 1e-3.
    ///
    /// Until [`on_chip`](Self::on_chip) names one, it leaves out what any chip leaves unwritten.
    pub const fn hardware() -> Self {
        Self {
            hardware: true,
            unwritten: UnwrittenBy::AnyChip,
            step_share: Some(0.01),
            scale_error: Some(1e-3),
            ..Self::cpu()
        }
    }

    /// Leaves out the slices that this chip never writes, and no others.
    #[must_use]
    pub const fn on_chip(mut self, chip: Chip) -> Self {
        self.unwritten = UnwrittenBy::Chip(chip);
        self
    }

    /// Leaves out no slices, for results that were computed on the host.
    #[must_use]
    pub const fn on_host(mut self) -> Self {
        self.unwritten = UnwrittenBy::NoChip;
        self
    }

    /// Lets this share of quantised values differ by one step.
    #[must_use]
    pub const fn with_step_share(mut self, share: f64) -> Self {
        self.step_share = Some(share);
        self
    }

    /// Bounds the relative error of quantisation scales.
    #[must_use]
    pub const fn with_scale_error(mut self, error: f64) -> Self {
        self.scale_error = Some(error);
        self
    }

    /// Bounds the relative error of every other float.
    #[must_use]
    pub const fn with_relative_error(mut self, error: f64) -> Self {
        self.relative_error = Some(error);
        self
    }

    /// The tolerance of an output that has this dtype; `None` if the output is opaque.
    pub fn tolerance(&self, output: &OutputSpec, dtype: DType) -> Option<Tolerance> {
        let noise = output.cpu_tolerance.unwrap_or(CPU_ERROR);
        let at_most = |largest| Criterion::Relative {
            largest,
            mean: None,
        };
        let criterion = match (output.compare, Precision::of(dtype)) {
            (Compare::Opaque, _) => return None,
            (Compare::Quantised, _) => self
                .step_share
                .map_or(Criterion::Nearest { noise }, |share| Criterion::OneStep {
                    share,
                }),
            (Compare::Exact, _) | (_, None) => Criterion::Exact,
            (Compare::Scale, _) => at_most(self.scale_error.unwrap_or(noise)),
            (_, Some(precision)) => match self.relative_error {
                Some(largest) => at_most(largest),
                None if self.hardware && dtype.bits() == 8 => Criterion::LastPlace {
                    noise: output.hardware_tolerance.unwrap_or(0.0).max(HARDWARE_ERROR),
                },
                None if self.hardware => {
                    Criterion::on_hardware(&precision, output.hardware_tolerance)
                }
                None if dtype.bits() <= 16 => Criterion::LastPlace { noise },
                None => at_most(noise),
            },
        };
        let floor = match output.compare {
            Compare::Scale | Compare::Exact => Floor::None,
            _ if output.whole_tensor_floor => Floor::Tensor,
            Compare::Float if self.hardware => Floor::BulkOfRow,
            _ => Floor::Row,
        };
        let applies = |chips: &[Chip]| match self.unwritten {
            UnwrittenBy::NoChip => false,
            UnwrittenBy::Chip(chip) => chips.contains(&chip),
            UnwrittenBy::AnyChip => true,
        };
        let unwritten = output
            .unwritten
            .iter()
            .filter(|slices| applies(&slices.chips));
        let is_packed = output.compare == Compare::Quantised && dtype == DType::I32;
        Some(Tolerance {
            criterion,
            dtype: if is_packed { DType::Int4 } else { dtype },
            floor,
            unwritten: unwritten
                .map(|slices| (slices.start, slices.step))
                .collect(),
            written: None,
            allows_ties: false,
        })
    }

    /// The tolerance of a tensor that is no operator's output: the vendor's standard for the
    /// coarser of the two dtypes.
    pub fn tolerance_without_operator(&self, expected: DType, actual: DType) -> Tolerance {
        let vendor = Tolerance::vendor(coarser(expected, actual));
        match self.relative_error {
            Some(largest) if vendor.criterion != Criterion::Exact => Tolerance {
                criterion: Criterion::Relative {
                    largest,
                    mean: None,
                },
                floor: Floor::None,
                ..vendor
            },
            _ => vendor,
        }
    }
}
