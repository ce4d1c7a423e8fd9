//! The parts that PyTorch's wrappers add to the names of a module's tensors.

/// From `torch.compile`, FSDP and activation checkpointing. They mean nothing else.
const PRIVATE: [&str; 3] = [
    "_orig_mod",
    "_fsdp_wrapped_module",
    "_checkpoint_wrapped_module",
];
/// From DDP, `DataParallel` and their like. A model may also have a submodule of this name.
const SHARED: &str = "module";

/// What a name may be without its wrappers, the least changed first. A plain name gives nothing.
pub(crate) fn unwrapped(name: &str) -> Vec<String> {
    let mut names = Vec::new();
    if !name
        .split('.')
        .any(|part| part == SHARED || PRIVATE.contains(&part))
    {
        return names;
    }
    let mut parts: Vec<&str> = name.split('.').collect();
    parts.retain(|part| !PRIVATE.contains(part));
    names.push(parts.join("."));
    while let Some(outermost) = parts.iter().position(|&part| part == SHARED) {
        parts.remove(outermost);
        names.push(parts.join("."));
    }
    names
}
