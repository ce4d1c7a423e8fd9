//! Whether an operator can have given a result of some dtype. The dtype sets the tolerance, so a
//! result must not choose a coarser one for itself.

use std::iter;

use super::precision::{coarser, is_coarser};
use super::{Case, cases, cases_of_size};
use crate::op::{Compare, Operator, Registry};
use crate::{DType, Device, Result};

/// Why a golden and a result of these dtypes cannot both be the output at `position`.
///
/// The golden may be wider than the result, as the vendor's standard asks, and either may have
/// been widened to be stored.
pub(super) fn mismatch(
    op: &Operator,
    position: usize,
    expected: DType,
    actual: DType,
) -> Option<String> {
    if is_coarser(actual, expected) && actual.bits() == expected.bits() {
        return Some(format!("expected the dtype {expected}, got {actual}"));
    }
    let coarsest = coarser(expected, actual);
    let sets_tolerance = op.outputs[position].compare != Compare::Exact;
    if !sets_tolerance || !is_coarser(coarsest, DType::F32) {
        return None;
    }
    let mut given = dtypes_of(op, position).peekable();
    let fits = if given.peek().is_none() {
        // The spec does not say, and an 8-bit float is hardly ever the result of arithmetic.
        coarsest.bits() >= 16 || expected == actual
    } else {
        given.any(|dtype| dtype.is_float() && !is_coarser(coarsest, dtype))
    };
    let side = if coarsest == actual {
        "result"
    } else {
        "golden"
    };
    (!fits).then(|| {
        format!(
            "the {side} is {coarsest}, which is narrower than anything that {} gives here",
            op.id
        )
    })
}

/// The dtype that the spec names for an output, or else those that it has in the sample calls.
fn dtypes_of(op: &Operator, position: usize) -> Box<dyn Iterator<Item = DType> + '_> {
    let declared = op.outputs[position].declared.split('[').next();
    // Parsing would take a type variable such as `Half` for a dtype.
    if let Some(&dtype) = DType::ALL
        .iter()
        .find(|dtype| declared == Some(dtype.name()))
    {
        return Box::new(iter::once(dtype));
    }
    // Listing every case is slow, and the calls of one size nearly always settle it.
    let of_one_size = op
        .samples
        .sizes
        .first()
        .map(|size| cases_of_size(&Registry::builtin(), op, size, &[]));
    let all = iter::once_with(|| cases(&Registry::builtin(), op));
    let cases = of_one_size
        .into_iter()
        .chain(all)
        .flat_map(Result::<Vec<Case>>::unwrap_or_default);
    Box::new(cases.filter_map(move |case| {
        let arguments = case.arguments(&Device::meta(), 0).ok()?;
        let plan = op.infer(&arguments.values()).ok()?;
        Some(plan.of(position).first()?.dtype)
    }))
}
