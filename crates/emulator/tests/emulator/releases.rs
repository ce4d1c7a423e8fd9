//! What differs between releases. The expected values are from each one's headers and sources.

use std::ffi::CStr;

use ascend_ops_emulator::Release::{self, V8_1, V8_5, V9_0, V9_1, V9_2};
use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

fn text(bytes: &[u8]) -> &str {
    CStr::from_bytes_until_nul(bytes).unwrap().to_str().unwrap()
}

#[test]
fn a_release_is_named_by_its_first_two_numbers() {
    for (typed, release) in [
        ("8.1.RC1", V8_1),
        ("8.5", V8_5),
        (" 9.0.0 ", V9_0),
        ("9.1", V9_1),
        ("9.2.1", V9_2),
    ] {
        assert_eq!(typed.parse::<Release>().unwrap(), release);
    }
    for unknown in ["9", "9.10", "8.3", ""] {
        assert!(unknown.parse::<Release>().is_err(), "{unknown}");
    }
    assert_eq!(Release::default(), V9_2);
}

#[test]
fn each_release_reports_its_versions() {
    for (release, name, interface, number) in [
        (V8_1, "8.1.RC1", 13, None),
        (V8_5, "8.5.0", 16, Some(80_500_000)),
        (V9_0, "9.0.0", 17, Some(90_000_000)),
        (V9_1, "9.1.0", 17, Some(90_100_000)),
        (V9_2, "9.2.0", 17, Some(90_200_000)),
    ] {
        let rig = Rig::fresh(Emulator::builder().release(release));
        let [mut major, mut minor, mut patch] = [-1; 3];
        ok!(
            rig,
            aclrtGetVersion(&raw mut major, &raw mut minor, &raw mut patch)
        );
        assert_eq!([major, minor, patch], [1, interface, 0]);

        let mut package = [0_u8; 512];
        ok!(rig, aclsysGetCANNVersion(0, package.as_mut_ptr()));
        let parts = [128, 192, 256, 320].map(|start| text(&package[start..]));
        assert_eq!(text(&package), name);
        assert_eq!(parts.join("."), format!("{name}.0"));

        if let Some(number) = number {
            let mut whole = [0_u8; 128];
            ok!(
                rig,
                aclsysGetVersionStr(c"runtime".as_ptr(), whole.as_mut_ptr())
            );
            assert_eq!(text(&whole), name);
            ok!(
                rig,
                aclsysGetVersionNum(c"runtime".as_ptr(), &raw mut major)
            );
            assert_eq!(major, number);
        }
    }
}

#[test]
fn a_function_exists_from_the_release_that_brought_it() {
    for release in Release::ALL {
        let emulator = Emulator::builder().release(*release).build().unwrap();
        for (name, since) in [
            ("aclnnAdd", V8_1),
            ("SetPTAHashKey", V8_1),
            ("aclFinalizeReference", V8_5),
            ("aclsysGetVersionStr", V8_5),
            ("aclsysGetVersionNum", V8_5),
            ("aclrtSetStreamAttribute", V8_5),
            ("aclrtFreeWithDevSync", V8_5),
            ("aclrtSetStreamResLimit", V8_5),
            ("aclnnRightShift", V8_5),
            ("aclnnLeftShift", V9_0),
            ("aclnnLeftShiftsGetWorkspaceSize", V9_0),
            ("aclmdlRIGetId", V9_1),
        ] {
            assert_eq!(
                emulator.function(name).is_some(),
                *release >= since,
                "{name} in {release}"
            );
        }
    }
}

#[test]
fn no_bytes_can_be_copied_or_filled_only_from_9_1() {
    for (release, expected) in [(V8_5, 107000), (V9_0, 107000), (V9_1, 0)] {
        let rig = Rig::of(Emulator::builder().release(release));
        let data = rig.malloc(8);
        assert_eq!(
            c!(rig, aclrtMemcpy(data, 8_usize, &0_u8, 0_usize, TO_DEVICE)),
            expected
        );
        assert_eq!(
            c!(rig, aclrtMemsetAsync(data, 8_usize, 0, 0_usize, rig.stream)),
            expected
        );
        let misuses = rig.emulator.take_misuses();
        assert_eq!(misuses.len(), if expected == 0 { 0 } else { 2 });
        assert!(
            misuses
                .iter()
                .all(|misuse| misuse.rule == Rule::BadArgument)
        );
    }
}

#[test]
fn the_largest_workspace_of_attention_comes_with_its_function_from_8_5_on() {
    for (release, expected) in [(V8_1, [false; 2]), (V8_5, [true, false]), (V9_0, [true; 2])] {
        let emulator = Emulator::builder().release(release).build().unwrap();
        let name = |version| format!("aclnnFusedInferAttentionScore{version}GetMaxWorkspaceSize");
        let found = ["V3", "V5"].map(|version| emulator.function(&name(version)).is_some());
        assert_eq!(found, expected, "{release}");
    }
}
