//! Checks what specs say about one another.

use std::collections::BTreeMap;

use super::backward;
use crate::Error;
use crate::model::Spec;

/// Checks `specs` as one set, and resolves each `backward` among them.
pub fn link(specs: &mut [Spec]) -> Result<(), Error> {
    ensure_distinct_names(specs)?;
    ensure_one_prototype(specs)?;
    for index in 0..specs.len() {
        let spec = &specs[index];
        if let Some(written) = &spec.backward {
            let linked = backward::link(written, spec, specs);
            specs[index].backward = Some(linked.map_err(|fault| fault.in_file(&spec.file))?);
        }
    }
    Ok(())
}

fn ensure_distinct_names(specs: &[Spec]) -> Result<(), Error> {
    let mut taken = BTreeMap::new();
    for spec in specs {
        for name in [
            format!("operator `{}`", spec.id()),
            format!("Rust module `{}`", spec.module),
        ] {
            if let Some(other) = taken.insert(name.clone(), &spec.file) {
                let message = format!(
                    "expected a new name, but {} has the {name} too",
                    other.display()
                );
                return Err(spec.name_at.fault(message).in_file(&spec.file));
            }
        }
    }
    Ok(())
}

/// Entry points of one name are one C function, whichever operators they serve.
fn ensure_one_prototype(specs: &[Spec]) -> Result<(), Error> {
    let mut first = BTreeMap::new();
    for spec in specs {
        for entry in &spec.entries {
            let ctypes: Vec<_> = entry.bindings.iter().map(|binding| binding.ctype).collect();
            let (other, expected) = first.entry(&entry.name).or_insert((spec, ctypes.clone()));
            if *expected != ctypes && spec.format > 1 {
                let message = format!(
                    "expected `{}` to have the C types that {} first gives it",
                    entry.name,
                    other.file.display()
                );
                return Err(spec.name_at.fault(message).in_file(&spec.file));
            }
        }
    }
    Ok(())
}
