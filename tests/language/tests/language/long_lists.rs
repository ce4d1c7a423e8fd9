//! Only shapes are held to the greatest rank.

use ascend_ops::DType::F32;
use ascend_ops::{Device, Result};
use ascend_ops_language_tests::ops::long_lists::{Options, Outputs, call};

use crate::{assert_says, devices, vector};

const ENDS: [i64; 12] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12];

fn run(device: &Device, ends: &[i64], options: Options<'_>) -> Result<Outputs> {
    call(device, &vector(device, F32, &[0.0]), ends, &options)
}

#[test]
fn lists_of_any_length_are_computed_and_reach_c() {
    for device in devices() {
        let outputs = run(&device, &ENDS, Options::new().prime(31)).unwrap();
        assert_eq!(outputs.y.to_vec::<i64>().unwrap(), Vec::from_iter(0..=12));
        // All but the last of the ends, then twelve ones, then the ends.
        assert_eq!(outputs.total, 66);
        assert_eq!(run(&device, &ENDS, Options::new()).unwrap().total, 12);
        let others = Options::new().others(&ENDS);
        assert_eq!(run(&device, &ENDS, others).unwrap().total, 78);
    }
}

#[test]
fn rules_and_messages_see_the_whole_of_a_long_list() {
    let cpu = Device::cpu();
    let with_prime = |prime| run(&cpu, &ENDS, Options::new().prime(prime));
    assert_says(with_prime(37), "37 is no small prime");
    let expected = "23 is not among [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 23]";
    assert_says(with_prime(23), expected);
    let falling = run(&cpu, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 8], Options::new());
    assert_says(falling, "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 8] must rise");
}

#[test]
fn a_shape_and_a_list_each_have_their_own_limit() {
    let with_rank = |rank| run(&Device::cpu(), &[1], Options::new().rank(rank));
    assert_eq!(with_rank(8).unwrap().y.shape(), [2, 1, 1, 1, 1, 1, 1, 1]);
    assert_says(with_rank(10), "rank is above the limit of 8");
    assert_says(
        with_rank(i64::MAX),
        "more entries than the limit of 1048576",
    );
}
