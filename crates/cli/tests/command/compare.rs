//! `compare`.

use safetensors::Dtype;
use serde_json::json;

use crate::{Folder, f32s, floats};

fn waves(count: usize) -> Vec<f32> {
    (0..count).map(|at| 2.0 + (at as f32).sin()).collect()
}

#[test]
fn the_report_has_the_figures_of_each_tensor() {
    let folder = Folder::new();
    folder.write_f32(
        "golden/y.npy",
        "(2, 3)",
        &[1.0, 2.0, 4.0, f32::NAN, f32::NAN, f32::INFINITY],
    );
    folder.write_f32(
        "result/y.npy",
        "(2, 3)",
        &[1.0, 3.0, 5.0, f32::NAN, 0.0, f32::NEG_INFINITY],
    );
    let ran = folder.run("compare golden result --json report.json");
    ran.expect(
        1,
        &[
            "the vendor's standard",
            "4 of 6 outside",
            "1 disagree on NaN",
            "at [0, 1]: expected 2.0, got 3.0",
        ],
    );

    let report = folder.json("report.json");
    let y = &report["tensors"][0];
    assert_eq!(
        (&report["version"], &report["passed"]),
        (&json!(1), &json!(false))
    );
    assert_eq!(
        [
            &y["count"],
            &y["outside"],
            &y["nan_disagreements"],
            &y["infinity_disagreements"]
        ],
        [6, 4, 1, 1]
    );
    let near = |key: &str, expected: f64| (y[key].as_f64().unwrap() - expected).abs() < 1e-6;
    assert!(
        near("largest_error", 0.5)
            && near("mean_error", 0.75 / 4.0)
            && near("largest_absolute_error", 1.0),
        "{y}"
    );
    assert_eq!(
        y["worst"][0],
        json!({"index": [1, 1], "expected": "NaN", "actual": 0.0, "error": "inf"})
    );
}

#[test]
fn a_missing_tensor_or_another_shape_fails() {
    let folder = Folder::new();
    for name in [
        "golden/a",
        "golden/b",
        "golden/c",
        "result/a",
        "result/extra",
    ] {
        folder.write_f32(&format!("{name}.npy"), "(2, 3)", &waves(6));
    }
    folder.write_f32("result/b.npy", "(3, 2)", &waves(6));
    let phrases = [
        "2 of 3 tensors differ",
        "expected the shape [2, 3], got [3, 2]",
        "it is missing from result",
        "no golden: `extra`",
    ];
    folder.run("compare golden result").expect(1, &phrases);
    folder
        .run("compare golden result/a.npy")
        .expect(0, &["Not compared", "`b`, `c`"]);
    folder
        .run("compare golden result/extra.npy")
        .expect(2, &["no tensor `extra`", "NAME="]);
    folder
        .run("compare golden c=result/extra.npy")
        .expect(0, &[]);
    folder
        .run("compare golden result --op swiglu")
        .expect(2, &["holds no output of npu_swiglu"]);
    folder
        .run("compare golden result --json golden/a.npy")
        .expect(2, &["would replace"]);
}

/// Goldens of the quantiser as raw files, and a copy of them as results.
fn quantised() -> Folder {
    let folder = Folder::new();
    folder
        .run("run add_rms_norm_dynamic_quant --dim rows=10 --dim D=100 -o golden --format bin")
        .expect(0, &[]);
    for name in ["y1.bin", "x_out.bin", "scale1.bin"] {
        folder.write(
            &format!("result/{name}"),
            folder.read(&format!("golden/{name}")),
        );
    }
    folder
}

#[test]
fn one_percent_of_quantised_values_may_be_one_step_off() {
    let folder = quantised();
    let moved = |count: usize, steps: i8, flags: &str| {
        let mut values = folder.read("golden/y1.bin");
        values[..count].iter_mut().for_each(|value| {
            *value = (*value as i8 + if *value < 128 { -steps } else { steps }) as u8
        });
        folder.write("result/y1.bin", values);
        folder.run(&format!("compare golden result {flags}"))
    };
    moved(10, 1, "").expect(0, &["switches it off: `scale2`, `y2`"]);
    moved(11, 1, "").expect(1, &["11 of 1000 differ, which is more than 1%"]);
    moved(11, 1, "--step-share 2%").expect(0, &[]);
    moved(1, 2, "").expect(1, &["1 of 1000 outside"]);
    moved(1, 1, "--no-op").expect(1, &["exact"]);
    moved(0, 0, "--op swiglu").expect(2, &["but the files are of npu_add_rms_norm_dynamic_quant"]);
}

