//! Allocation and copies.

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

#[test]
fn zero_bytes_and_null_are_refused() {
    let rig = Rig::new();
    rig.refused(
        c!(rig, aclrtMalloc(&mut 0_usize, 0_usize, 0)),
        100000,
        Rule::BadArgument,
    );
    rig.refused(
        c!(rig, aclrtMallocHost(&mut 0_usize, 0_usize)),
        100000,
        Rule::BadArgument,
    );
    rig.refused(c!(rig, aclrtFree(NULL)), 100000, Rule::BadFree);
    ok!(rig, aclrtMemcpy(NULL, 0_usize, NULL, 0_usize, TO_HOST));
}

#[test]
fn memory_is_freed_once_by_its_start_with_its_own_call() {
    let rig = Rig::new();
    let device = rig.malloc(256);
    let pinned = make!(rig, aclrtMallocHost(256_usize));
    rig.refused(c!(rig, aclrtFree(device + 64)), 207002, Rule::BadFree);
    rig.refused(c!(rig, aclrtFreeHost(device)), 207002, Rule::BadFree);
    rig.refused(c!(rig, aclrtFree(pinned)), 207002, Rule::BadFree);
    ok!(rig, aclrtFree(device));
    ok!(rig, aclrtFreeHost(pinned));
    rig.malloc(256);
    rig.refused(c!(rig, aclrtFree(device)), 207002, Rule::BadFree);
}

#[test]
fn each_device_has_finite_memory_and_allocations_are_padded() {
    let rig = Rig::of(Emulator::builder().devices(2).memory(1024));
    let free = || {
        let mut free = 0_usize;
        let mut total = 0_usize;
        ok!(rig, aclrtGetMemInfo(1, &raw mut free, &raw mut total));
        (free, total)
    };
    let first = rig.malloc(500);
    assert_eq!((first % 64, free()), (0, (1024 - 512 - 32, 1024)));
    assert_eq!(c!(rig, aclrtMalloc(&mut 0_usize, 500_usize, 0)), 207001);
    assert_eq!(c!(rig, aclrtMalloc(&mut 0_usize, usize::MAX, 0)), 207001);
    ok!(rig, aclrtFree(first));
    rig.malloc(500);
    ok!(rig, aclrtSetDevice(1));
    assert_eq!(free(), (1024, 1024));
}

#[test]
fn the_950_adds_no_extra_padding() {
    let rig = Rig::of(Emulator::builder().soc("950"));
    rig.malloc(500);
    assert_eq!(rig.emulator.counts().device_bytes, 512);
}

#[test]
fn fresh_memory_is_poisoned() {
    let rig = Rig::new();
    let count = 200_000;
    assert!(
        rig.read(rig.malloc(count * 4), count)
            .iter()
            .all(|value| value.is_nan())
    );
    let pinned = make!(rig, aclrtMallocHost(8_usize));
    assert!(rig.read(pinned, 2).iter().all(|value| value.is_nan()));
}

#[test]
fn the_host_cannot_read_a_device_address() {
    let rig = Rig::new();
    let (_reader, writer) = std::io::pipe().unwrap();
    // The kernel reports as an error what would crash this process.
    let readable = |address: usize| {
        let pipe = std::os::fd::AsRawFd::as_raw_fd(&writer);
        // SAFETY: the kernel checks the address.
        unsafe { libc::write(pipe, address as *const _, 4) == 4 }
    };
    assert!(!readable(rig.upload(&[1.0])));
    assert!(readable(make!(rig, aclrtMallocHost(4_usize))));
}

#[test]
fn copies_are_checked() {
    let rig = Rig::new();
    let data = rig.malloc(64);
    let pinned = make!(rig, aclrtMallocHost(512_usize));
    let copy = |to: usize, room: usize, from: usize, count: usize, kind: i32| {
        c!(
            rig,
            aclrtMemcpyAsync(to, room, from, count, kind, rig.stream)
        )
    };
    rig.refused(
        copy(data, 32, pinned, 64, TO_DEVICE),
        107000,
        Rule::OutOfBounds,
    );
    rig.refused(
        copy(data, 512, pinned, 512, TO_DEVICE),
        107000,
        Rule::OutOfBounds,
    );
    rig.refused(
        copy(pinned, 64, pinned + 64, 64, 0),
        207000,
        Rule::BadArgument,
    );
    rig.refused(
        copy(data, 64, [0_u8; 64].as_ptr() as usize, 64, TO_HOST),
        107000,
        Rule::WrongMemory,
    );
    rig.refused(copy(data, 64, pinned, 64, 99), 100000, Rule::BadArgument);
    rig.refused(
        copy(data, 64, NULL, 64, TO_DEVICE),
        100000,
        Rule::BadArgument,
    );
    rig.refused(
        c!(rig, aclrtMemset(&mut [0_u8; 8], 8_usize, 0, 8_usize)),
        100000,
        Rule::WrongMemory,
    );
}

#[test]
fn a_wrong_kind_is_corrected_for_memory_that_acl_allocated() {
    let rig = Rig::new();
    let pinned = make!(rig, aclrtMallocHost(8_usize));
    let data = rig.upload(&[1.0, 2.0]);
    ok!(
        rig,
        aclrtMemcpyAsync(pinned, 8_usize, data, 8_usize, TO_DEVICE, rig.stream)
    );
    assert_eq!(rig.read(pinned, 2), [1.0, 2.0]);
    assert_eq!(rig.warned(), [Rule::CopyKind]);
}

#[test]
fn an_asynchronous_fill_of_pageable_memory_happens_at_once() {
    let rig = Rig::new();
    let mut bytes = [0_u8; 4];
    ok!(
        rig,
        aclrtMemsetAsync(bytes.as_mut_ptr(), 4_usize, 7, 3_usize, rig.stream)
    );
    assert_eq!(bytes, [7, 7, 7, 0]);
    assert_eq!(rig.warned(), [Rule::PageableFill]);
}

#[test]
fn an_asynchronous_fill_of_pageable_memory_needs_a_live_stream() {
    let rig = Rig::new();
    let mut bytes = [0_u8; 4];
    ok!(rig, aclrtDestroyStream(rig.stream));
    rig.refused(
        c!(
            rig,
            aclrtMemsetAsync(bytes.as_mut_ptr(), 4_usize, 7, 4_usize, rig.stream)
        ),
        107003,
        Rule::DeadHandle,
    );
    assert_eq!(bytes, [0; 4]);
}

#[test]
fn devices_share_memory_only_with_peer_access() {
    let rig = Rig::of(Emulator::builder().devices(2));
    let far = rig.upload(&[1.0, 2.0]);
    ok!(rig, aclrtSetDevice(1));
    let near = rig.malloc(8);
    rig.refused(
        c!(rig, aclrtMemcpy(near, 8_usize, far, 8_usize, 3)),
        107000,
        Rule::WrongMemory,
    );
    rig.refused(
        rig.try_neg(rig.vector(far, 2), rig.vector(near, 2)).0,
        161002,
        Rule::WrongMemory,
    );
    ok!(rig, aclrtDeviceEnablePeerAccess(0, 0));
    assert_eq!(rig.neg(far, near, NULL), 0);
    assert_eq!(rig.read(near, 2), [-1.0, -2.0]);
}
