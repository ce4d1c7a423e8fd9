//! `run`, `compare`, `check` and `show`, as users run them.

use std::fs;

use ascend_ops::op::Value;
use ascend_ops_cli::CommandLine;
use ascend_ops_golden_tests::ops;
use safetensors::Dtype;
use serde_json::json;

use crate::folder::{Folder, f32s};

const THREE: &str = "run scale_each --dim n=3 --dim M=[2,0,1] --dim D=2 --dtype f32";

fn i64s(values: &[i64]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}

fn write_i64(folder: &Folder, name: &str, shape: &str, values: &[i64]) {
    let header = format!("'<i8', 'fortran_order': False, 'shape': {shape}");
    folder.write_npy(name, &header, &i64s(values));
}

fn edit_record(folder: &Folder, name: &str, edit: impl Fn(&mut serde_json::Value)) {
    let path = format!("{name}/ascend-ops.json");
    let mut record = folder.json(&path);
    edit(&mut record);
    folder.write(&path, record.to_string());
}

#[test]
fn a_list_is_a_file_for_each_tensor_in_the_order_of_their_numbers() {
    let folder = Folder::new();
    for index in 0..12 {
        folder.write_f32(&format!("in/x.{index}.npy"), "(1, 2)", &[index as f32, 0.5]);
    }
    let ran = folder.run("run scale_each -i in -o out --format bin --device emulator");
    ran.expect(
        0,
        &["y.9 f32[1, 2], y.10 f32[1, 2], y.11 f32[1, 2], width = 2"],
    );
    for index in 0..12 {
        assert_eq!(
            folder.read(&format!("out/y.{index}.bin")),
            f32s(&[2.0 * index as f32, 1.0])
        );
    }
    let record = folder.json("out/ascend-ops.json");
    assert_eq!(
        [&record["lengths"], &record["ints"]],
        [&json!({"y": 12}), &json!({"width": 2})]
    );

    folder
        .run(&format!("{THREE} -o out --format bin"))
        .expect(0, &[]);
    assert_eq!(
        folder.names("out"),
        ["ascend-ops.json", "y.0.bin", "y.1.bin", "y.2.bin"]
    );
}

#[test]
fn a_list_that_is_changed_in_place_is_saved_before_and_after() {
    let folder = Folder::new();
    let vector = |name, values: &[f32]| (name, Dtype::F32, &[1][..], f32s(values));
    let inputs = [
        ("total.0", 1.0),
        ("total.1", 2.0),
        ("x.0", 10.0),
        ("x.1", 20.0),
    ];
    folder.write_safetensors(
        "in.safetensors",
        &inputs.map(|(name, value)| vector(name, &[value])),
    );
    folder
        .run("run add_each -i in.safetensors -o out.safetensors --save-inputs before.safetensors")
        .expect(0, &[]);
    assert_eq!(
        folder.tensor("before.safetensors", "total.1").1,
        f32s(&[2.0])
    );
    assert_eq!(folder.tensor("out.safetensors", "total.1").1, f32s(&[22.0]));
}

#[test]
fn drawn_lists_repeat_their_call_in_every_format() {
    let folder = Folder::new();
    for (call, inputs, outputs) in [
        (
            format!("{THREE} --give bias"),
            "a.inputs.safetensors",
            "a.safetensors",
        ),
        (format!("{THREE} --format npy"), "b.inputs", "b"),
        (format!("{THREE} --format bin"), "c.inputs", "c"),
    ] {
        folder
            .run(&format!("{call} -o {outputs}"))
            .expect(0, &["x.1 f32[0, 2], x.2 f32[1, 2]"]);
        folder
            .run(&format!(
                "run scale_each -i {inputs} --device emulator -o again.safetensors"
            ))
            .expect(0, &[]);
        folder
            .run(&format!("compare {outputs} again.safetensors"))
            .expect(0, &["all 4 tensors"]);
    }

    // Without a record, the dimensions say what each raw file is.
    for name in ["c", "c.inputs"] {
        fs::remove_file(folder.path(name).join("ascend-ops.json")).unwrap();
    }
    folder
        .run(&format!("{THREE} -i c.inputs -o raw.safetensors"))
        .expect(0, &[]);
    assert_eq!(
        folder.tensor("raw.safetensors", "y.2"),
        (vec![1, 2], folder.read("c/y.2.bin"))
    );
    let dimensions = THREE.strip_prefix("run scale_each").unwrap();
    folder
        .run(&format!("compare c c --op scale_each {dimensions}"))
        .expect(0, &["y.0     f32[2, 2]"]);
}

