//! The check against C headers, with small ones written here in the style of CANN's.

use std::fs;
use std::path::PathBuf;

use ascend_ops_codegen::headers::{self, Report, Verdict};
use ascend_ops_codegen::{Error, Specs};
use tempfile::TempDir;

const SPEC: &str = "
format: 1
name: scale
doc: Multiplies by a factor.
args:
  x: f32[*rows]
  factor: float = 1.0
outputs:
  y: f32[*rows]
aclnn:
  - name: aclnnScale
    chips: [A2]
    params:
      x: f32[*rows]
      factor: double
      y: f32[*rows]
";

const OURS: &str = "
#include <stddef.h>
#include <stdint.h>
typedef int32_t aclError;
static const aclError ACL_ERROR_FULL = 7;
static const int32_t ACL_KIND_NONE = -1;
aclError aclFill(void *target, size_t count, int32_t kind);
";

const THEIR_RUNTIME: &str = r#"
#define ACL_ERROR_FULL 7
typedef enum aclKindTag { ACL_KIND_NONE = -1, ACL_KIND_SOME } aclKind;
typedef void *aclrtStream;
extern "C" int aclFill(const void *target, unsigned long count, aclKind kind);
"#;

const THEIR_OPERATOR: &str = r#"
#include <cstdint>
#include "acl/acl_base.h"
struct aclTensor;
struct aclOpExecutor;
extern "C" {
int32_t aclnnScaleGetWorkspaceSize(const aclTensor *x, double factor, aclTensor *y, uint64_t *size, aclOpExecutor **executor);
int32_t aclnnScale(void *workspace, uint64_t size, aclOpExecutor *executor, const aclrtStream stream);
}
"#;

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("specs/scale.yaml", SPEC);
        project.write("ours.h", OURS);
        project.write("cann/acl/acl_base.h", THEIR_RUNTIME);
        project.write("cann/aclnnop/aclnn_scale.h", THEIR_OPERATOR);
        project
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    fn plant(&self, relative: &str, right: &str, wrong: &str) {
        let text = fs::read_to_string(self.path(relative)).unwrap();
        assert!(text.contains(right), "{right}");
        self.write(relative, &text.replace(right, wrong));
    }

    fn compare(&self, folders: &[&str]) -> Result<Report, Error> {
        let folders: Vec<_> = folders.iter().map(|folder| self.path(folder)).collect();
        let specs = Specs::read(self.path("specs"))?;
        headers::compare(Some(&specs), Some(&self.path("ours.h")), &folders)
    }

    fn failure(&self, folders: &[&str]) -> String {
        self.compare(folders)
            .and_then(|report| report.passed())
            .unwrap_err()
            .to_string()
    }
}

#[test]
fn const_typedefs_and_enums_make_no_difference() {
    let report = Project::new().compare(&["cann"]).unwrap();
    report.passed().unwrap();
    let expected = "\
        confirmed  aclFill  (acl_base.h)\n\
        confirmed  aclnnScale  (aclnn_scale.h)\n\
        confirmed  aclnnScaleGetWorkspaceSize  (aclnn_scale.h)\n\
        functions: 3 confirmed, 0 different, 0 absent\n\
        constants: 2 confirmed, 0 different, 0 absent\n";
    assert_eq!(report.to_string(), expected);
}

#[test]
fn a_planted_mistake_fails_and_is_named() {
    let phase_one = "aclnnScaleGetWorkspaceSize";
    let mistakes = [
        (
            "specs/scale.yaml",
            "factor: double",
            "factor: float",
            phase_one,
        ),
        (
            "specs/scale.yaml",
            "      factor: double\n      y: f32[*rows]\n",
            "      y: f32[*rows]\n      factor: double\n",
            phase_one,
        ),
        (
            "cann/aclnnop/aclnn_scale.h",
            "const aclTensor *x",
            "const struct aclTensorList *x",
            phase_one,
        ),
        ("ours.h", "size_t count", "uint32_t count", "aclFill"),
        ("ours.h", "int32_t kind", "int64_t kind", "aclFill"),
        ("ours.h", ", int32_t kind", "", "aclFill"),
        ("ours.h", "void *target", "void **target", "aclFill"),
        ("ours.h", "aclError aclFill", "void aclFill", "aclFill"),
        ("ours.h", "FULL = 7", "FULL = 8", "ACL_ERROR_FULL"),
        ("ours.h", "NONE = -1", "NONE = 1", "ACL_KIND_NONE"),
    ];
    for (file, right, wrong, name) in mistakes {
        let project = Project::new();
        project.plant(file, right, wrong);
        let failure = project.failure(&["cann"]);
        assert!(
            failure.contains(&format!("different  {name}  ")),
            "{wrong}: {failure}"
        );
        assert_eq!(failure.matches("different  ").count(), 1, "{failure}");
    }
}

