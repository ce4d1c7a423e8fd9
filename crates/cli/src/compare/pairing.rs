//! Which tensor is compared with which, and by what tolerance.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use ascend_ops::golden::{self, Difference, Elements, Standard};
use ascend_ops::op::{Compare, Operator, OutputState, Registry};
use indicatif::ProgressBar;

use super::{Args, Compared, Report};
use crate::files::{Contents, Located, Record, Stored, TensorSet, TensorType};
use crate::names;
use crate::output::progress_bar;

pub(super) struct Pairing {
    expected: TensorSet,
    actual: TensorSet,
    op: Option<&'static Operator>,
    /// The outputs' types, where `--dim` lets the spec give them.
    from_spec: BTreeMap<&'static str, TensorType>,
    placeholders: Vec<String>,
}

impl Pairing {
    pub fn new(
        registry: &Registry,
        args: &Args,
        expected: TensorSet,
        actual: TensorSet,
    ) -> Result<Self> {
        ensure!(
            !expected.tensors.is_empty(),
            "{} holds no tensors",
            expected.path.display()
        );
        let record = outputs_record(&expected)
            .or(outputs_record(&actual))
            .filter(|_| !args.no_op);
        let op = operator(registry, args.op.as_deref(), record)?;
        let placeholders = outputs_record(&expected)
            .map(|record| record.placeholders.clone())
            .unwrap_or_default();
        let mut pairing = Self {
            expected,
            actual,
            op,
            from_spec: BTreeMap::new(),
            placeholders,
        };
        pairing.name_single_files()?;
        if args.sizes.has_dimensions() {
            pairing.take_types_from_spec(registry, args)?;
        }
        Ok(pairing)
    }

    /// A file's own name, such as `golden.npy`, need not be that of the tensor in it.
    fn name_single_files(&mut self) -> Result<()> {
        let only = |set: &TensorSet| {
            set.tensors
                .keys()
                .next()
                .filter(|_| set.tensors.len() == 1)
                .cloned()
        };
        let (Some(golden), Some(result)) = (only(&self.expected), only(&self.actual)) else {
            return Ok(());
        };
        if !self.expected.is_single && !self.actual.is_single {
            return Ok(());
        }
        let name = match self.op {
            None if self.expected.is_single && !self.actual.is_single => result,
            None => golden,
            Some(op) => match (
                op.outputs,
                op.outputs
                    .iter()
                    .find(|output| [&golden, &result].contains(&&output.name.to_owned())),
            ) {
                (_, Some(output)) | ([output], None) => output.name.into(),
                _ => bail!(
                    "say which output of {} the files hold, as in {}={}",
                    op.id,
                    op.outputs[0].name,
                    self.expected.path.display()
                ),
            },
        };
        for set in [&mut self.expected, &mut self.actual] {
            set.tensors = set
                .tensors
                .pop_first()
                .map(|(_, tensor)| (name.clone(), tensor))
                .into_iter()
                .collect();
        }
        Ok(())
    }

    fn take_types_from_spec(&mut self, registry: &Registry, args: &Args) -> Result<()> {
        let op = self
            .op
            .context("--dim needs an operator; name it with --op")?;
        let mut readings = Vec::new();
        for (_, arguments) in args.sizes.calls(registry, op, &[])? {
            let plan = op.infer(&arguments.values())?;
            let outputs = op
                .outputs
                .iter()
                .zip(plan.outputs())
                .filter(|(spec, _)| self.expected.tensors.contains_key(spec.name));
            let (masked, live): (Vec<_>, Vec<_>) =
                outputs.partition(|(_, planned)| planned.state == OutputState::Masked);
            self.placeholders = masked.iter().map(|(spec, _)| spec.name.into()).collect();
            let types = live.iter().map(|(spec, planned)| {
                (
                    spec.name,
                    TensorType {
                        dtype: planned.dtype,
                        shape: planned.shape,
                    },
                )
            });
            readings.push(types.collect::<BTreeMap<_, _>>());
        }
        let fits = |reading: &&BTreeMap<&str, TensorType>| {
            reading
                .iter()
                .all(|(name, wanted)| self.expected.tensors[*name].fits(*wanted))
        };
        let mut fitting = readings.iter().filter(fits);
        let chosen = fitting.next().unwrap_or(&readings[0]);
        let differs = |other: &BTreeMap<&str, TensorType>| {
            chosen.iter().find_map(|(name, one)| {
                Some((*name, *one, *other.get(name).filter(|other| *other != one)?))
            })
        };
        if let Some((name, one, other)) = fitting.find_map(differs) {
            bail!("`{name}` could be {one} or {other}; say which with --dtype or --as");
        }
        self.from_spec = chosen.clone();
        Ok(())
    }