#[test]
fn an_empty_list_is_told_from_a_forgotten_one_by_the_record() {
    let folder = Folder::new();
    folder
        .run("run scale_each --dim n=0 -o out.safetensors")
        .expect(0, &["inputs.safetensors: no tensors"]);
    folder
        .run("run scale_each -i out.inputs.safetensors -o again.safetensors")
        .expect(0, &[]);
    folder.write_safetensors("none.safetensors", &[]);
    folder
        .run("run scale_each -i none.safetensors -o again.safetensors")
        .expect(2, &["needs the tensor `x.0`"]);
}

#[test]
fn a_list_with_a_gap_or_a_wrong_name_is_refused() {
    let folder = Folder::new();
    for (names, phrase) in [
        (&["x.0", "x.2"][..], "needs the tensor `x.1`"),
        (&["x"], "it has `x.0`, `bias.0`"),
        (&["x.0", "x.01"], "no tensor argument `x.01`"),
        (&["x.0", "x.18446744073709551615"], "needs the tensor `x.1`"),
    ] {
        let tensors: Vec<_> = names
            .iter()
            .map(|&name| (name, Dtype::F32, &[1, 1][..], f32s(&[1.0])))
            .collect();
        folder.write_safetensors("in.safetensors", &tensors);
        folder
            .run("run scale_each -i in.safetensors -o out.safetensors")
            .expect(2, &[phrase]);
    }
}

#[test]
fn results_must_have_the_list_of_their_goldens() {
    let folder = Folder::new();
    let write = |name, tensors: &[(&str, f32)]| {
        let tensors = tensors
            .iter()
            .map(|&(name, value)| (name, Dtype::F32, &[1, 1][..], f32s(&[value])));
        folder.write_safetensors(name, &tensors.collect::<Vec<_>>());
    };
    write("golden.safetensors", &[("y.0", 1.0), ("y.1", 2.0)]);
    for (results, status, phrase) in [
        (&[("y.0", 1.0), ("y.1", 2.0)][..], 0, "all 2 tensors"),
        (&[("0", 1.0), ("1", 2.0)], 0, "all 2 tensors"),
        (&[("0.0", 1.0), ("0.1", 2.0)], 0, "all 2 tensors"),
        (&[("y.0", 2.0), ("y.1", 1.0)], 1, "2 of 2 tensors differ"),
        (&[("y.0", 1.0)], 1, "y.1\n  it is missing"),
        (
            &[("y.0", 1.0), ("y.1", 2.0), ("y.2", 3.0)],
            1,
            "y.2\n  the goldens' list ends before it",
        ),
    ] {
        write("result.safetensors", results);
        folder
            .run("compare golden.safetensors result.safetensors --op scale_each")
            .expect(status, &[phrase]);
    }
    folder.write_f32("second.npy", "(1, 1)", &[2.0]);
    folder
        .run("compare golden.safetensors y.1=second.npy --op scale_each")
        .expect(0, &[]);
    folder
        .run("compare second.npy second.npy --op scale_each")
        .expect(2, &["as in y.0=second.npy"]);
}

#[test]
fn integers_are_compared_where_both_sides_record_them() {
    let folder = Folder::new();
    for name in ["golden", "result"] {
        folder
            .run(&format!("{THREE} -o {name} --format npy"))
            .expect(0, &[]);
    }
    edit_record(&folder, "result", |record| {
        record["ints"]["width"] = json!(3)
    });
    folder
        .run("compare golden result")
        .expect(1, &["width\n", "expected 2, got 3"]);
    fs::remove_file(folder.path("result/ascend-ops.json")).unwrap();
    folder
        .run("compare golden result")
        .expect(0, &["the results do not record it: `width`"]);
}

#[test]
fn a_mode_sets_attributes_and_needs_only_its_own_dimensions() {
    let folder = Folder::new();
    let paged = "run read_rows --dim P=4 --dim R=2 --dim U=3 --dim D=5 --format npy -o";
    folder
        .run(&format!("{paged} a --mode paged"))
        .expect(0, &["cache f32[4, 2, 5], table i32[3]", "rows f32[6, 5]"]);
    assert_eq!(
        folder.json("a/ascend-ops.json")["attributes"],
        json!({"layout": "paged"})
    );
    folder
        .run(&format!("{paged} b --set layout=paged --give table"))
        .expect(0, &[]);
    folder
        .run("run read_rows -i a.inputs -o c --format npy")
        .expect(0, &[]);
    assert_eq!(
        ["b", "c"].map(|name| folder.read(&format!("{name}/rows.npy"))),
        [(); 2].map(|()| folder.read("a/rows.npy"))
    );

    let dense = "run read_rows --dim S=2 --dim D=5 -o d.safetensors";
    folder
        .run(&format!("{dense} --mode dense --give fourth"))
        .expect(0, &["cache f32[2, 5], fourth f32[5]"]);
    folder
        .run(&format!("{dense} --give table"))
        .expect(2, &["--give names `table`, which read_rows does not take"]);
    folder
        .run(&format!("{dense} --mode paged"))
        .expect(2, &["needs the dimension `P`"]);
    folder
        .run(&format!("{dense} --mode page"))
        .expect(2, &["has no mode `page`; did you mean `paged`?"]);
}

