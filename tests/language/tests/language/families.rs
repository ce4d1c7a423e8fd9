//! The forms of elementwise families. Dtypes and values are those that PyTorch 2.14 gives for `add`,
//! `lt`, `sqrt` and `where`.

use ascend_ops::DType::{BF16, Bool, F16, F32, F64, I8, I16, I32, I64, U8};
use ascend_ops::golden::{self, Standard, Trial, Verdict};
use ascend_ops::op::{Operator, Registry};
use ascend_ops::runtime::Scalar::{Float, Int};
use ascend_ops::runtime::{AclArg, EntrySymbol};
use ascend_ops::{Device, Tensor, phase_one};
use ascend_ops_language_tests::ops::{self, *};

use crate::{assert_holds, assert_says, builder, devices, emulated, tensor, vector};

fn plus(device: &Device, left: &Tensor, right: &Tensor) -> Tensor {
    let outputs = plus_tensor::call(device, left, right, &Default::default());
    outputs.unwrap().out
}

#[test]
fn operands_are_broadcast_where_they_lie() {
    for device in devices() {
        let matrix = tensor(&device, F32, &[2, 2], &[1.0, 9.0, 2.0, 9.0]);
        let column = matrix.narrow(1, 0, 1).unwrap();
        let row = vector(&device, F32, &[10.0, 20.0, 30.0]);
        let options = plus_tensor::Options::new().alpha(Float(0.5));
        let out = (plus_tensor::call(&device, &column, &row, &options).unwrap()).out;
        assert_eq!(out.shape(), [2, 3]);
        assert_holds(&out, F32, &[6.0, 11.0, 16.0, 7.0, 12.0, 17.0]);
        let refusal = plus_tensor::call(&device, &matrix, &row, &options);
        assert_says(refusal, "[2, 2]");
    }
}

#[test]
fn tensors_are_promoted() {
    for device in devices() {
        for (left, right, (dtype, sum)) in [
            ((U8, 200.0), (I8, -128.0), (I16, 72.0)),
            ((U8, 200.0), (U8, 100.0), (U8, 44.0)),
            ((Bool, 1.0), (Bool, 1.0), (Bool, 1.0)),
            ((F16, 1.0), (BF16, 2.0), (F32, 3.0)),
            ((F32, 1.0), (F64, 0.1), (F64, 1.1)),
            // 2049 is first rounded to an f16.
            ((I32, 2049.0), (F16, 1.0), (F16, 2048.0)),
        ] {
            let [left, right] = [left, right].map(|(dtype, x)| vector(&device, dtype, &[x]));
            assert_holds(&plus(&device, &left, &right), dtype, &[sum]);
        }
        let of_rank_zero = tensor(&device, I64, &[], &[300.0]);
        let sum = plus(&device, &vector(&device, I8, &[1.0]), &of_rank_zero);
        assert_holds(&sum, I8, &[45.0]);
    }
}

#[test]
fn large_integers_stay_exact() {
    for device in devices() {
        let large = Tensor::from_slice(&device, &[i64::MAX - 2], &[1]).unwrap();
        let sum = plus(&device, &large, &vector(&device, I64, &[1.0]));
        assert_eq!(sum.to_vec::<i64>().unwrap(), [i64::MAX - 1]);
    }
}

#[test]
fn a_scalar_counts_only_by_its_category() {
    for device in devices() {
        for (dtype, x, other, (result, sum)) in [
            (U8, 200.0, Int(100), (U8, 44.0)),
            (Bool, 1.0, Int(2), (I64, 3.0)),
            (I32, 1.0, Float(0.5), (F32, 1.5)),
            (F16, 1.0, Float(0.5), (F16, 1.5)),
        ] {
            let x = vector(&device, dtype, &[x]);
            let outputs = plus_scalar::call(&device, &x, other, &Default::default());
            assert_holds(&outputs.unwrap().out, result, &[sum]);
        }
    }
}

/// PyTorch gives this for `x * 100000`.
#[test]
fn a_scalar_is_not_rounded_to_a_narrow_float() {
    for device in devices() {
        let [zero, x] = [0.0, 0.001].map(|value| vector(&device, F16, &[value]));
        let options = plus_tensor::Options::new().alpha(Int(100_000));
        let outputs = plus_tensor::call(&device, &zero, &x, &options);
        assert_holds(&outputs.unwrap().out, F16, &[100.0625]);
    }
}

