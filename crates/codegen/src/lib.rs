//! Turns operator specs into bindings, checks and wrappers.
