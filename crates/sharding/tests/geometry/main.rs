//! The geometry against worked examples and against brute force.

mod layouts;
mod ragged;
mod rules;

use ascend_ops_sharding::{Layout, Mesh, Piece};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn mesh(shape: &[u64]) -> Mesh {
    Mesh::new(shape, &["a", "b", "c", "d"][..shape.len()]).unwrap()
}

/// A layout written as one word per dimension, whose letters are mesh axes; `-` is whole.
fn layout(mesh: &Mesh, words: &str) -> Layout {
    let entries: Vec<Vec<&str>> = words
        .split_whitespace()
        .map(|word| word.matches(char::is_alphabetic).collect())
        .collect();
    let entries: Vec<&[&str]> = entries.iter().map(Vec::as_slice).collect();
    Layout::from_axis_names(mesh, &entries).unwrap()
}

/// The words of any layout of `ndim` dimensions on a mesh of `axes` axes.
fn any_words(axes: usize, ndim: usize) -> impl Strategy<Value = String> {
    let order = Just(('a'..).take(axes).collect::<Vec<char>>()).prop_shuffle();
    (order, prop::collection::vec(0..=ndim, axes)).prop_map(move |(order, dims)| {
        let mut words = vec![String::from("-"); ndim];
        for (axis, dim) in order.into_iter().zip(dims).filter(|&(_, dim)| dim < ndim) {
            words[dim].push(axis);
        }
        words.join(" ")
    })
}

/// The flat indices of the elements in `pieces`, in storage order.
fn elements(shape: &[u64], pieces: &[Piece]) -> Vec<u64> {
    let of_piece = |piece: &Piece| {
        (0..shape.len()).fold(vec![0], |outer: Vec<u64>, dim| {
            let range = piece.offsets[dim]..piece.offsets[dim] + piece.lengths[dim];
            assert!(range.end <= shape[dim], "{piece:?} leaves {shape:?}");
            let row = |base: u64| range.clone().map(move |index| base * shape[dim] + index);
            outer.into_iter().flat_map(row).collect()
        })
    };
    pieces.iter().flat_map(of_piece).collect()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: ascend_ops_sharding::Result<T>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}
