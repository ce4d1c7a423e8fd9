//! Collectives, with a thread for each rank. `ASCEND_OPS_TEST_RANKS=N` runs those that make no
//! mistake on the first N NPUs.

use std::{env, thread};

use ascend_ops::runtime::{Cann, RootInfo};
use ascend_ops::sharding::{RaggedShard, Reduction};
use ascend_ops::{Communicator, DType, Device, Graph, Result, Tensor, sys};
use ascend_ops_emulator::{Emulator, Rule};

use crate::rig::*;

fn open(cann: &Cann, count: usize) -> Result<Vec<Device>> {
    (0..count).map(|index| cann.device(index)).collect()
}

fn on_devices(test: impl Fn(&[Device]) -> Result<()>) {
    if let Ok(count) = env::var("ASCEND_OPS_TEST_RANKS") {
        let devices = open(&Cann::load().unwrap(), count.parse().unwrap());
        return test(&devices.unwrap()).unwrap();
    }
    for (soc, count) in [("a2", 3), ("950", 2)] {
        let builder = Emulator::builder().soc(soc).devices(count).strict(true);
        with_cann(builder, |_, cann| test(&open(cann, count)?));
    }
}

fn in_threads<T: Send>(items: Vec<T>, run: impl Fn(T) -> Result<()> + Sync) {
    thread::scope(|scope| {
        for item in items {
            scope.spawn(|| run(item).unwrap());
        }
    });
}

fn on_ranks(test: impl Fn(&Communicator) -> Result<()> + Sync) {
    on_devices(|devices| {
        in_threads(Communicator::for_devices(devices)?, |own| {
            test(&own).and_then(|()| own.device().synchronize())
        });
        Ok(())
    });
}

/// Two emulated ranks, for one thread to use.
fn with_pair(test: impl FnOnce(&Emulator, &Communicator, &Communicator) -> Result<()>) {
    with_cann(Emulator::builder().devices(2), |emulator, cann| {
        let ranks = Communicator::for_devices(&open(cann, 2)?)?;
        test(emulator, &ranks[0], &ranks[1])
    });
}

/// Element `index` of the tensor of `rank`.
fn value(rank: usize, index: usize) -> i32 {
    (100 * rank + index) as i32
}

fn numbered(own: &Communicator, shape: &[usize]) -> Result<Tensor> {
    let values = (0..shape.iter().product()).map(|index| value(own.rank(), index));
    Tensor::from_slice(own.device(), &Vec::from_iter(values), shape)
}

#[test]
fn reductions_combine_every_rank() {
    type Fold = fn(f64, f64) -> f64;
    let folds: [(_, Fold); 4] = [
        (Reduction::Sum, |a, b| a + b),
        (Reduction::Prod, |a, b| a * b),
        (Reduction::Max, f64::max),
        (Reduction::Min, f64::min),
    ];
    let term = |rank: usize, index: usize| [1.0, -1.0, 2.0, 0.0, -1.0][(rank + 2 * index) % 5];
    on_ranks(|own| {
        let rank = own.rank();
        let size = own.size();
        let terms = Vec::from_iter((0..2 * size).map(|index| term(rank, index)));
        for (reduction, fold) in folds {
            let total = |index| (0..size).map(|rank| term(rank, index)).reduce(fold);
            let expected = Vec::from_iter((0..2 * size).filter_map(total));
            for dtype in [DType::F32, DType::F16, DType::I32] {
                let x = Tensor::from_f64(own.device(), dtype, &[size, 2], &terms)?;
                assert_eq!(own.all_reduce(&x, reduction)?.to_f64()?, expected);
                let part = own.reduce_scatter(&x, reduction)?;
                assert_eq!(part.to_f64()?, expected[2 * rank..][..2]);
                let at_root = own.reduce(&x, reduction, 1)?.map(|y| y.to_f64());
                assert_eq!(at_root.transpose()?, (rank == 1).then(|| expected.clone()));
                assert_eq!(x.to_f64()?, terms);
            }
        }
        Ok(())
    });
}

