//! `verify-weights`. The engine's own tests are in `crates/weights`.

use safetensors::Dtype;

use crate::{Folder, f32s};

const COMMAND: &str = "verify-weights reference model.safetensors --conversions c.yaml --out out";

fn fused(values: &[f32]) -> Folder {
    let folder = Folder::new();
    let part = |name, value| (name, Dtype::F32, &[1][..], f32s(&[value]));
    folder.write_safetensors("reference/m.safetensors", &[part("k", 1.0), part("v", 2.0)]);
    folder.write_safetensors(
        "model.safetensors",
        &[("kv", Dtype::F32, &[2], f32s(values))],
    );
    folder.write(
        "c.yaml",
        "rules: [{from: [k, v], to: kv, steps: [concat: 0]}]",
    );
    folder
}

#[test]
fn the_status_and_the_reports_give_the_verdict() {
    let right = fused(&[1.0, 2.0]);
    right.run(COMMAND).expect(0, &["PASS: covered 2 of"]);
    assert_eq!(right.names("out"), ["report.json", "tensors.csv"]);
    right
        .run("verify-weights reference model.safetensors")
        .expect(1, &["INCOMPLETE  kv"]);

    let wrong = fused(&[1.0, 3.0]);
    wrong.run(COMMAND).expect(
        1,
        &[
            "MISMATCH    v",
            "at [0]: expected 2.0, found 3.0 in model.safetensors",
        ],
    );
    assert_eq!(wrong.json("out/report.json")["passed"], false);
}

#[test]
fn a_check_that_cannot_run_names_the_file_and_leaves_earlier_reports() {
    let folder = fused(&[1.0, 2.0]);
    folder.run(COMMAND).expect(0, &[]);
    let earlier = folder.read("out/report.json");

    folder.write("model.safetensors", &folder.read("model.safetensors")[..20]);
    folder
        .run(COMMAND)
        .expect(2, &["model.safetensors: it is truncated"]);
    folder.write("c.yaml", "version: 2");
    folder.run(COMMAND).expect(2, &["c.yaml", "version 2"]);
    assert_eq!(folder.read("out/report.json"), earlier);
}

#[test]
fn a_report_does_not_replace_the_conversions() {
    let folder = fused(&[1.0, 2.0]);
    let conversions = folder.read("c.yaml");
    folder.write("report.json", &conversions);
    folder
        .run("verify-weights reference model.safetensors --conversions report.json --out sub/..")
        .expect(2, &["it is also the input report.json"]);
    assert_eq!(folder.read("report.json"), conversions);
}

#[test]
fn plain_shards_have_no_verdict_until_their_dimension_is_named() {
    let folder = fused(&[1.0, 2.0]);
    for (rank, value) in [(0, 1.0), (1, 2.0)] {
        folder.write_safetensors(
            &format!("ranks/model-rank-{rank}-part-0.safetensors"),
            &[("kv", Dtype::F32, &[1], f32s(&[value]))],
        );
    }
    folder
        .run("verify-weights model.safetensors ranks")
        .expect(2, &[r#"sharded: [{names: "kv", dim: 0}]"#]);
    folder.write("c.yaml", "sharded: [{names: kv, dim: 0}]");
    folder
        .run("verify-weights model.safetensors ranks --conversions c.yaml")
        .expect(0, &["PASS: covered 2 of"]);
}
