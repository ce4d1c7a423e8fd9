//! Our side of `benches/decode_step.py`: the host's time and C calls for one decode step, as JSON.
//!
//! ```text
//! ascend-ops emulate --no-compute -- host_time MODEL_FOLDER PROMPT_TOKENS STEPS
//! ```

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use ascend_ops::Device;
use ascend_ops_emulator::Emulator;
use ascend_ops_generate::{Limits, Model, Output, Precision, Runner, Scheduler};
use serde_json::json;

/// With its kernels off the device chooses no token, so each step goes on with this one.
const TOKEN: u32 = 100;
/// Steps that are not timed: the prompt's, the capture's, and those that fill pools and caches.
const WARM_UP: usize = 4;

/// Gives a function that does all that `Engine::step` does.
fn stepper(
    folder: &str,
    device: &Device,
    [prompt, steps]: [usize; 2],
    is_eager: bool,
) -> Result<impl FnMut() -> Result<()> + use<>> {
    let model = Model::load(folder, device, Precision::default())?;
    let limits = Limits::new(1, prompt + WARM_UP + steps);
    let mut scheduler = Scheduler::new(&model.config, limits)?;
    scheduler.submit(vec![TOKEN; prompt], WARM_UP + steps)?;
    let runner = Runner::new(model, limits)?;
    let mut runner = if is_eager { runner.eager() } else { runner };
    let mut step = move || {
        let step = scheduler.next_step().context("the request has ended")?;
        runner.run(&step, Output::Likeliest)?.to_vec::<i64>()?;
        scheduler.advance(&[TOKEN]);
        Ok(())
    };
    (0..WARM_UP).try_for_each(|_| step())?;
    Ok(step)
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [folder, prompt, steps] = &arguments[..] else {
        bail!("usage: host_time MODEL_FOLDER PROMPT_TOKENS STEPS");
    };
    let sizes @ [_, steps] = [prompt.parse()?, steps.parse()?];
    for (name, is_eager) in [("eager", true), ("graph", false)] {
        let mut step = stepper(folder, &Device::npu(0)?, sizes, is_eager)?;
        let timed = |_| {
            let started = Instant::now();
            step().map(|()| started.elapsed().as_secs_f64())
        };
        let seconds = (0..steps).map(timed).collect::<Result<Vec<_>>>()?;

        let emulator = Emulator::builder()
            .no_compute(true)
            .record_calls(true)
            .build()?;
        let mut step = stepper(folder, &emulator.device(0)?, sizes, is_eager)?;
        emulator.take_calls();
        step()?;
        let mut calls = BTreeMap::<_, usize>::new();
        for call in emulator.take_calls() {
            *calls.entry(call).or_default() += 1;
        }
        println!(
            "{}",
            json!({"name": name, "seconds": seconds, "calls": calls})
        );
    }
    Ok(())
}