#[test]
fn means_and_logical_reductions_are_made_of_others() {
    on_ranks(|own| {
        let npu = own.device();
        let rank = own.rank();
        let x = Tensor::from_slice(npu, &[2.0 * rank as f32], &[])?;
        let mean = own.all_reduce(&x, Reduction::Avg)?;
        assert_eq!(mean.to_f64()?, [own.size() as f64 - 1.0]);
        let flags = Tensor::from_slice(npu, &[true, rank == 1, false], &[3])?;
        let reduced = |reduction| own.all_reduce(&flags, reduction)?.to_vec::<bool>();
        assert_eq!(reduced(Reduction::All)?, [true, false, false]);
        assert_eq!(reduced(Reduction::Max)?, [true, true, false]);
        Ok(())
    });
}

#[test]
fn parts_reach_their_ranks() {
    on_ranks(|own| {
        let rank = own.rank();
        let size = own.size();
        let from_each = |indices: [usize; 2]| {
            Vec::from_iter((0..size).flat_map(|peer| indices.map(|index| value(peer, index))))
        };
        let gathered = own.all_gather(&numbered(own, &[1, 2])?)?;
        assert_eq!(gathered.shape(), [size, 1, 2]);
        assert_eq!(gathered.to_vec::<i32>()?, from_each([0, 1]));

        let parts = numbered(own, &[size, 2])?;
        let mine = [2 * rank, 2 * rank + 1];
        assert_eq!(own.all_to_all(&parts)?.to_vec::<i32>()?, from_each(mine));
        let meta = Tensor::meta(DType::I32, &[size, 2])?;
        let part = own.scatter(if rank == 1 { &parts } else { &meta }, 1)?;
        assert_eq!(part.to_vec::<i32>()?, mine.map(|index| value(1, index)));

        let mut x = numbered(own, &[2])?;
        match rank {
            0 => own.receive(&mut x, 1)?,
            1 => own.send(&x, 0)?,
            _ => {}
        }
        own.barrier()?;
        own.broadcast(&mut x, 0)?;
        assert_eq!(x.to_vec::<i32>()?, [100, 101]);
        Ok(())
    });
}

#[test]
fn every_dtype_travels() {
    on_ranks(|own| {
        for &dtype in DType::ALL {
            let of = |rank| (0..dtype.bytes_for(6)).map(move |at| ((at + rank) % 2) as u8);
            let x = Tensor::from_bytes(own.device(), dtype, &[6], &Vec::from_iter(of(own.rank())))?;
            let expected = Vec::from_iter((0..own.size()).flat_map(of));
            assert_eq!(own.all_gather(&x)?.to_bytes()?, expected, "{dtype}");
        }
        Ok(())
    });
}

#[test]
fn views_and_empty_tensors_are_taken() {
    on_ranks(|own| {
        let x = numbered(own, &[3, 2])?;
        let last = own.size() - 1;
        let highest = |view: Tensor| own.all_reduce(&view, Reduction::Max)?.to_vec::<i32>();
        assert_eq!(highest(x.select(0, 2)?)?, [4, 5].map(|at| value(last, at)));
        assert_eq!(
            highest(x.select(1, 1)?)?,
            [1, 3, 5].map(|at| value(last, at))
        );
        assert_eq!(highest(x.narrow(0, 1, 0)?)?, [0; 0]);
        own.broadcast(&mut x.narrow(1, 0, 0)?, 0)?;
        own.broadcast(&mut x.select(1, 0)?, 0)?;
        let expected = [0, 1, 2, 3, 4, 5].map(|at| value(own.rank() * (at % 2), at));
        assert_eq!(x.to_vec::<i32>()?, expected);
        Ok(())
    });
}

#[test]
fn uneven_parts_are_counted_in_rows() {
    on_ranks(|own| {
        // Rank `r` gets `r` rows from each.
        let rank = own.rank();
        let size = own.size();
        let sent = Vec::from_iter(0..size);
        let before = (0..rank).sum::<usize>();
        let x = numbered(own, &[sent.iter().sum(), 2])?;
        let y = own.all_to_all_uneven(&x, &sent, &vec![rank; size])?;
        let from = |peer| (2 * before..2 * (before + rank)).map(move |at| value(peer, at));
        assert_eq!(y.shape(), [rank * size, 2]);
        assert_eq!(y.to_vec::<i32>()?, Vec::from_iter((0..size).flat_map(from)));
        Ok(())
    });
}

