//! Plain shards, which only their order places.

use std::fs;

use ascend_ops_weights::Holder;

use crate::dense::Dense;
use crate::support::{NONE, Sides, verdicts, whole};

const SPLIT: &str = "sharded: [{names: columns, dim: -1}, {names: ['r*', '*s'], dim: 0}]";

fn matrix() -> Dense {
    Dense::counting(&[12, 12], 1)
}

fn stem(side: &str, rank: u64) -> String {
    format!("{side}/model-rank-{rank}-part-0")
}

/// Saves `ranks` files, each with one of `parts` parts of two tensors, and all of a third.
fn save_ranks(sides: &Sides, side: &str, ranks: u64, parts: u64) {
    let length = 12 / parts;
    for rank in 0..ranks {
        let start = rank % parts * length;
        let part = |dim| matrix().slice(dim, start, start + length, 1);
        let tensors = [
            whole("rows", &part(0)),
            whole("columns", &part(1)),
            whole("norm", &matrix()),
        ];
        sides.save(&stem(side, rank), &tensors);
    }
}

fn split(side: &str, ranks: u64, parts: u64) -> Sides {
    let sides = Sides::new();
    let other = if side == "model" {
        "reference/a"
    } else {
        "model/a"
    };
    sides.save(
        other,
        &["rows", "columns", "norm"].map(|name| whole(name, &matrix())),
    );
    save_ranks(&sides, side, ranks, parts);
    sides
}

#[test]
fn shards_are_read_once_their_dimension_is_named() {
    // Twelve ranks are not in the order of their names. Four of two parts are two replicas.
    for (ranks, parts) in [(2, 2), (12, 12), (4, 2)] {
        let sides = split("model", ranks, parts);
        sides.assert_refused(NONE, &[r#"sharded: [{names: "columns", dim: 1}]"#]);
        let report = sides.verify(SPLIT);
        assert!(report.passed && report.warnings.is_empty(), "{report}");
        assert_eq!(
            report.summary.counts.elements,
            144 * (ranks + 2 * ranks / parts)
        );
    }
}

#[test]
fn exchanged_ranks_are_a_mismatch() {
    let sides = split("model", 3, 3);
    let file = |rank| sides.path(&format!("{}.safetensors", stem("model", rank)));
    fs::rename(file(1), file(3)).unwrap();
    fs::rename(file(2), file(1)).unwrap();
    fs::rename(file(3), file(2)).unwrap();
    let report = sides.verify(SPLIT);
    assert_eq!(
        verdicts(&report),
        ["MISMATCH columns", "MISMATCH rows", "EXACT norm"]
    );
    let first = report.tensors[0].first_difference.as_ref().unwrap();
    assert_eq!(first.model_index, [0, 4]);
    assert_eq!(
        first.holder,
        Holder::File("model-rank-1-part-0.safetensors".into())
    );
}

#[test]
fn a_lost_rank_leaves_a_gap_in_its_place() {
    let sides = split("model", 3, 3);
    fs::remove_file(sides.path("model/model-rank-1-part-0.safetensors")).unwrap();
    let report = sides.verify(SPLIT);
    assert_eq!(
        verdicts(&report),
        ["INCOMPLETE columns", "INCOMPLETE rows", "EXACT norm"]
    );
    assert_eq!(report.tensors[1].coverage.first_missing, Some(vec![4, 0]));
    assert_eq!(report.missing_files, ["there is no file of rank 1"]);

    let replicas = split("model", 3, 1);
    fs::remove_file(replicas.path("model/model-rank-1-part-0.safetensors")).unwrap();
    assert_eq!(
        replicas.verify(NONE).warnings,
        ["there is no file of rank 1"]
    );
}

#[test]
fn shards_that_do_not_add_up_are_a_mismatch() {
    let half_a_replica = split("model", 3, 2).verify(SPLIT);
    let wrong_dimension = split("model", 2, 2).verify("sharded: [{names: '*s', dim: 0}]");
    for report in [half_a_replica, wrong_dimension] {
        assert_eq!(verdicts(&report)[0], "MISMATCH columns");
        assert!(report.to_string().contains("do not add up"), "{report}");
    }
    let conversions = "sharded: [{names: rows, dim: 2}]";
    split("model", 2, 2).assert_refused(conversions, &["sharded: rows", "no dimension 2"]);
}

#[test]
fn a_rank_that_kept_the_whole_does_not_cover_for_its_part() {
    for rank in 0..2 {
        let sides = split("model", 2, 2);
        let unsplit = ["rows", "columns", "norm"].map(|name| whole(name, &matrix()));
        sides.save(&stem("model", rank), &unsplit);
        assert_eq!(
            verdicts(&sides.verify(SPLIT)),
            ["MISMATCH columns", "MISMATCH rows", "EXACT norm"]
        );
    }
    assert!(split("model", 2, 1).verify(SPLIT).passed);
}

#[test]
fn a_word_that_ends_in_rank_names_no_rank() {
    let sides = Sides::new();
    for (name, part) in [("a", 1), ("b", 2)] {
        let tensors = [whole(name, &matrix())];
        sides.save(&format!("reference/{name}"), &tensors);
        sides.save(&format!("model/rerank-0000{part}-of-00002"), &tensors);
    }
    let report = sides.verify(NONE);
    assert!(report.passed && report.warnings.is_empty(), "{report}");
}

#[test]
fn the_reference_may_be_split_too() {
    let conversions = "sharded: [{names: rows, dim: 0, side: reference}, \
                       {names: columns, dim: 1, side: reference}]";
    let sides = split("reference", 12, 12);
    sides.assert_refused(NONE, &["model-rank-1-part-0", "side: reference"]);
    assert!(sides.verify(conversions).passed);
    fs::remove_file(sides.path("reference/model-rank-5-part-0.safetensors")).unwrap();
    sides.assert_refused(conversions, &["no file of rank 5"]);
}
