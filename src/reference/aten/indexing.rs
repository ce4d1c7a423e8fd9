//! Operators that pick elements by their indices.

use crate::reference::around;
use crate::{Result, aten};

pub(crate) fn index_select(call: aten::index_select::Call<'_>) -> Result<()> {
    let (outer, size, inner) = match call.self_.shape() {
        [] => (1, 1, 1),
        shape => around(shape, call.dim),
    };
    let slice_bytes = call.self_.dtype().bytes_for(inner);
    let picked = (0..outer).flat_map(|block| {
        (0..call.index.numel()).map(move |at| block * size + call.index.number(at).int() as usize)
    });
    for (target, slice) in call.out.into_bytes().chunks_mut(slice_bytes).zip(picked) {
        target.copy_from_slice(&call.self_.bytes()[slice * slice_bytes..][..slice_bytes]);
    }
    Ok(())
}
