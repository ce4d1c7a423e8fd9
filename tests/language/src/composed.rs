//! An operator that is composed outside the library, from its public calls.

use ascend_ops::{DType, Result};

use crate::ops;

pub fn softcap_reference(mut call: ops::softcap::Call<'_>) -> Result<()> {
    for index in 0..call.y.numel() {
        call.y
            .set(index, call.cap * (call.x.get(index) / call.cap).tanh());
    }
    Ok(())
}

pub fn softcap(mut call: ops::softcap::Composed<'_>) -> Result<()> {
    let capped = ((call.x.to_dtype(DType::F32)? / call.cap)?.tanh()? * call.cap)?;
    call.y.assign(&capped)
}
