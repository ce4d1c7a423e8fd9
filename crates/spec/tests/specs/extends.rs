//! A spec or an entry point that extends another.

use crate::schema::yaml;
use crate::{assert_located, read};

const BASE: &str = "
format: 2
name: scale
doc: Multiplies by `gain`.
args: {x: 'f32[N]', gain: float}
keywords: {gain_limit: float = 8.0}
let: {size: gain * gain}
require: [{that: gain <= gain_limit, else: 'too much `gain`: {gain}'}]
outputs: {y: 'f32[N]'}
split: [N]
aclnn:
  - {name: aclnnScale, chips: [A2], params: {x: tensor, gain: double, y: tensor}}
  - {name: aclnnScaleV2, extends: aclnnScale, params: {gain: same, gain_limit: double}}
";

#[test]
fn it_stands_for_the_spec_that_says_everything() {
    let short = "
extends: base.yaml
renames: {gain: factor}
name: shift
args: {x: same, offset: float}
keywords: {gain_limit: same, factor: same}
let: {reach: size + offset}
require: [{that: reach > 0, else: too short}]
split:
aclnn: [{extends: aclnnScaleV2, chips: [950], params: {x: same, offset: double, factor: float, gain_limit: null}}]
";
    let whole = "
format: 2
name: shift
doc: Multiplies by `factor`.
args: {x: 'f32[N]', offset: float}
keywords: {gain_limit: float = 8.0, factor: float}
let: {size: factor * factor, reach: size + offset}
require: [{that: factor <= gain_limit, else: 'too much `factor`: {factor}'}, {that: reach > 0, else: too short}]
outputs: {y: 'f32[N]'}
aclnn:
  - name: aclnnScaleV2
    chips: [950]
    params: {x: tensor, offset: double, factor: float, y: tensor}
";
    // Two prototypes of one name cannot be read as one folder.
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("base.yaml"), BASE).unwrap();
    let spec = ascend_ops_spec::parse(&folder.path().join("shift.yaml"), short).unwrap();
    assert_eq!(yaml(&spec.source), yaml(whole));
    let params = spec.entries[0].scope.params.iter();
    let names: Vec<_> = params.map(|param| param.name.as_str()).collect();
    assert_eq!(names, ["x", "offset", "factor", "y"]);
}

#[test]
fn mistakes_are_located() {
    assert_located(
        BASE,
        &[
            (
                "extends: aclnnScale",
                "extends: ^aclnnScaleV2",
                "expected `aclnnScale`",
            ),
            (
                "gain_limit: double",
                "gain_limit: ^same",
                "has no `gain_limit`",
            ),
            ("split:", "renames: ^{x: z}\nsplit:", "only with `extends`"),
            ("split:", "extends: ^absent.yaml\nsplit:", "cannot be read"),
            (
                "split:",
                "extends: ^../scale.yaml\nsplit:",
                "not just the name",
            ),
            (
                "split:",
                "extends: ^scale.yaml\nsplit:",
                "has the key `extends`",
            ),
        ],
    );
}

#[test]
fn a_mistake_in_what_is_inherited_points_at_the_files_name() {
    let short = "name: shift\nextends: base.yaml\nkeywords: {}";
    let files = [
        ("base.yaml", BASE.as_bytes()),
        ("shift.yaml", short.as_bytes()),
    ];
    let message = read(&files).unwrap_err().to_string();
    assert!(
        message.contains("shift.yaml:2:") && message.contains("gain_limit"),
        "{message}"
    );
}
