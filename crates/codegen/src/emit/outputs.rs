//! `Outputs`, the struct of what an operator makes.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::docs;
use super::tokens::{ident, number};
use crate::model::{Origin, Output, Spec};

fn is_new(output: &Output) -> bool {
    matches!(output.origin, Origin::New { .. })
}

fn rust_type(output: &Output) -> TokenStream {
    if output.is_list {
        quote!(Vec<Tensor>)
    } else if output.may_be_absent() {
        quote!(Option<Tensor>)
    } else {
        quote!(Tensor)
    }
}

/// The output as a `Value`. One that is changed in place is among the arguments instead.
fn slot(output: &Output) -> TokenStream {
    let name = ident(&output.name);
    if !is_new(output) {
        quote!(Value::None)
    } else if output.is_list {
        quote!(Value::Tensors(&self.#name))
    } else if output.may_be_absent() {
        quote!(self.#name.as_ref().into())
    } else {
        quote!(Value::Tensor(&self.#name))
    }
}

pub(super) fn outputs(spec: &Spec) -> TokenStream {
    let mut fields = Vec::new();
    let mut taken = Vec::new();
    let mut params = Vec::new();
    let mut given = Vec::new();
    let mut setters = Vec::new();
    for (position, output) in spec.outputs.iter().enumerate() {
        if !is_new(output) {
            continue;
        }
        let position = number(position);
        let name = ident(&output.name);
        let ty = rust_type(output);
        let doc = docs::attribute(&docs::output(output));
        fields.push(quote!(#doc pub #name: #ty));
        taken.push(quote!(#name: outputs[#position].take()));
        if output.added {
            let setter = format_ident!("with_{}", output.name);
            given.push(quote!(#name: None));
            setters.push(quote! {
                #doc #[must_use]
                pub fn #setter(self, #name: Tensor) -> Self { Self { #name: Some(#name), ..self } }
            });
        } else {
            params.push(quote!(#name: #ty));
            given.push(quote!(#name));
        }
    }
    let ints: Vec<_> = spec
        .int_outputs
        .iter()
        .map(|int| ident(&int.name))
        .collect();
    let int_docs = spec
        .int_outputs
        .iter()
        .map(|int| docs::attribute(&docs::prose(&format!("`int`. {}", int.doc))));
    let zeros = quote!(rt::zeros_like(device, &self._slots(), Self::_named));
    let (zeros, set_ints) = if ints.is_empty() {
        (zeros, quote!())
    } else {
        (
            quote!(Ok(Self { #(#ints: self.#ints,)* ..#zeros? })),
            quote! {
                fn _set_ints(&mut self, args: &[Value]) -> Result<()> {
                    [#(self.#ints),*] = rt::int_outputs(&OPERATOR, args)?;
                    Ok(())
                }
            },
        )
    };
    let slots = spec.outputs.iter().map(slot);
    let count = number(spec.outputs.len());
    quote! {
        /// What the operator makes.
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct Outputs {
            #(#fields,)*
            #(#int_docs pub #ints: i64,)*
        }

        impl Outputs {
            /// The caller's own tensors, to be written by [`call_into`].
            #[inline]
            pub fn new(#(#params),*) -> Self {
                Self { #(#given,)* #(#ints: 0,)* }
            }

            #(#setters)*

            /// Zeros of the same dtypes and shapes on `device`, as for the result of [`infer`].
            ///
            /// # Errors
            ///
            /// If the device cannot allocate or fill them.
            #[inline]
            pub fn zeros_on(&self, device: &Device) -> Result<Self> {
                #zeros
            }

            #[inline]
            fn _named(outputs: &mut [op::Owned]) -> Self {
                Self { #(#taken,)* #(#ints: 0,)* }
            }

            #[inline]
            fn _slots(&self) -> [Value<'_>; #count] {
                [#(#slots),*]
            }

            #set_ints
        }
    }
}
