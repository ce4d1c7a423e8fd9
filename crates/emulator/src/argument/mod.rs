//! The arguments of an operator: their descriptors, and the copies that a launch keeps.

mod codes;
mod descriptor;
mod formats;
mod value;
mod view;

pub(crate) use codes::{unknown_dtype, unknown_format};
pub(crate) use descriptor::{Content, Descriptor, DescriptorKind, Dims, TensorDesc, element_count};
pub(crate) use formats::{
    channels_first, check_formats, check_layouts, is_plain, mark_tiled_weights,
};
pub(crate) use value::{Arg, RawValue, Role};
pub use value::{CArgument, Raw};
pub(crate) use view::View;
