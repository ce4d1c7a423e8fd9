//! PyTorch's schemas, such as `glu.out(Tensor self, int dim=-1, *, Tensor(a!) out) -> Tensor(a!)`.

use crate::Converted;
use crate::term::{Term, Type, quoted};

/// The most that a spec takes.
const MAX_ARGUMENTS: usize = 64;

pub(crate) struct Schema {
    pub name: String,
    pub overload: String,
    pub args: Vec<Argument>,
    /// How many tensors it returns.
    pub returns: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    Functional,
    InPlace,
    Out,
}

pub(crate) struct Argument {
    pub name: String,
    /// As a spec writes it, without the default.
    pub declared: String,
    pub ty: Type,
    pub optional: bool,
    pub mutated: bool,
    pub keyword_only: bool,
    /// As a spec writes it.
    pub default: Option<String>,
}

impl Argument {
    pub fn is_out(&self) -> bool {
        self.mutated && self.keyword_only
    }

    pub fn term(&self) -> Term {
        Term {
            optional: self.optional,
            ..Term::atom(self.ty.clone(), &self.name)
        }
    }
}

impl Schema {
    pub fn parse(func: &str) -> Converted<Self> {
        let malformed = || "`func` is not of the form `name(arguments) -> results`".to_owned();
        let (head, returns) = func.rsplit_once("->").ok_or_else(malformed)?;
        let (id, list) = head.split_once('(').ok_or_else(malformed)?;
        let list = list.trim_end().strip_suffix(')').ok_or_else(malformed)?;
        let (name, overload) = id.trim().split_once('.').unwrap_or((id.trim(), ""));
        if !overload.is_empty() {
            identifier(overload)?;
        }
        let mut args = Vec::new();
        let mut keyword_only = false;
        for item in items(list) {
            match item {
                "*" => keyword_only = true,
                _ => args.push(argument(item, keyword_only)?),
            }
        }
        if args.len() > MAX_ARGUMENTS {
            return Err(format!("it has more than {MAX_ARGUMENTS} arguments"));
        }
        Ok(Self {
            name: identifier(name)?.to_owned(),
            overload: overload.to_owned(),
            args,
            returns: count_returns(returns.trim())?,
        })
    }

    pub fn form(&self) -> Form {
        if self.args.iter().any(Argument::is_out) {
            Form::Out
        } else if self.name.ends_with('_') && self.args.first().is_some_and(|arg| arg.mutated) {
            Form::InPlace
        } else {
            Form::Functional
        }
    }

    /// What an `out` variant shares with its operator: the name, and the other arguments.
    pub fn family(&self) -> String {
        let inputs = self.args.iter().filter(|arg| !arg.is_out());
        inputs.fold(self.name.clone(), |family, arg| {
            format!("{family}, {} {}", arg.declared, arg.name)
        })
    }
}

pub(crate) fn identifier(name: &str) -> Converted<&str> {
    let is_word = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_word && name.len() <= 100 && name.starts_with(|c: char| !c.is_ascii_digit()) {
        Ok(name)
    } else {
        Err(format!("`{name}` is not a name"))
    }
}

/// Splits at the commas that are outside brackets and quotes.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_i32;
    let mut quote = None;
    let parts = list.split(move |c| {
        match (quote, c) {
            (Some(open), _) if open == c => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && quote.is_none()
    });
    parts.map(str::trim).filter(|item| !item.is_empty())
}

fn count_returns(text: &str) -> Converted<usize> {
    let tuple = text
        .strip_prefix('(')
        .and_then(|text| text.strip_suffix(')'));
    items(tuple.unwrap_or(text)).try_fold(0, |count, item| {
        match item.split(' ').next().unwrap_or_default() {
            ty if ty == "Tensor" || is_mutable_tensor(ty) => Ok(count + 1),
            ty => Err(format!(
                "it returns `{ty}`, and a spec returns only tensors"
            )),
        }
    })
}

fn is_mutable_tensor(ty: &str) -> bool {
    ty.starts_with("Tensor(") && ty.ends_with("!)")
}

fn argument(text: &str, keyword_only: bool) -> Converted<Argument> {
    let (typed, default) = match text.split_once('=') {
        Some((typed, default)) => (typed.trim_end(), Some(default.trim())),
        None => (text, None),
    };
    let unnamed = || format!("the argument `{text}` needs a type and a name");
    let (written, name) = typed.rsplit_once(' ').ok_or_else(unnamed)?;
    let optional = written.ends_with('?');
    let mutated = is_mutable_tensor(written);
    let bare = written.strip_suffix('?').unwrap_or(written);
    let list = bare.strip_suffix(']').and_then(|bare| bare.split_once('['));
    let (element, length) = list.map_or((bare, None), |(element, length)| (element, Some(length)));
    let count = length.and_then(|length| length.parse::<u8>().ok());
    let (ty, mut declared) = match (element, length) {
        _ if mutated => (Type::Tensor, "mut tensor".into()),
        ("Tensor", None) => (Type::Tensor, "tensor".into()),
        ("Tensor", Some("")) => (Type::Tensors, "tensor[]".into()),
        ("int", None) => (Type::Int64, "int".into()),
        ("SymInt", None) => (Type::Int64, "size".into()),
        ("float", None) => (Type::Double, "float".into()),
        ("bool", None) => (Type::Bool, "bool".into()),
        ("Scalar", None) => (Type::Scalar, "scalar".into()),
        ("str", None) => (Type::Text, "str".into()),
        ("ScalarType", None) => (Type::DType, "dtype".into()),
        // To PyTorch the N of `int[N]` is how often to repeat a single integer, not a length.
        ("int" | "SymInt", Some(_)) => (Type::Ints, "int[]".into()),
        ("float", Some(_)) => (Type::Doubles, "float[]".into()),
        ("bool", Some(length)) if length.is_empty() || count.is_some() => {
            (Type::Bools, format!("bool[{length}]"))
        }
        _ => {
            return Err(format!(
                "`{name}` has the type `{written}`, which specs lack"
            ));
        }
    };
    if optional {
        declared.push('?');
    }
    let default = default.map(|default| {
        constant(default, &ty, count)
            .ok_or_else(|| format!("`{name}` has the default `{default}`, which specs lack"))
    });
    Ok(Argument {
        name: identifier(name)?.to_owned(),
        default: default.transpose()?,
        declared,
        ty,
        optional,
        mutated,
        keyword_only,
    })
}

fn constant(text: &str, ty: &Type, count: Option<u8>) -> Option<String> {
    let list = text
        .strip_prefix('[')
        .and_then(|text| text.strip_suffix(']'));
    let values = match (ty, list) {
        _ if text == "None" => return Some("none".into()),
        (Type::Text, _) => {
            let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
            return quoted(unquoted('"').or_else(|| unquoted('\''))?).ok();
        }
        (Type::DType, _) => return (text == "long").then(|| "i64".into()),
        (_, Some(list)) => items(list).map(single).collect::<Option<Vec<_>>>()?,
        (Type::Ints, None) => vec![single(text)?; count?.into()],
        _ => return single(text),
    };
    Some(format!("[{}]", values.join(", ")))
}

fn single(text: &str) -> Option<String> {
    match text {
        "True" | "False" => Some(text.to_lowercase()),
        "Mean" => Some("1".into()),
        "Sum" => Some("2".into()),
        _ => match text.parse::<i64>() {
            Ok(value) => Some(value.to_string()),
            Err(_) => text.parse().ok().map(|value: f64| format!("{value:?}")),
        },
    }
}
