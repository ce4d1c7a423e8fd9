//! Reserved addresses, physical memory, and the mappings between them.

use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

const PAGE: usize = 2 << 20;
const HBM_HUGE: u32 = 4;

/// An `aclrtPhysicalMemProp` for a device's memory.
#[repr(C, align(8))]
struct Properties([u32; 8]);

fn properties(device: u32, attribute: u32) -> Properties {
    Properties([0, 0, attribute, device, 1, 0, 0, 0])
}

fn reserve(rig: &Rig, pages: usize) -> usize {
    make!(
        rig,
        aclrtReserveMemAddress(pages * PAGE, 0_usize, NULL, 1_u64)
    )
}

fn physical(rig: &Rig, device: u32, pages: usize) -> usize {
    make!(
        rig,
        aclrtMallocPhysical(pages * PAGE, &properties(device, HBM_HUGE), 0_u64)
    )
}

fn try_map(rig: &Rig, address: usize, pages: usize, handle: usize) -> i32 {
    c!(
        rig,
        aclrtMapMem(address, pages * PAGE, 0_usize, handle, 0_u64)
    )
}

/// Maps a new page, and gives its handle.
fn map_page(rig: &Rig, address: usize) -> usize {
    let handle = physical(rig, 0, 1);
    assert_eq!(try_map(rig, address, 1, handle), 0);
    handle
}

fn write(rig: &Rig, address: usize, values: [f32; 2]) {
    ok!(
        rig,
        aclrtMemcpy(address, 8_usize, &values, 8_usize, TO_DEVICE)
    );
}

#[test]
fn neighbouring_mappings_are_one_stretch_until_one_goes() {
    let rig = Rig::new();
    let start = reserve(&rig, 4);
    for page in [0, 2, 1] {
        map_page(&rig, start + page * PAGE);
    }
    let [first_seam, second_seam] = [1, 2].map(|page| start + page * PAGE - 4);
    write(&rig, first_seam, [1.0, 2.0]);
    assert_eq!(rig.neg(first_seam, second_seam, rig.stream), 0);
    assert_eq!(rig.read(second_seam, 2), [-1.0, -2.0]);
    assert!(rig.read(start, 1)[0].is_nan());

    ok!(rig, aclrtUnmapMem(start + PAGE));
    assert_eq!(rig.read(first_seam, 1), [1.0]);
    assert_eq!(rig.read(second_seam + 4, 1), [-2.0]);
    assert_eq!(rig.try_read(first_seam, 2), Err(107000));
    rig.broke(Rule::OutOfBounds);
    for unmapped in [second_seam, start + 3 * PAGE] {
        assert_eq!(rig.try_read(unmapped, 1), Err(107000));
        rig.broke(Rule::WrongMemory);
    }
}

#[test]
fn contents_go_with_the_physical_memory_and_not_with_the_address() {
    let rig = Rig::new();
    let here = reserve(&rig, 1);
    let there = reserve(&rig, 2) + PAGE;
    let handle = map_page(&rig, here);
    write(&rig, here + PAGE - 8, [3.0, 4.0]);
    assert_eq!(try_map(&rig, there, 1, handle), 200001);
    ok!(rig, aclrtUnmapMem(here));

    assert_eq!(try_map(&rig, there, 1, handle), 0);
    assert_eq!(rig.read(there + PAGE - 8, 2), [3.0, 4.0]);
    map_page(&rig, here);
    assert!(rig.read(here + PAGE - 8, 1)[0].is_nan());
}

