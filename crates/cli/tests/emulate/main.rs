//! `ascend-ops emulate`, with a C program as its client.

mod files;
mod names;
mod reports;
mod rules;
mod signals;
mod specs;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_ascend-ops");
const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const MISUSE: i32 = 86;

/// The client, compiled and linked under `emulate` as a user's build would be.
static CLIENT: LazyLock<String> = LazyLock::new(|| {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let client = format!("{SCRATCH}/acl-client");
    let mut compile = emulate(&["--", "cc", "-Wall", "-o", &client, "-I"]);
    compile
        .arg(package.join("../../src/sys"))
        .arg(package.join("tests/emulate/client.c"));
    let compiled = finish(compile.args(["-lascendcl", "-lnnopbase", "-lopapi", "-ldl"]));
    assert_eq!(compiled.status, 0, "{}", compiled.stderr);
    client
});

struct Finished {
    status: i32,
    stdout: String,
    stderr: String,
}

fn library() -> PathBuf {
    std::env::current_exe()
        .unwrap()
        .with_file_name("libascend_ops_cann.so")
}

fn emulate(arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg("emulate").args(arguments);
    command
        .env("ASCEND_OPS_EMULATOR_LIBRARY", library())
        .env("XDG_CACHE_HOME", SCRATCH);
    command.env_remove("ASCEND_RT_VISIBLE_DEVICES");
    command
}

fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    Finished {
        status: output.status.code().unwrap(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}

fn run(arguments: &[&str]) -> Finished {
    finish(&mut emulate(arguments))
}

#[test]
fn a_c_program_links_and_computes() {
    let run = run(&["--", &CLIENT, "normalise"]);
    assert_eq!(
        (run.status, &*run.stdout, &*run.stderr),
        (0, "1 -10 1 10", "")
    );
}

#[test]
fn no_compute_leaves_outputs_as_they_were() {
    assert_eq!(
        run(&["--no-compute", "--", &CLIENT, "normalise"]).stdout,
        "0 0 0 0"
    );
}

#[test]
fn the_machine_is_the_one_asked_for() {
    assert_eq!(
        run(&["--", &CLIENT, "describe"]).stdout,
        "Ascend910B3 1 34359738368"
    );
    let options = [
        "--soc",
        "A3",
        "--devices",
        "4",
        "--memory",
        "1.5 MiB",
        "--",
        &CLIENT,
        "describe",
    ];
    assert_eq!(run(&options).stdout, "Ascend910_9391 4 1572864");
    let two_visible = finish(emulate(&options).env("ASCEND_RT_VISIBLE_DEVICES", "1,3,9"));
    assert_eq!(two_visible.stdout, "Ascend910_9391 2 1572864");
}

#[test]
fn misuse_fails_a_run_that_would_have_passed_even_with_stderr_hidden() {
    let run = run(&["--", "sh", "-c", "\"$0\" free-early 2>/dev/null", &CLIENT]);
    assert_eq!((run.status, &*run.stdout), (MISUSE, "1 -10 1 10"));
    for part in [
        "aclrtFree:",
        "still used by aclnnRmsNorm",
        "memory is not freed while queued work uses it",
        "own status was 0",
    ] {
        assert!(run.stderr.contains(part), "{part}: {}", run.stderr);
    }
}

#[test]
fn a_leaked_executor_fails_only_a_run_that_would_have_passed() {
    for (script, status) in [("\"$0\" normalise", 1), ("\"$0\" normalise; true", MISUSE)] {
        // The client gives up between the phases, when the workspace does not fit.
        let run = run(&["--memory", "1k", "--", "sh", "-c", script, &CLIENT]);
        assert_eq!(run.status, status);
        assert!(
            run.stderr.contains("status 207001")
                && run.stderr.contains("the executor is still live")
        );
    }
}

#[test]
fn a_variable_forbids_composition() {
    let check = |value| {
        let mut command = std::process::Command::new(PROGRAM);
        command.args("check mhc_sinkhorn --device emulator --case 1".split(' '));
        finish(command.env("ASCEND_OPS_COMPOSE", value))
    };
    let forbidden = check("Never");
    assert!(
        forbidden.stdout.contains("absent") && forbidden.stdout.contains("it runs on the 950"),
        "{}",
        forbidden.stdout
    );
    let mistyped = check("no");
    assert_eq!(mistyped.status, 2);
    assert!(
        mistyped.stderr.contains("never, missing or always"),
        "{}",
        mistyped.stderr
    );
}

#[test]
fn a_variable_switches_the_reuse_of_executors_off() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.jsonl");
    let check = |value| {
        let mut command = emulate(&["--trace", trace.to_str().unwrap(), "--", PROGRAM]);
        command.args("check mhc_sinkhorn --device npu --case 1".split(' '));
        finish(command.env("ASCEND_OPS_EXECUTORS", value))
    };
    // The composed operator makes the same calls in each of its iterations.
    let [reused, fresh] = ["reuse", "fresh"].map(|value| {
        assert_eq!(check(value).status, 0);
        std::fs::read_to_string(&trace).unwrap().lines().count()
    });
    assert!(2 * reused < fresh, "{reused} and {fresh}");
    assert!(check("off").stderr.contains("reuse or fresh"));
}

