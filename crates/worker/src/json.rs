//! Writes JSON as Python reads it, which includes NaN and the infinities.
//!
//! The library cannot depend on serde_json, whose `PartialEq` impls break a user's type inference.

use std::fmt::Write;

pub(crate) trait Json {
    fn write(&self, out: &mut String);
}

pub(crate) fn array(out: &mut String, items: &[&dyn Json]) {
    list(out, items.iter().copied());
}

/// One with a single key.
pub(crate) fn object(out: &mut String, key: &str, value: &dyn Json) {
    out.push('{');
    key.write(out);
    out.push(':');
    value.write(out);
    out.push('}');
}

fn list<'a>(out: &mut String, items: impl Iterator<Item = &'a (dyn Json + 'a)>) {
    out.push('[');
    for (index, item) in items.enumerate() {
        if index > 0 {
            out.push(',');
        }
        item.write(out);
    }
    out.push(']');
}

macro_rules! as_displayed {
    ($($type:ty),*) => {$(
        impl Json for $type {
            fn write(&self, out: &mut String) {
                _ = write!(out, "{self}");
            }
        }
    )*};
}

as_displayed!(bool, i64, usize);

impl Json for f64 {
    fn write(&self, out: &mut String) {
        match *self {
            f64::INFINITY => out.push_str("Infinity"),
            f64::NEG_INFINITY => out.push_str("-Infinity"),
            value => _ = write!(out, "{value:?}"),
        }
    }
}

impl Json for &str {
    fn write(&self, out: &mut String) {
        out.push('"');
        for letter in self.chars() {
            match letter {
                '"' | '\\' | ..' ' => _ = write!(out, "\\u{:04x}", u32::from(letter)),
                _ => out.push(letter),
            }
        }
        out.push('"');
    }
}

impl<T: Json> Json for Option<T> {
    fn write(&self, out: &mut String) {
        match self {
            Some(value) => value.write(out),
            None => out.push_str("null"),
        }
    }
}

impl<T: Json> Json for &[T] {
    fn write(&self, out: &mut String) {
        list(out, self.iter().map(|item| item as &dyn Json));
    }
}

impl<T: Json> Json for Vec<T> {
    fn write(&self, out: &mut String) {
        self.as_slice().write(out);
    }
}
