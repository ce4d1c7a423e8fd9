//! `extends`: a spec or an entry point that is written as its differences from another.
//!
//! The result is an ordinary spec, as a tree and as text, so nothing else knows of the key.

use std::path::Path;

use crate::check::{ensure_small, format};
use crate::error::{Checked, Location, one_of};
use crate::files::read_text;
use crate::tree::{self, Map};
use crate::yaml::{self, Body, Fields, Key, Node};

/// As a value, it stands for the one that is extended.
const SAME: &str = "same";

/// Each entry point may grow as large as the file, however short it is itself.
const MAX_ENTRIES: usize = 32;

/// The tree and the text of the spec that `root` stands for, if it or an entry point extends another.
pub(crate) fn expand(file: &Path, root: &Node) -> Checked<Option<(Node, String)>> {
    let fields = root.any_fields()?;
    let extends = |node: &Node| {
        node.any_fields()
            .is_ok_and(|it| it.get("extends").is_some())
    };
    if let Some(renames) = fields.get("renames").filter(|_| !extends(root)) {
        return Err(renames.at.fault("expected `renames` only with `extends`"));
    }
    if !extends(root) && !fields.list("aclnn")?.iter().any(extends) {
        return Ok(None);
    }
    format(root)?;
    let base = fields.read("extends", |name| read_base(file, name, &fields))?;
    let expanded = with_entries_expanded(root, base.as_ref())?;
    let expanded = match &base {
        Some(base) => merge(base, &expanded)?,
        None => expanded,
    };
    let source = tree::print(&expanded)?;
    ensure_small(source.len() as u64)?;
    Ok(Some((expanded, source)))
}

/// The spec in the file `name`, with the new names. Its nodes all stand where `name` does.
fn read_base(file: &Path, name: &Node, fields: &Fields<'_>) -> Checked<Node> {
    let text = name.text()?;
    let unusable = |problem: String| {
        name.at.fault(format!(
            "expected a spec of this folder to extend, but `{text}` {problem}"
        ))
    };
    if Path::new(text).file_name() != Some(text.as_ref()) {
        return Err(unusable("is not just the name of a file".into()));
    }
    let source = read_text(&file.with_file_name(text))
        .map_err(|error| unusable(format!("cannot be read: {error}")))?;
    let base = yaml::parse(&source).and_then(|base| with_entries_expanded(&base, None));
    let mut base = base.map_err(|fault| unusable(format!("has a mistake: {}", fault.message)))?;
    for key in ["extends", "elementwise", "emulate"] {
        if base.any_fields()?.get(key).is_some() {
            return Err(unusable(format!("has the key `{key}`")));
        }
    }
    let renames = fields.map("renames")?.iter();
    let renames = renames.map(|(old, new)| Ok((old.name.as_str(), new.text()?)));
    rename(&mut base, &renames.collect::<Checked<Vec<_>>>()?);
    move_to(&mut base, name.at);
    Ok(base)
}

fn move_to(node: &mut Node, at: Location) {
    node.at = at;
    match &mut node.body {
        Body::Null | Body::Text(_) => {}
        Body::List(items) => items.iter_mut().for_each(|item| move_to(item, at)),
        Body::Map(entries) => {
            for (key, value) in entries {
                key.at = at;
                move_to(value, at);
            }
        }
    }
}

/// Replaces each old word with its new one, in keys and in values.
pub(crate) fn rename(node: &mut Node, renames: &[(&str, &str)]) {
    match &mut node.body {
        Body::Null => {}
        Body::Text(text) => *text = renamed(text, renames),
        Body::List(items) => items.iter_mut().for_each(|item| rename(item, renames)),
        Body::Map(entries) => {
            for (key, value) in entries {
                key.name = renamed(&key.name, renames);
                rename(value, renames);
            }
        }
    }
}

/// Only whole words change.
fn renamed(text: &str, renames: &[(&str, &str)]) -> String {
    let ends_word = |letter: char| !(letter.is_alphanumeric() || letter == '_');
    let pieces = text.split_inclusive(ends_word).flat_map(|piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
        let rename = renames.iter().find(|(old, _)| *old == word);
        [rename.map_or(word, |(_, new)| new), end]
    });
    pieces.collect()
}

