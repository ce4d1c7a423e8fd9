use ascend_ops_sharding::{Piece, RaggedShard};
use proptest::prelude::*;

use crate::{assert_refused, elements, seeded};

fn rows(units: &[u64]) -> RaggedShard {
    RaggedShard::new(&[0], units).unwrap()
}

#[test]
fn worked_examples() {
    let source = rows(&[1, 3, 0, 1]);
    let slices = [0, 1, 2, 3].map(|rank| source.slice(&[10, 3], rank).unwrap());
    assert_eq!(slices, [0..6, 6..24, 24..24, 24..30]);
    assert_eq!(rows(&[1, 1]).splits(&[0, 3]).unwrap(), [0, 0]);
    assert_eq!(RaggedShard::from_shard(5, 4).unwrap(), rows(&[2, 2, 1, 0]));

    let splits = source.all_to_all_splits(&rows(&[4, 1, 3, 2]), &[10, 3], 1);
    let splits = splits.unwrap();
    assert_eq!(splits.input_splits, [6, 3, 9, 0]);
    assert_eq!(splits.output_splits, [0, 3, 0, 0]);

    let cells = RaggedShard::new(&[0, 1], &[3, 0, 6, 1]).unwrap();
    let piece = |offsets: [u64; 3], lengths: [u64; 3]| Piece {
        offsets: offsets.into(),
        lengths: lengths.into(),
    };
    let expected = [
        piece([1, 2, 0], [1, 2, 3]),
        piece([2, 0, 0], [2, 4, 3]),
        piece([4, 0, 0], [1, 2, 3]),
    ];
    assert_eq!(cells.pieces(&[5, 4, 3], 2).unwrap(), expected);
    assert_eq!(cells.pieces(&[5, 4, 3], 1).unwrap(), []);
}

#[test]
fn units_are_not_reduced() {
    assert_ne!(rows(&[1, 2]), rows(&[2, 4]));
    assert_eq!(rows(&[1, 2]).splits(&[3, 2]).unwrap(), [2, 4]);
    assert_refused(rows(&[2, 4]).splits(&[3, 2]), "3 cells");
}

#[test]
fn bad_geometry_is_refused() {
    assert_refused(RaggedShard::new(&[], &[1]), "leading dimensions");
    assert_refused(RaggedShard::new(&[1], &[1]), "leading dimensions");
    assert_refused(RaggedShard::new(&[0, 2], &[1]), "leading dimensions");
    assert_refused(RaggedShard::new(&[0], &[]), "positive");
    assert_refused(RaggedShard::new(&[0], &[0, 0]), "positive");
    assert_refused(RaggedShard::new(&[0], &[u64::MAX, 1]), "overflows");
    let halves = rows(&[1, 1]);
    assert_refused(halves.splits(&[]), "the tensor has 0");
    assert_refused(halves.splits(&[1 << 32, 1 << 31]), "overflows");
    assert_refused(halves.splits(&[1 << 40, 1 << 40, 0]), "overflows");
    assert_refused(halves.slice(&[2], 2), "rank 2 is out of range");
    assert_refused(
        halves.all_to_all_splits(&rows(&[2]), &[2], 0),
        "for 2 ranks",
    );
}

/// The owner of each element, found by dealing units out one at a time.
fn owners(units: &[u64], elements: u64) -> Vec<usize> {
    let per_unit = elements / units.iter().sum::<u64>();
    let dealt = units.iter().enumerate();
    dealt
        .flat_map(|(rank, units)| std::iter::repeat_n(rank, (units * per_unit) as usize))
        .collect()
}

/// `total` units, each thrown at one of `ranks` ranks.
fn any_units(ranks: usize, total: u64) -> impl Strategy<Value = Vec<u64>> {
    prop::collection::vec(0..ranks, total as usize).prop_map(move |throws| {
        let mut units = vec![0; ranks];
        throws.into_iter().for_each(|rank| units[rank] += 1);
        units
    })
}

/// A shape, and units for a cut between its rows and for one between its elements.
fn any_resplit(ranks: usize, most: u64) -> impl Strategy<Value = (Vec<u64>, Vec<u64>, Vec<u64>)> {
    (1..most, 1..4u64, 1..4u64).prop_flat_map(move |(rows, height, width)| {
        let by_element = any_units(ranks, rows * height * width);
        (
            Just(vec![rows, height, width]),
            any_units(ranks, rows),
            by_element,
        )
    })
}

fn check_resplit((shape, from, to): (Vec<u64>, Vec<u64>, Vec<u64>), every: usize) {
    let source = rows(&from);
    let target = RaggedShard::new(&[0, 1, 2], &to).unwrap();
    let count = shape.iter().product();
    let before = owners(&from, count);
    let after = owners(&to, count);
    let sizes = target.splits(&shape).unwrap();
    for rank in (0..from.len()).step_by(every) {
        let mut sent = vec![0; from.len()];
        let mut received = vec![0; from.len()];
        let mut held = Vec::new();
        for (element, (&old, &new)) in (0..).zip(before.iter().zip(&after)) {
            sent[new] += u64::from(old == rank);
            received[old] += u64::from(new == rank);
            held.extend((new == rank).then_some(element));
        }
        let splits = source.all_to_all_splits(&target, &shape, rank).unwrap();
        assert_eq!(
            (splits.input_splits, splits.output_splits),
            (sent, received)
        );
        assert!(target.slice(&shape, rank).unwrap().eq(held.iter().copied()));
        assert_eq!(sizes[rank], held.len() as u64);
        let pieces = target.pieces(&shape, rank).unwrap();
        assert_eq!(elements(&shape, &pieces), held);
        assert!(pieces.len() < 2 * shape.len());
        assert!(pieces.iter().all(|piece| !piece.lengths.contains(&0)));
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn small_resplits_match_brute_force(case in (1..9usize).prop_flat_map(|n| any_resplit(n, 12))) {
        check_resplit(case, 1);
    }
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn resplits_on_4096_ranks_match_brute_force(case in any_resplit(4096, 8000)) {
        check_resplit(case, 63);
    }
}