#[test]
fn physical_memory_counts_until_it_is_both_freed_and_unmapped() {
    let rig = Rig::of(Emulator::builder().memory(2 * PAGE));
    let start = reserve(&rig, 1000);
    let used = || rig.emulator.counts().device_bytes / PAGE;
    let mapped = map_page(&rig, start);
    let rounded_up = make!(
        rig,
        aclrtMallocPhysical(1_usize, &properties(0, HBM_HUGE), 0_u64)
    );
    assert_eq!(used(), 2);
    let mut more = NULL;
    let status = c!(
        rig,
        aclrtMallocPhysical(&raw mut more, PAGE, &properties(0, HBM_HUGE), 0_u64)
    );
    assert_eq!(status, 207001);

    ok!(rig, aclrtFreePhysical(rounded_up));
    ok!(rig, aclrtFreePhysical(mapped));
    write(&rig, start, [5.0, 6.0]);
    // ggml takes its pool apart after it has reset the device.
    ok!(rig, aclrtResetDevice(0));
    assert_eq!(used(), 1);
    ok!(rig, aclrtUnmapMem(start));
    ok!(rig, aclrtReleaseMemAddress(start));
    assert_eq!(used(), 0);
}

#[test]
fn a_mapping_is_all_of_its_memory_in_a_free_part_of_one_devices_range() {
    let rig = Rig::of(Emulator::builder().devices(2));
    let start = reserve(&rig, 6);
    map_page(&rig, start + PAGE);
    let own = physical(&rig, 0, 2);
    let other = physical(&rig, 1, 2);
    for (address, pages, handle, says) in [
        (start + 2 * PAGE, 1, own, "all 4194304 bytes"),
        (start + 5 * PAGE, 2, own, "not in a reserved range"),
        (rig.malloc(2 * PAGE), 2, own, "not in a reserved range"),
        (start + 2 * PAGE + 4096, 2, own, "does not start a page"),
        (start, 2, own, "meet the mapping"),
        (start + 2 * PAGE, 2, other, "has memory of device 0"),
    ] {
        rig.refused(
            try_map(&rig, address, pages, handle),
            107000,
            Rule::BadArgument,
        );
        rig.says(says);
    }
    ok!(rig, aclrtFreePhysical(own));
    rig.refused(
        try_map(&rig, start + 2 * PAGE, 2, own),
        107017,
        Rule::DeadHandle,
    );
}

#[test]
fn each_part_is_given_back_by_its_own_call_once_nothing_uses_it() {
    let rig = Rig::new();
    let start = reserve(&rig, 1);
    map_page(&rig, start);
    rig.refused(c!(rig, aclrtFree(start)), 207002, Rule::BadFree);
    rig.refused(
        c!(rig, aclrtReleaseMemAddress(start)),
        107000,
        Rule::BadFree,
    );
    rig.refused(c!(rig, aclrtUnmapMem(start + 64)), 107000, Rule::BadFree);
    assert_eq!(rig.neg(start, start + 64, rig.stream), 0);
    rig.refused(c!(rig, aclrtUnmapMem(start)), 107000, Rule::FreeInUse);

    ok!(rig, aclrtSynchronizeStream(rig.stream));
    ok!(rig, aclrtUnmapMem(start));
    rig.refused(c!(rig, aclrtUnmapMem(start)), 107000, Rule::BadFree);
    ok!(rig, aclrtReleaseMemAddress(start));
    rig.refused(
        c!(rig, aclrtReleaseMemAddress(start)),
        107000,
        Rule::BadFree,
    );
}

#[test]
fn the_granularity_is_that_of_the_kind_of_page() {
    const DDR_HUGE: u32 = 2;
    const HBM_HUGE_1G: u32 = 10;
    let rig = Rig::new();
    let granularity = |device, attribute| {
        let mut bytes = 0_usize;
        let status = c!(
            rig,
            aclrtMemGetAllocationGranularity(&properties(device, attribute), 1, &raw mut bytes)
        );
        (status, bytes)
    };
    assert_eq!(granularity(0, HBM_HUGE), (0, PAGE));
    assert_eq!(granularity(0, HBM_HUGE_1G), (0, 1 << 30));
    assert_eq!(granularity(1, HBM_HUGE).0, 107001);
    rig.refused(granularity(0, DDR_HUGE).0, 100000, Rule::BadArgument);
}
