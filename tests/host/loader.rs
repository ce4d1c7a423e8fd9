//! Finding CANN on disk. Each library here is a real one, whose functions jump into an emulator.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use ascend_ops::runtime::{Cann, EntrySymbol};
use ascend_ops::sys::SearchPaths;
use ascend_ops::{Communicator, Error, Result};
use ascend_ops_emulator::Emulator;
use tempfile::TempDir;

use crate::rig::{Adder, PHASE_ONE, PHASE_TWO, assert_says, filled, value_of};

const FUSED: [&str; 2] = [PHASE_ONE, PHASE_TWO];
const ABS: [&str; 2] = ["aclnnAbsGetWorkspaceSize", "aclnnAbs"];
const CUSTOM: &str = "op_api/lib/libcust_opapi.so";

/// The functions of the library's own header: the runtime's, and those for descriptors.
fn required() -> (Vec<&'static str>, Vec<&'static str>) {
    let lines = include_str!("../../src/sys/cann.h").lines();
    let names = lines.filter_map(|line| line.split_once('(')?.0.rsplit([' ', '*']).next());
    let names = names.filter(|name| name.starts_with("acl"));
    names.partition(|name| !name.starts_with("aclCreate") && !name.starts_with("aclDestroy"))
}

/// Cargo's setting for this target, such as its `LINKER`, which a cross build has.
fn target_setting(name: &str) -> Option<String> {
    env::var(format!(
        "CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_{name}",
        env::consts::ARCH.to_uppercase()
    ))
    .ok()
}

struct Install {
    root: TempDir,
    emulator: Emulator,
}

impl Install {
    /// A toolkit with no operators yet, whose runtime has this name.
    fn new(runtime: &str) -> Self {
        let install = Self {
            root: TempDir::new().unwrap(),
            emulator: Emulator::builder().build().unwrap(),
        };
        let (runtime_functions, descriptors) = required();
        install.add(runtime, &runtime_functions, None);
        install.add("lib64/libnnopbase.so", &descriptors, None);
        install
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    fn write(&self, relative: &str, text: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), text).unwrap();
    }

    fn add(&self, library: &str, functions: &[&str], dependency: Option<&str>) {
        let jump = |name: &&str| {
            let address = self.emulator.function(name).unwrap().addr();
            let code = match env::consts::ARCH {
                "aarch64" => format!("ldr x16, 1f; br x16; 1: .quad {address}"),
                _ => format!("movabs ${address}, %r11; jmp *%r11"),
            };
            format!(".globl {name}\n.type {name}, %function\n{name}: {code}\n")
        };
        self.write("library.s", &String::from_iter(functions.iter().map(jump)));
        self.write(library, "");
        let built = Command::new(target_setting("LINKER").unwrap_or("cc".into()))
            .args([
                "-shared",
                "-nostdlib",
                "-Wl,--no-as-needed,-z,noexecstack",
                "-o",
            ])
            .args(
                [library, "library.s"]
                    .into_iter()
                    .chain(dependency)
                    .map(|file| self.path(file)),
            )
            .status();
        assert!(built.unwrap().success());
    }

    fn load(&self, custom_packages: &[&str]) -> Result<Cann> {
        let mut paths = SearchPaths::default();
        paths.home = Some(self.root.path().into());
        paths.custom_packages = custom_packages
            .iter()
            .map(|package| self.path(package))
            .collect();
        Cann::load_from(&paths)
    }

    fn relative(&self, text: &str) -> String {
        text.replace(&format!("{}/", self.root.path().display()), "")
    }

    fn supplier(&self, cann: &Cann, [_, operator]: [&'static str; 2]) -> String {
        self.relative(cann.entry_library(&EntrySymbol::new(operator)).unwrap())
    }

    fn assert_computes(&self, cann: &Cann) {
        let npu = &cann.device(0).unwrap();
        let two = filled(npu, 2.0).unwrap();
        let sum = Adder::new(npu).unwrap().add(npu, &two, &two).unwrap();
        assert_eq!(value_of(&sum).unwrap(), 4.0);
        assert_eq!(self.emulator.misuses(), []);
    }
}