#[test]
fn a_rule_of_the_family_holds_in_each_form() {
    let x = [Tensor::meta(I32, &[2]).unwrap()];
    let phrase = "`alpha` must be an integer";
    let options = plus_scalar::Options::new().alpha(Float(0.5));
    assert_says(plus_scalar::infer(&x[0], Int(1), &options), phrase);
    let options = foreach_plus_list::Options::new().alpha(Float(0.5));
    assert_says(foreach_plus_list::infer(&x, &x, &options), phrase);
}

#[test]
fn a_form_works_in_place_on_a_view_and_with_itself() {
    for device in devices() {
        let buffer = tensor(&device, F16, &[2, 2], &[1.0, 9.0, 2.0, 9.0]);
        let mut column = buffer.narrow(1, 0, 1).unwrap();
        let ten = vector(&device, F32, &[10.0]);
        let options = plus_tensor_in_place::Options::new();
        plus_tensor_in_place::call(&device, &mut column, &ten, &options).unwrap();
        let itself = column.clone();
        plus_tensor_in_place::call(&device, &mut column, &itself, &options).unwrap();
        plus_scalar_in_place::call(&device, &mut column, Int(1), &Default::default()).unwrap();
        assert_holds(&buffer, F16, &[23.0, 9.0, 25.0, 9.0]);
    }
}

#[test]
fn the_result_must_fit_what_is_changed_in_place() {
    let refusal = |left: (_, &[usize]), right: (_, &[usize])| {
        let [left, right] = [left, right].map(|(dtype, shape)| Tensor::meta(dtype, shape).unwrap());
        plus_tensor_in_place::infer(&left, &right, &Default::default())
    };
    assert_says(
        refusal((F32, &[3]), (F32, &[2, 3])),
        "`self` must have the result's shape [2, 3], got [3]",
    );
    assert_says(
        refusal((I32, &[3]), (F16, &[3])),
        "`self` has dtype i32, and cannot hold a result of f16",
    );
    assert_says(refusal((Bool, &[3]), (U8, &[3])), "a result of u8");
}

#[test]
fn a_comparison_is_made_in_the_promoted_dtype() {
    for device in devices() {
        for (dtype, values, other, expected) in [
            // The f16 nearest to 0.1 is below it.
            (F16, [0.1, 0.0], Float(0.1), [0.0, 1.0]),
            (I64, [1.0, 2.0], Float(1.5), [1.0, 0.0]),
            (U8, [1.0, 50.0], Int(300), [1.0, 0.0]),
        ] {
            let mut x = vector(&device, dtype, &values);
            let outputs = below_scalar::call(&device, &x, other, &Default::default());
            assert_holds(&outputs.unwrap().out, Bool, &expected);
            below_scalar_in_place::call(&device, &mut x, other, &Default::default()).unwrap();
            assert_holds(&x, dtype, &expected);
        }
    }
}

#[test]
fn integers_give_floats_and_attributes_reach_the_function() {
    for device in devices() {
        let mut x = vector(&device, I32, &[0.0, 64.0]);
        let run = |options| root::call(&device, &x, &options).unwrap().out;
        assert_holds(&run(root::Options::new()), F32, &[0.0, 8.0]);
        let options = root::Options::new().degree("cube").floor(Float(0.5));
        assert_holds(&run(options), F32, &[0.5, 4.0]);
        let refusal = root_in_place::call(&device, &mut x, &Default::default());
        assert_says(refusal, "cannot hold a result of f32");
    }
}

#[test]
fn any_operand_may_be_a_scalar() {
    for device in devices() {
        let condition = vector(&device, Bool, &[1.0, 0.0]);
        for (yes, dtype, result, chosen) in [
            (Int(7), I8, I8, 7.0),
            (Float(0.5), I8, F32, 0.5),
            (Float(0.5), F16, F16, 0.5),
        ] {
            let no = vector(&device, dtype, &[1.0, 2.0]);
            let outputs =
                choose_scalarself::call(&device, &condition, yes, &no, &Default::default());
            assert_holds(&outputs.unwrap().out, result, &[chosen, 2.0]);
        }
        for (no, result, chosen) in [(Int(2), I64, 2.0), (Float(2.5), F32, 2.5)] {
            let outputs = choose_scalar::call(&device, &condition, Int(1), no, &Default::default());
            assert_holds(&outputs.unwrap().out, result, &[1.0, chosen]);
        }
    }
}

