use ascend_ops_sharding::Placement::{Partial, Ragged, Replicate, Shard, StridedShard};
use ascend_ops_sharding::{Error, Layout, Mesh, Placement, RaggedShard, Reduction};
use proptest::prelude::*;

use crate::{any_words, assert_refused, elements, layout, mesh, seeded};

fn strided(dim: i64, split_factor: u64) -> Placement {
    StridedShard { dim, split_factor }
}

#[test]
fn tensor_maps_number_mesh_axes_from_the_right() {
    let mesh = mesh(&[2, 2]);
    let check = |words, map: &[&[i64]], placements: [Placement; 2], first_rows: [u64; 4]| {
        let layout = layout(&mesh, words);
        assert_eq!(Layout::from_tensor_map(&mesh, map).unwrap(), layout);
        assert_eq!(layout.placements(), placements);
        let first_row = |rank| layout.pieces(&[8, 8], rank).unwrap()[0].offsets[0];
        assert_eq!([0, 1, 2, 3].map(first_row), first_rows);
    };
    check("a -", &[&[1], &[-1]], [Shard(0), Replicate], [0, 0, 4, 4]);
    check("b a", &[&[0], &[1]], [Shard(1), Shard(0)], [0, 4, 0, 4]);
    check(
        "ab -",
        &[&[1, -1, 0], &[]],
        [Shard(0), Shard(0)],
        [0, 2, 4, 6],
    );
    check(
        "ba -",
        &[&[0, 1], &[-1]],
        [strided(0, 2), Shard(0)],
        [0, 4, 2, 6],
    );
    assert_eq!(layout(&mesh, "ba -").tensor_map(), [vec![0, 1], vec![]]);
}

#[test]
fn uneven_sizes_are_cut_as_torch_cuts_them() {
    let sizes = |mesh_shape: &[u64], words, size| {
        let layout = layout(&mesh(mesh_shape), words);
        [0, 1, 2, 3].map(|rank| layout.local_shape(&[size], rank).unwrap()[0])
    };
    assert_eq!(sizes(&[4], "a", 10), [3, 3, 3, 1]);
    assert_eq!(sizes(&[4], "a", 5), [2, 2, 1, 0]);
    assert_eq!(sizes(&[2, 2], "ab", 10), [3, 2, 3, 2]);
    let most = i64::MAX as u64;
    assert_eq!(sizes(&[4], "a", most).iter().sum::<u64>(), most);
}

#[test]
fn a_coordinate_is_the_position_in_the_rank_list() {
    let mesh = Mesh::with_ranks(&[2, 2], &["a", "b"], &[7, 3, 9, 0]).unwrap();
    assert_eq!(mesh.coordinate(9).unwrap(), [1, 0]);
    assert_eq!(layout(&mesh, "ab").pieces(&[8], 0).unwrap()[0].offsets, [6]);
    assert_refused(mesh.coordinate(1), "rank 1 is not in the mesh");
}

#[test]
fn axis_order_is_recovered_from_split_factors() {
    let mesh = mesh(&[2, 2, 2]);
    let from = |placements: &[Placement]| Layout::from_placements(&mesh, placements, 1);
    let recovered = from(&[strided(0, 2), Shard(0), Shard(-1)]);
    assert_eq!(recovered.unwrap(), layout(&mesh, "bac"));
    assert_refused(from(&[strided(0, 3), Shard(0), Shard(0)]), "no order");
    assert_refused(from(&[Shard(0), Shard(0), strided(0, 2)]), "no order");
}

#[test]
fn partial_axes_convert_both_ways() {
    let mesh = mesh(&[2, 2]);
    let product: Reduction = "product".parse().unwrap();
    let partial = layout(&mesh, "a").with_partial("b", product).unwrap();
    assert_eq!(partial.placements(), [Shard(0), Partial(Reduction::Prod)]);
    let back = Layout::from_placements(&mesh, &partial.placements(), 1);
    assert_eq!(back.unwrap(), partial);
    assert_eq!(Reduction::All.torch_name(), "min");
    assert_refused(partial.with_partial("a", product), "both split");
    assert_refused("median".parse::<Reduction>(), "median");
}

#[test]
fn malformed_meshes_are_refused() {
    assert_refused(Mesh::new(&[], &[""; 0]), "1 to 32 axes");
    assert_refused(Mesh::new(&[2, 0], &["a", "b"]), "gives 0");
    assert_refused(Mesh::new(&[1 << 40], &["a"]), "16777216 ranks");
    assert_refused(Mesh::new(&[1 << 40, 1 << 40], &["a", "b"]), "overflows");
    assert_refused(Mesh::new(&[2, 2], &["a"]), "2 axis names");
    assert_refused(Mesh::new(&[2, 2], &["a", "a"]), "two mesh axes");
    assert_refused(Mesh::new(&[2], &["None"]), "cannot name");
    assert_refused(Mesh::new(&[2], &["interleaved_parallel"]), "one device");
    assert_refused(Mesh::with_ranks(&[2], &["a"], &[0]), "2 ranks, got 1");
    assert_refused(Mesh::with_ranks(&[2], &["a"], &[5, 5]), "rank 5 is twice");
}

