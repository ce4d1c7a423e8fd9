//! Proves that a sharded model holds the weights of its checkpoint, without gathering anything.
//!
//! [`Conversions`] say how the model's tensors are made from the reference's. They run on
//! positions instead of data, and leave blocks: strided maps from the reference into the model.
//! Each shard is compared with the blocks that reach into it, and coverage is counted both ways.
//!
//! ```no_run
//! use ascend_ops_weights::{Conversions, Verifier};
//!
//! let verifier = Verifier::new("SmolLM2-135M-Instruct", &Conversions::read("fused.yaml")?, 0)?;
//! let report = verifier.verify_files("shards", |_done, _total| {})?;
//! println!("{report}");
//! assert!(report.passed);
//! # Ok::<(), ascend_ops_weights::Error>(())
//! ```

mod compare;
mod conversions;
mod dtype;
mod error;
mod files;
mod findings;
mod geometry;
mod jobs;
mod per_rank;
mod reference;
mod report;
mod saved;
mod verifier;
mod wrappers;

pub use compare::Counts;
pub use conversions::Conversions;
pub use dtype::DType;
pub use error::{Error, Result};
pub use findings::{Findings, Holder};
pub use geometry::{Block, Region, Tiles, box_union_volume, local_block_box, tile_box};
pub use report::{
    Coverage, Difference, Kind, Report, ReportFolder, Summary, TensorReport, Verdict,
};
pub use verifier::{Shard, Verifier};
