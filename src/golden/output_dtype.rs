//! Whether an operator can have given a result of some dtype. The dtype sets the tolerance, so a
//! result must not choose a coarser one for itself.

use super::cases;
use super::precision::{coarser, is_coarser};
use crate::op::{Compare, Operator, Registry};
use crate::{DType, Device};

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
    let given = dtypes_of(op, position);
    let fits = if given.is_empty() {
        // The spec does not say, and an 8-bit float is hardly ever the result of arithmetic.
        coarsest.bits() >= 16 || expected == actual
    } else {
        let mut floats = given.iter().filter(|dtype| dtype.is_float());
        floats.any(|&dtype| !is_coarser(coarsest, dtype))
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
fn dtypes_of(op: &Operator, position: usize) -> Vec<DType> {
    let declared = op.outputs[position].declared.split('[').next();
    // Parsing would take a type variable such as `Half` for a dtype.
    if let Some(&dtype) = DType::ALL
        .iter()
        .find(|dtype| declared == Some(dtype.name()))
    {
        return vec![dtype];
    }
    let cases = cases(&Registry::builtin(), op).unwrap_or_default();
    let dtypes = cases.iter().filter_map(|case| {
        let arguments = case.arguments(&Device::meta(), 0).ok()?;
        let plan = op.infer(&arguments.values()).ok()?;
        Some(plan.of(position).first()?.dtype)
    });
    dtypes.collect()
}
