//! What every command that writes files must leave alone.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::Folder;

const RMS_NORM: &str = "run rms_norm --dim rows=2 --dim columns=8";
const ENTRY: &str = "custom:
  - func: zero_(Tensor(a!) self) -> Tensor(a!)
    gen_opapi: {exec: aclnnInplaceZero}
";

/// Goldens and their inputs, as the folders `golden` and `golden.inputs` and as safetensors.
fn with_goldens() -> Folder {
    let folder = Folder::new();
    for output in ["golden --format npy", "golden.safetensors"] {
        folder
            .run(&format!("{RMS_NORM} -o {output}"))
            .expect(0, &[]);
    }
    fs::create_dir(folder.path("sub")).unwrap();
    folder
}

/// Every file below `within`, with its contents.
fn snapshot(folder: &Folder, within: &str) -> Vec<(String, Option<Vec<u8>>)> {
    let mut files = Vec::new();
    for name in folder.names(within) {
        let name = format!("{within}/{name}");
        if folder.path(&name).is_dir() {
            files.extend(snapshot(folder, &name));
        }
        files.push((name.clone(), fs::read(folder.path(&name)).ok()));
    }
    files
}

#[track_caller]
fn refuses(folder: &Folder, arguments: &str, phrase: &str) {
    let before = snapshot(folder, ".");
    folder.run(arguments).expect(2, &[phrase]);
    assert!(before == snapshot(folder, "."), "{arguments} changed files");
}

fn protect(folder: &Folder, name: &str) {
    fs::set_permissions(folder.path(name), Permissions::from_mode(0o444)).unwrap();
}

#[test]
fn a_read_only_file_is_neither_replaced_nor_removed() {
    let folder = with_goldens();
    folder.write("report", "earlier");
    folder.write("ops.yaml", ENTRY);
    folder.write("specs/zero_.yaml", "edited");
    for name in [
        "golden.safetensors",
        "golden/y.npy",
        "report",
        "specs/zero_.yaml",
    ] {
        protect(&folder, name);
    }
    for arguments in [
        &format!("{RMS_NORM} --seed 1 -o golden.safetensors"),
        &format!("{RMS_NORM} --seed 1 -o golden --format npy"),
        &format!("{RMS_NORM} --seed 1 -o golden --format bin"),
        "compare golden golden.safetensors --json new.json --html report",
        "check rms_norm --device cpu --case 1 --junit report",
        "import ops.yaml --out specs --force",
    ] {
        refuses(&folder, arguments, "it is read-only");
    }
}

#[test]
fn outputs_and_saved_inputs_stay_apart_however_they_are_spelt() {
    let folder = with_goldens();
    folder.link("z.safetensors", "link.safetensors");
    for flags in [
        "-o z.safetensors --save-inputs sub/../z.safetensors",
        "-o z.safetensors --save-inputs link.safetensors",
        "-o z --format npy --save-inputs sub/../z",
        "-o z/ --format npy --save-inputs ./z",
    ] {
        refuses(&folder, &format!("{RMS_NORM} {flags}"), "would replace");
    }
}

#[test]
fn no_link_leads_an_output_onto_an_input_or_another_output() {
    let folder = with_goldens();
    let inputs = folder.path("golden.inputs.safetensors");
    fs::hard_link(inputs, folder.path("hard.safetensors")).unwrap();
    folder.link("../golden.inputs/self.npy", "sub/y.npy");
    fs::create_dir(folder.path("tied")).unwrap();
    folder.link("y.npy", "tied/rstd.npy");
    for flags in [
        "-i golden.inputs.safetensors -o hard.safetensors",
        "-i golden.inputs -o sub --format npy",
        "-i golden.inputs -o tied --format npy",
        "-i golden.inputs -o sub/../golden.inputs --format bin",
    ] {
        refuses(&folder, &format!("run rms_norm {flags}"), "would replace");
    }
}

#[test]
fn a_report_replaces_no_input_record_or_other_report() {
    let folder = with_goldens();
    folder.link("golden/ascend-ops.json", "link.json");
    for arguments in [
        "golden golden.safetensors --json golden/ascend-ops.json",
        "golden/y.npy golden.safetensors --html link.json",
        "y=golden y=golden.safetensors --json golden/rstd.npy",
        "golden golden.safetensors --json report --html sub/../report",
    ] {
        refuses(&folder, &format!("compare {arguments}"), "would replace");
    }
    for flags in ["--json report --junit ./report", "--junit link.json"] {
        refuses(&folder, &format!("check rms_norm {flags}"), "would replace");
    }
}

#[test]
fn a_report_replaces_no_tensors_that_the_command_does_not_read() {
    let folder = with_goldens();
    folder.link("golden.inputs/gamma.npy", "link");
    for arguments in [
        "compare golden golden.safetensors --json golden.inputs.safetensors",
        "compare golden golden.safetensors --html link",
        "check rms_norm --device cpu --case 1 --json golden.safetensors",
    ] {
        refuses(&folder, arguments, "a file of tensors");
    }
}

#[test]
fn a_spec_does_not_replace_the_file_that_it_is_imported_from() {
    let folder = Folder::new();
    folder.write("specs/zero_.yaml", ENTRY);
    let arguments = "import specs/zero_.yaml --out specs --force";
    refuses(&folder, arguments, "would replace");
}

#[cfg(target_os = "linux")]
#[test]
fn a_report_to_an_open_descriptor_is_written_through() {
    let folder = with_goldens();
    folder.link("/proc/self/fd/1", "link");
    folder.write("log", "earlier\n");
    for arguments in [
        "compare golden golden.safetensors --json link",
        "check rms_norm --device cpu --case 1 --junit link",
    ] {
        let log = File::options().append(true).open(folder.path("log"));
        let status = folder.command(arguments).stdout(log.unwrap()).status();
        assert!(status.unwrap().success());
    }
    let log = folder.text("log");
    assert!(log.starts_with("earlier\nComparing"), "{log}");
    assert!(log.contains("\"not_compared\""), "{log}");
    assert!(log.ends_with("</testsuites>\n"), "{log}");
    assert!(folder.path("link").is_symlink());
}
