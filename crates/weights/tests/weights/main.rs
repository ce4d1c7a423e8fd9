//! The weight check, against brute force and planted faults.

mod bad_files;
mod conversion_files;
mod dense;
mod geometry;
mod names;
mod per_rank;
mod random_conversions;
mod reports;
mod support;
mod values;
mod verdicts;
