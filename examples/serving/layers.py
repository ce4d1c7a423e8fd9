"""A decoder on the fused operators, called as vllm-ascend calls them.

Each layer takes its weights from the module of transformers that it replaces. Tokens lie in rows,
with no axis for the batch. To run on torch_npu instead, import that as `ops`.
"""

from typing import Any

import torch
from scheduler import BLOCK_SIZE, Batch
from torch import Tensor
from torch.nn.functional import linear

import ascend_ops as ops


def rms_norm(x: Tensor, norm: Any) -> Tensor:
    return ops.npu_rms_norm(x, norm.weight, norm.variance_epsilon)[0]


def add_rms_norm(x: Tensor, residual: Tensor, norm: Any) -> tuple[Tensor, Tensor]:
    """The norm of the sum, and the sum."""
    normed, _, total = ops.npu_add_rms_norm(x, residual, norm.weight, norm.variance_epsilon)
    return normed, total


class Tables:
    """What the attention of all layers shares."""

    def __init__(self, model: Any, context: int) -> None:
        like = model.embed_tokens.weight
        positions = torch.arange(context, device=like.device)
        self.cos, self.sin = (table[0] for table in model.rotary_emb(like, positions[None]))
        # transformers has each angle twice, and `npu_mrope` has it once.
        self.cos_sin = torch.cat([self.cos.chunk(2, -1)[0], self.sin.chunk(2, -1)[0]], -1)
        # An NPU takes this one mask for causal attention of any length.
        self.causal_mask = torch.ones(2048, 2048, dtype=torch.int8).triu(1).to(like.device)


class GroupedQueryAttention:
    """The attention of Llama, and of Qwen3, which also normalises each head."""

    def __init__(self, module: Any, tables: Tables, blocks: int) -> None:
        self.module, self.tables = module, tables
        self.heads = module.config.num_attention_heads
        self.kv_heads = module.config.num_key_value_heads
        self.qkv = torch.cat([module.q_proj.weight, module.k_proj.weight, module.v_proj.weight])
        shape = (blocks, BLOCK_SIZE, self.kv_heads, module.head_dim)
        self.key_cache, self.value_cache = self.qkv.new_zeros(shape), self.qkv.new_zeros(shape)

    def __call__(self, x: Tensor, batch: Batch) -> Tensor:
        query, key, value = self.project(x, batch)
        ops.npu_scatter_pa_kv_cache(
            key, value, self.key_cache, self.value_cache, batch.slots, cache_mode="Norm"
        )
        if batch.is_prefill:
            keys = {
                "key": key,
                "value": value,
                "actual_seq_lengths_kv": batch.query_ends,
                "atten_mask": self.tables.causal_mask,
                "sparse_mode": 3,
            }
        else:
            keys = {
                "key": self.key_cache.flatten(2),
                "value": self.value_cache.flatten(2),
                "actual_seq_lengths_kv": batch.key_lengths,
                "block_table": batch.block_table,
            }
        attended, _ = ops.npu_fused_infer_attention_score(
            query,
            **keys,
            input_layout="TND",
            block_size=BLOCK_SIZE,
            actual_seq_lengths=batch.query_ends,
            num_heads=self.heads,
            num_key_value_heads=self.kv_heads,
            scale=self.module.scaling,
        )
        return self.module.o_proj(attended.flatten(1))

    def project(self, x: Tensor, batch: Batch) -> tuple[Tensor, Tensor, Tensor]:
        """Queries, keys and values as `[tokens, heads, width]`, turned to their positions."""
        width = self.module.head_dim
        by_head = (len(x), -1, width)
        heads = [self.heads, self.kv_heads, self.kv_heads]
        query, key, value = linear(x, self.qkv).view(by_head).split(heads, 1)
        if hasattr(self.module, "q_norm"):
            query, key = rms_norm(query, self.module.q_norm), rms_norm(key, self.module.k_norm)
        flat = query.flatten(1), key.flatten(1)
        # Left out, the sections reach CANN from torch_npu as freed memory.
        query, key = ops.npu_mrope(
            batch.positions, *flat, self.tables.cos_sin, width, mrope_section=[0, 0, 0]
        )
        return query.view(by_head), key.view(by_head), value.contiguous()


