//! An entry's `exec`: the aclnn function, and the C type that each argument's C++ type implies.

use crate::Converted;
use crate::schema::identifier;
use crate::term::{Term, Type};
use crate::translate::Scope;

pub(crate) struct Call {
    pub function: String,
    pub params: Vec<CParam>,
}

pub(crate) struct CParam {
    pub name: String,
    pub ctype: String,
    /// What it is given.
    pub value: String,
}

impl Call {
    /// `implied` are the arguments of an `exec` that lists none.
    pub fn parse(exec: &str, implied: Vec<&str>, scope: &Scope) -> Converted<Self> {
        let mut listed: Vec<_> = exec.split(',').map(str::trim).collect();
        let function = identifier(listed.remove(0))?.to_owned();
        let names = if listed.is_empty() { implied } else { listed };
        let mut seen = std::collections::BTreeSet::new();
        let params = names.into_iter().enumerate().map(|(position, name)| {
            let unknown = || format!("`{name}` is no argument, result or one of `new_params`");
            let term = scope.get(name).ok_or_else(unknown)?;
            Ok(CParam {
                name: if seen.insert(name) {
                    name.to_owned()
                } else {
                    format!("{name}_{position}")
                },
                ctype: c_type(name, term)?,
                value: term.text.clone(),
            })
        });
        Ok(Self {
            function,
            params: params.collect::<Converted<_>>()?,
        })
    }
}

fn c_type(name: &str, term: &Term) -> Converted<String> {
    let (ctype, is_pointer) = match term.ty {
        Type::Tensor => ("tensor", true),
        Type::Tensors => ("tensor[]", true),
        Type::Scalar => ("scalar", true),
        Type::Ints => ("int[]", true),
        Type::Bools => ("bool[]", true),
        Type::Chars => ("str", true),
        Type::Int32 => ("int32", false),
        Type::Int64 => ("int64", false),
        Type::Float => ("float", false),
        Type::Double => ("double", false),
        Type::Bool | Type::Given => ("bool", false),
        Type::DType => ("dtype", false),
        Type::Text | Type::Doubles | Type::Null | Type::Tuple(_) => {
            return Err(format!(
                "the C type of `{name}` does not follow from its C++ type"
            ));
        }
    };
    match (term.optional, is_pointer) {
        (true, false) => Err(format!("`{name}` is optional, and C takes it by value")),
        (true, true) => Ok(format!("{ctype}?")),
        (false, _) => Ok(ctype.to_owned()),
    }
}
