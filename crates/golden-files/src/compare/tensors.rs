//! Compares each golden with its result.

use anyhow::{Context, Result, ensure};
use ascend_ops::golden::{self, Difference, Elements, Expected, Standard};
use ascend_ops::op::Operator;
use ascend_ops::{DType, Shape};
use ascend_ops_io::output::same_file;

use super::comparison::Comparison;
use super::progress::{Progress, WithProgress};
use super::report::{Compared, Description, Report, Unreadable};
use crate::files::{FileTensor, OpenTensor, TensorType};
use crate::names;

impl Comparison {
    pub fn compare(self, standard: &Standard, progress: &dyn Progress) -> Result<Report> {
        let selection = self.selection()?;
        let results = selection.wanted.iter();
        let results = results.filter_map(|name| self.actual.tensors.get(*name));
        progress.start(results.map(FileTensor::bytes).sum());
        let comparer = Comparer {
            comparison: &self,
            standard,
            progress,
        };
        let mut report = Report {
            expected: self.expected.path.clone(),
            actual: self.actual.path.clone(),
            operator: self.op.map(|op| op.id),
            tensors: Vec::new(),
            left_out: selection.left_out,
            unreadable: Vec::new(),
            warnings: self.differing_calls(),
        };
        for name in selection.wanted {
            progress.enter(name);
            comparer.add_tensor(name, &mut report)?;
        }
        let differences = || report.tensors.iter().map(|tensor| &tensor.difference);
        ensure!(
            differences().any(|difference| difference.count > 0 || !difference.passed())
                || differences().all(|difference| difference.unwritten == 0),
            "there is nothing to compare but what a chip leaves unwritten; name the chip with --chip"
        );
        let doubts = self.doubts(&report.tensors);
        report.warnings.extend(doubts);
        (report.tensors).extend(selection.surplus.iter().map(|name| comparer.surplus(name)));
        comparer.add_ints(&mut report)?;
        Ok(report)
    }

    /// The golden values that a scale belongs to. They count even if they are not compared.
    fn open_quantised(
        &self,
        op: &Operator,
        position: usize,
        index: usize,
    ) -> Result<Option<OpenTensor>> {
        let Some(values) = golden::quantised_by(op, position).map(|values| &op.outputs[values])
        else {
            return Ok(None);
        };
        let name = names::of_tensor(values.name, values.is_list, index);
        let golden = self.expected.tensors.get(&name);
        // Zeros are zeros in any dtype, so a raw file needs none.
        let open = |golden: &FileTensor| self.open_golden(&name).or_else(|_| golden.open_bytes());
        golden
            .filter(|golden| golden.undecodable.is_none())
            .map(open)
            .transpose()
    }

    /// The scores that an output indexes, and their axis. They are a golden or an input, never a result.
    fn open_scores(&self, op: &Operator, position: usize) -> Result<Option<(OpenTensor, usize)>> {
        let axis = self.info.tie_axes.get(op.outputs[position].name);
        let Some((name, &axis)) = op.scores_name(position).zip(axis) else {
            return Ok(None);
        };
        let scores = match self.inputs.get(name).filter(|_| self.is_input(name)) {
            Some(input) => input.open(self.types.get(name).copied())?,
            None if self.expected.tensors.contains_key(name) => self.open_golden(name)?,
            None => return Ok(None),
        };
        Ok(Some((scores, axis)))
    }

    fn open_golden(&self, name: &str) -> Result<OpenTensor> {
        let like = self
            .types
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

struct Comparer<'a> {
    comparison: &'a Comparison,
    standard: &'a Standard,
    progress: &'a dyn Progress,
}

impl Comparer<'_> {
    fn add_tensor(&self, name: &str, report: &mut Report) -> Result<()> {
        let golden = &self.comparison.expected.tensors[name];
        let result = self.comparison.actual.tensors.get(name);
        if golden.undecodable.is_some() || result.is_some_and(|result| result.undecodable.is_some())
        {
            return self.add_undecodable(name, golden, result, report);
        }
        report.tensors.push(self.compare(name, result)?);
        Ok(())
    }

    fn compare(&self, name: &str, result: Option<&FileTensor>) -> Result<Compared> {
        let golden = &self.comparison.open_golden(name)?;
        let compared = |actual, difference| Compared {
            name: name.into(),
            expected: Description::Tensor(golden.of_type),
            actual,
            difference,
        };
        let failed = |actual, reason| compared(actual, self.failure(name, golden.dtype(), reason));
        let Some(result) = result else {
            return Ok(failed(Description::Unknown, self.missing()));
        };
        // A raw file of another length is a tensor of another shape.
        if let Err(mismatch) = result.type_like(Some(golden.of_type)) {
            let reason = format!("{}: {mismatch:#}", result.path.display());
            return Ok(failed(Description::Unknown, reason));
        }
        let result = WithProgress {
            inner: &result.open(Some(golden.of_type))?,
            progress: self.progress,
        };
        let actual = Description::Tensor(result.inner.of_type);
        if let Some(dtype) = self.comparison.dtype_of_call(name)
            && result.dtype().bits() < dtype.bits()
        {
            let reason = format!(
                "the result is {}, which is narrower than the {dtype} that this call gives",
                result.dtype()
            );
            return Ok(failed(actual, reason));
        }
        let difference = match self.comparison.op.zip(self.comparison.place(name)) {
            None => {
                let standard = self.standard;
                let tolerance = standard.tolerance_without_operator(golden.dtype(), result.dtype());
                golden::compare(golden, &result, &tolerance)?
            }
            Some((op, place)) => self.compare_output(op, place, name, golden, &result)?,
        };
        Ok(compared(actual, difference))
    }