class LatentAttention:
    """DeepSeek's attention, which caches one compressed key and value for all heads."""

    def __init__(self, module: Any, tables: Tables, blocks: int) -> None:
        self.module, self.tables, self.heads = module, tables, module.num_heads
        self.key_and_value = [module.qk_nope_head_dim, module.v_head_dim]
        expansion = module.kv_b_proj.weight.unflatten(0, (self.heads, -1))
        to_key, to_value = expansion.split(self.key_and_value, 1)
        self.to_key, self.to_value = to_key.contiguous(), to_value.mT.contiguous()
        self.latent_cache = expansion.new_zeros(blocks, BLOCK_SIZE, 1, module.kv_lora_rank)
        self.rope_cache = expansion.new_zeros(blocks, BLOCK_SIZE, 1, module.qk_rope_head_dim)

    def __call__(self, x: Tensor, batch: Batch) -> Tensor:
        module = self.module
        cos = self.tables.cos[batch.positions][:, None, None]
        sin = self.tables.sin[batch.positions][:, None, None]
        query, query_rope = (
            module.q_b_proj(rms_norm(module.q_a_proj(x), module.q_a_layernorm))
            .view(len(x), self.heads, -1)
            .split([module.qk_nope_head_dim, module.qk_rope_head_dim], -1)
        )
        query_rope = ops.npu_interleave_rope(query_rope[:, :, None], cos, sin)
        _, _, key_rope, latent = ops.npu_kv_rmsnorm_rope_cache(
            module.kv_a_proj_with_mqa(x)[:, None, None],
            module.kv_a_layernorm.weight,
            cos,
            sin,
            batch.slots,
            self.rope_cache,
            self.latent_cache,
            epsilon=module.kv_a_layernorm.variance_epsilon,
            cache_mode="PA",
            is_output_kv=batch.is_prefill,
        )
        if batch.is_prefill:
            attended = self.prefill(query, query_rope[:, :, 0], latent, key_rope[:, 0], batch)
        else:
            attended = self.decode(query, query_rope, batch)
        return module.o_proj(attended.flatten(1))

    def prefill(
        self, query: Tensor, query_rope: Tensor, latent: Tensor, key_rope: Tensor, batch: Batch
    ) -> Tensor:
        """Expands the new tokens into a key and a value for each head."""
        expanded = self.module.kv_b_proj(latent).view(len(query), self.heads, -1)
        key, value = expanded.split(self.key_and_value, -1)
        return ops.npu_fused_infer_attention_score(
            query,
            key.contiguous(),
            value.contiguous(),
            query_rope=query_rope,
            key_rope=key_rope.repeat(1, self.heads, 1),
            input_layout="TND",
            atten_mask=self.tables.causal_mask,
            sparse_mode=3,
            actual_seq_lengths=batch.query_ends,
            actual_seq_lengths_kv=batch.query_ends,
            num_heads=self.heads,
            num_key_value_heads=self.heads,
            scale=self.module.scaling,
        )[0]

    def decode(self, query: Tensor, query_rope: Tensor, batch: Batch) -> Tensor:
        """Leaves the cache compressed: the expansion is applied to the query and the result."""
        rows_first = [1, 0, 2]
        query = ops.npu_transpose_batchmatmul(
            query, self.to_key, perm_x1=rows_first, perm_y=rows_first
        )
        blocks = (len(self.latent_cache), 1, BLOCK_SIZE, -1)
        latents = self.latent_cache.view(blocks)
        attended, _ = ops.npu_fused_infer_attention_score(
            query[:, :, None],
            latents,
            latents,
            query_rope=query_rope,
            key_rope=self.rope_cache.view(blocks),
            input_layout="BNSD_NBSD",
            block_table=batch.block_table,
            block_size=BLOCK_SIZE,
            actual_seq_lengths_kv=batch.key_lengths,
            num_heads=self.heads,
            num_key_value_heads=1,
            scale=self.module.scaling,
        )
        return ops.npu_transpose_batchmatmul(attended[:, :, 0], self.to_value, perm_y=rows_first)


