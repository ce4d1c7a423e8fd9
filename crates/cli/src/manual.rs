//! What the specs say about their operators, for `list`, `show` and the operator reference.

use ascend_ops::Chip;
use ascend_ops::op::{Compare, Entry, Operator, OutputSpec, Param, Value};

/// A table, whose cells may hold code in backticks.
pub(crate) struct Listing<const N: usize> {
    pub header: [&'static str; N],
    pub rows: Vec<[String; N]>,
}

impl<const N: usize> Listing<N> {
    fn markdown(&self) -> String {
        let line = |cells: &[String; N]| {
            format!(
                "| {} |",
                cells
                    .each_ref()
                    .map(|cell| cell.replace('|', "\\|"))
                    .join(" | ")
            )
        };
        let head = [
            line(&self.header.map(String::from)),
            format!("|{}", "---|".repeat(N)),
        ];
        head.into_iter()
            .chain(self.rows.iter().map(line))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

fn joined(items: impl IntoIterator<Item = impl ToString>) -> String {
    items
        .into_iter()
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The first sentence of its description.
pub(crate) fn summary(op: &Operator) -> String {
    let paragraph = one_line(op.doc.split("\n\n").next().unwrap_or_default());
    paragraph
        .split_inclusive(". ")
        .next()
        .unwrap_or_default()
        .trim_end()
        .into()
}

pub(crate) fn chips(op: &Operator) -> String {
    let needs_package =
        !op.entries.is_empty() && op.entries.iter().all(|entry| entry.custom_package);
    let says_any = op.group().is_some() || op.is_loaded();
    let mut native = match op.chips() {
        chips if chips.is_empty() => "none".into(),
        chips if chips.contains(&Chip::Unknown) && says_any => "any".into(),
        chips => joined(chips),
    };
    if needs_package {
        native += " (custom package)";
    }
    if op.has_composition() {
        native + ", or composed"
    } else {
        native
    }
}

pub(crate) fn host_code(op: &Operator) -> &'static str {
    match (op.has_tuned_kernel(), op.has_reference()) {
        (true, _) => "tuned kernel",
        (false, true) if op.is_loaded() => "reference in Python",
        (false, true) => "reference",
        (false, false) => "nothing",
    }
}

pub(crate) fn implementations(op: &Operator) -> String {
    let gradients = op
        .backward
        .map(|backward| format!(" Its gradients come from `{}`.", backward.op.id));
    let parent = op.group().map_or("ops", |_| "aten");
    let origin = if op.is_loaded() {
        format!("Loaded from `{}`", op.model().file.display())
    } else {
        format!("Rust module: `{parent}::{}`", op.module)
    };
    format!(
        "{origin}. On the CPU: {}.{}",
        host_code(op),
        gradients.unwrap_or_default()
    )
}

fn default(param: &Param) -> Option<Value<'static>> {
    param
        .default
        .or((param.optional && param.keyword_only).then_some(Value::None))
}

pub(crate) fn signature(op: &Operator) -> String {
    let mut params: Vec<_> = op
        .args
        .iter()
        .map(|param| {
            default(param).map_or(param.name.into(), |value| format!("{}={value}", param.name))
        })
        .collect();
    if let Some(first_keyword) = op.args.iter().position(|param| param.keyword_only) {
        params.insert(first_keyword, "*".into());
    }
    let tensors = op.outputs.iter().map(|output| output.name);
    let ints = op
        .model()
        .int_outputs
        .iter()
        .map(|output| output.name.as_str());
    format!(
        "{}({}) -> ({})",
        op.id,
        joined(params),
        joined(tensors.chain(ints))
    )
}

pub(crate) fn arguments(op: &Operator) -> Listing<3> {
    let row = |param: &Param| {
        let remark = match (param.lacked, param.mutated) {
            (true, _) => "Not supported: it must keep its default.",
            (_, true) => "Changed in place.",
            _ => "",
        };
        [
            format!("`{}`", param.name),
            format!("`{}`", param.declared),
            one_line(&format!("{} {remark}", param.doc)),
        ]
    };
    Listing {
        header: ["argument", "type", "notes"],
        rows: op.args.iter().map(row).collect(),
    }
}

pub(crate) fn outputs(op: &Operator) -> Listing<4> {
    let tensors = op.outputs.iter().enumerate().map(|(position, output)| {
        let mut notes = output.doc.to_owned();
        notes += match (output.conditional, output.may_be_absent) {
            (true, true) => " Absent when switched off.",
            (true, false) => " A placeholder when switched off.",
            _ => "",
        };
        if output.bounded.is_some() {
            notes += " The first axis is a bound: the kernel finds its size.";
        }
        for &arg in output.may_alias {
            notes += &format!(" May be the same memory as `{}`.", op.args[arg].name);
        }
        [
            format!("`{}`", output.name),
            format!("`{}`", output.declared),
            comparison(output, op.scores_name(position)),
            one_line(&notes),
        ]
    });
    let ints = op.model().int_outputs.iter().map(|output| {
        [
            format!("`{}`", output.name),
            "`int`".into(),
            "exactly".into(),
            one_line(&output.doc),
        ]
    });
    Listing {
        header: ["output", "type", "compared", "notes"],
        rows: tensors.chain(ints).collect(),
    }
}

/// The modes of its samples, if it has any.
pub(crate) fn modes(op: &Operator) -> Option<Listing<2>> {
    let setting = |&(name, value): &(&str, Value<'_>)| {
        let is_tensor = op
            .position(name)
            .is_some_and(|arg| op.args[arg].kind.holds_tensors());
        match value {
            Value::Bool(true) if is_tensor => format!("with `{name}`"),
            _ if is_tensor => format!("without `{name}`"),
            _ => format!("`{name}={value}`"),
        }
    };
    let modes = op.modes().into_iter();
    let rows = modes.map(|mode| {
        [
            format!("`{}`", mode.name),
            joined(mode.set.iter().map(setting)),
        ]
    });
    let listing = Listing {
        header: ["mode", "settings"],
        rows: rows.collect(),
    };
    (!listing.rows.is_empty()).then_some(listing)
}

/// How an output is compared, and where its spec departs from the standard tolerances.
fn comparison(output: &OutputSpec, scores: Option<&str>) -> String {
    let mut parts = vec![match output.compare {
        Compare::Exact => "exactly".into(),
        Compare::Quantised => "in steps".into(),
        Compare::Scale => "as a scale".into(),
        Compare::Opaque => "never".into(),
        _ => "as a float".to_owned(),
    }];
    if let Some(scores) = scores {
        parts[0] = format!("as indices into `{scores}`, with ties either way");
    }
    parts.extend(
        output
            .partly_written
            .then(|| "only what the call writes".into()),
    );
    parts.extend(
        output
            .cpu_tolerance
            .map(|error| format!("{error:e} on the CPU")),
    );
    parts.extend(
        output
            .hardware_tolerance
            .map(|error| format!("{error:e} on hardware")),
    );
    parts.extend(
        output
            .whole_tensor_floor
            .then(|| "floor from the whole tensor".into()),
    );
    let chips: Vec<&Chip> = output
        .unwritten
        .iter()
        .flat_map(|slices| slices.chips.iter())
        .collect();
    parts.extend((!chips.is_empty()).then(|| format!("partly unwritten on {}", joined(chips))));
    parts.join("; ")
}

/// The spec's own lines that define the other names in its types.
pub(crate) fn definitions(op: &Operator) -> Option<String> {
    let mut is_wanted = false;
    let lines = op.spec.split(['\n', '\r']).filter(|line| {
        if line.starts_with(char::is_alphabetic) {
            is_wanted = ["types:", "let:"].iter().any(|key| line.starts_with(key));
        }
        is_wanted && !line.trim().is_empty() && !line.trim_start().starts_with('#')
    });
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|text| !text.is_empty())
}

pub(crate) fn entry_points(op: &Operator) -> Listing<4> {
    let row = |entry: &Entry| {
        let unknown = if op.imported { "unconfirmed" } else { "" };
        let header = entry
            .header
            .map_or(unknown.into(), |header| format!("`{header}`"));
        let since = if entry.custom_package {
            "custom package"
        } else {
            entry.since.unwrap_or_default()
        };
        [
            format!("`{}`", entry.name),
            joined(&entry.model().platforms),
            since.into(),
            header,
        ]
    };
    Listing {
        header: ["entry point", "chips", "CANN", "header"],
        rows: op.entries.iter().map(row).collect(),
    }
}

const PREFACE: &str = "\
# Operators

Use this page to look up the arguments, results, chips and tolerances of a fused operator. The
[core operators](aten.md) have a page of their own. The command prints the same for one operator, and with
`--spec` it prints every rule, including the dtypes and sizes that each chip is limited to:

```sh
ascend-ops show npu_rms_norm
ascend-ops show npu_rms_norm --spec
```

| Notation | Meaning |
|---|---|
| `T[*rows, D]` | A tensor of dtype `T`, with any number of leading dimensions and a last one of size `D`. The YAML after an operator's tables defines `T` and any computed sizes |
| `?` | The argument is optional |
| `[N] \\| [1]` | Either shape is accepted. A shape with `if` applies only where its condition holds |
| `for i in n` | A list of `n` tensors |
| compared | Which [tolerance](command-line.md#tolerances) `check` and `compare` apply to the output |
| mode | A named group of sample calls, which `ascend-ops run --mode` accepts |
| entry point | An aclnn function that can run the operator. They are listed in order of preference |

`ascend-ops list --markdown` generates this page from the specs. To change it, edit a spec and run `ci/refresh`.";

/// The operator reference.
pub(crate) fn reference(ops: &[&Operator]) -> String {
    let link = |op: &Operator| format!("[`{}`](#{})", op.id, op.id.to_lowercase().replace('.', ""));
    let index = Listing {
        header: ["operator", "chips", "computes"],
        rows: ops
            .iter()
            .map(|op| [link(op), chips(op), summary(op)])
            .collect(),
    };
    let mut parts = vec![PREFACE.into(), index.markdown()];
    for op in ops {
        parts.extend([
            format!("## {}", op.id),
            format!("```text\n{}\n```", signature(op)),
            op.doc.trim().into(),
            implementations(op),
        ]);
        parts.extend([arguments(op).markdown(), outputs(op).markdown()]);
        parts.extend(modes(op).map(|modes| modes.markdown()));
        parts.extend(definitions(op).map(|lines| format!("```yaml\n{lines}\n```")));
        parts.push(entry_points(op).markdown());
    }
    parts.join("\n\n")
}

/// Each group of core operators, after its name.
pub(crate) fn groups<'a>(
    ops: &'a [&'static Operator],
) -> impl Iterator<Item = (&'static str, &'a [&'static Operator])> {
    let groups = ops.chunk_by(|one, next| one.group() == next.group());
    groups.map(|ops| (ops[0].group().unwrap_or_default(), ops))
}

const CORE_PREFACE: &str = "\
# The core operators

Use this page to find the Rust module and the aclnn functions of a [core operator](core-operators.md). Each module is in
`ascend_ops::aten`. The command describes an operator's arguments, and with `--spec` prints each chip's dtypes and rules:

```sh
ascend-ops show add.Tensor
ascend-ops show add.Tensor --spec
```

An entry point exists in every CANN release from 8.1 on, and for every chip, unless its row says otherwise.
`ascend-ops list aten --markdown` generates this page from the specs. To change it, edit a spec and run `ci/refresh`.";

/// The reference page of the core operators: a line for each.
pub(crate) fn core_reference(ops: &[&'static Operator]) -> String {
    let entry_point = |entry: &Entry| {
        let platforms = entry.model().platforms.iter().filter(|on| !on.is_all());
        let since = entry.since.filter(|since| !since.starts_with("8.1"));
        let limits = platforms.map(ToString::to_string);
        match joined(limits.chain(since.map(|since| format!("CANN {since}")))) {
            limits if limits.is_empty() => format!("`{}`", entry.name),
            limits => format!("`{}` ({limits})", entry.name),
        }
    };
    let row = |op: &&Operator| {
        [
            format!("`{}`", op.id),
            format!("`{}`", op.module),
            joined(op.entries.iter().map(entry_point)),
            summary(op),
        ]
    };
    let mut parts = vec![CORE_PREFACE.to_owned()];
    for (name, ops) in groups(ops) {
        let listing = Listing {
            header: ["operator", "module", "entry points", "computes"],
            rows: ops.iter().map(row).collect(),
        };
        parts.extend([format!("## {name}"), listing.markdown()]);
    }
    parts.join("\n\n")
}
