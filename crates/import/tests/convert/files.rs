//! Whole files of op-plugin's entries.

use crate::{ids, read};

const FILE: &str = r#"all_version: [v2.1, v2.2]
official:
  - func: by_hand(Tensor self) -> Tensor
    op_api: all_version
autograd:
custom:
  - func: npu_pad_rows(Tensor x, int[2] by=1, *, str mode='edge', bool[2] keep=[]) -> (Tensor, Tensor)
    acl_op: all_version
    op_api: all_version
    gen_opapi:
      new_params:
        rows: x.size(0) + by[0] * 2
        text: const_cast<char *>(mode.data())
        flavour: 3
      y:
        size: '{rows, x.size(-1)}'
        dtype: x
        name: x
      kept:
        size: 'keep[1] ? x.sizes() : at::IntArrayRef{0}'
        dtype: at::kBool
      exec: aclnnPadRows, x, rows, text, flavour, kept, y
"#;

const SPEC: &str = r#"format: 2
name: npu_pad_rows
doc: Imported from op-plugin's `npu_pad_rows(Tensor x, int[2] by=1, *, str mode='edge', bool[2] keep=[]) -> (Tensor, Tensor)`.
imported: true
# Warning: it reads `keep[1]`, but the default of `keep` is empty: a call that reads past the end gets an error.
args:
  x: tensor
  by: int[] = [1, 1]
keywords:
  mode: str = "edge"
  keep: bool[2] = []
let:
  rows: shape(x)[0] + by[0] * 2
outputs:
  y: dtype(x)[rows, shape(x)[-1]]
  kept:
    is: (bool)[*shape(x)]
    when: keep[1]
    else: [0]
aclnn:
  # Unconfirmed: these C types are inferred. The feature `bindgen` checks them.
  - name: aclnnPadRows
    params:
      x: tensor
      rows: int64
      text: str = mode
      flavour: int32 = 3
      kept: tensor
      y: tensor
"#;

#[test]
fn an_entry_becomes_a_spec() {
    let import = read(FILE).unwrap();
    assert_eq!(
        (ids(&import), import.skipped.len()),
        (vec!["npu_pad_rows"], 0)
    );
    assert_eq!(import.hand_written, ["by_hand"]);
    let spec = &import.specs[0];
    assert_eq!(spec.text, SPEC);
    assert_eq!(
        (spec.line, spec.custom, spec.drops_fallback),
        (7, true, true)
    );
    assert_eq!(
        (spec.file_name.as_str(), spec.warnings.len()),
        ("pad_rows.yaml", 1)
    );
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = format!("\u{feff}{}\r\n", FILE.replace('\n', "  \r\n"));
    assert_eq!(read(saved).unwrap(), read(FILE).unwrap());
}

#[test]
fn a_file_that_is_no_list_of_entries_is_refused_with_the_cause() {
    let nested = format!("custom: {}{}", "[".repeat(5000), "]".repeat(5000));
    let huge = "#".repeat(5 << 20);
    for (contents, cause) in [
        (
            &b"custom:\n  - op_api: v2.1\n"[..],
            ":2:5: expected the key `func`",
        ),
        (b"Custom: []", "found the key `Custom`"),
        (b"custom: 3", "expected a list"),
        (b"custom: [", "valid YAML"),
        (b"\xff\xfec\0", "not UTF-8"),
        (nested.as_bytes(), "valid YAML: it is nested too deeply"),
        (
            b"custom: []\n---\ncustom: []",
            "a second document starts here",
        ),
        (
            b"custom: []\ncustom: []",
            "key `custom` is not allowed here",
        ),
        (b"custom: *rows", "starts with `*` needs quotes"),
        (huge.as_bytes(), "4 MiB"),
    ] {
        let message = read(contents).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(!message.contains(" at line "), "{message}");
    }
}

#[test]
fn text_from_the_file_stays_text() {
    let import = read(FILE.replace("mode='edge'", "mode='a:b,#c'")).unwrap();
    let spec = ascend_ops_spec::parse("x".as_ref(), &import.specs[0].text).unwrap();
    let default = ascend_ops_spec::model::Literal::Str("a:b,#c".into());
    assert_eq!(spec.scope.params[2].default, Some(default));
    assert!(spec.doc.ends_with("-> (Tensor, Tensor)`."));
}
