//! What entries become. `ascend-ops-import-tests` compiles and runs such specs.

mod files;
mod reasons;
mod variants;

use ascend_ops_import::Import;
use ascend_ops_spec::Error;

fn read(contents: impl AsRef<[u8]>) -> Result<Import, Error> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    Import::read(&file)
}

/// Each entry is a `func`, and what stands inside the braces of its `gen_opapi`.
fn import(entries: &[(&str, &str)]) -> Import {
    let lines = entries
        .iter()
        .map(|(func, gen_opapi)| format!("- {{func: '{func}', gen_opapi: {{{gen_opapi}}}}}\n"));
    read(lines.collect::<String>()).unwrap()
}

fn ids(import: &Import) -> Vec<&str> {
    import.specs.iter().map(|spec| spec.id.as_str()).collect()
}
