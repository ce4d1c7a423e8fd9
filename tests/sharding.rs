//! The sharding rules that follow from the specs.

use ascend_ops::op::{Adjustment, Operator, Registry, Value};
use ascend_ops::sharding::{self, Layout, Mesh, Placement, RaggedShard, Reduction};
use ascend_ops::{DType, Device, Error, Result, Tensor};

fn mesh() -> Mesh {
    Mesh::new(&[2, 2], &["a", "b"]).unwrap()
}

/// One word per dimension, whose letters are the mesh axes that split it; `-` is whole.
fn layout(words: &str) -> Layout {
    let entry = |word| str::matches(word, char::is_alphabetic).collect::<Vec<_>>();
    let entries: Vec<_> = words.split_whitespace().map(entry).collect();
    let entries: Vec<_> = entries.iter().map(Vec::as_slice).collect();
    Layout::from_axis_names(&mesh(), &entries).unwrap()
}

fn summed(words: &str, axis: &str) -> Layout {
    layout(words).with_partial(axis, Reduction::Sum).unwrap()
}

fn meta(shape: &[usize]) -> Tensor {
    Tensor::meta(DType::F32, shape).unwrap()
}

/// A call that is put together by name.
struct Call<'a> {
    operator: &'static Operator,
    args: Vec<Value<'a>>,
    layouts: Vec<(&'static str, Layout)>,
}

impl<'a> Call<'a> {
    fn new(name: &str, layouts: &[(&'static str, &str)]) -> Self {
        let operator = Registry::builtin().get(name).unwrap();
        let layouts = layouts
            .iter()
            .map(|&(name, words)| (name, layout(words)))
            .collect();
        Self {
            operator,
            args: operator.defaults(),
            layouts,
        }
    }

    fn with(mut self, name: &str, value: impl Into<Value<'a>>) -> Self {
        self.args[self.operator.position(name).unwrap()] = value.into();
        self
    }

    fn infer(&self) -> Result<Vec<Option<Layout>>> {
        self.operator.infer_layouts(&self.args, &self.layouts)
    }

    #[track_caller]
    fn gives(&self, expected: &[&str]) {
        let expected: Vec<_> = expected.iter().map(|words| Some(layout(words))).collect();
        assert_eq!(self.infer().unwrap(), expected);
    }

    #[track_caller]
    fn is_refused(&self, cause: &str) {
        let message = self.infer().unwrap_err().to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }

    fn planned_inputs(&self) -> Vec<Layout> {
        let plan = self.operator.plan_split(&self.args, &self.layouts).unwrap();
        let inputs = plan.args().iter().flatten();
        inputs.map(|spread| spread.layout.clone()).collect()
    }
}

const PRE: [&str; 2] = ["mhc_pre_sinkhorn", "mhc_pre_clamp_sinkhorn"];

fn pre(name: &str, [x, phi, alpha, bias]: [&str; 4]) -> Call<'static> {
    Call::new(
        name,
        &[("x", x), ("phi", phi), ("alpha", alpha), ("bias", bias)],
    )
}

#[test]
fn mhc_pre_carries_the_token_split_one_axis_later_in_its_saved_steps() {
    for (name, count) in PRE.into_iter().zip([8, 9]) {
        for tokens in ["a", "ba", "a b", "- ab", "- -"] {
            let per_token = format!("{tokens} -");
            let sums = format!("- {tokens} -");
            let matrices = format!("- {tokens} - -");
            let mut expected = vec![per_token.as_str(); 6];
            expected.extend([&sums, &matrices, &matrices].map(String::as_str));
            pre(name, [&format!("{tokens} - -"), "- -", "-", "-"]).gives(&expected[..count]);
        }
    }
}

#[test]
fn mhc_pre_splits_nothing_but_tokens() {
    for name in PRE {
        pre(name, ["- a -", "- -", "-", "-"]).is_refused("dimension N (axis 1) of `x`");
        pre(name, ["a - - b", "- -", "-", "-"]).is_refused("dimension C (axis 3) of `x`");
        pre(name, ["- - -", "- a", "-", "-"]).is_refused("dimension N * C (axis 1) of `phi`");
        pre(name, ["- - -", "- -", "a", "-"]).is_refused("(axis 0) of `alpha`");
        pre(name, ["- - -", "- -", "-", "b"]).is_refused("dimension K (axis 0) of `bias`");
        pre(name, ["a -", "- -", "-", "-"]).is_refused("of rank 3 to 4");
        pre(name, ["a - -", "-", "-", "-"]).is_refused("`phi` is f32[K, N * C], but its layout");
        for position in 0..4 {
            let mut call = pre(name, ["a - -", "- -", "-", "-"]);
            let (_, given) = &mut call.layouts[position];
            *given = given.clone().with_partial("b", Reduction::Sum).unwrap();
            call.is_refused("is Partial(sum)");
        }
    }
}

#[test]
fn a_refusal_is_typed() {
    let Err(Error::Sharding(error)) = pre(PRE[0], ["- - a", "- -", "-", "-"]).infer() else {
        panic!("a split C is refused");
    };
    assert!(
        matches!(*error, sharding::Error::Split { dimension, axis: 2, .. } if dimension == "C")
    );
}

#[test]
fn masked_outputs_are_replicated() {
    let x = meta(&[5, 8]);
    let gamma = meta(&[8]);
    let call = |mask: &'static [bool]| {
        let call = Call::new(
            "add_rms_norm_dynamic_quant",
            &[("x1", "a -"), ("x2", "a -")],
        );
        call.with("x1", &x)
            .with("x2", &x)
            .with("gamma", &gamma)
            .with("output_mask", mask)
    };
    call(&[true, false]).gives(&["a -", "", "a -", "a", ""]);
    call(&[false, true]).gives(&["", "a -", "a -", "", "a"]);
    let outputs = pre(PRE[1], ["a - -", "- -", "-", "-"])
        .with("out_flag", false)
        .infer();
    for saved in &outputs.unwrap()[3..] {
        assert_eq!(
            saved.as_ref().unwrap().placements(),
            layout("").placements()
        );
    }
}

