//! Coverage, and the verdicts that follow from it.

use std::fs;

use ascend_ops_weights::{DType, Holder, Kind, Region, Shard};
use safetensors::Dtype;

use crate::dense::Dense;
use crate::support::{NONE, Sides, raw, row, shard, verdicts, whole};

fn matrix() -> Dense {
    Dense::counting(&[4, 3], 1)
}

#[test]
fn coverage_is_counted_both_ways() {
    let w = matrix();
    let empty = Dense::counting(&[0, 3], 1);
    let sides = Sides::of(
        &[
            whole("both", &w),
            whole("lost", &w),
            whole("empty", &empty),
            whole("lost_empty", &empty),
        ],
        &[
            whole("both", &w),
            whole("extra", &w),
            whole("empty", &empty),
        ],
    );
    let report = sides.verify(NONE);
    let expected = [
        "INCOMPLETE extra",
        "INCOMPLETE lost",
        "INCOMPLETE lost_empty",
        "EXACT both",
        "EXACT empty",
        "EXACT lost_empty",
    ];
    assert_eq!(verdicts(&report), expected);
    assert_eq!(
        (
            report.summary.reference_elements_covered,
            report.summary.reference_elements
        ),
        (12, 24)
    );
    assert_eq!(
        (
            report.summary.model_elements_covered,
            report.summary.model_elements
        ),
        (12, 36)
    );

    let report = sides.verify("ignore: [extra, lost*]");
    assert!(report.passed);
    assert_eq!(report.ignored, ["extra", "lost", "lost_empty"]);
}

#[test]
fn replicas_are_each_checked_but_cover_once() {
    let mut stale = matrix();
    stale.values[4] = 0.5;
    let sides = Sides::of(
        &[whole("w", &matrix())],
        &[shard("w", &matrix(), &[0, 0], &[2, 3])],
    );
    sides.save("model/b", &[shard("w", &matrix(), &[0, 0], &[2, 3])]);
    let report = sides.verify(NONE);
    assert_eq!(verdicts(&report), ["INCOMPLETE w"]);
    assert_eq!(
        (
            report.tensors[0].counts.elements,
            report.tensors[0].coverage.covered
        ),
        (12, 6)
    );

    sides.save("model/c", &[whole("w", &stale)]);
    assert_eq!(
        sides.verify(NONE).tensors[0].mismatched_in,
        [Holder::File("c.safetensors".into())]
    );
}

#[test]
fn a_wrong_shape_is_a_mismatch_even_with_the_same_bytes() {
    let report = Sides::of(
        &[whole("w", &matrix())],
        &[whole("w", &matrix().reshape(&[3, 4]))],
    )
    .verify(NONE);
    assert_eq!(verdicts(&report), ["MISMATCH w"]);
    assert_eq!(
        report.tensors[0].note.as_deref(),
        Some("w is [3, 4] in a.safetensors, but should be [4, 3]")
    );
}

#[test]
fn a_copy_that_is_short_fails_although_the_reference_is_covered() {
    let w = matrix();
    let sides = Sides::of(
        &[whole("w", &w)],
        &[whole("w", &w), shard("copy", &w, &[0, 0], &[3, 3])],
    );
    let report = sides.verify("rules: [{from: w, to: copy, keep: true}]");
    assert_eq!(verdicts(&report), ["INCOMPLETE copy", "EXACT w"]);
    assert_eq!(
        (
            report.tensors[0].kind,
            &report.tensors[0].coverage.first_missing
        ),
        (Kind::Model, &Some(vec![3, 0]))
    );
}

#[test]
fn a_slice_covers_only_what_it_takes_unless_the_rest_is_ignored() {
    let w = matrix();
    let sides = Sides::of(&[whole("w", &w)], &[whole("even", &w.slice(0, 0, 4, 2))]);
    let even = "{from: w, to: even, steps: [slice: {dim: 0, step: 2}]}";
    let report = sides.verify(&format!("rules: [{even}]"));
    assert_eq!(verdicts(&report), ["INCOMPLETE w"]);
    assert_eq!(report.tensors[0].coverage.first_missing, Some(vec![1, 0]));

    let odd = "{from: w, to: odd, keep: true, steps: [slice: {dim: 0, start: -3, step: 2}]}";
    assert!(
        sides
            .verify(&format!("{{rules: [{odd}, {even}], ignore: odd}}"))
            .passed
    );
}

#[test]
fn an_interleaving_of_millions_takes_few_blocks() {
    let half = 2 << 20;
    let sides = Sides::of(
        &[raw("w", Dtype::U8, &[2 * half as u64], [1, 2].repeat(half))],
        &[
            raw("w0", Dtype::U8, &[half as u64], vec![1; half]),
            raw("w1", Dtype::U8, &[half as u64], vec![2; half]),
        ],
    );
    assert!(
        sides
            .verify("rules: [{from: w, to: w<n>, steps: [reshape: [-1, 2], unstack: 1]}]")
            .passed
    );
}

