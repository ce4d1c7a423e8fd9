//! A launch into existing outputs leaves the heap alone.

use ascend_ops::Result;
use ascend_ops_emulator::Emulator;

use crate::allocations;
use crate::rig::{Adder, filled, with_cann};

fn allocations_of(action: impl FnOnce() -> Result<()>) -> Result<usize> {
    let before = allocations::so_far();
    action().map(|()| allocations::so_far() - before)
}

#[test]
fn a_warm_launch_allocates_nothing() {
    with_cann(Emulator::builder().no_compute(true), |emulator, cann| {
        let npu = &cann.device(0)?;
        let (adder, one) = (Adder::new(npu)?, filled(npu, 1.0)?);
        let mut outputs = adder.outputs(npu, &one)?;
        let mut both_forms = || {
            adder.add_into(npu, [&one, &one], &mut outputs)?;
            adder.prepare(npu, [&one, &one], &mut outputs)?.submit()
        };
        assert!(
            allocations_of(&mut both_forms)? > 0,
            "the first launch looks the operator up"
        );
        (0..4).try_for_each(|_| both_forms())?;
        npu.synchronize()?;
        let mallocs = emulator.counts().mallocs;
        assert_eq!(allocations_of(both_forms)?, 0);
        assert_eq!(emulator.counts().mallocs, mallocs);
        Ok(())
    });
}
