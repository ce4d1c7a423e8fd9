//! One C entry point: its binding, when it applies, how a call is lowered to it, and its own checks.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::expr::{constant, operand, rust, rust_type, value};
use super::steps::{argument, arguments, prelude, statement};
use super::{ident, is_on, may_be_on, number};
use crate::model::{Bound, CType, Entry, Expr, Kind, Spec, Type, names_in};

pub(super) fn module_name(index: usize, entry: &Entry) -> Ident {
    format_ident!("{}_{index}", entry.name)
}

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

pub(super) fn module(spec: &Spec, index: usize, entry: &Entry) -> TokenStream {
    let (module, name) = (module_name(index, entry), &entry.name);
    let params = prototype(entry, &quote!(sys));
    let raw = entry
        .bindings
        .iter()
        .enumerate()
        .map(|(position, binding)| {
            let position = number(position);
            match c_type(binding.ctype, &quote!(sys)) {
                (_, Some(field)) => quote!(args[#position].#field),
                (_, None) => quote!(args[#position].ptr.cast()),
            }
        });
    let applies = (!entry.when.is_empty()).then(|| applies(spec, entry));
    let lower = lower(spec, entry);
    let arguments = arguments(&entry.scope);
    let steps = entry
        .scope
        .steps
        .iter()
        .map(|step| statement(&entry.scope, step));
    quote! {
        mod #module {
            use super::*;

            pub static SYMBOL: runtime::EntrySymbol = runtime::EntrySymbol::new(#name);

            type GetWorkspaceSize = unsafe extern "C" fn(
                #(#params,)* _workspace_size: *mut u64, _executor: *mut *mut sys::aclOpExecutor
            ) -> sys::aclnnStatus;

            /// # Safety
            ///
            /// `function` is this entry point's first phase, and `args` are lowered for it.
            pub unsafe fn _phase_one(
                function: *const ::std::ffi::c_void,
                args: &[sys::RawArg],
                workspace_size: *mut u64,
                executor: *mut *mut sys::aclOpExecutor,
            ) -> sys::aclnnStatus {
                #[allow(clippy::undocumented_unsafe_blocks, reason = "the caller's promise is all that this needs")]
                unsafe {
                    let function: GetWorkspaceSize = ::std::mem::transmute(function);
                    function(#(#raw,)* workspace_size, executor)
                }
            }

            #applies
            #lower

            /// Checks the C arguments, and gives a bit for each output that the call switches off.
            pub fn _check(cx: &rt::Context, args: &[Value]) -> rt::Checked<u64> {
                let mut _masked = 0;
                #arguments
                #(#steps)*
                Ok(_masked)
            }
        }
    }
}

/// Defines the public names that `exprs` use, outputs included.
fn public_names(spec: &Spec, exprs: Vec<&Expr>) -> TokenStream {
    let used = names_in(exprs.clone());
    let outputs = spec
        .outputs
        .iter()
        .enumerate()
        .filter(|(_, output)| used.contains(output.name.as_str()));
    let outputs = outputs.map(|(position, output)| {
        let (position, name, text) = (number(position), ident(&output.name), &output.name);
        let ty = rust_type(
            Type {
                kind: Kind::Tensor,
                optional: output.may_be_absent(),
            },
            &quote!(),
        );
        quote!(let #name: #ty = rt::argument(outputs[#position], #text)?;)
    });
    std::iter::once(prelude(&spec.scope, exprs))
        .chain(outputs)
        .collect()
}

fn applies(spec: &Spec, entry: &Entry) -> TokenStream {
    let prelude = public_names(spec, entry.when.iter().map(|(_, when)| when).collect());
    let conditions = entry.when.iter().map(|(on, when)| {
        let when = operand(when);
        if on.is_all() {
            return when;
        }
        let is_on = is_on(&[*on]);
        quote!((!#is_on || #when))
    });
    quote! {
        /// Whether this entry point can express a call.
        #[allow(unused_parens)]
        pub fn _applies(cx: &rt::Context, args: &[Value], outputs: &[Value]) -> rt::Checked<bool> {
            #prelude
            Ok(#(#conditions)&&*)
        }
    }
}

fn lower(spec: &Spec, entry: &Entry) -> TokenStream {
    let workarounds = entry.workarounds.iter().map(|workaround| {
        let is_on = may_be_on(&workaround.on);
        let prelude = public_names(spec, vec![&workaround.when]);
        let when = rust(&workaround.when);
        let (setup, values) = c_arguments(spec, &workaround.values);
        quote!(if #is_on { #prelude if #when { #setup return then(#values); } })
    });
    let (setup, values) = c_arguments(spec, entry.bindings.iter().map(|binding| &binding.value));
    quote! {
        /// Passes a call's C arguments to `then`.
        pub fn _lower(cx: &rt::Context, args: &[Value], outputs: &[Value], then: rt::Lowered) -> rt::Checked<()> {
            #(#workarounds)*
            #setup
            then(#values)
        }
    }
}

/// Statements that define what the C arguments need, and the slice of those.
fn c_arguments<'a>(
    spec: &'a Spec,
    bindings: impl IntoIterator<Item = &'a Bound>,
) -> (TokenStream, TokenStream) {
    let (mut used, mut setup, mut values) = (Vec::new(), Vec::new(), Vec::new());
    for (index, binding) in bindings.into_iter().enumerate() {
        let (passed, view) = match binding {
            Bound::Constant(literal) => (constant(literal), &None),
            Bound::Computed(expr) => {
                used.push(expr);
                (value(expr), &None)
            }
            // Read through its declaration, so that an empty list is passed as null where it means "absent".
            Bound::Arg(position, view) if spec.scope.params[*position].length.is_some() => {
                let param = &spec.scope.params[*position];
                setup.push(argument(*position, param));
                (
                    value(&Expr {
                        at: param.at,
                        ty: param.ty,
                        form: crate::model::Form::Name(param.name.clone()),
                    }),
                    view,
                )
            }
            Bound::Arg(position, view) => {
                let position = number(*position);
                (quote!(args[#position]), view)
            }
            Bound::Output(position, view) => {
                let position = number(*position);
                (quote!(outputs[#position]), view)
            }
        };
        values.push(match view {
            None => passed,
            Some(shape) => {
                used.push(shape);
                let (viewed, shape) = (format_ident!("_view_{index}"), operand(shape));
                setup.push(quote!(let #viewed = rt::view(#passed, &#shape)?;));
                quote!(Value::from(#viewed.as_deref()))
            }
        });
    }
    let prelude = public_names(spec, used);
    (quote!(#prelude #(#setup)*), quote!(&[#(#values),*]))
}
