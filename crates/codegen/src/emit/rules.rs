//! The functions that apply a spec's public rules: checks and output shapes, axis names, sample shapes.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::{operand, parts, rust};
use super::steps::{argument, arguments, if_given, prelude, statement};
use super::{ident, number, optional};
use crate::check::drawn;
use crate::model::{Expr, Kind, Origin, Output, Param, ShapePattern, Spec, Step};

pub(super) fn rules(spec: &Spec) -> TokenStream {
    let (check, axes) = (check(spec), axes(spec));
    let idle = spec.idle.as_ref().map(|idle| {
        let (prelude, idle) = (prelude(&spec.scope, vec![idle]), rust(idle));
        quote! {
            /// Whether a call has nothing to compute.
            fn _is_idle(cx: &rt::Context, args: &[Value]) -> rt::Checked<bool> { #prelude Ok(#idle) }
        }
    });
    let sample = (!spec.samples.sizes.is_empty()).then(|| sample(spec));
    quote!(#check #idle #axes #sample)
}

fn check(spec: &Spec) -> TokenStream {
    let arguments = arguments(&spec.scope);
    let steps = spec
        .scope
        .steps
        .iter()
        .map(|step| statement(&spec.scope, step));
    let outputs = spec.outputs.iter().map(|output| infer_output(spec, output));
    quote! {
        /// Checks a call, and gives the dtype and shape of each output.
        fn _check(cx: &rt::Context, args: &[Value], outputs: &mut rt::Inferred) -> rt::Checked<()> {
            #arguments
            #(#steps)*
            #(#outputs)*
            Ok(())
        }
    }
}

fn infer_output(spec: &Spec, output: &Output) -> TokenStream {
    let text = &output.name;
    let (dtype, shape, mask) = match &output.origin {
        Origin::New { dtype, shape, mask } => (rust(dtype), parts(&shape.items), mask),
        Origin::InPlace(arg) => {
            let tensor = ident(&spec.scope.params[*arg].name);
            return quote!(outputs.in_place(#tensor););
        }
    };
    let live = quote!(outputs.live(cx, #dtype, #shape, #text)?;);
    let Some(mask) = mask else { return live };
    let when = rust(&mask.when);
    let otherwise = match &mask.otherwise {
        Some(sizes) => {
            let sizes = sizes.iter().map(|size| number(*size as usize));
            quote!(outputs.masked(cx, #dtype, &[#(#sizes),*])?;)
        }
        None => quote!(outputs.absent(cx, #dtype);),
    };
    quote!(if #when { #live } else { #otherwise })
}

fn axes(spec: &Spec) -> TokenStream {
    let mut used: Vec<&Expr> = spec
        .split
        .iter()
        .filter_map(|(_, condition)| condition.as_ref())
        .collect();
    let mut statements = Vec::new();
    for (position, param) in spec.scope.params.iter().enumerate() {
        let Some(pattern) = &param.pattern else {
            continue;
        };
        used.extend(pattern.shapes.iter().flat_map(ShapePattern::sizes));
        statements.push(argument(position, param));
        statements.push(argument_axes(position, param, &pattern.shapes));
    }
    for (position, output) in spec.outputs.iter().enumerate() {
        let position = number(position);
        statements.push(match &output.origin {
            Origin::InPlace(arg) => {
                let arg = number(*arg);
                quote!(_axes.in_place(#position, #arg);)
            }
            Origin::New { shape, mask, .. } => {
                used.extend(
                    shape
                        .items
                        .iter()
                        .filter(|item| item.group)
                        .map(|item| &item.size),
                );
                used.extend(mask.iter().map(|mask| &mask.when));
                let (names, when) = (
                    axis_names(shape),
                    mask.as_ref().map_or(quote!(true), |mask| rust(&mask.when)),
                );
                quote!(_axes.output(#position, #when, #names);)
            }
        });
    }
    for (name, condition) in &spec.split {
        let condition = condition.as_ref().map_or(quote!(true), rust);
        statements.push(quote!(_axes.allow_split(#name, #condition);));
    }
    let prelude = prelude(&spec.scope, used);
    quote! {
        /// Names every axis of every tensor.
        fn _name_axes(cx: &rt::Context, args: &[Value], _axes: &mut op::Axes) -> rt::Checked<()> {
            #prelude
            #(#statements)*
            Ok(())
        }
    }
}

fn argument_axes(position: usize, param: &Param, shapes: &[ShapePattern]) -> TokenStream {
    let (position, tensor) = (number(position), ident(&param.name));
    let offers = shapes.iter().map(|shape| {
        let (sizes, names) = (parts(&shape.items), axis_names(shape));
        quote!(_axes.argument(#position, rt::fits(#tensor, #sizes), #names);)
    });
    if_given(param, offers.collect())
}

/// Each item's text, and how many axes it spans.
fn axis_names(shape: &ShapePattern) -> TokenStream {
    let names = shape.items.iter().map(|item| {
        let (text, list) = (&item.text, operand(&item.size));
        if item.group {
            quote!((#text, #list.len()))
        } else {
            quote!((#text, 1))
        }
    });
    quote!(&[#(#names),*])
}

fn sample(spec: &Spec) -> TokenStream {
    let scope = &spec.scope;
    let attributes = scope.params.iter().enumerate().filter(|(_, param)| {
        !param.lacked && !matches!(param.ty.kind, Kind::Tensor | Kind::Tensors)
    });
    let attributes = attributes.map(|(position, param)| argument(position, param));
    let steps = scope
        .steps_for(drawn(scope, &spec.samples), true)
        .into_iter()
        .map(|step| match step {
            Step::BindType { name, choices, .. } => {
                let (variable, choices) = (
                    ident(name),
                    choices.iter().map(|choice| rust(&choice.dtype)),
                );
                quote!(let #variable = _draw.choose(#name, [#(#choices),*]);)
            }
            Step::BindDims { param, items } => {
                let items = items
                    .iter()
                    .map(|&item| &scope.params[*param].items()[item]);
                let dimensions = items.map(|item| {
                    let text = item.size.name().unwrap_or_default();
                    let (name, ty) = (
                        ident(text),
                        if item.group {
                            quote!(rt::List)
                        } else {
                            quote!(i64)
                        },
                    );
                    quote!(let #name: #ty = _draw.size(#text)?;)
                });
                dimensions.collect()
            }
            _ => statement(scope, step),
        });
    let inputs = scope
        .params
        .iter()
        .enumerate()
        .filter_map(|(position, param)| {
            let pattern = param.pattern.as_ref()?;
            let fill = optional(
                spec.samples
                    .fills
                    .iter()
                    .find(|(filled, _)| *filled == position)
                    .map(|(_, fill)| rust(fill)),
            );
            let (position, text, dtype) = (number(position), &param.name, rust(&pattern.dtype));
            let shapes = pattern.shapes.iter().map(|shape| parts(&shape.items));
            Some(quote!(_draw.input(#position, #text, #dtype, &[#(#shapes),*], #fill)?;))
        });
    quote! {
        /// Describes the tensors of a sample call.
        fn _sample(cx: &rt::Context, args: &[Value], _draw: &mut rt::Draw) -> rt::Checked<()> {
            #(#attributes)*
            #(#steps)*
            #(#inputs)*
            Ok(())
        }
    }
}
