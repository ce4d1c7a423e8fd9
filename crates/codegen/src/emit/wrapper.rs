//! An operator's typed Rust functions: `infer`, `call`, `call_into` and `prepare`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::docs;
use super::tokens::{ident, number};
use super::values::{constant, rust_type};
use crate::model::{Param, Spec};

/// One set of `call`, `call_into` and `prepare`.
struct Form {
    /// Ends the name of each.
    suffix: &'static str,
    /// A paragraph for the docs of each.
    note: &'static str,
    /// What the caller promises, if they are `unsafe`.
    safety: Option<&'static str>,
}

const PLAIN: Form = Form {
    suffix: "",
    note: "",
    safety: None,
};

const IMPORTED: Form = Form {
    suffix: "",
    note: "",
    safety: Some(
        "This spec was imported: nothing checks the arguments, and the C types are inferred. The arguments\n\
         must be valid for the aclnn operator, and its prototype must be the one in the spec.",
    ),
};

const CHECKS_VALUES: Form = Form {
    suffix: "",
    note: "It checks the values of an index tensor. With one from [`Tensor::read_only`], nothing waits. Any other is\n\
           read back from an NPU, which waits for the stream, and `prepare` refuses it, as it could change before the launch.",
    safety: None,
};

const TRUSTS_VALUES: Form = Form {
    suffix: "_unchecked",
    note: "It reads an index tensor back from an NPU only if an output's size cannot be known without it.",
    safety: Some(
        "Values on an NPU must meet the operator's requirements, or its kernel reaches outside its tensors.",
    ),
};

impl Form {
    fn docs(&self, summary: &str, errors: &str) -> TokenStream {
        let mut paragraphs = vec![summary, self.note, "# Errors", errors];
        if let Some(safety) = self.safety {
            paragraphs.extend(["# Safety", safety]);
        }
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        docs::attribute(&paragraphs.join("\n\n"))
    }
}

