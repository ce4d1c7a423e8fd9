use ascend_ops_sharding::Placement::{Partial, Ragged, Replicate, Shard};
use ascend_ops_sharding::rule::{Axis, Counts, Operand, Repeat, Rule};
use ascend_ops_sharding::{Layout, RaggedShard, Reduction};
use proptest::prelude::*;

use crate::{any_words, assert_refused, elements, layout, mesh, seeded};

/// Lower-case letters may be split; capitals may not.
fn operand(name: &str, letters: &str) -> Operand {
    let axis = |letter: char| {
        if letter.is_lowercase() {
            Axis::Split(letter.into())
        } else {
            Axis::Whole(letter.into())
        }
    };
    Operand::new(name, letters.chars().map(axis).collect())
}

fn matmul() -> Rule {
    let inputs = vec![operand("x", "mk"), operand("w", "kn")];
    let output = operand("y", "mn").summed_over(vec!["k".into()]);
    Rule::new("matmul", inputs, vec![output])
}

#[test]
fn outputs_inherit_splits_by_name() {
    let mesh = mesh(&[2, 2]);
    let outputs = vec![operand("later", "ItC"), operand("masked", "")];
    let rule = Rule::new("op", vec![operand("x", "tC")], outputs);
    let inferred = rule.infer(&[layout(&mesh, "ba -")]).unwrap();
    assert_eq!(inferred, [layout(&mesh, "- ba -"), layout(&mesh, "")]);
    let product = matmul().infer(&[layout(&mesh, "a b"), layout(&mesh, "b -")]);
    let placements = product.unwrap()[0].placements();
    assert_eq!(placements, [Shard(0), Partial(Reduction::Sum)]);
}

#[test]
fn refusals_name_the_argument_and_the_dimension() {
    let mesh = mesh(&[2, 2]);
    let infer = |x, w| matmul().infer(&[layout(&mesh, x), layout(&mesh, w)]);
    assert_refused(
        infer("- a", "b -"),
        "matmul: dimension k (axis 0) of `w` is split over b, while k of `x` is split over a",
    );
    assert_refused(infer("- a", "- -"), "`w` is whole, while k of `x`");
    assert_refused(
        infer("a -", "- a"),
        "n (axis 1) of `w` is split over a, while m",
    );
    assert_refused(infer("a", "- -"), "`x` has 2 dimensions");
    let whole = layout(&mesh, "- -");
    let partial = whole.clone().with_partial("a", Reduction::Max).unwrap();
    assert_refused(
        matmul().infer(&[whole.clone(), partial]),
        "`w` is Partial(max)",
    );
    let elsewhere = layout(&crate::mesh(&[4]), "- -");
    assert_refused(matmul().infer(&[whole, elsewhere]), "different meshes");
    assert_refused(matmul().infer(&[]), "each of 2 tensors");
}

#[test]
fn the_heavier_input_keeps_its_split() {
    let mesh = mesh(&[2]);
    let inputs = [layout(&mesh, "a -"), layout(&mesh, "- a")];
    let nearest = |weights: [u64; 2]| matmul().nearest_accepted(&inputs, &weights).unwrap();
    assert_eq!(nearest([9, 1]), [inputs[0].clone(), layout(&mesh, "- -")]);
    assert_eq!(nearest([1, 9]), [layout(&mesh, "- -"), inputs[1].clone()]);
}

fn repeat_rows(size: u64, counts: Counts) -> Rule {
    let repeated = Axis::Repeat(Repeat::new("r", size, counts).unwrap());
    let output = Operand::new("y", vec![repeated, Axis::Split("c".into())]);
    Rule::new("repeat", vec![operand("x", "rc")], vec![output])
}

