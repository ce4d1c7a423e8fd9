//! The command, from text to text.

use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{env, fs};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Deserialize)]
struct TextCase {
    prompt: String,
    reply: Vec<u64>,
    text: String,
}

fn command(folder: impl AsRef<Path>, flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ascend-ops-generate"));
    command.arg(folder.as_ref()).args(flags);
    command
}

/// What a successful run prints: its output, and its report.
fn printed(folder: impl AsRef<Path>, cases: &[TextCase], flags: &[&str]) -> [String; 2] {
    let prompts = cases.iter().flat_map(|case| ["--prompt", &case.prompt]);
    let mut command = command(folder, &["--max-tokens", "10"]);
    let Output {
        status,
        stdout,
        stderr,
    } = command.args(prompts).args(flags).output().unwrap();
    let [out, report] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(status.success(), "{report}");
    [out, report]
}

fn assert_same_tokens(folder: impl AsRef<Path>, cases: &[TextCase], flags: &[&str]) {
    let [out, _] = printed(folder, cases, &[flags, &["--json"]].concat());
    let lines: Vec<Value> = out.lines().map(|line| line.parse().unwrap()).collect();
    for (index, case) in cases.iter().enumerate() {
        let own = lines.iter().filter(|line| line["prompt"] == index);
        let ids: Vec<u64> = own
            .clone()
            .map(|line| line["id"].as_u64().unwrap())
            .collect();
        assert_eq!(ids, case.reply, "{flags:?}");
        let text: String = own.map(|line| line["text"].as_str().unwrap()).collect();
        assert_eq!(text, whole_characters(&case.text));
    }
}

/// A stream holds back bytes that may yet become a character.
fn whole_characters(text: &str) -> &str {
    text.trim_end_matches(char::REPLACEMENT_CHARACTER)
}

#[test]
fn it_prints_the_replies_in_order_and_then_its_speed() {
    let cases: Vec<TextCase> = expected("bytes");
    assert_same_tokens(folder("qwen3"), &cases, &["--dtype", "f32"]);
    let [out, report] = printed(folder("qwen3"), &cases, &["--dtype", "f32"]);
    let lines = cases
        .iter()
        .map(|case| format!("{}\n", whole_characters(&case.text)));
    assert_eq!(out, lines.collect::<String>());
    for part in ["prefill: 29 tokens in", "decode: 18 tokens in", "tokens/s"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn it_can_go_past_a_stop_token() {
    let cases: Vec<TextCase> = expected("bytes");
    let folder = edited("qwen3", json!({"eos_token_id": cases[0].reply[1]}));
    assert_same_tokens(
        &folder,
        &cases,
        &["--dtype", "f32", "--ignore-eos", "--batch", "1"],
    );
    let [out, _] = printed(&folder, &cases[..1], &["--dtype", "f32", "--json"]);
    assert_eq!(out.lines().count(), 2);
}

#[test]
fn it_prints_the_perplexity() {
    let flags = ["--dtype", "f32", "--perplexity", "--prompt", "ABC"];
    let [out, _] = printed(folder("qwen3"), &[], &flags);
    let model = load(
        "qwen3",
        &ascend_ops::Device::cpu(),
        ascend_ops::DType::F32,
        None,
    );
    // The vocabulary starts at `!`.
    let scores = greedy(model).log_probabilities(&[32, 33, 34]).unwrap();
    let expected = (scores[0].exp() * scores[1].exp()).powf(-0.5);
    assert!(
        (out.trim().parse::<f32>().unwrap() / expected - 1.0).abs() < 1e-4,
        "{out}"
    );
}

#[test]
fn what_is_wrong_is_named() {
    let refused = |folder: &Path, flags: &[&str], message: &str| {
        let output = command(folder, &["--prompt", "a"])
            .args(flags)
            .output()
            .unwrap();
        let report = String::from_utf8(output.stderr).unwrap();
        assert_eq!((output.status.code(), output.stdout), (Some(2), vec![]));
        assert!(
            report.contains(message),
            "expected {message:?} in: {report}"
        );
    };
    for (file, message) in [
        ("config.json", "config.json"),
        ("tokenizer.json", "tokenizer.json"),
        ("model.safetensors", "safetensors"),
    ] {
        let folder = edited("qwen3", json!({}));
        fs::write(folder.path().join(file), "{").unwrap();
        refused(folder.path(), &[], file);
        fs::remove_file(folder.path().join(file)).unwrap();
        refused(folder.path(), &[], message);
    }
    let qwen3 = folder("qwen3");
    let long = "a".repeat(200);
    let past = "prompt 2: it has 200 tokens, which leaves no room in the context of 160";
    refused(&qwen3, &["--prompt", &long], past);
    refused(&qwen3, &["--prompt", ""], "prompt 2: it has no tokens");
    refused(&qwen3, &["--device", "gpu"], "gpu");
    refused(&qwen3, &["--dtype", "i8"], "not i8");
    refused(
        &qwen3,
        &["--dtype", "f32", "--device", "emulator"],
        "takes no f32",
    );
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = command(folder("qwen3"), &["--prompt", "a"]);
    let output = command.stdout(Stdio::from(writer)).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
#[ignore = "it needs the folder of SmolLM2-135M-Instruct in SMOLLM2, which ci/rust downloads"]
fn smollm2_gives_the_tokens_of_transformers() {
    let folder = env::var_os("SMOLLM2").expect("SMOLLM2 names no folder");
    let cases: Vec<TextCase> = expected("smollm2");
    assert_same_tokens(&folder, &cases, &["--dtype", "f32"]);
    assert_same_tokens(&folder, &cases, &["--device", "emulator"]);
}

#[test]
fn a_model_that_is_split_gives_the_same_tokens() {
    let cases: Vec<TextCase> = expected("bytes");
    let flags = ["--device", "emulator", "--dtype", "f16", "--tp", "2"];
    assert_same_tokens(folder("qwen3"), &cases, &flags);
    let on_cpu = command(folder("qwen3"), &["--prompt", "a", "--tp", "2"])
        .output()
        .unwrap();
    assert_eq!(on_cpu.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&on_cpu.stderr).contains("--tp needs NPUs"));
}
