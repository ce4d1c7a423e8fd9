//! Each formula gives its function's result for every call that the function accepts.

use super::Formula::*;
use super::{Helper, Parameter as P};

pub(super) const ALL: &[&[Helper]] = &[PYTORCH, GENERAL, OFFICIAL, CUSTOM];

const PYTORCH: &[Helper] = &[
    (&["min"], &[P::Int, P::Int], Int("min($0, $1)")),
    (&["max"], &[P::Int, P::Int], Int("max($0, $1)")),
    (&["abs"], &[P::Int], Int("max($0, -$0)")),
    (&["abs"], &[P::Double], Double("if $0 < 0 then -$0 else $0")),
    (&["Scalar"], &[P::Scalar], Scalar("$0")),
    (
        &["promoteTypes"],
        &[P::DType, P::DType],
        DType("promote($0, $1)"),
    ),
    (&["result_type"], &[P::Tensors], DType("result_type($0)")),
    (
        &["result_type"],
        &[P::Tensor, P::Tensor],
        DType("result_type($0, $1)"),
    ),
    (
        &["result_type"],
        &[P::Tensor, P::Scalar],
        DType("result_type($0, $1)"),
    ),
    (
        &["result_type"],
        &[P::Scalar, P::Tensor],
        DType("result_type($1, $0)"),
    ),
    (
        &["result_type"],
        &[P::Tensor; 3],
        DType("result_type($0, $1, $2)"),
    ),
    (&["isFloatingType"], &[P::DType], Bool("is_float($0)")),
    (&["isComplexType"], &[P::DType], Bool("$0 in [c64, c128]")),
    (
        &["isIntegralType"],
        &[P::DType, P::Bool],
        Bool("is_integer($0) or $1 and $0 == bool"),
    ),
];

const GENERAL: &[Helper] = &[
    (
        &["input_same_output_size", "array_to_small_vector"],
        &[P::Shape],
        Shape("$0"),
    ),
    (
        &["broadcast_ops_npu_output_size", "infer_size"],
        &[P::Shape, P::Shape],
        Shape("broadcast($0, $1)"),
    ),
    (
        &["reduce_ops_npu_output_size"],
        &[P::Shape, P::Ints, P::Bool],
        Shape("reduce($0, $1, $2)"),
    ),
    (
        &["reduce_lastdim_output_size"],
        &[P::Shape],
        Shape("$0[:-1]"),
    ),
    (
        &["get_dimlist_for_tensor"],
        &[P::Tensor],
        Shape("range(rank($0))"),
    ),
    (
        &["glu_npu_output_size", "swiglu_backward_infershape"],
        &[P::Shape, P::Int],
        Shape("replace($0, $1, $0[$1] / 2)"),
    ),
];

const OFFICIAL: &[Helper] = &[
    (
        &["abs_out_dtype"],
        &[P::Tensor],
        DType("if dtype($0) == c64 then f32 else if dtype($0) == c128 then f64 else dtype($0)"),
    ),
    (
        &["angle_out_dtype"],
        &[P::Tensor],
        DType("if dtype($0) == c128 then f64 else if is_float(dtype($0)) then dtype($0) else f32"),
    ),
    (
        &["addr_npu_output_size"],
        &[P::Shape; 3],
        Shape("broadcast($0, [$1[0], $2[0]])"),
    ),
    (
        &["cdist_npu_output_size"],
        &[P::Shape; 2],
        Shape("[*broadcast($0[:-2], $1[:-2]), $0[-2], $1[-2]]"),
    ),
    (
        &["clamp_npu_output_size"],
        &[P::Tensor, P::OptionalTensor, P::OptionalTensor],
        Shape("broadcast(shape($1 ?? $0), broadcast(shape($2 ?? $0), shape($0)))"),
    ),
    (
        &["isclose_output_size"],
        &[P::Shape, P::Shape, P::Unused, P::Unused, P::Unused],
        Shape("broadcast($0, $1)"),
    ),
    (
        &["im2col_backward_npu_output_size"],
        &[P::Shape, P::Ints, P::Ints],
        Shape("[*$0[:-2], $0[-2] / ($2[0] * $2[1]), $1[0], $1[1]]"),
    ),
    (
        &["max_pool2d_out_size"],
        &[P::Shape, P::Ints],
        Shape("if len($0) in [3, 4] and len($1) == 2 then [*$0[:-2], *$1] else $0"),
    ),
    (
        &["max_pool3d_output_size"],
        &[P::Shape, P::Ints],
        Shape("if len($0) in [4, 5] then [*$0[:-3], $1[0], $1[1], $1[2]] else []"),
    ),
    (
        &["adaptive_avg_pool3d_npu_output_size"],
        &[P::Shape, P::Ints],
        Shape("[*$0[:-3], $1[0], $1[1], $1[2]]"),
    ),
    (
        &[
            "reflection_pad1d_npu_out_size",
            "replication_pad1d_npu_out_size",
        ],
        &[P::Shape, P::Ints],
        Shape("[*$0[:-1], $0[-1] + $1[0] + $1[1]]"),
    ),
    (
        &[
            "reflection_pad2d_npu_out_size",
            "replication_pad2d_npu_out_size",
        ],
        &[P::Shape, P::Ints],
        Shape("[*$0[:-2], $0[-2] + $1[2] + $1[3], $0[-1] + $1[0] + $1[1]]"),
    ),
    (
        &[
            "reflection_pad3d_npu_out_size",
            "replication_pad3d_npu_out_size",
        ],
        &[P::Shape, P::Ints],
        Shape("[*$0[:-3], $0[-3] + $1[4] + $1[5], $0[-2] + $1[2] + $1[3], $0[-1] + $1[0] + $1[1]]"),
    ),
    (
        &["stack_output_size"],
        &[P::Tensors, P::Int],
        Shape(
            "[*shape($0[0])[:wrap($1, rank($0[0]) + 1)], len($0), *shape($0[0])[wrap($1, rank($0[0]) + 1):]]",
        ),
    ),
    (
        &["triangular_solve_output_size"],
        &[P::Shape; 2],
        Shapes(&[
            "[*broadcast($0[:-2], $1[:-2]), *$0[-2:]]",
            "[*broadcast($0[:-2], $1[:-2]), *$1[-2:]]",
        ]),
    ),
];

