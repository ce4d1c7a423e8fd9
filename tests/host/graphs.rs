//! Capturing a closure, and replaying it with new inputs.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

use ascend_ops::ops::{fused_infer_attention_score as attention, scatter_pa_kv_cache};
use ascend_ops::runtime::{Cann, PinnedBuffer};
use ascend_ops::{DType, Device, Error, Graph, Result, Tensor, aten, sys};
use ascend_ops_emulator::Emulator;

use crate::failures::fail_each_call_of;
use crate::rig::*;

const WIDTH: usize = 64;
const BLOCK: usize = 16;
const BLOCKS: usize = 3;
/// Token `n` stands for a row of 12 times `n`, whose means below are whole numbers.
const TOKENS: usize = 9;

fn host<T: ascend_ops::Element>(values: &[T]) -> Tensor {
    Tensor::from_slice(&Device::cpu(), values, &[values.len()]).unwrap()
}

fn floats(device: &Device, values: &[f32]) -> Result<Tensor> {
    Tensor::from_slice(device, values, &[values.len()])
}

fn flip(x: &Tensor, axes: &[i64]) -> Result<Tensor> {
    Ok(aten::flip::call(&x.device(), x, axes, &Default::default())?.out)
}

/// Each layer stores the token's row, and attends with a query of zeros: to the mean of its rows.
/// The result is the sum over the layers.
fn decode_step(device: &Device, layers: usize) -> Result<Graph<'static, Tensor, 3, 1>> {
    let rows: Vec<_> = (0..TOKENS * WIDTH)
        .map(|at| (at / WIDTH * 12) as f64)
        .collect();
    let embedding = Tensor::from_f64(device, DType::F16, &[TOKENS, 1, WIDTH], &rows)?;
    let cache = || Tensor::zeros(device, DType::F16, &[BLOCKS, BLOCK, 1, WIDTH]);
    let caches = (0..layers).map(|_| Ok([cache()?, cache()?]));
    let mut caches: Vec<_> = caches.collect::<Result<_>>()?;
    let own = device.clone();
    let [ids, slots, table] = [host(&[0i64]), host(&[0i32]), host(&[0i32, 0])];
    Graph::capture(
        device,
        [&ids, &slots, &table],
        [&[1]],
        move |[ids, slots, table], [lengths]| {
            let row = embedding.index_select(0, ids)?;
            let query = Tensor::zeros(&own, DType::F16, &[1, 1, WIDTH])?;
            let table = table.view(&[1, 2])?;
            let store = scatter_pa_kv_cache::Options::new().cache_mode("Norm");
            let attend = attention::Options::new()
                .input_layout("TND")
                .actual_seq_lengths(&[1])
                .actual_seq_lengths_kv(lengths)
                .block_table(&table)
                .block_size(BLOCK as i64);
            let mut sum = query.clone();
            for [keys, values] in &mut caches {
                scatter_pa_kv_cache::call(&own, &row, &row, keys, values, slots, &store)?;
                let paged = [BLOCKS, BLOCK, WIDTH];
                let keys = keys.view(&paged)?;
                let values = values.view(&paged)?;
                sum = (&sum
                    + &attention::call(&own, &query, &keys, &values, &attend)?.attention_out)?;
            }
            Ok(sum)
        },
    )
}

/// Gives `token` the place `position` of a sequence that starts in `block`.
fn decode<'a>(
    graph: &'a mut Graph<'_, Tensor, 3, 1>,
    token: i64,
    block: i32,
    position: i32,
) -> Result<&'a Tensor> {
    let slot = block * BLOCK as i32 + position;
    let inputs = [host(&[token]), host(&[slot]), host(&[block, -1])];
    graph.replay(inputs.each_ref(), [&[i64::from(position) + 1]])
}

#[test]
fn a_replay_sees_new_tokens_slots_tables_and_lengths() {
    everywhere(|device| {
        let mut graph = decode_step(device, 2)?;
        let steps = [
            (1, 2, 0, 12.0),
            (3, 2, 1, 24.0),
            (5, 0, 0, 60.0),
            (8, 2, 2, 48.0),
            (4, 0, 1, 54.0),
        ];
        let mut results = Vec::new();
        for (token, block, position, _) in steps {
            results.push(decode(&mut graph, token, block, position)?.to(device)?);
        }
        for (result, (.., mean)) in results.iter().zip(steps) {
            assert_eq!(value_of(result)?, 2.0 * mean);
        }
        Ok(())
    });
}

