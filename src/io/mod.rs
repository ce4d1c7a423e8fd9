//! Loading and saving tensors: safetensors, NumPy's and PyTorch's files, raw bytes, and Hugging Face
//! folders. It needs the Cargo feature `io`.
//!
//! ```
//! use ascend_ops::io::{self, Reader};
//! use ascend_ops::{DType, Device, Tensor};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let path = folder.path().join("model.safetensors");
//! let device = Device::cpu();
//! let weight = Tensor::from_f64(&device, DType::BF16, &[2], &[0.5, -2.0])?;
//! io::save(&path, &[("norm.weight", &weight)])?;
//!
//! let model = Reader::open(&path)?;
//! assert_eq!(model.dtype("norm.weight")?, DType::BF16);
//! assert_eq!(model.load("norm.weight", &device)?.to_f64()?, [0.5, -2.0]);
//! # Ok::<(), ascend_ops::Error>(())
//! ```

mod reader;
mod save;

pub use reader::Reader;
pub use save::save;
