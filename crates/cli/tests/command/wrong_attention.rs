//! `check`, on attention that misreads one argument. Each kernel hands a changed call to the right one.

use ascend_ops::op::{Frame, Input, Kernel, Kind, Operator, Strided, Value};
use ascend_ops::{Device, Result, Tensor, ops};

use crate::wrong_kernels::only_the_correct_one_passes;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    /// A set entry of the mask shows its key, as in PyTorch.
    Polarity,
    /// The first query lines up with the first key.
    WrongCorner,
    /// Where each sequence ends is taken for its length.
    PlainLengths,
}

fn packed(input: Strided<'_>) -> Result<Tensor> {
    let dtype = input.dtype();
    let bytes = input.bytes();
    let span = Tensor::from_bytes(
        &Device::cpu(),
        dtype,
        &[bytes.len() * 8 / dtype.bits()],
        bytes,
    )?;
    span.as_strided(input.shape(), input.strides(), 0)
}

fn inverted(mask: Input<'_>) -> Result<Tensor> {
    let values: Vec<_> = mask.to_f64().iter().map(|set| 1.0 - set).collect();
    Tensor::from_f64(&Device::cpu(), mask.dtype(), mask.shape(), &values)
}

/// The ends of sequences of these lengths, cut off at the last token.
fn ends_of(lengths: &[i64]) -> Vec<i64> {
    let last = lengths.iter().copied().max().unwrap_or(0);
    let end = |count| lengths[..count].iter().sum::<i64>().min(last);
    (1..=lengths.len()).map(end).collect()
}

fn attend(op: &Operator, mut frame: Frame<'_>, fault: Fault) -> Result<()> {
    let position = |name| op.position(name).unwrap();
    let sparse_mode: i64 = frame.attribute(position("sparse_mode"))?;
    let layout: &str = frame.attribute(position("input_layout"))?;
    let mut tensors = Vec::new();
    let mut lists = Vec::new();
    for (at, param) in op.args.iter().enumerate() {
        let is_inverted = fault == Fault::Polarity && param.name == "atten_mask" && sparse_mode < 2;
        tensors.push(if is_inverted {
            frame.input(at).map(inverted).transpose()?
        } else {
            frame.input(at).map(packed).transpose()?
        });
        let list: Option<&[i64]> = frame.attribute(at).unwrap_or(None);
        let is_query_list = ["actual_seq_lengths", "actual_seq_qlen"].contains(&param.name);
        let is_misread = fault == Fault::PlainLengths && layout == "TND" && is_query_list;
        lists.push(list.map(if is_misread { ends_of } else { <[_]>::to_vec }));
    }
    let mut args = Vec::new();
    for (at, param) in op.args.iter().enumerate() {
        let value = match param.kind {
            Kind::Tensor => tensors[at].as_ref().map(Value::Tensor),
            Kind::Ints => lists[at].as_deref().map(Value::Ints),
            Kind::Int => frame.attribute::<Option<_>>(at)?.map(Value::Int),
            Kind::Float => Some(Value::Float(frame.attribute(at)?)),
            Kind::Bool => Some(Value::Bool(frame.attribute(at)?)),
            _ => Some(Value::Str(frame.attribute(at)?)),
        };
        args.push(value.unwrap_or(Value::None));
    }
    if fault == Fault::WrongCorner && sparse_mode == 3 {
        args[position("sparse_mode")] = Value::Int(2);
    }
    for (at, result) in op.call(&Device::cpu(), &args)?.into_iter().enumerate() {
        if let (Some(output), Some(result)) = (frame.output(at), result) {
            output.into_bytes().copy_from_slice(&result.to_bytes()?);
        }
    }
    Ok(())
}

macro_rules! planted_faults_fail {
    ($operator:ident) => {
        #[test]
        fn $operator() {
            use ops::$operator::OPERATOR;
            let wrong: [Kernel; 3] = [
                |frame| attend(&OPERATOR, frame, Fault::Polarity),
                |frame| attend(&OPERATOR, frame, Fault::WrongCorner),
                |frame| attend(&OPERATOR, frame, Fault::PlainLengths),
            ];
            let wrong = wrong.map(|kernel| (kernel, "`attention_out`"));
            only_the_correct_one_passes(
                &OPERATOR,
                |frame| attend(&OPERATOR, frame, Fault::None),
                &wrong,
            );
        }
    };
}

planted_faults_fail!(fused_infer_attention_score);
planted_faults_fail!(fusion_attention);
