//! Compares each golden with its result.

use anyhow::{Context, Result, ensure};
use ascend_ops::DType;
use ascend_ops::golden::{self, Difference, Elements, Standard};
use ascend_ops::op::Compare;
use ascend_ops_io::output::same_file;

use super::pairing::Pairing;
use super::report::{Compared, Described, Report, Unreadable};
use crate::files::{Located, Stored};
use crate::names;

/// Follows a comparison.
pub trait Progress {
    /// The results have this many bytes in all.
    fn start(&self, bytes: u64);
    /// This tensor is compared next.
    fn enter(&self, tensor: &str);
    /// This many more bytes of the results were read.
    fn advance(&self, bytes: u64);
}

impl Pairing {
    pub fn compare(self, standard: &Standard, progress: &dyn Progress) -> Result<Report> {
        let scope = self.scope()?;
        let results = scope.wanted.iter();
        let results = results.filter_map(|name| self.actual.tensors.get(*name));
        progress.start(results.map(Located::bytes).sum());
        let judge = Judge {
            pairing: &self,
            standard,
            outputs: self.open_outputs(&scope.wanted)?,
            progress,
        };
        let mut report = Report {
            expected: self.expected.path.clone(),
            actual: self.actual.path.clone(),
            operator: self.op.map(|op| op.id),
            tensors: Vec::new(),
            left_out: scope.left_out,
            unreadable: Vec::new(),
            warnings: self.differing_calls(),
        };
        for name in scope.wanted {
            progress.enter(name);
            match judge.judge(name)? {
                Finding::Compared(compared) => report.tensors.push(*compared),
                Finding::Unreadable(unreadable) => report.unreadable.push(unreadable),
            }
        }
        let differences = || report.tensors.iter().map(|tensor| &tensor.difference);
        ensure!(
            differences().any(|found| found.count > 0 || !found.passed())
                || differences().all(|found| found.unwritten == 0),
            "there is nothing to compare but what a chip leaves unwritten; name the chip with --chip"
        );
        let doubts = self.doubts(&report.tensors);
        report.warnings.extend(doubts);
        Ok(report)
    }

    /// The goldens of the operator's outputs. They stay open together, since a scale looks at the
    /// values that it belongs to, even if those are not compared.
    fn open_outputs(&self, wanted: &[&str]) -> Result<Vec<Option<Stored>>> {
        let outputs = self.op.iter().flat_map(|op| op.outputs).map(|output| {
            match self.expected.tensors.get(output.name) {
                Some(golden) if golden.undecodable.is_some() => Ok(None),
                Some(_) if wanted.contains(&output.name) => self.open_golden(output.name).map(Some),
                // Zeros are zeros in any dtype, so a raw file needs none.
                Some(golden) if output.compare == Compare::Quantised => {
                    let typed = self.open_golden(output.name);
                    typed.or_else(|_| golden.open_bytes()).map(Some)
                }
                _ => Ok(None),
            }
        });
        outputs.collect()
    }

    fn open_golden(&self, name: &str) -> Result<Stored> {
        let like = self
            .from_spec
            .get(name)
            .copied()
            .or_else(|| self.actual.tensors.get(name)?.known_type());
        self.expected.tensors[name].open(like)
    }

    /// The dtype in which the operator gives an output in this call, where that is known. A call
    /// in `f64` stands for one in any dtype.
    fn dtype_of_call(&self, name: &str) -> Option<DType> {
        self.output(name)?;
        let from_flags = self.narrowest.get(name).copied();
        let dtype = from_flags.or(self.expected.tensors[name].computed_as)?;
        (dtype != DType::F64).then_some(dtype)
    }

    /// Why a pass may say less than it seems to.
    fn doubts(&self, compared: &[Compared]) -> Vec<String> {
        type Test<'a> = &'a dyn Fn(&Compared) -> bool;
        let is_own_golden = |tensor: &Compared| {
            let golden = &self.expected.tensors[&tensor.name];
            let result = self.actual.tensors.get(&tensor.name);
            result.is_some_and(|result| same_file(&golden.path, &result.path))
        };
        let is_empty = |tensor: &Compared| tensor.difference.count == 0;
        let is_blank = |tensor: &Compared| tensor.difference.blank && !is_empty(tensor);
        let doubts: [(Test<'_>, &str); 3] = [
            (&is_own_golden, "golden and result are the same file"),
            (&is_empty, "no element was compared"),
            (&is_blank, "both sides hold only zeros, NaN or infinities"),
        ];
        let passed = || compared.iter().filter(|tensor| tensor.difference.passed());
        let doubts = doubts.into_iter().filter_map(|(applies, doubt)| {
            let doubted = passed().filter(|tensor| applies(tensor));
            let names = names::listed(doubted.map(|tensor| tensor.name.as_str()));
            (!names.is_empty()).then(|| format!("{doubt} for {names}"))
        });
        doubts.collect()
    }
}

enum Finding {
    Compared(Box<Compared>),
    Unreadable(Unreadable),
}

struct Judge<'a> {
    pairing: &'a Pairing,
    standard: &'a Standard,
    outputs: Vec<Option<Stored>>,
    progress: &'a dyn Progress,
}

