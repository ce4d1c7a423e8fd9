//! Operators from specs that are read at run time. They are described as generated ones are, and
//! their checks are interpreted.
//!
//! What is loaded stays until the process ends.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

pub use ascend_ops_spec::Error;
use ascend_ops_spec::model::{self, Bound, Origin, Python, Spec};
use ascend_ops_worker::{self as worker, Module, Reference};

use super::model::{Model, value_of};
use crate::op::generated::{Code, CodeParts, EntryCode, Maker};
use crate::op::host::python;
use crate::op::{
    Backward, Entry, EntryParam, Operator, OutputSpec, Param, Refused, Samples, Settings,
};
use crate::runtime::EntrySymbol;

/// The operators of some specs, in their order.
pub type Operators = &'static [&'static Operator];

/// For a caller that needs some [`public`] operator, and has none.
pub const NO_OPERATOR: &str =
    "the specs declare no operator, only C functions for `ascend-ops emulate --spec`";

/// Loads each path, which is a spec's file or a folder of them. No Python runs until a call.
pub fn from_paths(paths: &[PathBuf]) -> Result<Operators, Error> {
    let specs = ascend_ops_spec::read_paths(paths)?;
    from_specs(specs, &|file| {
        Ok(Module {
            source: fs::read(file)?,
            file: std::path::absolute(file)?,
        })
    })
}

/// Loads the text of a spec's `file`, beside which a `.py` file of the same name may have `python`.
pub fn from_text(file: &Path, text: &str, python: Option<&str>) -> Result<Operators, Error> {
    let mut specs = ascend_ops_spec::parse_file(file, text)?;
    ascend_ops_spec::link(&mut specs)?;
    from_specs(specs, &|wanted| {
        let source = python.filter(|_| wanted == file.with_extension("py"));
        Ok(Module {
            source: source.ok_or(io::ErrorKind::NotFound)?.into(),
            file: wanted.into(),
        })
    })
}

/// Those that can be called by name. The others only stand for the functions under `emulate`.
pub fn public(operators: Operators) -> Vec<&'static Operator> {
    let operators = operators.iter().copied();
    (operators.filter(|op| op.model().emulated.is_none())).collect()
}

/// It changes with the place and the text of each spec, and of the Python files that it names.
pub fn fingerprint(operators: &[&Operator]) -> Result<u64, Error> {
    let mut hasher = DefaultHasher::new();
    for op in operators {
        let reference = op.code.model.python.as_ref();
        let module = reference.and_then(|reference| reference.module.as_ref());
        (&op.model().file, op.spec, module.map(|it| &it.source)).hash(&mut hasher);
        if let Some(Python::Function { file, .. }) = op.derivative.and_then(Python::parse) {
            fs::read(file).map_err(Error::io(file))?.hash(&mut hasher);
        }
    }
    Ok(hasher.finish())
}

type ReadModule<'a> = &'a dyn Fn(&Path) -> io::Result<Module>;

fn from_specs(specs: Vec<Spec>, read: ReadModule<'_>) -> Result<Operators, Error> {
    let references = specs.iter().map(|spec| reference(spec, read));
    let references: Vec<_> = references.collect::<Result<_, _>>()?;
    let models = specs.into_iter().zip(references);
    describe(models.map(|(spec, python)| Model::loaded(spec, python)))
}

/// The descriptions alone, of specs that may name Rust. Nothing computes those.
pub fn without_code(specs: Vec<Spec>) -> Result<Operators, Error> {
    describe(specs.into_iter().map(|spec| Model::loaded(spec, None)))
}

fn spec_error(spec: &Spec, message: String) -> Error {
    spec.name_at.fault(message).in_file(&spec.file)
}

fn reference(spec: &Spec, read: ReadModule<'_>) -> Result<Option<Reference>, Error> {
    if let Some(path) = spec.rust_path() {
        let message = format!(
            "expected Python, such as `golden.py:function`, in a spec that is loaded at run time; \
             `{path}` is Rust, and needs a build"
        );
        return Err(spec_error(spec, message));
    }
    let (file, code) = match spec.python() {
        None => return Ok(None),
        Some(Python::Function { file, name }) => (
            spec.file.with_file_name(file),
            worker::Code::Function(name.into()),
        ),
        Some(Python::Expression(text)) => (
            spec.file.with_extension("py"),
            worker::Code::Expression(text.into()),
        ),
    };
    let module = match (read(&file), &code) {
        (Err(error), worker::Code::Expression(_)) if error.kind() == io::ErrorKind::NotFound => {
            None
        }
        (module, _) => Some(module.map_err(Error::io(file))?),
    };
    let parameters = spec.scope.params.iter().map(|param| param.name.clone());
    Ok(Some(Reference {
        origin: format!("{}: {}", spec.file.display(), spec.id()),
        module,
        code,
        parameters: parameters.collect(),
    }))
}

fn describe(models: impl Iterator<Item = Model>) -> Result<Operators, Error> {
    let models = leaked(models);
    let set = &*Box::leak(Box::new(OnceLock::new()));
    let mut operators: Vec<Option<&'static Operator>> = vec![None; models.len()];
    // An operator holds its backward, so each round makes those whose backward is there.
    while let Some(first) = operators.iter().position(Option::is_none) {
        let mut is_stuck = true;
        for (position, model) in models.iter().enumerate() {
            let backward = model.spec().backward.as_ref().map(|link| {
                let target = operators.iter().flatten().find(|op| op.id == link.op);
                target.map(|op| backward(link, op))
            });
            if operators[position].is_none() && !matches!(backward, Some(None)) {
                let operator = operator(model, Maker::Loader(set, position), backward.flatten());
                operators[position] = Some(Box::leak(operator.into()));
                is_stuck = false;
            }
        }
        if is_stuck {
            let message = "expected a `backward` that does not lead in a circle";
            return Err(spec_error(models[first].spec(), message.into()));
        }
    }
    Ok(set.get_or_init(|| operators.into_iter().flatten().collect()))
}

