//! References that are written in Python.

/// A `reference` that the Python worker runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Python<'a> {
    /// `file.py:name`. The file is relative to the spec.
    Function { file: &'a str, name: &'a str },
    /// Over the arguments, and the names in the `.py` file that is called like the spec.
    Expression(&'a str),
}

impl<'a> Python<'a> {
    /// `None` for anything else, such as a Rust path.
    pub fn parse(text: &'a str) -> Option<Self> {
        let is_name = |name: &str| {
            name.starts_with(|first: char| !first.is_numeric())
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        match text.rsplit_once(':') {
            Some((file, name)) if file.ends_with(".py") && is_name(name) => {
                Some(Self::Function { file, name })
            }
            _ => text.contains('(').then_some(Self::Expression(text)),
        }
    }
}
