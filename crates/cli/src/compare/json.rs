//! A comparison as JSON.

use serde_json::{Value as Json, json};

use super::{Compared, Report};
use crate::markup::difference_json;

pub(super) fn render(report: &Report) -> Json {
    let tensors = report.tensors.iter().map(
        |Compared {
             name,
             of_type,
             difference,
         }| {
            let mut tensor = difference_json(name, difference);
            tensor["dtype"] = json!(of_type.dtype.name());
            tensor["shape"] = json!(*of_type.shape);
            tensor
        },
    );
    let left_out = report
        .left_out
        .iter()
        .map(|(name, reason)| json!({"name": name, "reason": reason}));
    json!({
        "version": 1,
        "passed": report.failed() == 0,
        "expected": report.expected.to_string_lossy(),
        "actual": report.actual.to_string_lossy(),
        "operator": report.operator,
        "tensors": tensors.collect::<Json>(),
        "not_compared": left_out.collect::<Json>(),
        "warnings": report.warnings,
    })
}
