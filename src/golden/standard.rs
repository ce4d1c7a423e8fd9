//! The tolerance of each output of an operator.

use std::io;

use super::compare::{compare_excusing, is_zero};
use super::elements::{Packed, Reader};
use super::output_dtype;
use super::precision::{Precision, coarser};
use super::tolerance::{Floor, Rule};
use super::{Difference, Elements, Tolerance, fault};
use crate::op::{Compare, Golden, Operator, OutputSpec};
use crate::{Chip, DType, Result, Tensor};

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
        let at_most = |largest| Rule::Relative {
            largest,
            mean: None,
        };
        let rule = match (output.compare, Precision::of(dtype)) {
            (Compare::Opaque, _) => return None,
            (Compare::Quantised, _) => self
                .step_share
                .map_or(Rule::Nearest { noise }, |share| Rule::OneStep { share }),
            (Compare::Exact, _) | (_, None) => Rule::Exact,
            (Compare::Scale, _) => at_most(self.scale_error.unwrap_or(noise)),
            (_, Some(precision)) => match self.relative_error {
                Some(largest) => at_most(largest),
                None if self.hardware && dtype.bits() == 8 => Rule::LastPlace {
                    noise: output.hardware_tolerance.unwrap_or(0.0).max(HARDWARE_ERROR),
                },
                None if self.hardware => Rule::on_hardware(&precision, output.hardware_tolerance),
                None if dtype.bits() <= 16 => Rule::LastPlace { noise },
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
            rule,
            dtype: if is_packed { DType::Int4 } else { dtype },
            floor,
            unwritten: unwritten
                .map(|slices| (slices.start, slices.step))
                .collect(),
        })
    }

    /// The tolerance of a tensor that is no operator's output: the vendor's standard for the
    /// coarser of the two dtypes.
    pub fn tolerance_without_operator(&self, expected: DType, actual: DType) -> Tolerance {
        let vendor = Tolerance::vendor(coarser(expected, actual));
        match self.relative_error {
            Some(largest) if vendor.rule != Rule::Exact => Tolerance {
                rule: Rule::Relative {
                    largest,
                    mean: None,
                },
                floor: Floor::None,
                ..vendor
            },
            _ => vendor,
        }
    }

    /// Compares one output of `op`, or gives `None` if it is opaque.
    ///
    /// `goldens` has an entry for each output, and `position` says which `actual` is. The others
    /// tell which rows are zero, and may be `None`. A golden may be a wider float than the result,
    /// but neither may be narrower than anything that the operator gives. It fails only if reading
    /// does.
    ///
    /// # Panics
    ///
    /// If `op` has no output at `position`, or `goldens` has none.
    pub fn compare_output(
        &self,
        op: &Operator,
        goldens: &[Option<&dyn Elements>],
        position: usize,
        actual: &dyn Elements,
    ) -> io::Result<Option<Difference>> {
        let expected = goldens[position].expect("the output that is compared has a golden");
        let Some(tolerance) = self.tolerance(&op.outputs[position], expected.dtype()) else {
            return Ok(None);
        };
        match output_dtype::misfit(op, position, expected.dtype(), actual.dtype()) {
            Some(reason) => Ok(Some(Difference::incomparable(tolerance, reason))),
            None => self.compare_values(op, goldens, position, actual),
        }
    }

    /// [`compare_output`](Self::compare_output), once the dtypes are known to be right.
    fn compare_values(
        &self,
        op: &Operator,
        goldens: &[Option<&dyn Elements>],
        position: usize,
        actual: &dyn Elements,
    ) -> io::Result<Option<Difference>> {
        let expected = goldens[position].expect("the output that is compared has a golden");
        let is_unrounded =
            op.outputs[position].compare == Compare::Quantised && expected.dtype() == DType::F64;
        let dtype = if is_unrounded {
            actual.dtype()
        } else {
            coarser(expected.dtype(), actual.dtype())
        };
        let Some(tolerance) = self.tolerance(&op.outputs[position], dtype) else {
            return Ok(None);
        };

        // A row of zeros has scale 1 in the reference, and probably 0 on hardware.
        let is_scale = op.outputs[position].compare == Compare::Scale;
        let values = quantised_by(op, position).and_then(|values| *goldens.get(values)?);
        let mut values = values.map(|values| Reader::new(values, true));
        let rows: usize = expected.shape().iter().product::<usize>();
        let mut is_zero_row = |row: usize, expected: f64, actual: f64| match &mut values {
            _ if !is_scale || expected + actual != 1.0 => Ok(false),
            Some(values) if values.numel() < rows => Ok(false),
            Some(values) => {
                let length = values.numel() / rows;
                is_zero(values, row * length..(row + 1) * length)
            }
            None => Ok(true),
        };
        compare_excusing(expected, actual, &tolerance, &mut is_zero_row).map(Some)
    }

    /// Compares the results of a call with those of [`Operator::golden`], and names each. Outputs
    /// that are switched off or opaque are left out.
    pub fn compare_call(
        &self,
        op: &Operator,
        goldens: &[Golden],
        actual: &[Option<Tensor>],
    ) -> Result<Vec<(&'static str, Difference)>> {
        let count = op.outputs.len();
        if goldens.len() != count || actual.len() != count {
            return Err(fault(
                op,
                format!("expected {count} outputs, got {}", actual.len()),
            ));
        }
        let packed = goldens.iter().map(most_exact).collect::<Result<Vec<_>>>()?;
        let expected: Vec<_> = packed
            .iter()
            .map(|golden| golden.as_ref().map(|golden| golden as &dyn Elements))
            .collect();
        let mut differences = Vec::new();
        for (position, (spec, golden)) in op.outputs.iter().zip(goldens).enumerate() {
            let Some(golden) = golden.tensor.as_ref().filter(|_| golden.state.is_written()) else {
                continue;
            };
            let Some(tolerance) = self.tolerance(spec, golden.dtype()) else {
                continue;
            };
            let difference = match &actual[position] {
                None => Some(Difference::incomparable(tolerance, "it is missing".into())),
                Some(result)
                    if (result.dtype(), result.shape()) != (golden.dtype(), golden.shape()) =>
                {
                    let [golden, result] = [golden, result].map(crate::op::Value::Tensor);
                    Some(Difference::incomparable(
                        tolerance,
                        format!("expected {golden}, got {result}"),
                    ))
                }
                Some(result) => {
                    let compared =
                        self.compare_values(op, &expected, position, &Packed::of(result)?);
                    compared.map_err(|error| fault(op, error.to_string()))?
                }
            };
            differences.extend(difference.map(|difference| (spec.name, difference)));
        }
        Ok(differences)
    }
}

/// The values that the scale at `position` belongs to: scales and quantised outputs pair up in order.
fn quantised_by(op: &Operator, position: usize) -> Option<usize> {
    let positions =
        |kind| (0..op.outputs.len()).filter(move |&each| op.outputs[each].compare == kind);
    let mut pairs = positions(Compare::Scale).zip(positions(Compare::Quantised));
    pairs
        .find(|(scale, _)| *scale == position)
        .map(|(_, values)| values)
}

/// A golden's values before rounding, where those were kept.
fn most_exact(golden: &Golden) -> Result<Option<Packed>> {
    let Some(tensor) = golden.tensor.as_ref().filter(|_| golden.state.is_written()) else {
        return Ok(None);
    };
    let packed = Packed::of(tensor)?;
    let shape = Reader::new(&packed, true).shape;
    Ok(Some(match &golden.unrounded {
        Some(values) if !values.is_empty() && values.len() == shape.iter().product::<usize>() => {
            Packed {
                dtype: DType::F64,
                shape,
                bytes: bytemuck::cast_slice(values).into(),
            }
        }
        _ => packed,
    }))
}
