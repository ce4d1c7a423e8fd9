//! `--spec`, as far as that runs no reference. The Python tests have the rest.

use crate::Folder;

const SPEC: &str = "\
format: 2
name: swiglu
doc: It takes a built-in operator's name.
types: {T: [f32]}
args: {x: 'T[N]'}
outputs: {y: 'T[N]'}
reference: torch.neg(x)
aclnn: [{name: aclnnOwn, custom_package: true, inherit: true, params: {x: tensor, y: tensor}}]
";

fn with_spec(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("swiglu/own.yaml", text);
    folder
}

#[test]
fn an_own_operator_replaces_its_namesake() {
    let folder = with_spec(SPEC);
    let listed = folder.run("list --spec swiglu --spec swiglu/own.yaml");
    listed.expect(0, &["any (custom package)", "npu_rms_norm"]);
    assert!(!listed.text.contains("npu_swiglu "), "{}", listed.text);
    folder
        .run("doctor --spec swiglu --device emulator")
        .expect(0, &["aclnnOwn"]);
}

#[test]
fn show_tells_a_path_from_the_flag_alone() {
    let folder = with_spec(SPEC);
    for own in [
        "show --spec ./swiglu",
        "show swiglu --spec swiglu",
        "show --spec swiglu swiglu",
    ] {
        let phrases = [
            "swiglu(x) -> (y)",
            "own.yaml`. On the CPU: reference in Python",
        ];
        folder.run(own).expect(0, &phrases);
    }
    assert_eq!(folder.run("show swiglu --spec swiglu --spec").text, SPEC);
    let built_in = ascend_ops::ops::swiglu::OPERATOR.spec;
    assert_eq!(folder.run("show --spec swiglu").text, built_in);
    for (wrong, why) in [
        ("show --spec swigl", "did you mean `swiglu`"),
        ("show --spec absent.yaml", "absent.yaml: No such file"),
        ("show --spec", "name the operator"),
        ("show swiglu --spec --code", "choose one"),
        ("show --spec ./swiglu --code", "no code is generated"),
    ] {
        folder.run(wrong).expect(2, &[why]);
    }
}

#[test]
fn show_reads_any_line_ends() {
    for end in ["\r\n", "\r"] {
        with_spec(&format!("\u{feff}{}", SPEC.replace('\n', end)))
            .run("show --spec ./swiglu")
            .expect(0, &["\ntypes: {T: [f32]}\n"]);
    }
}

#[test]
fn check_does_not_pass_with_nothing_to_check() {
    with_spec(SPEC)
        .run("check --spec swiglu")
        .expect(2, &["swiglu cannot be checked: its spec has no `samples`"]);
    with_spec("{format: 2, doc: f, emulate: {aclnnF: {params: {y: out tensor}, reference: y}}}")
        .run("check --spec swiglu")
        .expect(2, &["only C functions"]);
}

#[test]
fn each_command_points_at_a_mistake() {
    let folder = with_spec(&SPEC.replace("[f32]", "[f33]"));
    for command in ["check", "list", "show f", "run f -i a -o b", "compare a b"] {
        let ran = folder.run(&format!("{command} --spec swiglu"));
        ran.expect(2, &["swiglu/own.yaml:4:13: expected"]);
    }
}
