//! Why an entry is skipped.

use crate::{ids, import};

const PLAIN: (&str, &str) = (
    "g(Tensor x) -> Tensor",
    "y: {size: x, dtype: x}, exec: aclnnG",
);

/// The entry must be skipped for `reason`, and must not hold up the next.
#[track_caller]
fn assert_skipped(func: &str, gen_opapi: &str, reason: &str) {
    let import = import(&[(func, gen_opapi), PLAIN]);
    assert_eq!(ids(&import), ["g"], "{func} {gen_opapi}");
    let skipped = &import.skipped[0];
    assert!(
        skipped.line == 1 && skipped.reason.contains(reason),
        "{skipped:?}"
    );
}

#[test]
fn schemas_that_a_spec_cannot_express() {
    for (func, reason) in [
        (
            "f(Tensor x, Generator? seed=None) -> Tensor",
            "`Generator?`",
        ),
        ("f(Tensor x, Tensor?[] at) -> Tensor", "`Tensor?[]`"),
        ("f(Tensor(a) x) -> Tensor", "`Tensor(a)`"),
        ("f(Tensor x, int k=Many) -> Tensor", "the default `Many`"),
        ("f(Tensor x) -> Tensor[]", "returns `Tensor[]`"),
        (
            "f(Tensor x) -> (Tensor, Tensor)",
            "describes 1 results, but returns 2",
        ),
        (
            "f(Tensor x, int? k) -> Tensor",
            "`k` is optional, and C takes it by value",
        ),
        ("f(Tensor x, str mode) -> Tensor", "the C type of `mode`"),
        ("f(Tensor x, Tensor x) -> Tensor", "`x` is defined twice"),
        ("f(Tensor x, int then) -> Tensor", "a spec cannot say this"),
        ("../f(Tensor x) -> Tensor", "is not a name"),
        ("f(Tensor x)", "not of the form"),
    ] {
        assert_skipped(func, PLAIN.1, reason);
    }
}

#[test]
fn entries_that_a_spec_cannot_express() {
    let with = |key: &str| format!("{}, {key}", PLAIN.1);
    for (gen_opapi, reason) in [
        (with("cpu_scalar_h2d: [x]"), "CPU scalar"),
        (
            with("cpu_scalar_op: [{param: x, exec: aclnnFs}]"),
            "CPU scalar",
        ),
        (with("integral_identity_tensor: x"), "legacy kernel"),
        (with("turbo: true"), "`turbo` is no key"),
        ("y: {size: x}, exec: aclnnF".into(), "`y` has no `dtype`"),
        ("y: {size: x, dtype: x}".into(), "no `exec`"),
        (
            "y: {size: x, dtype: x}, exec: 'aclnnF, z, y'".into(),
            "`z` is no argument",
        ),
        (
            "y: {size: x, dtype: x}, exec: 'aclnnF, x'".into(),
            "a C parameter for `y`",
        ),
        (
            "structured_inherit: f.out".into(),
            "no entry with a `gen_opapi`",
        ),
        ("structured_inherit: f".into(), "only from an `out` variant"),
    ] {
        assert_skipped("f(Tensor x) -> Tensor", &gen_opapi, reason);
    }
    assert_skipped("f(Tensor x) -> ()", "exec: aclnnF", "no result");
}

#[test]
fn cpp_that_is_not_understood_is_never_guessed_at() {
    let deep = format!("{}x{}", "(".repeat(100), ")".repeat(100));
    let long = format!("{{k{}}}", " + k".repeat(1000));
    let doubling = format!("{{k{}}}", " / k".repeat(60));
    for (size, reason) in [
        ("my_size(x)", "`y.size`: it calls `my_size`"),
        (
            "other::broadcast_ops_npu_output_size(x, x)",
            "it calls `other::",
        ),
        (
            "broadcast_ops_npu_output_size(x, k)",
            "with these arguments",
        ),
        ("x.strides()", "`x.strides(..)`"),
        ("maybe", "`maybe` is optional"),
        (
            "c10::SmallVector<int64_t, 8>(3, 1)",
            "it calls `SmallVector`",
        ),
        ("{k << 1}", "does not read `<`"),
        ("{k & 1}", "does not read `&`"),
        ("{010}", "the number `010`"),
        ("{1u}", "the number `1u`"),
        ("{(int64_t)2.5}", "an integer is needed"),
        ("{k, ", "ends too early"),
        ("(check(x), x.sizes())", "comma operator"),
        ("k ? x.sizes() : k", "differ in type"),
        ("rms_norm_npu_output_size(x, x)[2]", "no result 2"),
        (
            "{k ? npu_gelu_approximate_mode(\"tanh\") : 1}",
            "only some calls reach it",
        ),
        (&deep, "32 levels"),
        (&long, "400 tokens"),
        (&doubling, "4000 characters"),
    ] {
        let gen_opapi = format!("y: {{size: '{size}', dtype: x}}, exec: aclnnF");
        assert_skipped(
            "f(Tensor x, Tensor? maybe, int k) -> Tensor",
            &gen_opapi,
            reason,
        );
    }
}