#[test]
fn a_ragged_shard_is_split_anew_with_empty_ranks() {
    on_ranks(|own| {
        let cuts = [[4, 6, 0], [0, 1, 0], [1, 0, 4], [0, 1, 0], [3, 7, 0]].map(|three| {
            let units = three.into_iter().chain(std::iter::repeat(0));
            Vec::from_iter(units.take(own.size()))
        });
        let elements = |units: &[u64]| {
            let unit = 30 / units.iter().sum::<u64>();
            let start = unit * units[..own.rank()].iter().sum::<u64>();
            Vec::from_iter((start..start + unit * units[own.rank()]).map(|at| at as i32))
        };
        let first = elements(&cuts[0]);
        let mut local = Tensor::from_slice(own.device(), &first, &[first.len() / 3, 3])?;
        for (source, target) in cuts.iter().zip(&cuts[1..]) {
            let [from, to] = [source, target].map(|units| RaggedShard::new(&[0], units).unwrap());
            local = own.resplit(&local, &[10, 3], &from, &to)?;
            assert_eq!(local.to_vec::<i32>()?, elements(target));
        }
        Ok(())
    });
}

/// On the emulator a missing event is a race, and memory that is given out too early a wrong sum.
#[test]
fn collectives_are_ordered_with_other_streams_and_keep_their_buffers() {
    on_ranks(|own| {
        let side = &own.device().new_stream()?;
        let adder = Adder::new(side)?;
        let one = filled(side, 1.0)?;
        let mut x = one.clone();
        let mut expected = 1.0;
        for _ in 0..2 {
            let term = adder.add(side, &x, &one)?;
            x = own.all_reduce(&term, Reduction::Sum)?;
            drop(term);
            drop(Tensor::zeros(side, DType::F16, &SHAPE)?);
            expected = (expected + 1.0) * own.size() as f64;
        }
        assert_eq!(value_of(&adder.add(side, &x, &one)?)?, expected + 1.0);
        Ok(())
    });
}

#[test]
fn ranks_join_through_the_bytes_of_a_root_info() {
    on_devices(|devices| {
        let root = RootInfo::new(&devices[0])?;
        let size = devices.len();
        in_threads(devices.iter().rev().enumerate().collect(), |(rank, npu)| {
            let own = Communicator::join(npu, &RootInfo::from_bytes(root.as_bytes())?, rank, size)?;
            let all = own.all_gather(&numbered(&own, &[])?)?.to_vec::<i32>()?;
            assert_eq!(all, Vec::from_iter((0..size).map(|rank| value(rank, 0))));
            Ok(())
        });
        Ok(())
    });
}

#[test]
fn no_collective_waits_and_a_dropped_communicator_finishes_its_calls() {
    with_cann(Emulator::builder().devices(2), |emulator, cann| {
        let ranks = Communicator::for_devices(&open(cann, 2)?)?;
        let terms = [numbered(&ranks[0], &[2])?, numbered(&ranks[1], &[2])?];
        let waits = emulator.counts().synchronizations;
        let sum = |rank: usize| ranks[rank].all_reduce(&terms[rank], Reduction::Sum);
        let sums = [sum(0)?, sum(1)?];
        assert_eq!(emulator.counts().synchronizations, waits);
        drop((ranks, terms));
        assert_eq!(sums[1].to_vec::<i32>()?, [100, 102]);
        Ok(())
    });
}

