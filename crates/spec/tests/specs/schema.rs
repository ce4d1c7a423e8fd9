//! The JSON Schema that editors use must say what the generator says.

use std::collections::BTreeSet;
use std::fs;

use ascend_ops_spec::model::DType;
use serde_json::{Value, json};

use crate::in_repository;

/// With the three below, it has every kind of map in the language.
const SPEC: &str = "
format: 2
name: everything
doc: A spec.
functions: {padded: {rust: padded, takes: [int], gives: int}}
args:
  x: {is: 'f32[N]'}
  k: int
  total: mut f32[N]
require: [{that: N > 0, else: empty}]
outputs:
  y:
    is: f32[N]
    compare: exact
    tolerance: {floor: row}
    unwritten: [{on: [A2], from: 1}]
    repeats: {by: k}
    ties: {in: x, axis: 0}
  total: {returned: false}
split_together: [{names: [N, k], parts: k}]
cpu: {function: kernel}
backward: {op: other, gives: {x: grad_x}}
aclnn:
  - name: aclnnEverything
    chips: [A2]
    params: {x: tensor, k: int64, total: tensor, y: {is: tensor}}
    require: [{that: 'true', else: never}]
    workarounds: [{on: [950 before 9.2], when: k > 1, pass: {x: x}}]
samples:
  sizes: [{N: 1, k: 1}]
  modes: {twice: {set: {k: 2}, sizes: [{N: 1}]}}
  refused: [{says: empty}]
";

const ELEMENTWISE: &str = "
name: neg
doc: A spec.
args: {x: 'mut f32[N]'}
reference: {elementwise: each, dtype: f32, scalar_dtype: f32}
";

const FAMILY: &str = "
format: 2
doc: A family.
args: {x: 'f32[...]'}
elementwise: {function: each, promotion: default, forms: {neg: {rust: negative}}}
";

const EMULATED: &str = "
format: 2
doc: A function.
emulate: {aclnnNeg: {params: {x: mut tensor}, reference: -x}}
";

/// Each map of those specs, and the part of the schema that describes it.
pub const MAPS: &[(&str, &str)] = &[
    ("", ""),
    ("/functions/padded", "/definitions/function"),
    ("/args/x", "/definitions/argument/anyOf/1"),
    ("/require/0", "/definitions/rule"),
    ("/outputs/y", "/definitions/output"),
    ("/outputs/y/tolerance", "/definitions/tolerance"),
    ("/outputs/y/unwritten/0", "/definitions/unwritten"),
    ("/outputs/y/repeats", "/definitions/repeats"),
    ("/outputs/y/ties", "/definitions/ties"),
    ("/outputs/total", "/definitions/inPlace"),
    ("/split_together/0", "/definitions/together"),
    ("/cpu", "/definitions/kernel"),
    ("/reference", "/definitions/elementwise"),
    ("/elementwise", "/definitions/family"),
    ("/elementwise/forms/neg", "/definitions/form"),
    ("/emulate/aclnnNeg", "/definitions/emulated"),
    ("/backward", "/definitions/backward"),
    ("/aclnn/0", "/definitions/entry"),
    ("/aclnn/0/params/y", "/definitions/parameter/anyOf/1"),
    ("/aclnn/0/require/0", "/definitions/entryRule"),
    ("/aclnn/0/workarounds/0", "/definitions/workaround"),
    ("/samples", "/definitions/samples"),
    ("/samples/modes/twice", "/definitions/mode"),
    ("/samples/refused/0", "/definitions/refusal"),
];

/// Likewise each choice among words.
const WORDS: &[(&str, &str)] = &[
    (
        "/functions/padded/takes/0",
        "function/properties/takes/items/enum",
    ),
    ("/functions/padded/gives", "function/properties/gives/enum"),
    ("/outputs/y/compare", "compare/enum"),
    (
        "/outputs/y/tolerance/floor",
        "tolerance/properties/floor/enum",
    ),
    ("/outputs/y/unwritten/0/on/0", "chips/items/enum"),
    ("/aclnn/0/chips/0", "chips/items/enum"),
    ("/aclnn/0/params/x", "cType/examples"),
    ("/elementwise/promotion", "family/properties/promotion/enum"),
];

pub fn schema() -> Value {
    serde_json::from_slice(&fs::read(in_repository("op_specs/schema.json")).unwrap()).unwrap()
}

pub fn yaml(text: &str) -> Value {
    serde_saphyr::from_str_with_options(text, serde_saphyr::options! { strict_booleans: true })
        .unwrap()
}

