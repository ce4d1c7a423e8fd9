//! Tensor files as others write them, and as earlier releases did.

use safetensors::Dtype;
use serde_json::json;

use crate::{Folder, bf16s, f32s, in_crate};

const MATRIX: [f32; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];

/// What the command reads from `input`, as row-major little-endian bytes.
fn read_back(folder: &Folder, input: &str) -> Vec<u8> {
    folder
        .run(&format!(
            "run repeat_interleave.self_int --set repeats=1 -o back.bin -i self={input}"
        ))
        .expect(0, &[]);
    folder.read("back.bin")
}

#[test]
fn npy_files_of_any_order_and_byte_order_read_alike() {
    let folder = Folder::new();
    let by_columns = [1.0f32, 4.0, 2.0, 5.0, 3.0, 6.0];
    let big = |values: [f32; 6]| {
        values
            .iter()
            .flat_map(|value| value.to_be_bytes())
            .collect::<Vec<_>>()
    };
    folder.write_f32("plain.npy", "(2, 3)", &MATRIX);
    folder.write_npy(
        "big.npy",
        "'>f4', 'fortran_order': False, 'shape': (2, 3)",
        &big(MATRIX),
    );
    folder.write_npy(
        "fortran.NPY",
        "'<f4', 'fortran_order': True, 'shape': (2, 3)",
        &f32s(&by_columns),
    );
    folder.write_npy(
        "both.npy",
        "\">f4\", \"shape\": (2,3,), \"fortran_order\": True",
        &big(by_columns),
    );
    for file in ["plain.npy", "big.npy", "fortran.NPY", "both.npy"] {
        assert_eq!(read_back(&folder, file), f32s(&MATRIX), "{file}");
        folder
            .run(&format!("compare plain.npy {file} --tolerance 0"))
            .expect(0, &[]);
    }
}

#[test]
fn bf16_reads_from_untyped_items_and_from_integers_that_are_said_to_hold_it() {
    let folder = Folder::new();
    folder.write_f32("golden.npy", "(6,)", &MATRIX);
    folder.write_npy(
        "void.npy",
        "'|V2', 'fortran_order': False, 'shape': (6,)",
        &bf16s(&MATRIX),
    );
    folder.write_npy(
        "bits.npy",
        "'<u2', 'fortran_order': False, 'shape': (6,)",
        &bf16s(&MATRIX),
    );
    folder
        .run("compare golden.npy void.npy")
        .expect(0, &["7.81e-2"]);
    folder
        .run("compare golden.npy bits.npy")
        .expect(1, &["expected the dtype f32, got u16"]);
    folder
        .run("compare golden.npy bits.npy --as bf16")
        .expect(0, &[]);
    folder
        .run("compare golden.npy bits.npy --as bts=bf16")
        .expect(2, &["applies to nothing"]);
}

#[test]
fn a_raw_file_takes_its_type_from_a_flag_the_other_side_or_the_spec() {
    let folder = Folder::new();
    folder.write_f32("golden.npy", "(2, 3)", &MATRIX);
    folder.write("a.bin", f32s(&MATRIX));
    folder.write("half.bin", bf16s(&MATRIX));
    folder
        .run("compare golden.npy a.bin")
        .expect(0, &["f32[2, 3]"]);
    folder
        .run("compare a.bin golden.npy")
        .expect(0, &["f32[2, 3]"]);
    folder
        .run("compare golden.npy half.bin")
        .expect(1, &["half.bin", "takes 24 bytes, but it has 12"]);
    folder
        .run("compare a.bin a.bin")
        .expect(2, &["does not say its dtype", "--as"]);
    folder
        .run("compare a.bin a.bin --as f32")
        .expect(0, &["f32[6]"]);
    folder
        .run("compare a.bin half.bin --as a.bin=f32[3,2] --as half.bin=bf16")
        .expect(0, &["f32[3, 2]"]);
    folder
        .run("compare a.bin a.bin --as f32[4294967296,4294967296]")
        .expect(2, &["overflows"]);

    let swiglu = "--dim before=1 --dim W=6 --dim after=[]";
    folder
        .run(&format!("run swiglu -i self=a.bin {swiglu} -o out.bin"))
        .expect(0, &["f32[1, 3]"]);
    folder
        .run(&format!("compare out.bin out.bin --op swiglu {swiglu}"))
        .expect(0, &["f32[1, 3]"]);
    // Two dtypes of one width cannot be told apart, and neither is guessed.
    folder
        .run(&format!("run swiglu -i self=half.bin {swiglu} -o out.bin"))
        .expect(2, &["could be f16[1, 6] or bf16[1, 6]"]);
    folder
        .run(&format!(
            "run swiglu -i self=half.bin {swiglu} --dtype bf16 -o out.bin"
        ))
        .expect(0, &["bf16[1, 3]"]);
    folder
        .run(&format!("compare out.bin out.bin --op swiglu {swiglu}"))
        .expect(2, &["could be"]);
    folder
        .run("run swiglu -i self=a.bin --dim before=5 --dim W=6 --dim after=[] -o out.bin")
        .expect(2, &["a.bin", "but it has 24"]);
}

