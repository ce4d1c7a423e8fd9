//! What the headers say of each function and constant.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::abi::Signature;
use crate::Error;
use crate::model::Spec;

/// How a declaration of ours compares with CANN's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// This header declares the same ABI, and none beside it another.
    Confirmed {
        /// The header.
        header: PathBuf,
        /// One for each parameter that the header names or places otherwise.
        notes: Vec<String>,
    },
    /// A header declares another ABI, or two parameters of one type have traded places.
    Different {
        /// Our declaration.
        ours: String,
        /// The header's.
        theirs: String,
        /// The header.
        header: PathBuf,
    },
    /// No header declares it.
    Absent,
}

impl Verdict {
    pub(super) fn of<T: fmt::Display>(
        ours: &T,
        declared: &[(&Path, &T)],
        agree: impl Fn(&T, &T) -> bool,
    ) -> Self {
        match (
            declared.iter().find(|(_, theirs)| !agree(ours, theirs)),
            declared.first(),
        ) {
            (Some((header, theirs)), _) => Self::Different {
                ours: ours.to_string(),
                theirs: theirs.to_string(),
                header: header.into(),
            },
            (None, Some((header, _))) => Self::Confirmed {
                header: header.into(),
                notes: Vec::new(),
            },
            (None, None) => Self::Absent,
        }
    }

    /// By the types, and then by the parameters' names.
    pub(super) fn of_function(ours: &Signature, declared: Vec<(&Path, &Signature)>) -> Self {
        let by_type = Self::of(ours, &declared, Signature::is_passed_like);
        if !matches!(by_type, Self::Confirmed { .. }) {
            return by_type;
        }
        for &(header, theirs) in &declared {
            let swapped = ours.name_differences(theirs).swapped;
            if !swapped.is_empty() {
                return Self::Different {
                    ours: ours.naming(&swapped),
                    theirs: theirs.naming(&swapped),
                    header: header.into(),
                };
            }
        }
        let (header, theirs) = declared[0];
        Self::Confirmed {
            header: header.into(),
            notes: notes_on_names(ours, theirs),
        }
    }

    fn line(&self, name: &str) -> String {
        match self {
            Self::Confirmed { header, notes } => {
                let file = header.file_name().unwrap_or_default().display();
                let notes: String = notes.iter().map(|note| format!("; {note}")).collect();
                format!("confirmed  {name}  ({file}{notes})")
            }
            Self::Different {
                ours,
                theirs,
                header,
            } => {
                format!(
                    "different  {name}  is `{ours}` here, but `{theirs}` in {}",
                    header.display()
                )
            }
            Self::Absent => format!("absent     {name}"),
        }
    }
}

fn notes_on_names(ours: &Signature, theirs: &Signature) -> Vec<String> {
    let differences = ours.name_differences(theirs);
    let moved = differences.moved.iter().map(|&(own, other)| {
        format!(
            "CHECK THE ORDER: `{}` is parameter {} here and {} there",
            ours.names[own],
            own + 1,
            other + 1
        )
    });
    let renamed = differences.renamed.iter().map(|&position| {
        format!(
            "`{}` is `{}` there",
            ours.names[position], theirs.names[position]
        )
    });
    moved.chain(renamed).collect()
}

/// The result of [`compare`](super::compare). It prints as a line for each function, and for each
/// constant that is not confirmed.
#[derive(Debug)]
pub struct Report {
    /// In the order of their names. A name comes twice if two specs disagree about it.
    pub functions: Vec<(String, Verdict)>,
    /// The constants of the runtime's header.
    pub constants: BTreeMap<String, Verdict>,
    /// The headers that were read.
    pub headers: Vec<PathBuf>,
}

impl Report {
    /// `specs`, with each imported entry point given the header that confirms it, if any does.
    pub fn confirm(&self, specs: &[Spec]) -> Vec<Spec> {
        let mut specs = specs.to_vec();
        let imported = specs.iter_mut().filter(|spec| spec.imported);
        for entry in imported.flat_map(|spec| &mut spec.entries) {
            let phase_one = format!("{}GetWorkspaceSize", entry.name);
            entry.header = match self.functions.iter().find(|(name, _)| *name == phase_one) {
                Some((_, Verdict::Confirmed { header, .. })) => {
                    header.file_name().map(|name| name.display().to_string())
                }
                _ => None,
            };
        }
        specs
    }

    /// Fails on any difference, and when no function is confirmed.
    pub fn passed(&self) -> Result<(), Error> {
        let all = self
            .functions
            .iter()
            .map(|(name, verdict)| (name, verdict))
            .chain(&self.constants);
        let different = all.filter(|(_, verdict)| matches!(verdict, Verdict::Different { .. }));
        let different: Vec<_> = different
            .map(|(name, verdict)| verdict.line(name))
            .collect();
        if !different.is_empty() {
            return Err(Error::Headers(format!(
                "CANN's headers disagree:\n{}",
                different.join("\n")
            )));
        }
        let is_confirmed =
            |(_, verdict): &(String, Verdict)| matches!(verdict, Verdict::Confirmed { .. });
        if !self.functions.iter().any(is_confirmed) {
            return Err(Error::Headers(
                "no header confirms any function; are these the right folders?".into(),
            ));
        }
        Ok(())
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, verdict) in &self.functions {
            writeln!(f, "{}", verdict.line(name))?;
        }
        for (name, verdict) in &self.constants {
            if !matches!(verdict, Verdict::Confirmed { .. }) {
                writeln!(f, "{}", verdict.line(name))?;
            }
        }
        writeln!(
            f,
            "functions: {}",
            totals(self.functions.iter().map(|(_, verdict)| verdict))
        )?;
        if !self.constants.is_empty() {
            writeln!(f, "constants: {}", totals(self.constants.values()))?;
        }
        Ok(())
    }
}

fn totals<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> String {
    let mut confirmed = 0;
    let mut different = 0;
    let mut absent = 0;
    for verdict in verdicts {
        match verdict {
            Verdict::Confirmed { .. } => confirmed += 1,
            Verdict::Different { .. } => different += 1,
            Verdict::Absent => absent += 1,
        }
    }
    format!("{confirmed} confirmed, {different} different, {absent} absent")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_confirmed_import_is_given_its_header() {
        let spec = "{name: f, doc: F., imported: true, args: {x: mut tensor}, aclnn: [
            {name: aclnnFound, params: {x: tensor}}, {name: aclnnLost, params: {x: tensor}}]}";
        let spec = ascend_ops_spec::parse("f.yaml".as_ref(), spec).unwrap();
        let found = Verdict::Confirmed {
            header: "include/aclnn_found.h".into(),
            notes: vec![],
        };
        let report = Report {
            functions: vec![
                ("aclnnFoundGetWorkspaceSize".into(), found),
                ("aclnnLostGetWorkspaceSize".into(), Verdict::Absent),
            ],
            constants: BTreeMap::new(),
            headers: vec![],
        };
        let (_, index) = &crate::emit::files(&report.confirm(&[spec]), crate::emit::Module::Ops)[0];
        let line = |name| index.lines().find(|line| line.contains(name)).unwrap();
        assert!(line("`aclnnFound`").ends_with("`aclnn_found.h` confirms its signature"));
        assert!(line("`aclnnLost`").ends_with("Its signature is unconfirmed"));
    }
}
