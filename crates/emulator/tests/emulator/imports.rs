//! Imports run one way: between the crate's modules, and between the files of each folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// For each module of a folder, the others that it names.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// The first name of each path that starts with `prefix`.
fn names_after(prefix: &str, source: &str) -> BTreeSet<String> {
    let lines = source.lines().filter(|line| !line.trim().starts_with("//"));
    // A macro's `$crate` is expanded elsewhere.
    let code = lines.collect::<String>().replace("$crate", "");
    let first_name = |path: &str| {
        let is_in_name = |letter: &char| letter.is_alphanumeric() || *letter == '_';
        path.trim().chars().take_while(is_in_name).collect()
    };
    let mut names = BTreeSet::new();
    for path in code.split(prefix).skip(1) {
        match path.strip_prefix('{').and_then(|rest| rest.split_once(';')) {
            Some((group, _)) => names.extend(group.split(',').map(first_name)),
            None => names.extend([first_name(path)]),
        }
    }
    names
}

fn source(module: &Path) -> String {
    match fs::read_dir(module) {
        Ok(files) => files.map(|file| source(&file.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(module).unwrap(),
    }
}

/// The modules that are in a circle, or import one that is.
fn tangled(mut imports: Imports) -> Imports {
    loop {
        let left = imports.clone();
        imports.retain(|own, names| {
            names
                .iter()
                .any(|name| name != own && left.contains_key(name))
        });
        if imports.len() == left.len() {
            return imports;
        }
    }
}

/// `prefix` is how the modules of `folder` name each other.
fn check(folder: &Path, prefix: &str) {
    let mut imports = Imports::new();
    for file in fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" || module == "mod" {
            continue;
        }
        if path.is_dir() {
            check(&path, "super::");
        }
        let names = names_after(prefix, &source(&path));
        if let Some(item) = names
            .iter()
            .find(|name| name.starts_with(char::is_uppercase))
        {
            panic!(
                "{path:?} must import {item} from its module, since a re-export can hide a circle"
            );
        }
        imports.insert(module.into(), names);
    }
    assert_eq!(tangled(imports), Imports::new(), "a circle in {folder:?}");
}

#[test]
fn no_modules_import_each_other() {
    check(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        "crate::",
    );
}

#[test]
fn a_circle_is_found() {
    let sources = [
        ("a", "use crate::{b, leaf};"),
        ("b", "fn f() { crate::c::g() }"),
        ("c", "use crate::a::A;"),
        (
            "leaf",
            "// crate::a\nmacro_rules! m { () => { $crate::a } }",
        ),
    ];
    let imports = sources.map(|(module, code)| (module.into(), names_after("crate::", code)));
    assert!(tangled(imports.into()).keys().eq(["a", "b", "c"]));
}
