//! Entry points that come from a spec. The library has no specs yet.

use crate::Package;
use crate::aclnn::Arg;
use crate::device::Heap;
use crate::ordinary::Role;
use crate::settings::Release;
use crate::status::Outcome;

pub(crate) fn built_in() -> Package {
    Package(&[])
}

pub(crate) enum FromSpec {}

impl FromSpec {
    pub fn since(&self) -> Option<Release> {
        match *self {}
    }
    pub fn param(&self, _: usize) -> (&'static str, Role) {
        match *self {}
    }
    pub fn check(&self, _: ascend_ops::Chip, _: &mut [Arg]) -> Outcome<usize> {
        match *self {}
    }
    pub fn compute(&self, _: usize, _: ascend_ops::Chip, _: &[Arg], _: &mut Heap) -> Outcome {
        match *self {}
    }
}
