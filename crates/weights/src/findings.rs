//! What one process has seen so far. Findings are small, and travel between ranks as JSON.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::compare::{Counts, Severity};
use crate::geometry::Region;
use crate::report::Difference;

/// The most holders that are named for one tensor.
const MAX_HOLDERS: usize = 64;

/// Who holds a shard of the model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Holder {
    /// A process, by its global rank.
    Rank(u32),
    /// A file, by its name.
    File(String),
}

impl fmt::Display for Holder {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Rank(rank) => write!(formatter, "rank {rank}"),
            Self::File(name) => formatter.write_str(name),
        }
    }
}

/// The result of comparing some of a model's shards. It holds counts and boxes, not weights.
///
/// Its serialised form is for ranks that run the same release, not for storage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    /// Identifies the reference's tensors and the conversions, to which the indices below refer.
    pub(crate) fingerprint: u64,
    /// By reference tensor.
    pub(crate) weights: BTreeMap<usize, Tally>,
    /// By target.
    pub(crate) padding: BTreeMap<usize, Tally>,
    /// By target.
    pub(crate) held: BTreeMap<usize, Holdings>,
    /// Tensors of the model that nothing in the reference becomes.
    pub(crate) unexpected: BTreeMap<String, UnexpectedTensor>,
    pub(crate) ignored: BTreeSet<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    pub counts: Counts,
    pub first: Option<(Severity, Box<Difference>)>,
    pub wrong_in: BTreeSet<Holder>,
    pub casts: Vec<Cast>,
}

/// The elements that the model stores in one dtype which no step declares. Each cast is judged
/// alone, so that faithful replicas cannot outweigh a ruined one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cast {
    /// As in "f32 to bf16".
    pub dtypes: String,
    pub elements: u64,
    pub rounded: u64,
    pub zeroed: u64,
    pub zeroed_in: BTreeSet<Holder>,
}

impl Cast {
    /// Whether it makes 0 of over 1% of the elements.
    pub fn zeroes_too_many(&self) -> bool {
        self.zeroed > self.elements / 100
    }
}

/// What the model has of one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Holdings {
    /// The boxes that were compared.
    pub boxes: Vec<Region>,
    /// A holder whose tensor has another shape, and the sentence that says so.
    pub wrong_shape: Option<(Holder, String)>,
    /// How many ranks have the tensor, and how many its device mesh says there are.
    pub ranks: u32,
    pub expected_ranks: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct UnexpectedTensor {
    pub holder: Holder,
    /// As far as its shards tell.
    pub shape: Vec<u64>,
}

impl Tally {
    pub fn merge(&mut self, other: Self) {
        self.counts.add(&other.counts);
        self.first = [self.first.take(), other.first]
            .into_iter()
            .flatten()
            .min_by(|(a, ours), (b, theirs)| (a, ours.place()).cmp(&(b, theirs.place())));
        add_holders(&mut self.wrong_in, other.wrong_in);
        for cast in other.casts {
            match self
                .casts
                .binary_search_by(|ours| ours.dtypes.cmp(&cast.dtypes))
            {
                Ok(at) => {
                    let ours = &mut self.casts[at];
                    ours.elements += cast.elements;
                    ours.rounded += cast.rounded;
                    ours.zeroed += cast.zeroed;
                    add_holders(&mut ours.zeroed_in, cast.zeroed_in);
                }
                Err(at) => {
                    self.casts.reserve_exact(1);
                    self.casts.insert(at, cast);
                }
            }
        }
    }
}

pub(crate) fn add_holders(holders: &mut BTreeSet<Holder>, more: BTreeSet<Holder>) {
    holders.extend(more);
    while holders.len() > MAX_HOLDERS {
        holders.pop_last();
    }
}

impl Holdings {
    /// Shards mostly come in order, so that they grow into a single box.
    pub fn add(&mut self, mut region: Region) {
        while self.boxes.pop_if(|last| region.absorb(last)).is_some() {}
        if self.boxes.is_empty() {
            self.boxes.reserve_exact(1);
        }
        self.boxes.push(region);
    }

    pub fn note_wrong_shape(&mut self, wrong_shape: (Holder, String)) {
        self.wrong_shape = self
            .wrong_shape
            .take()
            .into_iter()
            .chain([wrong_shape])
            .min();
    }
}

impl Findings {
    pub(crate) fn note_unexpected(&mut self, name: String, tensor: UnexpectedTensor) {
        let known = self
            .unexpected
            .entry(name)
            .or_insert_with(|| tensor.clone());
        for (ours, theirs) in known.shape.iter_mut().zip(tensor.shape) {
            *ours = theirs.max(*ours);
        }
    }

    pub(crate) fn absorb(&mut self, other: Self) {
        for (ours, theirs) in [
            (&mut self.weights, other.weights),
            (&mut self.padding, other.padding),
        ] {
            for (index, tally) in theirs {
                ours.entry(index).or_default().merge(tally);
            }
        }
        for (target, theirs) in other.held {
            let ours = self.held.entry(target).or_default();
            for region in theirs.boxes {
                ours.add(region);
            }
            if let Some(wrong_shape) = theirs.wrong_shape {
                ours.note_wrong_shape(wrong_shape);
            }
            ours.ranks += theirs.ranks;
            ours.expected_ranks = ours.expected_ranks.max(theirs.expected_ranks);
        }
        for (name, tensor) in other.unexpected {
            self.note_unexpected(name, tensor);
        }
        self.ignored.extend(other.ignored);
    }
}
