//! A comparison as JSON.

use ascend_ops_golden_files::compare::{Description, Report};
use serde_json::{Value as Json, json};

use crate::markup::difference_json;

pub(super) fn render(report: &Report) -> Json {
    let tensors = report.tensors.iter().map(|compared| {
        let mut tensor = difference_json(&compared.name, &compared.difference);
        [tensor["dtype"], tensor["shape"]] = dtype_and_shape(&compared.expected);
        [tensor["actual_dtype"], tensor["actual_shape"]] = dtype_and_shape(&compared.actual);
        tensor
    });
    let unreadable = report.unreadable.iter().map(
        |tensor| json!({"name": tensor.name, "type": tensor.what, "same_bytes": tensor.same_bytes}),
    );
    let left_out = report
        .left_out
        .iter()
        .map(|(name, reason)| json!({"name": name, "reason": reason}));
    json!({
        "version": 1,
        "passed": report.passed(),
        "expected": report.expected.to_string_lossy(),
        "actual": report.actual.to_string_lossy(),
        "operator": report.operator,
        "tensors": tensors.collect::<Json>(),
        "not_compared": left_out.collect::<Json>(),
        "unreadable": unreadable.collect::<Json>(),
        "warnings": report.warnings,
    })
}

fn dtype_and_shape(described: &Description) -> [Json; 2] {
    match described {
        Description::Tensor(of_type) => [json!(of_type.dtype.name()), json!(*of_type.shape)],
        Description::Undecodable(what) => [json!(what), Json::Null],
        Description::Unknown => [Json::Null, Json::Null],
    }
}
