//! Strided copies, reshapes and casts. Within one NPU, none waits.

use ascend_ops::{DType, Device, Result, Tensor};

use crate::rig::{assert_says, everywhere, on_emulator};

/// `[[1, 2, 3], [4, 5, 6]]`.
fn matrix(device: &Device, dtype: DType) -> Result<Tensor> {
    Tensor::from_f64(device, dtype, &[2, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0])
}

const TRANSPOSED: [f64; 6] = [1.0, 4.0, 2.0, 5.0, 3.0, 6.0];

#[test]
fn copies_within_one_npu_do_not_wait() {
    use DType::{BF16, Bool, Complex64, F8E4M3, F32, I64, U16, U64};
    for dtype in [BF16, Bool, Complex64, F8E4M3, F32, I64, U16, U64] {
        on_emulator(|emulator, npu| {
            let other = npu.new_stream()?;
            let x = matrix(npu, dtype)?;
            let expected = matrix(&Device::cpu(), dtype)?.t()?.to_bytes()?;
            let waits = emulator.counts().synchronizations;

            let mut gapped = Tensor::zeros(npu, dtype, &[3, 5])?.narrow(1, 2, 2)?;
            gapped.copy_from(&x.t()?)?;
            let shared = x.to(npu)?;
            shared.view(&[3, 2])?.copy_from(&shared.t()?)?;
            let copies = [
                x.t()?.contiguous()?,
                x.t()?.reshape(&[6])?,
                x.t()?.to(&other)?,
                gapped,
                shared,
            ];

            assert_eq!(emulator.counts().synchronizations, waits, "{dtype}");
            for copy in copies {
                assert_eq!(copy.to_bytes()?, expected, "{copy:?}");
            }
            Ok(())
        });
    }
}

#[test]
fn a_cast_does_not_wait() {
    on_emulator(|emulator, npu| {
        let x = matrix(npu, DType::F32)?;
        let waits = emulator.counts().synchronizations;
        let cast = x.t()?.to_dtype(DType::BF16)?;
        assert_eq!(emulator.counts().synchronizations, waits);
        assert_eq!(cast.dtype(), DType::BF16);
        assert_eq!(cast.to_f64()?, TRANSPOSED);
        Ok(())
    });
}

#[test]
fn nothing_is_copied_that_need_not_be() {
    everywhere(|device| {
        let x = matrix(device, DType::F32)?;
        let rows = x.narrow(1, 0, 2)?;
        for same in [
            x.contiguous()?,
            x.reshape(&[3, 2])?,
            rows.reshape(&[2, 1, 2])?,
            x.to_dtype(DType::F32)?,
        ] {
            assert_eq!(same.as_raw(), x.as_raw());
        }
        assert_eq!(rows.reshape(&[4])?.to_f64()?, [1.0, 2.0, 4.0, 5.0]);
        assert_says(x.t()?.reshape(&[5]), &["[5]"]);
        Ok(())
    });
}

#[test]
fn a_copy_leaves_the_gaps_of_its_target() {
    everywhere(|device| {
        for from in [device, &Device::cpu()] {
            for dtype in [DType::I32, DType::Int4] {
                let whole = Tensor::zeros(device, dtype, &[3, 4])?;
                let source = matrix(from, dtype)?.t()?;
                whole.narrow(1, 2, 2)?.copy_from(&source)?;
                assert_eq!(whole.narrow(1, 0, 2)?.to_f64()?, [0.0; 6]);
                assert_eq!(whole.narrow(1, 2, 2)?.contiguous()?.to_f64()?, TRANSPOSED);
            }
        }
        Ok(())
    });
}

#[test]
fn meta_tensors_get_the_new_shape_and_dtype() -> Result<()> {
    let x = Tensor::meta(DType::F32, &[2, 3])?.t()?;
    let result = x.reshape(&[6])?.to_dtype(DType::F16)?;
    assert_eq!((result.dtype(), result.shape()), (DType::F16, &[6][..]));
    Ok(())
}
