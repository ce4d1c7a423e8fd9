//! Small operators with lists, modes, ties and unwritten parts.

use ascend_ops::Result;

ascend_ops::include_ops!();

/// The reference, on which the tests build wrong kernels.
pub fn scale_each(call: ops::scale_each::Call<'_>) -> Result<()> {
    for (index, (x, mut y)) in call.x.iter().zip(call.y).enumerate() {
        for at in 0..x.numel() {
            let bias = call.bias.get(index);
            let bias = bias.map_or(0.0, |bias| bias.get(at % bias.numel()));
            y.set(at, 2.0 * x.get(at) + bias);
        }
    }
    Ok(())
}

/// The reference, on which the tests build wrong kernels.
pub fn add_each(call: ops::add_each::Call<'_>) -> Result<()> {
    for (x, total) in call.x.iter().zip(call.total) {
        let dtype = total.dtype();
        let stride = total.strides()[0];
        let bytes = total.into_bytes();
        for at in 0..x.numel() {
            let sum = dtype.decode(bytes, at * stride) + x.get(at);
            dtype.encode(sum, bytes, at * stride);
        }
    }
    Ok(())
}

fn number_groups(mut call: ops::number_groups::Call<'_>) -> Result<()> {
    let width = call.x.shape()[1];
    let counts = call.counts.slice::<i64>().iter().enumerate();
    let groups = counts.flat_map(|(group, &count)| (0..count).map(move |_| group as f64));
    for (row, group) in groups.enumerate() {
        for at in row * width..(row + 1) * width {
            call.y.set(at, call.x.get(at) + group);
        }
    }
    Ok(())
}

/// Of equal values, the first comes first.
fn top_k(mut call: ops::top_k::Call<'_>) -> Result<()> {
    let [outer, size, inner] = [0, 1, 2].map(|axis| call.x.shape()[axis]);
    let k = call.k as usize;
    for (a, b) in (0..outer).flat_map(|a| (0..inner).map(move |b| (a, b))) {
        let value = |index: usize| call.x.get((a * size + index) * inner + b);
        let mut order: Vec<_> = (0..size).collect();
        order.sort_by(|&one, &other| value(other).total_cmp(&value(one)));
        for (rank, &index) in order[..k].iter().enumerate() {
            call.indices.set((a * k + rank) * inner + b, index as f64);
        }
    }
    Ok(())
}

/// Of equal magnitudes, the last wins.
fn loudest(mut call: ops::loudest::Call<'_>) -> Result<()> {
    let width = call.x.shape()[1];
    for row in 0..call.index.numel() {
        let magnitudes: Vec<_> = call.x.row(row, width).into_iter().map(f64::abs).collect();
        let index = (0..width).max_by(|&one, &other| magnitudes[one].total_cmp(&magnitudes[other]));
        call.index.set(row, index.unwrap_or_default() as f64);
        call.magnitudes.set_row(row, &magnitudes);
    }
    Ok(())
}

fn read_rows(mut call: ops::read_rows::Call<'_>) -> Result<()> {
    let page: usize = call.cache.shape()[1..].iter().product();
    let offsets = [call.first, call.second, call.third, call.fourth];
    for at in 0..call.rows.numel() {
        let source = match call.table {
            Some(table) => table.get(at / page) as usize * page + at % page,
            None => at,
        };
        let offsets = offsets.iter().flatten();
        let offset: f64 = offsets.map(|offset| offset.get(at % offset.numel())).sum();
        call.rows.set(at, call.cache.get(source) + offset);
    }
    Ok(())
}

fn keep_rows(call: ops::keep_rows::Call<'_>) -> Result<()> {
    let rows = call.x.slice::<f32>().chunks(2).filter(|row| row[0] > 0.0);
    let rows: Vec<_> = rows.collect();
    let kept = call.kept.with_size(rows.len())?;
    kept.into_slice().copy_from_slice(&rows.concat());
    Ok(())
}
