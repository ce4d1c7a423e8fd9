//! What entries have to do with one another: versions, inheritance, `out` variants and file names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ascend_ops_spec::Error;

use crate::convert::convert;
use crate::draft::Draft;
use crate::entry::{Entry, GenOpapi};
use crate::schema::{Form, Schema};
use crate::{Converted, Import, Imported, Skipped};

/// An entry that has a `gen_opapi`.
struct Candidate<'a> {
    entry: &'a Entry,
    parsed: Converted<(Schema, &'a GenOpapi)>,
}

pub(crate) fn import(entries: &[Entry]) -> Import {
    let mut import = Import::default();
    let mut newest = BTreeMap::new();
    for entry in entries {
        let Some(gen_opapi) = &entry.gen_opapi else {
            import.hand_written.push(entry.id().to_owned());
            continue;
        };
        let gen_opapi = gen_opapi.as_ref().map_err(String::clone);
        let parsed = gen_opapi.and_then(|gen_opapi| Ok((Schema::parse(&entry.func)?, gen_opapi)));
        let versions: &mut Vec<_> = newest.entry(entry.id()).or_default();
        versions.push(Candidate { entry, parsed });
    }
    let newest = newest
        .into_iter()
        .filter_map(|(id, versions)| Some((id, newest_of(versions, &mut import)?)));
    let candidates: BTreeMap<_, _> = newest.collect();

    // Operators before their `out` variants; and `gelu` claims its module before `npu_gelu` does.
    let mut ordered: Vec<_> = candidates.values().collect();
    ordered.sort_by_key(|candidate| {
        let is_out = matches!(&candidate.parsed, Ok((schema, _)) if schema.form() == Form::Out);
        (
            is_out,
            candidate.entry.id().starts_with("npu_"),
            candidate.entry.line,
        )
    });
    let mut collected = Collected::default();
    for candidate in ordered {
        let added =
            draft(candidate, &candidates).and_then(|draft| collected.add(candidate.entry, &draft));
        if let Err(reason) = added {
            import.skipped.push(skipped(candidate.entry, reason));
        }
    }
    import.specs = collected.specs;
    import.specs.sort_by_key(|spec| spec.line);
    import.skipped.sort_by_key(|skipped| skipped.line);
    import
}

fn skipped(entry: &Entry, reason: String) -> Skipped {
    Skipped {
        id: entry.id().to_owned(),
        line: entry.line,
        reason,
    }
}

/// A name repeats when its schema changed between PyTorch releases.
fn newest_of<'a>(mut versions: Vec<Candidate<'a>>, import: &mut Import) -> Option<Candidate<'a>> {
    versions.sort_by_key(|version| version.entry.until);
    let last = versions.pop()?;
    if versions
        .last()
        .is_some_and(|version| version.entry.until == last.entry.until)
    {
        let reason =
            "several entries have this name, and `op_api` does not say which is the newest";
        let all = versions.iter().chain([&last]);
        import
            .skipped
            .extend(all.map(|version| skipped(version.entry, reason.into())));
        return None;
    }
    let reason = format!(
        "the entry on line {} is for a later PyTorch",
        last.entry.line
    );
    import.skipped.extend(
        versions
            .iter()
            .map(|version| skipped(version.entry, reason.clone())),
    );
    Some(last)
}

fn draft<'a>(
    candidate: &'a Candidate<'_>,
    all: &'a BTreeMap<&str, Candidate<'_>>,
) -> Converted<Draft<'a>> {
    let (schema, gen_opapi) = candidate.parsed.as_ref().map_err(String::clone)?;
    let Some(id) = &gen_opapi.inherits else {
        return convert(schema, gen_opapi, None);
    };
    let inherit = || {
        let parent = all
            .get(id.as_str())
            .ok_or("no entry with a `gen_opapi` has that name")?;
        let (out, gen_opapi) = parent.parsed.as_ref().map_err(String::clone)?;
        if out.form() != Form::Out || schema.form() == Form::Out {
            return Err("only an operator can inherit, and only from an `out` variant".into());
        }
        convert(schema, gen_opapi, Some(out))
    };
    inherit().map_err(|reason: String| format!("it inherits from `{id}`: {reason}"))
}

#[derive(Default)]
struct Collected {
    specs: Vec<Imported>,
    modules: BTreeSet<String>,
    /// The position of each functional operator, by its family and its C call.
    operators: BTreeMap<(String, Vec<String>), usize>,
}

impl Collected {
    fn add(&mut self, entry: &Entry, draft: &Draft<'_>) -> Converted<()> {
        let id = entry.id().to_owned();
        let form = draft.schema.form();
        let key = (draft.schema.family(), draft.lowering());
        if let Some(&position) = self.operators.get(&key).filter(|_| form == Form::Out) {
            self.specs[position].folded.push(id);
            return Ok(());
        }
        let (mut text, mut module) = checked(draft.text(&entry.func, None))?;
        if self.modules.contains(&module) {
            (text, module) = checked(draft.text(&entry.func, Some(&id.replace('.', "_"))))?;
        }
        if !self.modules.insert(module.clone()) {
            return Err(format!("another entry has the Rust module `{module}`"));
        }
        if form == Form::Functional {
            self.operators.insert(key, self.specs.len());
        }
        self.specs.push(Imported {
            id,
            line: entry.line,
            custom: entry.custom,
            file_name: format!("{module}.yaml"),
            text,
            folded: vec![],
            warnings: draft.scope.warnings.clone(),
            drops_fallback: entry.has_legacy_kernel,
        });
        Ok(())
    }
}

/// The text, once the generator has accepted it, and its Rust module.
fn checked(text: String) -> Converted<(String, String)> {
    let reason = match ascend_ops_spec::parse(Path::new(""), &text) {
        Ok(spec) => return Ok((text, spec.module)),
        Err(Error::Spec { message, .. }) => message,
        Err(other) => other.to_string(),
    };
    Err(format!("a spec cannot say this: {reason}"))
}
