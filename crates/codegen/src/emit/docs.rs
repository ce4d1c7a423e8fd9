//! The prose of generated code.

use proc_macro2::TokenStream;
use quote::quote;

use crate::model::{Literal, MessagePart, Output, Param, Spec, Step};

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
    let entries = spec.entries.iter().map(|entry| {
        let chips: Vec<_> = entry.platforms.iter().map(ToString::to_string).collect();
        let package = if entry.custom_package {
            ", from a custom operator package"
        } else {
            ""
        };
        let signature = match &entry.header {
            _ if !spec.imported => {
                let source = entry.source.as_ref().or(entry.header.as_ref());
                source.map_or(String::new(), |source| {
                    prose(&format!(". See the vendor's `{source}`"))
                })
            }
            Some(header) => prose(&format!(". `{header}` confirms its signature")),
            None => ". Its signature is unconfirmed".into(),
        };
        format!(
            "`{}` on {}{package}{signature}",
            entry.name,
            chips.join(", ")
        )
    });
    paragraphs.extend(list("Arguments", params.collect()));
    paragraphs.extend(list("Refusals", rules.collect()));
    paragraphs.extend(list("Entry points", entries.collect()));
    paragraphs.join("\n\n")
}
