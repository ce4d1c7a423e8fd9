//! The operators that move a tensor's elements into tiles, or out of them.

use ascend_ops::op::generated::Platform;
use ascend_ops::{Chip, DType, Layout, Nz, Tensor, Tiling, sys};

use crate::argument::{Arg, Dims, View, is_plain, unknown_format};
use crate::misuse::Rule;
use crate::rules::Rules;
use crate::status::{ACLNN_RUNTIME, KERNEL_FAULT, Outcome, Refusal};

/// The forms of NZ whose code tells the width of a tile, and that width.
pub(crate) const NZ_OF_WIDTH: [(i32, usize); 4] = [(50, 16), (51, 32), (52, 2), (53, 4)];
const DHWCN: i32 = 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FormatCast {
    /// From its first argument to its second.
    Between,
    /// To NZ, in its argument's own memory. It also rewrites the descriptor.
    InPlace,
}

/// A tensor in a plain format, and how a tiled one holds it.
pub(crate) struct TiledLayout {
    /// The order of axes that gives the channels second.
    axes: Option<&'static [usize]>,
    tiling: Tiling,
    pub storage_dims: Dims,
}

pub(crate) fn is_nz(format: i32) -> bool {
    format == sys::ACL_FORMAT_FRACTAL_NZ || NZ_OF_WIDTH.iter().any(|(code, _)| *code == format)
}

pub(crate) fn is_tiled(format: i32) -> bool {
    use sys::*;
    let others = [
        ACL_FORMAT_NC1HWC0,
        ACL_FORMAT_FRACTAL_Z,
        ACL_FORMAT_NDC1HWC0,
        ACL_FRACTAL_Z_3D,
    ];
    is_nz(format) || others.contains(&format)
}

impl TiledLayout {
    /// Refuses formats between which `platform` has no cast. `width` is that of a tile.
    pub fn new(
        platform: Platform,
        [plain, tiled]: [i32; 2],
        shape: &[usize],
        width: usize,
    ) -> Outcome<Self> {
        use sys::*;
        let (axes, since): (Option<&'static [usize]>, _) = match (plain, tiled) {
            (ACL_FORMAT_ND | ACL_FORMAT_NCL, _) if is_nz(tiled) => (None, (8, 5)),
            (ACL_FORMAT_NCHW | ACL_FORMAT_NCDHW, ACL_FORMAT_FRACTAL_NZ) => (None, (9, 0)),
            (ACL_FORMAT_NCDHW, ACL_FORMAT_NDC1HWC0 | ACL_FRACTAL_Z_3D) => {
                (Some(&[0, 1, 2, 3, 4]), (8, 5))
            }
            (ACL_FORMAT_NCHW, ACL_FORMAT_NC1HWC0 | ACL_FORMAT_FRACTAL_Z) => {
                (Some(&[0, 1, 2, 3]), (9, 1))
            }
            (ACL_FORMAT_NHWC, ACL_FORMAT_NC1HWC0) => (Some(&[0, 3, 1, 2]), (9, 1)),
            (ACL_FORMAT_HWCN, ACL_FORMAT_FRACTAL_Z) => (Some(&[3, 2, 0, 1]), (9, 1)),
            (ACL_FORMAT_NDHWC, ACL_FORMAT_NDC1HWC0) => (Some(&[0, 4, 1, 2, 3]), (9, 1)),
            (DHWCN, ACL_FRACTAL_Z_3D) => return Err(unknown_format(DHWCN)),
            _ => return Err(no_cast(platform, plain, tiled)),
        };
        if platform.cann < since {
            return Err(no_cast(platform, plain, tiled));
        }
        let (tiling, storage_dims) = match (axes, shape) {
            _ if width == 0 => return Err(Refusal::invalid("the tiles have no width")),
            (None, &[ref batch @ .., rows, columns]) => {
                let tiling = Tiling::nz(batch.iter().product(), [rows, columns], width);
                let dims = [batch, &tiling.stored()[1..]].concat();
                (tiling, dims)
            }
            (Some(axes), _) if axes.len() == shape.len() => {
                let sizes: Vec<_> = axes.iter().map(|&axis| shape[axis]).collect();
                by_channels(tiled, &sizes, width)
            }
            _ => {
                return Err(Refusal::invalid(format!(
                    "the shape {shape:?} does not suit a cast between aclFormat {plain} and {tiled}"
                )));
            }
        };
        Ok(Self {
            axes,
            tiling,
            storage_dims: storage_dims.iter().map(|&size| size as i64).collect(),
        })
    }

    fn channels_second(&self, plain: &Tensor) -> ascend_ops::Result<Tensor> {
        self.axes
            .map_or_else(|| Ok(plain.clone()), |axes| plain.permute(axes))
    }
}

/// The tiling of images or filters, and the storage's shape. `sizes` is N, C, perhaps D, H and W.
fn by_channels(tiled: i32, sizes: &[usize], width: usize) -> (Tiling, Vec<usize>) {
    let (depth, area) = sizes[2..].split_at(sizes.len() - 4);
    let folded = [
        sizes[0],
        sizes[1],
        depth.iter().product(),
        area.iter().product(),
    ];
    if matches!(tiled, sys::ACL_FORMAT_NC1HWC0 | sys::ACL_FORMAT_NDC1HWC0) {
        let dims = [
            &sizes[..1],
            depth,
            &[sizes[1].div_ceil(width)],
            area,
            &[width],
        ]
        .concat();
        return (Tiling::images(folded, width), dims);
    }
    let tiling = Tiling::filters(folded, width);
    let stored = tiling.stored();
    let dims = [&[stored[..3].iter().product()], &stored[3..]].concat();
    (tiling, dims)
}

