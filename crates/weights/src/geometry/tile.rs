//! Cutting a box into pieces of bounded size.

use std::iter::FusedIterator;

use super::{Region, volume};
use crate::{Error, Result};

/// Cuts a box into disjoint tiles of at most `limit` elements, lazily and in row-major order.
///
/// Each tile is one run of the box's elements. An empty box has no tiles.
///
/// ```
/// use ascend_ops_weights::{Region, tile_box};
///
/// let rows: Vec<_> = tile_box(&Region::new(&[10, 20], &[5, 3])?, 7)?
///     .map(|tile| (tile.offsets()[0], tile.lengths()[0]))
///     .collect();
/// assert_eq!(rows, [(10, 2), (12, 2), (14, 1)]);
/// # Ok::<(), ascend_ops_weights::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Geometry`], if `limit` is 0.
pub fn tile_box(region: &Region, limit: u64) -> Result<Tiles> {
    if limit == 0 {
        return Err(Error::Geometry(
            "limit: a tile needs at least 1 element".into(),
        ));
    }
    Ok(Tiles::new(region.clone(), limit))
}

/// The iterator of [`tile_box`].
#[derive(Clone, Debug)]
pub struct Tiles {
    region: Region,
    /// The lengths of a tile that no edge of the box cuts short.
    full: Vec<u64>,
    upcoming: Option<Region>,
}

impl Tiles {
    pub(super) fn new(region: Region, limit: u64) -> Self {
        let lengths = region.lengths();
        let fitting = |dim: usize| limit / volume(&lengths[dim + 1..]).max(1);
        let full: Vec<u64> = (0..lengths.len())
            .map(|dim| fitting(dim).max(1).min(lengths[dim]))
            .collect();
        let upcoming = (region.volume() > 0).then(|| Region::of(region.offsets(), &full));
        Self {
            region,
            full,
            upcoming,
        }
    }
}

impl Iterator for Tiles {
    type Item = Region;

    fn next(&mut self) -> Option<Region> {
        let tile = self.upcoming.take()?;
        let mut following = tile.clone();
        for dim in (0..tile.ndim()).rev() {
            let whole = self.region.range(dim);
            let reached = tile.range(dim).end;
            if reached < whole.end {
                following.set_range(
                    dim,
                    reached..reached + self.full[dim].min(whole.end - reached),
                );
                self.upcoming = Some(following);
                break;
            }
            following.set_range(dim, whole.start..whole.start + self.full[dim]);
        }
        Some(tile)
    }
}

impl FusedIterator for Tiles {}
