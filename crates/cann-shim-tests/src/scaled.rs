//! The operator's reference.

pub(crate) fn reference(mut call: crate::ops::scaled::Call) -> ascend_ops::Result<()> {
    for (index, x) in call.x.to_f64().into_iter().enumerate() {
        call.y.set(index, call.factor * x);
    }
    Ok(())
}