/// torch_npu takes this status as a sign to try its legacy path.
pub(crate) fn no_cast(platform: Platform, one: i32, other: i32) -> Refusal {
    let message = format!("{platform} has no cast between aclFormat {one} and {other}");
    Refusal::new(ACLNN_RUNTIME, message)
}

/// Whether a cast between these formats is taken as a copy, which it is with a warning.
///
/// CANN has none. But unless `allow_internal_format` is set, torch_npu on an A2 or A3 asks for one in
/// place of every cast to tiles, and on hardware then copies through its legacy path.
pub(crate) fn is_copy(platform: Platform, rules: &Rules, formats: [i32; 2]) -> Outcome<bool> {
    if platform.chip == Chip::Ascend950
        || platform.cann < (9, 1)
        || !formats.into_iter().all(is_plain)
    {
        return Ok(false);
    }
    let message =
        "CANN has no cast between plain formats, for which torch_npu takes its legacy path";
    rules.report(Rule::UnreliableInput, ACLNN_RUNTIME, message)?;
    Ok(true)
}

/// Refuses a dtype that `platform` does not cast to tiles.
pub(crate) fn check_tiled_dtype(platform: Platform, dtype: DType) -> Outcome {
    use DType::*;
    let is_950 = platform.chip == Chip::Ascend950;
    match dtype {
        I8 | F32 | F16 | BF16 | I32 => Ok(()),
        U8 if !is_950 || platform.cann >= (9, 1) => Ok(()),
        U32 if !is_950 => Ok(()),
        F8E4M3 if is_950 => Ok(()),
        _ => Err(Refusal::invalid(format!(
            "{platform} has no tiles of {dtype}"
        ))),
    }
}

/// The tiles that a weight becomes in its own memory.
pub(crate) fn tiles_in_place(weight: &View) -> Outcome<Nz> {
    let upright = Layout::from(*weight.layout.shape());
    Nz::of(weight.dtype, &upright).map_err(|error| Refusal::invalid(error.to_string()))
}

impl FormatCast {
    pub fn named(function: &str) -> Option<Self> {
        match function {
            "aclnnNpuFormatCast" => Some(Self::Between),
            "aclnnTransMatmulWeight" => Some(Self::InPlace),
            _ => None,
        }
    }

    /// Checks the formats of a call that has passed its spec's rules, and marks the tiles.
    pub fn check(platform: Platform, rules: &Rules, args: &mut [Arg]) -> Outcome {
        match args {
            [Arg::Tensor(weight)] => {
                if weight.format != sys::ACL_FORMAT_ND {
                    return Err(Refusal::invalid(format!(
                        "`weight` must have the format ND, got aclFormat {}",
                        weight.format
                    )));
                }
                let numel = tiles_in_place(weight)?.tiling().numel();
                weight.hold_tiles(numel.max(weight.layout.extent()))
            }
            [Arg::Tensor(from), Arg::Tensor(to)] => {
                if is_copy(platform, rules, [from.format, to.format])? {
                    return Ok(());
                }
                check_tiled_dtype(platform, from.dtype)?;
                let TiledLayout {
                    tiling,
                    storage_dims,
                    ..
                } = tiled_layout(platform, from, to)?;
                let tiled = if is_tiled(to.format) { to } else { from };
                tiled.expect_storage(&storage_dims)?;
                tiled.hold_tiles(tiling.numel())
            }
            _ => unreachable!("the spec requires each tensor"),
        }
    }

    /// `on_host` has a tensor for each argument: all of its storage as a vector, if it holds tiles.
    pub fn run(platform: Platform, args: &[Arg], on_host: &[Tensor]) -> Outcome {
        let moved = match (args, on_host) {
            _ if args.iter().flat_map(Arg::views).any(View::is_empty) => Ok(()),
            ([Arg::Tensor(weight)], [storage]) => {
                let nz = tiles_in_place(weight)?;
                let plain = storage.as_strided(weight.shape(), weight.layout.strides(), 0);
                let tiles = storage.narrow(0, 0, nz.tiling().numel());
                plain.and_then(|plain| nz.tiling().write(&tiles?, &plain))
            }
            ([Arg::Tensor(from), Arg::Tensor(to)], [source, target])
                if !from.holds_tiles && !to.holds_tiles =>
            {
                target.clone().copy_from(source)
            }
            ([Arg::Tensor(from), Arg::Tensor(to)], [source, target]) => {
                let pair = tiled_layout(platform, from, to)?;
                if is_tiled(to.format) {
                    pair.channels_second(source)
                        .and_then(|plain| pair.tiling.write(target, &plain))
                } else {
                    pair.channels_second(target).and_then(|mut plain| {
                        plain.copy_from(&pair.tiling.read(source, plain.shape())?)
                    })
                }
            }
            _ => unreachable!("the spec requires each tensor"),
        };
        moved.map_err(|error| Refusal::new(KERNEL_FAULT, error.to_string()))
    }
}

fn tiled_layout(platform: Platform, from: &View, to: &View) -> Outcome<TiledLayout> {
    let (plain, tiled) = if is_tiled(to.format) {
        (from, to)
    } else {
        (to, from)
    };
    let formats = [plain.format, tiled.format];
    TiledLayout::new(platform, formats, plain.shape(), tiled.storage_width)
}
