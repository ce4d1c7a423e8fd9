//! The entries of op-plugin's file, as written.

use ascend_ops_spec::yaml::{self, Body, Fault, Node};

use crate::Converted;

/// The lists that op-plugin generates wrappers from.
const SECTIONS: &[&str] = &["official", "custom", "autograd"];
/// Lists that only mark entries of the others.
const MARKERS: &[&str] = &["all_version", "symint", "quant"];

pub(crate) struct Entry {
    pub line: usize,
    pub custom: bool,
    /// The PyTorch schema.
    pub func: String,
    /// The last PyTorch release that it is for.
    pub until: (u32, u32),
    pub has_legacy_kernel: bool,
    /// `gen_opapi`, if it has one.
    pub gen_opapi: Option<Converted<GenOpapi>>,
}

#[derive(Default)]
pub(crate) struct GenOpapi {
    /// The `out` variant whose `gen_opapi` stands for this one.
    pub inherits: Option<String>,
    pub exec: Option<String>,
    /// `new_params`: names, and their C++.
    pub locals: Vec<(String, String)>,
    pub results: Vec<ResultRule>,
}

pub(crate) struct ResultRule {
    pub name: String,
    pub size: Option<String>,
    pub dtype: Option<String>,
}

impl Entry {
    /// `name`, or `name.overload`.
    pub fn id(&self) -> &str {
        self.func.split('(').next().unwrap_or_default().trim()
    }
}

pub(crate) fn entries(source: &str) -> Result<Vec<Entry>, Fault> {
    let root = yaml::parse(source)?;
    if let Body::List(items) = &root.body {
        return items.iter().map(|item| entry(item, false)).collect();
    }
    let mut entries = Vec::new();
    root.fields(&[SECTIONS, MARKERS].concat())?;
    for (section, list) in root.map()? {
        if SECTIONS.contains(&section.name.as_str()) && !matches!(list.body, Body::Null) {
            for item in list.list()? {
                entries.push(entry(item, section.name == "custom")?);
            }
        }
    }
    Ok(entries)
}

fn entry(node: &Node, custom: bool) -> Result<Entry, Fault> {
    let fields = node.any_fields()?;
    let func = fields.require("func")?;
    let words: Vec<_> = func.text()?.split_whitespace().collect();
    let structured = fields.flag("structured")?;
    let written = node.map()?.iter().find(|(key, _)| key.name == "gen_opapi");
    Ok(Entry {
        line: func.at.line,
        custom,
        func: words.join(" "),
        until: fields.get("op_api").map_or((0, 0), last_release),
        has_legacy_kernel: fields.get("acl_op").is_some(),
        gen_opapi: written.map(|(_, node)| {
            if structured {
                Err("it is `structured`: its results come from PyTorch's meta function".into())
            } else {
                gen_opapi(node)
                    .map_err(|fault| format!("{} (line {})", fault.message, fault.at.line))
            }
        }),
    })
}

/// Of `all_version`, `v2.1`, `v2.1, v2.2` or `[v2.1, newest]`.
fn last_release(versions: &Node) -> (u32, u32) {
    let last = versions.list().map_or(Some(versions), <[Node]>::last);
    let text = last.and_then(|node| node.text().ok()).unwrap_or_default();
    let numbers = || {
        let (major, minor) = text.rsplit('v').next()?.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    };
    numbers().unwrap_or((u32::MAX, 0))
}

fn gen_opapi(node: &Node) -> Result<GenOpapi, Fault> {
    let mut gen_opapi = GenOpapi::default();
    let text = |node: &Node| node.text().map(|text| text.trim().to_owned());
    for (key, value) in node.map()? {
        let unsupported = |what| Err(key.at.fault(format!("`{}` {what}", key.name)));
        match key.name.as_str() {
            "structured_inherit" => gen_opapi.inherits = Some(text(value)?),
            "exec" => gen_opapi.exec = Some(text(value)?),
            "new_params" => {
                for (name, code) in value.map()? {
                    gen_opapi.locals.push((name.name.clone(), text(code)?));
                }
            }
            "cpu_scalar_h2d" | "cpu_scalar_op" => {
                return unsupported("dispatches on a CPU scalar, which a spec cannot do");
            }
            "integral_identity_tensor" => {
                return unsupported("sends integers to a legacy kernel, which a spec cannot do");
            }
            _ if !value.is_map() => {
                return unsupported(
                    "is no key of `gen_opapi`, nor a result with a size and a dtype",
                );
            }
            name => {
                // `name` only carries PyTorch's dimension names along.
                let fields = value.fields(&["size", "dtype", "name"])?;
                gen_opapi.results.push(ResultRule {
                    name: name.to_owned(),
                    size: fields.text("size")?,
                    dtype: fields.text("dtype")?,
                });
            }
        }
    }
    Ok(gen_opapi)
}
