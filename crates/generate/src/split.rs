//! Tensor parallelism: which part of each layer a device holds, and the sum of the parts.

use anyhow::ensure;
use ascend_ops::sharding::Reduction;
use ascend_ops::{Communicator, Result, Tensor};

use crate::config::Config;

/// What one device holds of an axis of a weight.
#[derive(Clone, Copy)]
pub(crate) struct Share {
    pub whole: usize,
    pub start: usize,
    pub len: usize,
}

impl Share {
    pub fn all(whole: usize) -> Self {
        Self {
            whole,
            start: 0,
            len: whole,
        }
    }

    /// From heads to their elements.
    pub fn times(self, width: usize) -> Self {
        Self {
            whole: self.whole * width,
            start: self.start * width,
            len: self.len * width,
        }
    }
}

/// One of the devices that a model is split over.
pub(crate) enum Rank {
    Only,
    Among(Communicator),
}

impl Rank {
    pub fn is_first(&self) -> bool {
        self.place().0 == 0
    }

    /// Of fewer than there are devices, neighbours hold the same one.
    pub fn share(&self, whole: usize) -> Share {
        let (rank, size) = self.place();
        Share {
            whole,
            start: whole * rank / size,
            len: whole.div_ceil(size),
        }
    }

    /// Queues the sum of every device's `term`.
    pub fn sum(&self, term: Tensor) -> Result<Tensor> {
        match self {
            Self::Only => Ok(term),
            Self::Among(communicator) => communicator.all_reduce(&term, Reduction::Sum),
        }
    }

    fn place(&self) -> (usize, usize) {
        match self {
            Self::Only => (0, 1),
            Self::Among(communicator) => (communicator.rank(), communicator.size()),
        }
    }
}

/// Fails unless `devices` can hold equal shares.
pub(crate) fn check(config: &Config, devices: usize) -> anyhow::Result<()> {
    let Config {
        heads, kv_heads, ..
    } = *config;
    ensure!(
        heads.is_multiple_of(devices)
            && (kv_heads.is_multiple_of(devices) || devices.is_multiple_of(kv_heads)),
        "{heads} query heads and {kv_heads} key heads cannot be split evenly over {devices} devices"
    );
    for layer in 0..config.layers {
        let width = config.mlp_width(layer);
        ensure!(
            width.is_multiple_of(devices),
            "an MLP of width {width} cannot be split evenly over {devices} devices"
        );
    }
    Ok(())
}
