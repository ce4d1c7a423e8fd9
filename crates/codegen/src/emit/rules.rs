//! The function that checks a call and gives its outputs' shapes, and those that a spec names.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::expr::{counter, imports, parts, rust, variable};
use super::steps::{arguments, statements};
use super::tokens::{number, path, variant};
use crate::model::{Function, FunctionBody, Kind, Origin, Spec};

pub(super) fn check(spec: &Spec) -> TokenStream {
    let steps = statements(&spec.scope);
    let outputs = infer_outputs(spec);
    let idle = spec.idle.as_ref().map(rust).map(|idle| quote!(|| #idle));
    // How many slices there are is a result even if each is empty.
    let bounded = (0..spec.outputs.len()).filter(|&at| spec.outputs[at].bounded.is_some());
    let bounded = bounded.map(number);
    let body = quote! {
        #steps
        #outputs
        outputs.idle_if(!outputs.has_elements() #(&& !outputs.has_slices(#bounded))* #idle);
    };
    let imports = imports();
    let arguments = arguments(&spec.scope, &body);
    quote! {
        /// Checks a call, and gives the dtype and shape of each output.
        fn _check(cx: &rt::Context, args: &[Value], outputs: &mut op::Plan) -> rt::Evaluated<()> {
            #imports
            #arguments
            #body
            Ok(())
        }
    }
}

/// Neighbours that have the same `when` share a branch.
fn infer_outputs(spec: &Spec) -> TokenStream {
    let when = |position: usize| spec.outputs[position].mask().map(|mask| rust(&mask.when));
    let text = |position: &usize| when(*position).map(|when| when.to_string());
    let positions: Vec<_> = (0..spec.outputs.len()).collect();
    let runs = positions.chunk_by(|one, next| text(one) == text(next));
    runs.map(|run| {
        let written = run.iter().map(|&position| written(spec, position));
        let others = run
            .iter()
            .filter_map(|&position| switched_off(spec, position));
        match when(run[0]) {
            Some(when) => quote!(if #when { #(#written)* } else { #(#others)* }),
            None => quote!(#(#written)*),
        }
    })
    .collect()
}

fn written(spec: &Spec, position: usize) -> TokenStream {
    let output = &spec.outputs[position];
    let position = number(position);
    let pattern = match &output.origin {
        Origin::New { pattern, .. } => pattern,
        Origin::InPlace(arg) => {
            let tensors = variable(&spec.scope.params[*arg].name);
            return quote!(outputs.in_place(#position, #tensors.each()););
        }
    };
    let text = &output.name;
    let dtype = rust(&pattern.dtype);
    // The last shape's guard says only that no other holds.
    let mut live = quote!();
    for shape in pattern.shapes.iter().rev() {
        let parts = parts(&shape.items);
        let push = quote!(outputs.live(cx, #position, #dtype, #parts, #text)?;);
        live = match shape.guard.as_ref().filter(|_| !live.is_empty()).map(rust) {
            Some(guard) => quote!(if #guard { #push } else { #live }),
            None => push,
        };
    }
    if let Some(each) = &pattern.each {
        let counter = counter(&each.counter);
        let count = rust(&each.count);
        return quote!(for #counter in rt::count_to(#count)? { #live });
    }
    live
}

fn switched_off(spec: &Spec, position: usize) -> Option<TokenStream> {
    let Origin::New { pattern, mask } = &spec.outputs[position].origin else {
        return None;
    };
    let position = number(position);
    let dtype = rust(&pattern.dtype);
    Some(match &mask.as_ref()?.otherwise {
        Some(sizes) => {
            let sizes = sizes
                .iter()
                .map(|&size| proc_macro2::Literal::i64_unsuffixed(size));
            quote!(outputs.masked(cx, #position, #dtype, &[#(#sizes),*])?;)
        }
        None => quote!(outputs.absent(cx, #position, #dtype);),
    })
}

/// The Rust functions that the spec names, as the interpreter calls them.
pub(super) fn named_functions(spec: &Spec) -> TokenStream {
    let adapters = spec.functions.iter().filter_map(adapter);
    quote!(&[#(#adapters),*])
}

fn adapter(function: &Function) -> Option<TokenStream> {
    let FunctionBody::Named(rust_path) = &function.body else {
        return None;
    };
    let name = &function.name;
    let rust_path = path(rust_path);
    let (patterns, args): (Vec<_>, Vec<_>) = function
        .takes
        .iter()
        .enumerate()
        .map(|(position, kind)| {
            let arg = format_ident!("_{position}");
            let literal = variant(kind);
            match kind {
                Kind::Ints | Kind::Tensor => (quote!(rt::Literal::Ints(#arg)), quote!(#arg)),
                _ => (quote!(rt::Literal::#literal(#arg)), quote!(*#arg)),
            }
        })
        .unzip();
    let gives = variant(function.gives);
    let to_vec = (function.gives == Kind::Ints).then(|| quote!(.to_vec()));
    Some(quote! {
        (#name, |args| match args {
            [#(#patterns),*] => rt::Literal::#gives(#rust_path(#(#args),*) #to_vec),
            _ => unreachable!("calls are checked for their arguments"),
        })
    })
}
