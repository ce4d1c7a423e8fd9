//! The core operators on `cpu`: a module for each group, which hands calls to the kernels' loops.

mod dims;
pub(crate) mod layer_norm;
pub(crate) mod product;
pub(crate) mod reduction;
mod room;
pub(crate) mod softmax;
pub(crate) mod sorting;
mod views;

use self::dims::*;
use self::views::Viewable;
