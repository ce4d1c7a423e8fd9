//! The C signatures that specs declare.

use super::abi::{Abi, Signature};
use crate::model::{CType, Spec};

/// Both phases of every entry point, by name.
pub(super) fn entry_points(specs: &[Spec]) -> impl Iterator<Item = (String, Signature)> {
    let pointer = |target| Abi::named(target).pointer();
    let status = |params, names| Signature {
        params,
        names,
        result: Abi::named("int32_t"),
    };
    specs
        .iter()
        .flat_map(|spec| &spec.entries)
        .flat_map(move |entry| {
            let params = entry.bindings.iter().map(|binding| abi(binding.ctype));
            let names = entry.scope.params.iter().map(|param| param.name.clone());
            let results = [pointer("uint64_t"), pointer("aclOpExecutor").pointer()];
            let launch = vec![
                pointer("void"),
                Abi::named("uint64_t"),
                pointer("aclOpExecutor"),
                pointer("void"),
            ];
            [
                (
                    format!("{}GetWorkspaceSize", entry.name),
                    status(params.chain(results).collect(), names.collect()),
                ),
                (entry.name.clone(), status(launch, Vec::new())),
            ]
        })
}

fn abi(ctype: CType) -> Abi {
    let pointer = |target| Abi::named(target).pointer();
    match ctype {
        CType::Tensor => pointer("aclTensor"),
        CType::TensorList => pointer("aclTensorList"),
        CType::Scalar => pointer("aclScalar"),
        CType::IntArray => pointer("aclIntArray"),
        CType::FloatArray => pointer("aclFloatArray"),
        CType::ScalarList => pointer("aclScalarList"),
        CType::BoolArray => pointer("aclBoolArray"),
        CType::Str => pointer("char"),
        CType::F64 => Abi::named("double"),
        CType::F32 => Abi::named("float"),
        CType::I64 => Abi::named("int64_t"),
        CType::I32 | CType::DataType => Abi::named("int32_t"),
        CType::I8 => Abi::named("int8_t"),
        CType::U64 => Abi::named("uint64_t"),
        CType::Bool => Abi::named("bool"),
        _ => unreachable!("no spec of this version has a {ctype:?}"),
    }
}
