//! Generates the `ops` module from `op_specs`. Under the feature `bindgen`, it also checks the
//! runtime's committed bindings, and every signature against CANN's headers.

use std::path::Path;

fn main() -> Result<(), ascend_ops_codegen::Error> {
    let runtime = (
        Path::new("src/sys/cann.h"),
        Path::new("src/sys/bindings.rs"),
    );
    ascend_ops_codegen::Specs::read("op_specs")?.generate_with_runtime(Some(runtime))
}
