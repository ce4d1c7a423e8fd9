//! A comparison as one page, with no script and nothing to fetch.

use ascend_ops_golden_files::compare::{Compared, Report};

use super::{charts, text};
use crate::markup::{escaped, sentence_html};

/// The most tensors that get charts, those that fail first.
const MOST_CHARTED: usize = 40;

pub(super) fn render(report: &Report) -> String {
    let mut charted: Vec<_> = report
        .tensors
        .iter()
        .enumerate()
        .filter(|(_, tensor)| !tensor.difference.passed() || !tensor.difference.worst.is_empty())
        .collect();
    charted.sort_by_key(|(_, tensor)| tensor.difference.passed());
    let mut notes = text::notes(report);
    if charted.len() > MOST_CHARTED {
        notes.push(format!(
            "Only {MOST_CHARTED} of the {} tensors with errors are drawn.",
            charted.len()
        ));
        charted.truncate(MOST_CHARTED);
    }

    let header: String = text::COLUMNS
        .iter()
        .map(|column| format!("<th>{column}</th>"))
        .collect();
    let rows: String = report
        .tensors
        .iter()
        .enumerate()
        .map(|(index, tensor)| {
            row(
                tensor,
                charted
                    .iter()
                    .any(|(drawn, _)| *drawn == index)
                    .then_some(index),
            )
        })
        .collect();
    let notes: String = notes
        .iter()
        .map(|note| format!("<p class=\"note\">{}</p>\n", sentence_html(note)))
        .collect();
    let sections: String = charted
        .iter()
        .map(|(index, tensor)| section(*index, tensor))
        .collect();
    let [expected, actual] =
        [&report.expected, &report.actual].map(|path| escaped(&path.to_string_lossy()));
    let conclusion = report.conclusion();
    let standard = escaped(&report.standard());
    let class = verdict(report.passed());
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{conclusion}</title>
<style>
{style}</style>
<h1 class="{class}">{conclusion}</h1>
<p><code>{actual}</code> against the goldens in <code>{expected}</code>, by {standard}.</p>
<div class="wide"><table>
<tr>{header}</tr>
{rows}</table></div>
{notes}{sections}</html>
"#,
        style = include_str!("page.css"),
    )
}

fn verdict(passed: bool) -> &'static str {
    if passed { "passed" } else { "failed" }
}

fn row(tensor: &Compared, section: Option<usize>) -> String {
    let [name, figures @ .., result] = text::cells(tensor).map(|cell| escaped(&cell));
    let name = section.map_or(name.clone(), |index| {
        format!("<a href=\"#tensor-{index}\">{name}</a>")
    });
    let figures: String = figures
        .iter()
        .map(|figure| format!("<td>{figure}</td>"))
        .collect();
    format!(
        "<tr><td>{name}</td>{figures}<td class=\"{}\">{result}</td></tr>\n",
        verdict(tensor.difference.passed())
    )
}

fn section(index: usize, tensor: &Compared) -> String {
    let Compared {
        name,
        expected,
        actual,
        difference,
    } = tensor;
    let failures: String = difference
        .failures
        .iter()
        .map(|failure| format!("<p class=\"failed\">{}</p>\n", sentence_html(failure)))
        .collect();
    let mut section = format!(
        "<section id=\"tensor-{index}\">\n<h2>{} <small>{}</small></h2>\n{failures}",
        escaped(name),
        escaped(&format!("{actual} against {expected}"))
    );
    if !difference.worst.is_empty() {
        let worst = difference
            .describe_worst()
            .map(|worst| format!("<li>{worst}</li>"));
        section += &format!(
            "<div class=\"charts\">\n{}<div>\n{}<h3>The worst elements</h3>\n<ol>{}</ol>\n</div></div>\n",
            charts::map(&difference.map),
            charts::histogram(difference),
            worst.collect::<String>(),
        );
    }
    section + "</section>\n"
}
