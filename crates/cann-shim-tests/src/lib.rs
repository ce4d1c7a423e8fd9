//! The emulator and a crate's own operators, as one shared library.

mod scaled;

ascend_ops::include_ops!();
for_each_entry_point!(ascend_ops_cann::export);
