//! The table, the JSON and the CSV.

use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{PermissionsExt, symlink};

use ascend_ops_weights::ReportFolder;
use safetensors::Dtype;
use serde_json::{Value, json};

use crate::dense::Dense;
use crate::support::{NONE, Sides, raw, whole};

fn with_one_fault(name: &str) -> Sides {
    let good = Dense::counting(&[2, 3], 1);
    let mut bad = Dense::counting(&[2, 3], 1);
    bad.values[4] = f32::NAN;
    Sides::of(
        &[whole(name, &good), whole("fine", &good)],
        &[whole(name, &bad), whole("fine", &good)],
    )
}

fn written(sides: &Sides) -> (Value, Vec<csv::StringRecord>) {
    let folder = sides.path("out/deeper");
    ReportFolder::create(&folder)
        .unwrap()
        .write(&sides.verify(NONE))
        .unwrap();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    let table = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_path(folder.join("tensors.csv"));
    let json = serde_json::from_slice(&fs::read(folder.join("report.json")).unwrap());
    (
        json.unwrap(),
        table.unwrap().records().map(Result::unwrap).collect(),
    )
}

#[test]
fn the_table_names_the_tensor_the_index_both_values_and_the_file() {
    let expected = "\
MISMATCH    w
            1 of 6 elements differ, 1 not finite
            first at [1, 1]: expected 5.0, found NaN in a.safetensors, at w[1, 1]

Result       Tensors
EXACT              1
DTYPE_CAST         0
MISMATCH           1
INCOMPLETE         0
FAIL: covered 12 of the reference's 12 elements, and 12 of the model's 12";
    assert_eq!(with_one_fault("w").verify(NONE).to_string(), expected);
}

#[test]
fn the_table_stays_short() {
    let many: Vec<_> = (0..500)
        .map(|n| whole(&format!("w{n}"), &Dense::counting(&[1], 1)))
        .collect();
    let table = Sides::of(&many, &[]).verify(NONE).to_string();
    assert!(table.contains("... and 480 more") && table.lines().count() < 70);
}

#[test]
fn json_and_csv_hold_every_row() {
    let (json, csv) = written(&with_one_fault("w"));
    assert_eq!(
        (&json["version"], &json["passed"]),
        (&json!(1), &json!(false))
    );
    let expected = json!({
        "name": "w", "kind": "weight", "result": "MISMATCH", "elements": 6,
        "exact_reference_mismatches": 1, "load_dtype_mismatches": 1, "nonfinite_elements": 1,
        "max_abs_error": 0.0, "max_load_dtype_abs_error": 0.0,
        "zeroed_elements": 0, "saturated_elements": 0,
        "coverage": {"covered": 6, "total": 6, "first_missing": null},
        "first_difference": {
            "reference_index": [1, 1], "reference_file": "a.safetensors",
            "reference": "5.0", "expected": "5.0", "actual": "NaN",
            "model_tensor": "w", "model_index": [1, 1], "model_dtype": "f32",
            "holder": {"file": "a.safetensors"},
        },
        "mismatched_in": [{"file": "a.safetensors"}], "note": null,
    });
    assert_eq!(json["tensors"][0], expected);

    let cell =
        |row: usize, column| &csv[row][csv[0].iter().position(|name| name == column).unwrap()];
    let columns = [
        "name",
        "result",
        "reference_index",
        "expected",
        "actual",
        "holder",
    ];
    assert_eq!(
        columns.map(|column| cell(1, column)),
        ["w", "MISMATCH", "[1, 1]", "5.0", "NaN", "a.safetensors"]
    );
    assert_eq!((csv.len(), cell(2, "result")), (3, "EXACT"));
}

#[test]
fn a_name_stays_text() {
    let name = "=SUM(1,\"2\")\n\u{1b}[2J";
    let sides = with_one_fault(name);
    assert!(!sides.verify(NONE).to_string().contains('\u{1b}'));
    let (json, csv) = written(&sides);
    assert_eq!(json["tensors"][0]["name"], name);
    assert_eq!(&csv[1][0], format!("'{name}"));
}

#[test]
fn a_folder_that_cannot_hold_the_report_is_refused_at_once() {
    let sides = with_one_fault("w");
    assert!(ReportFolder::create(sides.path("model/a.safetensors")).is_err());
    fs::create_dir_all(sides.path("out/tensors.csv")).unwrap();
    assert!(ReportFolder::create(sides.path("out")).is_err());
}

#[test]
fn a_rare_cast_is_named_among_many() {
    let names: Vec<String> = (10..40).map(|n| format!("w{n}")).collect();
    let original = |name: &String| raw(name, Dtype::F32, &[], 1.001f32.to_le_bytes().to_vec());
    let rounded = |name: &String| match name.as_str() {
        "w39" => raw(name, Dtype::F8_E4M3, &[], vec![0x38]),
        _ => raw(name, Dtype::BF16, &[], vec![0x80, 0x3f]),
    };
    let reference: Vec<_> = names.iter().map(original).collect();
    let model: Vec<_> = names.iter().map(rounded).collect();
    let table = Sides::of(&reference, &model).verify(NONE).to_string();
    for line in [
        "DTYPE_CAST  w10 (cast from f32 to bf16)",
        "... and 9 more",
        "DTYPE_CAST  w39 (cast from f32 to f8_e4m3)",
    ] {
        assert!(table.contains(line), "{table}");
    }
}

#[test]
fn a_report_replaces_no_input_and_no_other_report() {
    for (target, role) in [
        ("../model/a.safetensors", "input"),
        ("../reference/a.safetensors", "input"),
        ("report.json", "output"),
    ] {
        let sides = with_one_fault("w");
        let report = sides.verify(NONE);
        fs::create_dir(sides.path("out")).unwrap();
        symlink(target, sides.path("out/tensors.csv")).unwrap();
        let result =
            ReportFolder::create(sides.path("out")).and_then(|folder| folder.write(&report));
        let message = result.unwrap_err().to_string();
        assert!(
            message.contains(&format!("it is also the {role}")),
            "{message}"
        );
        let verifier = sides.verifier(NONE).unwrap();
        let early =
            ReportFolder::for_check(sides.path("out"), &verifier, Some(&sides.path("model")));
        assert_eq!(early.unwrap_err().to_string(), message);
        assert_eq!(sides.verify(NONE), report);
    }
}

#[test]
fn a_read_only_report_is_refused_and_a_log_is_appended_to() {
    let sides = with_one_fault("w");
    written(&sides);
    let json = sides.path("out/deeper/report.json");
    fs::set_permissions(&json, Permissions::from_mode(0o444)).unwrap();
    let refusal = ReportFolder::create(sides.path("out/deeper")).unwrap_err();
    assert!(refusal.to_string().contains("read-only"));

    fs::write(sides.path("log"), "earlier\n").unwrap();
    let log = File::options()
        .append(true)
        .open(sides.path("log"))
        .unwrap();
    fs::remove_file(&json).unwrap();
    symlink(format!("/proc/self/fd/{}", log.as_raw_fd()), &json).unwrap();
    let folder = ReportFolder::create(sides.path("out/deeper")).unwrap();
    folder.write(&sides.verify(NONE)).unwrap();
    assert!(
        fs::read_to_string(sides.path("log"))
            .unwrap()
            .starts_with("earlier\n{")
    );
    assert!(json.is_symlink());
}
