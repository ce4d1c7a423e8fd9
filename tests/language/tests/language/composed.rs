//! A user's own composition.

use ascend_ops::op::{Composition, Support};
use ascend_ops::{DType, Result};
use ascend_ops_language_tests::ops::softcap;

use crate::{assert_passes_check, assert_says, emulated, vector};

#[test]
fn it_stands_in_on_a_chip_with_no_kernel() -> Result<()> {
    assert_eq!(softcap::OPERATOR.support(&emulated())?, Support::Composed);
    assert_passes_check(&softcap::OPERATOR);
    let strict = emulated().with_composition(Composition::Never);
    let x = vector(&strict, DType::F32, &[1.0]);
    assert_says(softcap::call(&strict, &x, &softcap::Options::new()), "950");
    Ok(())
}
