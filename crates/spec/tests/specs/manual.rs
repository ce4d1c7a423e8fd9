//! The manual's examples are valid, and it shows every key and function.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use ascend_ops_spec::model::Spec;
use ascend_ops_spec::{link, parse, parse_file};
use serde_json::Value;

use crate::in_repository;
use crate::schema::{schema, validator, yaml};

const PAGES: [&str; 4] = [
    "specs.md",
    "spec-entry-points.md",
    "spec-families.md",
    "spec-python.md",
];

fn manual() -> String {
    let read = |page| fs::read_to_string(in_repository("docs").join(page)).unwrap();
    PAGES.map(read).concat()
}

fn examples(manual: &str) -> impl Iterator<Item = &str> {
    let blocks = manual.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix("yaml\n"))
}

/// Adds where the part of the schema at `pointer` describes a key that `value` has, at any depth.
fn add_keys(schema: &Value, pointer: &str, value: &Value, keys: &mut BTreeSet<String>) {
    let Some(part) = schema.pointer(pointer) else {
        return;
    };
    if let Some(target) = part["$ref"].as_str() {
        add_keys(schema, target.trim_start_matches('#'), value, keys);
    }
    for choices in ["anyOf", "allOf"] {
        for index in 0..part[choices].as_array().map_or(0, Vec::len) {
            add_keys(schema, &format!("{pointer}/{choices}/{index}"), value, keys);
        }
    }
    for item in value.as_array().into_iter().flatten() {
        add_keys(schema, &format!("{pointer}/items"), item, keys);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        let own = format!("{pointer}/properties/{key}");
        let others = format!("{pointer}/additionalProperties");
        add_keys(schema, &own, inner, keys);
        add_keys(schema, &others, inner, keys);
        keys.insert(own);
    }
}

/// The specs of `examples`, which may refer to each other.
fn checked<'a>(examples: impl Iterator<Item = &'a str>) -> Vec<Spec> {
    let validate = validator();
    let mut specs = Vec::new();
    for example in examples {
        validate(&yaml(example)).unwrap_or_else(|error| panic!("{error}\n{example}"));
        let parsed = parse_file(&in_repository("op_specs/example"), example);
        specs.extend(parsed.unwrap_or_else(|error| panic!("{error}\n{example}")));
    }
    link(&mut specs).unwrap();
    specs
}

#[test]
fn each_example_is_a_valid_spec() {
    assert_eq!(checked(examples(&manual()))[0].module, "scale_rows");
}

#[test]
fn the_examples_of_each_release_are_still_valid() {
    let entries = |folder| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let releases = entries(in_repository("tests/compatibility/releases"));
    // The first release recorded none: `own-crate` has its keys.
    let releases: Vec<_> = releases.filter(|path| !path.ends_with("0.1.0")).collect();
    assert!(!releases.is_empty());
    for release in releases {
        let read = |file| fs::read_to_string(file).unwrap();
        let examples: BTreeSet<_> = entries(release.join("manual")).map(read).collect();
        let specs = checked(examples.iter().map(String::as_str));
        assert!(specs.iter().any(|spec| spec.module == "scale_rows"));
    }
}

#[test]
fn each_key_is_in_an_example() {
    let schema = schema();
    let mut shown = BTreeSet::new();
    for example in examples(&manual()) {
        add_keys(&schema, "", &yaml(example), &mut shown);
    }
    let mut missing = Vec::new();
    for (_, map) in crate::schema::MAPS {
        let keys = schema.pointer(map).unwrap()["properties"].as_object();
        let keys = keys.unwrap().keys();
        let keys = keys.map(|key| format!("{map}/properties/{key}"));
        missing.extend(keys.filter(|key| !shown.contains(key)));
    }
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn each_function_is_named() {
    let spec = "{name: f, doc: f, args: {x: 'mut f32[unknown()]'}}";
    let error = parse(Path::new("f"), spec).unwrap_err().to_string();
    let quoted = error.split('`').skip(1).step_by(2);
    let functions: Vec<_> = quoted.filter(|name| *name != "unknown").collect();
    assert!(functions.contains(&"rank"), "{error}");
    let manual = manual();
    for name in functions {
        let is_named = |end| manual.contains(&format!("`{name}{end}"));
        assert!(is_named('`') || is_named('('), "{name}");
    }
}
