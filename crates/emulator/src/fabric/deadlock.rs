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
const CONFIRMING_BEATS: u64 = 5;

/// A rank of any communicator.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Place {
    file: Locator,
    region: usize,
    rank: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Awaited {
    /// Ranks of the same communicator.
    Peers(Vec<usize>),
    /// A rank of a communicator in the same process.
    Neighbour(Place),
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
    pub fn place(&self) -> Place {
        Place {
            file: self.region.locator(),
            region: self.region.index,
            rank: self.rank,
        }
    }

    /// Call it at each tick, right after finding it true.
    pub fn show(&self, status: &Status) {
        let text = serde_json::to_string(status).unwrap_or_default();
        self.seat().status.write(&text);
        self.seat().beats.fetch_add(1, SeqCst);
    }

    pub fn show_nothing(&self) {
        self.seat().status.write("");
    }
}

/// A rank, and what it showed at one time.
#[derive(Clone)]
struct Sighting {
    region: Arc<Region>,
    rank: usize,
    status: Status,
    beats: u64,
}

impl Sighting {
    fn of(region: &Arc<Region>, rank: usize) -> Option<Self> {
        let seat = region.seats().get(rank)?;
        let beats = seat.beats.load(SeqCst);
        Some(Self {
            status: serde_json::from_str(&seat.status.read()?).ok()?,
            region: region.clone(),
            rank,
            beats,
        })
    }

    fn again(&self) -> Option<Self> {
        Self::of(&self.region, self.rank).filter(|now| now.status == self.status)
    }
}

/// Watches for a deadlock that one rank is part of.
#[derive(Default)]
pub(crate) struct Detector {
    suspects: Option<Vec<Sighting>>,
}

impl Detector {
    /// Call it at each tick. On a deadlock, it fails every communicator in the circle.
    pub fn look(&mut self, member: &Member) {
        let again = |circle: &Vec<Sighting>| circle.iter().map(Sighting::again).collect();
        let now: Option<Vec<_>> = self.suspects.as_ref().and_then(again);
        let (Some(circle), Some(now)) = (&self.suspects, now) else {
            // Each rank's beats must count from when all had been seen.
            self.suspects = find_circle(member).as_ref().and_then(again);
            return;
        };
        let mut pairs = circle.iter().zip(&now);
        if pairs.all(|(then, now)| now.beats >= then.beats + CONFIRMING_BEATS) {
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
fn find_circle(member: &Member) -> Option<Vec<Sighting>> {
    let identity = |region: &Region, rank| (region.locator().inode, region.index, rank);
    let start = identity(&member.region, member.rank);
    let mut regions = HashMap::from([((start.0, start.1), member.region.clone())]);
    let mut seen = HashSet::new();
    let mut paths = VecDeque::from([vec![Sighting::of(&member.region, member.rank)?]]);
    while let Some(path) = paths.pop_front() {
        let last = path.last()?;
        let (region, ranks) = match &last.status.awaited {
            Awaited::Peers(ranks) => (last.region.clone(), ranks.clone()),
            Awaited::Neighbour(place) => {
                let key = (place.file.inode, place.region);
                let open = || Region::open(place.file, place.region).ok().map(Arc::new);
                let Some(region) = regions.get(&key).cloned().or_else(open) else {
                    continue;
                };
                regions.insert(key, region.clone());
                (region, vec![place.rank])
            }
        };
        for rank in ranks {
            if identity(&region, rank) == start {
                return Some(path);
            }
            if seen.insert(identity(&region, rank))
                && let Some(next) = Sighting::of(&region, rank)
            {
                paths.push_back([&path[..], &[next]].concat());
            }
        }
    }
    None
}
