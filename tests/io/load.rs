//! Files that other programs wrote.

use std::fs;
use std::path::{Path, PathBuf};

use ascend_ops::io::{self, Reader};
use ascend_ops::{DType, Device, Error, Tensor};
use ascend_ops_emulator::Emulator;
use safetensors::Dtype;
use safetensors::tensor::TensorView;
use tempfile::{TempDir, tempdir};

use crate::{MATRIX, assert_refused, data};

const FIRST: &str = "model-00001-of-00002.safetensors";
const SECOND: &str = "model-00002-of-00002.safetensors";
const INDEX: &str = "model.safetensors.index.json";

/// The files that PyTorch wrote for the tests of `crates/io`.
fn torch_data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("crates/io/tests/io/data")
        .join(name)
}

fn copy_of_model(files: &[&str]) -> TempDir {
    let folder = tempdir().unwrap();
    for file in files {
        fs::copy(data("model").join(file), folder.path().join(file)).unwrap();
    }
    folder
}

#[track_caller]
fn assert_holds(tensor: ascend_ops::Result<Tensor>, dtype: DType, shape: &[usize], values: &[f64]) {
    let tensor = tensor.unwrap();
    assert_eq!((tensor.dtype(), tensor.shape()), (dtype, shape));
    assert_eq!(tensor.to_f64().unwrap(), values);
}

#[test]
fn a_hugging_face_folder_loads_on_every_device() {
    let (emulated, _emulator) = Emulator::builder().open_device("emulator").unwrap();
    let unindexed = copy_of_model(&[FIRST, SECOND]);
    for path in [&data("model"), &data("model").join(INDEX), unindexed.path()] {
        let model = Reader::open(path).unwrap();
        let names: Vec<_> = model.names().collect();
        assert_eq!(names, ["embed.weight", "head.weight", "norm.weight"]);
        for device in [&Device::cpu(), &emulated] {
            let load = |name| model.load(name, device);
            assert_eq!(load("norm.weight").unwrap().device().kind(), device.kind());
            assert_holds(load("embed.weight"), DType::BF16, &[2, 3], &MATRIX);
            assert_holds(load("norm.weight"), DType::F16, &[2], &[0.25, 4.0]);
            let transposed = [1.0, 0.5, -2.0, 0.0, 3.0, 448.0];
            assert_holds(load("head.weight"), DType::F32, &[3, 2], &transposed);
        }
        assert!(model.contains("head.weight") && !model.contains("head"));
        let absent = model.load("head", &Device::cpu());
        assert!(matches!(absent, Err(Error::NoSuchTensor { name, .. }) if name == "head"));
    }
}

#[test]
fn the_index_decides_between_copies_and_an_incomplete_folder_is_refused() {
    let cpu = Device::cpu();
    let folder = copy_of_model(&[FIRST, SECOND, INDEX]);
    let stale = Tensor::zeros(&cpu, DType::F16, &[2]).unwrap();
    io::save(
        folder.path().join("old.safetensors"),
        &[("norm.weight", &stale)],
    )
    .unwrap();
    let norm = Reader::open(&folder).unwrap().load("norm.weight", &cpu);
    assert_holds(norm, DType::F16, &[2], &[0.25, 4.0]);
    fs::remove_file(folder.path().join(INDEX)).unwrap();
    assert_refused(
        Reader::open(&folder),
        "and old.safetensors hold `norm.weight`",
    );

    assert_refused(Reader::open(copy_of_model(&[FIRST, INDEX])), SECOND);
    assert_refused(
        Reader::open(copy_of_model(&[FIRST])),
        "no file *-00002-of-00002",
    );
    assert_refused(Reader::open(copy_of_model(&[])), "no .safetensors file");
    let folder = copy_of_model(&[FIRST, INDEX]);
    fs::write(
        folder.path().join(SECOND),
        "version https://git-lfs.github.com",
    )
    .unwrap();
    assert_refused(Reader::open(&folder), "a Git LFS pointer");
}

#[test]
fn numpy_arrays_load_in_any_order_and_byte_order() {
    let cpu = Device::cpu();
    let single = Reader::open(data("matrix.npy")).unwrap();
    assert_holds(single.load("matrix", &cpu), DType::F32, &[2, 3], &MATRIX);
    for file in ["stored.npz", "deflated.npz"] {
        let arrays = Reader::open(data(file)).unwrap();
        for (name, dtype) in [
            ("plain", DType::F32),
            ("fortran", DType::F32),
            ("big_endian", DType::F64),
            ("both", DType::F16),
            ("bf16", DType::BF16),
        ] {
            assert_holds(arrays.load(name, &cpu), dtype, &[2, 3], &MATRIX);
        }
        assert_holds(arrays.load("scalar", &cpu), DType::I64, &[], &[-7.0]);
        assert_holds(arrays.load("empty", &cpu), DType::I32, &[0, 3], &[]);
        let parts = arrays.load("complex", &cpu).unwrap().to_bytes().unwrap();
        assert_eq!(parts, [1f32.to_le_bytes(), 2f32.to_le_bytes()].concat());

        for dtype in [DType::F8E4M3, DType::F8E5M2] {
            assert_refused(arrays.load(dtype.name(), &cpu), "`load_as`");
            let loaded = arrays.load_as(dtype.name(), &cpu, dtype, &[2, 3]);
            assert_holds(loaded, dtype, &[2, 3], &MATRIX);
        }
        assert_refused(arrays.load("text", &cpu), "`text` is <U2[2]");
        assert_refused(arrays.load("deep", &cpu), "`deep`: rank 9");
    }
}

