//! `data/write.py` wrote the files in `data`, and says what they hold.

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use ascend_ops_io::input::{Checkpoint, Contents, Format, ReadError, StoredTensor};
use tempfile::tempdir;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const MATRIX: [u8; 12] = [0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0];

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/io/data")
        .join(name)
}

fn bytes(path: &Path, tensor: &StoredTensor) -> Vec<u8> {
    fs::read(path).unwrap()[tensor.bytes.start as usize..tensor.bytes.end as usize].to_vec()
}

fn safetensors(path: &Path, header: &str, data: &[u8]) {
    let length = (header.len() as u64).to_le_bytes();
    fs::write(path, [&length, header.as_bytes(), data].concat()).unwrap();
}

fn read_pickle(pickle: &[u8]) -> Result<Contents, ReadError> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    archive.start_file("archive/data.pkl", options).unwrap();
    archive.write_all(pickle).unwrap();
    let folder = tempdir().unwrap();
    let path = folder.path().join("saved.pt");
    fs::write(&path, archive.finish().unwrap().into_inner()).unwrap();
    Format::Torch.list(&path)
}

#[test]
fn tensors_are_found_in_nested_containers() {
    for path in ["nested.pt", "nested-protocol-5.pt"].map(data) {
        let contents = Format::Torch.list(&path).unwrap();
        let found: Vec<_> = contents
            .tensors
            .iter()
            .map(|t| {
                (
                    &*t.name,
                    &*t.dtype,
                    &*t.shape,
                    t.strides.as_deref(),
                    bytes(&path, t),
                )
            })
            .collect();
        let weight = [1f32, -2.0].map(f32::to_le_bytes).concat();
        let expected = [
            ("layers.0.weight", "F32", &[2][..], None, weight),
            ("views.0", "I16", &[2, 3], None, MATRIX.to_vec()),
            (
                "views.1",
                "I16",
                &[3, 2],
                Some(&[1, 3][..]),
                MATRIX.to_vec(),
            ),
            ("views.2", "I16", &[2], None, vec![4, 0, 5, 0]),
            ("views.3", "I16", &[0, 3], None, vec![]),
            ("7", "F8_E4M3", &[], None, vec![0x3c]),
        ];
        assert_eq!(found, expected);
        let unreadable = [
            ("sparse", "a sparse tensor"),
            ("conjugate", "a negated or conjugated view"),
            ("code", "an object made by posix.mkdir"),
        ];
        assert_eq!(
            contents.unreadable,
            unreadable.map(|(name, what)| (name.into(), what.into()))
        );
        assert!(!Path::new("the-pickle-was-run").exists());
    }
    assert_eq!(
        Format::Torch.list(&data("bare.pt")).unwrap().tensors[0].name,
        ""
    );
}

#[test]
fn the_legacy_format_is_recognised_and_refused_by_name() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("saved.bin");
    for (file, format) in [
        ("bare.pt", Format::Torch),
        ("legacy.pt", Format::Torch),
        ("write.py", Format::Raw),
    ] {
        fs::copy(data(file), &path).unwrap();
        assert_eq!(Format::of(&path).unwrap(), format);
    }
    let problem = Format::Torch.list(&data("legacy.pt")).unwrap_err().problem;
    assert!(problem.contains("legacy format of torch.save"), "{problem}");
}

#[test]
fn no_damage_causes_a_panic_or_a_range_outside_the_file() {
    let folder = tempdir().unwrap();
    let whole = fs::read(data("bare.pt")).unwrap();
    let path = folder.path().join("damaged.pt");
    for at in 0..whole.len() {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        fs::write(&path, damaged).unwrap();
        for tensor in Format::Torch.list(&path).unwrap_or_default().tensors {
            assert!(tensor.bytes.end <= whole.len() as u64, "byte {at}");
        }
    }
    fs::write(&path, &whole[..whole.len() / 2]).unwrap();
    assert!(
        Format::Torch
            .list(&path)
            .unwrap_err()
            .problem
            .contains("truncated")
    );
}