#[test]
fn each_member_of_a_tie_answers_for_all() {
    let w = matrix();
    let other = Dense::counting(&[4, 3], 2);
    let outcome = |reference: &[_], model: &[_]| {
        verdicts(&Sides::of(reference, model).verify("tied: [[embed, head]]"))
    };
    let embed = || whole("embed", &w);
    let head = || whole("head", &w);
    assert_eq!(outcome(&[embed()], &[embed(), head()]), ["EXACT embed"]);
    assert_eq!(outcome(&[embed()], &[head()]), ["EXACT embed"]);
    assert_eq!(
        outcome(&[embed()], &[]),
        ["INCOMPLETE embed", "INCOMPLETE head"]
    );
    assert_eq!(
        outcome(&[embed()], &[embed(), whole("head", &other)]),
        ["MISMATCH embed"]
    );
    assert_eq!(
        outcome(&[embed()], &[embed(), shard("head", &w, &[0, 0], &[1, 3])]),
        ["INCOMPLETE head", "EXACT embed"]
    );
    assert_eq!(
        outcome(&[embed(), head()], &[embed()]),
        ["EXACT embed", "EXACT head"]
    );
    assert_eq!(
        outcome(&[embed(), whole("head", &other)], &[embed()]),
        ["MISMATCH head", "EXACT embed"]
    );
}

#[test]
fn padding_must_be_positive_zero() {
    let mut padded = matrix().pad(1, 0, 1);
    let verify = |padded: &Dense| {
        Sides::of(&[whole("w", &matrix())], &[whole("w", padded)])
            .verify("rules: [{from: w, steps: [pad: {dim: -1, multiple: 4}]}]")
    };
    assert!(verify(&padded).passed);
    padded.values[7] = -0.0;
    let report = verify(&padded);
    assert_eq!(verdicts(&report), ["MISMATCH w", "EXACT w"]);
    assert_eq!(row(&report, "w").kind, Kind::Padding);
    assert_eq!(
        row(&report, "w")
            .first_difference
            .as_ref()
            .unwrap()
            .model_index,
        [1, 3]
    );
}

#[test]
fn padding_may_repeat_the_edge() {
    let verify = |step: &str, shape: &[u64], values: &[f32]| {
        let model = Dense {
            shape: shape.to_vec(),
            values: values.to_vec(),
        };
        Sides::of(
            &[whole("w", &Dense::counting(&[2, 2], 1))],
            &[whole("w", &model)],
        )
        .verify(&format!(
            "rules: [{{from: w, steps: [pad: {{{step}, mode: replicate}}]}}]"
        ))
    };
    let rows = "dim: 0, multiple: 4";
    assert!(verify(rows, &[4, 2], &[1., 2., 3., 4., 3., 4., 3., 4.]).passed);
    let columns = "dim: 1, before: 1, after: 1";
    assert!(verify(columns, &[2, 4], &[1., 1., 2., 2., 3., 3., 4., 4.]).passed);
    let zeros = verify(rows, &[4, 2], &[1., 2., 3., 4., 3., 4., 0., 0.]);
    assert_eq!(verdicts(&zeros), ["MISMATCH w"]);
    assert_eq!(
        zeros.tensors[0]
            .first_difference
            .as_ref()
            .unwrap()
            .model_index,
        [3, 0]
    );
}

