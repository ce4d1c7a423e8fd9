//! Generates the modules `ops` and `aten` from `op_specs`. Under the feature `bindgen`, it also checks the
//! runtime's committed bindings, and every signature against CANN's headers.

use std::path::Path;

fn main() -> Result<(), ascend_ops_codegen::Error> {
    let runtime = (
        Path::new("src/sys/cann.h"),
        Path::new("src/sys/bindings.rs"),
    );
    let specs = ascend_ops_codegen::Specs::read("op_specs")?.with_core_operators()?;
    specs.generate_with_runtime(Some(runtime))
}