    fn compare_output(
        &self,
        op: &Operator,
        (position, index): (usize, usize),
        name: &str,
        golden: &OpenTensor,
        result: &dyn Elements,
    ) -> Result<Difference> {
        let comparison = self.comparison;
        let quantised = comparison.open_quantised(op, position, index)?;
        let scores = comparison.open_scores(op, position)?;
        let mut expected = Expected::new(golden);
        if let Some(&slices) = comparison.info.written.get(name)
            && op.outputs[position].partly_written
        {
            expected = expected.written(slices);
        }
        if let Some(quantised) = &quantised {
            expected = expected.scale_of(quantised);
        }
        if let Some((scores, axis)) = &scores {
            expected = expected.scores(scores, *axis);
        }
        let difference = self
            .standard
            .compare_tensor(op, position, expected, result)?;
        let mut difference = difference.context("the output is opaque")?;
        if let Some(lacking) = op.scores_name(position).filter(|_| scores.is_none())
            && difference.outside > 0
        {
            let remedy = if comparison.is_input(lacking)
                || comparison.expected.tensors.contains_key(lacking)
            {
                "give the call's inputs with --input".into()
            } else {
                format!("the goldens need `{lacking}`")
            };
            (difference.failures)
                .push(format!("to accept other indices of equal scores, {remedy}"));
        }
        Ok(difference)
    }

    /// A result that makes its list too long.
    fn surplus(&self, name: &str) -> Compared {
        let result = &self.comparison.actual.tensors[name];
        let reason = "the goldens' list ends before it".into();
        Compared {
            name: name.into(),
            expected: Description::Unknown,
            actual: describe(result),
            difference: self.failure(name, result.dtype.unwrap_or(DType::U8), reason),
        }
    }

    /// Integers are in records alone, so only results that have a record can be held to them.
    fn add_ints(&self, report: &mut Report) -> Result<()> {
        let actual = &self.comparison.actual;
        if actual.is_single {
            return Ok(());
        }
        for (name, &golden) in &self.comparison.info.ints {
            let recorded = actual
                .outputs_record()
                .and_then(|record| record.info.ints.get(name));
            let Some(&result) = recorded else {
                report
                    .left_out
                    .push((name.clone(), "the results do not record it"));
                continue;
            };
            let exact = self
                .standard
                .tolerance_without_operator(DType::I64, DType::I64);
            let scalar = TensorType {
                dtype: DType::I64,
                shape: Shape::default(),
            };
            report.tensors.push(Compared {
                name: name.clone(),
                expected: Description::Tensor(scalar),
                actual: Description::Tensor(scalar),
                difference: golden::compare(&Int(golden), &Int(result), &exact)?,
            });
        }
        Ok(())
    }

    /// Without its values, a tensor is either equal to the last bit or fails.
    fn add_undecodable(
        &self,
        name: &str,
        golden: &FileTensor,
        result: Option<&FileTensor>,
        report: &mut Report,
    ) -> Result<()> {
        let mut unreadable = |what: &str, same_bytes| {
            report.unreadable.push(Unreadable {
                name: name.into(),
                what: what.into(),
                same_bytes,
            });
            Ok(())
        };
        let expected = describe(golden);
        let actual = result.map_or(Description::Unknown, describe);
        let reason = match result {
            None => self.missing(),
            Some(result) => {
                let mut undecodable = golden.undecodable.iter().chain(&result.undecodable);
                if let Some(unknown) = undecodable.find(|entry| !entry.has_bytes) {
                    return unreadable(&unknown.what, false);
                }
                // A raw file says nothing of its type, and so has that of the other side.
                let is_untyped = |side: &Description| matches!(side, Description::Unknown);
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
        report.tensors.push(Compared {
            name: name.into(),
            expected,
            actual,
            difference: Difference::incomparable(
                self.standard
                    .tolerance_without_operator(DType::U8, DType::U8),
                reason,
            ),
        });
        Ok(())
    }

    fn missing(&self) -> String {
        format!(
            "it is missing from {}",
            self.comparison.actual.path.display()
        )
    }

    fn failure(&self, name: &str, dtype: DType, reason: String) -> Difference {
        let of_output = self.comparison.output(name);
        let tolerance = of_output.and_then(|output| self.standard.tolerance(output, dtype));
        Difference::incomparable(
            tolerance.unwrap_or_else(|| self.standard.tolerance_without_operator(dtype, dtype)),
            reason,
        )
    }
}

fn describe(tensor: &FileTensor) -> Description {
    match &tensor.undecodable {
        Some(undecodable) => Description::Undecodable(undecodable.what.clone()),
        None => tensor
            .known_type()
            .map_or(Description::Unknown, Description::Tensor),
    }
}

/// An integer, as a tensor of no dimensions.
struct Int(i64);

impl Elements for Int {
    fn dtype(&self) -> DType {
        DType::I64
    }

    fn shape(&self) -> &[usize] {
        &[]
    }

    fn read_at(&self, offset: usize, bytes: &mut [u8]) -> std::io::Result<()> {
        bytes.copy_from_slice(&self.0.to_le_bytes()[offset..][..bytes.len()]);
        Ok(())
    }
}