#[test]
fn the_index_decides_between_copies_on_either_side() {
    let stale = Dense::counting(&[4, 3], 2);
    for side in ["reference", "model"] {
        let tensors = [whole("v", &matrix()), whole("w", &matrix())];
        let sides = Sides::of(&tensors, &tensors);
        sides.save(
            &format!("{side}/b"),
            &[whole("v", &matrix()), whole("w", &stale)],
        );
        assert_eq!(verdicts(&sides.verify(NONE)), ["MISMATCH w", "EXACT v"]);
        let passes_with = |v: &str, w: &str| {
            let index =
                format!(r#"{{"weight_map": {{"v": "{v}.safetensors", "w": "{w}.safetensors"}}}}"#);
            fs::write(
                sides.path(&format!("{side}/m.safetensors.index.json")),
                index,
            )
            .unwrap();
            sides.verify(NONE).passed
        };
        assert!(passes_with("b", "a"));
        assert!(!passes_with("a", "b"));
    }
}

#[test]
fn a_part_that_both_sides_lack_is_no_pass() {
    let sides = Sides::new();
    let save = |side: &str, part: u32| {
        let stem = format!("{side}/model-0000{part}-of-00002");
        sides.save(&stem, &[whole(&format!("w{part}"), &matrix())]);
    };
    save("reference", 1);
    save("model", 1);
    sides.assert_refused(NONE, &["reference", "no file *-00002-of-00002"]);
    save("reference", 2);
    let report = sides.verify("ignore: w2");
    assert!(!report.passed && report.missing_files[0].contains("00002-of-00002"));
}

#[test]
fn comparing_no_element_is_no_pass() {
    let tensors = [
        whole("empty", &Dense::counting(&[0], 1)),
        whole("w", &matrix()),
    ];
    Sides::of(&tensors, &tensors).assert_refused("ignore: w", &["nothing to check"]);
}

#[test]
fn checking_the_wrong_files_gets_a_warning() {
    let sides = Sides::of(&[whole("w", &matrix())], &[whole("w", &matrix())]);
    let verifier = sides.verifier(NONE).unwrap();
    let itself = verifier.verify_files(sides.path("model/../reference"), |_, _| {});
    assert_eq!(
        itself.unwrap().warnings,
        ["the model is the reference itself"]
    );

    sides.save("model/model", &[whole("w", &Dense::counting(&[4, 3], 2))]);
    let index = r#"{"weight_map": {"w": "a.safetensors"}}"#;
    fs::write(sides.path("model/model.safetensors.index.json"), index).unwrap();
    assert!(
        sides.verify(NONE).warnings[0].starts_with("model.safetensors is in the model's folder")
    );
}

#[test]
fn an_index_sets_the_scope_and_names_missing_files() {
    let sides = Sides::of(
        &[whole("u", &matrix()), whole("v", &matrix())],
        &[whole("unlisted", &matrix())],
    );
    sides.save("model/one", &[whole("u", &matrix())]);
    let second = sides.save("model/two", &[whole("v", &matrix())]);
    let index =
        "\u{feff}{\"weight_map\": {\"u\": \"one.safetensors\",\r\n \"v\": \"two.safetensors\"}}";
    fs::write(sides.path("model/model.safetensors.index.json"), index).unwrap();
    assert!(sides.verify(NONE).passed);

    fs::remove_file(second).unwrap();
    let report = sides.verify(NONE);
    assert_eq!(verdicts(&report), ["INCOMPLETE v", "EXACT u"]);
    assert!(report.missing_files[0].contains("two.safetensors"));
    assert!(!sides.verify("ignore: v").passed);
}

#[test]
fn a_gap_among_the_ranks_files_is_named_only_if_weights_are_missing() {
    let sides = Sides::new();
    sides.save("reference/a", &[whole("w", &matrix())]);
    let save = |rank: u32, row, rows| {
        sides.save(
            &format!("model/shard-0000{rank}-model-00001-of-00001"),
            &[shard("w", &matrix(), &[row, 0], &[rows, 3])],
        )
    };
    save(1, 0, 2);
    save(3, 3, 1);
    assert_eq!(
        sides.verify(NONE).missing_files,
        ["there is no file shard-00002-*, from rank 1"]
    );
    save(3, 2, 2);
    assert!(sides.verify(NONE).passed);
}

#[test]
fn more_files_than_one_group_are_all_compared() {
    let sides = Sides::new();
    let w = Dense::counting(&[1100], 0);
    sides.save("reference/a", &[whole("w", &w)]);
    for at in 0..1100 {
        sides.save(&format!("model/{at}"), &[shard("w", &w, &[at], &[1])]);
    }
    let report = sides.verify(NONE);
    assert_eq!(
        (report.passed, report.summary.counts.elements),
        (true, 1100)
    );
}

#[test]
fn findings_travel_between_ranks() {
    let sides = Sides::of(&[raw("w", Dtype::U8, &[4], vec![1, 2, 3, 4])], &[]);
    let verifier = sides.verifier(NONE).unwrap();
    let piece = |offset, data| Shard::new("w", Region::new(&[offset], &[2])?, DType::U8, data);
    let rank = |rank, offset, data| {
        let mut findings = verifier.findings();
        let holder = Holder::Rank(rank);
        assert!(verifier.announce(&mut findings, &holder, "w", &[4], 3)?);
        verifier.compare(&mut findings, &holder, &[piece(offset, data)?])?;
        Ok::<_, ascend_ops_weights::Error>(
            serde_json::from_str(&serde_json::to_string(&findings).unwrap()).unwrap(),
        )
    };
    let halves = || vec![rank(0, 0, &[1, 2]).unwrap(), rank(1, 2, &[3, 4]).unwrap()];
    let with_replica = |data| {
        verifier
            .report(halves().into_iter().chain(rank(2, 2, data)))
            .unwrap()
    };
    assert!(with_replica(&[3, 4]).passed);
    assert_eq!(
        with_replica(&[3, 5]).tensors[0].mismatched_in,
        [Holder::Rank(2)]
    );
    assert_eq!(
        verdicts(&verifier.report(halves()).unwrap()),
        ["INCOMPLETE w", "EXACT w"]
    );

    assert!(!verifier.report([]).unwrap().passed);
    assert!(
        rank(0, 3, &[4, 5])
            .unwrap_err()
            .to_string()
            .contains("lies outside")
    );
    assert!(piece(0, &[1]).is_err());
    assert!(
        sides
            .verifier("rules: [{from: w, to: v}]")
            .unwrap()
            .report(halves())
            .is_err()
    );
}