#[test]
fn a_replay_makes_four_calls_for_each_attention_and_never_waits() {
    let calls_of_a_replay = |layers| {
        let mut calls = Vec::new();
        with_cann(Emulator::builder().record_calls(true), |emulator, cann| {
            let mut graph = decode_step(&cann.device(0)?, layers)?;
            let waits = emulator.counts().synchronizations;
            decode(&mut graph, 1, 0, 0)?;
            emulator.take_calls();
            decode(&mut graph, 1, 0, 1)?;
            calls = emulator.take_calls();
            assert_eq!(emulator.counts().synchronizations, waits);
            Ok(())
        });
        calls
    };
    let one = calls_of_a_replay(1);
    let three = calls_of_a_replay(3);
    assert_eq!(three.len() - one.len(), 2 * 4, "{three:?}");
    let operators: Vec<_> = one
        .iter()
        .filter(|call| call.starts_with("aclnn"))
        .collect();
    assert_eq!(operators.len(), 2, "{operators:?}");
}

#[test]
fn values_that_an_operator_would_refuse_are_refused_and_the_graph_goes_on() {
    everywhere(|device| {
        let mut graph = decode_step(device, 1)?;
        decode(&mut graph, 2, 1, 0)?;
        assert_says(decode(&mut graph, 9, 1, 1), &["index_select", "index"]);
        assert_says(
            decode(&mut graph, 1, 3, 0),
            &["`slot_mapping` holds a slot"],
        );
        // The second entry of the table is -1.
        assert_says(
            decode(&mut graph, 1, 1, 16),
            &["`block_table` names a block"],
        );
        let [ids, slots, table] = [host(&[0i64]), host(&[-1i32]), host(&[0i32, 1])];
        assert_says(
            graph.replay([&ids, &slots, &table], [&[33]]),
            &["actual_seq_lengths_kv", "32"],
        );
        assert_says(
            graph.replay([&ids, &slots, &table], [&[1, 1]]),
            &["list 0", "length 1, got 2"],
        );
        assert_says(
            graph.replay([&ids, &ids, &table], [&[1]]),
            &["tensor 1", "i32[1], got i64[1]"],
        );
        let meta = Tensor::meta(DType::I64, &[1])?;
        assert_says(
            graph.replay([&meta, &slots, &table], [&[1]]),
            &["an input of a graph", "cpu"],
        );
        assert_eq!(value_of(decode(&mut graph, 4, 1, 1)?)?, 36.0);
        Ok(())
    });
}

#[test]
fn a_capture_runs_nothing_and_each_replay_runs_all() {
    everywhere(|device| {
        let total = floats(device, &[0.0])?;
        let mut step = floats(device, &[1.0])?;
        let mut inner = total.clone();
        let shared = step.clone();
        let mut graph = Graph::capture(device, [], [], move |[], []| inner.add_in_place(&shared))?;
        assert_eq!(value_of(&total)?, 0.0);
        graph.replay([], [])?;
        step.copy_from(&host(&[10.0f32]))?;
        graph.replay([], [])?;
        assert_eq!(value_of(&total)?, 11.0);
        Ok(())
    });
}

#[test]
fn a_graph_keeps_what_it_uses_and_shares_no_memory_with_later_tensors() {
    on_npu(|npu| {
        let weight = floats(npu, &[3.0; 4])?;
        let mut graph = Graph::capture(npu, [&host(&[0.0f32; 4])], [], move |[x], []| {
            &(&(x + &weight)? * &weight)? - x
        })?;
        npu.empty_cache()?;
        let later: Vec<_> = (0..8)
            .map(|_| floats(npu, &[-1.0; 4]))
            .collect::<Result<_>>()?;
        let result = graph.replay([&host(&[2.0f32; 4])], [])?.clone();
        drop(graph);
        let _others = [floats(npu, &[0.0; 4])?, floats(npu, &[0.0; 4])?];
        assert_eq!(value_of(&result)?, 13.0);
        for tensor in &later {
            assert_eq!(value_of(tensor)?, -1.0);
        }
        Ok(())
    });
}

