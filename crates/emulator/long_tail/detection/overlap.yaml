format: 2
doc: How much boxes overlap.
emulate:
  aclnnIou:
    source: ops-cv/objdetect/iou_v2/op_api/aclnn_iou.cpp
    params: {boxes: 'T[M, 4]', truths: 'T[N, 4]', mode: str, eps: float, aligned: bool, out: 'out T[M, columns]'}
    types: {T: [f32, f16, bf16]}
    formats: nd
    require:
      - &mode {that: 'mode in ["iou", "iof"]', else: '`mode` must be "iou" or "iof", got {mode}'}
      - {that: eps >= 0, else: '`eps` must not be negative'}
      - {that: not aligned or M == N, else: aligned boxes must be equal in number}
      - {that: columns == (if aligned then 1 else N), else: '`out` must have {if aligned then 1 else N} columns, got {out}'}
    dry_run: false
    reference: overlap(boxes[:, None], truths[:, None] if aligned else truths, eps, mode)

  aclnnCIoU:
    source: ops-cv/objdetect/ciou/op_api/aclnn_ciou.cpp
    since: '9.0'
    chips: ['950']
    params: {boxes: 'T[4, N]', truths: 'T[4, N]', centred: bool, crosses: bool, mode: str, out: 'out T[1, N]', angles: 'out T[1, N]'}
    types: {T: [f32, f16]}
    formats: nd
    require:
      - *mode
      - {that: not crosses, else: '`crosses` must be false'}
      - {that: N % 1024 == 0, else: 'the number of boxes must be a multiple of 1024, got {N}'}
      - {that: mode == "iou", lacks: true, else: the mode "iof" is not emulated}
    dry_run: false
    reference: complete_overlap(boxes.T[None], truths.T[None], centred)
