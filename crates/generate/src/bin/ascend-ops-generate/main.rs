//! The command: its flags, and the way from text to tokens and back.
#![forbid(unsafe_code)]

mod printer;

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Error, Result, anyhow};
use ascend_ops::{DType, Device};
use ascend_ops_emulator::Emulator;
use ascend_ops_generate::{Engine, Limits, Model, Precision, Quantization, Sampling};
use clap::Parser;
use tokenizers::{EncodeOptions, Override, Tokenizer};

use printer::Printer;

/// Continues prompts with a Llama, Qwen3 or Qwen3-MoE model.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// A Hugging Face folder, with config.json, tokenizer.json and safetensors
    model_folder: PathBuf,
    /// The text to continue, as it is: no chat template is applied. Repeat it for a batch
    #[arg(long, value_name = "TEXT", required = true, allow_hyphen_values = true)]
    prompt: Vec<String>,
    /// The most tokens of a reply
    #[arg(long, value_name = "N", default_value = "128")]
    max_tokens: NonZeroUsize,
    /// The most prompts that run together
    #[arg(long, value_name = "N", default_value = "16")]
    batch: NonZeroUsize,
    /// cpu, reference, npu:N or emulator[:SOC]
    #[arg(long, value_name = "D", default_value = "cpu")]
    device: String,
    /// Splits the heads and the MLPs over this many NPUs, from --device on
    #[arg(long, value_name = "N", default_value = "1")]
    tp: NonZeroUsize,
    /// bf16, f16 or f32 [default: the checkpoint's, but bf16 for f32 on an NPU]
    #[arg(long)]
    dtype: Option<DType>,
    /// Rounds the weights as they are loaded
    #[arg(long, ignore_case = true)]
    quantize: Option<Quantization>,
    #[command(flatten)]
    sampling: Sampling,
    /// On an NPU, launches each operator of a decode step instead of replaying a graph
    #[arg(long)]
    eager: bool,
    /// Goes on after a stop token, as for a benchmark
    #[arg(long)]
    ignore_eos: bool,
    /// Prints a line of JSON for each token, as soon as it is chosen
    #[arg(long)]
    json: bool,
    /// Prints the perplexity of each prompt, and generates nothing
    #[arg(long, conflicts_with = "json")]
    perplexity: bool,
}

fn main() -> ExitCode {
    let is_closed_pipe = |error: &Error| {
        (error.downcast_ref::<io::Error>()).is_some_and(|io| io.kind() == ErrorKind::BrokenPipe)
    };
    match run(&Arguments::parse()) {
        Err(error) if !is_closed_pipe(&error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    arguments.sampling.check()?;
    let devices = open_devices(&arguments.device, arguments.tp.get())?;
    let precision = Precision::new(arguments.dtype, arguments.quantize);
    let mut model = Model::load_split(&arguments.model_folder, &devices, precision)?;
    if arguments.ignore_eos {
        model.config.stop_tokens.clear();
    }
    let path = arguments.model_folder.join("tokenizer.json");
    let tokenizer = read_tokenizer(&path).with_context(|| path.display().to_string())?;
    let prompts = arguments.prompt.iter().map(|text| encode(&tokenizer, text));
    let prompts = prompts.collect::<Result<Vec<_>>>()?;

    let lengths: Vec<usize> = prompts.iter().map(Vec::len).collect();
    let max_tokens = arguments.max_tokens.get();
    let limits = Limits::for_prompts(&model.config, &lengths, max_tokens, arguments.batch.get());
    let mut engine = Engine::new(model, limits, arguments.sampling)?;
    if arguments.eager {
        engine = engine.eager();
    }
    for (index, prompt) in prompts.iter().enumerate() {
        let which = || format!("prompt {}", index + 1);
        if arguments.perplexity {
            let scores = engine.log_probabilities(prompt).with_context(which)?;
            let mean = scores.iter().copied().map(f64::from).sum::<f64>() / scores.len() as f64;
            writeln!(io::stdout(), "{:.4}", (-mean).exp())?;
        } else {
            engine
                .submit(prompt.clone(), max_tokens)
                .with_context(which)?;
        }
    }
    generate(
        &mut engine,
        Printer::new(&tokenizer, prompts, arguments.json),
    )
}

/// The device `name`, and the NPUs after it.
fn open_devices(name: &str, count: usize) -> Result<Vec<Device>> {
    let (first, _) = Emulator::builder().devices(count).open_device(name)?;
    let mut devices = vec![first.clone()];
    for offset in 1..count {
        let (cann, index) = (first.cann().zip(first.index()))
            .with_context(|| format!("--tp needs NPUs or an emulator, but --device is {first}"))?;
        devices.push(cann.device(index + offset)?);
    }
    Ok(devices)
}

fn read_tokenizer(path: &Path) -> Result<Tokenizer> {
    let text = fs::read_to_string(path)?;
    // Its message already has those of its causes.
    tokenizers::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| anyhow!("{error}"))
}

fn encode(tokenizer: &Tokenizer, text: &str) -> Result<Vec<u32>> {
    let mut options = EncodeOptions::default();
    // A tokenizer that was saved after training may ask for both.
    options.padding = Override::Off;
    options.truncation = Override::Off;
    let encodings = tokenizer
        .encode(text, &options)
        .wait()
        .map_err(Error::from_boxed)?;
    Ok(encodings[0].ids().to_vec())
}

/// The tokens and the time of the prefill steps, or of the decode steps.
#[derive(Default)]
struct Phase {
    tokens: usize,
    time: Duration,
}

impl Phase {
    fn add(&mut self, tokens: usize, time: Duration) {
        self.tokens += tokens;
        self.time += time;
    }

    fn report(&self, name: &str) {
        let tokens = self.tokens;
        if tokens > 0 {
            let seconds = self.time.as_secs_f64();
            let rate = tokens as f64 / seconds;
            eprintln!("{name}: {tokens} tokens in {seconds:.3} s, {rate:.1} tokens/s");
        }
    }
}

/// Runs every request to its end, and reports the speed. A reply's first token comes with its prompt.
fn generate(engine: &mut Engine, mut printer: Printer) -> Result<()> {
    let mut prefill = Phase::default();
    let mut decode = Phase::default();
    let mut started = Instant::now();
    while let Some(report) = engine.step()? {
        match report.prompt_tokens {
            0 => decode.add(report.tokens.len(), started.elapsed()),
            count => prefill.add(count, started.elapsed()),
        }
        for token in report.tokens {
            printer.print(token)?;
        }
        started = Instant::now();
    }
    prefill.report("prefill");
    decode.report("decode");
    Ok(())
}