#[test]
fn scales_are_held_to_a_thousandth() {
    let folder = quantised();
    let scaled = |factor: f32, flags: &str| {
        let golden = floats(&folder.read("golden/scale1.bin"));
        let scales: Vec<_> = golden.iter().map(|scale| scale * factor).collect();
        folder.write("result/scale1.bin", f32s(&scales));
        folder.run(&format!("compare golden result {flags}"))
    };
    scaled(1.0009, "").expect(0, &[]);
    scaled(1.0011, "").expect(1, &["10 of 10 outside"]);
    scaled(1.0011, "--scale-tolerance 2e-3").expect(0, &[]);
}

#[test]
fn only_a_row_of_zeros_may_have_scale_0_for_1() {
    let folder = Folder::new();
    let write = |name, scales: [f32; 2]| {
        folder.write_safetensors(
            name,
            &[
                ("y", Dtype::I8, &[2, 2], vec![0, 0, 127, 5]),
                ("scale", Dtype::F32, &[2], f32s(&scales)),
            ],
        );
    };
    write("golden.safetensors", [1.0, 1.0]);
    write("zero_row.safetensors", [0.0, 1.0]);
    write("other_row.safetensors", [1.0, 0.0]);
    folder
        .run("compare golden.safetensors zero_row.safetensors --op dynamic_quant")
        .expect(0, &[]);
    folder
        .run("compare golden.safetensors other_row.safetensors --op dynamic_quant")
        .expect(1, &["at [1]: expected 1.0, got 0.0"]);
}

#[test]
fn slices_that_a_chip_leaves_unwritten_do_not_fail() {
    let folder = Folder::new();
    folder
        .run("run mhc_pre_sinkhorn --dim tokens=2 --dim N=4 --dim C=8 -o golden --format bin")
        .expect(0, &[]);
    let spoilt = |slice: usize, flags: &str| {
        let mut bytes = folder.read("golden/norm_out.bin");
        bytes[slice * 128..][..128].fill(0xff);
        folder.write("norm_out.bin", bytes);
        folder.run(&format!("compare golden norm_out.bin {flags}"))
    };
    spoilt(3, "").expect(0, &["a chip leaves them unwritten: 640 elements"]);
    spoilt(3, "--chip Ascend910B3").expect(0, &[]);
    spoilt(3, "--chip 950").expect(1, &["32 disagree on NaN"]);
    spoilt(2, "--chip a2").expect(1, &["32 disagree on NaN"]);
}

#[test]
fn a_bad_tile_and_a_bad_core_are_located() {
    let folder = Folder::new();
    let golden = waves(300 * 520);
    let spoilt = |is_bad: fn(usize, usize) -> bool| {
        let values: Vec<_> = golden
            .iter()
            .enumerate()
            .map(|(at, value)| {
                if is_bad(at / 520, at % 520) {
                    value * 1.1
                } else {
                    *value
                }
            })
            .collect();
        folder.write_f32("result.npy", "(300, 520)", &values);
        folder.run("compare golden.npy result.npy --html page.html")
    };
    folder.write_f32("golden.npy", "(300, 520)", &golden);
    spoilt(|row, _| row % 24 == 5).expect(1, &["rows 5 to 293 in steps of 24, columns 0 to 519"]);
    spoilt(|row, column| row >= 296 && column >= 512)
        .expect(1, &["rows 296 to 299, columns 512 to 519"]);
    // Cells are 4 by 8 elements, so the tile is the last cell of the map and no other is drawn.
    let page = folder.text("page.html");
    assert!(
        page.contains(r#"crispEdges"><rect class="s4" x="64" y="74" width="1" height="1"/></g>"#),
        "{page}"
    );
    assert!(page.contains("<title>32 elements</title>"));
}

#[test]
fn a_page_shows_names_as_code_and_integers_as_integers() {
    let folder = quantised();
    folder.write("golden/y1.bin", [127; 1000]);
    folder.write("result/y1.bin", [120; 1000]);
    let worst = "expected 127, got 120,";
    folder
        .run("compare golden result --html page.html")
        .expect(1, &[worst]);
    let page = folder.text("page.html");
    assert!(
        page.contains(worst) && page.contains("<code>y2</code>"),
        "{page}"
    );
    assert!(!page.contains('`'), "{page}");
}

#[test]
fn names_stay_text_in_a_page_that_needs_nothing_else() {
    let folder = Folder::new();
    let name = "<script>\"&\u{1b}";
    folder.write_safetensors("<b>.safetensors", &[(name, Dtype::F32, &[1], f32s(&[1.0]))]);
    folder.write_safetensors(
        "result.safetensors",
        &[(name, Dtype::F32, &[1], f32s(&[2.0]))],
    );
    let ran = folder.run("compare <b>.safetensors result.safetensors --html page.html");
    assert!(!ran.expect(1, &[]).text.contains('\u{1b}'));
    let page = folder.text("page.html");
    assert!(page.contains("&lt;script&gt;&quot;&amp;"));
    for forbidden in ["<script", "<b>", "http", "src=", "<link", "url("] {
        assert!(!page.contains(forbidden), "{forbidden}");
    }
}
