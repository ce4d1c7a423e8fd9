//! The names under which element types are listed.

use ascend_ops_dtype::{Class, Info};

/// Safetensors' name or else PyTorch's, if a plain tensor in a file can have this type.
pub(super) fn listed_name(info: &Info) -> Option<&'static str> {
    // PyTorch's quantised and bit types are no numbers on their own.
    let is_plain = info.class != Class::Opaque && info.bits >= 8;
    let in_torch = info.torch.filter(|_| is_plain).map(|torch| torch.name);
    info.safetensors.or(in_torch)
}

fn listed() -> impl Iterator<Item = (&'static str, &'static Info)> {
    Info::all().filter_map(|info| Some((listed_name(info)?, info)))
}

/// The width of a [`StoredTensor`](super::StoredTensor)'s element, if its type is known.
pub fn dtype_bits(name: &str) -> Option<u32> {
    let (_, info) = listed().find(|(known, _)| *known == name)?;
    Some(info.bits.into())
}

/// The listed name and the bits, for the name of a `torch.dtype` or of a storage class.
pub(super) fn from_torch(name: &str) -> Option<(&'static str, u32)> {
    let scalar_type = name.strip_suffix("Storage");
    let (listed, info) = listed().find(|(_, info)| {
        info.torch
            .is_some_and(|torch| torch.name == name || Some(torch.scalar_type) == scalar_type)
    })?;
    Some((listed, info.bits.into()))
}
