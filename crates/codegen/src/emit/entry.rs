//! One C entry point: its symbol and its prototype.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::tokens::ident;
use crate::model::{CType, EntryPoint, Spec};

fn c_type(ctype: CType, sys: &TokenStream) -> TokenStream {
    match ctype {
        CType::Tensor => quote!(*const #sys::aclTensor),
        CType::TensorList => quote!(*const #sys::aclTensorList),
        CType::Scalar => quote!(*const #sys::aclScalar),
        CType::ScalarList => quote!(*const #sys::aclScalarList),
        CType::IntArray => quote!(*const #sys::aclIntArray),
        CType::FloatArray => quote!(*const #sys::aclFloatArray),
        CType::BoolArray => quote!(*const #sys::aclBoolArray),
        CType::Str => quote!(*const ::std::ffi::c_char),
        CType::F64 => quote!(f64),
        CType::F32 => quote!(f32),
        CType::I64 => quote!(i64),
        CType::I32 | CType::DataType => quote!(i32),
        CType::I8 => quote!(i8),
        CType::U64 => quote!(u64),
        CType::Bool => quote!(bool),
        _ => unreachable!("no spec of this version has a {ctype:?}"),
    }
}

/// `name: type` for each parameter of the first phase, but for its last two.
pub(super) fn prototype(entry: &EntryPoint, sys: &TokenStream) -> Vec<TokenStream> {
    let params = entry
        .scope
        .params
        .iter()
        .zip(&entry.bindings)
        .map(|(param, binding)| {
            let name = ident(&param.name);
            let ty = c_type(binding.ctype, sys);
            quote!(#name: #ty)
        });
    params.collect()
}

/// The first of the spec's entry points that is the same C function as the one at `index`.
fn first_alike(spec: &Spec, index: usize) -> usize {
    let ctypes = |entry: &EntryPoint| Vec::from_iter(entry.bindings.iter().map(|each| each.ctype));
    let own = &spec.entries[index];
    let is_alike = |entry: &EntryPoint| entry.name == own.name && ctypes(entry) == ctypes(own);
    spec.entries.iter().position(is_alike).unwrap_or(index)
}

/// The names of an entry point's symbol, and of the type of its first phase.
pub(super) fn item_names(spec: &Spec, index: usize) -> (Ident, Ident) {
    let index = first_alike(spec, index);
    (
        format_ident!("_SYMBOL_{index}"),
        format_ident!("_PhaseOne{index}"),
    )
}

pub(super) fn declarations(spec: &Spec) -> TokenStream {
    let distinct = (0..spec.entries.len()).filter(|&index| first_alike(spec, index) == index);
    let declarations = distinct.map(|index| {
        let (symbol, phase_one) = item_names(spec, index);
        let entry = &spec.entries[index];
        let name = &entry.name;
        let params = prototype(entry, &quote!(sys));
        quote! {
            static #symbol: EntrySymbol = EntrySymbol::new(#name);

            type #phase_one = unsafe extern "C" fn(
                #(#params,)* *mut u64, *mut *mut sys::aclOpExecutor
            ) -> sys::aclnnStatus;
        }
    });
    declarations.collect()
}
