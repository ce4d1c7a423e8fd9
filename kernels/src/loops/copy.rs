//! Copies and casts.

use super::DType;
use super::Scalar;
use super::block::Blocks;
use super::elements::{Grid, Source};
use super::view::{View, ViewMut};
use super::walk::{visiting_order, within};
use crate::cpu::Cpu;
use crate::error::{Result, invalid};

/// Copies the bits of `from`, broadcast, to a tensor of the same dtype.
pub fn copy(cpu: Cpu, from: View, to: ViewMut) -> Result {
    if from.dtype != to.dtype {
        return invalid("from", format!("is {}, expected {}", from.dtype, to.dtype));
    }
    cast(cpu, from, to)
}

/// Copies `from`, broadcast, and converts it. Every loop converts in this way.
///
/// A float is rounded once, to nearest-even, and overflows as in PyTorch. Integers wrap around. A
/// float becomes an integer by truncation to an `i128`, which saturates and takes NaN to 0, and then
/// wraps. But int4 rounds and saturates. A complex number gives its real part, except to bool.
pub fn cast(cpu: Cpu, from: View, to: ViewMut) -> Result {
    let layout = from.layout.broadcast("from", to.shape())?;
    let order = visiting_order(&to.layout, [layout]);
    let source = Source::new(from.with(layout.ordered(order)));
    let dtype = to.dtype;
    let layout = to.layout.ordered(order);
    Grid::of_rows(cpu, to.numel(), 1).run(cpu, &mut [to.with(layout)], &|tiles| {
        let tile = &mut tiles[0];
        let [mut reader, mut writer] = [(); 2].map(|()| Blocks::new(cpu.level, dtype));
        for range in within(tile.rows(), source.stretch()) {
            reader.read_into(&source, range.clone(), writer.open(tile, &range)?)?;
            writer.close(tile, range)?;
        }
        Ok(())
    })
}

/// Sets every element to `value`, converted as by [`cast`].
pub fn fill(cpu: Cpu, value: Scalar, to: ViewMut) -> Result {
    let exact = match value {
        Scalar::Float(_) => DType::F64,
        Scalar::Int(..0) => DType::I64,
        Scalar::Int(_) => DType::U64,
    };
    let mut given = [0_u64];
    let mut converted = [0_u64; 2];
    value.store(exact, bytemuck::cast_slice_mut(&mut given), 0);
    let given = View::packed(exact, &[], bytemuck::cast_slice(&given))?;
    let mut converted = ViewMut::packed(to.dtype, &[], bytemuck::cast_slice_mut(&mut converted))?;
    cast(cpu, given, converted.reborrow())?;
    copy(cpu, converted.view(), to)
}
