//! Generates wrappers from `entries.yaml`, or from the specs in the folder `IMPORTED_SPECS`.

use std::path::PathBuf;
use std::{env, fs};

use ascend_ops_codegen::Specs;
use ascend_ops_import::Import;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=IMPORTED_SPECS");
    if let Some(folder) = env::var_os("IMPORTED_SPECS") {
        return Ok(Specs::read(folder)?.generate()?);
    }
    println!("cargo::rerun-if-changed=entries.yaml");
    let import = Import::read("entries.yaml")?;
    assert_eq!(import.skipped, []);
    let folder = PathBuf::from(env::var("OUT_DIR")?).join("specs");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir(&folder)?;
    for spec in import.specs {
        let file = folder.join(spec.file_name);
        fs::write(&file, spec.text)?;
        // Cargo watches the folder, and would take what this run wrote for a change.
        fs::File::open(file)?.set_modified(std::time::UNIX_EPOCH)?;
    }
    fs::File::open(&folder)?.set_modified(std::time::UNIX_EPOCH)?;
    Ok(Specs::read(folder)?.generate()?)
}