#[test]
fn temporaries_share_memory_and_all_goes_back_with_the_graph() {
    on_emulator(|_, npu| {
        let memory_for = |layers| {
            let caches = layers * 2 * (2 * BLOCKS * BLOCK * WIDTH + 512);
            let _graph = decode_step(npu, layers)?;
            Ok::<_, Error>(npu.memory_stats()?.in_use - caches)
        };
        assert_eq!(memory_for(12)?, memory_for(3)?);
        assert_eq!(npu.memory_stats()?.in_use, 0);
        Ok(())
    });
}

#[test]
fn other_streams_are_captured_and_are_ordered_against_replays() {
    on_npu(|npu| {
        let side = npu.new_stream()?;
        let mut x = floats(&side, &[1.0])?;
        let shared = x.clone();
        let mut graph = Graph::capture(npu, [], [], |[], []| {
            let twice = side.scope(|| &shared + &shared)?;
            &twice + &shared
        })?;
        let mut copies = Vec::new();
        for _ in 0..3 {
            x.add_in_place(1.0)?;
            copies.push(graph.replay([], [])?.to(&side)?);
        }
        assert_eq!(
            copies.iter().map(value_of).collect::<Result<Vec<_>>>()?,
            [6.0, 9.0, 12.0]
        );
        Ok(())
    });
}

#[test]
fn other_threads_use_the_device_during_a_capture_but_not_its_tensors() {
    on_npu(|npu| {
        let x = floats(npu, &[2.0])?;
        let mut graph = Graph::capture(npu, [], [], |[], []| {
            let captured = (&x + &x)?;
            let elsewhere = || {
                assert_eq!(value_of(&(&x * 5.0)?)?, 10.0);
                assert_says(&captured * 5.0, &["on another thread"]);
                Ok::<_, Error>(())
            };
            thread::scope(|scope| scope.spawn(elsewhere).join().unwrap())?;
            Ok(captured)
        })?;
        let replay = move || value_of(graph.replay([], [])?);
        assert_eq!(
            thread::scope(|scope| scope.spawn(replay).join().unwrap())?,
            4.0
        );
        Ok(())
    });
}

