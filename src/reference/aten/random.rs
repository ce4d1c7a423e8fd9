//! Random numbers. They depend on the seed and the offset alone, and are not those of hardware.

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use crate::op::Number::{Float, Int};
use crate::tensor::CollectFallibly;
use crate::{Result, aten};

pub(crate) fn generator(seed: i64, offset: i64) -> ChaCha8Rng {
    let mut generator = ChaCha8Rng::seed_from_u64(seed as u64);
    generator.set_stream(offset as u64);
    generator
}

pub(crate) fn normal_in_place(call: aten::normal_in_place::Call<'_>) -> Result<()> {
    let mut generator = generator(call.seed, call.offset);
    let draw = |_, _| Float(call.mean + call.std * generator.sample::<f64, _>(StandardNormal));
    call.self_.update_each(draw);
    Ok(())
}

pub(crate) fn uniform_in_place(call: aten::uniform_in_place::Call<'_>) -> Result<()> {
    let mut generator = generator(call.seed, call.offset);
    let dtype = call.self_.dtype();
    call.self_.update_each(|_, _| {
        let value =
            Float(call.from + (call.to - call.from) * generator.random::<f64>()).cast(dtype);
        // Rounding must not reach the open end.
        if value < Float(call.to) {
            value
        } else {
            Float(call.from)
        }
    });
    Ok(())
}

pub(crate) fn random_in_place(call: aten::random_in_place::Call<'_>) -> Result<()> {
    let mut generator = generator(call.seed, call.offset);
    let draw = |_, _| Int(generator.random_range(call.from..call.to).into());
    call.self_.update_each(draw);
    Ok(())
}

pub(crate) fn randperm(mut call: aten::randperm::Call<'_>) -> Result<()> {
    let mut order = (0..call.out.numel()).collect_or_fail()?;
    order.shuffle(&mut generator(call.seed, call.offset));
    for (index, number) in order.into_iter().enumerate() {
        call.out.set_number(index, number.into());
    }
    Ok(())
}
