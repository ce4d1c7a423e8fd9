//! Tiled formats. Where an element should lie is worked out here from CANN's formulas.

use ascend_ops_emulator::{Emulator, Release, Rule};
use half::f16;

use crate::rig::*;

const NCHW: i32 = 0;
const NHWC: i32 = 1;
const NC1HWC0: i32 = 3;
const FRACTAL_Z: i32 = 4;
const NZ: i32 = 29;
const NCDHW: i32 = 30;
const NDC1HWC0: i32 = 32;
const FRACTAL_Z_3D: i32 = 33;

/// A descriptor. Without `strides` it is contiguous.
fn tensor(
    rig: &Rig,
    (data, dtype, format): (usize, i32, i32),
    [shape, strides, storage]: [&[i64]; 3],
) -> usize {
    let strides = strides.first().map_or(std::ptr::null(), std::ptr::from_ref);
    c!(rig, aclCreateTensor(shape.as_ptr(), shape.len(), dtype, strides, 0_i64, format, storage.as_ptr(), storage.len(), data) -> usize)
}

/// `values` as f16, in an allocation with room for `room` of them.
fn halves(rig: &Rig, values: impl Iterator<Item = f32>, room: usize) -> usize {
    let values: Vec<_> = values.map(f16::from_f32).collect();
    let data = rig.malloc(2 * room);
    let bytes = 2 * values.len();
    ok!(
        rig,
        aclrtMemcpy(data, bytes, values.as_ptr(), bytes, TO_DEVICE)
    );
    data
}

fn read_halves(rig: &Rig, data: usize, count: usize) -> Vec<f32> {
    let mut values = vec![f16::ZERO; count];
    ok!(rig, aclrtSynchronizeDevice());
    ok!(
        rig,
        aclrtMemcpy(values.as_mut_ptr(), 2 * count, data, 2 * count, TO_HOST)
    );
    values.into_iter().map(f32::from).collect()
}

/// The format and the storage's shape that the size function gives, or its status.
fn storage_for(rig: &Rig, tensor: usize, format: i32, factor: i32) -> Result<(i32, Vec<i64>), i32> {
    let mut dims = std::ptr::null_mut::<i64>();
    let mut rank = 0_u64;
    let mut actual = -1;
    let status = c!(
        rig,
        aclnnNpuFormatCastCalculateSizeAndFormat(
            tensor,
            format,
            factor,
            &raw mut dims,
            &raw mut rank,
            &raw mut actual
        )
    );
    if status != 0 {
        return Err(status);
    }
    // SAFETY: the call has given `rank` sizes from `malloc`, which are ours.
    unsafe {
        let storage = std::slice::from_raw_parts(dims, rank as usize).to_vec();
        libc::free(dims.cast());
        Ok((actual, storage))
    }
}

/// Casts 1, 2, 3 and so on there and back. `place` gives where an element lies, by its indices.
#[track_caller]
fn assert_cast(
    [plain, tiled]: [i32; 2],
    [shape, storage]: [&[i64]; 2],
    place: impl Fn(&[i64]) -> Vec<i64>,
) {
    let rig = Rig::new();
    let [numel, room] = [shape, storage].map(|dims| dims.iter().product::<i64>() as usize);
    let values: Vec<_> = (1..=numel).map(|value| value as f32).collect();
    let mut expected = vec![0.0; room];
    for (mut rest, &value) in (0..).zip(&values) {
        let mut indices = vec![0; shape.len()];
        for (index, size) in indices.iter_mut().zip(shape).rev() {
            (*index, rest) = (rest % size, rest / size);
        }
        let stored = place(&indices).into_iter().zip(storage);
        expected[stored.fold(0, |at, (index, size)| at * size + index) as usize] = value;
    }

    let of_plain = |data| tensor(&rig, (data, F32, plain), [shape, &[], shape]);
    let source = rig.upload(&values);
    let tiles = rig.malloc(4 * room);
    let back = rig.malloc(4 * numel);
    let answer = storage_for(&rig, of_plain(source), tiled, F16);
    assert_eq!(answer, Ok((tiled, storage.to_vec())));
    let of_tiles = tensor(&rig, (tiles, F32, tiled), [shape, &[], storage]);
    launch!(
        rig,
        aclnnNpuFormatCastGetWorkspaceSize(of_plain(source), of_tiles),
        aclnnNpuFormatCast
    );
    assert_eq!(rig.read(tiles, room), expected);

    let answer = storage_for(&rig, of_tiles, plain, F16);
    assert_eq!(answer, Ok((plain, shape.to_vec())));
    launch!(
        rig,
        aclnnNpuFormatCastGetWorkspaceSize(of_tiles, of_plain(back)),
        aclnnNpuFormatCast
    );
    assert_eq!(rig.read(back, numel), values);
}