pub(super) fn functions(spec: &Spec) -> TokenStream {
    let forms: &[Form] = if spec.imported {
        &[IMPORTED]
    } else if spec.reads_values() {
        &[CHECKS_VALUES, TRUSTS_VALUES]
    } else {
        &[PLAIN]
    };
    let infer = infer(spec);
    let calls = forms.iter().map(|form| calls(spec, form));
    let arguments = arguments(spec);
    quote!(#infer #(#calls)* #arguments)
}

/// Those that a function takes by position. The others are in `Options`.
fn required(spec: &Spec) -> impl Iterator<Item = &Param> {
    spec.scope
        .params
        .iter()
        .filter(|param| param.default.is_none())
}

/// `name: type`. `lifetime` is empty or a lifetime.
fn shared(param: &Param, lifetime: &TokenStream) -> TokenStream {
    let name = ident(&param.name);
    let ty = rust_type(param.ty, lifetime);
    quote!(#name: #ty)
}

/// `name: type`, with `&mut` for what is changed in place.
fn exclusive(param: &Param) -> TokenStream {
    let name = ident(&param.name);
    if !param.mutated {
        shared(param, &quote!())
    } else if param.is_tensor() {
        quote!(#name: &mut Tensor)
    } else {
        quote!(#name: &mut [Tensor])
    }
}

/// The statement that each function starts with.
fn let_args(spec: &Spec) -> TokenStream {
    let names = required(spec).map(|param| ident(&param.name));
    quote!(let args = _arguments(#(#names,)* options);)
}

/// The statement that fills in the results that are ints, if there are any.
fn set_ints(spec: &Spec) -> Option<TokenStream> {
    (!spec.int_outputs.is_empty()).then(|| quote!(outputs._set_ints(&args)?;))
}

/// The body of a function that returns the `Outputs` which `make` gives.
fn returning(spec: &Spec, make: TokenStream) -> TokenStream {
    let args = let_args(spec);
    match set_ints(spec) {
        Some(set_ints) => quote!(#args let mut outputs = #make?; #set_ints Ok(outputs)),
        None => quote!(#args #make),
    }
}

fn infer(spec: &Spec) -> TokenStream {
    let params = required(spec).map(|param| shared(param, &quote!()));
    let body = returning(
        spec,
        quote!(rt::infer_meta(&OPERATOR, &args, Outputs::_named)),
    );
    quote! {
        /// Checks a call, and gives its outputs as meta tensors. It needs no device.
        ///
        /// # Errors
        ///
        /// [`Error::Op`](ascend_ops::Error::Op) if the arguments break the [operator's rules](self).
        #[inline]
        pub fn infer(#(#params,)* options: &Options<'_>) -> Result<Outputs> {
            #body
        }
    }
}

fn calls(spec: &Spec, form: &Form) -> TokenStream {
    let [call, call_into, prepare] =
        ["call", "call_into", "prepare"].map(|name| format_ident!("{name}{}", form.suffix));
    let [call_docs, call_into_docs, prepare_docs] = docs_of_calls(spec, form);
    let qualifier = form.safety.map(|_| quote!(unsafe));
    let trust = match form.safety {
        Some(_) => quote!(unsafe { Trust::caller() }),
        None => quote!(Trust::NOTHING),
    };
    let params = required(spec).map(exclusive);
    let params = quote!(device: &Device, #(#params,)* options: &Options<'_>);
    let call_body = returning(
        spec,
        quote!(rt::call(&OPERATOR, device, &args, #trust, Outputs::_named)),
    );
    let args = let_args(spec);
    let set_ints = set_ints(spec);
    quote! {
        #call_docs
        #[inline]
        pub #qualifier fn #call(#params) -> Result<Outputs> {
            #call_body
        }

        #call_into_docs
        #[inline]
        pub #qualifier fn #call_into(#params, outputs: &mut Outputs) -> Result<()> {
            #args
            #set_ints
            OPERATOR.run_into(device, &args, &outputs._slots(), #trust)
        }

        #prepare_docs
        #[inline]
        pub #qualifier fn #prepare(#params, outputs: &mut Outputs) -> Result<Option<runtime::Launch>> {
            #args
            #set_ints
            OPERATOR.prepare_into(device, &args, &outputs._slots(), #trust)
        }
    }
}

fn docs_of_calls(spec: &Spec, form: &Form) -> [TokenStream; 3] {
    let mut outputs_refused =
        "Those of [`call`], or if an output has the wrong dtype, shape or device, or is read-only or overlaps.".to_owned();
    let mut progress = "queued";
    if spec.finds_sizes() {
        outputs_refused += "\nIt refuses a call that writes an output whose size the kernel finds: [`call`] gives those.";
        progress = "done";
    }
    [
        form.docs(
            &format!("Runs the operator on `device`, into new tensors. On an NPU it returns once the work is {progress}."),
            "Those of [`infer`], or if a tensor is on another device, `device` cannot run the call, or memory runs out.",
        ),
        form.docs("Runs the operator on `device`, into the caller's tensors.", &outputs_refused),
        form.docs(
            "The first phase of an NPU launch, to be submitted later. `None` if there is nothing to launch.",
            "Those of [`call_into`], or if `device` is not an NPU or has no entry point for the call.",
        ),
    ]
}

/// `_arguments`, which puts the required arguments and the options in the spec's order.
fn arguments(spec: &Spec) -> TokenStream {
    let params = required(spec).map(|param| shared(param, &quote!('a)));
    let values = spec.scope.params.iter().map(|param| {
        let name = ident(&param.name);
        match &param.default {
            Some(default) if param.lacked => constant(default),
            Some(_) => quote!(options.#name.into()),
            None => quote!(#name.into()),
        }
    });
    let count = number(spec.scope.params.len());
    quote! {
        #[inline]
        fn _arguments<'a>(#(#params,)* options: &Options<'a>) -> [Value<'a>; #count] {
            [#(#values),*]
        }
    }
}