#[test]
fn nesting_has_a_limit_and_a_cycle_ends() {
    let nested = |depth: usize| [&b"\x80\x02N"[..], &vec![0x85; depth], b"."].concat();
    assert!(read_pickle(&nested(64)).is_ok());
    for depth in [65, 100_000] {
        let problem = read_pickle(&nested(depth)).unwrap_err().problem;
        assert!(problem.contains("limit of 64 containers"), "{problem}");
    }
    let list_in_itself = b"\x80\x02]q\x00h\x00a.";
    assert!(read_pickle(list_in_itself).unwrap().tensors.is_empty());
}

#[test]
fn a_distributed_checkpoint_is_read_in_either_format() {
    for format in ["torch_save", "safetensors"] {
        let checkpoint = Checkpoint::open(&data(format)).unwrap();
        let shapes: Vec<_> = checkpoint.shapes().collect();
        assert_eq!(shapes, [("model.b", &[][..]), ("model.w", &[2, 3])]);
        assert!(checkpoint.other_values().eq(["step"]));
        let [file] = checkpoint.files() else {
            panic!("{:?}", checkpoint.files())
        };
        let mut tensors = checkpoint.read(file).unwrap().tensors;
        tensors.sort_by_key(|tensor| tensor.name.clone());
        assert_eq!(bytes(file, &tensors[0]), (-2f32).to_le_bytes());
        assert_eq!(bytes(file, &tensors[1]), MATRIX);
        assert_eq!(tensors[1].offsets, Some(vec![0, 0]));
    }
}

#[test]
fn a_dtype_that_is_unknown_or_narrow_is_listed() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("a.safetensors");
    let header = r#"{"__metadata__": {"ascend_ops": "record", "other": 1},
        "new": {"dtype": "F3", "shape": [8], "data_offsets": [0, 3]},
        "narrow": {"dtype": "F4", "shape": [2], "data_offsets": [3, 4]}}"#;
    safetensors(&path, header, &[1, 2, 3, 4]);
    let contents = Format::Safetensors.list(&path).unwrap();
    let found: Vec<_> = contents
        .tensors
        .iter()
        .map(|t| (&*t.dtype, bytes(&path, t)))
        .collect();
    assert_eq!(found, [("F3", vec![1, 2, 3]), ("F4", vec![4])]);
    assert_eq!(contents.record.as_deref(), Some("record"));
}

#[test]
fn the_index_decides_between_copies() {
    let folder = tempdir().unwrap();
    let at = |name: &str| folder.path().join(name);
    let header = r#"{"v": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]},
        "w": {"dtype": "U8", "shape": [], "data_offsets": [1, 2]}}"#;
    safetensors(&at("a.safetensors"), header, &[1, 2]);
    safetensors(&at("b.safetensors"), header, &[3, 4]);
    safetensors(&at("c.safetensors"), header, &[5, 6]);
    let index = r#"{"weight_map": {"v": "./a.safetensors", "w": "b.safetensors"}}"#;
    fs::write(at("model.safetensors.index.json"), index).unwrap();
    let checkpoint = Checkpoint::open(folder.path()).unwrap();
    let mut found = Vec::new();
    for file in checkpoint.files() {
        for tensor in checkpoint.read(file).unwrap().tensors {
            found.push((bytes(file, &tensor)[0], tensor.name));
        }
    }
    assert_eq!(found, [(1, "v".into()), (4, "w".into())]);
    assert_eq!(checkpoint.left_out(), [at("c.safetensors")]);
}

#[test]
fn a_numbered_series_may_count_from_0_or_1() {
    let absent = |parts: &[u8]| {
        let folder = tempdir().unwrap();
        for part in parts {
            let name = format!("model-{part:05}-of-00003.safetensors");
            fs::write(folder.path().join(name), "").unwrap();
        }
        Checkpoint::open(folder.path()).unwrap().absent_parts()
    };
    for whole in [&[1, 2, 3][..], &[0, 1, 2], &[0, 1, 2, 3]] {
        assert!(absent(whole).is_empty(), "{whole:?}");
    }
    assert_eq!(
        absent(&[1, 2]),
        ["there is no file *-00003-of-00003.safetensors"]
    );
}
