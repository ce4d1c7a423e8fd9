//! The operators that also run on an NPU, which has no entry point for them.

use ascend_ops::Result;

use crate::ops;

pub fn row_sums(mut call: ops::row_sums::Composed<'_>) -> Result<()> {
    call.sums.assign(&call.x.sum(&[1])?)?;
    let mut power = call.x.clone();
    for mut sums in [call.squares, call.cubes].into_iter().flatten() {
        power = (&power * call.x)?;
        sums.assign(&power.sum(&[1])?)?;
    }
    Ok(())
}
