//! YAML as a tree whose nodes remember where they stand.
//!
//! The importer reads its input through it too. It is no part of the stable interface.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

pub use crate::error::Fault;
use crate::error::{Checked, Location, one_of};

#[derive(Clone, Debug)]
pub struct Node {
    pub at: Location,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Null,
    /// Any scalar. What it means depends on the key that it stands under.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Key, Node)>),
}

#[derive(Clone, Debug)]
pub struct Key {
    pub at: Location,
    pub name: String,
}

impl Key {
    /// The parts of a key such as `A2|A3`, each of which has its value.
    pub fn alternatives(&self) -> impl Iterator<Item = &str> {
        self.name.split('|').map(str::trim)
    }
}

pub fn parse(source: &str) -> Checked<Node> {
    // `y`, `n` and `on` are names here, not booleans.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    let mut root: Node = serde_saphyr::from_str_with_options(source, options)?;
    let lines: Vec<_> = source.trim_start_matches('\u{feff}').lines().collect();
    root.step_inside_quotes(&lines);
    Ok(root)
}

fn position(location: serde_saphyr::Location) -> Location {
    Location {
        line: (location.line() as usize).max(1),
        column: (location.column() as usize).max(1),
    }
}

impl Node {
    /// Makes a quoted scalar's position that of its first character, so that offsets into it add up.
    fn step_inside_quotes(&mut self, lines: &[&str]) {
        match &mut self.body {
            Body::Null => {}
            Body::Text(_) => {
                let line = lines.get(self.at.line - 1);
                if matches!(
                    line.and_then(|line| line.chars().nth(self.at.column - 1)),
                    Some('\'' | '"')
                ) {
                    self.at.column += 1;
                }
            }
            Body::List(items) => items
                .iter_mut()
                .for_each(|item| item.step_inside_quotes(lines)),
            Body::Map(entries) => entries
                .iter_mut()
                .for_each(|(_, value)| value.step_inside_quotes(lines)),
        }
    }

    fn unexpected<T>(&self, expected: &str) -> Checked<T> {
        let found = match &self.body {
            Body::Null => "nothing".into(),
            Body::Text(text) => format!("`{text}`"),
            Body::List(_) => "a list".into(),
            Body::Map(_) => "a map".into(),
        };
        Err(self.at.fault(format!("expected {expected}, found {found}")))
    }

    pub fn text(&self) -> Checked<&str> {
        match &self.body {
            Body::Text(text) => Ok(text),
            _ => self.unexpected("text"),
        }
    }

    pub fn list(&self) -> Checked<&[Node]> {
        match &self.body {
            Body::List(items) => Ok(items),
            _ => self.unexpected("a list"),
        }
    }

    pub fn map(&self) -> Checked<&[(Key, Node)]> {
        match &self.body {
            Body::Map(entries) => Ok(entries),
            _ => self.unexpected("a map"),
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.body, Body::Map(_))
    }

    /// A scalar that `T` can be parsed from.
    pub fn parsed<T: std::str::FromStr>(&self, expected: &str) -> Checked<T> {
        self.text()
            .ok()
            .and_then(|text| text.parse().ok())
            .map_or_else(|| self.unexpected(expected), Ok)
    }

    /// The value of the word that this scalar spells, in any letter case.
    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Checked<T> {
        let text = self.text().unwrap_or_default();
        match choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text))
        {
            Some((_, value)) => Ok(*value),
            None => self.unexpected(&one_of(choices.iter().map(|(word, _)| word))),
        }
    }

    /// A map, whatever its keys.
    pub fn any_fields(&self) -> Checked<Fields<'_>> {
        Ok(Fields {
            at: self.at,
            entries: self.map()?,
        })
    }

    /// A map that holds none but the `known` keys.
    pub fn fields(&self, known: &[&str]) -> Checked<Fields<'_>> {
        let entries = self.map()?;
        match entries
            .iter()
            .find(|(key, _)| !known.contains(&key.name.as_str()))
        {
            Some((key, _)) => Err(key.at.fault(format!(
                "expected {}, found the key `{}`",
                one_of(known),
                key.name
            ))),
            None => self.any_fields(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Fields<'a> {
    at: Location,
    entries: &'a [(Key, Node)],
}

impl<'a> Fields<'a> {
    pub fn none(at: Location) -> Self {
        Self { at, entries: &[] }
    }

    /// A key with no value counts as absent.
    pub fn get(&self, name: &str) -> Option<&'a Node> {
        let (_, value) = self.entries.iter().find(|(key, _)| key.name == name)?;
        (!matches!(value.body, Body::Null)).then_some(value)
    }

    pub fn require(&self, name: &str) -> Checked<&'a Node> {
        self.get(name)
            .ok_or_else(|| self.at.fault(format!("expected the key `{name}`")))
    }

    pub fn read<T>(
        &self,
        name: &str,
        read: impl FnOnce(&'a Node) -> Checked<T>,
    ) -> Checked<Option<T>> {
        self.get(name).map(read).transpose()
    }

    pub fn text(&self, name: &str) -> Checked<Option<String>> {
        self.read(name, |node| Ok(node.text()?.trim().to_owned()))
    }

    pub fn flag(&self, name: &str) -> Checked<bool> {
        Ok(self
            .read(name, |node| {
                node.choice(&[("true", true), ("false", false)])
            })?
            .unwrap_or(false))
    }

    pub fn list(&self, name: &str) -> Checked<&'a [Node]> {
        self.get(name).map_or(Ok(&[]), Node::list)
    }

    pub fn map(&self, name: &str) -> Checked<&'a [(Key, Node)]> {
        self.get(name).map_or(Ok(&[]), Node::map)
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let spanned = Spanned::<Body>::deserialize(deserializer)?;
        Ok(Self {
            at: position(spanned.defined),
            body: spanned.value,
        })
    }
}

impl<'de> Deserialize<'de> for Body {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BodyVisitor)
    }
}

struct BodyVisitor;

impl<'de> Visitor<'de> for BodyVisitor {
    type Value = Body;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a scalar, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Body, E> {
        Ok(Body::Null)
    }

    fn visit_none<E>(self) -> Result<Body, E> {
        Ok(Body::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Body, E> {
        Ok(Body::Text(value.to_string()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Body, E> {
        Ok(Body::Text(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Body, E> {
        Ok(Body::Text(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Body, E> {
        Ok(Body::Text(format!("{value:?}")))
    }

    fn visit_str<E>(self, value: &str) -> Result<Body, E> {
        Ok(Body::Text(value.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Body, A::Error> {
        std::iter::from_fn(|| seq.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Body::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Body, A::Error> {
        let mut entries = Vec::new();
        while let Some((key, value)) = map.next_entry::<Spanned<String>, Node>()? {
            entries.push((
                Key {
                    at: position(key.defined),
                    name: key.value,
                },
                value,
            ));
        }
        Ok(Body::Map(entries))
    }
}
