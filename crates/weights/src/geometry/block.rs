//! A box of a reference tensor, and where a model tensor holds it.

use super::{Region, steps_within};
use crate::{Error, Result};

/// A box of a reference tensor, and where a model tensor holds it.
///
/// Reference index `offsets + i` is model index `base[d] + Σ i[a] * steps[a][d]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    region: Region,
    base: Vec<u64>,
    /// Per model dimension: the reference axis that moves along it, and the size of its step.
    movers: Vec<Option<(usize, u64)>>,
}

impl Block {
    /// Validates a mapping. Each reference axis must move forwards along one model dimension of
    /// its own. The steps of an axis with one element are never taken, so they may be anything.
    ///
    /// # Errors
    ///
    /// [`Error::Geometry`], for any other mapping.
    pub fn new(region: Region, base: &[u64], steps: &[impl AsRef<[i64]>]) -> Result<Self> {
        if steps.len() != region.ndim() || steps.iter().any(|row| row.as_ref().len() != base.len())
        {
            return Err(Error::Geometry(format!(
                "steps: expected {} rows, one per reference axis, of {} numbers, one per model \
                 dimension",
                region.ndim(),
                base.len()
            )));
        }
        let mut movers = vec![None; base.len()];
        for (axis, row) in steps.iter().map(AsRef::as_ref).enumerate() {
            if region.lengths()[axis] <= 1 {
                continue;
            }
            let mut moves = row.iter().enumerate().filter(|(_, step)| **step != 0);
            match (moves.next(), moves.next()) {
                (Some((dim, &step)), None) if step > 0 && movers[dim].is_none() => {
                    movers[dim] = Some((axis, step.unsigned_abs()));
                }
                _ => {
                    return Err(Error::Geometry(format!(
                        "non-rectangular mapping: reference axis {axis}, with steps {row:?}, must \
                         move forwards along one model dimension of its own"
                    )));
                }
            }
        }
        Ok(Self {
            region,
            base: base.to_vec(),
            movers,
        })
    }
}

/// The part of a block that a shard of the model tensor holds, in reference coordinates.
///
/// ```
/// use ascend_ops_weights::{Block, Region, local_block_box};
///
/// // K is rows 8 to 11 of a fused QKV. The shard has rows 6 to 9 and columns 3 to 5.
/// let k = Block::new(Region::new(&[0, 0], &[4, 6])?, &[8, 0], &[[1, 0], [0, 1]])?;
/// let held = local_block_box(&k, &Region::new(&[6, 3], &[4, 3])?)?;
/// assert_eq!(held, Some(Region::new(&[0, 3], &[2, 3])?));
/// # Ok::<(), ascend_ops_weights::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Geometry`], if `shard` does not have the model tensor's number of dimensions.
pub fn local_block_box(block: &Block, shard: &Region) -> Result<Option<Region>> {
    if shard.ndim() != block.base.len() {
        return Err(Error::Geometry(format!(
            "the shard has {} dimensions, but the block's model tensor has {}",
            shard.ndim(),
            block.base.len()
        )));
    }
    let mut held = block.region.clone();
    for (dim, (&base, mover)) in block.base.iter().zip(&block.movers).enumerate() {
        match *mover {
            Some((axis, step)) => {
                let kept = steps_within(base, step, held.lengths()[axis], &shard.range(dim));
                let offset = held.offsets()[axis];
                held.set_range(axis, offset + kept.start..offset + kept.end);
            }
            None if shard.range(dim).contains(&base) => {}
            None => return Ok(None),
        }
    }
    Ok((held.volume() > 0).then_some(held))
}
