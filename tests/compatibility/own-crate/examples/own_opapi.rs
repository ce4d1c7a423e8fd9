//! The emulator with this crate's operators, as one shared library.

own_ops::for_each_entry_point!(ascend_ops_cann::export);
