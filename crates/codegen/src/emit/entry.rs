//! One C entry point: its prototype, and the adapter that calls it.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{ident, number, platform_list};
use crate::model::{CType, Entry};

/// A C type in Rust, and the field of `sys::RawArg` that carries it.
fn c_type(ctype: CType, sys: &TokenStream) -> (TokenStream, Option<Ident>) {
    let by_value = |name: &str| {
        let name = format_ident!("{name}");
        (quote!(#name), Some(name))
    };
    match ctype {
        CType::Tensor => (quote!(*const #sys::aclTensor), None),
        CType::TensorList => (quote!(*const #sys::aclTensorList), None),
        CType::Scalar => (quote!(*const #sys::aclScalar), None),
        CType::IntArray => (quote!(*const #sys::aclIntArray), None),
        CType::FloatArray => (quote!(*const #sys::aclFloatArray), None),
        CType::BoolArray => (quote!(*const #sys::aclBoolArray), None),
        CType::Str => (quote!(*const ::std::ffi::c_char), None),
        CType::F64 => by_value("f64"),
        CType::F32 => by_value("f32"),
        CType::I64 => by_value("i64"),
        CType::I32 | CType::DataType => by_value("i32"),
        CType::I8 => by_value("i8"),
        CType::U64 => by_value("u64"),
        CType::Bool => by_value("bool"),
        _ => unreachable!("no spec of this version has a {ctype:?}"),
    }
}

/// `name: type` for each parameter of the first phase, but for its last two.
pub(super) fn prototype(entry: &Entry, sys: &TokenStream) -> Vec<TokenStream> {
    let params = entry
        .scope
        .params
        .iter()
        .zip(&entry.bindings)
        .map(|(param, binding)| {
            let (name, (ty, _)) = (ident(&param.name), c_type(binding.ctype, sys));
            quote!(#name: #ty)
        });
    params.collect()
}

/// The names of an entry point's symbol, and of the type of its first phase.
fn item_names(index: usize) -> (Ident, Ident) {
    (
        format_ident!("_SYMBOL_{index}"),
        format_ident!("_PhaseOne{index}"),
    )
}

pub(super) fn declaration(index: usize, entry: &Entry) -> TokenStream {
    let ((symbol, phase_one), name) = (item_names(index), &entry.name);
    let params = prototype(entry, &quote!(sys));
    quote! {
        static #symbol: runtime::EntrySymbol = runtime::EntrySymbol::new(#name);

        type #phase_one = unsafe extern "C" fn(#(#params,)* *mut u64, *mut *mut sys::aclOpExecutor) -> sys::aclnnStatus;
    }
}

/// An `rt::EntryCode`.
pub(super) fn code(index: usize, entry: &Entry) -> TokenStream {
    let (symbol, phase_one) = item_names(index);
    let fields = entry.bindings.iter().map(|binding| {
        let (_, field) = c_type(binding.ctype, &quote!(sys));
        field.unwrap_or_else(|| format_ident!("ptr"))
    });
    let (index, platforms) = (number(index), platform_list(&entry.platforms));
    quote! {
        rt::EntryCode {
            model: &_MODEL, index: #index, symbol: &#symbol, platforms: #platforms,
            phase_one: ::ascend_ops::phase_one!(@typed #phase_one; #(#fields),*),
        }
    }
}