#[test]
fn a_cast_puts_each_element_in_its_tile_and_pads_with_zeros() {
    assert_cast([ND, NZ], [&[2, 18, 35], &[2, 3, 2, 16, 16]], |i| {
        vec![i[0], i[2] / 16, i[1] / 16, i[1] % 16, i[2] % 16]
    });
    assert_cast([NCHW, NC1HWC0], [&[2, 18, 2, 3], &[2, 2, 2, 3, 16]], |i| {
        vec![i[0], i[1] / 16, i[2], i[3], i[1] % 16]
    });
    assert_cast([NHWC, NC1HWC0], [&[2, 2, 3, 18], &[2, 2, 2, 3, 16]], |i| {
        vec![i[0], i[3] / 16, i[1], i[2], i[3] % 16]
    });
    assert_cast(
        [NCHW, FRACTAL_Z],
        [&[17, 18, 2, 3], &[12, 2, 16, 16]],
        |i| {
            vec![
                i[1] / 16 * 6 + i[2] * 3 + i[3],
                i[0] / 16,
                i[0] % 16,
                i[1] % 16,
            ]
        },
    );
    assert_cast(
        [NCDHW, NDC1HWC0],
        [&[2, 18, 3, 1, 2], &[2, 3, 2, 1, 2, 16]],
        |i| vec![i[0], i[2], i[1] / 16, i[3], i[4], i[1] % 16],
    );
    assert_cast(
        [NCDHW, FRACTAL_Z_3D],
        [&[17, 18, 3, 1, 2], &[12, 2, 16, 16]],
        |i| {
            vec![
                (i[2] * 2 + i[1] / 16) * 2 + i[4],
                i[0] / 16,
                i[0] % 16,
                i[1] % 16,
            ]
        },
    );
}

#[test]
fn the_width_of_a_tile_depends_on_the_chip_and_the_release() {
    for (soc, release, dtype, factor, expected) in [
        ("a2", Release::V9_2, I8, -1, Ok((NZ, vec![2, 2, 16, 32]))),
        ("a2", Release::V9_2, I32, F16, Ok((NZ, vec![3, 2, 16, 16]))),
        ("a2", Release::V9_0, I32, F16, Ok((NZ, vec![5, 2, 16, 8]))),
        ("a2", Release::V8_5, I32, F16, Err(161002)),
        ("950", Release::V9_2, F16, F16, Ok((NZ, vec![3, 2, 16, 16]))),
        ("950", Release::V9_2, I32, I8, Ok((51, vec![2, 2, 16, 32]))),
        ("950", Release::V9_2, I32, I32, Err(161002)),
    ] {
        let rig = Rig::of(Emulator::builder().soc(soc).release(release));
        let weight = rig.dense(rig.malloc(3200), dtype, &[20, 40]);
        let answer = storage_for(&rig, weight, NZ, factor);
        assert_eq!(answer, expected, "{soc} with {release}");
        // On this answer torch_npu turns to its legacy path.
        assert_eq!(storage_for(&rig, weight, NC1HWC0, -1), Err(361001));
    }
}

#[test]
fn a_cast_needs_room_for_whole_tiles() {
    let rig = Rig::new();
    let plain = rig.dense(rig.malloc(4096), F16, &[20, 40]);
    let tiles = |bytes, storage| {
        tensor(
            &rig,
            (rig.malloc(bytes), F16, NZ),
            [&[20, 40], &[], storage],
        )
    };
    let cast = |tiles: usize| phase_one!(rig, aclnnNpuFormatCastGetWorkspaceSize(plain, tiles));
    assert_eq!(cast(tiles(4096, &[2, 2, 16, 16])).0, 161002);
    rig.says("a storage of [3, 2, 16, 16]");

    let (_, call) = cast(tiles(1600, &[3, 2, 16, 16]));
    let status = phase_two!(rig, aclnnNpuFormatCast, call);
    rig.refused(status, 161002, Rule::OutOfBounds);
}

#[test]
fn the_size_of_a_weight_counts_its_padding() {
    let rig = Rig::new();
    let shape = |sizes: &[i64]| c!(rig, aclCreateIntArray(sizes.as_ptr(), sizes.len()) -> usize);
    let mut size = 0_u64;
    ok!(
        rig,
        aclnnCalculateMatmulWeightSize(shape(&[3, 17, 5]), &raw mut size)
    );
    assert_eq!(size, 3 * 32 * 16);
    ok!(
        rig,
        aclnnCalculateMatmulWeightSizeV2(shape(&[17, 5]), I8, &raw mut size)
    );
    assert_eq!(size, 32 * 32);
    for (sizes, status) in [
        (shape(&[17]), 161002),
        (shape(&[17, 0]), 161002),
        (NULL, 161001),
    ] {
        assert_eq!(
            c!(
                rig,
                aclnnCalculateMatmulWeightSizeV2(sizes, I8, &raw mut size)
            ),
            status
        );
    }
}