pub fn validator() -> impl Fn(&Value) -> Result<(), String> {
    let mut schemas = boon::Schemas::new();
    let mut compiler = boon::Compiler::new();
    compiler.add_resource("schema.json", schema()).unwrap();
    let index = compiler.compile("schema.json", &mut schemas).unwrap();
    move |spec| {
        schemas
            .validate(spec, index)
            .map_err(|error| format!("{error:#}"))
    }
}

fn changed(pointer: &str, change: impl FnOnce(&mut Value)) -> Value {
    let mut specs = [SPEC, ELEMENTWISE, FAMILY, EMULATED].into_iter().map(yaml);
    let mut spec = specs.find(|spec| spec.pointer(pointer).is_some()).unwrap();
    change(spec.pointer_mut(pointer).unwrap());
    spec
}

/// The words that the generator's error offers in place of `wrong`.
fn offered(spec: &Value) -> BTreeSet<String> {
    let error = ascend_ops_spec::parse_file("spec".as_ref(), &spec.to_string()).unwrap_err();
    let message = error.to_string();
    let message = message.split(" (in the form ").next().unwrap();
    let quoted = message.split('`').skip(1).step_by(2);
    quoted
        .filter(|word| *word != "wrong")
        .map(String::from)
        .collect()
}

fn words(list: &Value) -> BTreeSet<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|word| word.to_string().replace('"', ""))
        .collect()
}

#[test]
fn every_spec_validates() {
    let validate = validator();
    let mut sources = Vec::from([SPEC, ELEMENTWISE, FAMILY, EMULATED].map(String::from));
    for folder in ["op_specs", "tests/language/op_specs"] {
        for spec in ascend_ops_spec::read_folder(&in_repository(folder)).unwrap() {
            // They differ for the form of a family.
            sources.extend([fs::read_to_string(&spec.file).unwrap(), spec.source]);
        }
    }
    for groups in ["op_specs/aten", "crates/emulator/long_tail"] {
        for spec in ascend_ops_spec::read_groups(&in_repository(groups)).unwrap() {
            sources.push(fs::read_to_string(&spec.file).unwrap());
        }
    }
    sources.dedup();
    for source in &sources {
        validate(&yaml(source)).unwrap_or_else(|error| panic!("{error}\n{source}"));
    }
}

#[test]
fn both_know_the_same_keys() {
    let schema = schema();
    let validate = validator();
    for (in_spec, in_schema) in MAPS {
        let spec = changed(in_spec, |map| map["wrong"] = json!(1));
        let keys = schema.pointer(in_schema).unwrap()["properties"]
            .as_object()
            .unwrap();
        assert_eq!(offered(&spec), keys.keys().cloned().collect(), "{in_spec}");
        assert!(validate(&spec).is_err(), "{in_spec}");
    }
    let closed = "\"additionalProperties\":false";
    assert_eq!(schema.to_string().matches(closed).count(), MAPS.len());
}

#[test]
fn the_generator_needs_each_key_that_the_schema_requires() {
    let schema = schema();
    for (in_spec, in_schema) in MAPS {
        for key in schema
            .pointer(in_schema)
            .unwrap()
            .get("required")
            .map(words)
            .unwrap_or_default()
        {
            let spec = changed(in_spec, |map| {
                drop(map.as_object_mut().unwrap().remove(&key))
            });
            assert_eq!(offered(&spec), [key].into(), "{in_spec}");
        }
    }
}

#[test]
fn both_need_the_keys_that_only_a_family_leaves_out() {
    let validate = validator();
    for (in_spec, keys) in [
        ("", &["name"][..]),
        ("/aclnn/0", &["name", "params"]),
        ("/samples", &["sizes", "modes"]),
    ] {
        let spec = changed(in_spec, |map| {
            let map = map.as_object_mut().unwrap();
            map.retain(|key, _| !keys.contains(&key.as_str()));
        });
        assert!(validate(&spec).is_err(), "{in_spec}");
        assert!(ascend_ops_spec::parse_file("spec".as_ref(), &spec.to_string()).is_err());
    }
}

#[test]
fn both_know_the_same_words() {
    let definitions = &schema()["definitions"];
    for (in_spec, in_schema) in WORDS {
        let listed = words(definitions.pointer(&format!("/{in_schema}")).unwrap());
        assert_eq!(
            offered(&changed(in_spec, |word| *word = json!("wrong"))),
            listed
        );
    }
    let dtypes = DType::ALL.iter().map(|dtype| dtype.name().to_owned());
    assert_eq!(
        words(&definitions["dtypes"]["items"]["examples"]),
        dtypes.collect()
    );
}
