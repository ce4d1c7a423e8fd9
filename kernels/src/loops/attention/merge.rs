//! Attention over all keys, from its results over parts of them.

use crate::Cpu;
use crate::error::{Result, invalid};
use crate::loops::DType;
use crate::loops::block::{Blocks, typed, typed_mut};
use crate::loops::elements::{Grid, Source};
use crate::loops::view::{View, ViewMut};

/// Each part is its result, `[rows, columns]`, and the logarithm of each row's denominator. An
/// infinite one marks a row that saw no key. `out` and `logarithms` get the same for the whole.
pub fn merge_attention(
    cpu: Cpu,
    parts: &[(View, &[f32])],
    out: ViewMut,
    logarithms: Option<ViewMut>,
) -> Result {
    let &[rows, columns] = out.shape() else {
        return invalid("out", "must be a matrix");
    };
    if (parts.iter()).any(|(part, own)| part.shape() != out.shape() || own.len() != rows) {
        return invalid("parts", format!("must be {:?}", out.shape()));
    }
    if let Some(logarithms) = &logarithms {
        logarithms.expect_shape("logarithms", &[rows])?;
    }
    let sources: Vec<_> = parts.iter().map(|&(part, _)| Source::new(part)).collect();
    let mut outputs: Vec<_> = [out].into_iter().chain(logarithms).collect();
    let grid = Grid::of_rows(cpu, rows, parts.len().saturating_mul(columns));
    grid.run(cpu, &mut outputs, &|tiles| {
        let [mut reader, mut writer] = [(); 2].map(|()| Blocks::new(cpu.level, DType::F32));
        for row in tiles[0].rows() {
            let counted = parts.iter().map(|(_, own)| own[row]).zip(&sources);
            let counted = counted.filter(|(own, _)| !own.is_infinite());
            let peak = counted
                .clone()
                .fold(f32::MIN, |peak, (own, _)| peak.max(own));
            let total: f32 = counted.clone().map(|(own, _)| libm::expf(own - peak)).sum();

            let range = row * columns..(row + 1) * columns;
            let sums: &mut [f32] = typed_mut(writer.open(&mut tiles[0], &range)?);
            sums.fill(0.0);
            for (own, source) in counted {
                let weight = libm::expf(own - peak) / total;
                let values: &[f32] = typed(reader.read(source, range.clone())?);
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum += weight * value;
                }
            }
            writer.close(&mut tiles[0], range)?;
            if let Some(tile) = tiles.get_mut(1) {
                let whole = if total == 0.0 {
                    f32::INFINITY
                } else {
                    peak + libm::logf(total)
                };
                typed_mut(writer.open(tile, &(row..row + 1))?).fill(whole);
                writer.close(tile, row..row + 1)?;
            }
        }
        Ok(())
    })
}
