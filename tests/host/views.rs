//! Views that reorder, cut, add and drop axes. Expected values are worked out by hand.

use ascend_ops::ops::rms_norm;
use ascend_ops::runtime::{AclArg, EntrySymbol, PinnedBuffer};
use ascend_ops::{DType, Device, Layout, Result, Tensor, phase_one};

use crate::rig::{assert_says, everywhere, on_npu};

/// `[2, 3, 2]`, where each element holds its position.
fn counting(device: &Device) -> Result<Tensor> {
    Tensor::from_slice(device, &Vec::from_iter(0..12), &[2, 3, 2])
}

#[track_caller]
fn assert_holds(view: Result<Tensor>, shape: &[usize], values: &[i32]) {
    let view = view.unwrap();
    assert_eq!(view.shape(), shape);
    assert_eq!(view.to_vec::<i32>().unwrap(), values);
}

#[test]
fn each_view_has_the_elements_that_it_should() {
    everywhere(|device| {
        let x = counting(device)?;
        let evens_first = [0, 2, 4, 6, 8, 10, 1, 3, 5, 7, 9, 11];
        assert_holds(x.permute(&[2, 0, 1]), &[2, 2, 3], &evens_first);
        assert_holds(x.select(1, 2), &[2, 2], &[4, 5, 10, 11]);
        assert_holds(x.select(0, 1)?.t(), &[2, 3], &[6, 8, 10, 7, 9, 11]);
        let [first, none, rest] = x.split(1, [1, 0, 2])?;
        assert_holds(first.squeeze(1), &[2, 2], &[0, 1, 6, 7]);
        assert_holds(Ok(none), &[2, 0, 2], &[]);
        assert_holds(rest.select(2, 1), &[2, 2], &[3, 5, 9, 11]);

        let pair = x.select(0, 1)?.select(0, 1)?;
        assert_holds(pair.expand(&[2, 2]), &[2, 2], &[8, 9, 8, 9]);
        assert_holds(pair.unsqueeze(1)?.expand(&[2, 2]), &[2, 2], &[8, 8, 9, 9]);
        let scalar = pair.select(0, 1)?;
        assert_holds(scalar.permute(&[])?.unsqueeze(0), &[1], &[9]);
        assert_holds(scalar.expand(&[0, 3]), &[0, 3], &[]);
        assert_eq!(x.dims()?, [2, 3, 2]);
        Ok(())
    });
}

#[test]
fn a_new_axis_keeps_the_strides_of_a_contiguous_layout() -> Result<()> {
    for (axis, shape) in [[1, 4, 5], [4, 1, 5], [4, 5, 1]].iter().enumerate() {
        let layout = Layout::contiguous(&[4, 5])?.unsqueeze(axis)?;
        assert_eq!(layout, Layout::contiguous(shape)?);
    }
    Ok(())
}

#[test]
fn a_view_that_cannot_be_says_why() -> Result<()> {
    let x = Tensor::meta(DType::F32, &[2, 3, 1])?;
    for axes in [&[0, 1][..], &[0, 1, 1], &[0, 1, 3], &[0, 1, 2, 3]] {
        assert_says(x.permute(axes), &["permute", "each axis of [2, 3, 1]"]);
    }
    assert_says(x.select(1, 3), &["select", "no position 3"]);
    assert_says(x.select(3, 0), &["select", "no axis 3"]);
    assert_says(x.squeeze(0), &["squeeze", "size 1"]);
    assert_says(x.unsqueeze(4), &["unsqueeze", "axis 4"]);
    assert_says(x.expand(&[2, 6, 1]), &["expand", "[2, 6, 1]"]);
    assert_says(x.expand(&[3, 1]), &["expand", "[3, 1]"]);
    assert_says(x.expand(&[2, 3, usize::MAX]), &["overflows"]);
    assert_says(x.split(1, [1, 1]), &["split", "do not add up"]);
    assert_says(x.split(1, [usize::MAX, 4]), &["split", "do not add up"]);
    assert_says(x.dims::<2>(), &["rank 2", "[2, 3, 1]"]);
    assert_says(x.view(&[6])?.t(), &["two axes"]);
    assert_says(
        x.expand(&[1, 1, 1, 1, 1, 2, 3, 1])?.unsqueeze(0),
        &["rank 9"],
    );
    Ok(())
}

fn ones_and_expanded(device: &Device) -> Result<[Tensor; 2]> {
    let ones = Tensor::from_slice(device, &[1.0f32; 4], &[2, 2])?;
    Ok([
        ones,
        Tensor::zeros(device, DType::F32, &[2])?.expand(&[2, 2])?,
    ])
}

#[test]
fn nothing_writes_to_an_expanded_view() {
    everywhere(|device| {
        let [ones, mut expanded] = ones_and_expanded(device)?;
        assert_says(expanded.copy_from(&ones), &["cannot be written"]);
        let gamma = ones.select(0, 0)?;
        let options = rms_norm::Options::new();
        let mut outputs = rms_norm::call(device, &ones, &gamma, &options)?;
        outputs.y = expanded.clone();
        let written = rms_norm::call_into(device, &ones, &gamma, &options, &mut outputs);
        assert_says(written, &["`y` is written, and overlaps itself"]);
        assert_eq!(expanded.to_f64()?, [0.0; 4]);
        Ok(())
    });
    on_npu(|npu| {
        static ABS: EntrySymbol = EntrySymbol::new("aclnnAbs");
        let [ones, mut expanded] = ones_and_expanded(npu)?;
        let uploaded = npu.upload(&mut PinnedBuffer::new(npu, 16)?, &mut expanded);
        assert_says(uploaded, &["not contiguous"]);
        let args = [AclArg::Input(&ones), AclArg::Output(&expanded)];
        // SAFETY: aclnnAbs reads one tensor and writes another of the same shape.
        let launched = unsafe { npu.launch(&ABS, phase_one!(ptr, ptr), &args) };
        assert_says(launched, &["overlaps itself"]);
        Ok(())
    });
}