impl Judge<'_> {
    fn judge(&self, name: &str) -> Result<Finding> {
        let golden = &self.pairing.expected.tensors[name];
        let result = self.pairing.actual.tensors.get(name);
        match result {
            _ if golden.undecodable.is_some() => self.judge_undecodable(name, golden, result),
            Some(result) if result.undecodable.is_some() => {
                self.judge_undecodable(name, golden, Some(result))
            }
            _ => Ok(Finding::Compared(Box::new(self.compare(name, result)?))),
        }
    }

    fn compare(&self, name: &str, result: Option<&Located>) -> Result<Compared> {
        let position = self.pairing.position(name);
        let golden = match position.and_then(|position| self.outputs[position].as_ref()) {
            Some(open) => open,
            None => &self.pairing.open_golden(name)?,
        };
        let compared = |actual, difference| Compared {
            name: name.into(),
            expected: Described::Tensor(golden.of_type),
            actual,
            difference,
        };
        let failed = |actual, reason| compared(actual, self.failure(name, golden.dtype(), reason));
        let Some(result) = result else {
            return Ok(failed(Described::Unknown, self.missing()));
        };
        // A raw file of another length is a tensor of another shape.
        if let Err(misfit) = result.type_like(Some(golden.of_type)) {
            let reason = format!("{}: {misfit:#}", result.path.display());
            return Ok(failed(Described::Unknown, reason));
        }
        let result = Watched {
            inner: &result.open(Some(golden.of_type))?,
            progress: self.progress,
        };
        let actual = Described::Tensor(result.inner.of_type);
        if let Some(dtype) = self.pairing.dtype_of_call(name)
            && result.dtype().bits() < dtype.bits()
        {
            let reason = format!(
                "the result is {}, which is narrower than the {dtype} that this call gives",
                result.dtype()
            );
            return Ok(failed(actual, reason));
        }
        let difference = match self.pairing.op.zip(position) {
            None => {
                let standard = self.standard;
                let tolerance = standard.tolerance_without_operator(golden.dtype(), result.dtype());
                golden::compare(golden, &result, &tolerance)?
            }
            Some((op, position)) => {
                let goldens: Vec<_> = self
                    .outputs
                    .iter()
                    .map(|golden| golden.as_ref().map(|golden| golden as &dyn Elements))
                    .collect();
                self.standard
                    .compare_output(op, &goldens, position, &result)?
                    .context("the output is opaque")?
            }
        };
        Ok(compared(actual, difference))
    }

    /// Without its values, a tensor is either equal to the last bit or fails.
    fn judge_undecodable(
        &self,
        name: &str,
        golden: &Located,
        result: Option<&Located>,
    ) -> Result<Finding> {
        let unreadable = |what: &str, same_bytes| {
            Ok(Finding::Unreadable(Unreadable {
                name: name.into(),
                what: what.into(),
                same_bytes,
            }))
        };
        let expected = describe(golden);
        let actual = result.map_or(Described::Unknown, describe);
        let reason = match result {
            None => self.missing(),
            Some(result) => {
                let mut undecodable = golden.undecodable.iter().chain(&result.undecodable);
                if let Some(unknown) = undecodable.find(|entry| !entry.has_bytes) {
                    return unreadable(&unknown.what, false);
                }
                // A raw file says nothing of its type, and so has that of the other side.
                let is_untyped = |side: &Described| matches!(side, Described::Unknown);
                if golden.undecodable != result.undecodable
                    && !is_untyped(&expected)
                    && !is_untyped(&actual)
                {
                    format!("expected {expected}, got {actual}")
                } else {
                    let exact = self
                        .standard
                        .tolerance_without_operator(DType::U8, DType::U8);
                    let bytes =
                        golden::compare(&golden.open_bytes()?, &result.open_bytes()?, &exact)?;
                    if bytes.passed() {
                        let known = if is_untyped(&expected) {
                            &actual
                        } else {
                            &expected
                        };
                        return unreadable(&known.to_string(), true);
                    }
                    "it cannot be decoded, and its bytes differ".into()
                }
            }
        };
        Ok(Finding::Compared(Box::new(Compared {
            name: name.into(),
            expected,
            actual,
            difference: Difference::incomparable(
                self.standard
                    .tolerance_without_operator(DType::U8, DType::U8),
                reason,
            ),
        })))
    }

    fn missing(&self) -> String {
        format!("it is missing from {}", self.pairing.actual.path.display())
    }

    fn failure(&self, name: &str, dtype: DType, reason: String) -> Difference {
        let of_output = self.pairing.output(name);
        let tolerance = of_output.and_then(|output| self.standard.tolerance(output, dtype));
        Difference::incomparable(
            tolerance.unwrap_or_else(|| self.standard.tolerance_without_operator(dtype, dtype)),
            reason,
        )
    }
}

fn describe(tensor: &Located) -> Described {
    match &tensor.undecodable {
        Some(undecodable) => Described::Undecodable(undecodable.what.clone()),
        None => tensor
            .known_type()
            .map_or(Described::Unknown, Described::Tensor),
    }
}

/// Reports progress as a tensor is read.
struct Watched<'a> {
    inner: &'a Stored,
    progress: &'a dyn Progress,
}

impl Elements for Watched<'_> {
    fn dtype(&self) -> DType {
        self.inner.dtype()
    }

    fn shape(&self) -> &[usize] {
        self.inner.shape()
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        self.progress.advance(bytes.len() as u64);
        self.inner.read_at(offset, bytes)
    }
}