fn leaked<T>(items: impl IntoIterator<Item = T>) -> &'static [T] {
    Vec::from_iter(items).leak()
}

fn operator(model: &'static Model, maker: Maker, backward: Option<Backward>) -> Operator {
    let spec = model.spec();
    let parts = CodeParts {
        maker,
        group: None,
        model,
        check: None,
        reference: model.python.is_some().then_some(python::compute),
        cpu: None,
        composed: None,
        reads_transposed: true,
        takes_f64: spec.takes_f64(),
        values_read: spec.values_read().leak(),
        sizes_read_values: spec.sizes_read_values(),
        finds_sizes: spec.finds_sizes(),
        int_outputs: spec.int_outputs.len(),
    };
    Operator {
        id: spec.id().leak(),
        name: &spec.name,
        overload: &spec.overload,
        module: &spec.module,
        doc: &spec.doc,
        imported: spec.imported,
        reads_values: spec.reads_values(),
        args: leaked(spec.scope.params.iter().map(param)),
        outputs: leaked(spec.outputs.iter().map(output)),
        entries: leaked((0..spec.entries.len()).map(|index| entry(model, index))),
        backward,
        derivative: spec.derivative.as_deref().map(|it| derivative(spec, it)),
        samples: samples(spec),
        spec: model.source,
        generated: "",
        // SAFETY: the parts and the operator are those of `spec`.
        code: unsafe { Code::new(parts) },
    }
}

/// With the path of its file, if it is `file.py:function`.
fn derivative(spec: &Spec, written: &'static str) -> &'static str {
    match Python::parse(written) {
        Some(Python::Function { file, name }) => {
            format!("{}:{name}", spec.file.with_file_name(file).display()).leak()
        }
        _ => written,
    }
}

fn param(param: &'static model::Param) -> Param {
    Param {
        name: &param.name,
        declared: &param.declared,
        doc: &param.doc,
        kind: param.ty.kind,
        optional: param.ty.optional,
        length: param.length,
        default: param.default.as_ref().map(value_of),
        keyword_only: param.keyword_only,
        mutated: param.mutated,
        lacked: param.lacked,
        symbolic: param.symbolic,
        per: param.per.as_deref(),
        transposed: param.transposed,
        strided: param.strided,
    }
}

fn output(output: &'static model::Output) -> OutputSpec {
    OutputSpec {
        name: &output.name,
        declared: &output.declared,
        doc: &output.doc,
        in_place: match output.origin {
            Origin::InPlace(arg) => Some(arg),
            Origin::New { .. } => None,
        },
        is_list: output.is_list,
        conditional: output.mask().is_some(),
        may_be_absent: output.may_be_absent(),
        compare: output.compare,
        cpu_tolerance: output.tolerance.cpu,
        hardware_tolerance: output.tolerance.hardware,
        whole_tensor_floor: output.tolerance.whole_tensor_floor,
        summed: output.summed,
        per: output.per.as_deref(),
        unwritten: &output.unwritten,
        repeats: output.repeats,
        added: output.added,
        unreturned: !output.returned,
        partly_written: output.written.is_some(),
        bounded: output.bounded,
        may_alias: &output.may_alias,
    }
}

fn entry(model: &'static Model, index: usize) -> Entry {
    let entry = &model.spec().entries[index];
    let params = entry.scope.params.iter().zip(&entry.bindings);
    let params = params.map(|(param, binding)| EntryParam {
        name: &param.name,
        declared: &param.declared,
        ctype: binding.ctype,
        output: match binding.value {
            Bound::Output(position, _) => Some(position),
            _ => None,
        },
    });
    Entry {
        name: &entry.name,
        header: entry.header.as_deref(),
        since: entry.since.as_deref(),
        library: entry.library.as_deref(),
        custom_package: entry.custom_package,
        chips: entry.chips().leak(),
        params: leaked(params),
        code: EntryCode {
            model,
            index,
            symbol: Box::leak(EntrySymbol::new(&entry.name).into()),
            phase_one: None,
        },
    }
}

fn backward(link: &'static model::Backward, op: &'static Operator) -> Backward {
    let saving = link.saving.iter();
    Backward {
        op,
        saving: leaked(saving.map(|(position, value)| (*position, value_of(value)))),
        sources: &link.sources,
        gradients: &link.gradients,
        _grows: (),
    }
}

fn samples(spec: &'static Spec) -> Samples {
    let settings = |settings: &'static model::Settings| -> Settings {
        leaked((settings.iter()).map(|(name, value)| (name.as_str(), value_of(value))))
    };
    let vary = spec.samples.vary.iter();
    let vary = vary.map(|(position, values)| (*position, leaked(values.iter().map(value_of))));
    let refused = spec.samples.refused.iter().map(|refusal| Refused {
        set: settings(&refusal.set),
        give: &refusal.give,
        says: &refusal.says,
        base: refusal.base,
    });
    Samples {
        sizes: leaked(spec.samples.sizes.iter().map(settings)),
        vary: leaked(vary),
        choices: leaked(spec.choices()),
        refused: leaked(refused),
        _grows: (),
    }
}
