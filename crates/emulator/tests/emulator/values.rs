//! Streams that wait for a value in memory.

use ascend_ops_emulator::Rule;

use crate::captured_streams::{begin, end};
use crate::rig::*;

const AT_LEAST: u32 = 0;
const EQUAL: u32 = 1;
const AND: u32 = 2;
const NOR: u32 = 3;

fn word_of(rig: &Rig, value: u64) -> usize {
    let word = rig.malloc(8);
    ok!(
        rig,
        aclrtMemcpy(word, 8_usize, &raw const value, 8_usize, TO_DEVICE)
    );
    word
}

/// The second query runs what it can.
fn is_held(rig: &Rig) -> bool {
    let mut status = 0;
    for _ in 0..2 {
        ok!(rig, aclrtStreamQuery(rig.stream, &raw mut status));
    }
    status == 1
}

#[test]
fn each_comparison_holds_a_stream_until_its_value_is_written() {
    let rig = Rig::new();
    let writer = make!(rig, aclrtCreateStream());
    let cases: [(u32, u64, [u64; 2]); 5] = [
        (AT_LEAST, 5, [4, 6]),
        (AT_LEAST, u64::MAX, [u64::MAX - 1, 0]),
        (EQUAL, 5, [6, 5]),
        (AND, 6, [9, 2]),
        (NOR, !3, [3, 1]),
    ];
    for (comparison, operand, [holding, releasing]) in cases {
        let word = word_of(&rig, holding);
        ok!(rig, aclrtValueWait(word, operand, comparison, rig.stream));
        ok!(rig, aclrtValueWrite(word, holding, 0, writer));
        assert!(is_held(&rig), "{comparison}");
        ok!(rig, aclrtValueWrite(word, releasing, 0, writer));
        assert!(!is_held(&rig), "{comparison}");
        ok!(rig, aclrtValueWait(word, operand, comparison, rig.stream));
        assert!(!is_held(&rig), "{comparison}");
    }
}

#[test]
fn each_replay_takes_one_write_from_before_or_after_it() {
    let rig = Rig::new();
    let writer = make!(rig, aclrtCreateStream());
    let word = word_of(&rig, 0);
    let [source, out] = [1.0, 0.0].map(|value| rig.upload(&[value; 2]));
    begin(&rig);
    ok!(rig, aclrtValueWait(word, 1_u64, EQUAL, rig.stream));
    ok!(rig, aclrtValueWrite(word, 0_u64, 0, rig.stream));
    assert_eq!(rig.neg(source, out, rig.stream), 0);
    let graph = end(&rig);
    let replay = || ok!(rig, aclmdlRIExecuteAsync(graph, rig.stream));
    let produce = || {
        assert_eq!(rig.neg(source, source, writer), 0);
        ok!(rig, aclrtValueWrite(word, 1_u64, 0, writer));
    };
    replay();
    produce();
    assert_eq!(rig.read(out, 1), [1.0]);
    produce();
    replay();
    assert_eq!(rig.read(out, 1), [-1.0]);
    replay();
    assert_eq!(
        c!(rig, aclrtSynchronizeStreamWithTimeout(rig.stream, 1)),
        507046
    );
    produce();
    assert_eq!(rig.read(out, 1), [1.0]);
}

#[test]
fn a_copy_from_the_host_ends_a_wait_too() {
    let rig = Rig::new();
    let word = word_of(&rig, 0);
    let one = 1_u64;
    ok!(rig, aclrtValueWait(word, one, EQUAL, rig.stream));
    assert!(is_held(&rig));
    ok!(
        rig,
        aclrtMemcpy(word, 8_usize, &raw const one, 8_usize, TO_DEVICE)
    );
    assert!(!is_held(&rig));
}

#[test]
fn the_word_is_aligned_device_memory_and_the_flags_are_known() {
    let rig = Rig::new();
    let word = rig.malloc(16);
    let on_host = 0_u64;
    let write = |word: usize, flags: u32| c!(rig, aclrtValueWrite(word, 1_u64, flags, rig.stream));
    rig.refused(write(word, 1), 107000, Rule::BadArgument);
    rig.refused(write(word + 4, 0), 107000, Rule::BadArgument);
    rig.refused(
        write((&raw const on_host).addr(), 0),
        107000,
        Rule::WrongMemory,
    );
    rig.refused(
        c!(rig, aclrtValueWait(word, 1_u64, 4, rig.stream)),
        107000,
        Rule::BadArgument,
    );
}
