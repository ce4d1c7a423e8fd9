//! Gathers and scatters.

use ascend_ops_kernels::loops::{Places, Update, gather, scatter};

use super::*;

/// The listed rows of each matrix of a tensor of rank 3.
fn rows_of(tensor: &Tensor, rows: &[usize]) -> Places {
    let shape = &tensor.shape;
    let strides = &tensor.strides;
    Places::default()
        .then_strided(&shape[..1], &strides[..1])
        .then_listed(rows.iter().map(|row| row * strides[1]).collect())
        .then_strided(&shape[2..], &strides[2..])
}

/// The row-major indices of those elements.
fn indices_of(shape: [usize; 3], rows: &[usize]) -> Vec<usize> {
    let [matrices, height, width] = shape;
    let starts =
        (0..matrices).flat_map(|at| rows.iter().map(move |row| (at * height + row) * width));
    starts.flat_map(|start| start..start + width).collect()
}

#[test]
fn a_gather_moves_every_width_on_any_threads() {
    let rows = random(3001, |rng| rng.random_range(0..7));
    for dtype in [DType::I8, DType::BF16, DType::F32, DType::Complex128] {
        for shape in [[3, 7, 1], [2, 7, 37], [2, 7, 0]] {
            for lie in LIES {
                let x = Tensor::whole(dtype, &shape, lie);
                let values = x.values();
                let expected: Vec<_> = indices_of(shape, &rows)
                    .iter()
                    .map(|&i| values[i])
                    .collect();
                let count = expected.len();
                for parallel in [&Serial as &dyn Parallel, &Three] {
                    let mut out = Tensor::blank(dtype, &[count], Lie::Packed);
                    let bytes = &mut cast_slice_mut(&mut out.words)[..dtype.bytes_for(count)];
                    let cpu = Cpu::new(parallel).unwrap();
                    gather(cpu, x.view(), &rows_of(&x, &rows), bytes).unwrap();
                    assert!(out.values() == expected, "{dtype} {shape:?} {lie:?}");
                }
            }
        }
    }
}

#[test]
fn a_scatter_takes_repeated_places_in_order() {
    type Combine = fn(Scalar, Scalar) -> Scalar;
    let updates: [(Update, Combine); 3] = [
        (Update::Replace, |_, new| new),
        (Update::Add(Scalar::Int(3)), |old, new| {
            old + Scalar::Int(3) * new
        }),
        (Update::Multiply, |old, new| old * new),
    ];
    let shape = [2, 5, 9];
    let rows = [4, 0, 4, 2];
    for dtype in [DType::I8, DType::I64, DType::F16, DType::F32] {
        let source = Tensor::whole(dtype, &[2, 4, 9], Lie::Transposed);
        for (update, combine) in updates {
            for lie in LIES {
                let x = Tensor::whole(dtype, &shape, lie);
                let mut values = x.values();
                for (at, new) in indices_of(shape, &rows).into_iter().zip(source.values()) {
                    values[at] = combine(values[at], new);
                }
                let expected = Tensor::from_fn(dtype, &shape, lie, |i| values[i]);
                let places = rows_of(&x, &rows);
                let run = |cpu: Cpu, out: ViewMut| {
                    scatter(cpu, update, source.view(), &places, out).unwrap()
                };
                for out in x.after(run) {
                    out.assert_is(&expected, &format!("{dtype} {update:?} {lie:?}"));
                }
            }
        }
    }
}

#[test]
fn a_gather_large_enough_to_stream_is_the_same() {
    const WIDTH: usize = 4099;
    let table = crate::random_bytes(7 * WIDTH);
    let starts = Vec::from_iter((0..8200).map(|row| row * row % 7 * WIDTH));
    let places = Places::default().then_listed(starts.clone());
    let places = places.then_strided(&[WIDTH], &[1]);
    let from = View::packed(DType::U8, &[table.len()], &table).unwrap();
    for cpu in crate::cpus() {
        let mut out = vec![0; starts.len() * WIDTH];
        gather(cpu, from, &places, &mut out).unwrap();
        for (row, &start) in out.chunks(WIDTH).zip(&starts) {
            assert!(*row == table[start..][..WIDTH], "{}", cpu.level);
        }
    }
}

#[test]
fn places_outside_the_tensor_are_refused() {
    let mut x = Tensor::of(DType::F32, &[1.0, 2.0]);
    let one = Tensor::of(DType::F32, &[3.0]);
    let listed = |offsets: &[usize]| Places::default().then_listed(offsets.to_vec());
    for (places, cause) in [
        (listed(&[2]), "reach to 2"),
        (listed(&[0, 1]), "are 2, for 1"),
    ] {
        assert_refused(gather(serial(), x.view(), &places, &mut [0; 4]), cause);
        let replaced = scatter(serial(), Update::Replace, one.view(), &places, x.view_mut());
        assert_refused(replaced, cause);
    }
}
