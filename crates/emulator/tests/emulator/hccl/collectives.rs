//! What each call computes, and what it refuses.

use ascend_ops_emulator::{Release, Rule};

use super::*;

const SIZE: usize = 3;

/// Rank `r` has `100 r`, `100 r + 1`, and so on.
fn values(rank: usize, range: std::ops::Range<usize>) -> Vec<f32> {
    range.map(|at| (100 * rank + at) as f32).collect()
}

/// The sum of [`values`] over three ranks.
fn sums(range: std::ops::Range<usize>) -> Vec<f32> {
    range.map(|at| (300 + 3 * at) as f32).collect()
}

fn from_each(piece: impl Fn(usize) -> Vec<f32>) -> Vec<f32> {
    (0..SIZE).flat_map(piece).collect()
}

impl Rank {
    /// A buffer of [`values`], and one of -1.
    fn buffers(&self) -> (usize, usize) {
        (
            self.upload(&values(self.number, 0..12)),
            self.upload(&[-1.0; 12]),
        )
    }
}

#[test]
fn the_even_collectives() {
    ranks(SIZE, |rank| {
        let me = rank.number;
        let comm = rank.comm;
        let stream = rank.stream;
        // Two elements leave a rank without a share.
        for count in [2_usize, 7] {
            let (x, y) = rank.buffers();
            ok!(rank, HcclAllReduce(x, y, count, FP32, SUM, comm, stream));
            assert_eq!(
                rank.read(y, count + 1),
                [sums(0..count), vec![-1.0]].concat()
            );
            assert_eq!(rank.read(x, 12), values(me, 0..12));
        }
        let (x, y) = rank.buffers();
        ok!(rank, HcclReduce(x, y, 4_u64, FP32, SUM, 1, comm, stream));
        assert_eq!(
            rank.read(y, 4),
            if me == 1 { sums(0..4) } else { vec![-1.0; 4] }
        );
        ok!(
            rank,
            HcclReduceScatter(x, y, 2_u64, FP32, SUM, comm, stream)
        );
        assert_eq!(rank.read(y, 2), sums(2 * me..2 * me + 2));
        ok!(rank, HcclAllGather(x, y, 2_u64, FP32, comm, stream));
        assert_eq!(rank.read(y, 6), from_each(|peer| values(peer, 0..2)));
        let source = if me == 2 { x } else { NULL };
        ok!(rank, HcclScatter(source, y, 3_u64, FP32, 2, comm, stream));
        assert_eq!(rank.read(y, 3), values(2, 3 * me..3 * me + 3));
        ok!(
            rank,
            HcclAlltoAll(x, 2_u64, FP32, y, 2_u64, FP32, comm, stream)
        );
        assert_eq!(
            rank.read(y, 6),
            from_each(|peer| values(peer, 2 * me..2 * me + 2))
        );
        ok!(rank, HcclBroadcast(x, 5_u64, FP32, 1, comm, stream));
        ok!(rank, HcclBarrier(comm, stream));
        assert_eq!(
            rank.read(x, 6),
            [values(1, 0..5), values(me, 5..6)].concat()
        );
    });
}

#[test]
fn the_uneven_collectives_with_an_empty_rank() {
    ranks(SIZE, |rank| {
        let me = rank.number;
        let comm = rank.comm;
        let stream = rank.stream;
        let counts = [3_usize, 0, 1];
        let offsets = [2_usize, 9, 0];
        let own = counts[me];
        let start = offsets[me];
        let counts = counts.as_ptr();
        let offsets = offsets.as_ptr();
        let unless_empty = |buffer| if own == 0 { NULL } else { buffer };

        let (x, y) = rank.buffers();
        ok!(
            rank,
            HcclAllGatherV(unless_empty(x), own, y, counts, offsets, FP32, comm, stream)
        );
        assert_eq!(rank.read(y, 6), [200.0, -1.0, 0.0, 1.0, 2.0, -1.0]);
        ok!(
            rank,
            HcclReduceScatterV(
                x,
                counts,
                offsets,
                unless_empty(y),
                own,
                FP32,
                SUM,
                comm,
                stream
            )
        );
        assert_eq!(rank.read(y, 3)[..own], sums(start..start + own));

        let matrix = [[1_usize, 2, 0], [0, 0, 0], [3, 1, 2]];
        let sent = matrix[me];
        let received = matrix.map(|row| row[me]);
        let starts = |counts: [usize; 3]| [0, counts[0], counts[0] + counts[1]];
        let from = starts(sent);
        let to = starts(received);
        let expected = from_each(|peer| {
            let start = starts(matrix[peer])[me];
            values(peer, start..start + received[peer])
        });
        let (x, y) = rank.buffers();
        ok!(
            rank,
            HcclAlltoAllV(x, &sent, &from, FP32, y, &received, &to, FP32, comm, stream)
        );
        assert_eq!(rank.read(y, expected.len()), expected);
        let (x, y) = rank.buffers();
        ok!(
            rank,
            HcclAlltoAllVC(x, &matrix, FP32, y, FP32, comm, stream)
        );
        assert_eq!(rank.read(y, expected.len()), expected);
    });
}

