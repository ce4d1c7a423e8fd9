//! `import`. The importer's own tests are in `crates/import`.

use crate::Folder;

const ENTRIES: &str = "custom:
  - func: npu_twice(Tensor x, bool[1] mask=[]) -> Tensor
    acl_op: all_version
    gen_opapi: {y: {size: 'mask[0] ? x.sizes() : at::IntArrayRef{}', dtype: x}, exec: aclnnTwice}
  - func: npu_twice.out(Tensor x, bool[1] mask=[], *, Tensor(a!) out) -> Tensor(a!)
    gen_opapi: {exec: aclnnTwice}
  - func: odd(Tensor x) -> Tensor
    gen_opapi: {y: {size: odd_size(x), dtype: x}, exec: aclnnOdd}
  - func: zero_(Tensor(a!) self) -> Tensor(a!)
    gen_opapi: {exec: aclnnInplaceZero}
  - func: by_hand(Tensor x) -> Tensor
";

fn with_entries() -> Folder {
    let folder = Folder::new();
    folder.write("ops.yaml", ENTRIES);
    folder
}

#[test]
fn it_writes_a_spec_for_each_operator_and_accounts_for_every_entry() {
    let folder = with_entries();
    folder.run("import ops.yaml --out new/specs").expect(
        0,
        &[
            "ops.yaml:7: skipped `odd`: `y.size`: it calls `odd_size`",
            "ops.yaml:2: warning for `npu_twice`: it reads `mask[0]`",
            "2 specs in new/specs",
            "1 of them without op-plugin's fallback",
            "1 `out` variants folded",
            "1 entries skipped",
            "1 entries with no `gen_opapi`",
            "unconfirmed",
        ],
    );
    assert_eq!(folder.names("new/specs"), ["twice.yaml", "zero_.yaml"]);
    ascend_ops_codegen::Specs::read(folder.path("new/specs")).unwrap();
}

#[test]
fn an_edited_spec_is_replaced_only_by_force() {
    let folder = with_entries();
    folder.write("specs/zero_.yaml", "edited");
    folder
        .run("import ops.yaml --out specs")
        .expect(2, &["zero_.yaml exists and differs", "--force"]);
    assert_eq!(folder.names("specs"), ["zero_.yaml"]);
    assert_eq!(folder.text("specs/zero_.yaml"), "edited");
    folder
        .run("import ops.yaml --out specs --force")
        .expect(0, &[]);
    assert!(folder.text("specs/zero_.yaml").contains("aclnnInplaceZero"));
    folder
        .run("import ops.yaml --out specs")
        .expect(0, &["2 specs"]);
}

#[test]
fn it_imports_only_what_is_asked_for_or_says_why_it_cannot() {
    let folder = with_entries();
    for (name, cause) in [
        ("odd", "odd_size"),
        ("by_hand", "by hand"),
        ("zero_,none", "no entry is called `none`"),
    ] {
        folder
            .run(&format!("import ops.yaml --out specs --only {name}"))
            .expect(2, &[cause]);
    }
    folder
        .run("import ops.yaml --out specs --only Twice")
        .expect(0, &["1 specs"]);
    assert_eq!(folder.names("specs"), ["twice.yaml"]);
}

#[test]
fn a_file_with_nothing_to_convert_is_an_error() {
    let folder = Folder::new();
    folder.write("none.yaml", "custom: [{func: by_hand() -> Tensor}]");
    folder.write(
        "bad.yaml",
        "custom: [{func: f() -> (), gen_opapi: {exec: aclnnF}}]",
    );
    folder
        .run("import none.yaml --out specs")
        .expect(2, &["no entry with a `gen_opapi`"]);
    folder
        .run("import bad.yaml --out specs")
        .expect(2, &["skipped `f`", "could be converted"]);
    let lost = folder.run("import lost.yaml --out specs");
    lost.expect(2, &["lost.yaml"]);
    assert_eq!(
        lost.text.matches("No such file").count(),
        1,
        "{}",
        lost.text
    );
    assert!(!folder.path("specs").exists());
}