#[test]
fn repeating_a_split_dimension() {
    let mesh = mesh(&[2, 2]);
    let infer = |size, counts, words| {
        let outputs = repeat_rows(size, counts).infer(&[layout(&mesh, words)]);
        outputs.map(|layouts| layouts[0].placements())
    };
    let ragged = |units: &[u64]| [Ragged(RaggedShard::new(&[0], units).unwrap()), Replicate];
    let per_index = |counts: &[u64]| Counts::PerIndex(counts.into());
    assert_eq!(
        infer(4, Counts::Uniform(3), "a b").unwrap(),
        [Shard(0), Shard(1)]
    );
    assert_eq!(
        infer(5, Counts::Uniform(4), "a -").unwrap(),
        ragged(&[12, 8])
    );
    assert_eq!(
        infer(4, per_index(&[1, 3, 4, 4]), "a -").unwrap(),
        ragged(&[4, 8])
    );
    assert_eq!(
        infer(2, per_index(&[0, 0]), "a -").unwrap(),
        [Replicate, Replicate]
    );
    assert_eq!(
        infer(2, Counts::Unknown, "- a").unwrap(),
        [Shard(1), Replicate]
    );
    assert_refused(
        infer(2, Counts::Unknown, "a -"),
        "values of the repeat counts",
    );
    assert_refused(
        infer(5, Counts::Uniform(4), "ab -"),
        "dimension r (axis 0) of `x`",
    );
    assert_refused(infer(5, Counts::Uniform(4), "a b"), "ragged result");
    assert_refused(Repeat::new("r", 3, per_index(&[1])), "3 repeat counts");
    assert_refused(Repeat::new("r", 2, per_index(&[u64::MAX, 1])), "overflow");
}

fn held(layout: &Layout, shape: &[u64], rank: u64) -> Vec<u64> {
    elements(shape, &layout.pieces(shape, rank).unwrap())
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Every rank multiplies what it holds. The terms must land where the inferred layout says,
    /// and each must occur once per copy of the result.
    #[test]
    fn local_products_make_the_whole_product(
        x in any_words(3, 2), w in any_words(3, 2), m in 1..6u64, k in 1..6u64, n in 1..6u64,
    ) {
        let mesh = mesh(&[2, 3, 2]);
        let given = [layout(&mesh, &x), layout(&mesh, &w)];
        let inputs = matmul().nearest_accepted(&given, &[m * k, k * n]).unwrap();
        prop_assert_eq!(matmul().infer(&given).is_ok(), inputs == given);
        let output = &matmul().infer(&inputs).unwrap()[0];
        let mut terms = vec![0; (m * k * n) as usize];
        for rank in 0..12 {
            let results = held(output, &[m, n], rank);
            for left in held(&inputs[0], &[m, k], rank) {
                for right in held(&inputs[1], &[k, n], rank) {
                    if left % k == right / n {
                        prop_assert!(results.contains(&(left / k * n + right % n)));
                        terms[(left * n + right % n) as usize] += 1;
                    }
                }
            }
        }
        let axes = output.placements().into_iter().zip(mesh.shape());
        let copies: u64 = axes.filter(|(p, _)| *p == Replicate).map(|(_, size)| size).product();
        prop_assert!(terms.iter().all(|&count| count == copies));
    }

    #[test]
    fn local_repeats_make_the_whole_result(
        words in any_words(2, 2),
        mut counts in prop::collection::vec(0..4u64, 1..13),
        uniform: bool,
    ) {
        let mesh = mesh(&[3, 2]);
        let rows = counts.len() as u64;
        let first = counts[0];
        let rule = if uniform {
            counts.fill(first);
            repeat_rows(rows, Counts::Uniform(first))
        } else {
            repeat_rows(rows, Counts::PerIndex(counts.clone()))
        };
        let inputs = rule.nearest_accepted(&[layout(&mesh, &words)], &[1]).unwrap();
        let output = &rule.infer(&inputs).unwrap()[0];
        let source_rows: Vec<u64> =
            (0..rows).flat_map(|row| vec![row; counts[row as usize] as usize]).collect();
        for rank in 0..6 {
            let local = held(&inputs[0], &[rows, 3], rank);
            let produced: Vec<u64> = local
                .chunk_by(|a, b| a / 3 == b / 3)
                .flat_map(|row| row.repeat(counts[row[0] as usize / 3] as usize))
                .collect();
            let expected: Vec<u64> = held(output, &[source_rows.len() as u64, 3], rank)
                .into_iter()
                .map(|index| source_rows[index as usize / 3] * 3 + index % 3)
                .collect();
            prop_assert_eq!(produced, expected);
        }
    }
}