#[test]
fn shapes_are_checked_when_they_are_given() {
    let x = meta(&[5, 8]);
    let gamma = meta(&[7]);
    let call = Call::new("rms_norm", &[("self", "a -")]).with("self", &x);
    call.is_refused("`gamma` is required");
    call.with("gamma", &gamma).is_refused("must have shape");
    Call::new("rms_norm", &[]).is_refused("at least one tensor needs a layout");
    Call::new("rms_norm", &[("epsilon", "-")]).is_refused("not one of its tensor arguments");
    Call::new("swiglu", &[("self", "-"), ("self", "a")]).is_refused("two layouts");
}

#[test]
fn mhc_post_needs_its_tokens_split_alike_and_sums_over_a_split_c() {
    let given = [
        ("x", "a - b"),
        ("h_res", "a - -"),
        ("h_out", "a b"),
        ("h_post", "a -"),
    ];
    Call::new("mhc_post", &given).gives(&["a - b"]);
    let crossed = [("x", "a - -"), given[1], ("h_out", "b -"), given[3]];
    Call::new("mhc_post", &crossed).is_refused("dimension tokens (axis 0) of `h_out`");

    let backward = Call::new(
        "mhc_post_backward",
        &[&[("grad_y", "a - b")], &given[..]].concat(),
    );
    let expected = [
        layout("a - b"),
        summed("a - -", "b"),
        layout("a b"),
        summed("a -", "b"),
    ];
    assert_eq!(backward.infer().unwrap(), expected.map(Some));
}

#[test]
fn an_argument_can_choose_the_axes_or_forbid_a_split() {
    let swiglu = |dim: i64| Call::new("swiglu", &[("self", "a - b")]).with("dim", dim);
    swiglu(1).gives(&["a - b"]);
    swiglu(-1).is_refused("dimension W (axis 2)");
    let grouped = [
        ("input", "a -"),
        ("smooth_scales", "- -"),
        ("group_index", "-"),
    ];
    Call::new("dynamic_quant", &grouped[..1]).gives(&["a -", "a"]);
    Call::new("dynamic_quant", &grouped).is_refused("dimension rows (axis 0)");
    let cache = |words| [("self", words), ("indices", "- -"), ("updates", "- a")];
    Call::new("scatter_nd_update", &cache("- - a")).gives(&["- - a"]);
    Call::new("scatter_nd_update", &cache("- b a")).is_refused("dimension indexed[1] (axis 1)");
}

#[test]
fn a_plan_keeps_the_larger_split_unless_the_other_is_changed_in_place() {
    let x = meta(&[6, 8]);
    let gamma = meta(&[8]);
    let mut norm = Call::new("rms_norm", &[("self", "a b"), ("gamma", "-")]);
    norm.layouts[1].1 = summed("-", "a");
    let norm = norm.with("self", &x).with("gamma", &gamma);
    assert_eq!(norm.planned_inputs(), [layout("a -"), layout("-")]);

    let cache = meta(&[2, 8]);
    let updates = meta(&[9, 8]);
    let indices = Tensor::meta(DType::I64, &[9, 1]).unwrap();
    let write = Call::new("scatter_nd_update", &[("updates", "- a")]);
    let write = write
        .with("self", &cache)
        .with("indices", &indices)
        .with("updates", &updates);
    assert_eq!(write.planned_inputs(), ["- -"; 3].map(layout));
}