/// An entry point extends an earlier one of its own spec, or else one of `base`.
fn with_entries_expanded(root: &Node, base: Option<&Node>) -> Checked<Node> {
    let Some(written) = root.any_fields()?.get("aclnn") else {
        return Ok(root.clone());
    };
    let inherited = base.map_or(Ok(&[][..]), |base| base.any_fields()?.list("aclnn"))?;
    let mut entries: Vec<Node> = Vec::new();
    for entry in written.list()? {
        let expanded = match entry.any_fields()?.get("extends") {
            Some(name) => merge(find_entry(name, entries.iter().chain(inherited))?, entry)?,
            None => entry.clone(),
        };
        entries.push(expanded);
        if entries.len() > MAX_ENTRIES {
            return Err(entry
                .at
                .fault(format!("expected at most {MAX_ENTRIES} entry points")));
        }
    }
    let mut spec = Map::copy_of(root)?;
    spec.set("aclnn", tree::list(written.at, entries));
    Ok(spec.into())
}

fn find_entry<'a>(name: &Node, entries: impl Iterator<Item = &'a Node>) -> Checked<&'a Node> {
    let wanted = name.text()?;
    let mut names = Vec::new();
    for entry in entries {
        match entry.any_fields()?.require("name")?.text()? {
            found if found == wanted => return Ok(entry),
            other => names.push(other),
        }
    }
    Err(name.at.fault(if names.is_empty() {
        format!("expected an earlier entry point for `{wanted}` to name")
    } else {
        format!("expected {}, found `{wanted}`", one_of(names))
    }))
}

/// Two specs, or two entry points.
pub(crate) fn merge(base: &Node, own: &Node) -> Checked<Node> {
    let inherited = base.any_fields()?;
    let mut merged = Map::new(own.at);
    merged.extend(base.map()?);
    for (key, value) in own.map()? {
        let name = key.name.as_str();
        let value = match (name, &value.body) {
            ("extends" | "renames", _) => continue,
            (_, Body::Null) => {
                merged.remove(name);
                continue;
            }
            ("require", _) => tree::list(value.at, [inherited.list(name)?, value.list()?].concat()),
            ("types" | "let" | "params", _) => amended(inherited.map(name)?, value)?,
            ("args" | "keywords", _) => {
                let declared = [inherited.map("args")?, inherited.map("keywords")?].concat();
                let mut listed = Map::new(value.at);
                for (key, value) in value.map()? {
                    listed.insert(key, resolved(key, value, &declared)?);
                }
                listed.into()
            }
            _ => value.clone(),
        };
        merged.insert(key, value);
    }
    Ok(merged.into())
}

/// Each of `changes` replaces the entry of its name, or removes it if it has no value. A new one goes
/// after the change before it.
fn amended(inherited: &[(Key, Node)], changes: &Node) -> Checked<Node> {
    let mut entries = inherited.to_vec();
    let mut next = entries.len();
    for (key, value) in changes.map()? {
        let entry = (key.clone(), resolved(key, value, inherited)?);
        match entries.iter().position(|(known, _)| known.name == key.name) {
            Some(position) if matches!(value.body, Body::Null) => {
                entries.remove(position);
                next = position;
            }
            Some(position) => {
                entries[position] = entry;
                next = position + 1;
            }
            None => {
                entries.insert(next, entry);
                next += 1;
            }
        }
    }
    Ok(Node {
        at: changes.at,
        body: Body::Map(entries),
    })
}

fn resolved(key: &Key, value: &Node, inherited: &[(Key, Node)]) -> Checked<Node> {
    if !value.text().is_ok_and(|text| text == SAME) {
        return Ok(value.clone());
    }
    let entry = inherited.iter().find(|(known, _)| known.name == key.name);
    entry.map(|(_, value)| value.clone()).ok_or_else(|| {
        let name = &key.name;
        value.at.fault(format!(
            "expected a value, since what is extended has no `{name}`"
        ))
    })
}
