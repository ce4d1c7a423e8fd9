//! Finds ranks that wait for each other, also across communicators and processes.
//!
//! At each tick, a rank that cannot go on shows whose current call must end first. A circle of such
//! statuses may be out of date. It is a deadlock once each rank in it has looked again, and still
//! shows the same. A slow rank shows nothing, and a stopped one does not look again.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use serde::{Deserialize, Serialize};

use super::failure::{Cause, Failure};
use super::file::Locator;
use super::member::Member;
use super::region::Region;

/// Two would do for streams. The rest is for a host that another thread is about to relieve.
const CONFIRMING_HEARTBEATS: u64 = 5;

/// A rank of any communicator.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct RankId {
    file: Locator,
    region: usize,
    rank: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Awaited {
    /// Ranks of the same communicator.
    Peers(Vec<usize>),
    /// A rank of a communicator in the same process.
    Neighbour(RankId),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Status {
    /// What the rank is doing, as the report says it.
    pub text: String,
    /// These change whenever it gets any further.
    pub progress: [u64; 2],
    pub awaited: Awaited,
}

impl Member {
    pub fn id(&self) -> RankId {
        RankId {
            file: self.region.locator(),
            region: self.region.index,
            rank: self.rank,
        }
    }

    /// Call it at each tick, right after finding it true.
    pub fn show(&self, status: &Status) {
        let text = serde_json::to_string(status).unwrap_or_default();
        self.state().status.write(&text);
        self.state().heartbeats.fetch_add(1, SeqCst);
    }

    pub fn show_nothing(&self) {
        self.state().status.write("");
    }
}

/// A rank, and what it showed at one time.
#[derive(Clone)]
struct Observation {
    region: Arc<Region>,
    rank: usize,
    status: Status,
    heartbeats: u64,
}

impl Observation {
    fn of(region: &Arc<Region>, rank: usize) -> Option<Self> {
        let state = region.ranks().get(rank)?;
        let heartbeats = state.heartbeats.load(SeqCst);
        Some(Self {
            status: serde_json::from_str(&state.status.read()?).ok()?,
            region: region.clone(),
            rank,
            heartbeats,
        })
    }

    fn again(&self) -> Option<Self> {
        Self::of(&self.region, self.rank).filter(|now| now.status == self.status)
    }
}

/// Watches for a deadlock that one rank is part of.
#[derive(Default)]
pub(crate) struct Detector {
    suspects: Option<Vec<Observation>>,
}

impl Detector {
    /// Call it at each tick. On a deadlock, it fails every communicator in the circle.
    pub fn look(&mut self, member: &Member) {
        let again = |circle: &Vec<Observation>| circle.iter().map(Observation::again).collect();
        let now: Option<Vec<_>> = self.suspects.as_ref().and_then(again);
        let (Some(circle), Some(now)) = (&self.suspects, now) else {
            // Each rank's heartbeats must count from when all had been seen.
            self.suspects = find_circle(member).as_ref().and_then(again);
            return;
        };
        let mut pairs = circle.iter().zip(&now);
        if pairs.all(|(then, now)| now.heartbeats >= then.heartbeats + CONFIRMING_HEARTBEATS) {
            let texts: Vec<_> = circle.iter().map(|rank| &*rank.status.text).collect();
            let text = format!("these wait for each other: {}", texts.join("; "));
            // A rank that woke in between would fail its next communicator with another cause.
            let failure = Failure::new(Cause::Deadlock, text);
            let regions = || circle.iter().map(|rank| &rank.region);
            regions().for_each(|region| region.note_failure(&failure));
            regions().for_each(|region| region.ring_all());
        }
    }
}

/// The shortest circle through `member`.
fn find_circle(member: &Member) -> Option<Vec<Observation>> {
    let identity = |region: &Region, rank| (region.locator().inode, region.index, rank);
    let start = identity(&member.region, member.rank);
    let mut regions = HashMap::from([((start.0, start.1), member.region.clone())]);
    let mut seen = HashSet::new();
    let mut paths = VecDeque::from([vec![Observation::of(&member.region, member.rank)?]]);
    while let Some(path) = paths.pop_front() {
        let last = path.last()?;
        let (region, ranks) = match &last.status.awaited {
            Awaited::Peers(ranks) => (last.region.clone(), ranks.clone()),
            Awaited::Neighbour(id) => {
                let key = (id.file.inode, id.region);
                let open = || Region::open(id.file, id.region).ok().map(Arc::new);
                let Some(region) = regions.get(&key).cloned().or_else(open) else {
                    continue;
                };
                regions.insert(key, region.clone());
                (region, vec![id.rank])
            }
        };
        for rank in ranks {
            if identity(&region, rank) == start {
                return Some(path);
            }
            if seen.insert(identity(&region, rank))
                && let Some(next) = Observation::of(&region, rank)
            {
                paths.push_back([&path[..], &[next]].concat());
            }
        }
    }
    None
}
