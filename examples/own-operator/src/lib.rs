ascend_ops::include_ops!();

#[cfg(feature = "torch")]
ascend_ops_torch::extension!(my_ops, ops::ALL);

fn softcap(mut call: ops::softcap::Call) -> ascend_ops::Result<()> {
    for (index, x) in call.x.to_f64().into_iter().enumerate() {
        call.y.set(index, call.cap * (x / call.cap).tanh());
    }
    Ok(())
}