/// `HcclSendRecvItem`.
#[repr(C)]
struct Item(i32, usize, u64, i32, u32);

#[test]
fn sends_and_receives_single_batched_and_grouped() {
    ranks(SIZE, |rank| {
        let me = rank.number;
        let comm = rank.comm;
        let stream = rank.stream;
        let next = (me as u32 + 1) % 3;
        let last = (me + 2) % 3;
        let (x, y) = rank.buffers();
        match me {
            0 => ok!(rank, HcclSend(x, 2_u64, FP32, 2, comm, stream)),
            2 => ok!(rank, HcclRecv(y, 2_u64, FP32, 0, comm, stream)),
            _ => {}
        }
        assert_eq!(
            rank.read(y, 2),
            if me == 2 { [0.0, 1.0] } else { [-1.0; 2] }
        );

        // A ring, whose items HCCL pairs by their size.
        let items = [
            Item(0, x, 1, FP32, next),
            Item(0, x + 4, 2, FP32, next),
            Item(1, y + 4, 2, FP32, last as u32),
            Item(1, y, 1, FP32, last as u32),
            Item(0, NULL, 0, FP32, next),
        ];
        ok!(rank, HcclBatchSendRecv(&items, 5, comm, stream));
        assert_eq!(rank.read(y, 3), values(last, 0..3));

        ok!(rank, HcclGroupStart());
        ok!(rank, HcclSend(x, 4_u64, FP32, next, comm, stream));
        ok!(rank, HcclGroupStart());
        ok!(rank, HcclSend(x, 1_u64, FP32, me as u32, comm, stream));
        ok!(rank, HcclGroupEnd());
        ok!(rank, HcclRecv(y, 4_u64, FP32, last as u32, comm, stream));
        ok!(rank, HcclRecv(y + 16, 1_u64, FP32, me as u32, comm, stream));
        ok!(rank, HcclGroupEnd());
        assert_eq!(
            rank.read(y, 5),
            [values(last, 0..4), values(me, 0..1)].concat()
        );
    });
}

#[test]
fn buffers_of_several_chunks_in_place() {
    const PIECE: usize = 300_001;
    ranks(SIZE, |rank| {
        let me = rank.number;
        let comm = rank.comm;
        let stream = rank.stream;
        let start = values(me, 0..3 * PIECE);
        let expected = sums(0..3 * PIECE);
        let x = rank.upload(&start);
        rank.sum(x, 3 * PIECE);
        assert!(rank.read(x, 3 * PIECE) == expected);

        // Into the piece that goes to rank 0, and then from there to all.
        let x = rank.upload(&start);
        ok!(
            rank,
            HcclReduceScatter(x, x, PIECE, FP32, SUM, comm, stream)
        );
        ok!(rank, HcclAllGather(x, x, PIECE, FP32, comm, stream));
        assert!(rank.read(x, 3 * PIECE) == expected);
    });
}

#[test]
fn eight_ranks_add_in_their_order_whichever_comes_first() {
    let terms = [1e8_f32, 3.0, 3.0, -1e8, 0.5, 1e-8, 1e4, -1e4];
    let expected: f32 = terms.iter().sum();
    assert_ne!(expected, terms.iter().rev().sum::<f32>());
    ranks(8, |rank| {
        for count in [1, 8, 1000] {
            let x = rank.upload(&vec![terms[rank.number]; count]);
            rank.sum(x, count);
            assert_eq!(rank.read(x, count), vec![expected; count]);
        }
    });
}

#[test]
fn one_rank_copies() {
    ranks(1, |rank| {
        let (x, y) = rank.buffers();
        ok!(
            rank,
            HcclAllReduce(x, y, 3_u64, FP32, SUM, rank.comm, rank.stream)
        );
        ok!(rank, HcclBarrier(rank.comm, rank.stream));
        assert_eq!(rank.read(y, 3), [0.0, 1.0, 2.0]);
    });
}

/// A small whole number in an `HcclDataType`, as the first bytes of eight.
fn encoded(dtype: i32, number: i64) -> [u8; 8] {
    let (bits, width) = match dtype {
        0 => (number as u64, 1),
        1 => (number as u64, 2),
        2 => (number as u64, 4),
        3 => (half::f16::from_f32(number as f32).to_bits().into(), 2),
        4 => ((number as f32).to_bits().into(), 4),
        10 => ((number as f64).to_bits(), 8),
        11 => (half::bf16::from_f32(number as f32).to_bits().into(), 2),
        _ => (number as u64, 8),
    };
    let mut bytes = bits.to_le_bytes();
    bytes[width..].fill(0);
    bytes
}