#[test]
fn what_a_replay_could_not_repeat_is_a_clear_error() {
    with_cann(Emulator::builder().devices(2), |_, cann| {
        let npu = &cann.device(0)?;
        let other = &cann.device(1)?;
        let x = floats(npu, &[1.0, 2.0])?;
        let writable = Tensor::from_slice(npu, &[0i64], &[1])?;
        let event = npu.record_event()?;
        type Attempt<'a> = &'a (dyn Fn(&Tensor) -> Result<()> + Sync);
        let attempts: [(Attempt<'_>, &str); 12] = [
            (&|_| npu.synchronize(), "a wait for the device"),
            (&|_| x.to_f64().map(drop), "a read of values"),
            (
                &|ids| ids.to_f64().map(drop),
                "only operators can read the graph's inputs",
            ),
            (
                &|_| x.index_select(0, &writable).map(drop),
                "indices must be read-only",
            ),
            (&|_| floats(npu, &[1.0]).map(drop), "a copy from the host"),
            (
                &|_| Tensor::read_only(npu, &[1], &[1]).map(drop),
                "a read-only tensor",
            ),
            (&|_| event.synchronize(), "a wait for an event"),
            (&|_| npu.record_event().map(drop), "an event"),
            (&|_| npu.empty_cache(), "`empty_cache`"),
            (
                &|_| npu.download(&x, &mut PinnedBuffer::new(npu, 8)?),
                "a pinned buffer",
            ),
            (
                &|_| Tensor::zeros(other, DType::F32, &[1]).map(drop),
                "another NPU",
            ),
            (
                &|_| Graph::capture(npu, [], [], |[], []| Ok(())).map(drop),
                "another graph",
            ),
        ];
        for (attempt, says) in attempts {
            let graph = Graph::capture(npu, [&host(&[0i64])], [], |[ids], []| attempt(ids));
            assert!(
                matches!(graph, Err(Error::NotCapturable { .. })),
                "{says}: {graph:?}"
            );
            assert_says(graph, &["a graph cannot capture", says]);
        }
        let sizes_found = Graph::capture(npu, [], [], |[], []| {
            aten::nonzero::call(npu, &x, &Default::default())
        });
        assert_says(sizes_found, &["a graph cannot capture it"]);
        assert_eq!(x.to_vec::<f32>()?, [1.0, 2.0]);
        Ok(())
    });
}

#[test]
fn an_input_must_stay_in_the_closure_and_a_list_must_reach_an_operator() {
    on_npu(|npu| {
        let mut kept = None;
        let graph = Graph::capture(npu, [&host(&[7i64])], [], |[ids], []| {
            kept = Some(ids.clone());
            Ok(())
        });
        assert_says(graph, &["keeps or returns its tensor 0"]);
        assert_says(kept.unwrap().to_vec::<i64>(), &["outside the capture"]);

        let x = Tensor::zeros(npu, DType::F32, &[2, 2])?;
        let graph = Graph::capture(npu, [], [&[0]], |[], [axes]| {
            let copy = axes.to_vec();
            flip(&x, &copy)
        });
        assert_says(graph, &["passes its list 0 to no operator"]);
        Ok(())
    });
}

#[test]
fn another_thread_cannot_trust_an_input_as_indices() {
    on_npu(|npu| {
        let side = npu.new_stream()?;
        let big = floats(npu, &[1.0, 2.0])?;
        let small = floats(npu, &[3.0])?;
        let mut graph = Graph::capture(npu, [&host(&[0i64])], [], |[ids], []| {
            let elsewhere = || side.scope(|| small.index_select(0, ids));
            let refused = thread::scope(|scope| scope.spawn(elsewhere).join().unwrap());
            assert_says(refused, &["an input on another thread"]);
            big.index_select(0, ids)
        })?;
        assert_eq!(value_of(graph.replay([&host(&[1i64])], [])?)?, 2.0);
        Ok(())
    });
}

#[test]
fn another_thread_cannot_compute_with_an_input() {
    on_npu(|npu| {
        let graph = Graph::capture(npu, [&host(&[1.0f32])], [], |[x], []| {
            let elsewhere = thread::scope(|scope| scope.spawn(|| x + x).join().unwrap())?;
            x + &elsewhere
        });
        assert_says(graph, &["an input on another thread"]);
        Ok(())
    });
}

#[test]
fn an_input_of_a_failed_capture_is_refused_by_the_next() {
    on_npu(|npu| {
        let mut kept = None;
        let failed = Graph::capture(npu, [&host(&[0i64; 64])], [], |[ids], []| {
            kept = Some(ids.clone());
            Ok(())
        });
        assert_says(failed, &["keeps or returns"]);
        let kept = kept.unwrap();
        let x = floats(npu, &[1.0])?;
        let says = &["outside the capture that it was given to"];
        let with_a_list = Graph::capture(npu, [&host(&[0i64])], [&[0]], |[_], [axes]| {
            flip(&kept, axes)
        });
        assert_says(with_a_list, says);
        assert_says(
            Graph::capture(npu, [], [], |[], []| x.index_select(0, &kept)),
            says,
        );
        assert_says(Graph::capture(npu, [], [], |[], []| &kept + &kept), says);
        assert_says(x.index_select(0, &kept), says);
        Ok(())
    });
}

#[test]
fn a_list_that_one_call_takes_and_another_copies_is_refused() {
    on_npu(|npu| {
        let x = floats(npu, &[1.0, 2.0, 3.0, 4.0])?.view(&[2, 2])?;
        // The second capture has seen both calls before.
        for _ in 0..2 {
            let graph = Graph::capture(npu, [], [&[0]], |[], [axes]| {
                let copy = axes.to_vec();
                flip(&flip(&x, &copy)?, axes)
            });
            assert_says(graph, &["its list 0 to one call of flip", "a copy"]);
        }
        let mut graph = Graph::capture(npu, [], [&[1]], |[], [axes]| flip(&flip(&x, &[0])?, axes))?;
        assert_eq!(
            graph.replay([], [&[0]])?.to_vec::<f32>()?,
            [1.0, 2.0, 3.0, 4.0]
        );
        Ok(())
    });
}

#[test]
fn a_list_may_change_any_attribute_but_no_shape() {
    on_npu(|npu| {
        let x = Tensor::from_slice(npu, &[1.0f32, 2.0, 3.0, 4.0, 5.0, 6.0], &[2, 3])?;
        let mut flipped = Graph::capture(npu, [], [&[9, 0]], |[], [axes]| flip(&x, &axes[1..]))?;
        assert_eq!(
            flipped.replay([], [&[9, 1]])?.to_vec::<f32>()?,
            [3.0, 2.0, 1.0, 6.0, 5.0, 4.0]
        );
        assert_eq!(
            flipped.replay([], [&[9, 0]])?.to_vec::<f32>()?,
            [4.0, 5.0, 6.0, 1.0, 2.0, 3.0]
        );
        let mut summed = Graph::capture(npu, [], [&[0]], |[], [axes]| x.sum(axes))?;
        assert_says(summed.replay([], [&[1]]), &["has other outputs"]);
        Ok(())
    });
}

#[test]
fn an_update_that_failed_is_made_again_even_for_the_old_lengths() {
    on_emulator(|emulator, npu| {
        let mut graph = decode_step(npu, 2)?;
        decode(&mut graph, 1, 0, 0)?;
        // The first layer has its new length by then.
        let mut layers = 0..;
        emulator.fail_when(move |call| {
            let fails = call == "aclmdlRICaptureTaskUpdateBegin" && layers.next() == Some(1);
            fails.then_some(sys::ACL_ERROR_RT_INTERNAL_ERROR)
        });
        assert_says(
            decode(&mut graph, 5, 0, 1),
            &["aclmdlRICaptureTaskUpdateBegin"],
        );
        assert_eq!(value_of(decode(&mut graph, 3, 0, 0)?)?, 72.0);
        Ok(())
    });
}

#[test]
fn a_panic_ends_the_capture() {
    on_npu(|npu| {
        let x = floats(npu, &[2.0])?;
        let capture = || {
            Graph::capture(npu, [], [], |[], []| -> Result<()> {
                let _captured = (&x + &x)?;
                panic!("in the closure")
            })
        };
        assert!(catch_unwind(AssertUnwindSafe(capture)).is_err());
        assert_eq!(value_of(&(&x + &x)?)?, 4.0);
        Ok(())
    });
}

#[test]
fn a_lent_stream_and_a_cann_without_graphs_are_refused() {
    with_cann(
        Emulator::builder().hide("aclmdlRICaptureBegin"),
        |_, cann| {
            let npu = cann.device(0)?;
            assert_says(
                Graph::capture(&npu, [], [], |[], []| Ok(())),
                &["aclmdlRICaptureBegin", "NOT_SUPPORT"],
            );
            // SAFETY: `npu` outlives it, and has left its context current.
            let lent = unsafe { cann.device_from_raw_stream(npu.raw_stream().unwrap()) }?;
            assert_says(
                Graph::capture(&lent, [], [], |[], []| Ok(())),
                &["another framework"],
            );
            Ok(())
        },
    );
}

#[test]
fn any_one_call_of_a_graph_may_fail() {
    let failed = fail_each_call_of(|cann: &Cann| {
        let npu = cann.device(0)?;
        let x = floats(&npu, &[1.0, 2.0])?.view(&[1, 2])?;
        let mut graph = Graph::capture(&npu, [&host(&[0i64])], [&[0]], |[ids], [axes]| {
            flip(&x, axes)?.index_select(1, ids)
        })?;
        assert_eq!(value_of(graph.replay([&host(&[1i64])], [&[1]])?)?, 1.0);
        Ok(())
    });
    assert_eq!(
        failed
            .iter()
            .filter(|call| call.starts_with("aclmdlRI"))
            .count(),
        8,
        "{failed:?}"
    );
}
