//! `--spec`, as far as that needs no torch.

use std::fs;

use crate::{emulate, finish};

const SPEC: &str = "
format: 2
doc: A function.
emulate:
  aclnnOwn:
    params: {size: int64, out: out tensor}
    require: [{that: size < 5, status: 561002, else: too large}]
    reference: torch.ones(size)
";

const CLIENT: &str = r#"
#include <stdio.h>
#include "cann.h"
int aclnnOwnGetWorkspaceSize(int64_t, aclTensor *, uint64_t *, aclOpExecutor **);
int main(void) {
    int64_t size = 2;
    uint64_t workspace;
    aclOpExecutor *executor;
    void *data;
    aclInit(NULL);
    aclrtSetDevice(0);
    aclrtMalloc(&data, 8, 0);
    aclTensor *out = aclCreateTensor(&size, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &size, 1, data);
    printf("%d ", aclnnOwnGetWorkspaceSize(9, out, &workspace, &executor));
    printf("%d", aclnnOwnGetWorkspaceSize(2, out, &workspace, &executor));
}
"#;

#[test]
fn a_c_program_links_against_the_functions_of_a_spec() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own.yaml"), SPEC).unwrap();
    fs::write(folder.path().join("main.c"), CLIENT).unwrap();
    let run = |command: &[&str]| {
        let mut run = emulate(&["--spec", "own.yaml", "--cann", "8.1", "--"]);
        run.args(command).current_dir(&folder);
        finish(run.env("ASCEND_OPS_PYTHON", "no-such-python"))
    };
    let headers = concat!(env!("CARGO_MANIFEST_DIR"), "/../../src/sys");
    let built = run(&["cc", "main.c", "-I", headers, "-lcust_opapi", "-lascendcl"]);
    assert_eq!((built.status, &*built.stderr), (0, ""));

    let ran = run(&["./a.out"]);
    assert_eq!((ran.status, &*ran.stdout), (0, "561002 200001"));
    let reason = "no Python with torch was found (no-such-python: No such file";
    assert!(ran.stderr.contains(reason), "{}", ran.stderr);

    fs::write(
        folder.path().join("own.yaml"),
        SPEC.replace("int64", "long"),
    )
    .unwrap();
    let refused = run(&["./a.out"]);
    assert_eq!(refused.status, 2);
    assert!(
        refused.stderr.contains("own.yaml:6:20: expected"),
        "{}",
        refused.stderr
    );
}