#[test]
fn a_damaged_file_is_refused_with_the_cause() {
    const ONE: &str = r#"{"dtype":"F32","shape":[1],"data_offsets":[0,4]}"#;
    let folder = Folder::new();
    let refused = |file: &str, phrase: &str| {
        folder
            .run(&format!("compare {file} {file}"))
            .expect(2, &[file, phrase]);
    };
    let header = |text: &str| {
        [
            &(text.len() as u64).to_le_bytes()[..],
            text.as_bytes(),
            &[0; 4],
        ]
        .concat()
    };
    for (bytes, phrase) in [
        (vec![], "truncated"),
        (b"version https://git-lfs".to_vec(), "a Git LFS pointer"),
        (header("{}")[..10].to_vec(), "holds no tensors"),
        (header("{}"), "4 bytes follow its last tensor"),
        (
            header(&format!(r#"{{"x":{ONE},"x":{ONE}}}"#)),
            "lists x twice",
        ),
        (
            header(&format!(r#"{{"x":{ONE},"y":{ONE}}}"#)),
            "y starts at byte 0",
        ),
        (header("[1]"), "its header is corrupt"),
        (
            header(r#"{"x":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,4]}}"#),
            "x: its shape [4294967296, 4294967296] has more than",
        ),
        (
            header(r#"{"x":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}}"#),
            "takes 8 bytes",
        ),
        (
            header(r#"{"x":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}"#),
            "x ends at byte 8 of the data, which has 4",
        ),
        (
            header(&format!(
                r#"{{"x":{ONE},"__metadata__":{{"ascend_ops":"{{\"version\":2}}"}}}}"#
            )),
            "version 2",
        ),
    ] {
        folder.write("x.safetensors", bytes);
        refused("x.safetensors", phrase);
    }
    for (header, phrase) in [
        ("'<f4', 'fortran_order': False, 'shape': (3,)", "truncated"),
        (
            "'<f4', 'fortran_order': False, 'shape': (1,)",
            "4 bytes after its array",
        ),
        (
            "'<f4', 'fortran_order': False, 'shape': (4294967296, 4294967296)",
            "has more than 2^44 elements",
        ),
        ("'|O', 'fortran_order': False, 'shape': (1,)", "`|O`"),
        (
            "[('a', '<f8')], 'fortran_order': False, 'shape': (1,)",
            "not that of a plain array",
        ),
        (&"(".repeat(30_000), "not that of a plain array"),
    ] {
        folder.write_npy("x.npy", header, &[0; 8]);
        refused("x.npy", phrase);
    }
    folder.write_f32("x.npy", "(1, 1, 1, 1, 1, 1, 1, 1, 6)", &MATRIX);
    folder
        .run("compare x.npy x.npy")
        .expect(2, &["F32[1, 1, 1, 1, 1, 1, 1, 1, 6] and cannot be decoded"]);
    folder.write("x.npy", f32s(&MATRIX));
    refused("x.npy", "name a raw file .bin");
    folder.write("x.npz", "");
    refused("x.npz", "it is truncated, or is not a zip archive");
    folder.write("x.h5", "");
    refused("x.h5", "expected a .safetensors, .npy, .npz, .pt");
    folder.write("x.bin", "version https://git-lfs.github.com/spec/v1\n");
    refused("x.bin", "a Git LFS pointer");
    folder.write("twice/x.bin", "");
    folder.write_f32("twice/x.npy", "(0,)", &[]);
    refused("twice", "hold `x`");
}

#[test]
fn a_folder_of_safetensors_is_one_set_and_its_index_decides() {
    let folder = Folder::new();
    let write = |file: &str, tensors: &[(&str, f32)]| {
        let tensors = tensors
            .iter()
            .map(|&(name, value)| (name, Dtype::F32, &[1][..], f32s(&[value])));
        folder.write_safetensors(file, &tensors.collect::<Vec<_>>());
    };
    write("whole.safetensors", &[("v", 1.0), ("w", 2.0)]);
    write("parts/m-00001-of-00002.safetensors", &[("w", 2.0)]);
    folder
        .run("compare parts whole.safetensors")
        .expect(2, &["there is no file *-00002-of-00002"]);
    write("parts/m-00002-of-00002.safetensors", &[("v", 1.0)]);
    folder
        .run("compare parts whole.safetensors")
        .expect(0, &["all 2 tensors"]);

    write(
        "parts/m-00002-of-00002.safetensors",
        &[("v", 1.0), ("w", 9.0)],
    );
    folder
        .run("compare parts whole.safetensors")
        .expect(2, &["hold `w`"]);
    write("parts/old.safetensors", &[("v", 9.0)]);
    for (part, status) in [(1, 0), (2, 1)] {
        let index = json!({"weight_map": {
            "v": "m-00002-of-00002.safetensors",
            "w": format!("m-0000{part}-of-00002.safetensors"),
        }});
        folder.write("parts/m.safetensors.index.json", index.to_string());
        for sides in ["parts whole.safetensors", "whole.safetensors parts"] {
            folder
                .run(&format!("compare {sides}"))
                .expect(status, &["`parts/old.safetensors`"]);
        }
    }
    folder
        .run("compare parts whole.safetensors --json parts/m.safetensors.index.json")
        .expect(2, &["would replace"]);
}

#[test]
fn a_tensor_that_cannot_be_decoded_is_listed_and_never_counts_as_a_pass() {
    let folder = Folder::new();
    for (stored, shape, what) in [
        (Dtype::F8_E8M0, [2], "F8_E8M0[2]"),
        (Dtype::F4, [4], "F4[4]"),
    ] {
        for (file, last) in [("golden", 1), ("same", 1), ("other", 2)] {
            folder.write_safetensors(
                &format!("{file}.safetensors"),
                &[
                    ("x", Dtype::F32, &[6], f32s(&MATRIX)),
                    ("scales", stored, &shape, vec![127, last]),
                ],
            );
        }
        folder
            .run("compare golden.safetensors same.safetensors --json report.json")
            .expect(
                0,
                &["the tensor is within its tolerance, and 1 more cannot be decoded"],
            );
        assert_eq!(
            folder.json("report.json")["unreadable"],
            json!([{"name": "scales", "type": what, "same_bytes": true}])
        );
        folder
            .run("compare golden.safetensors other.safetensors")
            .expect(1, &[what, "its bytes differ"]);
        folder
            .run("compare scales=golden.safetensors same.safetensors")
            .expect(2, &["no tensor can be decoded"]);
    }
    folder.write_safetensors(
        "lacking.safetensors",
        &[("x", Dtype::F32, &[6], f32s(&MATRIX))],
    );
    folder
        .run("compare golden.safetensors lacking.safetensors")
        .expect(1, &["it is missing"]);
    folder.write_safetensors(
        "in.safetensors",
        &[("self", Dtype::F8_E8M0, &[2], vec![1, 2])],
    );
    folder
        .run("run swiglu -i in.safetensors -o out.bin")
        .expect(2, &["it is F8_E8M0[2], which cannot be decoded"]);
}

#[test]
fn files_of_format_version_1_still_open() {
    let folder = Folder::new();
    let data = in_crate("tests/command/data");
    folder.link(data.to_str().unwrap(), "data");
    folder
        .run("run add_rms_norm_dynamic_quant -i data/v1.inputs.safetensors -o now.safetensors")
        .expect(0, &[]);
    for golden in ["data/v1.safetensors", "data/v1-folder"] {
        let ran = folder.run(&format!("compare {golden} now.safetensors"));
        ran.expect(
            0,
            &[
                "of npu_add_rms_norm_dynamic_quant",
                "all 3 tensors",
                "switches it off: `scale1`, `y1`",
            ],
        );
    }
}
