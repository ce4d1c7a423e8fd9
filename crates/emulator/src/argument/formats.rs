//! The formats of a call's tensors.

use ascend_ops::op::generated::Formats;
use ascend_ops::sys;

use super::codes::unknown_format;
use super::value::Arg;
use super::view::View;
use crate::status::{Outcome, Refusal};

/// These only name the axes of strided memory. The other formats are tiled.
const PLAIN: [i32; 8] = [
    sys::ACL_FORMAT_ND,
    sys::ACL_FORMAT_NCL,
    sys::ACL_FORMAT_NCHW,
    sys::ACL_FORMAT_NCDHW,
    sys::ACL_FORMAT_NC,
    sys::ACL_FORMAT_NHWC,
    sys::ACL_FORMAT_NDHWC,
    sys::ACL_FORMAT_HWCN,
];

/// Refuses the formats that the function does by its `rules`, and then any tiled one as not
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
    };
    if views().all(|(_, view)| view.format == sys::ACL_FORMAT_ND) {
        return Ok(());
    }
    // `aclnnCat` drops these before it compares formats.
    let counts = |view: &View| view.shape() != [0];
    let first = (views().find(|(_, view)| counts(view))).map(|(_, view)| view.format);
    let is_plain = |view: &View| PLAIN.contains(&view.format);
    for rule in rules {
        for (at, view) in views() {
            let wanted = match rule {
                Formats::Nd if view.format != sys::ACL_FORMAT_ND => "the format ND",
                _ if !is_plain(view) => "a format that is not private",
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
    match views().find(|(_, view)| !is_plain(view)) {
        Some((at, view)) => Err(unknown_format(view.format).about(name(at))),
        None => Ok(()),
    }
}
