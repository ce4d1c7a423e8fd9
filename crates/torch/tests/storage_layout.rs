//! The probe of torch's storage layout, on imitations of its objects.

#[path = "../src/pages/storage.rs"]
mod storage;

const BYTES: usize = 256;

extern "C" fn free(_: *mut u8) {}

/// A `TensorImpl` whose first field holds `word`.
fn tensor_with(word: usize) -> [usize; 3] {
    [0, 0, word]
}

/// A `StorageImpl` as c10/core/StorageImpl.h lays it out.
fn storage_of(base: *mut u8) -> [usize; 7] {
    let deleter = (free as *const ()).expose_provenance();
    let data = base.expose_provenance();
    [0, 0, data, deleter, data, 0, BYTES]
}

fn is_known(storage: &[usize], base: *mut u8) -> bool {
    let tensor = tensor_with(storage.as_ptr().expose_provenance());
    storage::has_known_layout(tensor.as_ptr().cast(), base, BYTES)
}

#[test]
fn the_known_layout_is_found() {
    let mut block = [0; BYTES];
    let base = block.as_mut_ptr();
    let mut storage = storage_of(base);
    assert!(is_known(&storage, base));

    let mut tensor = tensor_with(storage.as_mut_ptr().expose_provenance());
    // SAFETY: both objects are live, and have passed the probe.
    let found = unsafe { &*storage::data_ptr(tensor.as_mut_ptr().cast()) };
    assert_eq!([found.data, found.context], [base, base]);
    assert_eq!(found.deleter as usize, storage[3]);
}

#[test]
fn a_storage_with_any_field_changed_is_not() {
    let mut block = [0; BYTES];
    let base = block.as_mut_ptr();
    for field in [2, 3, 4, 6] {
        let mut storage = storage_of(base);
        storage[field] = 64;
        assert!(!is_known(&storage, base), "field {field}");
    }
}

#[test]
fn a_field_that_is_no_pointer_is_not_followed() {
    let mut block = [0; BYTES];
    for word in [0, 1, 1 << 63, usize::MAX] {
        let tensor = tensor_with(word);
        let known = storage::has_known_layout(tensor.as_ptr().cast(), block.as_mut_ptr(), BYTES);
        assert!(!known, "{word:#x}");
    }
}
