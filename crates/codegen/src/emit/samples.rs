//! A spec's `samples`, as the constant `_SAMPLES`.

use proc_macro2::TokenStream;
use quote::quote;

use super::tokens::{field, list, number, set};
use super::values::{constant, value_variant};
use crate::model::{Literal, Settings, Spec};

fn setting(literal: &Literal) -> TokenStream {
    match literal {
        Literal::Int(_)
        | Literal::Ints(_)
        | Literal::Float(_)
        | Literal::Bool(_)
        | Literal::Str(_) => value_variant(literal),
        _ => constant(literal),
    }
}

fn settings(settings: &Settings) -> TokenStream {
    let settings = settings.iter().map(|(name, value)| {
        let value = setting(value);
        quote!((#name, #value))
    });
    quote!(&[#(#settings),*])
}

/// `None` if there is nothing to say.
pub(super) fn samples(spec: &Spec) -> Option<TokenStream> {
    let vary = spec.samples.vary.iter().map(|(position, values)| {
        let position = number(*position);
        let values = values.iter().map(setting);
        quote!((#position, &[#(#values),*]))
    });
    let choices = spec.choices().map(|(name, count)| {
        let count = number(count);
        quote!((#name, #count))
    });
    let refused = spec.samples.refused.iter().map(|refusal| {
        let changes = settings(&refusal.set);
        let says = &refusal.says;
        let give = set("give", list(refusal.give.iter().copied().map(number)));
        let base = set("base", (refusal.base > 0).then(|| number(refusal.base)));
        quote!(rt::refused(#changes, #says) #give #base)
    });
    let fields = TokenStream::from_iter([
        field("sizes", list(spec.samples.sizes.iter().map(settings))),
        field("vary", list(vary)),
        field("choices", list(choices)),
        field("refused", list(refused)),
    ]);
    (!fields.is_empty()).then(|| {
        quote! {
            const _SAMPLES: op::Samples = {
                use Value::{Bool, Float, Int, Ints, Str};
                op::Samples { #fields ..rt::NO_SAMPLES }
            };
        }
    })
}
