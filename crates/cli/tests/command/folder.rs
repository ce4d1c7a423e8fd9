//! Running the command in a scratch folder. `crates/golden-tests` does so with its own program.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde_json::Value as Json;

/// A scratch folder in which commands run.
pub struct Folder(pub tempfile::TempDir);

/// A finished command.
pub struct Ran {
    pub status: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The command, with arguments that are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(crate::PROGRAM);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let output = self.command(arguments).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Ran {
            status: output.status.code().unwrap(),
            text,
        }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn link(&self, target: &str, name: &str) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Json {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The sorted names in a folder.
    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn write_safetensors(&self, name: &str, tensors: &[(&str, Dtype, &[usize], Vec<u8>)]) {
        let views = tensors.iter().map(|(name, dtype, shape, bytes)| {
            (
                *name,
                TensorView::new(*dtype, shape.to_vec(), bytes).unwrap(),
            )
        });
        self.write(name, safetensors::serialize(views, None).unwrap());
    }

    /// The shape and bytes of a tensor, as the safetensors library reads them.
    pub fn tensor(&self, file: &str, name: &str) -> (Vec<usize>, Vec<u8>) {
        let bytes = self.read(file);
        let file = SafeTensors::deserialize(&bytes).unwrap();
        let view = file.tensor(name).unwrap();
        (view.shape().into(), view.data().into())
    }

    /// `header` is what follows `'descr': ` in NumPy's.
    pub fn write_npy(&self, name: &str, header: &str, data: &[u8]) {
        let header = format!("{{'descr': {header}, }}\n");
        self.write(
            name,
            [
                b"\x93NUMPY\x01\x00",
                &(header.len() as u16).to_le_bytes()[..],
                header.as_bytes(),
                data,
            ]
            .concat(),
        );
    }

    pub fn write_f32(&self, name: &str, shape: &str, values: &[f32]) {
        self.write_npy(
            name,
            &format!("'<f4', 'fortran_order': False, 'shape': {shape}"),
            &f32s(values),
        );
    }
}

impl Ran {
    /// Asserts the exit status, and that each phrase was printed.
    #[track_caller]
    pub fn expect(&self, status: i32, phrases: &[&str]) -> &Self {
        assert_eq!(self.status, status, "{}", self.text);
        for phrase in phrases {
            assert!(
                self.text.contains(phrase),
                "no {phrase:?} in:\n{}",
                self.text
            );
        }
        self
    }
}

pub fn f32s(values: &[f32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}
