//! `list`, `show` and `doctor`, and the operator reference.

use crate::{Folder, in_crate};

#[test]
fn list_has_every_operator() {
    let ids: Vec<_> = ascend_ops::ops::ALL.iter().map(|op| op.id).collect();
    Folder::new()
        .run("list")
        .expect(0, &ids)
        .expect(0, &["A2, A3 (custom package)"]);
}

#[test]
fn show_gives_the_signature_shapes_chips_and_code() {
    let folder = Folder::new();
    let phrases = [
        "npu_mhc_sinkhorn(x, *, eps=1e-6, num_iters=20, out_flag=0) -> (y, norm_out, sum_out)",
        "f32[*tokens, N, N]",
        "Chips: 950",
        "pub fn call(",
        "eps: f32,",
    ];
    folder.run("show mhc_sinkhorn").expect(0, &phrases);
    folder.run("show repeat_interleave").expect(
        0,
        &["repeat_interleave.self_int(", "repeat_interleave.Tensor("],
    );
    folder
        .run("show swiglu --code")
        .expect(0, &["pub static OPERATOR"]);
    assert_eq!(
        folder.run("show swiglu --spec").text,
        std::fs::read_to_string(in_crate("../../op_specs/swiglu.yaml")).unwrap()
    );
}

#[test]
fn doctor_says_where_it_looked_or_what_it_found() {
    let folder = Folder::new();
    let phrases: &[&str] = match ascend_ops::runtime::Cann::load() {
        Ok(_) => &["CANN was found", "aclnnRmsNorm"],
        Err(_) => &["CANN was not found", "libascendcl.so", "set_env.sh"],
    };
    folder.run("doctor").expect(0, phrases);

    let ran = folder.run("doctor --device emulator --cann 8.1");
    let library_of = |entry: &str| {
        ran.text
            .lines()
            .find_map(|line| line.split_once(&format!(" {entry} ")))
            .unwrap()
            .1
            .trim()
    };
    ran.expect(
        0,
        &[
            "Chip: Ascend910B3, of the family A2",
            "HCCL: libascendcl.so",
        ],
    );
    assert!(library_of("aclnnAddRmsNormDynamicQuant").starts_with("libopapi.so"));
    assert_eq!(
        library_of("aclnnAddRmsNormDynamicQuantV2"),
        "missing: CANN 8.5.0 has it"
    );
    assert_eq!(
        library_of("aclnnMhcPreClampSinkhorn"),
        "missing: it needs a custom operator package; composed of core operators"
    );
    assert!(library_of("aclnnMhcSinkhorn").starts_with("not for the A2"));
    folder.run("doctor --device npu:99").expect(2, &["npu:99"]);
}

#[test]
fn the_operator_reference_is_that_of_the_specs() {
    for (page, command) in [
        ("operators", "list --markdown"),
        ("aten", "list aten --markdown"),
    ] {
        let committed = std::fs::read_to_string(in_crate(&format!("../../docs/{page}.md")));
        let is_current = Folder::new().run(command).text == committed.unwrap();
        assert!(is_current, "run ci/refresh");
    }
}

#[test]
fn core_operators_are_listed_by_group_and_shown() {
    let folder = Folder::new();
    folder
        .run("list")
        .expect(0, &["arithmetic (", "reduction ("]);
    folder.run("list Reduction").expect(0, &["sum.dim_IntList"]);
    folder
        .run("list sums")
        .expect(2, &["no group `sums`", "reduction ("]);
    folder
        .run("show add.Tensor")
        .expect(0, &["`aten::add`", "aclnnAdd"]);
    folder.run("show add --code").expect(2, &["cargo doc"]);
}