/// As ggml does it: the weight is tiled where it lies, and then described afresh, as a transpose in
/// NZ whose storage is just as long as its elements.
#[test]
fn a_weight_is_tiled_in_place_and_must_then_be_read_as_tiles() {
    let rig = Rig::new();
    let weight = halves(&rig, (0..60).map(|value| value as f32), 16 * 32);
    let plain = rig.dense(weight, F16, &[3, 20]);
    launch!(
        rig,
        aclnnTransMatmulWeightGetWorkspaceSize(plain),
        aclnnTransMatmulWeight
    );
    let mut format = ND;
    ok!(rig, aclGetFormat(plain, &raw mut format));
    assert_eq!(format, NZ);
    let stored = read_halves(&rig, weight, 512);
    assert_eq!([stored[16], stored[256], stored[260]], [20.0, 16.0, 0.0]);

    let mut picks = [0.0; 20];
    picks[17] = 1.0;
    let x = rig.upload(&picks);
    let out = rig.malloc(12);
    let product = |format| {
        let transposed = tensor(&rig, (weight, F16, format), [&[20, 3], &[1, 20], &[60]]);
        let x = rig.dense(x, F32, &[1, 20]);
        let y = rig.dense(out, F32, &[1, 3]);
        launch!(
            rig,
            aclnnMmGetWorkspaceSize(x, transposed, y, 2_i8),
            aclnnMm
        );
        rig.read(out, 3)
    };
    assert_eq!(product(NZ), [17.0, 37.0, 57.0]);
    assert_eq!(product(ND), [21.0, 45.0, 0.0]);
    assert_eq!(rig.warned(), []);
}

#[test]
fn a_function_for_nz_takes_only_whole_tiles() {
    let rig = Rig::new();
    let data = rig.malloc(4096);
    let x = rig.dense(data, F16, &[2, 20]);
    let out = rig.dense(rig.malloc(160), F16, &[2, 40]);
    for (format, strides, storage, status, says) in [
        (
            ND,
            &[][..],
            &[800][..],
            161002,
            "mat2: the format must be FRACTAL_NZ",
        ),
        (NZ, &[], &[800], 161002, "need a storage of [3, 2, 16, 16]"),
        (
            NZ,
            &[48, 1],
            &[3, 2, 16, 16],
            200001,
            "with strides [48, 1] is not emulated",
        ),
        (
            50,
            &[],
            &[3, 2, 16, 16],
            200001,
            "FRACTAL_NZ_C0_16 is not emulated",
        ),
    ] {
        let weight = tensor(&rig, (data, F16, format), [&[20, 40], strides, storage]);
        let (actual, _) = phase_one!(
            rig,
            aclnnMatmulWeightNzGetWorkspaceSize(x, weight, out, 0_i8)
        );
        let text = rig.error_text().unwrap();
        assert!(actual == status && text.contains(says), "{actual}: {text}");
    }
}

#[test]
fn a_weight_that_was_tiled_in_another_shape_is_taken_with_a_warning() {
    let product = |rig: &Rig, strides: &[i64], storage: &[i64]| {
        let weight = (rig.malloc(3072), F16, NZ);
        let weight = tensor(rig, weight, [&[32, 48], strides, storage]);
        let x = rig.dense(rig.malloc(128), F16, &[2, 32]);
        let out = rig.dense(rig.malloc(192), F16, &[2, 48]);
        let (status, _) = phase_one!(
            rig,
            aclnnMatmulWeightNzGetWorkspaceSize(x, weight, out, 0_i8)
        );
        status
    };
    let of_32_by_48 = [3, 2, 16, 16];
    let of_48_by_32 = [2, 3, 16, 16];
    for (strides, own, other) in [
        ([48, 1], of_32_by_48, of_48_by_32),
        ([1, 32], of_48_by_32, of_32_by_48),
    ] {
        let rig = Rig::new();
        assert_eq!(product(&rig, &strides, &own), 0);
        assert_eq!(rig.warned(), []);
        assert_eq!(product(&rig, &strides, &other), 0);
        assert_eq!(rig.warned(), [Rule::UnreliableInput]);
    }
}

#[test]
fn a_cast_between_plain_formats_is_a_copy_that_warns() {
    let rig = Rig::new();
    let x = rig.vector(rig.upload(&[1.0, 2.0]), 2);
    let out = rig.malloc(8);
    assert_eq!(storage_for(&rig, x, NCHW, -1), Ok((ND, vec![2])));
    assert_eq!(rig.warned(), [Rule::UnreliableInput]);
    launch!(
        rig,
        aclnnNpuFormatCastGetWorkspaceSize(x, rig.vector(out, 2)),
        aclnnNpuFormatCast
    );
    assert_eq!(rig.read(out, 2), [1.0, 2.0]);

    let rig = Rig::of(Emulator::builder().soc("950"));
    let x = rig.vector(rig.malloc(8), 2);
    assert_eq!(storage_for(&rig, x, ND, -1), Err(361001));
}
