//! C declarations as far as they matter to a call, read from bindgen's output.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use quote::ToTokens;
use syn::{Expr, FnArg, ForeignItem, Item, Lit, ReturnType, Type, UnOp, UseTree};

use super::names::Differences;

/// A C type with no `const` and no typedefs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Abi {
    /// `void`, a number under its C name, or a struct.
    Named(String),
    /// An enum of 32 bits, whose sign the compiler chooses.
    Enum(String),
    Pointer(Box<Abi>),
}

impl Abi {
    pub fn named(name: &str) -> Self {
        Self::Named(name.into())
    }

    pub fn pointer(self) -> Self {
        Self::Pointer(Box::new(self))
    }

    fn is_passed_like(&self, theirs: &Self) -> bool {
        match (self, theirs) {
            (Self::Pointer(ours), Self::Pointer(theirs)) => ours.is_passed_like(theirs),
            (Self::Named(ours), Self::Enum(_)) => ours == "int32_t" || ours == "uint32_t",
            _ => self == theirs,
        }
    }
}

impl fmt::Display for Abi {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) | Self::Enum(name) => f.write_str(name),
            Self::Pointer(target) => write!(f, "{target}*"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Signature {
    pub params: Vec<Abi>,
    /// The names of the first parameters.
    pub names: Vec<String>,
    pub result: Abi,
}

impl Signature {
    pub fn is_passed_like(&self, theirs: &Self) -> bool {
        let mut params = self.params.iter().zip(&theirs.params);
        self.params.len() == theirs.params.len()
            && params.all(|(ours, theirs)| ours.is_passed_like(theirs))
            && self.result.is_passed_like(&theirs.result)
    }

    /// For a signature that [is passed like](Self::is_passed_like) `theirs`.
    pub fn name_differences(&self, theirs: &Self) -> Differences {
        let same_type = |own: usize, other: usize| self.params[own] == self.params[other];
        Differences::between(&self.names, &theirs.names, same_type)
    }

    /// As it is displayed, with the names of the parameters at `positions`.
    pub fn naming(&self, positions: &[usize]) -> String {
        let params = self.params.iter().enumerate().map(|(position, param)| {
            match self
                .names
                .get(position)
                .filter(|_| positions.contains(&position))
            {
                Some(name) => format!("{param} {name}"),
                None => param.to_string(),
            }
        });
        format!(
            "{} ({})",
            self.result,
            params.collect::<Vec<_>>().join(", ")
        )
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.naming(&[]))
    }
}

/// The functions and integer constants of a header.
#[derive(Default)]
pub(super) struct Declarations {
    pub functions: BTreeMap<String, Signature>,
    pub constants: BTreeMap<String, i64>,
}

impl Declarations {
    pub fn of(bindings: &syn::File) -> Self {
        let types = Types::of(bindings);
        let constants = bindings.items.iter().filter_map(|item| match item {
            Item::Const(constant) => Some((constant.ident.to_string(), integer(&constant.expr)?)),
            _ => None,
        });
        // A function with a link name has C++ linkage, so no library exports its plain name.
        let has_c_linkage = |function: &&syn::ForeignItemFn| {
            !function
                .attrs
                .iter()
                .any(|attribute| attribute.path().is_ident("link_name"))
        };
        let functions = functions(bindings).filter(has_c_linkage);
        Self {
            functions: functions
                .map(|f| (f.sig.ident.to_string(), types.signature(&f.sig)))
                .collect(),
            constants: constants.collect(),
        }
    }
}

pub(super) fn functions(bindings: &syn::File) -> impl Iterator<Item = &syn::ForeignItemFn> {
    let blocks = bindings.items.iter().flat_map(|item| match item {
        Item::ForeignMod(block) => block.items.as_slice(),
        _ => &[],
    });
    blocks.filter_map(|item| match item {
        ForeignItem::Fn(function) => Some(function),
        _ => None,
    })
}

fn integer(value: &Expr) -> Option<i64> {
    match value {
        Expr::Lit(syn::ExprLit {
            lit: Lit::Int(digits),
            ..
        }) => digits.base10_parse().ok(),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => Some(-integer(&unary.expr)?),
        // An enum's value, wrapped in its newtype.
        Expr::Call(wrapped) => integer(wrapped.args.first()?),
        _ => None,
    }
}

enum Definition {
    Alias(Type),
    Enum(Type),
}

struct Types(HashMap<String, Definition>);

impl Types {
    fn of(bindings: &syn::File) -> Self {
        let definitions = bindings.items.iter().filter_map(|item| match item {
            Item::Type(alias) => Some((&alias.ident, Definition::Alias((*alias.ty).clone()))),
            Item::Struct(newtype) => {
                let field = newtype
                    .fields
                    .iter()
                    .next()
                    .filter(|field| field.ident.is_none())?;
                Some((&newtype.ident, Definition::Enum(field.ty.clone())))
            }
            // A typedef of an enum becomes `use self::old as new`.
            Item::Use(syn::ItemUse {
                tree: UseTree::Path(path),
                ..
            }) => match &*path.tree {
                UseTree::Rename(syn::UseRename { ident, rename, .. }) => {
                    Some((rename, Definition::Alias(syn::parse_quote!(#ident))))
                }
                _ => None,
            },
            _ => None,
        });
        Self(
            definitions
                .map(|(name, definition)| (name.to_string(), definition))
                .collect(),
        )
    }

    fn signature(&self, function: &syn::Signature) -> Signature {
        let params = function.inputs.iter().filter_map(|param| match param {
            FnArg::Typed(param) => Some(param),
            FnArg::Receiver(_) => None,
        });
        Signature {
            names: params
                .clone()
                .map(|param| param.pat.to_token_stream().to_string())
                // bindgen makes `self_` of a name that Rust reserves.
                .map(|name| name.trim_end_matches('_').into())
                .collect(),
            params: params
                .map(|param| self.abi(&param.ty))
                .chain(function.variadic.iter().map(|_| Abi::named("...")))
                .collect(),
            result: match &function.output {
                ReturnType::Default => Abi::named("void"),
                ReturnType::Type(_, result) => self.abi(result),
            },
        }
    }

    fn abi(&self, ty: &Type) -> Abi {
        let last = match ty {
            Type::Ptr(pointer) => return self.abi(&pointer.elem).pointer(),
            Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        let name = last.map_or_else(
            || ty.to_token_stream().to_string(),
            |last| last.ident.to_string(),
        );
        match self.0.get(&name) {
            Some(Definition::Alias(target)) => self.abi(target),
            Some(Definition::Enum(integer)) => match self.abi(integer) {
                Abi::Named(width) if width.ends_with("int32_t") => Abi::Enum(name),
                other => other,
            },
            None => Abi::named(c_name(&name)),
        }
    }
}

/// CANN runs only on 64-bit Linux, which fixes every width.
fn c_name(rust: &str) -> &str {
    match rust {
        "c_void" => "void",
        "c_char" => "char",
        "i8" | "c_schar" => "int8_t",
        "u8" | "c_uchar" => "uint8_t",
        "i16" | "c_short" => "int16_t",
        "u16" | "c_ushort" => "uint16_t",
        "i32" | "c_int" => "int32_t",
        "u32" | "c_uint" => "uint32_t",
        "i64" | "isize" | "c_long" | "c_longlong" => "int64_t",
        "u64" | "usize" | "c_ulong" | "c_ulonglong" => "uint64_t",
        "f32" => "float",
        "f64" => "double",
        other => other,
    }
}
