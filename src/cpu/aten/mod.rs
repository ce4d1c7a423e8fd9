//! The core operators on `cpu`: a module for each group, which hands calls to the kernels' loops.

pub(crate) mod creation;
mod dims;
pub(crate) mod gather;
pub(crate) mod layer_norm;
pub(crate) mod movement;
pub(crate) mod places;
pub(crate) mod product;
pub(crate) mod reduction;
mod room;
pub(crate) mod scatter;
pub(crate) mod softmax;
pub(crate) mod sorting;
mod views;

use self::dims::*;
use self::views::Viewable;
