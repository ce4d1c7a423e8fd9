//! Compares the outputs of an operator, each as its spec says.

use std::io;

use super::compare::{compare_with_exemption, is_zero};
use super::elements::{HostElements, RunReader};
use super::precision::coarser;
use super::ties::compare_indices;
use super::tolerance::Criterion;
use super::{Difference, Elements, Standard, output_dtype};
use crate::op::{Compare, Golden, OpError, Operator, Plan, PlannedOutput, Value};
use crate::{DType, Result, Tensor};

/// The golden of one output tensor, with what else of its call a comparison needs.
#[derive(Clone, Copy)]
pub struct Expected<'a> {
    golden: &'a dyn Elements,
    written: Option<usize>,
    scores: Option<(&'a dyn Elements, usize)>,
    quantised: Option<&'a dyn Elements>,
}

impl<'a> Expected<'a> {
    /// The golden alone.
    pub fn new(golden: &'a dyn Elements) -> Self {
        Self {
            golden,
            written: None,
            scores: None,
            quantised: None,
        }
    }

    /// The call writes this many slices of the first axis. An output whose spec has `written` fails
    /// without it, even in a call that writes all.
    #[must_use]
    pub fn written(mut self, slices: usize) -> Self {
        self.written = Some(slices);
        self
    }

    /// The golden holds indices along `axis` of `scores`, and those of equal scores are as good as
    /// each other. Without it, an output whose spec has `ties` must equal its golden.
    #[must_use]
    pub fn scores(mut self, scores: &'a dyn Elements, axis: usize) -> Self {
        self.scores = Some((scores, axis));
        self
    }

    /// The golden is the scale of these golden values, which tell the rows that may have scale 0.
    #[must_use]
    pub fn scale_of(mut self, quantised: &'a dyn Elements) -> Self {
        self.quantised = Some(quantised);
        self
    }
}

impl Standard {
    /// Compares a tensor of the output of `op` at `position`, or gives `None` if that is opaque.
    ///
    /// A golden may be a wider float than the result, but neither may be narrower than anything
    /// that the operator gives.
    ///
    /// # Errors
    ///
    /// Only those of [`Elements::read_at`].
    ///
    /// # Panics
    ///
    /// If `op` has no output at `position`.
    pub fn compare_tensor(
        &self,
        op: &Operator,
        position: usize,
        expected: Expected<'_>,
        actual: &dyn Elements,
    ) -> io::Result<Option<Difference>> {
        let dtype = expected.golden.dtype();
        let Some(tolerance) = self.tolerance(&op.outputs[position], dtype) else {
            return Ok(None);
        };
        // What lies in the rest would thin out the errors, or raise the floor under them.
        if op.outputs[position].partly_written && expected.written.is_none() {
            let reason = "a call writes only part of it, and it is not known how much".into();
            return Ok(Some(Difference::incomparable(tolerance, reason)));
        }
        match output_dtype::mismatch(op, position, dtype, actual.dtype()) {
            Some(reason) => Ok(Some(Difference::incomparable(tolerance, reason))),
            None => self.compare_values(op, position, expected, actual),
        }
    }

    /// [`compare_tensor`](Self::compare_tensor), for an output that needs nothing but goldens.
    ///
    /// `goldens` has an entry for each output, and `position` says which `actual` is. The others
    /// tell which rows are zero, and may be `None`.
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
        let golden = goldens[position].expect("the output that is compared has a golden");
        let expected = Expected {
            quantised: quantised_by(op, position).and_then(|values| *goldens.get(values)?),
            ..Expected::new(golden)
        };
        self.compare_tensor(op, position, expected, actual)
    }

    /// [`compare_tensor`](Self::compare_tensor), once the dtypes are known to be right.
    fn compare_values(
        &self,
        op: &Operator,
        position: usize,
        expected: Expected<'_>,
        actual: &dyn Elements,
    ) -> io::Result<Option<Difference>> {
        let output = &op.outputs[position];
        let golden = expected.golden;
        let is_unrounded = output.compare == Compare::Quantised && golden.dtype() == DType::F64;
        let dtype = if is_unrounded {
            actual.dtype()
        } else {
            coarser(golden.dtype(), actual.dtype())
        };
        let Some(mut tolerance) = self.tolerance(output, dtype) else {
            return Ok(None);
        };
        tolerance.written = expected.written;
        if let Some(scores) = expected.scores {
            tolerance.criterion = Criterion::Exact;
            tolerance.allows_ties = true;
            return compare_indices(golden, actual, scores, &tolerance).map(Some);
        }

        // The values that go with tied indices may be either of the two zeros.
        tolerance.allows_ties =
            dtype.is_float() && (op.model().outputs.iter()).any(|output| output.ties.is_some());

        // A row of zeros has scale 1 in the reference, and probably 0 on hardware.
        let is_scale = output.compare == Compare::Scale;
        let mut values = expected
            .quantised
            .map(|values| RunReader::new(values, true));
        let rows: usize = golden.shape().iter().product();
        let mut is_zero_row = |row: usize, expected: f64, actual: f64| match &mut values {
            _ if !is_scale || expected + actual != 1.0 => Ok(false),
            Some(values) if values.numel() < rows => Ok(false),
            Some(values) => {
                let length = values.numel() / rows;
                is_zero(values, row * length..(row + 1) * length)
            }
            None => Ok(true),
        };
        compare_with_exemption(golden, actual, &tolerance, &mut is_zero_row).map(Some)
    }

    /// Compares the results of [`Operator::call`] with those of [`Operator::golden`], and names
    /// each. Outputs that are switched off or opaque are left out, and so is what the call does not
    /// write.
    ///
    /// # Errors
    ///
    /// [`Error::Op`](crate::Error::Op), if `goldens` are not those of `op`, or `actual` has another
    /// length.
    pub fn compare_call(
        &self,
        op: &Operator,
        goldens: &[Golden],
        actual: &[Option<Tensor>],
    ) -> Result<Vec<(&'static str, Difference)>> {
        expect_one_each(op, goldens, actual.len())?;
        let places: Vec<_> = places(goldens).collect();
        let exact = goldens.iter().map(most_exact).collect::<Result<Vec<_>>>()?;
        let mut differences = Vec::new();
        for (at, golden) in goldens.iter().enumerate() {
            let (position, index) = places[at];
            let output = &op.outputs[position];
            let Some((tensor, values)) = golden.tensor.as_ref().zip(exact[at].as_ref()) else {
                continue;
            };
            let Some(tolerance) = self.tolerance(output, tensor.dtype()) else {
                continue;
            };
            let difference = match actual.get(at).and_then(Option::as_ref) {
                None => Some(Difference::incomparable(tolerance, "it is missing".into())),
                Some(result)
                    if (result.dtype(), result.shape()) != (tensor.dtype(), tensor.shape()) =>
                {
                    let [golden, result] = [tensor, result].map(Value::Tensor);
                    let reason = format!("expected {golden}, got {result}");
                    Some(Difference::incomparable(tolerance, reason))
                }
                Some(result) => {
                    let scores = match &golden.scores {
                        Some((scores, axis)) => Some((HostElements::of(scores)?, *axis)),
                        None => None,
                    };
                    let quantised = quantised_by(op, position)
                        .and_then(|values| places.binary_search(&(values, index)).ok());
                    let expected = Expected {
                        golden: values,
                        written: golden.written,
                        scores: scores.as_ref().map(|(scores, axis)| (scores as _, *axis)),
                        quantised: quantised.and_then(|at| Some(exact[at].as_ref()? as _)),
                    };
                    self.compare_values(op, position, expected, &HostElements::of(result)?)
                        .map_err(|error| OpError::rule(op, error.to_string()))?
                }
            };
            if let Some(mut difference) = difference {
                difference.list_index = output.is_list.then_some(index);
                differences.push((output.name, difference));
            }
        }
        Ok(differences)
    }
}

