//! Which names a program finds, and what becomes of those that no spec serves.

use std::fs;

use serde_json::Value;

use crate::{CLIENT, MISUSE, emulate, finish, run};

/// It is for a chip that is not played, so it will never have a spec.
const UNSERVED: &str = "aclnnMatmulCompressDequant";

const CALLER: &str = r#"
#include <stdio.h>
const char *aclGetRecentErrMsg(void);
int aclnnMatmulCompressDequantGetWorkspaceSize(), aclnnMatmulCompressDequant();
int main(void) {
    printf("%d ", aclnnMatmulCompressDequantGetWorkspaceSize(1, 2.0, "unread"));
    printf("%s", aclGetRecentErrMsg());
    printf("%d", aclnnMatmulCompressDequant(0, 0, 0, 0));
}
"#;

#[test]
fn lookups_find_what_the_played_cann_has() {
    let names = [
        "aclnnRmsNorm",
        "aclnnQuantMatmulV5GetWorkspaceSize",
        "aclnnMhcPreClampSinkhorn",
        "aclnnFlyGetWorkspaceSize",
        UNSERVED,
        "aclnnRasterizerGetWorkspaceSize",
        "aclnnCalculateMatmulWeightSizeV2",
        "aclnnCalculateMatmulWeightSizeV2GetWorkspaceSize",
    ];
    for (options, found) in [
        (&[][..], "11001110"),
        (&["--custom-operators"], "11101110"),
        (&["--cann", "8.1", "--custom-operators"], "10101010"),
        (&["--cann", "8.5"], "11001010"),
        (&["--hide", "aclnnRmsNorm", "--hide", UNSERVED], "01000110"),
    ] {
        let run = run(&[options, &["--strict", "--", &CLIENT, "look-up"], &names].concat());
        let outcome = (run.status, &*run.stdout, &*run.stderr);
        assert_eq!(outcome, (0, found, ""), "{options:?}");
    }
}

#[test]
fn an_operator_without_a_spec_links_and_fails_by_name_until_it_has_one() {
    let folder = tempfile::tempdir().unwrap();
    let run = |arguments: &str| {
        let arguments: Vec<_> = arguments.split(' ').collect();
        finish(emulate(&arguments).current_dir(&folder))
    };
    fs::write(folder.path().join("main.c"), CALLER).unwrap();
    let built = run("-- cc -std=c99 main.c -lopapi_nn -lascendcl");
    assert_eq!(built.status, 0, "{}", built.stderr);

    let refusal = format!("{UNSERVED}GetWorkspaceSize: {UNSERVED} is not emulated");
    let ran = run("--trace trace -- ./a.out");
    assert_eq!(ran.status, 0);
    assert_eq!(ran.stdout, format!("200001 [emulator] {refusal}\n200001"));
    let (_, listed) = ran.stderr.split_once("that are not emulated:").unwrap();
    assert!(listed.contains(&refusal), "{listed}");
    let trace = fs::read(folder.path().join("trace")).unwrap();
    let traced: Value = serde_json::from_slice(&trace).unwrap();
    assert!(traced["call"] == UNSERVED && traced["status"] == 200_001);

    let strict = run("--strict -- ./a.out");
    assert!(strict.status == MISUSE && strict.stderr.contains("failed under --strict"));

    let function = "{params: {size: int64, out: out tensor}, reference: torch.ones(size)}";
    let spec = format!("{{format: 2, doc: Own., emulate: {{{UNSERVED}: {function}}}}}");
    fs::write(folder.path().join("own.yaml"), spec).unwrap();
    let looked_up = run(&format!(
        "--spec own.yaml -- {} look-up {UNSERVED}",
        *CLIENT
    ));
    assert_eq!(looked_up.stdout, "1");
    let source = CALLER.replace("1, 2.0, \"unread\"", "1L, 0L, 0L, 0L");
    fs::write(folder.path().join("main.c"), source).unwrap();
    assert_eq!(run("-- cc -std=c99 main.c -lopapi").status, 0);
    let served = run("--spec own.yaml -- ./a.out");
    assert!(served.stdout.starts_with("161001 "), "{}", served.stdout);
}

#[test]
fn strict_fails_on_a_runtime_function_that_is_not_emulated() {
    let script = "\"$0\" callback 2>/dev/null; true";
    assert_eq!(run(&["--", "sh", "-c", script, &CLIENT]).status, 0);
    let strict = run(&["--strict", "--", "sh", "-c", script, &CLIENT]);
    assert_eq!(strict.status, MISUSE);
}