#[test]
fn our_own_host_layer_finds_it_through_the_real_loader() {
    let check = [
        "--",
        PROGRAM,
        "check",
        "mhc_pre_clamp_sinkhorn",
        "rms_norm",
        "--quick",
        "--device",
        "npu:1",
    ];
    let run = run(&[&["--devices", "2", "--custom-operators"], &check[..]].concat());
    assert_eq!(run.status, 0, "{}\n{}", run.stdout, run.stderr);
    assert!(
        run.stdout.contains("npu:1") && !run.stderr.contains("not emulated"),
        "{}\n{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn a_check_of_an_unknown_chip_says_first_that_it_needs_a_family() {
    let mut command = emulate(&["--soc", "Ascend350_354f", "--family", "950", "--", PROGRAM]);
    command.args(["check", "sorting", "--quick", "--device", "npu:0"]);
    let run = finish(command.env_remove("ASCEND_OPS_CHIP"));
    let advice = run.stdout.lines().nth(1).unwrap_or_default();
    assert!(advice.contains("Set ASCEND_OPS_CHIP"), "{}", run.stdout);
}

#[test]
fn the_host_layer_can_be_told_the_family_of_an_unknown_chip() {
    let check = |chip: Option<&str>| {
        let mut command = emulate(&["--soc", "Ascend350_354f", "--family", "950", "--", PROGRAM]);
        command.args(["check", "swiglu", "--quick", "--device", "npu:0"]);
        command
            .env_remove("ASCEND_OPS_CHIP")
            .envs(chip.map(|chip| ("ASCEND_OPS_CHIP", chip)));
        let run = finish(&mut command);
        (run.status, run.stdout + &run.stderr)
    };
    let (status, text) = check(None);
    assert!(status != 0 && text.contains("ASCEND_OPS_CHIP"), "{text}");
    let (status, text) = check(Some("950"));
    assert_eq!(status, 0, "{text}");
    assert!(!text.contains("cannot be checked on this chip"), "{text}");
    let (status, text) = check(Some("b7"));
    assert!(status == 2 && text.contains("b7"), "{text}");
}

#[test]
fn the_host_layer_can_be_told_the_release() {
    let mut command = emulate(&["--", PROGRAM, "check", "add_rms_norm_dynamic_quant"]);
    command.args(["--quick", "-v", "--device", "npu:0"]);
    let run = finish(command.env("ASCEND_OPS_CANN", "8.5"));
    assert!(
        run.stdout.contains("with CANN 8.5"),
        "{}\n{}",
        run.stdout,
        run.stderr
    );
}

#[test]
fn the_commands_own_status_is_passed_on_and_never_looks_like_misuse() {
    for (script, status) in [
        ("exit 0", 0),
        ("exit 7", 7),
        ("exit 86", 1),
        ("kill -9 $$", 137),
    ] {
        assert_eq!(run(&["--", "sh", "-c", script]).status, status, "{script}");
    }
}

#[test]
fn what_is_not_emulated_fails_by_name() {
    let run = run(&["--", &CLIENT, "callback"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("status 200001"), "{}", run.stderr);
    assert!(
        run.stderr
            .ends_with("aclrtProcessReport: a stream callback is not emulated"),
        "{}",
        run.stderr
    );
}

#[test]
fn processes_share_a_trace_that_starts_empty() {
    let folder = tempfile::tempdir().unwrap();
    let earlier = r#"{"version": 1, "call": "aclnnNeg", "args": []}"#;
    fs::write(folder.path().join("trace.jsonl"), format!("{earlier}\n")).unwrap();
    let script = "cd /; for each in 1 2 3 4 5 6; do \"$0\" normalise & done; wait";
    let mut command = emulate(&["--trace", "trace.jsonl", "--", "sh", "-c", script, &CLIENT]);
    assert_eq!(finish(command.current_dir(&folder)).status, 0);
    let text = fs::read_to_string(folder.path().join("trace.jsonl")).unwrap();
    let lines: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(
        lines
            .iter()
            .all(|line| line["call"] == "aclnnRmsNorm" && line["args"][2]["value"] == 0.0)
    );
    let processes: BTreeSet<_> = lines.iter().map(|line| line["pid"].as_u64()).collect();
    assert_eq!((lines.len(), processes.len()), (6, 6));
}

#[test]
fn the_toolkits_files_tell_the_release() {
    for (release, file, line) in [
        ("8.1", "runtime/version.info", "Version=7.7.0.1.238"),
        (
            "8.1",
            "*-linux/ascend_toolkit_install.info",
            "version=8.1.RC1",
        ),
        ("8.5", "share/info/runtime/version.info", "Version=8.5.0"),
        ("9.2", "share/info/runtime/version.info", "Version=9.2.0"),
    ] {
        let script = format!("cat \"$ASCEND_HOME_PATH\"/{file}");
        let text = run(&["--cann", release, "--", "sh", "-c", &script]).stdout;
        assert!(
            text.lines().any(|present| present == line),
            "{release}: {text}"
        );
    }
}

#[test]
fn a_real_toolkit_is_hidden() {
    let real = tempfile::tempdir().unwrap();
    fs::write(real.path().join("libopapi.so"), "").unwrap();
    let mut command = emulate(&["--", "env"]);
    for variable in [
        "ASCEND_HOME_PATH",
        "ASCEND_TOOLKIT_HOME",
        "ASCEND_OPP_PATH",
        "ASCEND_CUSTOM_OPP_PATH",
    ] {
        command.env(variable, real.path());
    }
    let real = real.path().to_str().unwrap();
    let environment = finish(command.env("LD_LIBRARY_PATH", format!("{real}:/kept"))).stdout;
    assert!(
        !environment.contains(real) && environment.contains("/lib64:/kept"),
        "{environment}"
    );
}

#[test]
fn a_run_that_cannot_start_says_why() {
    for (arguments, cause) in [
        (
            &["--library", "absent.so", "--", "true"][..],
            "cargo build --release -p ascend-ops-cann-shim",
        ),
        (
            &["--library", "Cargo.toml", "--", "true"],
            "is not a shared library",
        ),
        (&["--soc", "h100", "--", "true"], "`h100` is not emulated"),
        (&["--cann", "7", "--", "true"], "8.1, 8.5, 9.0, 9.1 or 9.2"),
        (
            &["--allow", "races", "--", "true"],
            "host-race, stream-race",
        ),
        (&["--memory", "lots", "--", "true"], "512MiB"),
        (&["--devices", "65", "--", "true"], "at most 64"),
        (
            &["--hide", "aclnnFly", "--", "true"],
            "cannot hide `aclnnFly`",
        ),
        (
            &["--trace", "absent/trace", "--", "true"],
            "cannot write absent/trace",
        ),
        (&["--", "no-such-program"], "cannot run no-such-program"),
    ] {
        let run = run(arguments);
        assert!(
            run.status == 2 && run.stderr.contains(cause),
            "{arguments:?}: {}",
            run.stderr
        );
    }
}
