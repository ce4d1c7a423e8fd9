//! The core operators on `cpu`: a module for each group, which hands calls to the kernels' loops.

pub(crate) mod activation;
pub(crate) mod arithmetic;
pub(crate) mod bounds;
pub(crate) mod comparison;
pub(crate) mod creation;
mod dims;
mod elementwise;
pub(crate) mod gather;
pub(crate) mod layer_norm;
pub(crate) mod logic;
pub(crate) mod math;
pub(crate) mod movement;
pub(crate) mod optimizer;
pub(crate) mod places;
pub(crate) mod product;
pub(crate) mod reduction;
pub(crate) mod scatter;
pub(crate) mod softmax;
pub(crate) mod sorting;

use self::dims::*;
use super::temporary;
use super::views::Viewable;
