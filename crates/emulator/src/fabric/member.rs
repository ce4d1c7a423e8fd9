//! One rank of a communicator: how it joins and leaves, and how it finds that another is gone.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{fmt, io};

use super::failure::{Cause, Failure};
use super::file::Locator;
use super::futex::Doorbell;
use super::region::{RankState, Region};
use super::timeouts::{CONNECT, EXECUTE, Timeouts};

/// How often a rank that waits looks for dead ranks and deadlocks.
pub(crate) const TICK: Duration = Duration::from_millis(100);

pub(crate) struct Member {
    pub region: Arc<Region>,
    pub rank: usize,
    pub size: usize,
    pub name: String,
    /// For a sub-communicator: where its ranks are known before they join, and their numbers there.
    parent: Option<(Arc<Region>, Vec<usize>)>,
    process: u32,
    timeouts: Timeouts,
}

impl Member {
    /// A rank that has yet to [`join`](Self::join). Without a `name`, all ranks make up the same.
    pub fn new(region: Region, rank: usize, size: usize, name: Option<String>) -> Self {
        let made_up = || format!("hccl_{}_{}", region.locator().inode, region.index);
        Self {
            name: name.unwrap_or_else(made_up),
            region: region.into(),
            rank,
            size,
            parent: None,
            process: std::process::id(),
            timeouts: Timeouts::from_environment(),
        }
    }

    /// As [`new`](Self::new), for the sub-communicator of these `ranks` that has this `identity`.
    pub fn sub_member(
        &self,
        ranks: &[usize],
        identity: impl Hash,
        rank: usize,
        name: Option<String>,
    ) -> io::Result<Self> {
        let mut key = DefaultHasher::new();
        (self.region.index, ranks, identity).hash(&mut key);
        Ok(Self {
            parent: Some((self.region.clone(), ranks.to_vec())),
            ..Self::new(self.region.sibling(key.finish())?, rank, ranks.len(), name)
        })
    }

    /// Joins as this rank, without waiting for the others.
    pub fn join(&self) -> Result<(), Failure> {
        let Self { rank, size, .. } = *self;
        let mismatch = |text| Failure::new(Cause::Mismatch, text);
        if self.region.is_complete() {
            // The communicator is whole without this rank, and goes on.
            let text = format!(
                "rank {rank} joins \"{}\", which has all its ranks",
                self.name
            );
            return Err(mismatch(text));
        }
        let settled = self.region.settle_size(size);
        let problem = if settled != size {
            let ranks = self.region.ranks().iter();
            let first = ranks
                .map(RankState::has_joined)
                .position(|has_joined| has_joined);
            let other = first.map_or("another".into(), |first| format!("rank {first}"));
            format!("rank {rank} asks for {size} ranks, but {other} for {settled}")
        } else if !self.state().take(self.region.locator()) {
            format!("two ranks ask to be rank {rank}")
        } else {
            self.region.ring_all();
            return Ok(());
        };
        Err(self.fail(Cause::Mismatch, problem))
    }

    /// Waits until all ranks have joined. Those that have not need the file from its `maker`.
    pub fn await_others(&self, maker: Locator) -> Result<(), Failure> {
        let since = Instant::now();
        loop {
            let rings = self.doorbell().rings();
            let is_maker_gone = maker.is_gone();
            let absence = self.find_absence(0..self.size, since.elapsed());
            if self.region.is_complete() {
                return Ok(());
            }
            if let Some(failure) = self.region.failure() {
                return Err(failure);
            }
            if let Some((cause, problem)) = absence {
                return Err(self.fail(cause, problem));
            }
            if is_maker_gone {
                let problem = format!("process {}, which made the root info, has died", maker.pid);
                return Err(self.fail(Cause::Lost, problem));
            }
            self.doorbell().wait(rings, TICK);
        }
    }

    /// Why one of these ranks will never do its part, if so, after this rank has `waited` for them.
    pub fn find_absence(
        &self,
        ranks: impl IntoIterator<Item = usize>,
        waited: Duration,
    ) -> Option<(Cause, String)> {
        let mut unjoined = Vec::new();
        for rank in ranks {
            let state = &self.region.ranks()[rank];
            let in_parent = || {
                let (parent, ranks) = self.parent.as_ref()?;
                parent.locator_of(ranks[rank])
            };
            // A rank leaves before it closes the file, so this order never takes that for a death.
            let locator = self.region.locator_of(rank).or_else(in_parent);
            let gone = locator.filter(Locator::is_gone);
            if state.has_left() {
                let problem = format!("rank {rank} has destroyed its communicator");
                return Some((Cause::Lost, problem));
            }
            if let Some(Locator { pid, .. }) = gone {
                return Some((Cause::Lost, format!("rank {rank} (process {pid}) has died")));
            }
            if waited > self.timeouts.connect && !state.has_joined() {
                unjoined.push(rank);
            }
        }
        let problem = || format!("the ranks {unjoined:?} have not joined within {CONNECT}");
        (!unjoined.is_empty()).then(|| (Cause::Late, problem()))
    }

    /// Why to give up on the ranks that are still `missing` from a call, if the user has set a limit.
    pub fn find_delay(&self, missing: &[usize], waited: Duration) -> Option<(Cause, String)> {
        let problem = || format!("the ranks {missing:?} have not come within {EXECUTE}");
        (waited > self.timeouts.execute? && !missing.is_empty()).then(|| (Cause::Late, problem()))
    }

    /// Ends the communicator for every rank, and gives the first failure that it had.
    pub fn fail(&self, cause: Cause, problem: impl fmt::Display) -> Failure {
        let text = format!("in \"{}\", {problem}", self.name);
        self.region.fail(Failure::new(cause, text))
    }

    pub fn leave(&self) {
        self.region.leave(self.rank);
    }

    /// Whether this is a forked child's copy, which has no say in the communicator.
    pub fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    pub(super) fn state(&self) -> &RankState {
        &self.region.ranks()[self.rank]
    }

    pub fn doorbell(&self) -> &Doorbell {
        &self.state().doorbell
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "rank {} of \"{}\"", self.rank, self.name)
    }
}
