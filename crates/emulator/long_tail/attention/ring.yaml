format: 2
doc: Merges the results of attention for training over two parts of the keys.
emulate:
  aclnnRingAttentionUpdateV2:
    # Unverified: the prototype is from torch_npu's call.
    since: '8.5'
    chips: [A2, A3, 950]
    params:
      first: T[*sizes{3}]
      first_most: f32[*rows{2..3}, 8]
      first_total: f32[*rows, 8]
      second: T[*sizes]
      second_most: f32[*rows, 8]
      second_total: f32[*rows, 8]
      bounds: i64[count]?
      layout: str
      statistics_layout: str
      out: out T[*sizes]
      most: out f32[*rows, 8]
      total: out f32[*rows, 8]
    types: {T: [f16, bf16, f32]}
    strided: []
    require:
      - {that: 'layout in ["SBH", "TND"]', else: '`layout` must be SBH or TND, got {layout}'}
      - {that: 'statistics_layout in ["", "SBH", "TND"]', else: '`statistics_layout` must be empty, SBH or TND, got {statistics_layout}'}
      - {that: layout == "SBH" or bounds, else: TND needs `bounds`}
      - that: 'if layout == "TND" then rows == sizes[:2] else len(rows) == 3 and rows[0] == sizes[1] and rows[2] == sizes[0]'
        else: 'the statistics must have a row for each query of each head, got {first_most}'
    reference: merge([first, second], [first_most, second_most], [first_total, second_total], bounds, layout, statistics_layout)
