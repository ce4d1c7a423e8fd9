//! The core operators on `cpu`: a module for each group, which hands calls to the kernels' loops.

mod dims;
pub(crate) mod reduction;
mod views;

use self::dims::*;
use self::views::Viewable;
