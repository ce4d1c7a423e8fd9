//! The ways of moving rows that small samples do not take.

use ascend_ops_kernels::loops::{DType, Places, View, gather, sum_rows};
use ascend_ops_kernels::{Floats, FloatsMut};

use crate::{cpus, random_bytes};

#[test]
fn a_row_may_have_any_number_of_terms() {
    const WIDTH: usize = 70;
    let counts = [40, 0, 16, 17, 3];
    let table: Vec<_> = (0..40 * WIDTH).map(|at| (at % 11) as f32).collect();
    let weight = |term: usize| term as f32 - 9.0;
    let expected = counts.iter().flat_map(|&count| {
        let table = &table;
        (0..WIDTH).map(move |at| {
            (0..count)
                .map(|term| weight(term) * table[term * WIDTH + at])
                .sum()
        })
    });
    let expected: Vec<f32> = expected.collect();
    for cpu in cpus() {
        let mut out = vec![f32::NAN; counts.len() * WIDTH];
        let shape = [counts.len(), WIDTH];
        sum_rows(cpu, shape, 1, FloatsMut::F32(&mut out), &|row, sum| {
            for term in 0..counts[row] {
                sum.add(weight(term), Floats::F32(&table), term);
            }
        })
        .unwrap();
        assert_eq!(out, expected, "{}", cpu.level);
    }
}

#[test]
fn rows_that_are_gathered_past_the_caches_arrive_whole() {
    const WIDTH: usize = 4099;
    let table = random_bytes(7 * WIDTH);
    let starts: Vec<_> = (0..2100).map(|row| row * 3 % 7 * WIDTH).collect();
    let places = Places::default().then_listed(starts.clone());
    let places = places.then_strided(&[WIDTH], &[1]);
    let from = View::packed(DType::U8, &[7, WIDTH], &table[..]).unwrap();
    for cpu in cpus() {
        let mut out = vec![0; starts.len() * WIDTH];
        gather(cpu, from, &places, &mut out).unwrap();
        for (row, &start) in out.chunks(WIDTH).zip(&starts) {
            assert!(*row == table[start..][..WIDTH], "{}", cpu.level);
        }
    }
}
