use ascend_ops_kernels::{Indices, RepeatInterleave, Repeats, ScatterNdUpdate, repeat_indices};

use crate::{cpus, random_bytes};

fn check_repeat(
    shape @ [outer, len, item]: [usize; 3],
    repeats: Repeats,
    count: impl Fn(usize) -> usize,
) {
    let input = random_bytes(outer * len * item);
    let mut expected = Vec::new();
    for (index, bytes) in input.chunks(item).enumerate() {
        expected.extend_from_slice(&bytes.repeat(count(index % len)));
    }
    for cpu in cpus() {
        // Once from the start of a cache line, where stores can stream, and once off it.
        for misalignment in [0, 1] {
            let mut buffer = vec![0xaa; expected.len() + 65];
            let start = buffer.as_ptr().align_offset(64) + misalignment;
            let out = &mut buffer[start..start + expected.len()];
            RepeatInterleave {
                input: &input,
                shape,
                repeats,
            }
            .run(cpu, out)
            .unwrap();
            assert!(*out == expected, "{}: {shape:?}", cpu.level);
        }
    }
}

#[test]
fn items_of_any_size_repeat_any_number_of_times() {
    let counts: Vec<_> = (0..151).map(|i| i * i % 19).collect();
    for item in [1, 2, 3, 4, 8, 16, 100] {
        for outer in [1, 3] {
            for count in [0, 1, 2, 3, 7, 16, 17] {
                check_repeat([outer, 151, item], Repeats::All(count), |_| count);
            }
            let each = Repeats::Each(Indices::I32(&counts));
            check_repeat([outer, 151, item], each, |i| counts[i] as usize);
        }
    }
}

#[test]
fn outputs_large_enough_to_stream_are_the_same() {
    check_repeat([1, 35_001, 16], Repeats::All(15), |_| 15);
    check_repeat([1, 1001, 1203], Repeats::All(29), |_| 29);
    let counts: Vec<_> = (0..1001).map(|i| i % 59).collect();
    check_repeat([1, 1001, 1203], Repeats::Each(Indices::I64(&counts)), |i| {
        i % 59
    });
}

#[test]
fn indices_repeat() {
    let mut out = [9; 5];
    repeat_indices(Indices::I64(&[2, 0, 3]), |index| index, &mut out).unwrap();
    assert_eq!(out, [0, 0, 2, 2, 2]);
}

#[test]
fn a_scatter_leaves_the_gaps_of_a_view_alone_and_the_last_update_wins() {
    let indices: Vec<_> = (0..900).map(|update| update * 7 % 50).collect();
    for (run, gap) in [(1, 1), (300, 0), (300, 11)] {
        let updates = random_bytes(indices.len() * 2 * run);
        let strides = [2 * (run + gap) + 5, run + gap, 1];
        let mut expected = vec![0xaa; 50 * strides[0]];
        for (at, bytes) in updates.chunks(run).enumerate() {
            let start = indices[at / 2] as usize * strides[0] + at % 2 * strides[1];
            expected[start..start + run].copy_from_slice(bytes);
        }
        let kernel = ScatterNdUpdate {
            sizes: &[50, 2, run],
            strides: &strides,
            element_bytes: 1,
            depth: 1,
            count: indices.len(),
            indices: Indices::I32(&indices),
            updates: &updates,
        };
        let mut data = vec![0xaa; expected.len()];
        kernel.run(cpus().next().unwrap(), &mut data).unwrap();
        assert!(data == expected, "runs of {run} with gaps of {gap}");
    }
}
