//! Cases, comparisons and golden files of operators with lists, modes, ties and unwritten parts.

mod cases;
mod comparison;
