//! Builds YAML trees, and prints them.

use serde::ser::{Serialize, Serializer};
use serde_saphyr::FlowSeq;

use crate::error::{Checked, Location};
use crate::yaml::{Body, Key, Node};

/// A map in the making. What is copied into it keeps its place in the user's file, and what is made
/// up gets the map's own.
pub(crate) struct Map {
    at: Location,
    entries: Vec<(Key, Node)>,
}

impl Map {
    pub fn new(at: Location) -> Self {
        Self {
            at,
            entries: Vec::new(),
        }
    }

    /// A map that starts as `node`, and stands where that does.
    pub fn copy_of(node: &Node) -> Checked<Self> {
        let mut map = Self::new(node.at);
        map.extend(node.map()?);
        Ok(map)
    }

    /// Replaces the entry of that name where it stands, or adds one at the end.
    pub fn insert(&mut self, key: &Key, value: Node) {
        let entry = (key.clone(), value);
        match self
            .entries
            .iter_mut()
            .find(|(known, _)| known.name == key.name)
        {
            Some(known) => *known = entry,
            None => self.entries.push(entry),
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.entries.retain(|(key, _)| key.name != name);
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|(key, _)| key.name == name)
    }

    pub fn extend<'a>(&mut self, entries: impl IntoIterator<Item = &'a (Key, Node)>) {
        for (key, value) in entries {
            self.insert(key, value.clone());
        }
    }

    pub fn set(&mut self, name: &str, value: Node) {
        let key = Key {
            at: self.at,
            name: name.to_owned(),
        };
        self.insert(&key, value);
    }

    pub fn set_text(&mut self, name: &str, value: impl Into<String>) {
        self.set(name, text(self.at, value));
    }

    /// Leaves out a map that has no entries.
    pub fn set_map(&mut self, name: &str, map: Self) {
        if !map.entries.is_empty() {
            self.set(name, map.into());
        }
    }
}

impl From<Map> for Node {
    fn from(map: Map) -> Self {
        Self {
            at: map.at,
            body: Body::Map(map.entries),
        }
    }
}

pub(crate) fn text(at: Location, text: impl Into<String>) -> Node {
    Node {
        at,
        body: Body::Text(text.into()),
    }
}

pub(crate) fn list(at: Location, items: impl IntoIterator<Item = Node>) -> Node {
    Node {
        at,
        body: Body::List(items.into_iter().collect()),
    }
}

/// An entry under `require`.
pub(crate) fn rule(at: Location, that: String, message: String) -> Map {
    let mut rule = Map::new(at);
    rule.set_text("that", that);
    rule.set_text("else", message);
    rule
}

/// Text that parses to the same tree.
pub(crate) fn print(root: &Node) -> Checked<String> {
    serde_saphyr::to_string(&Printed(root))
        .map_err(|error| root.at.fault(format!("expected a printable spec: {error}")))
}

struct Printed<'a>(&'a Node);

impl Serialize for Printed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.body {
            Body::Null => serializer.serialize_none(),
            Body::Text(text) => serialize_scalar(text, serializer),
            Body::List(items) if items.iter().any(Node::is_map) => {
                serializer.collect_seq(items.iter().map(Printed))
            }
            Body::List(items) => {
                FlowSeq(items.iter().map(Printed).collect::<Vec<_>>()).serialize(serializer)
            }
            Body::Map(entries) => {
                let entries = entries.iter();
                serializer.collect_map(entries.map(|(key, value)| (&key.name, Printed(value))))
            }
        }
    }
}

/// A flag or a number goes without quotes, if it is read back as the same text.
fn serialize_scalar<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    if let Ok(flag) = text.parse::<bool>() {
        serializer.serialize_bool(flag)
    } else if let Ok(int) = text.parse::<i64>()
        && int.to_string() == text
    {
        serializer.serialize_i64(int)
    } else if let Ok(float) = text.parse::<f64>()
        && float.is_finite()
        && format!("{float:?}") == text
    {
        serializer.serialize_f64(float)
    } else {
        serializer.serialize_str(text)
    }
}
