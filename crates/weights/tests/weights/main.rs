//! The weight check, against brute force and planted faults.

mod bad_files;
mod conversion_files;
mod dense;
mod geometry;
mod random_conversions;
mod reports;
mod support;
mod values;
mod verdicts;
