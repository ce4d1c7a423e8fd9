import torch
from long_tail.evaluation import Case


def positive(matrices):
    """Positive definite ones, worked out on the CPU."""
    factor = matrices.cpu()
    return (factor @ factor.mH + torch.eye(factor.size(-1))).to(matrices.device)


CASES = [
    Case("torch.addbmm(x(4), x(2, 3, 5), x(2, 5, 4), beta=0.5, alpha=2)"),
    Case(
        "aclnn('aclnnInplaceAddbmm', x(3, 4), x(2, 3, 5), x(2, 5, 4), Scalar(1), Scalar(2), 0, gives=0)",
        torch.float16,
        expected="x(3, 4).addbmm(x(2, 3, 5), x(2, 5, 4), alpha=2)",
    ),
    Case("torch.addmv(x(1), x(4, 3).t(), x(4), beta=0.5, alpha=2)"),
    Case("i(3, high=9).addmv_(i(3, 4, high=9), i(4, high=9), alpha=3)", torch.int64),
    Case("i(3, high=9).addmv(i(3, 4, high=9), i(4, high=9), alpha=0.5)", says="must be whole"),
    Case("torch.addr(x(4).log(), x(3), x(4), beta=0, alpha=2)"),
    Case("x(3, 4).addr_(x(3), x(4), beta=2)", torch.bfloat16),
    Case("aclnn('aclnnGer', x(3), i(4, high=9), x(3, 4))", expected="x(3, 1) * i(4, high=9)"),
    Case(
        "aclnn('aclnnGemm', x(5, 3), x(5, 4), x(4), c_float(2), c_float(0.5), 1, 0, x(3, 4), 0, gives=-2)",
        expected="2 * x(5, 3).t() @ x(5, 4) + x(4) / 2",
    ),
    Case("aclnn('aclnnEinsum', [x(3), x(4)], 'i,j->ij', x(3, 4))", expected="x(3).outer(x(4))"),
    Case("aclnn('aclnnEinsum', [x(3), x(3)], 'i,i->', x())", says="`equation` must be like"),
    Case("torch.linalg.cross(x(3, 1), x(3, 4), dim=0)"),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), fused_op_type='relu')",
        says="f32 needs",
        soc="950",
    ),
    Case("torch.linalg.cholesky(positive(x(2, 3, 3)), upper=True)"),
    Case("torch.linalg.cholesky(positive(x(3, 3)))", torch.complex128),
    Case("torch.linalg.qr(x(2, 4, 3))"),
    Case("(*torch.linalg.qr(x(4, 2), 'complete'), *torch.linalg.qr(x(2, 4), 'r'))"),
    Case(
        "aclnn('aclnnQr', x(4, 3), True, x(4, 3), x(3, 3), gives=[2, 3])",
        expected="torch.linalg.qr(x(4, 3))",
    ),
    Case("torch.linalg.svd(x(2, 4, 3))"),
    Case("(*torch.linalg.svd(x(2, 4), False), torch.linalg.svdvals(x(3, 2)))"),
    Case("positive(x(2, 3, 3)).inverse()"),
    Case("x(2, 3, 3).slogdet()"),
    Case("aclnn('aclnnLogdet', x(4, 2, 2), x(4))", expected="x(4, 2, 2).det().log()"),
    Case("torch.linalg.solve_triangular(positive(x(3, 3)), x(2, 4, 3), upper=False, left=False)"),
    Case(
        "aclnn('aclnnTriangularSolve', (b := x(2, 3, 1)), x(3, 3), True, True, True, b.clone(), x(2, 3, 3), gives=[5, 6])",
        expected="(lambda b, a: ((a.triu(1) + torch.eye(3)).t().inverse() @ b, a.repeat(2, 1, 1)))(x(2, 3, 1), x(3, 3))",
    ),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), bias=x(4), fused_op_type='relu')",
        torch.float16,
        expected="(x(3, 5) @ x(5, 4) + x(4)).relu()",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), x3=x(3, 4), fused_op_type='add')",
        torch.float16,
        expected="x(3, 5) @ x(5, 4) + x(3, 4)",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), x3=x(3, 4), fused_op_type='mul')",
        torch.float16,
        expected="x(3, 5) @ x(5, 4) * x(3, 4)",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), fused_op_type='gelu_erf')",
        torch.float16,
        expected="F.gelu(x(3, 5) @ x(5, 4))",
        soc="950",
    ),
    Case(
        "torch.ops.npu.npu_fused_matmul(x(3, 5), x(5, 4), fused_op_type='gelu_tanh')",
        torch.float16,
        expected="F.gelu(x(3, 5) @ x(5, 4), approximate='tanh')",
        soc="950",
    ),
]
