//! Converts the `gen_opapi` entries of op-plugin's `op_plugin_functions.yaml` into operator specs.
//!
//! An entry is converted exactly or not at all: each of the others is [`Skipped`], with the reason.

mod call;
mod convert;
mod cpp;
mod draft;
mod entry;
mod helpers;
mod output;
mod schema;
mod select;
mod term;
mod translate;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use ascend_ops_spec::Error;

/// Ten times op-plugin's own file.
const MAX_BYTES: usize = 4 << 20;

/// A value, or why its entry cannot be converted.
type Converted<T> = Result<T, String>;

/// What became of each entry of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Import {
    /// The specs, in the file's order.
    pub specs: Vec<Imported>,
    /// The `gen_opapi` entries that were not converted, in the file's order.
    pub skipped: Vec<Skipped>,
    /// The entries with no `gen_opapi`, whose wrappers op-plugin writes by hand.
    pub hand_written: Vec<String>,
}

/// One operator's spec.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// `name`, or `name.overload`.
    pub id: String,
    /// The line of its entry.
    pub line: usize,
    /// Whether the entry stands under `custom`.
    pub custom: bool,
    /// A file name that no other spec of the import has.
    pub file_name: String,
    /// The spec.
    pub text: String,
    /// The `out` variants that its `call_into` serves.
    pub folded: Vec<String>,
    /// Faults of the entry that the spec keeps.
    pub warnings: Vec<String>,
    /// Whether op-plugin runs a legacy kernel where CANN lacks the function. The spec does not.
    pub drops_fallback: bool,
}

/// An entry that was not converted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// `name`, or `name.overload`.
    pub id: String,
    /// The line of the entry.
    pub line: usize,
    /// Why.
    pub reason: String,
}

impl Import {
    /// Converts a file. An entry that cannot be converted is [skipped](Self::skipped), and is no error.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is larger than 4 MiB, or is neither a list of entries nor a map
    /// of such lists.
    pub fn read(file: impl AsRef<Path>) -> Result<Self, Error> {
        let file = file.as_ref();
        let read = || {
            let mut bytes = Vec::new();
            let mut limited = File::open(file)?.take(MAX_BYTES as u64 + 1);
            if limited.read_to_end(&mut bytes)? > MAX_BYTES {
                return Err(io::Error::other("it is larger than the limit of 4 MiB"));
            }
            String::from_utf8(bytes).map_err(|_| io::Error::other("it is not UTF-8 text"))
        };
        let source = read().map_err(Error::io(file))?;
        let entries = entry::entries(&source).map_err(|fault| fault.in_file(file))?;
        Ok(select::import(&entries))
    }
}