class Mlp:
    def __init__(self, module: Any) -> None:
        self.gate_up = torch.cat([module.gate_proj.weight, module.up_proj.weight])
        self.down = module.down_proj

    def __call__(self, x: Tensor) -> Tensor:
        return self.down(ops.npu_swiglu(linear(x, self.gate_up)))


class MixtureOfExperts:
    def __init__(self, module: Any) -> None:
        self.router, self.experts = module.gate, module.experts
        self.shared = Mlp(module.shared_experts) if hasattr(module, "shared_experts") else None

    def __call__(self, x: Tensor) -> Tensor:
        weights, chosen, _ = self.route(x)
        rows, row_of_choice, counts, _ = ops.npu_moe_init_routing_v2(
            x,
            chosen,
            active_num=chosen.numel(),
            expert_num=self.router.num_experts,
            expert_tokens_num_type=1,
            expert_tokens_num_flag=True,
            active_expert_range=[0, self.router.num_experts],
        )

        def by_expert(rows: Tensor, weight: Tensor) -> Tensor:
            return ops.npu_grouped_matmul(
                [rows],
                [weight.mT],
                group_list=counts,
                group_list_type=1,
                group_type=0,
                split_item=2,
            )[0]

        rows = ops.npu_swiglu(by_expert(rows, self.experts.gate_up_proj))
        rows = by_expert(rows, self.experts.down_proj)
        mixed = ops.npu_moe_token_unpermute(rows, row_of_choice, weights.to(x.dtype))
        return mixed + self.shared(x) if self.shared else mixed

    def route(self, x: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Qwen3 takes the best of a softmax, and DeepSeek-V3 the best sigmoids by group."""
        router = self.router
        logits = linear(x.float(), router.weight.float())
        if not hasattr(router, "num_group"):
            return ops.npu_moe_gating_top_k(logits, router.top_k, renorm=int(router.norm_topk_prob))
        return ops.npu_moe_gating_top_k(
            logits,
            router.top_k,
            bias=router.e_score_correction_bias.float(),
            k_group=router.topk_group,
            group_count=router.num_group,
            group_select_mode=1,
            norm_type=1,
            routed_scaling_factor=router.routed_scaling_factor,
        )


class Layer:
    def __init__(self, module: Any, tables: Tables, blocks: int) -> None:
        is_latent = hasattr(module.self_attn, "kv_b_proj")
        attention = LatentAttention if is_latent else GroupedQueryAttention
        mlp = MixtureOfExperts if hasattr(module.mlp, "experts") else Mlp
        self.attention, self.mlp = attention(module.self_attn, tables, blocks), mlp(module.mlp)
        self.attention_norm, self.mlp_norm = module.input_layernorm, module.post_attention_layernorm

    def __call__(self, x: Tensor, residual: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        x, residual = add_rms_norm(x, residual, self.attention_norm)
        x, residual = add_rms_norm(self.attention(x, batch), residual, self.mlp_norm)
        return self.mlp(x), residual


class Decoder:
    """A model with a cache of `blocks` blocks, for requests of up to `context` tokens."""

    def __init__(self, model: Any, context: int, blocks: int) -> None:
        self.model, self.head = model.model, model.lm_head
        tables = Tables(self.model, context)
        self.layers = [Layer(module, tables, blocks) for module in self.model.layers]

    def __call__(self, batch: Batch) -> Tensor:
        """The logits of the next token of each request."""
        x = self.model.embed_tokens(batch.tokens)
        residual = torch.zeros_like(x)
        for layer in self.layers:
            x, residual = layer(x, residual, batch)
        x, _ = add_rms_norm(x[batch.last_rows], residual[batch.last_rows], self.model.norm)
        return self.head(x).float()


def sample(logits: Tensor, top_k: int, top_p: float) -> list[int]:
    """A token for each row. A `top_k` of 1 is greedy."""
    if top_k == 1:
        return logits.argmax(-1).tolist()
    k = logits.new_full((len(logits),), top_k, dtype=torch.int32)
    kept = ops.npu_top_k_top_p(logits, logits.new_full((len(logits),), top_p), k)
    return kept.softmax(-1).multinomial(1).flatten().tolist()
