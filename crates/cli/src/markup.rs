//! What the reports of `check` and `compare` share.

use ascend_ops::golden::Difference;
use ascend_ops_golden_files::call::number;
use ascend_ops_golden_files::names;
use serde_json::{Value as Json, json};

/// Text that stays text in HTML and XML, in an attribute too.
pub(crate) fn escaped(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            // XML has no way to write these.
            _ if letter.is_control() && letter != '\n' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// A sentence as HTML, with what stands between backticks as code.
pub(crate) fn sentence_html(text: &str) -> String {
    let mut html = String::new();
    let mut rest = text;
    while let Some((before, quoted)) = rest.split_once('`')
        && let Some((code, after)) = quoted.split_once('`')
    {
        html += &format!("{}<code>{}</code>", escaped(before), escaped(code));
        rest = after;
    }
    html + &escaped(rest)
}

pub(crate) fn difference_json(name: &str, difference: &Difference) -> Json {
    let tolerance = &difference.tolerance;
    let worst = difference.worst.iter().map(|worst| {
        json!({"index": worst.index, "expected": number(worst.expected), "actual": number(worst.actual), "error": number(worst.error)})
    });
    json!({
        "name": difference.list_index.map_or(name.into(), |index| names::of_tensor(name, true, index)),
        "passed": difference.passed(),
        "failures": difference.failures,
        "tolerance": {"text": tolerance.to_string(), "unit": tolerance.unit(), "largest": tolerance.limit(), "mean": tolerance.mean_limit()},
        "count": difference.count,
        "outside": difference.outside,
        "unwritten": difference.unwritten,
        "mean_error": number(difference.mean_error),
        "largest_error": number(difference.largest_error),
        "largest_absolute_error": number(difference.largest_distance),
        "nan_disagreements": difference.nan_disagreements,
        "infinity_disagreements": difference.infinity_disagreements,
        "worst": worst.collect::<Json>(),
    })
}