    pub fn compare(self, standard: &Standard) -> Result<Report> {
        let mut report = Report {
            expected: self.expected.path.clone(),
            actual: self.actual.path.clone(),
            operator: self.op.map(|op| op.id),
            tensors: Vec::new(),
            left_out: Vec::new(),
            warnings: self.differing_calls(),
        };
        let mut wanted = Vec::new();
        for (name, golden) in &self.expected.tensors {
            match self.reason_to_leave_out(name, golden) {
                Some(reason) => report.left_out.push((name.clone(), reason)),
                None => wanted.push(name.as_str()),
            }
        }
        let extra = self
            .actual
            .tensors
            .keys()
            .filter(|name| !self.expected.tensors.contains_key(*name));
        report
            .left_out
            .extend(extra.map(|name| (name.clone(), "there is no golden")));
        self.ensure_something_to_compare(&wanted)?;
        wanted.sort_by_key(|name| self.position(name).unwrap_or(usize::MAX));

        // Outputs stay open together, since a scale looks at the values that it belongs to.
        let outputs = self.op.iter().flat_map(|op| op.outputs).map(|output| {
            wanted
                .contains(&output.name)
                .then(|| self.open_golden(output.name))
                .transpose()
        });
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let progress = progress_bar(
            wanted
                .iter()
                .map(|name| self.actual.tensors.get(*name).map_or(0, Located::bytes))
                .sum(),
        );
        for name in wanted {
            progress.set_message(name.escape_debug().to_string());
            report
                .tensors
                .push(self.compare_one(name, &outputs, standard, &progress)?);
        }
        Ok(report)
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.op?
            .outputs
            .iter()
            .position(|output| output.name == name)
    }