#[test]
fn the_forms_on_lists_pair_their_tensors() {
    for device in devices() {
        let list = |first, second| [vector(&device, F32, first), vector(&device, F32, second)];
        let mut left = list(&[1.0, 2.0], &[3.0]);
        let right = list(&[10.0, 20.0], &[30.0]);
        let options = foreach_plus_list::Options::new().alpha(Int(2));
        let out = (foreach_plus_list::call(&device, &left, &right, &options).unwrap()).out;
        assert_holds(&out[0], F32, &[21.0, 42.0]);
        assert_holds(&out[1], F32, &[63.0]);

        foreach_plus_list_in_place::call(&device, &mut left, &right, &Default::default()).unwrap();
        // Most of CANN's `Foreach` functions work in place by being given their input as the output.
        let mut outputs = foreach_plus_scalar::Outputs::new(left.to_vec());
        foreach_plus_scalar::call_into(&device, &left, Int(100), &Default::default(), &mut outputs)
            .unwrap();
        assert_holds(&left[0], F32, &[111.0, 122.0]);
        assert_holds(&left[1], F32, &[133.0]);
    }
}

#[test]
fn lists_must_match_and_are_not_broadcast() {
    let refusal = |left: &[usize], right: &[usize]| {
        let [left, right] = [left, right].map(|lengths| {
            let meta = |&length| Tensor::meta(F32, &[length]).unwrap();
            lengths.iter().map(meta).collect::<Vec<_>>()
        });
        foreach_plus_list::infer(&left, &right, &Default::default())
    };
    assert_says(refusal(&[], &[]), "`self` must have at least one tensor");
    assert_says(refusal(&[2, 3], &[2]), "`other`");
    assert_says(refusal(&[2, 3], &[2, 1]), "[3]");
}

#[test]
fn a_chip_may_take_fewer_dtypes() {
    let device = (builder().soc("950").build().unwrap().device(0)).unwrap();
    let [narrow, wide] = [BF16, F32].map(|dtype| vector(&device, dtype, &[1.0]));
    assert_holds(&plus(&device, &wide, &wide), F32, &[2.0]);
    let refusal = plus_tensor::call(&device, &wide, &narrow, &Default::default());
    assert_says(refusal, "`other` must have dtype");
}

#[test]
fn a_c_caller_meets_the_operators_rules() {
    static BELOW: EntrySymbol = EntrySymbol::new("aclnnBelowTensor");
    let device = emulated();
    let left = vector(&device, F32, &[1.0, 3.0]);
    let right = vector(&device, U8, &[2.0]);
    let launch = |out: &Tensor| {
        let args = [
            AclArg::Input(&left),
            AclArg::Input(&right),
            AclArg::Output(out),
        ];
        // SAFETY: this is the function's prototype, and the emulator runs nothing that it refuses.
        unsafe { device.launch(&BELOW, phase_one!(ptr, ptr, ptr), &args) }
    };
    let out = vector(&device, Bool, &[0.0, 1.0]);
    launch(&out).unwrap();
    assert_holds(&out, Bool, &[1.0, 0.0]);
    assert_says(
        launch(&vector(&device, Bool, &[0.0])),
        "`out` must have shape",
    );
}

#[test]
fn the_samples_of_every_form_pass_on_the_emulator() {
    let device = emulated();
    let is_form = |op: &&&Operator| op.spec.contains("elementwise:");
    let forms: Vec<_> = ops::ALL.iter().filter(is_form).collect();
    assert_eq!(forms.len(), 16);
    for form in forms {
        let mut agreed = 0;
        for case in golden::cases(&Registry::default(), form).unwrap() {
            let outcome = Trial::new(&case, 0).unwrap().run(&device, &Standard::cpu());
            let passed = matches!(outcome.verdict, Verdict::Agreed | Verdict::Refused);
            assert!(passed, "{}: {case}: {outcome}", form.id);
            agreed += usize::from(outcome.verdict == Verdict::Agreed);
        }
        assert!(agreed >= 4, "{}: {agreed}", form.id);
    }
}
