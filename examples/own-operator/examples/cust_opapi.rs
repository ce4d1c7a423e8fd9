//! Stands in for the operator package's `libcust_opapi.so` where there is no NPU.
my_ops::for_each_entry_point!(ascend_ops_cann::export);
