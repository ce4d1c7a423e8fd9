//! The plainest descriptors. Generated code states only where an operator's differ from these.

use std::borrow::Cow;

use super::{Check, Code, CodeParts, EntryCode, Maker, Model, Repeats, Unwritten};
use crate::Chip;
use crate::op::{
    CType, Compare, Entry, EntryParam, Kind, Operator, OutputSpec, Param, Refused, Samples,
    Settings, Value,
};
use crate::runtime::EntrySymbol;
use crate::sys::Prototype;

/// Defines a method for each field, which sets it to `true`, to its argument or to `Some` of that.
macro_rules! setters {
    ($type:ty { flags: $($flag:ident),*; values: $($value:ident: $of:ty),*; options: $($option:ident: $some:ty),*; }) => {
        /// For generated code.
        #[doc(hidden)]
        impl $type {
            $(pub const fn $flag(self) -> Self { Self { $flag: true, ..self } })*
            $(pub const fn $value(self, $value: $of) -> Self { Self { $value, ..self } })*
            $(pub const fn $option(self, $option: $some) -> Self { Self { $option: Some($option), ..self } })*
        }
    };
}

pub const fn param(name: &'static str, declared: &'static str, kind: Kind) -> Param {
    Param {
        name,
        declared,
        doc: "",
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

pub const fn keyword(name: &'static str, declared: &'static str, kind: Kind) -> Param {
    Param {
        keyword_only: true,
        ..param(name, declared, kind)
    }
}

/// A keyword that is absent by default.
pub const fn option(name: &'static str, declared: &'static str, kind: Kind) -> Param {
    keyword(name, declared, kind)
        .optional()
        .default(Value::None)
}

setters!(Param {
    flags: optional, mutated, lacked, symbolic, transposed, strided;
    values: doc: &'static str;
    options: length: usize, default: Value<'static>, per: &'static str;
});

pub const fn output(name: &'static str, declared: &'static str) -> OutputSpec {
    OutputSpec {
        name,
        declared,
        doc: "",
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
        bounded: None,
        may_alias: &[],
    }
}

setters!(OutputSpec {
    flags: conditional, may_be_absent, whole_tensor_floor, summed, is_list, added, unreturned,
        partly_written;
    values: doc: &'static str, compare: Compare, may_alias: &'static [usize];
    options: in_place: usize, bounded: usize, cpu_tolerance: f64, hardware_tolerance: f64, per: &'static str,
        repeats: Repeats;
});

pub const fn unwritten(chips: &'static [Chip], start: usize, step: usize) -> Unwritten {
    let chips = Cow::Borrowed(chips);
    Unwritten { chips, start, step }
}

pub const fn c_param(name: &'static str, declared: &'static str, ctype: CType) -> EntryParam {
    EntryParam {
        name,
        declared,
        ctype,
        output: None,
    }
}

pub const fn c_tensor(name: &'static str, declared: &'static str) -> EntryParam {
    c_param(name, declared, CType::Tensor)
}

setters!(EntryParam {
    flags: ;
    values: ;
    options: output: usize;
});

/// The entry point at `index` of a spec, whose first phase has the type `P`. It is on every chip.
pub const fn entry<P: Prototype>(
    symbol: &'static EntrySymbol,
    model: &'static Model,
    index: usize,
) -> Entry {
    Entry {
        name: symbol.name(),
        header: None,
        since: None,
        library: None,
        custom_package: false,
        chips: &ascend_ops_spec::model::ANY_CHIP,
        params: &[],
        code: EntryCode {
            model,
            index,
            symbol,
            phase_one: Some(P::ADAPTER),
        },
    }
}

pub const fn refused(set: Settings, says: &'static str) -> Refused {
    Refused {
        set,
        give: &[],
        says,
        base: 0,
    }
}

setters!(Refused {
    flags: ;
    values: give: &'static [usize], base: usize;
    options: ;
});

pub const NO_SAMPLES: Samples = Samples {
    sizes: &[],
    vary: &[],
    choices: &[],
    refused: &[],
    _grows: (),
};

pub const fn parts(
    generated: fn() -> &'static Operator,
    siblings: fn() -> &'static [&'static Operator],
    model: &'static Model,
    check: Check,
) -> CodeParts {
    CodeParts {
        maker: Maker::Generator(generated, siblings),
        group: None,
        model,
        check: Some(check),
        reference: None,
        cpu: None,
        composed: None,
        reads_transposed: true,
        takes_f64: false,
        values_read: &[],
        sizes_read_values: false,
        finds_sizes: false,
        int_outputs: 0,
    }
}

/// An operator whose id is its `name`.
pub const fn operator(name: &'static str, code: Code) -> Operator {
    Operator {
        id: name,
        name,
        overload: "",
        module: name,
        doc: "",
        imported: false,
        reads_values: false,
        args: &[],
        outputs: &[],
        entries: &[],
        backward: None,
        derivative: None,
        samples: NO_SAMPLES,
        spec: code.0.model.source,
        generated: "",
        code,
    }
}
