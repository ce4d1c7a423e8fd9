//! A converted entry, and its text as a spec.

use crate::call::Call;
use crate::schema::{Argument, Schema};
use crate::term::{Precedence, Term};
use crate::translate::Scope;

pub(crate) struct Draft<'a> {
    pub schema: &'a Schema,
    pub args: Vec<&'a Argument>,
    /// The tensors that it makes.
    pub outputs: Vec<Output>,
    pub call: Call,
    pub scope: Scope,
}

pub(crate) struct Output {
    pub name: String,
    pub dtype: Term,
    pub shape: Term,
    pub mask: Option<Mask>,
}

pub(crate) struct Mask {
    pub when: String,
    pub otherwise: String,
}

impl Draft<'_> {
    /// The C call, with results known by their position, since variants name them differently.
    pub fn lowering(&self) -> Vec<String> {
        let outs = self
            .args
            .iter()
            .filter(|arg| arg.is_out())
            .map(|arg| &arg.name);
        let results: Vec<_> = self
            .outputs
            .iter()
            .map(|output| &output.name)
            .chain(outs)
            .collect();
        let params = self.call.params.iter().map(|param| {
            let local = self
                .scope
                .lets
                .iter()
                .find(|(name, _)| *name == param.value);
            match results.iter().position(|name| **name == param.value) {
                Some(position) => format!("result {position}"),
                None => format!(
                    "{} {}",
                    param.ctype,
                    local.map_or(&param.value, |(_, value)| value)
                ),
            }
        });
        params.chain([self.call.function.clone()]).collect()
    }

    /// `module` is the Rust module's name, where the usual one is taken.
    pub fn text(&self, func: &str, module: Option<&str>) -> String {
        let Schema { name, overload, .. } = self.schema;
        let mut lines = vec!["format: 2".to_owned(), format!("name: {name}")];
        if !overload.is_empty() {
            lines.push(format!("overload: {overload}"));
        }
        if let Some(module) = module {
            lines.push(format!("rust: {module}"));
        }
        lines.push(format!(
            "doc: {}",
            scalar(&format!("Imported from op-plugin's `{func}`."))
        ));
        lines.push("imported: true".into());
        lines.extend(
            self.scope
                .warnings
                .iter()
                .map(|warning| format!("# Warning: {warning}.")),
        );

        let declared = |keyword_only| {
            let args = self
                .args
                .iter()
                .filter(move |arg| arg.keyword_only == keyword_only);
            args.map(|arg| assignment(&arg.name, &arg.declared, arg.default.as_deref()))
        };
        if declared(false).next().is_none() {
            lines.push("args: {}".into());
        }
        section(&mut lines, "args", declared(false));
        section(&mut lines, "keywords", declared(true));
        let lets = self.scope.lets.iter();
        section(
            &mut lines,
            "let",
            lets.map(|(name, value)| assignment(name, value, None)),
        );
        let requirements = self.scope.requirements.iter().flat_map(|(that, message)| {
            [
                format!("- that: {}", scalar(that)),
                format!("  else: {}", scalar(message)),
            ]
        });
        section(&mut lines, "require", requirements);
        section(
            &mut lines,
            "outputs",
            self.outputs.iter().flat_map(Output::lines),
        );
        section(&mut lines, "aclnn", self.entry_point());
        lines.join("\n") + "\n"
    }

    fn entry_point(&self) -> impl Iterator<Item = String> {
        let head = [
            "# Unconfirmed: these C types are inferred. The feature `bindgen` checks them.".into(),
            format!("- name: {}", self.call.function),
            "  params:".into(),
        ];
        head.into_iter().chain(self.call.params.iter().map(|param| {
            let value = Some(param.value.as_str()).filter(|value| *value != param.name);
            format!("    {}", assignment(&param.name, &param.ctype, value))
        }))
    }
}

impl Output {
    fn lines(&self) -> Vec<String> {
        // `bool[2]` would be a list of flags.
        let dtype = match self.dtype.text.as_str() {
            "bool" => "(bool)".into(),
            _ => self.dtype.at(Precedence::Atom),
        };
        let pattern = if is_one_list(&self.shape.text) {
            format!("{dtype}{}", self.shape)
        } else {
            format!("{dtype}[*{}]", self.shape.at(Precedence::Atom))
        };
        let Some(mask) = &self.mask else {
            return vec![assignment(&self.name, &pattern, None)];
        };
        vec![
            format!("{}:", self.name),
            format!("  is: {}", scalar(&pattern)),
            format!("  when: {}", scalar(&mask.when)),
            format!("  else: {}", mask.otherwise),
        ]
    }
}

/// Whether the text opens with a bracket that closes only at its end.
fn is_one_list(text: &str) -> bool {
    let mut depth = 0;
    let closes = text.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    text.starts_with('[') && closes == Some(text.len() - 1)
}

fn section(lines: &mut Vec<String>, key: &str, body: impl Iterator<Item = String>) {
    let mut body = body.peekable();
    if body.peek().is_some() {
        lines.push(format!("{key}:"));
    }
    lines.extend(body.map(|line| format!("  {line}")));
}

fn assignment(name: &str, declared: &str, value: Option<&str>) -> String {
    let text = value.map_or_else(
        || declared.to_owned(),
        |value| format!("{declared} = {value}"),
    );
    format!("{name}: {}", scalar(&text))
}

/// One line of text, quoted if YAML would read it as anything else.
fn scalar(text: &str) -> String {
    let starts_plainly = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '(');
    if starts_plainly && !text.contains([':', '#']) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
