//! Parsing YAML, with errors in the words of the conversion file.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    // `y`, `n` and `on` may be names of tensors.
    let options = serde_saphyr::options! { strict_booleans: true, with_snippet: false };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| {
        let problem = error.render_with_formatter(&PlainWords);
        let number = error
            .location()
            .and_then(|at| (at.line() as usize).checked_sub(1));
        let Some(line) = number.and_then(|number| text.lines().nth(number)) else {
            return problem;
        };
        let starts_with_star = |word: &str| word.starts_with('*');
        let hint = if line.split([' ', '[', ',']).any(starts_with_star) {
            " (a name that starts with * needs quotes)"
        } else {
            ""
        };
        format!("{problem}, in `{:.120}`{hint}", line.trim())
    })
}

struct PlainWords;

impl MessageFormatter for PlainWords {
    fn format_message<'a>(&self, error: &'a Error) -> Cow<'a, str> {
        match error {
            Error::MultipleDocuments { .. } => {
                "it holds several YAML documents: join them, without the --- between".into()
            }
            Error::Unexpected { expected, .. } => match *expected {
                "mapping start" => "expected keys with values, as in `key: value`".into(),
                "sequence start" => "expected a list, as in `[a, b]`".into(),
                _ => "expected a single value".into(),
            },
            Error::InvalidScalar { ty, .. } => match *ty {
                "i64" => "expected a whole number".into(),
                "u64" => "expected a whole number that is not negative".into(),
                "floating point" => "expected a number".into(),
                _ => format!("expected a {ty}").into(),
            },
            Error::InvalidBooleanStrict { .. } => "expected true or false".into(),
            Error::NullIntoString { .. } => "a value is missing".into(),
            Error::SerdeInvalidType { expected, .. } if expected.ends_with("variant") => {
                "the step's value is missing, as in `concat: 0`".into()
            }
            Error::SerdeInvalidType { expected, .. } => format!("expected {expected}").into(),
            Error::SerdeUnknownVariant {
                variant, expected, ..
            } => format!("`{variant}` is not one of {}", expected.join(", ")).into(),
            Error::SerdeUnknownField {
                field, expected, ..
            } => format!("the key `{field}` is not one of {}", expected.join(", ")).into(),
            Error::SerdeMissingField { field, .. } => {
                format!("the key `{field}` is missing").into()
            }
            Error::ExpectedMappingEndAfterEnumVariantValue { .. } => {
                "each step must be an item of its own in the list".into()
            }
            Error::ExternallyTaggedEnumExpectedScalarOrMapping { .. }
            | Error::ExpectedStringKeyForExternallyTaggedEnum { .. } => {
                "expected a word, or a step such as `concat: 0`".into()
            }
            Error::Budget { .. } => {
                "it has more than 250000 values, 64 levels or too many aliases".into()
            }
            _ => UserMessageFormatter.format_message(error),
        }
    }
}