const CUSTOM: &[Helper] = &[
    (
        &["rms_norm_npu_output_size"],
        &[P::Tensor; 2],
        Shapes(&[
            "shape($0)",
            "[*shape($0)[:rank($0) - rank($1)], *ones(rank($1))]",
        ]),
    ),
    (
        &["npu_gelu_mul_output_size"],
        &[P::Shape],
        Shape("[*$0[:-1], $0[-1] / 2]"),
    ),
    (&[GELU_TEXT], &[P::Text], Text("$0")),
    (
        &[GELU_MODE],
        &[P::Text],
        Int("if $0 == \"tanh\" then 1 else 0"),
    ),
    (
        &["npu_gather_sparse_index_out_size"],
        &[P::Shape; 2],
        Shape("if len($0) == 0 then [] else [*$1, *$0[1:]]"),
    ),
    (
        &["npu_cross_entropy_loss_loss_output_size"],
        &[P::Shape, P::Text],
        Shape("[if $1 == \"none\" then $0[0] else 1]"),
    ),
    (
        &["npu_cross_entropy_loss_zloss_output_size"],
        &[P::Shape, P::Text, P::Bool],
        Shape("[if not $2 then 0 else if $1 == \"none\" then $0[0] else 1]"),
    ),
    (
        &["npu_cross_entropy_loss_lse_for_zloss_output_size"],
        &[P::Shape, P::Double],
        Shape("[if single($1) != 0 then $0[0] else 0]"),
    ),
    (
        &["npu_moe_token_permute_out_size"],
        &[P::Shape, P::Tensor, P::OptionalInt],
        Shape("[if ($2 ?? 0) > 0 then min($2, numel($1)) else ($2 ?? 0) + numel($1), $0[1]]"),
    ),
    (
        &["npu_moe_token_permute_grad_out_size"],
        &[P::Shape, P::Shape, P::Unused, P::Unused],
        Shape("[$0[0], $1[1]]"),
    ),
    (
        &["npu_moe_token_permute_grad_v2_out_size"],
        &[P::Int, P::Shape, P::Unused],
        Shape("[$0, $1[1]]"),
    ),
    (
        &["npu_moe_token_unpermute_grad_permuted_tokens_out_size"],
        &[P::Shape, P::Unused, P::Unused, P::Unused],
        Shape("[$0[0], $0[1]]"),
    ),
    (
        &["npu_moe_token_unpermute_grad_v2_permuted_tokens_out_size"],
        &[P::Int, P::Shape, P::Unused, P::Unused],
        Shape("[$0, $1[1]]"),
    ),
    (
        &["npu_moe_token_unpermute_grad_probs_out_size"],
        &[P::Unused, P::Unused, P::Unused, P::OptionalTensor],
        Shape("if $3 then shape($3) else []"),
    ),
    (
        &["npu_moe_token_unpermute_grad_v2_probs_out_size"],
        &[P::Unused, P::Unused, P::OptionalTensor],
        Shape("if $2 then shape($2) else []"),
    ),
];

pub(super) const GELU_TEXT: &str = "npu_gelu_approximate_str";
pub(super) const GELU_MODE: &str = "npu_gelu_approximate_mode";
