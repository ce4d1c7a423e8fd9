//! Calls from rayon's own threads, whose other jobs want the same storage.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use ascend_ops::op::Value;
use ascend_ops::{DType, Device, Result, Tensor, ops};
use rayon::prelude::*;

#[test]
fn parallel_calls_fill_disjoint_views_of_one_output() {
    const VIEWS: usize = 32;
    // Enough for each call to spread over several threads.
    const ROWS: usize = 8;
    const WIDTH: usize = 8192;
    let fill = || -> Result<Tensor> {
        let cpu = Device::cpu();
        let x = Tensor::from_slice(&cpu, &vec![32.0_f32; ROWS * 2 * WIDTH], &[ROWS, 2 * WIDTH])?;
        let out = Tensor::zeros(&cpu, DType::F32, &[VIEWS * ROWS, WIDTH])?;
        let args = [Value::Tensor(&x), Value::Int(-1)];
        let call = |view| {
            let part = out.narrow(0, view * ROWS, ROWS)?;
            ops::swiglu::OPERATOR.call_into(&cpu, &args, &[Some(&part)])
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build();
        let pool = pool.unwrap();
        for _ in 0..100 {
            pool.install(|| (0..VIEWS).into_par_iter().try_for_each(call))?;
        }
        Ok(out)
    };
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(fill()).is_ok());
    let filled = receiver.recv_timeout(Duration::from_secs(60));
    let out = filled.expect("the calls are deadlocked").unwrap();
    // The sigmoid of 32 rounds to 1.
    assert!(out.to_vec::<f32>().unwrap().iter().all(|&y| y == 1024.0));
}
