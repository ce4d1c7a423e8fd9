//! Proves that a sharded model holds the weights of its checkpoint.
