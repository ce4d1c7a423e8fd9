//! The plainest descriptors. Generated code states only where an operator's differ from these.

use super::Platforms;
use crate::op::{CType, Compare, EntryParam, Kind, OutputSpec, Param};

pub const fn param(
    name: &'static str,
    declared: &'static str,
    kind: Kind,
    doc: &'static str,
) -> Param {
    Param {
        name,
        declared,
        doc,
        kind,
        optional: false,
        length: None,
        default: None,
        keyword_only: false,
        mutated: false,
        lacked: false,
        symbolic: false,
        per: None,
        transposed: false,
        strided: false,
    }
}

pub const fn output(name: &'static str, declared: &'static str, doc: &'static str) -> OutputSpec {
    OutputSpec {
        name,
        declared,
        doc,
        in_place: None,
        conditional: false,
        may_be_absent: false,
        compare: Compare::Float,
        cpu_tolerance: None,
        hardware_tolerance: None,
        whole_tensor_floor: false,
        summed: false,
        per: None,
        unwritten: &[],
        repeats: None,
        is_list: false,
        added: false,
        unreturned: false,
        partly_written: false,
        may_alias: &[],
    }
}

pub const fn c_input(name: &'static str, declared: &'static str, ctype: CType) -> EntryParam {
    EntryParam {
        name,
        declared,
        ctype,
        output: None,
        strided: &[],
    }
}

pub const fn c_output(
    name: &'static str,
    declared: &'static str,
    ctype: CType,
    output: usize,
    strided: &'static [Platforms],
) -> EntryParam {
    EntryParam {
        output: Some(output),
        strided,
        ..c_input(name, declared, ctype)
    }
}
