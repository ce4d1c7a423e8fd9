//! What is saved, as other readers see it.

use std::fs;
use std::io::Read;

use ascend_ops::io::{self, Reader};
use ascend_ops::{DType, Device, Error, Tensor};
use ascend_ops_emulator::Emulator;
use safetensors::{Dtype, SafeTensors};
use tempfile::tempdir;

use crate::{MATRIX, assert_refused, data};

fn matrix(device: &Device, dtype: DType) -> Tensor {
    Tensor::from_f64(device, dtype, &[2, 3], &MATRIX).unwrap()
}

#[test]
fn the_safetensors_crate_reads_views_from_any_device() {
    let (emulated, _emulator) = Emulator::builder().open_device("emulator").unwrap();
    let folder = tempdir().unwrap();
    let path = folder.path().join("out.safetensors");
    let flags = Tensor::from_f64(&Device::cpu(), DType::Bool, &[3], &[1.0, 0.0, 1.0]).unwrap();
    let transposed = matrix(&emulated, DType::F32).transpose(0, 1).unwrap();
    io::save(&path, &[("flags", &flags), ("a/b c", &transposed)]).unwrap();

    let bytes = fs::read(&path).unwrap();
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let flags = file.tensor("flags").unwrap();
    assert_eq!((flags.dtype(), flags.data()), (Dtype::BOOL, &[1, 0, 1][..]));
    let found = file.tensor("a/b c").unwrap();
    let expected = [1f32, 0.5, -2.0, 0.0, 3.0, 448.0].map(f32::to_le_bytes);
    assert_eq!((found.dtype(), found.shape()), (Dtype::F32, &[3, 2][..]));
    assert_eq!(found.data(), expected.as_flattened());
    assert_eq!(
        (found.data().as_ptr().addr() - bytes.as_ptr().addr()) % 4,
        0
    );
}

#[test]
fn numpys_formats_and_raw_files_hold_what_numpy_writes() {
    let by_numpy = fs::read(data("matrix.npy")).unwrap();
    let folder = tempdir().unwrap();
    let saved = |file: &str| {
        let path = folder.path().join(file);
        io::save(&path, &[("m", &matrix(&Device::cpu(), DType::F32))]).unwrap();
        fs::read(path).unwrap()
    };
    assert_eq!(saved("m.NPY"), by_numpy);
    assert_eq!(saved("m.bin"), by_numpy[128..]);
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(saved("m.npz"))).unwrap();
    let mut member = Vec::new();
    archive
        .by_name("m.npy")
        .unwrap()
        .read_to_end(&mut member)
        .unwrap();
    assert_eq!(member, by_numpy);
}

#[test]
fn every_dtype_comes_back_or_is_refused_by_name() {
    let cpu = Device::cpu();
    let folder = tempdir().unwrap();
    for extension in ["safetensors", "npz", "npy", "bin"] {
        let path = folder.path().join("x").with_extension(extension);
        for &dtype in DType::ALL {
            let bytes = Vec::from_iter((0..dtype.bytes_for(6)).map(|at| at as u8));
            let tensor = Tensor::from_bytes(&cpu, dtype, &[3, 2], &bytes).unwrap();
            let saved = io::save(&path, &[("x", &tensor)]);
            let loaded = match (extension, dtype) {
                ("npz" | "npy", DType::Int4) | ("safetensors", DType::Int4 | DType::Complex128) => {
                    assert_refused(saved, dtype.name());
                    continue;
                }
                ("bin", _) | ("npz" | "npy", DType::F8E4M3 | DType::F8E5M2) => Reader::open(&path)
                    .unwrap()
                    .load_as("x", &cpu, dtype, &[3, 2]),
                _ => Reader::open(&path).unwrap().load("x", &cpu),
            };
            let loaded = loaded.unwrap();
            assert_eq!((loaded.dtype(), loaded.shape()), (dtype, &[3, 2][..]));
            assert_eq!(loaded.to_bytes().unwrap(), bytes, "{dtype} in .{extension}");
        }
    }
}

#[test]
fn a_save_that_fails_leaves_the_old_file_and_nothing_else() {
    let good = &matrix(&Device::cpu(), DType::F32);
    let no_data = &matrix(&Device::meta(), DType::F32);
    for (file, tensors, phrase) in [
        (
            "x.safetensors",
            &[("a", good), ("b", no_data)][..],
            "no data",
        ),
        ("x.npz", &[("a", good), ("b", no_data)], "no data"),
        (
            "x.npz",
            &[("a", good), ("a", good)],
            "two tensors are named `a`",
        ),
        (
            "x.safetensors",
            &[("__metadata__", good)],
            "reserves the name",
        ),
        ("x.npy", &[("a", good), ("b", good)], "there are 2"),
        ("x.pt", &[("a", good)], "only read"),
        ("x.h5", &[("a", good)], "name a .safetensors"),
    ] {
        let folder = tempdir().unwrap();
        let path = folder.path().join(file);
        fs::write(&path, "old").unwrap();
        let saved = io::save(&path, tensors);
        assert!(matches!(&saved, Err(Error::Write { path: named, .. }) if *named == path));
        assert_refused(saved, phrase);
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
