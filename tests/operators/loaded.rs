//! Operators from specs that are loaded at run time. The Python tests run their references.

use std::fs;

use ascend_ops::op::{Operator, Registry, Value, load};
use ascend_ops::{DType, Tensor};

const SOFTCAP: &str = "
name: npu_swiglu
doc: It takes a built-in operator's name.
args: {x: 'f32[*rows, D]'}
require: [{that: D > 1, else: too narrow}]
outputs: {y: 'f16[*rows, D - 1]'}
reference: golden.py:softcap
";

fn described(op: &Operator) -> String {
    let entries = op.entries.iter().map(|it| {
        let places = (it.header, it.since, it.library, it.custom_package);
        (it.name, places, it.chips, it.params)
    });
    let code = &op.code;
    let reads = (op.reads_values, code.values_read, code.sizes_read_values);
    format!(
        "{:#?}",
        (
            (op.id, op.name, op.overload, op.module, op.doc, op.spec),
            (op.args, op.outputs, Vec::from_iter(entries)),
            (op.backward, op.derivative, op.samples, op.imported),
            (reads, code.takes_f64, code.finds_sizes, code.int_outputs),
        )
    )
}

#[test]
fn a_loaded_operator_is_described_as_a_generated_one() {
    let specs = ascend_ops_spec::read_folder("op_specs".as_ref()).unwrap();
    let loaded = load::without_code(specs).unwrap();
    assert_eq!(loaded.len(), ascend_ops::ops::ALL.len());
    for (loaded, generated) in loaded.iter().zip(ascend_ops::ops::ALL) {
        assert_eq!(described(loaded), described(generated));
    }
}

#[test]
fn it_joins_a_registry_and_checks_calls_without_python() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("softcap.yaml"), SOFTCAP).unwrap();
    let load = || load::from_paths(&[folder.path().into()]);
    let missing = load().unwrap_err().to_string();
    assert!(missing.contains("golden.py: No such file"), "{missing}");

    fs::write(folder.path().join("golden.py"), "").unwrap();
    let registry = Registry::builtin().with(load().unwrap());
    let infer = |shape: &[usize]| {
        let x = Tensor::meta(DType::F32, shape).unwrap();
        registry.get("swiglu").unwrap().infer(&[Value::Tensor(&x)])
    };
    let y = infer(&[3, 5]).unwrap().outputs()[0];
    assert_eq!((y.dtype, &y.shape[..]), (DType::F16, &[3, 4][..]));
    assert_eq!(
        infer(&[1]).unwrap_err().to_string(),
        "npu_swiglu: too narrow"
    );
}

#[test]
fn a_spec_that_names_rust_is_refused() {
    let error = load::from_paths(&["op_specs/aten/arithmetic/neg.yaml".into()]).unwrap_err();
    assert!(
        error.to_string().contains("is Rust, and needs a build"),
        "{error}"
    );
}
