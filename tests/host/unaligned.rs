//! Host tensors at addresses that are no multiple of their element size.

use ascend_ops::golden::{self, Case};
use ascend_ops::op::Registry;
use ascend_ops::{DType, Device, RawStorage, Result, Tensor, ops};

/// A copy of `tensor`, with its strides, that starts one byte past an aligned address.
fn at_odd_address(tensor: &Tensor) -> Result<Tensor> {
    let (base, len) = tensor.as_raw().unwrap();
    assert!(base.addr().is_multiple_of(2));
    let buffer = Tensor::zeros(&Device::cpu(), DType::U8, &[len + 1])?;
    let odd = buffer.as_raw().unwrap().0.wrapping_byte_add(1);
    let storage = RawStorage::new(odd, len).with_owner(buffer);
    // SAFETY: the storage owns the buffer, which nothing else uses.
    let mut copy =
        unsafe { Tensor::from_raw(&Device::cpu(), storage, tensor.dtype(), *tensor.layout()) }?;
    copy.copy_from(tensor)?;
    Ok(copy)
}

fn compare_with_aligned(op: &ascend_ops::op::Operator, case: &Case, device: &Device) -> Result<()> {
    let arguments = case.arguments(device, 0)?;
    let aligned = arguments.values();
    let moved = arguments.map_tensors(at_odd_address)?;
    let odd = moved.values();

    let expected = op.call(device, &aligned)?;
    let mut outputs = Vec::new();
    for (spec, like) in op.outputs.iter().zip(&expected) {
        outputs.push(match (spec.in_place, like) {
            (Some(position), _) => odd[position].tensor().cloned(),
            (None, Some(like)) => Some(at_odd_address(&Tensor::zeros(
                device,
                like.dtype(),
                like.shape(),
            )?)?),
            (None, None) => None,
        });
    }
    let given = op.outputs.iter().zip(&outputs);
    let given: Vec<_> = given
        .map(|(spec, output)| output.as_ref().filter(|_| spec.in_place.is_none()))
        .collect();
    op.call_into(device, &odd, &given)?;
    for (actual, expected) in outputs.iter().flatten().zip(expected.iter().flatten()) {
        assert!(
            actual.to_bytes()? == expected.to_bytes()?,
            "{} on {device}: {case}",
            op.id
        );
    }
    Ok(())
}

#[test]
fn every_operator_reads_and_writes_them() -> Result<()> {
    for op in ops::ALL {
        let cases = golden::cases(&Registry::builtin(), op)?;
        let valid = cases.iter().find(|case| case.refusal().is_none());
        for device in [Device::cpu(), Device::reference()] {
            compare_with_aligned(op, valid.unwrap(), &device)?;
        }
    }
    Ok(())
}

#[test]
fn they_are_viewed_and_read_as_any_dtype() -> Result<()> {
    let bytes = Tensor::from_slice(&Device::cpu(), &[0_u8, 0, 0xc0, 0x3f], &[4])?;
    let float = at_odd_address(&bytes)?.view_dtype(DType::F32)?;
    assert_eq!(float.to_vec::<f32>()?, [1.5]);
    assert_eq!(float.to_f64()?, [1.5]);
    Ok(())
}