    fn reason_to_leave_out(&self, name: &str, golden: &Located) -> Option<&'static str> {
        let output = self
            .op
            .zip(self.position(name))
            .map(|(op, position)| &op.outputs[position]);
        let is_absent = !self.actual.tensors.contains_key(name);
        let shape = golden
            .shape
            .or_else(|| self.actual.tensors.get(name)?.shape);
        let looks_masked = output.is_some_and(|output| output.conditional)
            && self.expected.record.is_none()
            && shape.is_some_and(|shape| shape.is_empty());
        if looks_masked || self.placeholders.iter().any(|masked| masked == name) {
            Some("the call switches it off")
        } else if output.is_some_and(|output| output.compare == Compare::Opaque) {
            Some("its layout belongs to the device that made it")
        } else if is_absent && self.actual.is_single {
            Some("one other tensor was asked for")
        } else if is_absent
            && output.is_none()
            && self.op.is_some_and(|op| op.position(name).is_some())
        {
            Some("it is an input")
        } else {
            None
        }
    }

    fn ensure_something_to_compare(&self, wanted: &[&str]) -> Result<()> {
        let (shown, names) = (self.expected.path.display(), || {
            self.expected.tensors.keys().map(String::as_str)
        });
        if let Some(name) = self
            .actual
            .tensors
            .keys()
            .find(|name| self.actual.is_single && !self.expected.tensors.contains_key(*name))
        {
            bail!(
                "{:#}. Name the tensor as in NAME={}",
                names::unknown(&shown.to_string(), "tensor", name, names()),
                self.actual.path.display()
            );
        }
        if let Some(op) = self
            .op
            .filter(|_| names().all(|name| self.position(name).is_none()))
        {
            bail!(
                "{shown} holds no output of {}, which has {}",
                op.id,
                names::listed(op.outputs.iter().map(|output| output.name))
            );
        }
        ensure!(
            !wanted.is_empty(),
            "{shown} holds only placeholders and opaque buffers, which are never compared"
        );
        Ok(())
    }

    fn open_golden(&self, name: &str) -> Result<Stored> {
        let like = self
            .from_spec
            .get(name)
            .copied()
            .or_else(|| self.actual.tensors.get(name)?.known_type());
        self.expected.tensors[name].open(like)
    }

    fn compare_one(
        &self,
        name: &str,
        outputs: &[Option<Stored>],
        standard: &Standard,
        progress: &ProgressBar,
    ) -> Result<Compared> {
        let output = self.op.zip(self.position(name));
        let own = output
            .is_none()
            .then(|| self.open_golden(name))
            .transpose()?;
        let golden = own
            .as_ref()
            .or_else(|| outputs[output?.1].as_ref())
            .context("the golden is not open")?;
        let dtype = golden.of_type.dtype;
        let incomparable = |reason: String| {
            let tolerance =
                output.and_then(|(op, position)| standard.tolerance(&op.outputs[position], dtype));
            Difference::incomparable(
                tolerance.unwrap_or_else(|| standard.tolerance_without_operator(dtype, dtype)),
                reason,
            )
        };
        let difference = match self
            .actual
            .tensors
            .get(name)
            .map(|actual| actual.open(Some(golden.of_type)))
        {
            None => incomparable(format!("it is missing from {}", self.actual.path.display())),
            // A raw file of another length is a tensor of another shape.
            Some(Err(error)) if !error.root_cause().is::<std::io::Error>() => {
                incomparable(format!("{error:#}"))
            }
            Some(actual) => {
                let actual = Watched {
                    inner: &actual?,
                    progress,
                };
                match output {
                    None => golden::compare(
                        golden,
                        &actual,
                        &standard.tolerance_without_operator(dtype, actual.dtype()),
                    )?,
                    Some((op, position)) => {
                        let goldens: Vec<_> = outputs
                            .iter()
                            .map(|golden| golden.as_ref().map(|golden| golden as &dyn Elements))
                            .collect();
                        standard
                            .compare_output(op, &goldens, position, &actual)?
                            .context("the output is opaque")?
                    }
                }
            }
        };
        Ok(Compared {
            name: name.into(),
            of_type: golden.of_type,
            difference,
        })
    }

    /// What the two sides record differently about their calls.
    fn differing_calls(&self) -> Vec<String> {
        let (Some(expected), Some(actual)) = (&self.expected.record, &self.actual.record) else {
            return Vec::new();
        };
        if expected.operator != actual.operator {
            return vec![format!(
                "the goldens are of {}, but the results of {}",
                expected.operator, actual.operator
            )];
        }
        let differing = expected.attributes.iter().filter_map(|(name, one)| {
            Some((
                name,
                one,
                actual.attributes.get(name).filter(|other| *other != one)?,
            ))
        });
        differing
            .map(|(name, one, other)| {
                format!("`{name}` is {one} for the goldens, but {other} for the results")
            })
            .collect()
    }
}

fn outputs_record(set: &TensorSet) -> Option<&Record> {
    set.record
        .as_ref()
        .filter(|record| record.contents == Contents::Outputs)
}

fn operator(
    registry: &Registry,
    named: Option<&str>,
    record: Option<&Record>,
) -> Result<Option<&'static Operator>> {
    let named = named
        .map(|name| names::operators(registry, name))
        .transpose()?;
    let Some(Record {
        operator: recorded, ..
    }) = record
    else {
        return Ok(named.map(|overloads| overloads[0]));
    };
    let op = registry.get(recorded);
    if let Some(overloads) = named {
        ensure!(
            op.is_some_and(|op| op.name == overloads[0].name),
            "--op names {}, but the files are of {recorded}",
            overloads[0].name
        );
    }
    let unknown = || {
        format!(
            "the files are of {recorded}, which this command does not know; use the command that wrote them, or --no-op"
        )
    };
    op.with_context(unknown).map(Some)
}

/// Moves a progress bar as a tensor is read.
struct Watched<'a> {
    inner: &'a Stored,
    progress: &'a ProgressBar,
}

impl Elements for Watched<'_> {
    fn dtype(&self) -> ascend_ops::DType {
        self.inner.dtype()
    }

    fn shape(&self) -> &[usize] {
        self.inner.shape()
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        self.progress.inc(bytes.len() as u64);
        self.inner.read_at(offset, bytes)
    }
}
