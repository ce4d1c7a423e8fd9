//! How broken rules decide a run.

use crate::{CLIENT, MISUSE, emulate, finish, run};

#[test]
fn a_warning_is_printed_once_for_all_processes_and_keeps_the_status() {
    let script = "\"$0\" wrong-kind && \"$0\" wrong-kind";
    let run = run(&["--", "sh", "-c", script, &CLIENT]);
    assert_eq!(run.status, 0);
    assert_eq!(run.stderr.lines().count(), 2, "{}", run.stderr);
    assert!(
        run.stderr.contains("warnings:\n  aclrtMemcpyAsync:")
            && run.stderr.ends_with("[copy-kind]")
    );
}

#[test]
fn strict_fails_on_a_warning_that_is_not_waived() {
    assert_eq!(
        run(&["--strict", "--", &CLIENT, "wrong-kind"]).status,
        MISUSE
    );
    let waived = run(&[
        "--strict",
        "--allow",
        "copy-kind",
        "--",
        &CLIENT,
        "wrong-kind",
    ]);
    assert_eq!((waived.status, &*waived.stderr), (0, ""));
}

#[test]
fn only_the_rules_that_are_named_are_waived() {
    let other = run(&["--allow", "host-race", "--", &CLIENT, "free-early"]);
    assert_eq!(other.status, MISUSE);
    assert!(other.stderr.contains("[free-in-use]"));
    let both = run(&[
        "--allow",
        "host-race",
        "--allow",
        "free-in-use",
        "--",
        &CLIENT,
        "free-early",
    ]);
    assert_eq!(
        (both.status, &*both.stdout, &*both.stderr),
        (0, "1 -10 1 10", "")
    );
}

#[test]
fn misuse_counts_though_the_command_can_write_no_file() {
    let script = "\"$0\" free-early-as-another 2>/dev/null; true";
    let mut command = emulate(&["--", "sh", "-c", script, &CLIENT]);
    let run = finish(command.env("TMPDIR", "/no/such/folder"));
    assert_eq!(run.status, MISUSE, "{}", run.stderr);
}

#[test]
fn a_process_that_cannot_report_its_misuse_does_not_pass() {
    let run = run(&["--", &CLIENT, "free-early-without-descriptors"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("[free-in-use]") && run.stderr.contains("cannot record that"));
}
