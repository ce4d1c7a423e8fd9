//! Checkpoints that are damaged or inconsistent.

use std::fs;

use safetensors::Dtype;

use crate::dense::Dense;
use crate::support::{NONE, Sides, raw, shard, whole};

fn matrix() -> Dense {
    Dense::counting(&[4, 3], 1)
}

fn good() -> Sides {
    Sides::of(&[whole("w", &matrix())], &[whole("w", &matrix())])
}

fn file(header: &str, data: usize) -> Vec<u8> {
    [
        &(header.len() as u64).to_le_bytes()[..],
        header.as_bytes(),
        &vec![0; data],
    ]
    .concat()
}

fn entry(shape: &str, offsets: &str) -> String {
    format!(r#""w": {{"dtype": "F32", "shape": {shape}, "data_offsets": {offsets}}}"#)
}

#[test]
fn a_corrupt_file_is_named_on_either_side() {
    let one = |shape: &str, offsets, data| file(&format!("{{{}}}", entry(shape, offsets)), data);
    let placed = |offsets: &str| {
        let info = format!(r#"{{\"w\": {{\"saved_offsets\": {offsets}}}}}"#);
        file(
            &format!(
                r#"{{"__metadata__": {{"DCP_SHARDING_INFO": "{info}"}}, {}}}"#,
                entry("[1, 3]", "[0, 12]")
            ),
            12,
        )
    };
    let cases = [
        (
            u64::MAX.to_le_bytes().to_vec(),
            "header claims 18446744073709551615 bytes",
        ),
        (b"PK\x03\x04 and the rest".to_vec(), "zip archive"),
        (b"version https://git-lfs".to_vec(), "Git LFS"),
        (file("[]", 0), "header is corrupt"),
        (
            file(&format!(r#"{{"w": {}"#, "[".repeat(100_000)), 0),
            "header is corrupt",
        ),
        (one("[4, 3]", "[0, 48]", 49), "1 bytes follow"),
        (one("[4, 3]", "[4, 52]", 52), "starts at byte 4"),
        (one("[4, 3]", "[48, 0]", 48), "takes 48 bytes"),
        (one("[4, -3]", "[0, 48]", 48), "header is corrupt"),
        (
            one("[4294967296, 4294967296]", "[0, 0]", 0),
            "more than 2^44",
        ),
        (
            one("[1099511627776]", "[0, 4398046511104]", 48),
            "truncated",
        ),
        (
            one(&format!("{:?}", [1; 65]), "[0, 4]", 4),
            "more than 64 dimensions",
        ),
        (
            file(
                &format!("{{{}, {}}}", entry("[1]", "[0, 4]"), entry("[1]", "[4, 8]")),
                8,
            ),
            "lists w twice",
        ),
        (placed("[-1, 0]"), "DCP_SHARDING_INFO"),
        (placed("[1]"), "number of dimensions"),
        (placed("[18446744073709551615, 0]"), "64 bits"),
        (placed("[99999999999999999, 0]"), "the shard of w at"),
    ];
    for (bytes, phrase) in &cases {
        for side in ["reference/a.safetensors", "model/a.safetensors"] {
            let sides = good();
            fs::write(sides.path(side), bytes).unwrap();
            sides.assert_refused(NONE, &[side, phrase]);
        }
    }
}

#[test]
fn a_file_cut_at_any_byte_is_refused() {
    let sides = good();
    let path = sides.path("model/a.safetensors");
    let bytes = fs::read(&path).unwrap();
    for length in 0..bytes.len() {
        fs::write(&path, &bytes[..length]).unwrap();
        sides.assert_refused(NONE, &["model/a.safetensors", "truncated"]);
    }
}

#[test]
fn no_damaged_byte_causes_a_panic_or_hides_a_changed_weight() {
    let sides = good();
    let path = sides.save("model/a", &[shard("w", &matrix(), &[0, 0], &[4, 3])]);
    let bytes = fs::read(&path).unwrap();
    let verifier = sides.verifier(NONE).unwrap();
    for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << bit;
        fs::write(&path, damaged).unwrap();
        let passed = verifier
            .verify_files(&path, |_, _| {})
            .is_ok_and(|report| report.passed);
        assert!(!passed || at < bytes.len() - 48, "byte {at}, bit {bit}");
    }
}

#[test]
fn a_shard_outside_its_tensor_is_refused_before_any_comparison() {
    let sides = good();
    sides.save(
        "model/z",
        &[whole("w", &Dense::counting(&[2, 3], 1)).at(&[3, 0])],
    );
    let compared = |_, _| panic!("weights were read");
    let error = sides
        .verifier(NONE)
        .unwrap()
        .verify_files(sides.path("model"), compared)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("z.safetensors")
            && error.contains("outside the tensor, which should be [4, 3]"),
        "{error}"
    );
}

#[test]
fn a_reference_must_be_whole_and_consistent() {
    let sides = good();
    sides.save("reference/a", &[shard("w", &matrix(), &[0, 0], &[1, 3])]);
    sides.save("reference/b", &[shard("w", &matrix(), &[2, 0], &[2, 3])]);
    sides.assert_refused(NONE, &["reference", "lack 3 elements, the first at [1, 0]"]);
    sides.save(
        "reference/c",
        &[raw("w", Dtype::U8, &[1, 3], vec![0; 3]).at(&[1, 0])],
    );
    sides.assert_refused(NONE, &["c.safetensors", "u8", "f32"]);
}

#[test]
fn types_that_cannot_be_compared_must_be_ignored_by_name() {
    let tensors = [
        whole("w", &matrix()),
        raw("z", Dtype::C64, &[1], vec![0; 8]),
    ];
    let sides = Sides::of(&tensors, &tensors);
    sides.assert_refused(NONE, &["a.safetensors", "z is C64"]);
    assert!(sides.verify("ignore: z").passed);
    sides.assert_refused("ignore: '*'", &["no tensor to check"]);
}

#[test]
fn a_folder_must_say_what_it_holds() {
    let sides = good();
    fs::write(sides.path("model/._a.safetensors"), "resource fork").unwrap();
    assert!(sides.verify(NONE).passed);

    let index = |side: &str, map: &str| {
        fs::write(
            sides.path(&format!("{side}.safetensors.index.json")),
            format!(r#"{{"weight_map": {map}}}"#),
        )
        .unwrap()
    };
    index("model/m", "{},");
    sides.assert_refused(NONE, &["not valid JSON", "line 1"]);
    index("model/m", "3");
    sides.assert_refused(
        NONE,
        &["m.safetensors.index.json", "not a safetensors index"],
    );
    index("model/m", r#"{"w": "../reference/a.safetensors"}"#);
    sides.assert_refused(NONE, &["outside its folder"]);
    index("model/m", r#"{"v": "a.safetensors"}"#);
    sides.assert_refused(NONE, &["a.safetensors", "lacks v"]);
    index("model/n", "{}");
    sides.assert_refused(NONE, &["give the path of one"]);
    index("reference/m", r#"{"w": "gone.safetensors"}"#);
    sides.assert_refused(NONE, &["gone.safetensors"]);
    Sides::new().assert_refused(NONE, &["reference", "no .safetensors file"]);
}