#[test]
fn malformed_layouts_are_refused() {
    let mesh = mesh(&[2, 2]);
    assert_refused(Layout::from_axis_names(&mesh, &[&["x"]]), "no axis \"x\"");
    assert_refused(Layout::from_axis_names(&mesh, &[&["a"], &["a"]]), "twice");
    assert_refused(Layout::from_tensor_map(&mesh, &[&[2]]), "got 2");
    assert_refused(Layout::from_tensor_map(&mesh, &[&[-2]]), "got -2");
    assert_refused(Layout::replicated(&mesh, usize::MAX), "at most 64");
    assert_refused(layout(&mesh, "a").local_shape(&[2, 2], 0), "1 dimensions");
    let from = |placements: &[Placement]| Layout::from_placements(&mesh, placements, 2);
    assert_refused(from(&[Replicate]), "2 placements");
    assert_refused(from(&[Shard(2), Replicate]), "out of range");
    assert_refused(from(&[Shard(-3), Replicate]), "out of range");
}

#[test]
fn a_ragged_axis_stands_beside_replicated_ones_only() {
    let mesh = mesh(&[2, 2]);
    let ragged = |units: &[u64]| Ragged(RaggedShard::new(&[0], units).unwrap());
    let from = |placements: &[Placement]| Layout::from_placements(&mesh, placements, 2);
    let layout = from(&[Replicate, ragged(&[1, 2])]).unwrap();
    assert_eq!(layout.placements(), [Replicate, ragged(&[1, 2])]);
    assert_eq!(layout.local_shape(&[3, 2], 3).unwrap(), [4]);
    for other in [Shard(0), Partial(Reduction::Sum), ragged(&[1, 1])] {
        let refusal = from(&[ragged(&[1, 2]), other]);
        assert!(matches!(refusal, Err(Error::Unsupported(_))));
    }
    assert_refused(from(&[Replicate, ragged(&[1, 1, 1])]), "has 2 ranks");
}

/// The elements of one rank, found by cutting lists of indices.
fn brute_force(mesh_shape: &[u64], words: &str, shape: &[u64], rank: u64) -> Vec<u64> {
    let mut flat = vec![0];
    for (word, &size) in words.split_whitespace().zip(shape) {
        let mut indices: Vec<u64> = (0..size).collect();
        for axis in word
            .bytes()
            .skip(1)
            .map(|letter| usize::from(letter - b'a'))
        {
            let coordinate =
                rank / mesh_shape[axis + 1..].iter().product::<u64>() % mesh_shape[axis];
            let step = indices.len().div_ceil(mesh_shape[axis] as usize).max(1);
            let part = indices.chunks(step).nth(coordinate as usize);
            indices = part.unwrap_or_default().to_vec();
        }
        let row = |base: u64| indices.iter().map(move |index| base * size + index);
        flat = flat.into_iter().flat_map(row).collect();
    }
    flat
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn pieces_match_brute_force(
        mesh_shape in prop::collection::vec(1..4u64, 3),
        words in any_words(3, 2),
        shape in prop::collection::vec(0..12u64, 2),
    ) {
        let layout = layout(&mesh(&mesh_shape), &words);
        for &rank in layout.mesh().ranks() {
            let held = elements(&shape, &layout.pieces(&shape, rank).unwrap());
            prop_assert_eq!(held, brute_force(&mesh_shape, &words, &shape, rank));
        }
    }

    #[test]
    fn placements_round_trip(
        mesh_shape in prop::collection::vec(2..5u64, 4),
        words in any_words(4, 2),
    ) {
        let layout = layout(&mesh(&mesh_shape), &words);
        let back = Layout::from_placements(layout.mesh(), &layout.placements(), 2);
        prop_assert_eq!(back.unwrap(), layout);
    }
}

#[test]
fn four_thousand_ranks_hold_each_element_once() {
    let mesh_shape = [16, 8, 32];
    let words = "-ca -b";
    let shape = [1000, 13];
    let layout = layout(&mesh(&mesh_shape), words);
    let mut all = Vec::new();
    for rank in 0..4096 {
        let held = elements(&shape, &layout.pieces(&shape, rank).unwrap());
        assert_eq!(held, brute_force(&mesh_shape, words, &shape, rank));
        all.extend(held);
    }
    all.sort_unstable();
    assert!(all.into_iter().eq(0..13_000));
}
