//! `run`.

use safetensors::Dtype;

use crate::{Folder, bf16s, f32s, in_crate};

const QUANTISER: &str = "run add_rms_norm_dynamic_quant";

/// One row whose results are easy to work out: the sum is `[1, -3, 0, 4]`, and its largest step 127.
fn inputs(names: [&'static str; 3]) -> Folder {
    let folder = Folder::new();
    folder.write_safetensors(
        "in.safetensors",
        &[
            (
                names[0],
                Dtype::BF16,
                &[1, 4],
                bf16s(&[1.0, -1.0, 2.0, 1.0]),
            ),
            (
                names[1],
                Dtype::BF16,
                &[1, 4],
                bf16s(&[0.0, -2.0, -2.0, 3.0]),
            ),
            (names[2], Dtype::BF16, &[4], bf16s(&[1.0; 4])),
        ],
    );
    folder
}

#[test]
fn every_device_gives_the_worked_example() {
    let folder = inputs(["x1", "x2", "gamma"]);
    for device in ["reference", "cpu", "emulator", "emulator:950"] {
        let ran = folder.run(&format!("{QUANTISER} --input in.safetensors --set output_mask=[true,false] --output out.safetensors --device {device}"));
        ran.expect(0, &["y2 (switched off)"]);
        assert_eq!(
            folder.tensor("out.safetensors", "y1"),
            (vec![1, 4], vec![32, -95i8 as u8, 0, 127])
        );
        assert_eq!(
            folder.tensor("out.safetensors", "x_out").1,
            bf16s(&[1.0, -3.0, 0.0, 4.0])
        );
        let scale = f32::from_le_bytes(
            folder
                .tensor("out.safetensors", "scale1")
                .1
                .try_into()
                .unwrap(),
        );
        assert!((scale - 0.0123538).abs() < 1e-7, "{scale}");
        assert_eq!(folder.tensor("out.safetensors", "y2").0, [0; 0]);
    }
}

#[test]
fn values_are_read_however_they_are_spelt() {
    let folder = inputs(["x1", "x2", "gamma"]);
    let outputs = |flags: &str| {
        folder
            .run(&format!(
                "{QUANTISER} -i in.safetensors -o out.safetensors {flags}"
            ))
            .expect(0, &[]);
        folder.read("out.safetensors")
    };
    let plain = outputs("--set epsilon=1.0 --set output_mask=[true,true] --set y_dtype=i8");
    assert_eq!(
        plain,
        outputs("--set EPSILON=1 --set output_mask=[True,TRUE] --set y_dtype=torch.int8")
    );
    assert_eq!(
        plain,
        outputs("--set epsilon=9 --set epsilon=1e0 --set output_mask=[1,1] --set y_dtype='INT8'")
    );
    assert_ne!(
        plain,
        outputs("--set output_mask=[true,true] --set y_dtype=i8")
    );
    assert_eq!(
        outputs("--set output_mask=None --set y_dtype=null"),
        outputs("")
    );
}

#[test]
fn a_mistake_is_named_and_leaves_the_old_output() {
    let fails = |folder: &Folder, flags: &str, phrases: &[&str]| {
        folder.write("out.safetensors", "earlier");
        let before = folder.names(".");
        folder
            .run(&format!("{QUANTISER} -o out.safetensors {flags}"))
            .expect(2, phrases);
        assert_eq!(
            (folder.text("out.safetensors"), folder.names(".")),
            ("earlier".into(), before)
        );
    };
    fails(
        &inputs(["x1", "x2", "gama"]),
        "-i in.safetensors",
        &["`gama`", "did you mean `gamma`"],
    );
    fails(
        &inputs(["x1", "x2", "beta"]),
        "-i in.safetensors",
        &["needs the tensor `gamma`"],
    );
    fails(
        &inputs(["x1", "gamma", "x2"]),
        "-i in.safetensors",
        &["`x2` must have"],
    );

    let folder = inputs(["x1", "x2", "gamma"]);
    fails(
        &folder,
        "-i in.safetensors --set epsilom=1",
        &["`epsilom`", "did you mean `epsilon`"],
    );
    fails(
        &folder,
        "-i in.safetensors --set epsilon=small",
        &["`epsilon` must be a number", "small"],
    );
    fails(
        &folder,
        "-i in.safetensors --set output_mask=[true",
        &["`output_mask` must be a list"],
    );
    fails(
        &folder,
        "-i in.safetensors --set output_mask=[false,false]",
        &["at least one branch"],
    );
    fails(
        &folder,
        "-i in.safetensors --set gamma=1",
        &["`gamma`", "is a tensor"],
    );
    fails(
        &folder,
        "-i in.safetensors --set y_dtype=f8e4m3 --device emulator --save-inputs again.safetensors",
        &["on the A2", "f8e4m3"],
    );
    fails(
        &folder,
        "-i in.safetensors -i in.safetensors",
        &["both in.safetensors and in.safetensors hold"],
    );
    fails(
        &folder,
        "-i absent.safetensors",
        &["absent.safetensors", "No such file"],
    );
    fails(
        &folder,
        "--dim rows=[4294967296,4294967296] --dim D=8",
        &["`x1`", "overflows"],
    );
    fails(&folder, "--dim rows=2", &["needs the dimension `D`"]);
    fails(
        &folder,
        "--dim rows=2 --dim D=8 --dtype i8",
        &["`x1` cannot be i8", "`bf16`"],
    );
    fails(
        &folder,
        "--dim rows=2 --dim D=8 --give betta",
        &["did you mean `beta`"],
    );

    let whole = folder.read("in.safetensors");
    folder.write("cut.safetensors", &whole[..whole.len() - 3]);
    fails(
        &folder,
        "-i cut.safetensors",
        &["cut.safetensors", "x2", "truncated"],
    );
}

#[test]
fn outputs_never_replace_inputs_or_leave_an_empty_folder() {
    let folder = inputs(["x1", "x2", "gamma"]);
    folder
        .run(&format!(
            "{QUANTISER} -i in.safetensors -o ./in.safetensors"
        ))
        .expect(2, &["would replace"]);
    folder
        .run(&format!("{QUANTISER} -i in.safetensors -o out.npy"))
        .expect(2, &["there are 5", "--format npy"]);
    folder
        .run(&format!(
            "{QUANTISER} --dim rows=2 --dim D=8 --dtype f32 --device emulator -o out --format bin"
        ))
        .expect(2, &["f32"]);
    assert_eq!(folder.names("."), ["in.safetensors"]);
}

#[test]
fn drawn_inputs_follow_the_seed_and_repeat_the_call_with_no_flags() {
    let folder = Folder::new();
    let draw = format!(
        "{QUANTISER} --dim rows=[2,3] --dim D=64 --dtype bf16 --give smooth_scale1,beta --set epsilon=0.5"
    );
    for (name, seed) in [("a", 1), ("b", 1), ("c", 2)] {
        folder
            .run(&format!("{draw} --seed {seed} -o {name}.safetensors"))
            .expect(0, &["x1 bf16[2, 3, 64]", "beta bf16[64]"]);
    }
    assert_eq!(
        folder.read("a.inputs.safetensors"),
        folder.read("b.inputs.safetensors")
    );
    assert_ne!(
        folder.tensor("a.inputs.safetensors", "x1"),
        folder.tensor("c.inputs.safetensors", "x1")
    );
    assert_ne!(
        folder.tensor("a.inputs.safetensors", "x1"),
        folder.tensor("a.inputs.safetensors", "x2")
    );

    folder
        .run(&format!(
            "{QUANTISER} -i a.inputs.safetensors -o again.safetensors"
        ))
        .expect(0, &[]);
    assert_eq!(
        folder.read("a.safetensors"),
        folder.read("again.safetensors")
    );
    folder.run(&format!("{QUANTISER} -i a.inputs.safetensors -o other.safetensors --set epsilon=0.1 --device cpu")).expect(0, &[]);
    folder
        .run("compare a.safetensors other.safetensors")
        .expect(1, &["`epsilon` is 0.5 for the goldens, but 0.1"]);
}

#[test]
fn every_operator_can_be_drawn_run_again_and_compared_in_every_format() {
    let registry = ascend_ops::op::Registry::builtin();
    let mut calls = Vec::new();
    let core = [
        &ascend_ops::aten::add::OPERATOR,
        &ascend_ops::aten::sum::OPERATOR,
    ];
    for op in ascend_ops::ops::ALL.iter().chain(&core) {
        let sampled = registry.forward_of(op).unwrap_or(op);
        let modes = sampled.modes();
        calls.extend(modes.is_empty().then_some((op, sampled, None)));
        calls.extend(modes.into_iter().map(|mode| (op, sampled, Some(mode))));
    }
    for ((op, sampled, mode), format) in calls
        .into_iter()
        .zip(["npy", "bin", "safetensors"].iter().cycle())
    {
        let size = match &mode {
            Some(mode) => &sampled.samples.sizes[mode.sizes.start][mode.set.len()..],
            None => sampled.samples.sizes[0],
        };
        let flags = size.iter().map(|(name, value)| {
            let flag = match sampled.position(name) {
                Some(at) if sampled.args[at].kind.holds_tensors() => {
                    return format!("--give {name}");
                }
                Some(_) => "set",
                None => "dim",
            };
            format!("--{flag} {name}={}", value.to_string().replace(' ', ""))
        });
        let mut flags: Vec<_> = flags.collect();
        flags.extend(mode.map(|mode| format!("--mode {}", mode.name)));
        let folder = Folder::new();
        let id = op.id;
        let suffix = if *format == "safetensors" {
            ".safetensors"
        } else {
            ""
        };
        folder
            .run(&format!(
                "run {id} {} -o golden{suffix} --format {format}",
                flags.join(" ")
            ))
            .expect(0, &[]);
        folder
            .run(&format!(
                "run {id} -i golden.inputs{suffix} -o again.safetensors"
            ))
            .expect(0, &[]);
        folder
            .run(&format!(
                "compare golden{suffix} again.safetensors --tolerance 0"
            ))
            .expect(0, &[id]);
    }
}

#[test]
fn a_dimension_is_demanded_only_if_a_tensor_that_is_passed_has_it() {
    let folder = Folder::new();
    let draw = |flags: &str| {
        folder.run(&format!(
            "run dynamic_quant --dim rows=4 -o out --format bin {flags}"
        ))
    };
    draw("").expect(2, &["needs the dimension `D`"]);
    draw("--dim D=16 --give smooth_scales").expect(0, &["smooth_scales f16[16]"]);
    let grouped = "--dim D=16 --give smooth_scales,group_index";
    draw(grouped).expect(2, &["needs the dimension `groups`"]);
    draw(&format!("{grouped} --dim groups=2")).expect(0, &["smooth_scales f16[2, 16]"]);
    draw("--dim D=16").expect(0, &["y i8[4, 16], scale f32[4]"]);

    let sizes = "--dim rows=4 --dim D=16 --dtype f16";
    folder.write("input.bin", folder.read("out.inputs/input.bin"));
    folder
        .run(&format!(
            "run dynamic_quant -i input.bin {sizes} -o again.safetensors"
        ))
        .expect(0, &[]);
    folder
        .run(&format!("compare out again.safetensors {sizes}"))
        .expect(0, &[]);
}

#[test]
fn the_arguments_choose_among_overloads() {
    let folder = Folder::new();
    folder.write_f32("self.npy", "(2,)", &[1.0, 2.0]);
    folder.write_npy(
        "repeats.npy",
        "'<i4', 'fortran_order': False, 'shape': (2,)",
        &[1, 0, 0, 0, 2, 0, 0, 0],
    );
    folder
        .run("run repeat_interleave -i self.npy --set repeats=2 -o out.bin")
        .expect(0, &[]);
    assert_eq!(folder.read("out.bin"), f32s(&[1.0, 1.0, 2.0, 2.0]));
    folder
        .run("run repeat_interleave -i self.npy -i repeats.npy -o out.bin")
        .expect(0, &[]);
    assert_eq!(folder.read("out.bin"), f32s(&[1.0, 2.0, 2.0]));
    folder
        .run("run repeat_interleave -i self.npy -o out.bin")
        .expect(2, &["fit no form", "`repeats`"]);
}

#[test]
fn inputs_are_saved_as_they_were_before_an_update_in_place() {
    let folder = Folder::new();
    folder.run("run scatter_nd_update --dim indexed=9 --dim depth=1 --dim slice=5 --dim batch=4 -o out.safetensors").expect(0, &[]);
    assert_ne!(
        folder.tensor("out.inputs.safetensors", "self"),
        folder.tensor("out.safetensors", "self")
    );
}

#[test]
fn a_second_run_into_a_folder_leaves_no_file_of_the_first() {
    let folder = Folder::new();
    folder
        .run(&format!(
            "{QUANTISER} --dim rows=2 --dim D=8 --give beta -o out --format npy"
        ))
        .expect(0, &[]);
    folder.write("out.inputs/notes.txt", "mine");
    folder
        .run(&format!(
            "{QUANTISER} --dim rows=2 --dim D=8 -o out --format bin"
        ))
        .expect(0, &[]);
    assert_eq!(
        folder.names("out.inputs"),
        [
            "ascend-ops.json",
            "gamma.bin",
            "notes.txt",
            "x1.bin",
            "x2.bin"
        ]
    );
}

#[test]
fn a_seed_draws_what_the_first_release_drew() {
    let folder = Folder::new();
    let call = "add_rms_norm_dynamic_quant --dim rows=2 --dim D=8 --dtype bf16 --give smooth_scale1 \
        --set epsilon=0.5 --set output_mask=[true,false] --set y_dtype=f8e4m3 --seed 1";
    folder
        .run(&format!("run {call} -o now.safetensors"))
        .expect(0, &[]);
    let released =
        in_crate("../../tests/compatibility/releases/0.1.0/files/fused.inputs.safetensors");
    for name in ["x1", "x2", "gamma", "smooth_scale1"] {
        assert_eq!(
            folder.tensor("now.inputs.safetensors", name),
            folder.tensor(released.to_str().unwrap(), name)
        );
    }
}
