//! The entry points of specs that are read at run time.

use std::collections::BTreeSet;

use ascend_ops::op::load::Operators;

use crate::entry_point::Package;
use crate::error::Error;
use crate::spec::{FromSpec, Source};
use crate::{long_tail, stubs};

/// Gives `operators` their C functions, until the process ends.
pub(crate) fn package(operators: Operators) -> Result<Package, Error> {
    // The long tail takes its stubs before they can run out.
    long_tail::entry_points();
    let mut entries = Vec::new();
    let mut seen = BTreeSet::new();
    for &operator in operators {
        let emulated = operator.model().emulated.as_ref();
        let is_fallback = emulated.is_some_and(|it| it.fallback);
        for entry in operator.entries.iter().filter(|it| seen.insert(it.name)) {
            let names = [entry.name, format!("{}GetWorkspaceSize", entry.name).leak()];
            let spec = FromSpec::new(Source::Operator(operator), entry.name);
            let entry = stubs::entry_point(names, spec, is_fallback);
            entries.push(entry.ok_or(Error::TooManyEntryPoints(stubs::CAPACITY))?);
        }
    }
    Ok(Package(entries.leak()))
}