#[test]
fn the_8_layout_has_one_operator_library_and_older_ones_under_opp() {
    let install = Install::new("lib64/libascendcl.so");
    let older = format!(
        "opp/built-in/op_impl/ai_core/tbe/op_api/lib/linux/{}/libaclnn_math.so",
        env::consts::ARCH
    );
    install.add("lib64/libopapi.so", &FUSED, None);
    install.add(&older, &[FUSED, ABS].concat(), None);
    let cann = install.load(&[]).unwrap();
    assert_eq!(install.supplier(&cann, FUSED), "lib64/libopapi.so");
    assert_eq!(install.supplier(&cann, ABS), older);
    install.assert_computes(&cann);
}

#[test]
fn the_9_layout_is_searched_in_canns_order_without_the_unsplit_library() {
    let install = Install::new("lib64/libacl_rt.so");
    for name in ["opapi_legacy", "opapi", "opapi_future", "opapi_nn"] {
        install.add(&format!("lib64/lib{name}.so"), &FUSED, None);
    }
    install.add("lib64/libopapi_math.so", &[PHASE_ONE], None);
    let cann = install.load(&[]).unwrap();
    let expected = [
        "opapi_math",
        "opapi_nn",
        "opapi_future",
        "opapi_legacy",
        "nnopbase",
        "acl_rt",
    ];
    let libraries: Vec<_> = cann
        .libraries()
        .iter()
        .map(|library| install.relative(library))
        .collect();
    assert_eq!(
        libraries,
        expected.map(|name| format!("lib64/lib{name}.so"))
    );
    // One phase alone does not count.
    assert_eq!(install.supplier(&cann, FUSED), "lib64/libopapi_nn.so");
    install.assert_computes(&cann);
}

#[test]
fn custom_packages_come_first_the_named_before_the_installed() {
    let install = Install::new("lib64/libacl_rt.so");
    install.add("lib64/libopapi_math.so", &[FUSED, ABS].concat(), None);
    // It links to the built-in library, whose aclnnAbs must not hide the installed packages'.
    install.add(
        &format!("named/{CUSTOM}"),
        &FUSED,
        Some("lib64/libopapi_math.so"),
    );
    for vendor in ["a", "b"] {
        install.add(
            &format!("opp/vendors/{vendor}/{CUSTOM}"),
            &[FUSED, ABS].concat(),
            None,
        );
    }
    for config in [
        "load_priority=b,a",
        "\u{feff}Load_Priority = b , a,\r\n",
        "\n# load_priority=a\nload_priority=b,a\n\n",
    ] {
        install.write("opp/vendors/config.ini", config);
        let cann = install.load(&["named"]).unwrap();
        assert_eq!(install.supplier(&cann, FUSED), format!("named/{CUSTOM}"));
        assert_eq!(
            install.supplier(&cann, ABS),
            format!("opp/vendors/b/{CUSTOM}"),
            "{config:?}"
        );
    }
    install.assert_computes(&install.load(&["named"]).unwrap());
}

#[test]
fn a_library_that_cannot_be_loaded_is_listed_with_the_reason() {
    let install = Install::new("lib64/libacl_rt.so");
    install.add("lib64/libgone.so", &[], None);
    install.add(&format!("broken/{CUSTOM}"), &ABS, Some("lib64/libgone.so"));
    fs::remove_file(install.path("lib64/libgone.so")).unwrap();
    let cann = install.load(&["broken", "misspelt"]).unwrap();
    assert_says(
        cann.entry_library(&EntrySymbol::new("aclnnAbs")),
        &["`aclnnAbs`", "broken/", "libgone.so", "misspelt/"],
    );
}