#[test]
fn each_chip_has_its_dtypes_and_reductions() {
    for (soc, reduced, moved) in [
        ("a2", &[0, 1, 2, 3, 4, 5, 11][..], &[][..]),
        ("950", &[0, 1, 2, 3, 4, 5, 6, 10, 11], &[14, 15, 16, 17]),
    ] {
        ranks_of(Emulator::builder().soc(soc), 2, |rank| {
            let x = rank.malloc(8);
            let comm = rank.comm;
            let stream = rank.stream;
            for dtype in 0..19 {
                // The product wraps in int8.
                for (op, result) in [(0, 23), (1, 132), (2, 12), (3, 11)] {
                    let mut bytes = encoded(dtype, 11 + rank.number as i64);
                    ok!(rank, aclrtMemcpy(x, 8_usize, &bytes, 8_usize, TO_DEVICE));
                    let status = c!(rank, HcclAllReduce(x, x, 1_u64, dtype, op, comm, stream));
                    if !reduced.contains(&dtype) || op == 1 && matches!(dtype, 1 | 11) {
                        assert_eq!(status, E_NOT_SUPPORT, "{soc} {dtype} {op}");
                        continue;
                    }
                    assert_eq!((status, rank.wait().0), (0, 0));
                    ok!(rank, aclrtMemcpy(&mut bytes, 8_usize, x, 8_usize, TO_HOST));
                    assert_eq!(bytes, encoded(dtype, result), "{soc} {dtype} {op}");
                }
                let status = c!(rank, HcclBroadcast(x, 1_u64, dtype, 0, comm, stream));
                let is_moved = dtype <= 11 || moved.contains(&dtype);
                assert_eq!(status, if is_moved { 0 } else { E_NOT_SUPPORT });
                assert_eq!(rank.wait().0, 0);
            }
            let counts = [1_u64, 1];
            let offsets = [0_u64, 0];
            for (dtype, op) in [(5, SUM), (FP32, 1)] {
                let status = c!(
                    rank,
                    HcclReduceScatterV(x, &counts, &offsets, x, 1_u64, dtype, op, comm, stream)
                );
                assert_eq!(status, if soc == "950" { 0 } else { E_NOT_SUPPORT });
            }
            assert_eq!(rank.wait().0, 0);
        });
    }
}

#[test]
fn wrong_arguments_are_refused_at_the_call() {
    ranks(1, |rank| {
        let (x, y) = rank.buffers();
        let comm = rank.comm;
        let stream = rank.stream;
        let bad = |status, expected| rank.refused(status, expected, Rule::BadArgument);
        bad(rank.try_sum(NULL, 1, comm, stream), E_PTR);
        bad(rank.try_sum(x, 1, NULL, stream), E_PTR);
        bad(rank.try_sum(x, 1, comm, NULL), E_PTR);
        bad(rank.try_sum(x, usize::MAX, comm, stream), E_PARA);
        bad(
            c!(rank, HcclBroadcast(x, 1_u64, FP32, 1, comm, stream)),
            E_PARA,
        );
        bad(
            c!(
                rank,
                HcclAlltoAll(x, 1_u64, FP32, x, 1_u64, FP32, comm, stream)
            ),
            E_PARA,
        );
        bad(
            c!(
                rank,
                HcclAlltoAll(x, 1_u64, FP32, y, 2_u64, FP32, comm, stream)
            ),
            E_PARA,
        );
        bad(
            c!(
                rank,
                HcclAlltoAll(x, 1_u64, FP32, y, 1_u64, 2, comm, stream)
            ),
            E_PARA,
        );
        bad(
            c!(
                rank,
                HcclAllGatherV(x, 2_u64, y, &1_u64, &0_u64, FP32, comm, stream)
            ),
            E_PARA,
        );
        bad(
            c!(
                rank,
                HcclAllGatherV(x, 1_u64, y, NULL, &0_u64, FP32, comm, stream)
            ),
            E_PTR,
        );
        bad(
            c!(
                rank,
                HcclBatchSendRecv(&Item(2, x, 1, FP32, 0), 1, comm, stream)
            ),
            E_PARA,
        );
        bad(c!(rank, HcclGroupEnd()), E_PARA);
        assert_eq!(
            c!(rank, HcclSend(x, 1_u64, FP32, 0, comm, stream)),
            E_NOT_SUPPORT
        );

        rank.refused(
            rank.try_sum(x, 1000, comm, stream),
            E_PARA,
            Rule::OutOfBounds,
        );
        let far = c!(
            rank,
            HcclAllGatherV(x, 1_u64, y, &1_u64, &u64::MAX, FP32, comm, stream)
        );
        rank.refused(far, E_PARA, Rule::WrongMemory);
        let on_host = [0.0_f32].as_ptr() as usize;
        rank.refused(
            rank.try_sum(on_host, 1, comm, stream),
            E_PARA,
            Rule::WrongMemory,
        );
        rank.refused(rank.try_sum(x, 1, stream, stream), E_PARA, Rule::DeadHandle);
        // With no elements, HCCL looks at nothing else.
        assert_eq!(rank.try_sum(NULL, 0, NULL, NULL), 0);
        assert_eq!(rank.emulator.counts().queued, 0);
    });
}

#[test]
fn older_releases_lack_the_newer_functions() {
    let has = |release, name| {
        let emulator = Emulator::builder().release(release).build().unwrap();
        emulator.function(name).is_some()
    };
    assert!(has(Release::V8_1, "HcclAllGatherV") && !has(Release::V8_1, "HcclAlltoAllVC"));
    assert!(has(Release::V9_0, "HcclGroupStart") && !has(Release::V8_5, "HcclGroupStart"));
}
