# Generated from the operators' specs.

from collections.abc import Sequence
from typing import overload

import torch
from torch import Tensor

def npu_add_rms_norm(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    epsilon: float = 1e-6,
) -> tuple[Tensor, Tensor, Tensor]:
    """Residual add, then RMSNorm over the trailing axes that `gamma` has.

    With `s = x1 + x2` unrounded, `rstd = 1 / sqrt(mean(s * s) + epsilon)` and `y = s * rstd
    * gamma`, rounded once. An A2 or A3 also rounds `s` and `s * rstd`, which the hardware
    tolerances allow for.

    Args:
        x1 (T[*rows, *columns])
        x2 (T[*rows, *columns])
        gamma (T[*columns{1..8}])
        epsilon (float)

    Returns:
        y (T[*rows, *columns])
        rstd (f32[*rows, *ones(len(columns))])
        x (T[*rows, *columns]): The sum of `x1` and `x2`.
    """

def npu_add_rms_norm_dynamic_quant(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    *,
    smooth_scale1: Tensor | None = None,
    smooth_scale2: Tensor | None = None,
    beta: Tensor | None = None,
    epsilon: float = 1e-6,
    output_mask: Sequence[bool] | None = None,
    y_dtype: torch.dtype | int | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """Residual add, RMSNorm, then one or two per-row dynamic quantisations.

    With `s = x1 + x2` unrounded and `h = s / sqrt(mean(s * s) + epsilon) * gamma + beta`,
    each branch takes `u = h * smooth_scale`, `scale = max(abs(u)) / Q` and `y = u / scale`,
    with ties to even. `Q` is 127, 7, 448 or 57344 for i8, int4, f8e4m3 and f8e5m2. A row of
    zeros has scale 1. A row with NaN or an infinity has scale NaN and `y` 0.

    Args:
        x1 (T[*rows{1..7}, D])
        x2 (T[*rows, D])
        gamma (T[D])
        smooth_scale1 (T[D]?): Multiplies the first branch before it is quantised.
        smooth_scale2 (T[D]?): Likewise for the second.
        beta (T[D]?)
        epsilon (float)
        output_mask (bool[2]?): Which branches run. Without it the first does, and the
            second if both smooth scales are given.
        y_dtype (dtype?): i8 by default, or int4, f8e4m3 or f8e5m2. int4 is packed eight to
            an i32.

    Returns:
        y1 (Stored[*rows, W])
        y2 (Stored[*rows, W])
        x_out (T[*rows, D]): The sum of `x1` and `x2`.
        scale1 (f32[*rows])
        scale2 (f32[*rows])
    """

def npu_add_rms_norm_quant(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    scales1: Tensor,
    zero_points1: Tensor | None,
    beta: Tensor | None = None,
    scales2: Tensor | None = None,
    zero_points2: Tensor | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-6,
    div_mode: bool = True,
    dst_type: torch.dtype | int | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Residual add, RMSNorm, then quantisation to i8 with given scales.

    With `s = x1 + x2` unrounded, `y1 = (s / sqrt(mean(s * s) + epsilon) * gamma + beta) /
    scales1 + zero_points1`, as `npu_quantize` rounds it. Without `div_mode` it multiplies
    by the scales.

    Args:
        x1 (T[*rows, *columns])
        x2 (T[*rows, *columns])
        gamma (T[*columns{1..8}])
        scales1 (S[*columns])
        zero_points1 (Z[*columns]?)
        beta (T[*columns]?)
        scales2 (tensor?): Not supported: it must keep its default.
        zero_points2 (tensor?): Not supported: it must keep its default.
        axis (int): Not supported: it must keep its default.
        epsilon (float)
        div_mode (bool)
        dst_type (dtype?): Only i8, the default.

    Returns:
        y1 (Y[*rows, *columns])
        y2 (Y[*rows, *columns]): For `scales2`. It is zero on the CPU, and an NPU does not
            write it.
        x (T[*rows, *columns]): The sum of `x1` and `x2`.
    """

def npu_apply_rotary_pos_emb(
    query: Tensor,
    key: Tensor,
    cos: Tensor,
    sin: Tensor,
    layout: str = "BSND",
    rotary_mode: str = "half",
) -> tuple[Tensor, Tensor]:
    """Applies `npu_rotary_mul` to `query` and `key` in place, with one pair of tables for all
    heads.

    `outer` and `inner` are the axes that `layout` has before and after the heads.

    Args:
        query (mut T[*outer{outer_rank}, heads, *inner{inner_rank}, D])
        key (mut T[*outer, key_heads, *inner, D])
        cos (T[*table{outer_rank} to outer, 1, *inner, R])
        sin (T[*table, 1, *inner, R])
        layout (str): `BSND`, `SBND`, `BNSD` or `TND`.
        rotary_mode (str): `half` or `interleave`.

    Returns:
        query (mut T[*outer{outer_rank}, heads, *inner{inner_rank}, D])
        key (mut T[*outer, key_heads, *inner, D])
    """

def npu_attention_update(
    lse: Sequence[Tensor],
    local_out: Sequence[Tensor],
    update_type: int,
) -> tuple[Tensor, Tensor | None]:
    """Attention over all keys, from its results over parts of them.

    `lse_out = ln(sum(exp(lse[i])))` and `out = sum(exp(lse[i] - lse_out) * local_out[i])`,
    rounded once. An infinite `lse` marks a row that saw no key of its part, which is then
    left out. If all are, `out` is 0 and `lse_out` infinite on the CPU.

    Args:
        lse (f32[rows] for i in parts): The logarithm of the denominator of each softmax.
        local_out (T[rows, D] for i in parts)
        update_type (int): 1 also gives `lse_out`. 0 does not.

    Returns:
        out (T[rows, D])
        lse_out (f32[rows])
    """

def npu_convert_weight_to_int4pack(
    weight: Tensor,
    inner_k_tiles: int = 0,
) -> Tensor:
    """Packs each eight values of a row into an i32, the first in its lowest four bits.

    The values should be from -8 to 7. As in torch_npu, higher bits are dropped.

    Args:
        weight (i32[*rows{1..2}, C])
        inner_k_tiles (int): It has no effect.

    Returns:
        packed (i32[*rows, C / 8])
    """

def npu_dequant_swiglu_quant(
    x: Tensor,
    *,
    weight_scale: Tensor | None = None,
    activation_scale: Tensor | None = None,
    bias: Tensor | None = None,
    quant_scale: Tensor | None = None,
    quant_offset: Tensor | None = None,
    group_index: Tensor | None = None,
    activate_left: bool = False,
    quant_mode: int = 0,
    dst_type: torch.dtype | int | None = None,
    round_mode: int | None = None,
    activate_dim: int | None = None,
    swiglu_mode: int = 0,
    clamp_limit: float = 7.0,
    glu_alpha: float = 1.702,
    glu_bias: float = 1.0,
) -> tuple[Tensor, Tensor]:
    """The activation between two int8 products: dequantisation, SwiGLU, then
    `npu_dynamic_quant` to i8.

    An i32 `x` is first multiplied by `weight_scale` and `activation_scale`. Its halves then
    give `silu(gate) * value`, which is multiplied by `quant_scale`. With `group_index`,
    each group of rows has its own row of the two scales. Rows after the last group are zero
    on the CPU, and an NPU does not write them.

    Args:
        x (T[*rows{1..7}, W])
        weight_scale (f32[G, W] | [W]?): It must be given for an i32 `x`, and only then. `G`
            is `groups`, or else 1.
        activation_scale (f32[*rows] | [*rows, 1]?): Only for an i32 `x`.
        bias (tensor?): Not supported: it must keep its default.
        quant_scale (f32[G, H] | [H]?)
        quant_offset (tensor?): Not supported: it must keep its default.
        group_index (i64[groups]?): The number of rows in each group, where
            `npu_dynamic_quant` takes their ends.
        activate_left (bool): Whether the gates are the first half, as in `npu_swiglu`, or
            the second.
        quant_mode (int): Must be 1, for a scale that is found for each row.
        dst_type (dtype?): Only i8, the default.
        round_mode (int?): Not supported: it must keep its default.
        activate_dim (int?): Only the last axis, the default.
        swiglu_mode (int): Not supported: it must keep its default.
        clamp_limit (float): It has no effect in `swiglu_mode` 0, nor have the next two.
        glu_alpha (float)
        glu_bias (float)

    Returns:
        y (Y[*rows, H])
        scale (f32[*rows])
    """

def npu_dynamic_quant(
    input: Tensor,
    *,
    smooth_scales: Tensor | None = None,
    group_index: Tensor | None = None,
    dst_type: torch.dtype | int | None = None,
    quant_mode: str = "pertoken",
    dst_type_max: float = 0.0,
) -> tuple[Tensor, Tensor]:
    """Symmetric quantisation of each row, after optional smoothing.

    With `u = input * smooth_scales`, `scale = max(abs(u)) / Q` and `y = u / scale`, with
    ties to even. `Q` is 127, 7, 448 or 57344 for i8, int4, f8e4m3 and f8e5m2. A row of
    zeros has scale 1. A row with NaN or an infinity has scale NaN and `y` 0.

    Args:
        input (T[*rows{1..7}, D])
        smooth_scales (T[D] | [groups, D]?): One row, or with `group_index` one for each
            group.
        group_index (Index[groups]?): Where each group of rows ends. The last is the number
            of rows.
        dst_type (dtype?): i8 by default, or int4, f8e4m3 or f8e5m2. int4 is packed eight to
            an i32.
        quant_mode (str): Not supported: it must keep its default.
        dst_type_max (float): Not supported: it must keep its default.

    Returns:
        y (Stored[*rows, W])
        scale (f32[*rows])
    """

def npu_fused_infer_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    pse_shift: Tensor | None = None,
    atten_mask: Tensor | None = None,
    actual_seq_lengths: Sequence[int] | None = None,
    actual_seq_lengths_kv: Sequence[int] | None = None,
    dequant_scale1: Tensor | None = None,
    quant_scale1: Tensor | None = None,
    dequant_scale2: Tensor | None = None,
    quant_scale2: Tensor | None = None,
    quant_offset2: Tensor | None = None,
    antiquant_scale: Tensor | None = None,
    antiquant_offset: Tensor | None = None,
    key_antiquant_scale: Tensor | None = None,
    key_antiquant_offset: Tensor | None = None,
    value_antiquant_scale: Tensor | None = None,
    value_antiquant_offset: Tensor | None = None,
    block_table: Tensor | None = None,
    query_padding_size: Tensor | None = None,
    kv_padding_size: Tensor | None = None,
    key_shared_prefix: Tensor | None = None,
    value_shared_prefix: Tensor | None = None,
    actual_shared_prefix_len: Sequence[int] | None = None,
    query_rope: Tensor | None = None,
    key_rope: Tensor | None = None,
    key_rope_antiquant_scale: Tensor | None = None,
    num_heads: int = 1,
    scale: float = 1.0,
    pre_tokens: int = 2147483647,
    next_tokens: int = 2147483647,
    input_layout: str = "BSH",
    num_key_value_heads: int = 0,
    sparse_mode: int = 0,
    inner_precise: int = 0,
    block_size: int = 0,
    antiquant_mode: int = 0,
    key_antiquant_mode: int = 0,
    value_antiquant_mode: int = 0,
    softmax_lse_flag: bool = False,
) -> tuple[Tensor, Tensor]:
    """Attention for inference, with grouped heads, windows and a paged cache.

    Each row is `softmax(scale * (query @ key.T + query_rope @ key_rope.T) + pse_shift) @
    value` over the keys that it sees, rounded once. Query heads share the key heads in
    consecutive runs. With `block_table` the keys are in a paged cache, where key `j` of
    sequence `b` is at `j % block_size` in block `block_table[b, j / block_size]`.

    In `sparse_mode` 0 and 1 a query sees the keys of its sequence that `atten_mask` does
    not set. In mode 2 it sees those up to its own place. In mode 3 it does too, but the
    last query lines up with the last key. So it does in mode 4, where it sees those from
    `pre_tokens` before it to `next_tokens` after it. A row that sees none, or is past the
    length of its sequence, is 0, and its `softmax_lse` is infinite. In `TND`, rows after
    the last sequence are zero on the CPU, and an NPU does not write them.

    Args:
        query (T[tokens, num_heads, D] if layout == \"TND\" | [B, num_heads, S, D] if layout
            == \"BNSD\" | [B, S, D] if layout == \"BSH\" | [B, S, num_heads, D]): In `BSH` the
            last axis holds all heads.
        key (T[blocks, *block_heads{0..1}, block_size, key_row] if block_table | [kv_tokens,
            kv_heads, key_row] if key_layout == \"TND\" | [B, kv_heads, KS, key_row] if
            key_layout == \"BNSD\" | [B, KS, key_row] if key_layout == \"BSH\" | [B, KS,
            kv_heads, key_row]): A block of a paged cache is `[block_size, kv_heads * D]` or
            `[kv_heads, block_size, D]`.
        value (T[blocks, *block_heads, block_size, Dv] if block_table | [kv_tokens,
            kv_heads, Dv] if key_layout == \"TND\" | [B, kv_heads, KS, Dv] if key_layout ==
            \"BNSD\" | [B, KS, Dv] if key_layout == \"BSH\" | [B, KS, kv_heads, Dv]): With rope
            parts and heads of 512, pass `key` again, since an NPU reads that in its place.
        pse_shift (T[pse_batch, num_heads, pse_rows, pse_columns]?): A bias of each score,
            for all sequences or for each. It may have rows and columns to spare.
        atten_mask (Mask[*mask_batch{0..2}, mask_rows, mask_columns]?): In modes 2 to 4 it
            is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and
            1 it is `[S, KS]`, `[B, S, KS]` or `[B, 1, S, KS]`, where `B` may be 1 and the
            others larger. For one query, a matrix is `[B, KS]`.
        actual_seq_lengths (size[]?): In `TND`, where the queries of each sequence end.
            Otherwise their number, for each or for all.
        actual_seq_lengths_kv (size[]?): Likewise for the keys. With `block_table` it must
            be given, and is their number in `TND` too.
        dequant_scale1 (tensor?): Not supported: it must keep its default.
        quant_scale1 (tensor?): Not supported: it must keep its default.
        dequant_scale2 (tensor?): Not supported: it must keep its default.
        quant_scale2 (tensor?): Not supported: it must keep its default.
        quant_offset2 (tensor?): Not supported: it must keep its default.
        antiquant_scale (tensor?): Not supported: it must keep its default.
        antiquant_offset (tensor?): Not supported: it must keep its default.
        key_antiquant_scale (tensor?): Not supported: it must keep its default.
        key_antiquant_offset (tensor?): Not supported: it must keep its default.
        value_antiquant_scale (tensor?): Not supported: it must keep its default.
        value_antiquant_offset (tensor?): Not supported: it must keep its default.
        block_table (i32[batch, entries]?): Entries beyond the length of a sequence may be
            anything.
        query_padding_size (tensor?): Not supported: it must keep its default.
        kv_padding_size (tensor?): Not supported: it must keep its default.
        key_shared_prefix (tensor?): Not supported: it must keep its default.
        value_shared_prefix (tensor?): Not supported: it must keep its default.
        actual_shared_prefix_len (size[]?): Not supported: it must keep its default.
        query_rope (T[tokens, num_heads, R] if layout == \"TND\" | [B, num_heads, S, R] if
            layout == \"BNSD\" | [B, S, R] if layout == \"BSH\" | [B, S, num_heads, R]?): More
            columns of `query`, as in multi-head latent attention.
        key_rope (T[blocks, *block_heads, block_size, rope_row] if block_table | [kv_tokens,
            kv_heads, rope_row] if key_layout == \"TND\" | [B, kv_heads, KS, rope_row] if
            key_layout == \"BNSD\" | [B, KS, rope_row] if key_layout == \"BSH\" | [B, KS,
            kv_heads, rope_row]?)
        key_rope_antiquant_scale (tensor?): Not supported: it must keep its default.
        num_heads (int)
        scale (float)
        pre_tokens (int)
        next_tokens (int)
        input_layout (str): `BSH`, `BSND`, `BNSD` or `TND`. A second word is the result's,
            in `BNSD_BSND`, `TND_NTD`, `BSH_NBSD`, `BSND_NBSD` and `BNSD_NBSD`.
        num_key_value_heads (int): `kv_heads`. 0 stands for `num_heads`.
        sparse_mode (int): From 0 to 4.
        inner_precise (int): From 0 to 3. It changes nothing on the CPU. An NPU needs 2 or 3
            if a mask hides a whole row.
        block_size (int)
        antiquant_mode (int): Not supported: it must keep its default.
        key_antiquant_mode (int): Not supported: it must keep its default.
        value_antiquant_mode (int): Not supported: it must keep its default.
        softmax_lse_flag (bool)

    Returns:
        attention_out (T[num_heads, tokens, out_width] if packed and heads_out | [tokens,
            num_heads, out_width] if packed | [num_heads, B, S, out_width] if heads_out |
            [B, num_heads, S, out_width] if input_layout == \"BNSD\" | [B, S, out_row] if
            input_layout == \"BSH\" | [B, S, num_heads, out_width])
        softmax_lse (f32[tokens, num_heads, 1] if packed | [B, num_heads, S, 1]): The
            logarithm of the denominator of each softmax.
    """

def npu_fused_infer_attention_score_v2(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    *,
    query_rope: Tensor | None = None,
    key_rope: Tensor | None = None,
    pse_shift: Tensor | None = None,
    atten_mask: Tensor | None = None,
    actual_seq_qlen: Sequence[int] | None = None,
    actual_seq_kvlen: Sequence[int] | None = None,
    block_table: Tensor | None = None,
    dequant_scale_query: Tensor | None = None,
    dequant_scale_key: Tensor | None = None,
    dequant_offset_key: Tensor | None = None,
    dequant_scale_value: Tensor | None = None,
    dequant_offset_value: Tensor | None = None,
    dequant_scale_key_rope: Tensor | None = None,
    quant_scale_out: Tensor | None = None,
    quant_offset_out: Tensor | None = None,
    quant_scale_p: Tensor | None = None,
    learnable_sink: Tensor | None = None,
    num_query_heads: int = 1,
    num_key_value_heads: int = 0,
    softmax_scale: float = 1.0,
    pre_tokens: int = 2147483647,
    next_tokens: int = 2147483647,
    input_layout: str = "BSH",
    sparse_mode: int = 0,
    block_size: int = 0,
    query_quant_mode: int = 0,
    key_quant_mode: int = 0,
    value_quant_mode: int = 0,
    inner_precise: int = 0,
    return_softmax_lse: bool = False,
    query_dtype: int | None = None,
    key_dtype: int | None = None,
    value_dtype: int | None = None,
    query_rope_dtype: int | None = None,
    key_rope_dtype: int | None = None,
    key_shared_prefix_dtype: int | None = None,
    value_shared_prefix_dtype: int | None = None,
    dequant_scale_query_dtype: int | None = None,
    dequant_scale_key_dtype: int | None = None,
    dequant_scale_value_dtype: int | None = None,
    dequant_scale_key_rope_dtype: int | None = None,
    out_dtype: int | None = None,
) -> tuple[Tensor, Tensor]:
    """`npu_fused_infer_attention_score` with attention sinks, and other names for some
    arguments.

    A sink is one more score in each row of its head. It counts in the denominator, but has
    no value.

    Args:
        query (T[tokens, num_query_heads, D] if layout == \"TND\" | [B, num_query_heads, S, D]
            if layout == \"BNSD\" | [B, S, D] if layout == \"BSH\" | [B, S, num_query_heads,
            D]): In `BSH` the last axis holds all heads.
        key (T[blocks, *block_heads{0..1}, block_size, key_row] if block_table | [kv_tokens,
            kv_heads, key_row] if key_layout == \"TND\" | [B, kv_heads, KS, key_row] if
            key_layout == \"BNSD\" | [B, KS, key_row] if key_layout == \"BSH\" | [B, KS,
            kv_heads, key_row]): A block of a paged cache is `[block_size, kv_heads * D]` or
            `[kv_heads, block_size, D]`.
        value (T[blocks, *block_heads, block_size, Dv] if block_table | [kv_tokens,
            kv_heads, Dv] if key_layout == \"TND\" | [B, kv_heads, KS, Dv] if key_layout ==
            \"BNSD\" | [B, KS, Dv] if key_layout == \"BSH\" | [B, KS, kv_heads, Dv]): With rope
            parts and heads of 512, pass `key` again, since an NPU reads that in its place.
        query_rope (T[tokens, num_query_heads, R] if layout == \"TND\" | [B, num_query_heads,
            S, R] if layout == \"BNSD\" | [B, S, R] if layout == \"BSH\" | [B, S,
            num_query_heads, R]?): More columns of `query`, as in multi-head latent
            attention.
        key_rope (T[blocks, *block_heads, block_size, rope_row] if block_table | [kv_tokens,
            kv_heads, rope_row] if key_layout == \"TND\" | [B, kv_heads, KS, rope_row] if
            key_layout == \"BNSD\" | [B, KS, rope_row] if key_layout == \"BSH\" | [B, KS,
            kv_heads, rope_row]?)
        pse_shift (T[pse_batch, num_query_heads, pse_rows, pse_columns]?): A bias of each
            score, for all sequences or for each. It may have rows and columns to spare.
        atten_mask (Mask[*mask_batch{0..2}, mask_rows, mask_columns]?): In modes 2 to 4 it
            is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and
            1 it is `[S, KS]`, `[B, S, KS]` or `[B, 1, S, KS]`, where `B` may be 1 and the
            others larger. For one query, a matrix is `[B, KS]`.
        actual_seq_qlen (size[]?): In `TND`, where the queries of each sequence end.
            Otherwise their number, for each or for all.
        actual_seq_kvlen (size[]?): Likewise for the keys. With `block_table` it must be
            given, and is their number in `TND` too.
        block_table (i32[batch, entries]?): Entries beyond the length of a sequence may be
            anything.
        dequant_scale_query (tensor?): Not supported: it must keep its default.
        dequant_scale_key (tensor?): Not supported: it must keep its default.
        dequant_offset_key (tensor?): Not supported: it must keep its default.
        dequant_scale_value (tensor?): Not supported: it must keep its default.
        dequant_offset_value (tensor?): Not supported: it must keep its default.
        dequant_scale_key_rope (tensor?): Not supported: it must keep its default.
        quant_scale_out (tensor?): Not supported: it must keep its default.
        quant_offset_out (tensor?): Not supported: it must keep its default.
        quant_scale_p (tensor?): Not supported: it must keep its default.
        learnable_sink (Sink[num_query_heads]?)
        num_query_heads (int)
        num_key_value_heads (int): `kv_heads`. 0 stands for `num_query_heads`.
        softmax_scale (float)
        pre_tokens (int)
        next_tokens (int)
        input_layout (str): `BSH`, `BSND`, `BNSD` or `TND`. A second word is the result's,
            in `BNSD_BSND`, `TND_NTD`, `BSH_NBSD`, `BSND_NBSD` and `BNSD_NBSD`.
        sparse_mode (int): From 0 to 4.
        block_size (int)
        query_quant_mode (int): Not supported: it must keep its default.
        key_quant_mode (int): Not supported: it must keep its default.
        value_quant_mode (int): Not supported: it must keep its default.
        inner_precise (int): From 0 to 3. It changes nothing on the CPU. An NPU needs 2 or 3
            if a mask hides a whole row.
        return_softmax_lse (bool)
        query_dtype (int?): Not supported: it must keep its default.
        key_dtype (int?): Not supported: it must keep its default.
        value_dtype (int?): Not supported: it must keep its default.
        query_rope_dtype (int?): Not supported: it must keep its default.
        key_rope_dtype (int?): Not supported: it must keep its default.
        key_shared_prefix_dtype (int?): Not supported: it must keep its default.
        value_shared_prefix_dtype (int?): Not supported: it must keep its default.
        dequant_scale_query_dtype (int?): Not supported: it must keep its default.
        dequant_scale_key_dtype (int?): Not supported: it must keep its default.
        dequant_scale_value_dtype (int?): Not supported: it must keep its default.
        dequant_scale_key_rope_dtype (int?): Not supported: it must keep its default.
        out_dtype (int?): Not supported: it must keep its default.

    Returns:
        attention_out (T[num_query_heads, tokens, out_width] if packed and heads_out |
            [tokens, num_query_heads, out_width] if packed | [num_query_heads, B, S,
            out_width] if heads_out | [B, num_query_heads, S, out_width] if input_layout ==
            \"BNSD\" | [B, S, out_row] if input_layout == \"BSH\" | [B, S, num_query_heads,
            out_width])
        softmax_lse (f32[tokens, num_query_heads, 1] if packed | [B, num_query_heads, S,
            1]): The logarithm of the denominator of each softmax.
    """

def npu_fusion_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    head_num: int,
    input_layout: str,
    pse: Tensor | None = None,
    padding_mask: Tensor | None = None,
    atten_mask: Tensor | None = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = 2147483647,
    next_tockens: int = 2147483647,
    inner_precise: int = 0,
    prefix: Sequence[int] | None = None,
    actual_seq_qlen: Sequence[int] | None = None,
    actual_seq_kvlen: Sequence[int] | None = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
    softmax_layout: str = "",
    sink: Tensor | None = None,
    dropout_mask: Tensor | None = None,
    seed: int = 0,
    offset: int = 0,
) -> tuple[Tensor, Tensor, Tensor, Tensor, int, int, int]:
    """Attention for training, with grouped heads and windows.

    Each row is `dropout(softmax(scale * (query @ key.T + pse))) @ value` over the keys that
    it sees, rounded once. Query heads share the key heads in consecutive runs.

    Without `atten_mask` a query sees all keys of its sequence, whatever the `sparse_mode`.
    In modes 0 and 1 it sees those that the mask does not set. In mode 2 it sees those up to
    its own place. In mode 3 it does too, but the last query lines up with the last key. So
    it does in mode 4, where it sees those from `pre_tockens` before it to `next_tockens`
    after it. A row that sees none is 0, with the least finite `softmax_max` and the
    greatest `softmax_sum`. In `TND`, rows after the last sequence are zero on the CPU.

    Args:
        query (T[tokens, head_num, D] if packed | [B, head_num, S, D] if input_layout ==
            \"BNSD\" | [B, S, D] if input_layout == \"BSH\" | [S, B, D] if input_layout == \"SBH\"
            | [B, S, head_num, D]): In `BSH` and `SBH` the last axis holds all heads.
        key (T[kv_tokens, N, Dk] if packed | [B, N, KS, Dk] if input_layout == \"BNSD\" | [B,
            KS, Dk] if input_layout == \"BSH\" | [KS, B, Dk] if input_layout == \"SBH\" | [B,
            KS, N, Dk])
        value (T[kv_tokens, N, Dv] if packed | [B, N, KS, Dv] if input_layout == \"BNSD\" |
            [B, KS, Dv] if input_layout == \"BSH\" | [KS, B, Dv] if input_layout == \"SBH\" |
            [B, KS, N, Dv])
        head_num (int)
        input_layout (str): `BSH`, `SBH`, `BSND`, `BNSD` or `TND`.
        pse (T[pse_batch, head_num, pse_rows, KS]?): A bias of each product, for all
            sequences or for each, and for all queries or for each. It has no gradient.
        padding_mask (tensor?): Not supported: it must keep its default.
        atten_mask (Mask[*mask_heads{0..2}, mask_rows, mask_columns]?): In modes 2 to 4 it
            is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and
            1 it is `[S, KS]`, `[1, 1, S, KS]`, `[B, 1, S, KS]` or `[B, head_num, S, KS]`,
            and in `TND` a matrix for the longest sequences.
        scale (float)
        keep_prob (float): The probability that dropout keeps a weight. Below 1 it needs
            `dropout_mask`, or `seed` and `offset`.
        pre_tockens (int)
        next_tockens (int)
        inner_precise (int): It changes nothing on the CPU. An NPU needs 2 if a mask hides a
            whole row.
        prefix (int[]?): Not supported: it must keep its default.
        actual_seq_qlen (int[]?): For `TND`: where the queries of each sequence end. Zeros
            may follow the last.
        actual_seq_kvlen (int[]?): Likewise for the keys.
        sparse_mode (int): From 0 to 4.
        gen_mask_parallel (bool): It changes nothing, since no mask is drawn ahead.
        sync (bool): Likewise.
        softmax_layout (str): In the layout `TND`, the statistics lie as one `[head_num, S,
            8]` after another, whatever their shape says. With `TND` here they lie as it
            says.
        sink (tensor?): Not supported: it must keep its default.
        dropout_mask (u8[mask_bytes]?): A bit for each of `[head_num, S, KS]` of one
            sequence after another, from the lowest bit of each byte. A weight is kept if it
            is 1.
        seed (int): Without `dropout_mask`, what is kept depends on it and `offset` alone,
            so change one of them in each call. A 950 draws other weights than the host and
            the emulator, and an A2 or an A3 draws none.
        offset (int)

    Returns:
        attention_out (T[tokens, head_num, out_width] if packed | [B, head_num, S,
            out_width] if input_layout == \"BNSD\" | [B, S, out_row] if input_layout == \"BSH\"
            | [S, B, out_row] if input_layout == \"SBH\" | [B, S, head_num, out_width])
        softmax_max (f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]): The greatest
            score of each row, eight times.
        softmax_sum (f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]): The sum of
            `exp(score - softmax_max)` over each row, eight times.
        softmax_out (T[0]): A placeholder.
        used_seed (int)
        used_offset (int)
        numels (int): The number of scores.
    """

def npu_fusion_attention_grad(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    dy: Tensor,
    head_num: int,
    input_layout: str,
    *,
    pse: Tensor | None = None,
    padding_mask: Tensor | None = None,
    atten_mask: Tensor | None = None,
    softmax_max: Tensor | None = None,
    softmax_sum: Tensor | None = None,
    softmax_in: Tensor | None = None,
    attention_in: Tensor | None = None,
    scale_value: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = 2147483647,
    next_tockens: int = 2147483647,
    inner_precise: int = 0,
    seed: int = 0,
    offset: int = 0,
    numels: int = 0,
    prefix: Sequence[int] | None = None,
    actual_seq_qlen: Sequence[int] | None = None,
    actual_seq_kvlen: Sequence[int] | None = None,
    sparse_mode: int = 0,
    gen_mask_parallel: bool = True,
    sync: bool = False,
    softmax_layout: str = "",
    sink: Tensor | None = None,
    dropout_mask: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor | None, Tensor]:
    """The gradients of `npu_fusion_attention`.

    The weights are computed again, as `exp(score - softmax_max) / softmax_sum`. The
    statistics and `attention_in` may be those of more keys than this call has, as in ring
    attention. `dq` is then the term of these keys.

    torch_npu has no `dropout_mask` here, and always draws the mask again from `seed` and
    `offset`.

    Args:
        query (T[tokens, head_num, D] if packed | [B, head_num, S, D] if input_layout ==
            \"BNSD\" | [B, S, D] if input_layout == \"BSH\" | [S, B, D] if input_layout == \"SBH\"
            | [B, S, head_num, D]): In `BSH` and `SBH` the last axis holds all heads.
        key (T[kv_tokens, N, Dk] if packed | [B, N, KS, Dk] if input_layout == \"BNSD\" | [B,
            KS, Dk] if input_layout == \"BSH\" | [KS, B, Dk] if input_layout == \"SBH\" | [B,
            KS, N, Dk])
        value (T[kv_tokens, N, Dv] if packed | [B, N, KS, Dv] if input_layout == \"BNSD\" |
            [B, KS, Dv] if input_layout == \"BSH\" | [KS, B, Dv] if input_layout == \"SBH\" |
            [B, KS, N, Dv])
        dy (T[tokens, head_num, out_width] if packed | [B, head_num, S, out_width] if
            input_layout == \"BNSD\" | [B, S, out_row] if input_layout == \"BSH\" | [S, B,
            out_row] if input_layout == \"SBH\" | [B, S, head_num, out_width])
        head_num (int)
        input_layout (str): `BSH`, `SBH`, `BSND`, `BNSD` or `TND`.
        pse (T[pse_batch, head_num, pse_rows, KS]?): A bias of each product, for all
            sequences or for each, and for all queries or for each. It has no gradient.
        padding_mask (tensor?): Not supported: it must keep its default.
        atten_mask (Mask[*mask_heads{0..2}, mask_rows, mask_columns]?): In modes 2 to 4 it
            is set above the diagonal and nowhere else, whatever the lengths. In modes 0 and
            1 it is `[S, KS]`, `[1, 1, S, KS]`, `[B, 1, S, KS]` or `[B, head_num, S, KS]`,
            and in `TND` a matrix for the longest sequences.
        softmax_max (f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]?)
        softmax_sum (f32[tokens, head_num, 8] if packed | [B, head_num, S, 8]?)
        softmax_in (T[0]?): The forward's placeholder.
        attention_in (T[tokens, head_num, out_width] if packed | [B, head_num, S, out_width]
            if input_layout == \"BNSD\" | [B, S, out_row] if input_layout == \"BSH\" | [S, B,
            out_row] if input_layout == \"SBH\" | [B, S, head_num, out_width]?): The result of
            the forward.
        scale_value (float)
        keep_prob (float): The probability that dropout keeps a weight. Below 1 it needs
            `dropout_mask`, or `seed` and `offset`.
        pre_tockens (int)
        next_tockens (int)
        inner_precise (int): It changes nothing on the CPU. An NPU needs 2 if a mask hides a
            whole row.
        seed (int): Without `dropout_mask`, what is kept depends on it and `offset` alone,
            so change one of them in each call. A 950 draws other weights than the host and
            the emulator, and an A2 or an A3 draws none.
        offset (int)
        numels (int): It is not read.
        prefix (int[]?): Not supported: it must keep its default.
        actual_seq_qlen (int[]?): For `TND`: where the queries of each sequence end. Zeros
            may follow the last.
        actual_seq_kvlen (int[]?): Likewise for the keys.
        sparse_mode (int): From 0 to 4.
        gen_mask_parallel (bool): It changes nothing, since no mask is drawn ahead.
        sync (bool): Likewise.
        softmax_layout (str): In the layout `TND`, the statistics lie as one `[head_num, S,
            8]` after another, whatever their shape says. With `TND` here they lie as it
            says.
        sink (tensor?): Not supported: it must keep its default.
        dropout_mask (u8[mask_bytes]?): A bit for each of `[head_num, S, KS]` of one
            sequence after another, from the lowest bit of each byte. A weight is kept if it
            is 1.

    Returns:
        dq (T[tokens, head_num, D] if packed | [B, head_num, S, D] if input_layout == \"BNSD\"
            | [B, S, D] if input_layout == \"BSH\" | [S, B, D] if input_layout == \"SBH\" | [B,
            S, head_num, D])
        dk (T[kv_tokens, N, Dk] if packed | [B, N, KS, Dk] if input_layout == \"BNSD\" | [B,
            KS, Dk] if input_layout == \"BSH\" | [KS, B, Dk] if input_layout == \"SBH\" | [B,
            KS, N, Dk])
        dv (T[kv_tokens, N, Dv] if packed | [B, N, KS, Dv] if input_layout == \"BNSD\" | [B,
            KS, Dv] if input_layout == \"BSH\" | [KS, B, Dv] if input_layout == \"SBH\" | [B,
            KS, N, Dv])
        dpse (T[pse_batch, head_num, pse_rows, KS]): A placeholder, since no NPU computes
            it. It is zero on the CPU.
        dsink (f32[0]): A placeholder.
    """

@overload
def npu_grouped_matmul(
    x: Sequence[Tensor],
    weight: Sequence[Tensor],
    *,
    bias: Sequence[Tensor] | None = None,
    scale: Sequence[Tensor] | None = None,
    offset: Sequence[Tensor] | None = None,
    antiquant_scale: Sequence[Tensor] | None = None,
    antiquant_offset: Sequence[Tensor] | None = None,
    per_token_scale: Sequence[Tensor] | None = None,
    group_list: Tensor | None = None,
    activation_input: Sequence[Tensor] | None = None,
    activation_quant_scale: Sequence[Tensor] | None = None,
    activation_quant_offset: Sequence[Tensor] | None = None,
    split_item: int | None = 0,
    group_type: int | None = None,
    group_list_type: int | None = 0,
    act_type: int | None = 0,
    tuning_config: Sequence[int] | None = None,
    output_dtype: torch.dtype | int | None = None,
    x_dtype: torch.dtype | int | None = None,
    weight_dtype: torch.dtype | int | None = None,
    scale_dtype: torch.dtype | int | None = None,
    per_token_scale_dtype: torch.dtype | int | None = None,
) -> list[Tensor]:
    """A matrix product for each group, such as the tokens of each expert, rounded once.

    With `group_type` 0 the groups are consecutive rows: `y[rows] = x[rows] @ weight[e] +
    bias[e]`. Either `group_list` cuts one `x`, or `x` has a tensor for each group. Rows
    after the last group are zero on the CPU, and an NPU does not write them.

    With `group_type` 2 `group_list` cuts the shared axis, as for the gradient of a weight:
    `y[e] = x[:, part] @ weight[part]`. With -1 the products are independent: `y[i] = x[i] @
    weight[i] + bias[i]`.

    | `x` | `weight` | The product | |---|---|---| | A float | The same | As above | | i8 |
    i8 | `(x @ weight + bias) * scale * per_token_scale`, summed in i32. With no `scale`,
    the result is i32 | | A float | i8, or int4 from `npu_convert_weight_to_int4pack` | `x @
    ((weight + antiquant_offset) * antiquant_scale) + bias` |

    Args:
        x (T[*rows[i]{1..5}, K[i]] for i in inputs)
        weight (W[E, K[0], C[i]] if stacked | [K[min(i, inputs - 1)], C[i]] for i in
            weights): With `group_type` 0, a lone tensor holds the weights of all groups. An
            i32 holds eight columns.
        bias (B[E, N] if stacked | [pack * C[i]] for i in weights?)
        scale (S[E, N] if stacked | [C[i]] for i in weights?)
        offset (tensor[]?): Not supported: it must keep its default.
        antiquant_scale (A[E, *G{0..1}, N] if stacked | [*G{0..1}, pack * C[i]] for i in
            weights?): With the axis `G`, the rows of a weight form that many equal groups,
            each with its own scales.
        antiquant_offset (A[E, *G, N] if stacked | [*G, pack * C[i]] for i in weights?)
        per_token_scale (f32[M] for i in inputs?)
        group_list (i64[E] if stacked | [parts] if by_depth | [weights]?)
        activation_input (tensor[]?): Not supported: it must keep its default.
        activation_quant_scale (tensor[]?): Not supported: it must keep its default.
        activation_quant_offset (tensor[]?): Not supported: it must keep its default.
        split_item (int?): 0 or 1 with `group_type` -1, and otherwise 2 or 3.
        group_type (int?): Must be given: -1, 0 or 2.
        group_list_type (int?): 0 if `group_list` has the end of each group, 1 if it has the
            size.
        act_type (int?)
        tuning_config (int[]?): A hint for the NPU. It changes no result.
        output_dtype (dtype?): If given, that of `x`. For i8 it must be given: f16, bf16,
            f32 or i32.
        x_dtype (dtype?): Not supported: it must keep its default.
        weight_dtype (dtype?): Not supported: it must keep its default.
        scale_dtype (dtype?): Not supported: it must keep its default.
        per_token_scale_dtype (dtype?): Not supported: it must keep its default.

    Returns:
        y (O[M, N] if by_rows | [parts, M, N] if by_depth | [*rows[i], C[i]] for i in (if
            separate then inputs else 1))
    """

@overload
def npu_grouped_matmul(
    x: Sequence[Tensor],
    weight: Sequence[Tensor],
    *,
    bias: Sequence[Tensor] | None = None,
    scale: Sequence[Tensor] | None = None,
    offset: Sequence[Tensor] | None = None,
    antiquant_scale: Sequence[Tensor] | None = None,
    antiquant_offset: Sequence[Tensor] | None = None,
    per_token_scale: Sequence[Tensor] | None = None,
    group_list: Sequence[int] | None = None,
    activation_input: Sequence[Tensor] | None = None,
    activation_quant_scale: Sequence[Tensor] | None = None,
    activation_quant_offset: Sequence[Tensor] | None = None,
    split_item: int | None = 0,
    group_type: int | None = None,
    group_list_type: int | None = 0,
    act_type: int | None = 0,
    output_dtype: torch.dtype | int | None = None,
) -> list[Tensor]:
    """`npu_grouped_matmul` with the ends of the groups on the host, and a matrix in `weight`
    for each group.

    `x` has a tensor for each group too, or is one that `group_list` cuts. With `split_item`
    0 or 1 each group gets its own result, and with 2 or 3 they are joined. An i8 `weight`
    stands for `(weight + antiquant_offset) * antiquant_scale`.

    Args:
        x (T[*rows[i]{1..5}, K[i]] for i in inputs)
        weight (W[K[min(i, inputs - 1)], N[i]] for i in weights)
        bias (B[N[i]] for i in weights?)
        scale (tensor[]?): Not supported: it must keep its default.
        offset (tensor[]?): Not supported: it must keep its default.
        antiquant_scale (A[N[i]] for i in weights?)
        antiquant_offset (A[N[i]] for i in weights?)
        per_token_scale (tensor[]?): Not supported: it must keep its default.
        group_list (int[]?)
        activation_input (tensor[]?): Not supported: it must keep its default.
        activation_quant_scale (tensor[]?): Not supported: it must keep its default.
        activation_quant_offset (tensor[]?): Not supported: it must keep its default.
        split_item (int?)
        group_type (int?): If given, -1 or 0. The lengths of the lists decide.
        group_list_type (int?)
        act_type (int?)
        output_dtype (dtype?): If given, that of `x`.

    Returns:
        y (T[M, N[0]] if joined | [span(ends, i), N[i]] if cuts | [*rows[i], N[i]] for i in
            (if joined then 1 else weights))
    """

def npu_interleave_rope(
    x: Tensor,
    cos: Tensor,
    sin: Tensor,
) -> Tensor:
    """DeepSeek's rotary position embedding. It moves the even elements of the last axis ahead
    of the odd ones, and applies `npu_rotary_mul` in the mode `half`. The result stays in
    that order.

    Args:
        x (T[*rows{3}, D]): `[B, N, S, D]`.
        cos (T[*table{3} to rows, D])
        sin (T[*table, D])

    Returns:
        out (T[*rows, D])
    """

def npu_kv_rmsnorm_rope_cache(
    kv: Tensor,
    gamma: Tensor,
    cos: Tensor,
    sin: Tensor,
    index: Tensor,
    k_cache: Tensor,
    ckv_cache: Tensor,
    *,
    k_rope_scale: Tensor | None = None,
    c_kv_scale: Tensor | None = None,
    k_rope_offset: Tensor | None = None,
    c_kv_offset: Tensor | None = None,
    v: Tensor | None = None,
    epsilon: float = 1e-5,
    cache_mode: str = "Norm",
    is_output_kv: bool = False,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Writes the new tokens of multi-head latent attention into its two paged caches, in
    place.

    The first `C` elements of a token get `npu_rms_norm` and go to `ckv_cache`. The other
    `R` get `npu_interleave_rope` and go to `k_cache`. Slot `s` is row `s % block_size` of
    block `s / block_size`, and a token whose slot is -1 is skipped. Where two slots are the
    same, the later wins on the CPU.

    Args:
        kv (T[B, 1, S, width]): `width` is `C + R`.
        gamma (T[C])
        cos (T[B, 1, steps, R]): `steps` is `S` or 1.
        sin (T[B, 1, steps, R])
        index (i64[tokens]): The slot of each of the `B * S` tokens.
        k_cache (mut T[blocks, block_size, 1, R])
        ckv_cache (mut T[blocks, block_size, 1, C])
        k_rope_scale (tensor?): Not supported: it must keep its default.
        c_kv_scale (tensor?): Not supported: it must keep its default.
        k_rope_offset (tensor?): Not supported: it must keep its default.
        c_kv_offset (tensor?): Not supported: it must keep its default.
        v (tensor?): Not supported: it must keep its default.
        epsilon (float)
        cache_mode (str): Must be `PA`, or its synonym `PA_BNSD`.
        is_output_kv (bool): Without it, `k_rope` and `c_kv` are zero on the CPU, and an NPU
            does not write them.

    Returns:
        k_cache (mut T[blocks, block_size, 1, R])
        ckv_cache (mut T[blocks, block_size, 1, C])
        k_rope (T[B, 1, S, R]): What goes to `k_cache`.
        c_kv (T[B, 1, S, C]): What goes to `ckv_cache`.
    """

