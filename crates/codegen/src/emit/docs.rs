//! The prose of generated code.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{EntryPoint, Literal, MessagePart, Output, Param, Spec, Step};

/// The vendor's public repositories, and those of them in which specs' paths have been confirmed.
const VENDOR_SITE: &str = "https://gitcode.com/cann";
const LINKED_REPOSITORIES: [&str; 2] = ["ops-math", "ops-nn"];

/// `text` as a doc comment.
pub(super) fn attribute(text: &str) -> TokenStream {
    let lines = text
        .lines()
        .map(|line| format!(" {line}").trim_end().to_owned());
    quote!(#(#[doc = #lines])*)
}

/// A spec's prose as one paragraph in which nothing is markup but code spans, so none of it can become a doctest or HTML.
pub(super) fn prose(text: &str) -> String {
    let text = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace("``", "` `")
        .replace("~~", "~ ~");
    let spans = text
        .split('`')
        .enumerate()
        .map(|(index, span)| match index % 2 {
            0 => span
                .replace('<', "\\<")
                .replace('[', "\\[")
                .replace(']', "\\]"),
            _ => span.to_owned(),
        });
    spans.collect::<Vec<_>>().join("`")
}

fn written(literal: &Literal) -> String {
    match literal {
        Literal::None => "none".into(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        Literal::Bool(value) => value.to_string(),
        Literal::Str(value) => format!("{value:?}"),
        Literal::DType(dtype) => dtype.name().into(),
        Literal::Ints(values) => format!("{values:?}"),
        Literal::Floats(values) => format!("{values:?}"),
        Literal::Bools(values) => format!("{values:?}"),
    }
}

pub(super) fn param(param: &Param) -> String {
    let default = param
        .default
        .as_ref()
        .filter(|default| **default != Literal::None);
    let default = default
        .map(|default| format!(" = {}", written(default)))
        .unwrap_or_default();
    prose(&format!("`{}{default}`. {}", param.declared, param.doc))
}

pub(super) fn output(output: &Output) -> String {
    let masked = match output.mask().map(|mask| &mask.otherwise) {
        Some(Some(shape)) => {
            format!(" A placeholder of shape `{shape:?}` when it is switched off.")
        }
        Some(None) => " Absent when it is switched off.".into(),
        None => String::new(),
    };
    let bounded = match output.bounded {
        Some(_) => " The first axis is only a bound, within which a call finds the size.",
        None => "",
    };
    prose(&format!(
        "`{}`. {}{bounded}{masked}",
        output.declared, output.doc
    ))
}

pub(super) fn module(spec: &Spec) -> String {
    let mut paragraphs: Vec<_> = spec.doc.split("\n\n").map(prose).collect();
    let list = |title: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("# {title}\n\n- {}", items.join("\n- ")))
    };
    let params = spec
        .scope
        .params
        .iter()
        .filter(|each| !each.lacked)
        .map(|each| format!("`{}`: {}", each.name, param(each)));
    let rules = spec.scope.steps.iter().filter_map(|step| {
        let Step::Require(requirement) = step else {
            return None;
        };
        let parts = requirement.message.iter().map(|part| match part {
            MessagePart::Text(text) => text.as_str(),
            MessagePart::Value(_) => "…",
        });
        Some(prose(&parts.collect::<String>()))
    });
    let entries = spec
        .entries
        .iter()
        .map(|entry| entry_point(entry, spec.imported));
    paragraphs.extend(list("Arguments", params.collect()));
    paragraphs.extend(list("Refusals", rules.collect()));
    paragraphs.extend(list("Entry points", entries.collect()));
    paragraphs.join("\n\n")
}

fn entry_point(entry: &EntryPoint, is_imported: bool) -> String {
    let platforms: Vec<_> = entry.platforms.iter().map(ToString::to_string).collect();
    let mut text = format!("`{}` on {}", entry.name, platforms.join(", "));
    if entry.custom_package {
        text += ", from a custom operator package";
    }
    if is_imported {
        text += &match &entry.header {
            Some(header) => prose(&format!(". `{header}` confirms its signature")),
            None => ". Its signature is unconfirmed".into(),
        };
    } else if let Some(source) = entry.source.as_ref().or(entry.header.as_ref()) {
        let name = prose(&format!("`{source}`"));
        text += &match address(source) {
            Some(address) => format!(". See the vendor's [{name}]({address})"),
            None => format!(". See the vendor's {name}"),
        };
    }
    text
}

/// The page of a file or a folder such as `ops-nn/norm/rms_norm`.
fn address(source: &str) -> Option<String> {
    let (repository, path) = source.split_once('/')?;
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "/_-.".contains(letter);
    if !LINKED_REPOSITORIES.contains(&repository) || !path.chars().all(is_plain) {
        return None;
    }
    let view = if path.contains('.') { "blob" } else { "tree" };
    Some(format!("{VENDOR_SITE}/{repository}/{view}/master/{path}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn documented(source: &str) -> String {
        let spec = format!(
            "{{name: f, doc: F., args: {{x: mut tensor}},
              aclnn: [{{name: aclnnF, source: '{source}', params: {{x: tensor}}}}]}}"
        );
        module(&ascend_ops_spec::parse("f.yaml".as_ref(), &spec).unwrap())
    }

    #[test]
    fn a_source_in_the_vendors_repositories_is_a_link() {
        assert!(documented("ops-nn/index/gather_v2").ends_with(
            "[`ops-nn/index/gather_v2`](https://gitcode.com/cann/ops-nn/tree/master/index/gather_v2)"
        ));
        assert!(
            documented("ops-math/README.md")
                .ends_with("(https://gitcode.com/cann/ops-math/blob/master/README.md)")
        );
    }

    #[test]
    fn any_other_source_is_only_named() {
        for source in ["ours/norm/f", "aclnn_f.h", "ops-nn/norm (page 3)"] {
            assert!(documented(source).ends_with(&format!("See the vendor's `{source}`")));
        }
    }
}