/// Two of four rows belong to a group, and become 10 and 21.
fn two_of_four_rows() -> Folder {
    let folder = Folder::new();
    folder.write_f32("in/x.npy", "(4, 1)", &[10.0, 20.0, 30.0, 40.0]);
    write_i64(&folder, "in/counts.npy", "(2,)", &[1, 1]);
    let ran = folder.run("run number_groups -i in -o golden --format npy");
    ran.expect(0, &["y f32[4, 1] (2 of 4 written)"]);
    folder
}

#[test]
fn the_record_or_the_inputs_say_how_much_is_written() {
    let folder = two_of_four_rows();
    folder.write_f32("right/y.npy", "(4, 1)", &[10.0, 21.0, f32::NAN, 7.0]);
    folder.write_f32("wrong/y.npy", "(4, 1)", &[10.0, 21.5, 0.0, 0.0]);
    folder
        .run("compare golden right")
        .expect(0, &["unwritten: 2 elements of `y`"]);
    folder
        .run("compare golden wrong")
        .expect(1, &["1 of 2 outside"]);

    // Goldens from elsewhere, whose huge tail must not excuse the error.
    folder.write_f32("theirs/y.npy", "(4, 1)", &[10.0, 21.0, 1e30, 1e30]);
    folder
        .run("compare theirs right --op number_groups -i in")
        .expect(0, &[]);
    folder
        .run("compare theirs wrong --op number_groups -i in")
        .expect(1, &[]);
    folder
        .run("compare theirs wrong --op number_groups")
        .expect(2, &["inputs with --input"]);
    folder
        .run("compare theirs golden")
        .expect(2, &["inputs with --input"]);
    let dimensions = "--op number_groups --dim M=4 --dim D=1 --dim G=2";
    folder
        .run(&format!("compare theirs wrong {dimensions}"))
        .expect(2, &["inputs with --input"]);
}

#[test]
fn no_record_or_input_can_shrink_what_is_compared() {
    let folder = two_of_four_rows();
    folder
        .run("run number_groups -i in -o wrong --format npy")
        .expect(0, &[]);
    folder.write_f32("wrong/y.npy", "(4, 1)", &[10.0, 0.0, 0.0, 0.0]);
    edit_record(&folder, "wrong", |record| record["written"]["y"] = json!(1));
    folder.run("compare golden wrong").expect(1, &[]);

    write_i64(&folder, "in/counts.npy", "(2,)", &[1, 0]);
    folder
        .run("compare golden wrong -i in")
        .expect(2, &["the inputs are of another call"]);
    edit_record(&folder, "golden", |record| {
        record["written"]["y"] = json!(1)
    });
    folder
        .run("compare golden wrong")
        .expect(2, &["remove the stale record"]);

    write_i64(&folder, "in/counts.npy", "(2,)", &[0, 0]);
    folder
        .run("run number_groups -i in -o golden --format npy")
        .expect(0, &[]);
    folder
        .run("compare golden wrong")
        .expect(2, &["nothing to compare"]);
}

#[test]
fn ties_among_inputs_count_once_the_inputs_are_given() {
    let folder = Folder::new();
    folder.write_f32("x.npy", "(1, 4, 1)", &[5.0, 7.0, 5.0, 1.0]);
    folder
        .run("run top_k -i x.npy --set k=2 -o golden.safetensors")
        .expect(0, &[]);
    assert_eq!(
        folder.tensor("golden.safetensors", "indices").1,
        i64s(&[1, 0])
    );
    write_i64(&folder, "golden.npy", "(1, 2, 1)", &[1, 0]);
    for (indices, status, phrase) in [
        ([1, 2], 0, "exact or tied"),
        ([1, 1], 1, "indices repeated: 1"),
        ([1, 4], 1, "indices out of range: 1"),
        ([1, 3], 1, "indices of another score: 1"),
    ] {
        write_i64(&folder, "result.npy", "(1, 2, 1)", &indices);
        folder
            .run("compare golden.safetensors result.npy -i x.npy")
            .expect(status, &[phrase]);
        folder
            .run("compare golden.npy result.npy --op top_k -i x.npy --set k=2")
            .expect(status, &[phrase]);
        folder
            .run("compare golden.safetensors result.npy")
            .expect(1, &["inputs with --input"]);
    }
    folder
        .run("compare golden.safetensors result.npy -i x.npy --set k=3")
        .expect(2, &["another call"]);
}

