//! Geometry of sharded tensors.
