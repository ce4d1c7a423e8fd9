//! Sample cases, tolerances and comparison against the reference.