#[test]
fn ties_among_outputs_are_those_of_the_goldens() {
    let folder = Folder::new();
    folder.write_f32("x.npy", "(1, 3)", &[-4.0, 1.0, 4.0]);
    folder
        .run("run loudest -i x.npy -o golden.safetensors")
        .expect(0, &[]);
    for (index, magnitudes, status) in [(0i32, [4.0, 1.0, 4.0], 0), (1, [4.0; 3], 1)] {
        let results = [
            ("index", Dtype::I32, &[1][..], index.to_le_bytes().into()),
            ("magnitudes", Dtype::F32, &[1, 3], f32s(&magnitudes)),
        ];
        folder.write_safetensors("result.safetensors", &results);
        folder
            .run("compare golden.safetensors index=result.safetensors")
            .expect(status, &[]);
    }
}

#[test]
fn show_and_the_reference_page_say_all_of_it() {
    let folder = Folder::new();
    folder.run("show scale_each").expect(
        0,
        &[
            "-> (y, width)",
            "T[M[i], D] for i in n",
            "May be the same memory as x.",
            "The length of a row.",
        ],
    );
    folder.run("show read_rows").expect(
        0,
        &["dense  layout=dense, without fourth\npaged  layout=paged, with table"],
    );
    folder.run("list --markdown").expect(
        0,
        &[
            "| `width` | `int` | exactly | The length of a row. |",
            "| `paged` | `layout=paged`, with `table` |",
            "| as indices into `x`, with ties either way |",
            "; only what the call writes;",
        ],
    );
}

#[test]
fn check_names_a_mode_that_a_chip_loses_whole() {
    let folder = Folder::new();
    let lost = |chip| {
        folder
            .run(&format!(
                "check read_rows --device emulator:{chip} --json report.json"
            ))
            .expect(0, &[]);
        folder.json("report.json")["results"][0]["unsupported_modes"].clone()
    };
    assert_eq!(["a2", "a3"].map(lost), [json!([]), json!(["paged"])]);
}

#[test]
fn check_fails_if_no_sample_writes_an_output() {
    let mut op = ops::number_groups::OPERATOR;
    // Two thirds of one row are none.
    op.samples.sizes = &[&[
        ("M", Value::Int(1)),
        ("D", Value::Int(2)),
        ("G", Value::Int(1)),
    ]];
    let folder = Folder::new();
    let report = folder.path("report.json");
    let arguments = [
        "",
        "check",
        "number_groups",
        "--device=cpu",
        "-q",
        "--json",
        report.to_str().unwrap(),
    ];
    let command = CommandLine::new().with_operators(&[Box::leak(Box::new(op))]);
    assert_eq!(command.run(arguments), 1);
    assert_eq!(
        folder.json("report.json")["results"][0]["fault"],
        "no sample that ran writes any of `y`"
    );
}

#[test]
fn a_file_holds_as_much_of_a_bounded_output_as_was_found() {
    let folder = Folder::new();
    folder.write_f32("x.npy", "(3, 2)", &[1.0, 2.0, -3.0, 4.0, 5.0, 6.0]);
    let kept = f32s(&[1.0, 2.0, 5.0, 6.0]);
    for (device, output) in [("reference", "golden"), ("emulator", "npu")] {
        let run = format!("run keep_rows -i x.npy --device {device} -o {output} --format bin");
        folder.run(&run).expect(0, &["kept f32[2, 2]"]);
        assert_eq!(folder.read(&format!("{output}/kept.bin")), kept);
    }
    for more in ["", "-i x.npy", "--dim M=3"] {
        let compared = folder.run(&format!("compare golden npu {more}"));
        compared.expect(0, &["f32[2, 2]"]);
    }

    // Without a record, the length of a raw golden tells its size.
    folder.write("raw/kept.bin", &kept);
    let compare = |result| format!("compare raw {result} --op keep_rows -i x.npy");
    folder.run(&compare("npu")).expect(0, &["f32[2, 2]"]);
    folder.write_f32("fewer/kept.npy", "(1, 2)", &[1.0, 2.0]);
    folder.run(&compare("fewer")).expect(1, &["[1, 2]"]);
    folder.write("padded/kept.bin", [kept, f32s(&[0.0; 2])].concat());
    folder
        .run(&compare("padded"))
        .expect(1, &["takes 16 bytes, but it has 24"]);

    let shown = folder.run("show keep_rows");
    shown.expect(0, &["the kernel finds its size"]);
}
