//! An own operator wins over a built-in one of the same name, on every release.

#[path = "../src/scaled.rs"]
mod scaled;

use std::ffi::{CString, c_void};
use std::ptr::null;

use ascend_ops_emulator::drop_in::{SETUP_VARIABLE, Setup};
use ascend_ops_emulator::{Emulator, Release};

ascend_ops::include_ops!();

const OWN: [&str; 4] = ["aclnnRmsNorm", "aclnnAdd", "aclnnLeftShift", "aclnnScaled"];

/// Calls the C function at an address. The arguments' types make the prototype.
macro_rules! call {
    ($address:expr, ($($arg:expr),*) -> $result:ty) => {{
        let address: *mut c_void = $address;
        assert!(!address.is_null(), "{}", stringify!($address));
        // SAFETY: the tests pass the function's argument types, and valid pointers.
        let function = unsafe { std::mem::transmute::<*mut c_void, extern "C" fn($(call!(@infer $arg)),*) -> $result>(address) };
        function($($arg),*)
    }};
    ($address:expr, ($($arg:expr),*)) => { assert_eq!(call!($address, ($($arg),*) -> i32), 0, "{}", stringify!($address)) };
    (@infer $arg:expr) => { _ };
}

/// Launches each own name on `[1, -2]` in place. No built-in operator has that prototype or result.
fn assert_own_operators_run(find: impl Fn(&str) -> *mut c_void) {
    call!(find("aclInit"), (0_usize));
    call!(find("aclrtSetDevice"), (0));
    let malloc = |bytes: u64| {
        let mut data = 0_usize;
        call!(find("aclrtMalloc"), (&raw mut data, bytes, 0));
        data
    };
    for name in OWN {
        let mut values = [1.0_f32, -2.0];
        let data = malloc(8);
        call!(
            find("aclrtMemcpy"),
            (data, 8_usize, values.as_ptr(), 8_usize, 1)
        );
        let x = call!(find("aclCreateTensor"), (&2_i64, 1_u64, 0, null::<i64>(), 0_i64, 2, &2_i64, 1_u64, data) -> usize);
        let mut size = 0_u64;
        let mut executor = 0_usize;
        call!(
            find(&format!("{name}GetWorkspaceSize")),
            (x, 2.5_f64, x, &raw mut size, &raw mut executor)
        );
        call!(find(name), (malloc(size), size, executor, 0_usize));
        call!(find("aclrtSynchronizeDevice"), ());
        call!(
            find("aclrtMemcpy"),
            (values.as_mut_ptr(), 8_usize, data, 8_usize, 2)
        );
        assert_eq!(values, [2.5, -5.0], "{name}");
    }
}

#[test]
fn in_a_custom_package() {
    for release in Release::ALL {
        let package = for_each_entry_point!(ascend_ops_emulator::package);
        let builder = Emulator::builder()
            .release(*release)
            .custom_package(package);
        let emulator = builder.build().unwrap();
        assert_own_operators_run(|name| emulator.function(name).unwrap().as_ptr());
    }
}

#[test]
fn in_a_shared_library() {
    let built = std::env::current_exe()
        .unwrap()
        .with_file_name("libown_opapi.so");
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    for release in Release::ALL {
        let setup = Setup {
            emulator: Emulator::builder().release(*release),
            inbox: None,
        };
        // SAFETY: the other test reads the environment only through the standard library.
        unsafe { std::env::set_var(SETUP_VARIABLE, serde_json::to_string(&setup).unwrap()) };
        // A library reads its setup when it is loaded, and one file is loaded once.
        let copy = folder.path().join(format!("{release}.so"));
        std::fs::copy(&built, &copy).unwrap();
        let path = CString::new(copy.to_str().unwrap()).unwrap();
        // SAFETY: the path is terminated, and the library is this crate.
        let library = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
        assert!(!library.is_null());
        let find = |name: &str| {
            let name = CString::new(name).unwrap();
            // SAFETY: the handle is live, and the name is terminated.
            unsafe { libc::dlsym(library, name.as_ptr()) }
        };
        assert_own_operators_run(find);
        assert!(!find("aclnnSub").is_null());
        assert_eq!(find("aclnnLeftShifts").is_null(), *release < Release::V9_0);
    }
}
