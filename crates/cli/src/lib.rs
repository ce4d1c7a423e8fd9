//! The ascend-ops command.
