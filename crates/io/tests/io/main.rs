//! Tests of reading and writing files.

mod input;
mod output;
