//! The functions that give attention's workspace for any lengths, which a graph allocates ahead.
//!
//! Each has the prototype of a first phase. Here no workspace depends on lengths, so it is that phase.

use crate::release::Release;

pub(crate) const SINCE: Release = Release::V8_5;

/// Each function, and the first phase that serves it.
const FUNCTIONS: [(&str, &str); 3] = [
    (
        "aclnnFusedInferAttentionScoreV3GetMaxWorkspaceSize",
        "aclnnFusedInferAttentionScoreV3GetWorkspaceSize",
    ),
    (
        "aclnnFusedInferAttentionScoreV4GetMaxWorkspaceSize",
        "aclnnFusedInferAttentionScoreV4GetWorkspaceSize",
    ),
    (
        "aclnnFusedInferAttentionScoreV5GetMaxWorkspaceSize",
        "aclnnFusedInferAttentionScoreV5GetWorkspaceSize",
    ),
];

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|(name, _)| *name)
}

pub(crate) fn first_phase_of(function: &str) -> Option<&'static str> {
    let found = FUNCTIONS.iter().find(|(name, _)| *name == function);
    found.map(|(_, first_phase)| *first_phase)
}