#[test]
fn bad_arguments_are_refused_before_hccl_sees_them() {
    with_pair(|emulator, own, other| {
        let npu = own.device();
        let sum = Reduction::Sum;
        let mut x = numbered(own, &[3])?;
        let zeros = |dtype| Tensor::zeros(npu, dtype, &[3]);
        let flags = zeros(DType::Bool)?;
        let nibbles = zeros(DType::Int4)?;
        let mut fixed = Tensor::read_only(npu, &[1], &[1])?;
        npu.synchronize()?;
        assert_says(other.all_gather(&x), &["on npu:0, not on npu:1"]);
        assert_says(own.all_gather(&x.to(&Device::cpu())?), &["on cpu"]);
        assert_says(own.all_gather(&nibbles), &["3 elements", "not whole bytes"]);
        assert_says(own.all_reduce(&flags, sum), &["Sum does not apply to bool"]);
        assert_says(
            own.all_reduce(&x, Reduction::Avg),
            &["Avg does not apply to i32"],
        );
        assert_says(own.reduce(&x, sum, 2), &["no rank 2 among 2"]);
        assert_says(own.reduce_scatter(&x, sum), &["each of 2 ranks, got [3]"]);
        assert_says(own.send(&x, 0), &["its own peer"]);
        assert_says(own.receive(&mut x, usize::MAX), &["there is no rank"]);
        assert_says(own.broadcast(&mut fixed, 1), &["read-only"]);
        assert_says(
            own.broadcast(&mut x.expand(&[2, 3])?, 1),
            &["repeats elements"],
        );
        assert_says(
            own.all_to_all_uneven(&x, &[1, 1], &[0, 0]),
            &["do not add up"],
        );
        assert_says(
            own.all_to_all_uneven(&x, &[1, 2], &[3]),
            &["each of 2 ranks"],
        );
        assert_says(
            own.all_to_all_uneven(&x, &[1, 2], &[usize::MAX; 2]),
            &["overflows"],
        );
        let [halves, thirds] =
            [&[1, 1][..], &[1, 1, 1]].map(|it| RaggedShard::new(&[0], it).unwrap());
        assert_says(
            own.resplit(&x, &[8], &halves, &halves),
            &["holds 4 elements", "has 3"],
        );
        assert_says(
            own.resplit(&x, &[9], &thirds, &thirds),
            &["not for 2 ranks"],
        );
        let captured = Graph::capture(npu, [], [], |[], []| own.barrier());
        assert_says(captured.map(drop), &["a collective"]);
        assert_eq!(emulator.counts().queued, 0);
        Ok(())
    });
}

#[test]
fn a_communicator_needs_distinct_npus_of_one_cann() {
    with_cann(Emulator::builder().devices(2), |emulator, cann| {
        let npu = cann.device(0)?;
        let beside = |other| Communicator::for_devices(&[npu.clone(), other]);
        assert_says(Communicator::for_devices(&[]), &["no devices"]);
        assert_says(beside(Device::cpu()), &["needs an NPU"]);
        assert_says(beside(npu.new_stream()?), &["npu:0 is named twice"]);
        assert_says(
            beside(emulator.device(1)?),
            &["npu:1 belongs to another CANN"],
        );
        assert_says(RootInfo::from_bytes(&[0; 8]), &["4108 bytes, got 8"]);
        let root = RootInfo::new(&npu)?;
        assert_says(
            Communicator::join(&npu, &root, 2, 2),
            &["no rank 2 among 2"],
        );
        emulator.fail_next("HcclCommInitAll", sys::HCCL_E_TIMEOUT);
        assert_says(
            beside(cann.device(1)?),
            &["HcclCommInitAll", "HCCL_E_TIMEOUT (9)"],
        );
        Ok(())
    });
}

#[test]
fn hccls_refusals_and_faults_are_errors() {
    with_pair(|emulator, first, second| {
        let halves = Tensor::zeros(first.device(), DType::BF16, &[2])?;
        let product = first.all_reduce(&halves, Reduction::Prod);
        assert_says(product, &["HcclAllReduce", "HCCL_E_NOT_SUPPORT"]);

        let short = numbered(first, &[2])?;
        let long = numbered(second, &[3])?;
        let sum = first.all_reduce(&short, Reduction::Sum)?;
        second.all_reduce(&long, Reduction::Sum)?;
        assert_says(sum.to_f64(), &["rank 1 calls HcclAllReduce(3 int32, sum)"]);
        assert!(second.device().synchronize().is_err());
        assert_eq!(emulator.take_misuses()[0].rule, Rule::RankMismatch);
        Ok(())
    });
}