#[test]
fn saved_buffers_are_folded_and_the_gradient_follows_them() {
    let x = meta(&[3, 5, 4, 4]);
    let forward = |words, flag: i64| {
        let call = Call::new("mhc_sinkhorn", &[("x", words)]).with("x", &x);
        call.with("num_iters", 2).with("out_flag", flag)
    };
    assert_eq!(forward("- a - -", 0).infer().unwrap()[1..], [None, None]);
    forward("- - - -", 1).gives(&["- - - -", "-", "-"]);
    let split = forward("- a - -", 1);
    split.gives(&["- a - -", "- a -", "- a -"]);
    let plan = split
        .operator
        .plan_split(&split.args, &split.layouts)
        .unwrap();
    assert_eq!(plan.outputs()[2].as_ref().unwrap().shape, [3, 5, 32]);

    let buffers = [&[3, 5, 128][..], &[3, 5, 32], &[1920], &[480], &[5, 3, 32]].map(meta);
    let backward = |words, norm: usize, sum: usize| {
        let layouts = [("grad_y", "b - - -"), ("norm", words), ("sum", words)];
        let call = Call::new("mhc_sinkhorn_backward", &layouts).with("grad_y", &x);
        call.with("norm", &buffers[norm]).with("sum", &buffers[sum])
    };
    let folded = backward("- a -", 0, 1);
    assert_eq!(
        folded.planned_inputs(),
        ["- a - -", "- a -", "- a -"].map(layout)
    );
    let flat = backward("-", 2, 3);
    assert_eq!(flat.planned_inputs(), ["- - - -", "-", "-"].map(layout));
    backward("- a -", 0, 4).is_refused("be flat or have shape [3, 5, 32]");
}

fn ragged(units: &[u64]) -> [Option<Layout>; 1] {
    let shard = Placement::Ragged(RaggedShard::new(&[0], units).unwrap());
    [Some(
        Layout::from_placements(&mesh(), &[shard, Placement::Replicate], 1).unwrap(),
    )]
}

#[test]
fn repeating_by_an_integer() {
    let even = meta(&[4, 2]);
    let uneven = meta(&[5, 2]);
    let twice = |words| Call::new("repeat_interleave_int", &[("self", words)]).with("repeats", 2);
    twice("a -").with("dim", -1).gives(&["a -"]);
    twice("- -").gives(&["-"]);
    twice("- a").is_refused("dimension 1 (axis 1) of `self` cannot be split");
    twice("a -").with("dim", 2).is_refused("out of range");
    twice("a -").with("dim", 0).is_refused("needs its size");
    twice("a b")
        .with("self", &even)
        .with("dim", 0)
        .gives(&["a b"]);
    twice("ba -").with("self", &even).gives(&["ba"]);
    let flattened = twice("a -").with("self", &uneven);
    assert_eq!(flattened.infer().unwrap(), ragged(&[12, 8]));
    flattened
        .with("output_size", 12)
        .is_refused("the repeats give 20");
}

#[test]
fn repeating_by_a_tensor() {
    let input = meta(&[4, 2]);
    let counts = |values: &[i64]| Tensor::from_slice(&Device::cpu(), values, &[values.len()]);
    let [each, none, negative, short] = [
        &[1, 0, 2, 1, 3, 1, 0, 4][..],
        &[0; 8],
        &[1, -1, 1, 1],
        &[1, 1],
    ]
    .map(|v| counts(v).unwrap());
    let by = |repeats| {
        let call = Call::new("repeat_interleave.self_Tensor", &[("self", "a -")]);
        call.with("self", &input)
            .with("repeats", Value::Tensor(repeats))
    };
    assert_eq!(by(&each).infer().unwrap(), ragged(&[4, 8]));
    by(&none).gives(&["-"]);
    by(&short).with("dim", 1).gives(&["a -"]);
    by(&negative)
        .with("dim", 0)
        .is_refused("must not be negative");
    by(&short).with("dim", 0).is_refused("1 or 4 elements");

    let sized = by(&each).with("output_size", 12);
    let plan = sized
        .operator
        .plan_split(&sized.args, &sized.layouts)
        .unwrap();
    let expected = [(3, Adjustment::Size(8)), (1, Adjustment::Interval(4..8))];
    assert_eq!(plan.adjustments(2).unwrap(), expected);
}

#[test]
fn a_quantised_product_splits_its_batch_where_an_operand_has_it() {
    let matrix = |shape: &[usize]| Tensor::meta(DType::I8, shape).unwrap();
    let x1 = matrix(&[4, 1, 5, 8]);
    let scale = meta(&[3]);
    let tokens = meta(&[5]);
    let shared = matrix(&[6, 8, 3]);
    let stacked = matrix(&[4, 6, 8, 3]);
    let call = |left, x2, right| {
        Call::new("quant_matmul", &[("x1", left), ("x2", right)])
            .with("x1", &x1)
            .with("x2", x2)
            .with("scale", &scale)
            .with("pertoken_scale", &tokens)
            .with("output_dtype", DType::BF16)
    };
    call("a - - -", &shared, "b - -").gives(&["a b - -"]);
    call("a - - -", &stacked, "a b - -").gives(&["a b - -"]);
    call("a - - -", &stacked, "- - - -").is_refused("dimension batch[0]");
    call("- a - -", &shared, "- - -").is_refused("(axis 1) of `x1` cannot be split");
}
