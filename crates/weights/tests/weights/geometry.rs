//! Regions and blocks, against brute force.

use std::collections::BTreeSet;

use ascend_ops_weights::{Block, Region, box_union_volume, local_block_box, tile_box};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::dense::{indices, sum};
use crate::support::seeded;

fn region(offsets: &[u64], lengths: &[u64]) -> Region {
    Region::new(offsets, lengths).unwrap()
}

fn elements(region: &Region) -> Vec<Vec<u64>> {
    indices(region.lengths())
        .iter()
        .map(|index| sum(index, region.offsets()))
        .collect()
}

fn regions(ndim: usize, offset: u64, length: u64) -> impl Strategy<Value = Region> {
    (vec(0..offset, ndim), vec(0..length, ndim))
        .prop_map(|(offsets, lengths)| region(&offsets, &lengths))
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn tiles_list_every_element_in_order(
        whole in (0..5usize).prop_flat_map(|ndim| regions(ndim, 9, 6)),
        limit in 1..80u64,
    ) {
        let tiles: Vec<Region> = tile_box(&whole, limit).unwrap().collect();
        prop_assert!(tiles.iter().all(|tile| (1..=limit).contains(&tile.volume())));
        prop_assert_eq!(tiles.iter().flat_map(elements).collect::<Vec<_>>(), elements(&whole));
        prop_assert!(whole.volume() > limit || tiles.len() <= 1);
    }

    #[test]
    fn a_union_counts_each_element_once(boxes in (0..5usize).prop_flat_map(|ndim| {
        let side = [1, 60, 20, 7, 4][ndim];
        vec(regions(ndim, side, side / 2 + 3), 0..24)
    })) {
        let covered: BTreeSet<Vec<u64>> = boxes.iter().flat_map(elements).collect();
        prop_assert_eq!(box_union_volume(&boxes).unwrap(), covered.len() as u64);
    }

    #[test]
    fn a_clipped_block_is_what_lands_in_the_shard(
        whole in (0..4usize).prop_flat_map(|ndim| regions(ndim, 9, 6)),
        dims in Just(vec![0, 1, 2]).prop_shuffle(),
        sizes in vec(1..4i64, 3),
        base in vec(0..4u64, 3),
        shard in regions(3, 3, 12),
    ) {
        let steps: Vec<Vec<i64>> = whole.lengths().iter().enumerate().map(|(axis, &length)| {
            let stray = if length == 1 { -7 } else { 0 };
            let step = |dim| if dim == dims[axis] { sizes[axis] } else { stray };
            (0..3).map(step).collect()
        }).collect();
        let lands = |index: &Vec<u64>| (0..3).all(|dim| {
            let moved: i64 = index.iter().zip(&steps).map(|(&at, row)| at as i64 * row[dim]).sum();
            let start = shard.offsets()[dim];
            (start..start + shard.lengths()[dim]).contains(&(base[dim] + moved as u64))
        });
        let landing = indices(whole.lengths()).into_iter().filter(lands);
        let expected: Vec<_> = landing.map(|index| sum(&index, whole.offsets())).collect();

        let held = local_block_box(&Block::new(whole, &base, &steps).unwrap(), &shard).unwrap();
        prop_assert_eq!(held.is_none(), expected.is_empty());
        prop_assert_eq!(held.as_ref().map_or(vec![], elements), expected);
    }
}

#[test]
fn tiles_take_whole_rows_where_they_fit() {
    let tiles: Vec<Region> = tile_box(&region(&[0, 0, 0], &[2, 3, 2]), 4)
        .unwrap()
        .collect();
    let expected = [
        ([0, 0, 0], 2),
        ([0, 2, 0], 1),
        ([1, 0, 0], 2),
        ([1, 2, 0], 1),
    ];
    assert_eq!(
        tiles,
        expected.map(|(offsets, rows)| region(&offsets, &[1, rows, 2]))
    );
}

#[test]
fn tiles_are_lazy() {
    let mut tiles = tile_box(&region(&[0, u64::MAX - 3], &[1 << 60, 3]), 2).unwrap();
    assert_eq!(tiles.nth(3), Some(region(&[1, u64::MAX - 1], &[1, 1])));
}

#[test]
fn bad_geometry_is_refused() {
    assert!(tile_box(&region(&[0], &[0]), 0).is_err());
    assert!(Region::new(&[0], &[1, 1]).is_err());
    assert!(Region::new(&[u64::MAX], &[1]).is_err());
    assert!(Region::new(&[0, 0], &[1 << 32, 1 << 32]).is_err());
    assert!(box_union_volume(&[region(&[0], &[0]), region(&[0, 0], &[1, 1])]).is_err());
    let halves = [
        region(&[0, 0], &[1 << 32, 1 << 31]),
        region(&[0, 1 << 31], &[1 << 32, 1 << 31]),
    ];
    assert!(box_union_volume(&halves).is_err());

    let square = region(&[0, 0], &[2, 2]);
    for steps in [
        [[1, 1], [0, 0]],
        [[2, 0], [1, 0]],
        [[-1, 0], [0, 1]],
        [[0, 0], [0, 1]],
    ] {
        let error = Block::new(square.clone(), &[5, 5], &steps).unwrap_err();
        assert!(error.to_string().contains("non-rectangular"), "{steps:?}");
    }
    assert!(Block::new(square.clone(), &[0, 0], &[[1, 0]]).is_err());
    let block = Block::new(square, &[0, 0], &[[1, 0], [0, 1]]).unwrap();
    assert!(local_block_box(&block, &region(&[0], &[2])).is_err());
}
