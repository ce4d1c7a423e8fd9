//! Which specs of an import are kept, and writing them.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops_io::output::{Staged, commit, ensure_distinct};

use crate::{Import, Imported};

impl Import {
    /// Keeps only these operators, with their overloads. One that has no spec is an error.
    #[doc(hidden)]
    pub fn keep_only(&mut self, names: &[String]) -> Result<()> {
        let serves = |spec: &Imported, name: &str| {
            let mut ids = spec.folded.iter().chain([&spec.id]);
            ids.any(|id| is_called(id, name))
        };
        for name in names {
            if self.specs.iter().any(|spec| serves(spec, name)) {
                continue;
            }
            if let Some(entry) = self.skipped.iter().find(|entry| is_called(&entry.id, name)) {
                bail!("`{}` cannot be converted: {}", entry.id, entry.reason);
            }
            if self.hand_written.iter().any(|id| is_called(id, name)) {
                bail!("`{name}` has no `gen_opapi`: op-plugin writes its wrapper by hand, in C++");
            }
            bail!("no entry is called `{name}`");
        }
        let is_wanted = |id: &str| names.iter().any(|name| is_called(id, name));
        self.specs
            .retain(|spec| names.iter().any(|name| serves(spec, name)));
        self.skipped.retain(|entry| is_wanted(&entry.id));
        self.hand_written.retain(|id| is_wanted(id));
        Ok(())
    }

    /// Writes all specs into `folder`, or none. They never replace `source`, and replace a file that
    /// differs only with `force`.
    #[doc(hidden)]
    pub fn write(&self, folder: &Path, source: &Path, force: bool) -> Result<()> {
        let paths: Vec<_> = self
            .specs
            .iter()
            .map(|spec| folder.join(&spec.file_name))
            .collect();
        ensure_distinct(&paths, &[source]).context("a spec would replace another file")?;
        let mut staged = Vec::new();
        for (spec, path) in self.specs.iter().zip(paths) {
            let is_same = |old: String| old.lines().eq(spec.text.lines());
            if path.is_file() && fs::read_to_string(&path).is_ok_and(is_same) {
                continue;
            }
            ensure!(
                force || !path.exists(),
                "{} exists and differs, so nothing was written; --force replaces it",
                path.display()
            );
            staged.push(Staged::write_with_folders(&path, |file| {
                file.write_all(spec.text.as_bytes())
            })?);
        }
        Ok(commit(staged)?)
    }
}

/// Whether `id` is the operator `name` or one of its overloads.
fn is_called(id: &str, name: &str) -> bool {
    let [id, name] = [id, name.trim()].map(str::to_ascii_lowercase);
    let [id, name] = [&id, &name].map(|text| text.trim_start_matches("npu_"));
    id == name || id.split('.').next() == Some(name)
}
