//! Geometry of sharded tensors: which rank holds which elements, and where an operator's
//! results land. Nothing here communicates or touches tensor data.
//!
//! ```
//! use ascend_ops_sharding::{Layout, Mesh, Placement, RaggedShard};
//!
//! let mesh = Mesh::new(&[2, 2], &["dp", "tp"])?;
//! let layout = Layout::from_axis_names(&mesh, &[&["dp", "tp"], &[]])?;
//! assert_eq!(layout.placements(), [Placement::Shard(0), Placement::Shard(0)]);
//! assert_eq!(layout.local_shape(&[10, 3], 1)?, [2, 3]);
//!
//! let ragged = RaggedShard::new(&[0], &[1, 3, 0, 1])?;
//! assert_eq!(ragged.slice(&[10, 3], 1)?, 6..24);
//! # Ok::<(), ascend_ops_sharding::Error>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod layout;
mod mesh;
mod placement;
mod ragged;
pub mod rule;

pub use error::{Error, Result};
pub use layout::{Layout, Piece};
pub use mesh::Mesh;
pub use placement::{Placement, Reduction};
pub use ragged::{AllToAllSplits, RaggedShard};
