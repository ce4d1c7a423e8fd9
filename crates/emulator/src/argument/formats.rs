//! The formats of a call's tensors.

use ascend_ops::op::generated::{Formats, LAYOUTS, Layout, Layouts, Platform, Tiled};
use ascend_ops::{Nz, sys};

use super::codes::unknown_format;
use super::value::Arg;
use super::view::View;
use crate::misuse::Rule;
use crate::rules::Rules;
use crate::status::{ACLNN_INVALID, Outcome, Refusal};

/// Marks the tensors in NZ that the function takes so, as `tiled` lists them.
#[inline]
pub(crate) fn mark_tiled_weights(
    args: &mut [Arg],
    tiled: &[(usize, Tiled)],
    rules: &Rules,
    name: impl Fn(usize) -> &'static str,
) -> Outcome {
    for &(position, when) in tiled {
        for view in args[position].views_mut() {
            mark_tiled(view, when).map_err(|refusal| refusal.about(name(position)))?;
            // CANN compares no sizes of the tiles but their product, so the call goes ahead.
            if view.has_other_tiles {
                let message = format!(
                    "`{}` is read as the tiles of {:?}, but its storage has other tiles, as after \
                     a reshape in NZ, so the result is wrong",
                    name(position),
                    view.shape()
                );
                rules.report(Rule::UnreliableInput, ACLNN_INVALID, message)?;
            }
        }
    }
    Ok(())
}

fn mark_tiled(view: &mut View, when: Tiled) -> Outcome {
    if view.format != sys::ACL_FORMAT_FRACTAL_NZ {
        if when == Tiled::Always && is_plain(view.format) {
            let format = view.format;
            let message = format!("the format must be FRACTAL_NZ, got aclFormat {format}");
            return Err(Refusal::invalid(message));
        }
        return Ok(());
    }
    let nz = Nz::of(view.dtype, &view.layout)
        .map_err(|_| Refusal::not_emulated(format!("NZ as {}{}", view.dtype, view.layout)))?;
    // The other functions work the storage's shape out themselves, and ggml leaves it to them.
    if when == Tiled::Always {
        view.expect_storage(&nz.storage_dims())?;
    }
    view.hold_tiles(nz.tiling().numel())
}

/// Refuses the formats that the function does by its `rules`, and then any other tiled one as not
/// emulated. `name` gives that of a parameter.
#[inline]
pub(crate) fn check_formats(
    args: &[Arg],
    rules: impl Iterator<Item = Formats>,
    name: impl Fn(usize) -> &'static str,
) -> Outcome {
    let views = || {
        let args = args.iter().enumerate();
        args.flat_map(|(at, arg)| arg.views().iter().map(move |view| (at, view)))
            .filter(|(_, view)| !view.holds_tiles)
    };
    if views().all(|(_, view)| view.format == sys::ACL_FORMAT_ND) {
        return Ok(());
    }
    // `aclnnCat` drops these before it compares formats.
    let counts = |view: &View| view.shape() != [0];
    let first = views()
        .find(|(_, view)| counts(view))
        .map(|(_, view)| view.format);
    for rule in rules {
        for (at, view) in views() {
            let wanted = match rule {
                Formats::Nd if view.format != sys::ACL_FORMAT_ND => "the format ND",
                _ if !is_plain(view.format) => "a format that is not private",
                Formats::Same if counts(view) && Some(view.format) != first => {
                    "the first tensor's format"
                }
                _ => continue,
            };
            return Err(Refusal::invalid(format!(
                "`{}` must have {wanted}, got aclFormat {}",
                name(at),
                view.format
            )));
        }
    }
    match views().find(|(_, view)| !is_plain(view.format)) {
        Some((at, view)) => Err(unknown_format(view.format).about(name(at))),
        None => Ok(()),
    }
}

/// Whether a format only names the axes of strided memory.
pub(crate) fn is_plain(format: i32) -> bool {
    layout_of(format).is_some()
}

/// `None` for a format that is not plain.
fn layout_of(format: i32) -> Option<Layout> {
    Some(match format {
        sys::ACL_FORMAT_ND => Layout::Nd,
        sys::ACL_FORMAT_NCL => Layout::Ncl,
        sys::ACL_FORMAT_NCHW => Layout::Nchw,
        sys::ACL_FORMAT_NCDHW => Layout::Ncdhw,
        sys::ACL_FORMAT_NC => Layout::Nc,
        sys::ACL_FORMAT_NHWC => Layout::Nhwc,
        sys::ACL_FORMAT_NDHWC => Layout::Ndhwc,
        sys::ACL_FORMAT_HWCN => Layout::Hwcn,
        _ => return None,
    })
}

/// What `layouts` lists for the parameter at `position`.
fn listed(
    layouts: &[Layouts],
    position: usize,
    platform: Platform,
) -> impl Iterator<Item = Layout> {
    let own = layouts.iter();
    let own = own.filter(move |it| it.param == position && it.on.contains(platform));
    own.flat_map(|it| it.formats.iter().copied())
}

/// Refuses a format that is not among those which `layouts` lists for its parameter, if any.
#[inline]
pub(crate) fn check_layouts(
    args: &[Arg],
    layouts: &[Layouts],
    platform: Platform,
    name: impl Fn(usize) -> &'static str,
) -> Outcome {
    for position in layouts.iter().map(|it| it.param) {
        let listed = || listed(layouts, position, platform);
        for view in args[position].views() {
            let takes_it = |layout| layout == Layout::Any || Some(layout) == layout_of(view.format);
            if listed().next().is_none() || listed().any(takes_it) {
                continue;
            }
            let wanted = LAYOUTS
                .iter()
                .filter(|(_, it)| listed().any(|own| own == *it));
            let wanted: Vec<_> = wanted.map(|(word, _)| *word).collect();
            return Err(Refusal::invalid(format!(
                "`{}` must have the format {}, got aclFormat {}",
                name(position),
                wanted.join(" or "),
                view.format
            )));
        }
    }
    Ok(())
}

/// The order of axes that makes a tensor's N, C and the rest, if the function goes by its format.
#[inline]
pub(crate) fn channels_first(
    view: &View,
    position: usize,
    layouts: &[Layouts],
    platform: Platform,
) -> Option<&'static [usize]> {
    let layout =
        listed(layouts, position, platform).find(|&it| Some(it) == layout_of(view.format))?;
    match (layout, view.shape().len()) {
        (Layout::Nhwc, 3) => Some(&[2, 0, 1]),
        (Layout::Nhwc, 4) => Some(&[0, 3, 1, 2]),
        (Layout::Hwcn, 4) => Some(&[3, 2, 0, 1]),
        (Layout::Ndhwc, 4) => Some(&[3, 0, 1, 2]),
        (Layout::Ndhwc, 5) => Some(&[0, 4, 1, 2, 3]),
        _ => None,
    }
}