#[test]
fn an_absent_function_passes_unless_all_are() {
    let project = Project::new();
    project.write("cann/aclnnop/aclnn_scale.h", "// aclnnScale has moved.");
    let report = project.compare(&["cann"]).unwrap();
    assert!(
        report
            .functions
            .contains(&("aclnnScale".into(), Verdict::Absent))
    );
    report.passed().unwrap();
    assert!(project.failure(&["specs"]).contains("no header confirms"));
    assert!(project.failure(&["cann", "misspelt"]).contains("misspelt"));
}

#[test]
fn a_function_with_cpp_linkage_confirms_nothing() {
    let project = Project::new();
    project.plant("cann/acl/acl_base.h", r#"extern "C" "#, "");
    let report = project.compare(&["cann"]).unwrap();
    assert!(
        report
            .functions
            .contains(&("aclFill".into(), Verdict::Absent))
    );
}

#[test]
fn a_header_that_cannot_be_read_is_an_error() {
    let project = Project::new();
    project.plant("cann/aclnnop/aclnn_scale.h", "<cstdint>", "<gone.h>");
    let failure = project.failure(&["cann"]);
    assert!(
        failure.contains("aclnn_scale.h") && failure.contains("gone.h"),
        "{failure}"
    );
}

#[test]
fn the_earliest_folder_counts_as_a_custom_package_would() {
    let project = Project::new();
    project.write(
        "custom/aclnn_scale.h",
        &THEIR_OPERATOR.replace("double", "float"),
    );
    project
        .compare(&["cann", "custom"])
        .unwrap()
        .passed()
        .unwrap();
    assert!(
        project
            .failure(&["custom", "cann"])
            .contains("custom/aclnn_scale.h")
    );
}

#[test]
fn stale_bindings_fail_with_the_fix() {
    let project = Project::new();
    let [header, committed, fresh] =
        ["ours.h", "bindings.rs", "fresh.rs"].map(|file| project.path(file));
    project.write("bindings.rs", &headers::runtime_bindings(&header).unwrap());
    headers::check_drift(&header, &committed, &fresh).unwrap();

    project.plant("ours.h", "size_t count", "uint8_t count");
    let failure = headers::check_drift(&header, &committed, &fresh)
        .unwrap_err()
        .to_string();
    assert!(
        failure.contains("cp '") && fs::read_to_string(&fresh).unwrap().contains("count: u8"),
        "{failure}"
    );
    headers::check_drift(&header, &fresh, &fresh).unwrap();
}

#[test]
fn two_parameters_of_one_type_that_trade_places_are_named() {
    let project = Project::new();
    let spec = "specs/scale.yaml";
    project.plant(
        spec,
        "  factor: float = 1.0",
        "  factor: float = 1.0\n  sin: f32[*rows]? = none\n  cos: f32[*rows]? = none",
    );
    project.plant(
        "cann/aclnnop/aclnn_scale.h",
        "double factor, aclTensor *y",
        "double factor, aclTensor *cosOptional, aclTensor *sinOptional, aclTensor *out",
    );
    project.plant(
        spec,
        "factor: double\n",
        "factor: double\n      cos: tensor?\n      sin: tensor?\n",
    );
    project.compare(&["cann"]).unwrap().passed().unwrap();

    project.plant(
        spec,
        "cos: tensor?\n      sin: tensor?",
        "sin: tensor?\n      cos: tensor?",
    );
    let failure = project.failure(&["cann"]);
    for side in [
        "aclTensor* sin, aclTensor* cos",
        "aclTensor* cosOptional, aclTensor* sinOptional",
    ] {
        assert!(failure.contains(side), "{failure}");
    }
}

#[test]
fn a_swap_fails_whichever_header_of_a_folder_shows_it() {
    for swapped in ["cann/aclnnop/aclnn_a.h", "cann/aclnnop/aclnn_z.h"] {
        let project = Project::new();
        project.write(swapped, THEIR_OPERATOR);
        project.plant(swapped, "*x, double", "*y, double");
        project.plant(swapped, "*y, uint64_t", "*x, uint64_t");
        let failure = project.failure(&["cann"]);
        assert!(failure.contains(swapped), "{failure}");
    }
}

#[test]
fn other_names_pass_with_a_note() {
    for (theirs, note) in [
        (
            "*self, double factor, aclTensor *yOut",
            "`x` is `self` there",
        ),
        (
            "*self, double factor, aclTensor *x",
            "CHECK THE ORDER: `x` is parameter 1 here and 3 there; `y` is `x` there",
        ),
        // Had these traded places, the types would differ.
        (
            "*factor, double x, aclTensor *y",
            "`x` is `factor` there; `factor` is `x` there",
        ),
    ] {
        let project = Project::new();
        let ours = "*x, double factor, aclTensor *y";
        project.plant("cann/aclnnop/aclnn_scale.h", ours, theirs);
        let report = project.compare(&["cann"]).unwrap();
        report.passed().unwrap();
        let line = format!("confirmed  aclnnScaleGetWorkspaceSize  (aclnn_scale.h; {note})\n");
        assert!(report.to_string().contains(&line), "{report}");
    }
}
