//! Imported specs, compiled. The tests use `entries.yaml`, and `ci/import_survey` op-plugin's file.

ascend_ops::include_ops!();
