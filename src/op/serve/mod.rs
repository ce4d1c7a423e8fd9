//! An entry point seen from the other side, for whatever stands in for CANN.

mod conversion;
mod first_phase;
mod recover;
mod second_phase;
