//! Which operators `check` takes beside a crate's own. Running them all would be slow.

use ascend_ops::op::Registry;
use ascend_ops::ops;
use ascend_ops_golden_files::check::{CaseFilter, suites};

#[test]
fn an_operator_whose_c_function_is_an_own_ones_is_checked_only_by_name() {
    let rms_norm = &ops::rms_norm::OPERATOR;
    let swiglu = &ops::swiglu::OPERATOR;
    let mut own = *swiglu;
    own.id = "own";
    own.entries = rms_norm.entries;
    let built_in = [rms_norm, &ops::rms_norm_backward::OPERATOR, swiglu];
    let registry = (Registry::default().with(&built_in)).with(&[Box::leak(Box::new(own))]);
    let chosen = |named: &[String]| -> (Vec<_>, Vec<_>) {
        let (suites, unchecked) = suites(&registry, named, CaseFilter::Quick).unwrap();
        let checked = suites.iter().map(|suite| suite.op.id).collect();
        (checked, unchecked.iter().map(|(id, _)| *id).collect())
    };
    assert_eq!(
        chosen(&[]),
        (
            vec!["npu_swiglu", "own"],
            vec!["npu_rms_norm", "npu_rms_norm_backward"]
        )
    );
    assert_eq!(chosen(&["rms_norm".into()]), (vec!["npu_rms_norm"], vec![]));
}