def npu_mhc_post(
    x: Tensor,
    h_res: Tensor | None,
    h_out: Tensor,
    h_post: Tensor,
) -> Tensor:
    """Mixes the streams of a hyper-connection, and adds its sublayer's output to each.

    `y[j] = sum over i of h_res[i, j] * x[i], plus h_post[j] * h_out`. A row of `h_res` is a
    source stream and a column a destination, so this is the transpose of `h_res @ x`.

    Args:
        x (T[*tokens{1..2}, N, C])
        h_res (f32[*tokens, N, N] | [*tokens, N * N]?): Square or flat. None stands for the
            identity.
        h_out (T[*tokens, C])
        h_post (f32[*tokens, N])

    Returns:
        y (T[*tokens, N, C])
    """

def npu_mhc_post_backward(
    grad_y: Tensor,
    x: Tensor,
    h_res: Tensor | None,
    h_out: Tensor,
    h_post: Tensor,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The gradients of `npu_mhc_post`.

    Args:
        grad_y (T[*tokens{1..2}, N, C])
        x (T[*tokens, N, C])
        h_res (f32[*tokens, N, N] | [*tokens, N * N]?)
        h_out (T[*tokens, C])
        h_post (f32[*tokens, N])

    Returns:
        grad_x (T[*tokens, N, C])
        grad_h_res (f32[*tokens, N, N]): Square, whatever `h_res` is.
        grad_h_out (T[*tokens, C])
        grad_h_post (f32[*tokens, N])
    """

def npu_mhc_pre_clamp_sinkhorn(
    x: Tensor,
    phi: Tensor,
    alpha: Tensor,
    bias: Tensor,
    hc_mult: int = 4,
    num_iters: int = 20,
    hc_eps: float = 1e-6,
    norm_eps: float = 1e-6,
    out_flag: bool = True,
    clamp_min: float = 0.0,
    clamp_max: float = 0.0,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
    """`npu_mhc_pre_sinkhorn`, with the residual logits clamped before the Sinkhorn iteration.

    Bounds of 0 and 0 turn clamping off. No CANN release is known to have this operator, so
    on an NPU it is composed, unless a custom operator package supplies it.

    Args:
        x (T[*tokens{1..2}, N, C])
        phi (f32[K, N * C])
        alpha (f32[3])
        bias (f32[K])
        hc_mult (int): The number of streams, `N`.
        num_iters (int)
        hc_eps (float)
        norm_eps (float)
        out_flag (bool): Whether to save what the backward needs.
        clamp_min (float)
        clamp_max (float)

    Returns:
        h_in (T[*tokens, C])
        h_post (f32[*tokens, N])
        h_res (f32[*tokens, N * N]): The mixing matrix, row by row.
        h_pre (f32[*tokens, N]): The weights of `h_in`.
        hc_before_norm (f32[*tokens, K]): `phi @ v`.
        inv_rms (f32[*tokens, 1]): `r`.
        sum_out (f32[steps, *tokens, N]): The row or column sums of each Sinkhorn step.
        norm_out (f32[steps, *tokens, N, N]): The matrix after each step.
        h_res_logits (f32[steps, *tokens, N, N]): Its first slice is the logits before
            clamping. The others are zero on the CPU.
    """

def npu_mhc_pre_clamp_sinkhorn_backward(
    grad_h_in: Tensor,
    grad_h_post: Tensor,
    grad_h_res: Tensor,
    x: Tensor,
    phi: Tensor,
    alpha: Tensor,
    bias: Tensor,
    h_pre: Tensor,
    hc_before_norm: Tensor,
    inv_rms: Tensor,
    sum_out: Tensor,
    norm_out: Tensor,
    h_res_logits: Tensor,
    hc_eps: float = 1e-6,
    clamp_min: float = 0.0,
    clamp_max: float = 0.0,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The gradients of `npu_mhc_pre_clamp_sinkhorn`, from what it saved with `out_flag`.

    A logit on a bound keeps its gradient.

    Args:
        grad_h_in (T[*tokens{1..2}, C])
        grad_h_post (f32[*tokens, N])
        grad_h_res (f32[*tokens, N, N] | [*tokens, N * N])
        x (T[*tokens, N, C])
        phi (f32[K, N * C])
        alpha (f32[3])
        bias (f32[K])
        h_pre (f32[*tokens, N])
        hc_before_norm (f32[*tokens, K])
        inv_rms (f32[*tokens, 1])
        sum_out (f32[steps, *tokens, N])
        norm_out (f32[steps, *tokens, N, N]): Its odd slices are not read.
        h_res_logits (f32[steps, *tokens, N, N]): Only its first slice is read.
        hc_eps (float)
        clamp_min (float)
        clamp_max (float)

    Returns:
        grad_x (T[*tokens, N, C])
        grad_phi (f32[K, N * C])
        grad_alpha (f32[3])
        grad_bias (f32[K])
    """

def npu_mhc_pre_sinkhorn(
    x: Tensor,
    phi: Tensor,
    alpha: Tensor,
    bias: Tensor,
    hc_mult: int = 4,
    num_iters: int = 20,
    hc_eps: float = 1e-6,
    norm_eps: float = 1e-6,
    out_flag: bool = True,
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor]:
    """The gates of a manifold-constrained hyper-connection, and the mixed input of its
    sublayer.

    For each token, with `v` its `N` streams in one row, `r = 1 / sqrt(mean(v * v) +
    norm_eps)` and `z = alpha * r * (phi @ v) + bias`, where the three of `alpha` span `N`,
    `N` and `N * N` entries. The first `N` give `h_pre = sigmoid(z) + hc_eps`, the next
    `h_post = 2 * sigmoid(z)`, and the rest go through `npu_mhc_sinkhorn` to `h_res`. `h_in`
    is the sum of the streams, weighted by `h_pre`.

    Args:
        x (T[*tokens{1..2}, N, C])
        phi (f32[K, N * C])
        alpha (f32[3])
        bias (f32[K])
        hc_mult (int): The number of streams, `N`.
        num_iters (int)
        hc_eps (float)
        norm_eps (float)
        out_flag (bool): Whether to save what the backward needs.

    Returns:
        h_in (T[*tokens, C])
        h_post (f32[*tokens, N])
        h_res (f32[*tokens, N * N]): The mixing matrix, row by row.
        h_pre (f32[*tokens, N]): The weights of `h_in`.
        hc_before_norm (f32[*tokens, K]): `phi @ v`.
        inv_rms (f32[*tokens, 1]): `r`.
        sum_out (f32[steps, *tokens, N]): The row or column sums of each Sinkhorn step.
        norm_out (f32[steps, *tokens, N, N]): The matrix after each step.
    """

def npu_mhc_pre_sinkhorn_backward(
    grad_h_in: Tensor,
    grad_h_post: Tensor,
    grad_h_res: Tensor,
    x: Tensor,
    phi: Tensor,
    alpha: Tensor,
    bias: Tensor,
    h_pre: Tensor,
    hc_before_norm: Tensor,
    inv_rms: Tensor,
    sum_out: Tensor,
    norm_out: Tensor,
    hc_eps: float = 1e-6,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The gradients of `npu_mhc_pre_sinkhorn`, from what it saved with `out_flag`.

    They are exact on the CPU. A chip's are approximate, and drift as the logits grow well
    beyond 1.

    Args:
        grad_h_in (T[*tokens{1..2}, C])
        grad_h_post (f32[*tokens, N])
        grad_h_res (f32[*tokens, N, N] | [*tokens, N * N])
        x (T[*tokens, N, C])
        phi (f32[K, N * C])
        alpha (f32[3])
        bias (f32[K])
        h_pre (f32[*tokens, N])
        hc_before_norm (f32[*tokens, K])
        inv_rms (f32[*tokens, 1])
        sum_out (f32[steps, *tokens, N])
        norm_out (f32[steps, *tokens, N, N]): Its odd slices are not read.
        hc_eps (float)

    Returns:
        grad_x (T[*tokens, N, C])
        grad_phi (f32[K, N * C])
        grad_alpha (f32[3])
        grad_bias (f32[K])
    """

def npu_mhc_sinkhorn(
    x: Tensor,
    *,
    eps: float = 1e-6,
    num_iters: int = 20,
    out_flag: int = 0,
) -> tuple[Tensor, Tensor | None, Tensor | None]:
    """Makes each square matrix nearly doubly stochastic.

    It takes the softmax of each row and adds `eps`. Then it divides columns and rows in
    turn by their sum plus `eps`, `2 * num_iters - 1` times, ending on the columns.

    Args:
        x (f32[*tokens{1..2}, N, N])
        eps (float)
        num_iters (size)
        out_flag (int): 1 saves what the backward needs, which takes `N` up to 8.

    Returns:
        y (f32[*tokens, N, N])
        norm_out (f32[saved_rows * N * 8]): For the backward on the same device. Its layout
            is that device's own.
        sum_out (f32[saved_rows * 8]): Likewise.
    """

def npu_mhc_sinkhorn_backward(
    grad_y: Tensor,
    norm: Tensor,
    sum: Tensor,
) -> Tensor:
    """The gradient of `npu_mhc_sinkhorn`, from what it saved on the same device with
    `out_flag` 1.

    Args:
        grad_y (f32[*tokens{1..2}, N, N])
        norm (f32[saved * N])
        sum (f32[saved])

    Returns:
        grad_x (f32[*tokens, N, N])
    """

def npu_moe_finalize_routing(
    expanded_permuted_rows: Tensor,
    skip1: Tensor | None,
    skip2: Tensor | None,
    bias: Tensor | None,
    scales: Tensor | None,
    expanded_src_to_dst_row: Tensor,
    export_for_source_row: Tensor | None,
    drop_pad_mode: int | None = 0,
    k: int | None = 1,
) -> Tensor:
    """Gives each token the weighted sum of its experts' rows, rounded once: `out[t] = skip1[t]
    + skip2[t] + Σ scales[t, k] * (rows[index] + bias[expert[t, k]])`.

    With `drop_pad_mode` 2 the index is entry `t * K + k` of `expanded_src_to_dst_row`, as
    `npu_moe_init_routing_v2` gives it. With 0 it is entry `k * M + t`.

    Args:
        expanded_permuted_rows (T[R, H])
        skip1 (T[M, H]?)
        skip2 (T[M, H]?)
        bias (T[E, H]?)
        scales (S[weighted, choices]?)
        expanded_src_to_dst_row (i32[N])
        export_for_source_row (i32[M, K]?): The expert of each choice. Only `bias` needs it.
        drop_pad_mode (int?)
        k (int?): `K`, if there are no `scales`.

    Returns:
        out (T[M, H])
    """

def npu_moe_gating_top_k(
    x: Tensor,
    k: int,
    *,
    bias: Tensor | None = None,
    input_ids: Tensor | None = None,
    tid2eid: Tensor | None = None,
    k_group: int = 1,
    group_count: int = 1,
    group_select_mode: int = 0,
    renorm: int = 0,
    norm_type: int = 0,
    out_flag: bool = False,
    routed_scaling_factor: float = 1.0,
    eps: float = 1e-20,
) -> tuple[Tensor, Tensor, Tensor]:
    """Chooses `k` experts for each token, and weighs them.

    `p` is the softmax or the sigmoid of `x`, and experts are ranked by `p + bias`. They
    form `group_count` groups, of which only the best `k_group` compete. Of equals, the
    first wins. The weights are the chosen `p`, without the bias, divided by their sum plus
    `eps` unless they are a softmax with `renorm` 0, and then multiplied by
    `routed_scaling_factor`.

    Args:
        x (T[M, E]): The router's logits.
        k (int)
        bias (T[E]?)
        input_ids (tensor?): Not supported: it must keep its default.
        tid2eid (tensor?): Not supported: it must keep its default.
        k_group (int)
        group_count (int)
        group_select_mode (int): A group is ranked by its best expert if 0, and by the sum
            of its best two if 1.
        renorm (int)
        norm_type (int): 0 for softmax, 1 for sigmoid.
        out_flag (bool)
        routed_scaling_factor (float)
        eps (float)

    Returns:
        y (T[M, k]): The weights, best expert first.
        expert_idx (i32[M, k])
        norm_out (f32[M, E]): `p`, if `out_flag` is set.
    """

def npu_moe_gating_top_k_backward(
    x_norm: Tensor,
    grad_y: Tensor,
    expertIdx: Tensor,
    *,
    renorm: int = 0,
    norm_type: int = 0,
    routed_scaling_factor: float = 1.0,
    eps: float = 1e-20,
) -> Tensor:
    """The gradient of `npu_moe_gating_top_k` with respect to its logits. The choice of experts
    counts as constant.

    Args:
        x_norm (f32[M, E]): The forward's `norm_out`.
        grad_y (T[M, K])
        expertIdx (i32[M, K])
        renorm (int)
        norm_type (int)
        routed_scaling_factor (float)
        eps (float)

    Returns:
        grad_x (T[M, E])
    """

def npu_moe_gating_top_k_softmax(
    x: Tensor,
    finished: Tensor | None = None,
    k: int = 1,
) -> tuple[Tensor, Tensor, Tensor]:
    """The `k` greatest values of each token's softmax, and their experts. Of equals, the first
    wins. Nothing is renormalised.

    Args:
        x (T[*tokens{1..2}, E]): The router's logits.
        finished ((bool)[*tokens]?): The tokens that go to no expert.
        k (int)

    Returns:
        y (T[*tokens, k])
        expert_idx (i32[*tokens, k]): For a finished token, `E`.
        row_idx (i32[*tokens, k]): For choice `j` of token `t`: `j` times the number of
            tokens, plus `t`.
    """

def npu_moe_init_routing_v2(
    x: Tensor,
    expert_idx: Tensor,
    *,
    scale: Tensor | None = None,
    offset: Tensor | None = None,
    active_num: int = -1,
    expert_capacity: int = -1,
    expert_num: int = -1,
    drop_pad_mode: int = 0,
    expert_tokens_num_type: int = 0,
    expert_tokens_num_flag: bool = False,
    quant_mode: int = -1,
    active_expert_range: Sequence[int] = [],
    row_idx_type: int = 0,
    x_dtype: torch.dtype | int | None = None,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Copies each token once for each of its experts, in the order of the experts.

    The choices in `expert_idx` are sorted stably. Those outside `active_expert_range` get
    no row, so the last rows of `expanded_x` and `expanded_scale` are then left over: they
    are zero on the CPU, and an NPU does not write them.

    Args:
        x (T[M, H])
        expert_idx (i32[M, K])
        scale (f32[M]?): The scales of an `x` that is already quantised. They are copied
            along.
        offset (tensor?): Not supported: it must keep its default.
        active_num (int): -1, 0, or at least the number of choices.
        expert_capacity (int): It has no effect.
        expert_num (int): Must be given.
        drop_pad_mode (int): Not supported: it must keep its default.
        expert_tokens_num_type (int): 0 if `expert_tokens` is to have the end of each group,
            1 if the size.
        expert_tokens_num_flag (bool)
        quant_mode (int): 1 quantises each row as `npu_dynamic_quant` does, and -1 copies
            it.
        active_expert_range (int[2]): The first expert, and the one after the last. By
            default, all.
        row_idx_type (int): Not supported: it must keep its default.
        x_dtype (dtype?): Not supported: it must keep its default.

    Returns:
        expanded_x ((if quantises then i8 else T)[M * K, H])
        expanded_row_idx (i32[M * K]): The row of each choice, token by token, or -1.
        expert_tokens (i64[end - first]): With `expert_tokens_num_flag`, the `group_list`
            for `npu_grouped_matmul`.
        expanded_scale (f32[M * K]): The scale of each row, if it has one.
    """

def npu_moe_token_permute(
    tokens: Tensor,
    indices: Tensor,
    num_out_tokens: int | None = None,
    padded_mode: bool = False,
) -> tuple[Tensor, Tensor]:
    """Copies each token once for each of its experts, in the order of the experts.

    The choices in `indices` are sorted stably. An NPU sorts them rightly only from 0 to
    16777214, and the least and the greatest value of their dtype.

    Args:
        tokens (T[M, H])
        indices (I[M, *choices{0..1}]): The experts of each token.
        num_out_tokens (int?): How many rows to keep or, if negative, to drop. 0 keeps all.
        padded_mode (bool): Not supported: it must keep its default.

    Returns:
        permuted_tokens (T[R, H])
        sorted_indices (i32[N]): The row of each choice, token by token, even if that row is
            dropped.
    """

def npu_moe_token_permute_grad_v2(
    grad_permuted_tokens: Tensor,
    sorted_indices: Tensor,
    tokens_size_0: int,
    tokens_dtype: torch.dtype | int,
    num_topK: int,
    padded_mode: bool = False,
) -> Tensor:
    """The gradient of `npu_moe_token_permute`: each token gets the sum of its rows, but for
    those that were dropped.

    Args:
        grad_permuted_tokens ((tokens_dtype)[R, H])
        sorted_indices (i32[N])
        tokens_size_0 (size): The number of tokens.
        tokens_dtype (dtype)
        num_topK (size): The number of experts of each.
        padded_mode (bool): Not supported: it must keep its default.

    Returns:
        grad_tokens ((tokens_dtype)[tokens_size_0, H])
    """

def npu_moe_token_unpermute(
    permuted_tokens: Tensor,
    sorted_indices: Tensor,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: Sequence[int] | None = None,
) -> Tensor:
    """Gives each token the weighted sum of its rows: `out[t] = Σ probs[t, k] *
    permuted_tokens[sorted_indices[t * K + k]]`, rounded once.

    Without `probs`, `K` is 1. A row is not read if its weight is 0, or if it lies beyond
    the last.

    Args:
        permuted_tokens (T[R, H])
        sorted_indices (i32[N])
        probs (P[weighted, choices]?)
        padded_mode (bool): Not supported: it must keep its default.
        restore_shape (int[]?): It has no effect.

    Returns:
        out (T[M, H])
    """

def npu_moe_token_unpermute_grad_v2(
    grad_unpermuted_tokens: Tensor,
    sorted_indices: Tensor,
    permuted_tokens_size_0: int,
    permuted_tokens_dtype: torch.dtype | int,
    probs: Tensor | None = None,
    padded_mode: bool = False,
    restore_shape: Sequence[int] | None = None,
    permuted_tokens: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    """The gradients of `npu_moe_token_unpermute`.

    A row gets its token's gradient times its weight, and a weight the dot product of its
    row and that gradient. On an NPU, `sorted_indices` must name each row exactly once.

    Args:
        grad_unpermuted_tokens ((permuted_tokens_dtype)[M, H])
        sorted_indices (i32[N])
        permuted_tokens_size_0 (size): The number of rows.
        permuted_tokens_dtype (dtype)
        probs (P[M, choices]?)
        padded_mode (bool): Not supported: it must keep its default.
        restore_shape (int[]?): It has no effect.
        permuted_tokens ((permuted_tokens_dtype)[permuted_tokens_size_0, H]?): Needed with
            `probs`.

    Returns:
        grad_permuted_tokens ((permuted_tokens_dtype)[permuted_tokens_size_0, H])
        grad_probs ((if probs then P else permuted_tokens_dtype)[M, K])
    """

def npu_mrope(
    positions: Tensor,
    query: Tensor,
    key: Tensor,
    cos_sin_cache: Tensor,
    head_size: int,
    *,
    mrope_section: Sequence[int] | None = None,
    rotary_mode: str | None = "half",
    cache_mode: str | None = "default",
) -> tuple[Tensor, Tensor]:
    """Rotary position embedding of queries and keys, with angles from a cache.

    Row `positions[t]` of the cache has the cosine of each pair of token `t`, and then the
    sines. The first `R` elements of each head turn as in `npu_rotary_mul`, and the others
    are copied.

    Args:
        positions (i64[tokens])
        query (T[tokens, Q]): The heads side by side.
        key (T[tokens, K])
        cos_sin_cache (T[P, R])
        head_size (int)
        mrope_section (int[]?): Only zeros are supported. They stand for no sections.
        rotary_mode (str?): `half` or `interleave`.
        cache_mode (str?): Or `interleave`. It only says how sections are joined.

    Returns:
        query_out (T[tokens, Q])
        key_out (T[tokens, K])
    """

def npu_quant_matmul(
    x1: Tensor,
    x2: Tensor,
    scale: Tensor,
    *,
    offset: Tensor | None = None,
    pertoken_scale: Tensor | None = None,
    bias: Tensor | None = None,
    output_dtype: torch.dtype | int | None = None,
    x1_dtype: torch.dtype | int | None = None,
    x2_dtype: torch.dtype | int | None = None,
    pertoken_scale_dtype: torch.dtype | int | None = None,
    scale_dtype: torch.dtype | int | None = None,
    group_sizes: Sequence[int] | None = None,
    y_scale: Tensor | None = None,
) -> Tensor:
    """An int8 matrix product, scaled for each channel and perhaps each token.

    `out = (x1 @ x2) * scale * pertoken_scale`, where the product is summed in i32 and the
    result is rounded once. An i32 `bias` is added before the scales, and a float one after
    them. An i32 result is not scaled.

    The static form has no `pertoken_scale`. Its scale may be packed by
    `npu_trans_quant_param`, which keeps ten bits of the mantissa, and for an f16 result an
    NPU takes no other. The CPU then truncates an f32 scale likewise, since torch_npu packs
    it first.

    Args:
        x1 (i8[*batch1{0..4}, M, K])
        x2 (i8[*batch2{0..4}, K, N]): The weight. It may be the transpose of a contiguous
            `[N, K]`.
        scale (S[N] | [1])
        offset (tensor?): Not supported: it must keep its default.
        pertoken_scale (f32[M]?)
        bias (B[N] | [*batch, 1, N]?)
        output_dtype (dtype?): Must be given: f16, bf16, f32, or in the static form i32.
        x1_dtype (dtype?): Not supported: it must keep its default.
        x2_dtype (dtype?): Not supported: it must keep its default.
        pertoken_scale_dtype (dtype?): Not supported: it must keep its default.
        scale_dtype (dtype?): Not supported: it must keep its default.
        group_sizes (int[]?): Not supported: it must keep its default.
        y_scale (tensor?): Not supported: it must keep its default.

    Returns:
        out (O[*batch, M, N])
    """

def npu_quantize(
    input: Tensor,
    scales: Tensor,
    zero_points: Tensor | None,
    dtype: torch.dtype | int,
    axis: int = 1,
    div_mode: bool = True,
) -> Tensor:
    """Quantisation with given scales: `input / scales + zero_points`, with ties to even,
    saturated. NaN gives 0.

    Without `div_mode` it multiplies by the scales, and their axis is the last, whatever
    `axis` says.

    Args:
        input (T[*before{position}, C, *after])
        scales (S[C] | [1]): One for each index along the axis, or one for all.
        zero_points (Z[C] | [1]?): With the shape of `scales`.
        dtype (dtype): i8, or with `div_mode` u8. PyTorch may name them `qint8` and
            `quint8`.
        axis (int)
        div_mode (bool)

    Returns:
        out (dtype[*before, C, *after])
    """

def npu_rms_norm(
    self: Tensor,
    gamma: Tensor,
    epsilon: float = 1e-6,
) -> tuple[Tensor, Tensor]:
    """RMSNorm over the trailing axes that `gamma` has.

    `rstd = 1 / sqrt(mean(self * self) + epsilon)` and `y = self * rstd * gamma`, rounded
    once.

    Args:
        self (T[*rows, *columns])
        gamma (G[*columns{1..8}])
        epsilon (float)

    Returns:
        y (T[*rows, *columns])
        rstd (f32[*rows, *ones(len(columns))]): Saved for the backward. It has no gradient.
    """

def npu_rms_norm_backward(
    dy: Tensor,
    self: Tensor,
    gamma: Tensor,
    rstd: Tensor,
) -> tuple[Tensor, Tensor]:
    """The gradients of `npu_rms_norm`.

    With `n = self * rstd` and `g = dy * gamma`, `dx = (g - n * mean(g * n)) * rstd`, and
    `dgamma` is the sum of `dy * n` over the rows.

    Args:
        dy (T[*rows, *columns])
        self (T[*rows, *columns])
        gamma (G[*columns{1..8}])
        rstd (f32[*rows, *ones(len(columns))] | [*rows])

    Returns:
        dx (T[*rows, *columns])
        dgamma (f32[*columns])
    """

def npu_rotary_mul(
    input: Tensor,
    r1: Tensor,
    r2: Tensor,
    rotary_mode: str = "half",
    rotate: Tensor | None = None,
) -> Tensor:
    """Rotary position embedding: `input * r1 + rotated(input) * r2`, rounded once.

    `rotated` turns each pair `(a, b)` of the last axis into `(-b, a)`. The mode `half`
    pairs the first half of that axis with the second, and `interleave` pairs neighbours.
    Unlike torch_npu, it does not cast `r1` and `r2` to the dtype of `input`.

    Args:
        input (T[*rows{2..3}, D])
        r1 (T[*table{len(rows)} to rows, D]): The cosines.
        r2 (T[*table, D]): The sines.
        rotary_mode (str): `half` or `interleave`.
        rotate (tensor?): Not supported: it must keep its default.

    Returns:
        out (T[*rows, D])
    """

def npu_rotary_mul_backward(
    grad: Tensor,
    input: Tensor | None,
    r1: Tensor,
    r2: Tensor,
    rotary_mode: str = "half",
) -> tuple[Tensor, Tensor, Tensor]:
    """The gradients of `npu_rotary_mul`.

    `grad_input = grad * r1 - rotated(grad * r2)`. `grad_r1` and `grad_r2` are the sums of
    `grad * input` and `grad * rotated(input)` over the axes along which `r1` is broadcast.

    Args:
        grad (T[*rows{2..3}, D])
        input (T[*rows, D]?): Without it only `grad_input` is computed.
        r1 (T[*table{len(rows)} to rows, D])
        r2 (T[*table, D])
        rotary_mode (str)

    Returns:
        grad_input (T[*rows, D])
        grad_r1 (T[*table, D])
        grad_r2 (T[*table, D])
    """

def npu_scatter_nd_update_(
    self: Tensor,
    indices: Tensor,
    updates: Tensor,
) -> Tensor:
    """Writes slices of `updates` into `self` in place, as when new keys go into a KV cache.

    Each row of `indices` is a position along the leading axes of `self`. Where two are the
    same, the later wins on the CPU. A row that starts with -1 is padding, and its update is
    skipped. Only a 950 with CANN 9.1 or later is known always to skip it, so on other NPUs
    a safe Rust call refuses it.

    Args:
        self (mut T[*indexed{depth}, *slice])
        indices (Index[*batch{1..7}, depth])
        updates (T[*batch, *slice])

    Returns:
        self (mut T[*indexed{depth}, *slice])
    """

def npu_scatter_pa_kv_cache(
    key: Tensor,
    value: Tensor,
    key_cache: Tensor,
    value_cache: Tensor,
    slot_mapping: Tensor,
    *,
    compress_lens: Tensor | None = None,
    compress_seq_offsets: Tensor | None = None,
    seq_lens: Tensor | None = None,
    cache_mode: str | None = "PA_NZ",
) -> None:
    """Writes each token's keys and values into a paged cache, in place.

    Slot `s` is at `s % block_size` in block `s / block_size`. A token whose slot is -1 is
    padding, and is skipped. Where two have the same slot, the later wins on the CPU.

    Args:
        key (T[tokens, heads, D])
        value (T[tokens, heads, Dv])
        key_cache (mut T[blocks, block_size, heads, D])
        value_cache (mut T[blocks, block_size, heads, Dv])
        slot_mapping (Index[tokens])
        compress_lens (tensor?): Not supported: it must keep its default.
        compress_seq_offsets (tensor?): Not supported: it must keep its default.
        seq_lens (tensor?): Not supported: it must keep its default.
        cache_mode (str?): Pass `Norm`, or none. The default is the vendor's, and is not
            supported.
    """

def npu_swiglu(
    self: Tensor,
    dim: int = -1,
) -> Tensor:
    """Cuts an axis into halves `a` and `b`, and gives `a * sigmoid(a) * b`, rounded once.

    Args:
        self (T[*before{wrap(dim, rank(self))}, W, *after])
        dim (int): The axis to cut.

    Returns:
        out (T[*before, W / 2, *after])
    """

def npu_swiglu_backward(
    grad_output: Tensor,
    self: Tensor,
    dim: int = -1,
) -> Tensor:
    """The gradient of `npu_swiglu`.

    With `s = sigmoid(a)`, its first half is `grad_output * (s + s * (1 - s) * a) * b`, and
    its second `grad_output * s * a`.

    Args:
        grad_output (T[*before, W / 2, *after])
        self (T[*before{wrap(dim, rank(self))}, W, *after])
        dim (int): The axis that was cut.

    Returns:
        grad_input (T[*before, W, *after])
    """

def npu_top_k_top_p(
    logits: Tensor,
    p: Tensor | None = None,
    k: Tensor | None = None,
) -> Tensor:
    """Filters each row of logits for sampling. Those that are dropped become minus infinity.

    `k` drops what is below the `k`-th greatest, so its equals stay. Then `p` takes the
    softmax of the rest, and drops from the least upwards while the probabilities add up to
    at most `1 - p`. Of equal logits the earlier is dropped first, and the last of the
    greatest always stays.

    Args:
        logits (T[B, V])
        p (T[B]?)
        k (i32[B]?): One that is -1, 0 or above `V` drops nothing.

    Returns:
        out (T[B, V])
    """

def npu_trans_quant_param(
    scale: Tensor,
    offset: Tensor | None = None,
    round_mode: int | None = 0,
) -> Tensor:
    """Packs scales and offsets as a chip's matrix unit reads them, for `npu_quant_matmul`.

    Bits 13 to 31 are those of the f32 scale, which keeps ten bits of its mantissa. Bits 37
    to 45 are the offset, rounded and held within -256 to 255. Bit 46 is set.

    Args:
        scale (f32[*scales{1..2}])
        offset (f32[*offsets{len(scales)}]?): With the shape of `scale`, unless one of the
            two is `[1]`.
        round_mode (int?): 0 truncates the scale. 1 rounds it to nearest, ties to even, and
            a subnormal to zero.

    Returns:
        out (i64[*sizes])
    """

def npu_transpose_batchmatmul(
    input: Tensor,
    weight: Tensor,
    *,
    bias: Tensor | None = None,
    scale: Tensor | None = None,
    perm_x1: Sequence[int] | None = None,
    perm_x2: Sequence[int] | None = None,
    perm_y: Sequence[int] | None = None,
    batch_split_factor: int | None = 1,
) -> Tensor:
    """A batched matrix product whose result has the rows first: `out[m, b] = input[b, m] @
    weight[b]`, rounded once. Multi-head latent attention projects each head with it.

    Args:
        input (T[M, B, K] if rows_first | [B, M, K])
        weight (T[B, N, K] if columns_first | [B, K, N])
        bias (tensor?): Not supported: it must keep its default.
        scale (tensor?): Not supported: it must keep its default.
        perm_x1 (int[]?): `[0, 1, 2]` by default, or `[1, 0, 2]` for an `input` of `[M, B,
            K]`.
        perm_x2 (int[]?): `[0, 1, 2]` by default, or `[0, 2, 1]` for a `weight` of `[B, N,
            K]`.
        perm_y (int[]?): Only `[1, 0, 2]`, the default.
        batch_split_factor (int?)

    Returns:
        out (T[M, B, N])
    """

def npu_weight_quant_batchmatmul(
    x: Tensor,
    weight: Tensor,
    antiquant_scale: Tensor,
    antiquant_offset: Tensor | None = None,
    quant_scale: Tensor | None = None,
    quant_offset: Tensor | None = None,
    bias: Tensor | None = None,
    antiquant_group_size: int = 0,
    inner_precise: int = 0,
    weight_dtype: torch.dtype | int | None = None,
) -> Tensor:
    """A float matrix times integer weights: `y = x @ ((weight + antiquant_offset) *
    antiquant_scale) + bias`, rounded once.

    The offset is added, so negate a zero point. With `antiquant_group_size`, that many rows
    of `weight` share a row of scales.

    Args:
        x (T[M, K])
        weight (W[R, C]): `[K, N]` in i8 or int4, or the i32 from
            `npu_convert_weight_to_int4pack`: `[K, N / 8]`, or the transpose of a packed
            `[N, K / 8]`.
        antiquant_scale (A[groups, N] if grouped | [N] | [1, N] | [1] | [1, 1])
        antiquant_offset (A[groups, N] if grouped | [N] | [1, N] | [1] | [1, 1]?)
        quant_scale (tensor?): Not supported: it must keep its default.
        quant_offset (tensor?): Not supported: it must keep its default.
        bias (B[N] | [1, N]?)
        antiquant_group_size (int)
        inner_precise (int): 1 lets an NPU trade precision for speed.
        weight_dtype (dtype?): Not supported: it must keep its default.

    Returns:
        y (T[M, N])
    """

@overload
def repeat_interleave(
    self: Tensor,
    repeats: Tensor,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeats each slice along `dim` as often as `repeats` says, in order. Without `dim` the
    input is flattened first.

    On an NPU, a safe call reads `repeats` back to check it, unless that tensor is
    read-only. The `_unchecked` forms and PyTorch do so only without `output_size`. With it,
    they trust that `repeats` is not negative and adds up to that.

    Args:
        self (T[*sizes])
        repeats (Count[*counts{0..1}]): A count for each slice, or one for all.
        dim (int?)
        output_size (size?): The length of the repeated axis, if the caller knows it.

    Returns:
        out (T[*result])
    """

@overload
def repeat_interleave(
    repeats: Tensor,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Each index `i`, `repeats[i]` times in a row.

    On an NPU, a safe call reads `repeats` back to check it. The `_unchecked` forms and
    PyTorch do so only without `output_size`. With it, they trust that `repeats` is not
    negative and adds up to that.

    Args:
        repeats (Count[L])
        output_size (size?): The sum of `repeats`, if the caller knows it.

    Returns:
        out (Count[total])
    """

@overload
def repeat_interleave(
    self: Tensor,
    repeats: int,
    dim: int | None = None,
    *,
    output_size: int | None = None,
) -> Tensor:
    """Repeats each slice along `dim` the same number of times. Without `dim` the input is
    flattened first.

    Args:
        self (T[*sizes])
        repeats (size)
        dim (int?)
        output_size (size?): The length of the repeated axis, to be checked.

    Returns:
        out (T[*result])
    """
