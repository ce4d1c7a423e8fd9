//! A decoder for Llama, Qwen3 and Qwen3-MoE models, on the public API of `ascend-ops`.
//!
//! ```
//! use ascend_ops_generate::{Engine, Limits, Model, Precision, Sampling};
//!
//! let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/models/qwen3");
//! let device = ascend_ops::Device::cpu(); // or Device::npu(0)?
//! let model = Model::load(folder, &device, Precision::default())?;
//! let mut engine = Engine::new(model, Limits::new(2, 100), Sampling::default())?;
//! engine.submit(vec![5, 6, 7], 20)?;
//! engine.submit(vec![8], 20)?;
//! while let Some(report) = engine.step()? {
//!     for token in report.tokens {
//!         println!("request {} goes on with {}", token.request, token.id);
//!     }
//! }
//! # Ok::<(), anyhow::Error>(())
//! ```
#![forbid(unsafe_code)]

mod batch;
mod config;
mod engine;
mod follower;
mod limits;
mod linear;
mod model;
mod quantize;
mod rotary;
mod runner;
mod sampling;
mod scheduler;
mod split;
mod step;
mod weights;

pub use config::Config;
pub use engine::{Engine, Report};
pub use limits::Limits;
pub use model::Model;
pub use quantize::Quantization;
pub use runner::{Output, Runner};
pub use sampling::Sampling;
pub use scheduler::{Scheduler, Token};
pub use step::Step;
pub use weights::Precision;
