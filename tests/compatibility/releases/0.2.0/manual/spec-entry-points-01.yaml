# Save as cube.yaml.
format: 2
name: npu_cube
doc: Raises each value to the third power.
types: {T: [f16, bf16]}
args: {x: 'T[M, D]'}
outputs: {y: 'T[M, D]'}
reference: torch.pow(x, 3)
aclnn:
  - name: aclnnCube
    inherit: true                     # it starts from the operator's dtypes, shapes and rules
    params: {x: tensor, y: tensor}    # those of aclnnCubeGetWorkspaceSize, in order
    types:
      x: {all: [f16], 950: [bf16]}
    require:
      - {that: D <= 256, else: 'at most 256 values in a row, got {D}'}
samples:
  sizes: [{M: 3, D: 40}, {M: 2, D: 300}]
