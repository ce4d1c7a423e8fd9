# How smollm2_weight_check.py makes its model from a Hugging Face checkpoint of SmolLM2.
version: 1
rules:
  - from:
      - model.layers.<layer>.self_attn.q_proj.weight
      - model.layers.<layer>.self_attn.k_proj.weight
      - model.layers.<layer>.self_attn.v_proj.weight
    to: model.layers.<layer>.self_attn.qkv_proj.weight
    steps:
      - concat: 0

  - from:
      - model.layers.<layer>.mlp.gate_proj.weight
      - model.layers.<layer>.mlp.up_proj.weight
    to: model.layers.<layer>.mlp.gate_up_proj.weight
    steps:
      - concat: 0

  # Stored as [in, out]. It is square, so no shape would betray a missed transpose.
  - from: model.layers.<layer>.self_attn.o_proj.weight
    steps:
      - permute: [1, 0]

  # Room for more tokens.
  - from: model.embed_tokens.weight
    steps:
      - pad: {dim: 0, after: 128}

tied:
  - [model.embed_tokens.weight, lm_head.weight]
