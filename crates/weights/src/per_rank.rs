//! Plain shards: each rank holds a part of a tensor, and nothing but their order says which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ascend_ops_io::input::file_name;

/// The most absent ranks that are named.
const MAX_ABSENT: usize = 16;

/// Files by name, with numbers compared by value, so that rank 10 follows rank 9.
pub(crate) fn in_rank_order(files: &[PathBuf]) -> Vec<&Path> {
    let mut files: Vec<&Path> = files.iter().map(PathBuf::as_path).collect();
    files.sort_by_cached_key(|file| {
        let name = file.as_os_str().as_encoded_bytes();
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        let number = |run| str::from_utf8(run).ok()?.parse::<u64>().ok();
        runs.map(|run| (number(run), run)).collect::<Vec<_>>()
    });
    files
}

/// The number in a name such as `model-rank-3-part-0.safetensors` or `mp_rank_03.pt`.
pub(crate) fn rank_of(file: &Path) -> Option<u64> {
    let name = file_name(file).to_ascii_lowercase();
    let mut words = name.match_indices("rank");
    let (at, word) = words.find(|&(at, _)| !name[..at].ends_with(char::is_alphabetic))?;
    let rest = &name[at + word.len()..];
    let rest = rest.trim_start_matches(['-', '_']);
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    digits.parse().ok()
}

/// A sentence for each rank that has no file, although a later one has.
pub(crate) fn absent_ranks(files: &[PathBuf]) -> Vec<String> {
    let ranks: BTreeSet<u64> = files.iter().filter_map(|file| rank_of(file)).collect();
    // One number is no series: it may be the rank of a low-rank adapter.
    let last = ranks.last().filter(|_| ranks.len() > 1);
    (0..last.copied().unwrap_or(0))
        .filter(|rank| !ranks.contains(rank))
        .map(|rank| format!("there is no file of rank {rank}"))
        .take(MAX_ABSENT)
        .collect()
}

/// The one dimension in which `part` differs from `whole`, if it is shorter there.
pub(crate) fn split_dim(part: &[u64], whole: &[u64]) -> Option<usize> {
    if part.len() != whole.len() {
        return None;
    }
    let mut differing = (0..whole.len()).filter(|&dim| part[dim] != whole[dim]);
    let dim = differing.next()?;
    (differing.next().is_none() && part[dim] < whole[dim]).then_some(dim)
}

/// One rank's part of a tensor.
pub(crate) struct PlainShard {
    pub rank: Option<u64>,
    pub shape: Vec<u64>,
}

/// Where each part starts along `dim`, unless they do not fit a tensor of `shape`.
///
/// They follow one another, and start again with each replica, which may be a single part. If they
/// fall short, a rank that is absent leaves a gap, so that the others can still be compared.
pub(crate) fn starts(parts: &[PlainShard], shape: &[u64], dim: usize) -> Option<Vec<u64>> {
    let is_part =
        |part: &PlainShard| part.shape == shape || split_dim(&part.shape, shape) == Some(dim);
    if !parts.iter().all(is_part) {
        return None;
    }
    let is_short = parts.iter().map(|part| part.shape[dim]).sum::<u64>() < shape[dim];
    let mut starts = Vec::new();
    let mut end = 0_u64;
    let mut next_rank = 0;
    for part in parts {
        let length = part.shape[dim];
        if let Some(rank) = part.rank.filter(|_| is_short) {
            end = end.checked_add(rank.saturating_sub(next_rank).checked_mul(length)?)?;
            next_rank = rank.saturating_add(1);
        } else if end == shape[dim] && length > 0 {
            end = 0;
        }
        starts.push(end);
        end = end.checked_add(length).filter(|&end| end <= shape[dim])?;
    }
    (is_short || end == shape[dim]).then_some(starts)
}