#[test]
fn hccl_is_loaded_on_first_use_from_one_library_or_two() {
    let lines = include_str!("../../src/sys/cann.h").lines();
    let names = lines.filter_map(|line| Some(line.strip_prefix("HcclResult ")?.split_once('(')?.0));
    let (base, collectives): (Vec<_>, Vec<_>) =
        names.partition(|name| name.starts_with("HcclComm") || name.ends_with("RootInfo"));
    for is_split in [false, true] {
        let install = Install::new("lib64/libascendcl.so");
        let cann = install.load(&[]).unwrap();
        let npu = [cann.device(0).unwrap()];
        assert_says(
            Communicator::for_devices(&npu),
            &["`HcclAllReduce`", "libhccl.so (not loaded"],
        );
        if is_split {
            install.add("lib64/libhcomm.so", &base, None);
            install.add("lib64/libhccl.so", &collectives, None);
        } else {
            install.add(
                "lib64/libhccl.so",
                &[&base[..], &collectives].concat(),
                None,
            );
        }
        assert_eq!(
            install.relative(cann.hccl_library().unwrap()),
            "lib64/libhccl.so"
        );
        let alone = Communicator::for_devices(&npu).unwrap().remove(0);
        let gathered = alone.all_gather(&filled(&npu[0], 2.0).unwrap()).unwrap();
        assert_eq!(value_of(&gathered).unwrap(), 2.0);
    }
}

#[test]
fn a_root_without_cann_is_an_error_that_lists_what_was_tried() {
    let install = Install::new("elsewhere/libascendcl.so");
    install.write("lib64/libacl_rt.so", "not a library");
    let Err(Error::CannNotFound { searched, .. }) = install.load(&[]) else {
        panic!("it was found");
    };
    let searched: Vec<_> = searched
        .iter()
        .map(|place| install.relative(place))
        .collect();
    assert_eq!(searched.len(), 2, "{searched:?}");
    assert!(
        searched[0].starts_with("lib64/libascendcl.so") && searched[0].contains("No such file")
    );
    assert!(searched[1].starts_with("lib64/libacl_rt.so") && searched[1].contains("too short"));
}

const CHILD: &str = "ASCEND_OPS_TEST_PRINT_CANN";

/// What `Cann::load` finds in a new process with these variables.
fn loaded_with(install: &Install, variables: &[(&str, &Path)]) -> String {
    let runner = target_setting("RUNNER").unwrap_or("env".into());
    let mut runner = runner.split_whitespace();
    let mut child = Command::new(runner.next().unwrap());
    child.args(runner).arg(env::current_exe().unwrap());
    child.args([
        "--exact",
        "--nocapture",
        "loader::the_environment_says_where_cann_is",
    ]);
    for name in ["HOME_PATH", "TOOLKIT_HOME", "OPP_PATH", "CUSTOM_OPP_PATH"] {
        child.env_remove(format!("ASCEND_{name}"));
    }
    let output = child
        .env(CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    install.relative(&String::from_utf8_lossy(&output.stderr))
}

#[test]
fn the_environment_says_where_cann_is() {
    if env::var_os(CHILD).is_some() {
        return eprint!("{:?}", Cann::load());
    }
    let install = Install::new("lib64/libascendcl.so");
    install.add("lib64/libopapi.so", &FUSED, None);
    install.add(&format!("mine/{CUSTOM}"), &ABS, None);
    let toolkit = r#""lib64/libopapi.so", "lib64/libnnopbase.so", "lib64/libascendcl.so""#;

    // A package's script leaves an empty entry at the end.
    let variables = [
        ("ASCEND_HOME_PATH", install.root.path()),
        ("ASCEND_CUSTOM_OPP_PATH", &install.path("mine:")),
    ];
    assert_eq!(
        loaded_with(&install, &variables),
        format!(r#"Ok(Cann(["mine/{CUSTOM}", {toolkit}]))"#)
    );
    let by_library_path = loaded_with(&install, &[("LD_LIBRARY_PATH", &install.path("lib64"))]);
    assert_eq!(by_library_path, format!("Ok(Cann([{toolkit}]))"));

    fs::rename(install.path("lib64"), install.path("devlib")).unwrap();
    let stubs = loaded_with(&install, &[("LD_LIBRARY_PATH", &install.path("devlib"))]);
    assert!(!stubs.contains(r#""devlib/libascendcl.so""#), "{stubs}");
}