#[test]
fn views_that_torch_saved_load_contiguous() {
    let cpu = Device::cpu();
    let nested = Reader::open(torch_data("nested.pt")).unwrap();
    let load = |name| nested.load(name, &cpu);
    assert_holds(load("layers.0.weight"), DType::F32, &[2], &[1.0, -2.0]);
    assert_holds(
        load("views.1"),
        DType::I16,
        &[3, 2],
        &[0., 3., 1., 4., 2., 5.],
    );
    assert_holds(load("views.2"), DType::I16, &[2], &[4.0, 5.0]);
    assert_holds(load("views.3"), DType::I16, &[0, 3], &[]);
    assert_refused(load("sparse"), "`sparse` is a sparse tensor");

    let counting = [0., 1., 2., 3., 4., 5.];
    for (path, name) in [("bare.pt", "bare"), ("torch_save", "model.w")] {
        let matrix = Reader::open(torch_data(path)).unwrap().load(name, &cpu);
        assert_holds(matrix, DType::I16, &[2, 3], &counting);
    }
}

#[test]
fn bytes_without_a_dtype_of_ours_load_as_what_the_caller_says() {
    let cpu = Device::cpu();
    let folder = tempdir().unwrap();
    let path = folder.path().join("x.bin");
    fs::write(&path, [0x00, 0x3c, 0x00, 0xc0]).unwrap();
    let raw = Reader::open(&path).unwrap();
    assert_refused(raw.load("x", &cpu), "does not say its dtype and shape");
    let load = |shape| raw.load_as("x", &cpu, DType::F16, shape);
    assert_holds(load(&[2, 1]), DType::F16, &[2, 1], &[1.0, -2.0]);
    assert_refused(load(&[3]), "f16[3] takes 6 bytes, but it has 4");

    let path = folder.path().join("mx.safetensors");
    let scales = TensorView::new(Dtype::F8_E8M0, vec![2], &[127, 130]).unwrap();
    safetensors::serialize_to_file([("scales", scales)], None, &path).unwrap();
    let mx = Reader::open(&path).unwrap();
    assert_refused(mx.load("scales", &cpu), "`scales` is F8_E8M0[2]");
    let bytes = mx.load_as("scales", &cpu, DType::U8, &mx.shape("scales").unwrap());
    assert_holds(bytes, DType::U8, &[2], &[127.0, 130.0]);
}

#[test]
fn a_shard_never_passes_for_its_tensor() {
    let folder = tempdir().unwrap();
    let write = |rank: usize| {
        let path = folder.path().join(format!("shard-0000{rank}.safetensors"));
        let shard = TensorView::new(Dtype::U8, vec![2], &[1, 2]).unwrap();
        let placed = format!(r#"{{"w":{{"saved_offsets":[{}]}}}}"#, 2 * rank);
        let metadata = [("DCP_SHARDING_INFO".into(), placed)].into();
        safetensors::serialize_to_file([("w", shard)], Some(metadata), &path).unwrap();
    };
    for rank in [1, 0] {
        write(rank);
        let loaded = Reader::open(&folder).unwrap().load("w", &Device::cpu());
        assert_refused(loaded, "`w` is saved in shards");
    }
}

#[test]
fn only_the_tensor_that_is_asked_for_is_read() {
    const HUGE: u64 = 1 << 40;
    let folder = tempdir().unwrap();
    let path = folder.path().join("sparse.safetensors");
    let header = format!(
        r#"{{"small":{{"dtype":"U8","shape":[1],"data_offsets":[0,1]}},
            "huge":{{"dtype":"U8","shape":[{HUGE}],"data_offsets":[1,{}]}}}}"#,
        HUGE + 1
    );
    let start = [&header.len().to_le_bytes(), header.as_bytes(), &[9]].concat();
    fs::write(&path, &start).unwrap();
    let file = fs::File::options().write(true).open(&path).unwrap();
    file.set_len(start.len() as u64 + HUGE).unwrap();

    let reader = Reader::open(&path).unwrap();
    assert_holds(
        reader.load("small", &Device::cpu()),
        DType::U8,
        &[1],
        &[9.0],
    );
    let huge = reader.load("huge", &Device::meta()).unwrap();
    assert_eq!(huge.shape(), [HUGE as usize]);
}

#[test]
fn a_reader_outlives_its_files_and_notices_a_truncated_one() {
    let cpu = Device::cpu();
    let folder = copy_of_model(&[FIRST, SECOND, INDEX]);
    let model = Reader::open(&folder).unwrap();
    io::save(folder.path().join(FIRST), &[]).unwrap();
    assert_holds(
        model.load("embed.weight", &cpu),
        DType::BF16,
        &[2, 3],
        &MATRIX,
    );
    fs::write(folder.path().join(SECOND), "").unwrap();
    assert_refused(model.load("norm.weight", &cpu), "it has shrunk");
}

#[test]
fn threads_share_a_reader() {
    let arrays = Reader::open(data("deflated.npz")).unwrap();
    let load_often = |name| {
        for _ in 0..50 {
            assert_holds(
                arrays.load(name, &Device::cpu()),
                DType::F32,
                &[2, 3],
                &MATRIX,
            );
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| load_often("plain"));
        load_often("fortran");
    });
}

#[test]
fn a_truncated_file_is_refused_wherever_it_ends() {
    let folder = tempdir().unwrap();
    for source in [
        data("matrix.npy"),
        data("deflated.npz"),
        data("model").join(SECOND),
    ] {
        let bytes = fs::read(&source).unwrap();
        let path = folder.path().join(source.file_name().unwrap());
        for length in (0..bytes.len()).step_by(7) {
            fs::write(&path, &bytes[..length]).unwrap();
            assert_refused(Reader::open(&path), "truncated");
        }
    }
}
