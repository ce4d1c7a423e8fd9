//! Reads the chips and releases that a part of an entry point applies to.

use crate::error::Checked;
use crate::model::{CHIPS, Platforms, Version};
use crate::tree;
use crate::yaml::{Fields, Node};

/// `A2`, `since 9.0`, `950 before 9.2` or `A3 since 8.5 before 9.1`.
fn one(node: &Node) -> Checked<Platforms> {
    let text = node.text()?.to_ascii_lowercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    let written: Vec<&str> = node.text()?.split_whitespace().collect();
    let mut words = words.as_slice();
    let mut platforms = Platforms::default();
    if !matches!(words.first(), Some(&("since" | "before"))) {
        let chip = tree::text(node.at, written.first().copied().unwrap_or_default());
        platforms.chip = Some(chip.choice(CHIPS)?);
        words = &words[1..];
    }
    let malformed = || {
        node.at.fault(format!(
            "expected a chip, releases or both, as in `950 since 9.0 before 9.2`, found `{}`",
            node.text().unwrap_or_default()
        ))
    };
    if let ["since", release, rest @ ..] = words {
        platforms.since = Some(version(release).ok_or_else(malformed)?);
        words = rest;
    }
    if let ["before", release, rest @ ..] = words {
        platforms.before = Some(version(release).ok_or_else(malformed)?);
        words = rest;
    }
    if !words.is_empty() {
        return Err(malformed());
    }
    if platforms.before.is_some() && platforms.since >= platforms.before {
        return Err(node.at.fault(format!(
            "expected some release to be `{}`",
            written.join(" ")
        )));
    }
    Ok(platforms)
}

fn version(text: &str) -> Option<Version> {
    let (major, minor) = text.split_once('.')?;
    Some((major.parse().ok()?, minor.parse().ok()?))
}

pub(crate) fn list(nodes: &[Node]) -> Checked<Vec<Platforms>> {
    nodes.iter().map(one).collect()
}

/// A value that holds everywhere, or a map such as `{all: …, A2|A3: …, 950 since 9.1: …}`.
pub(crate) fn keyed(node: &Node) -> Checked<Vec<(Platforms, &Node)>> {
    if !node.is_map() {
        return Ok(vec![(Platforms::default(), node)]);
    }
    let mut entries = Vec::new();
    for (key, value) in node.map()? {
        for name in key.alternatives() {
            let platforms = match name {
                "all" => Platforms::default(),
                _ => one(&tree::text(key.at, name))?,
            };
            entries.push((platforms, value));
        }
    }
    Ok(entries)
}

/// What [`keyed`] makes of the value of `key`. Nothing if that is absent.
pub(super) fn under<'a>(fields: &Fields<'a>, key: &str) -> Checked<Vec<(Platforms, &'a Node)>> {
    Ok(fields.read(key, keyed)?.unwrap_or_default())
}