/// The goldens must be those of `op`, and the results as many.
fn expect_one_each(op: &Operator, goldens: &[Golden], results: usize) -> Result<()> {
    let has_golden = |position| goldens.iter().any(|golden| golden.position == position);
    let are_own = goldens
        .iter()
        .all(|golden| golden.position < op.outputs.len())
        && (0..op.outputs.len()).all(|at| op.outputs[at].is_list || has_golden(at));
    if !are_own {
        let expected = op.outputs.len();
        let message = format!(
            "expected goldens of {expected} outputs, got {}",
            goldens.len()
        );
        return Err(OpError::rule(op, message));
    }
    // A call leaves out the last outputs if they were added to the operator, and are absent.
    let is_added = |golden: &&Golden| op.outputs[golden.position].added;
    let least = goldens.len() - goldens.iter().filter(is_added).count();
    if !(least..=goldens.len()).contains(&results) {
        let message = format!("expected {} outputs, got {results}", goldens.len());
        return Err(OpError::rule(op, message));
    }
    Ok(())
}

/// For each golden, the position of its output and its place in that output's list.
pub(super) fn places(goldens: &[Golden]) -> impl Iterator<Item = (usize, usize)> {
    let outputs = goldens.chunk_by(|one, next| one.position == next.position);
    outputs.flat_map(|list| (0..list.len()).map(|index| (list[0].position, index)))
}

/// The values that the scale at `position` belongs to: scales and quantised outputs pair up in order.
#[doc(hidden)]
pub fn quantised_by(op: &Operator, position: usize) -> Option<usize> {
    let positions =
        |kind| (0..op.outputs.len()).filter(move |&each| op.outputs[each].compare == kind);
    let mut pairs = positions(Compare::Scale).zip(positions(Compare::Quantised));
    pairs
        .find(|(scale, _)| *scale == position)
        .map(|(_, values)| values)
}

/// For each tensor of the output at `position`, if that has `written`: how many slices of its first
/// axis the call writes.
#[doc(hidden)]
pub fn written_slices<'a>(
    op: &Operator,
    args: &[Value<'_>],
    plan: &'a Plan,
    position: usize,
) -> Result<Vec<(&'a PlannedOutput, usize)>> {
    let tensors = plan.of(position);
    let is_written = tensors.iter().any(|tensor| tensor.state.is_written());
    if !(op.outputs[position].partly_written && is_written) {
        return Ok(Vec::new());
    }
    let written = op.named(op.written_slices(args, position, tensors.len()))?;
    let or_all = |(tensor, written): (&'a PlannedOutput, Option<usize>)| {
        let all = tensor.shape.first().copied().unwrap_or(1);
        (tensor, written.unwrap_or(all))
    };
    Ok(tensors.iter().zip(written).map(or_all).collect())
}

/// A golden's values before rounding, where those were kept.
fn most_exact(golden: &Golden) -> Result<Option<HostElements>> {
    let Some(tensor) = golden.tensor.as_ref().filter(|_| golden.state.is_written()) else {
        return Ok(None);
    };
    let rounded = HostElements::of(tensor)?;
    let shape = RunReader::new(&rounded, true).shape;
    Ok(Some(match &golden.unrounded {
        Some(values) if !values.is_empty() && values.len() == shape.iter().product::<usize>() => {
            HostElements {
                dtype: DType::F64,
                shape,
                bytes: bytemuck::cast_slice(values).into(),
            }
        }
        _ => rounded,
    }))
}
