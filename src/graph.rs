//! Work that is captured once and replayed at little cost to the host.

use std::{array, fmt};

use crate::op::VaryingCalls;
use crate::runtime::capture::{self, not_capturable};
use crate::runtime::{CapturedGraph, Update};
use crate::tensor::GraphInputs;
use crate::{DType, Device, Error, Result, Shape, Tensor};

type Step<'a, T, const TENSORS: usize, const LISTS: usize> =
    dyn FnMut([&Tensor; TENSORS], [&[i64]; LISTS]) -> Result<T> + Send + 'a;

/// The work of a closure, which an NPU runs again without a launch for each operator.
///
/// The closure's arguments are what changes between replays: `TENSORS` tensors that come from the
/// host, such as token ids and block tables, and `LISTS` lists of integers, such as attention's
/// lengths. The graph keeps all other memory that the work uses, and a replay sees what is in it then.
///
/// ```
/// use ascend_ops::{Device, Graph, Tensor};
///
/// let npu = ascend_ops_emulator::open_device("emulator")?;
/// let table = Tensor::from_slice(&npu, &[1.0f32, 2.0, 3.0], &[3])?;
/// let ids = |ids: [i64; 2]| Tensor::from_slice(&Device::cpu(), &ids, &[2]);
/// let mut graph = Graph::capture(&npu, [&ids([0, 0])?], [], |[ids], []| {
///     let rows = table.index_select(0, ids)?;
///     &rows * &rows
/// })?;
/// assert_eq!(graph.replay([&ids([2, 1])?], [])?.to_vec::<f32>()?, [9.0, 4.0]);
/// assert!(graph.replay([&ids([3, 1])?], []).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Other devices have no launches to save, and call the closure at each replay. So its results
/// should depend on nothing but tensors and its arguments.
///
/// Dropping a graph waits for its last replay.
pub struct Graph<'a, T, const TENSORS: usize, const LISTS: usize> {
    device: Device,
    tensors: [(DType, Shape); TENSORS],
    list_lengths: [usize; LISTS],
    body: Body<'a, T, TENSORS, LISTS>,
}

enum Body<'a, T, const TENSORS: usize, const LISTS: usize> {
    Captured(Box<Captured>, T),
    /// With its latest result.
    Closure(Box<Step<'a, T, TENSORS, LISTS>>, Option<T>),
}

impl<'a, T, const TENSORS: usize, const LISTS: usize> Graph<'a, T, TENSORS, LISTS> {
    /// Captures the work that `step` queues on this thread. None of it runs before a replay.
    ///
    /// `tensors` are on the host, and `step` gets [read-only](Tensor::read_only) copies on `device`,
    /// which it must neither keep nor use on another thread.
    /// It must pass each of its lists, or a part of it, straight to an
    /// operator: a copy would keep the values of the capture. Whatever waits for the device fails
    /// with [`Error::NotCapturable`].
    ///
    /// # Errors
    ///
    /// [`Error::NotCapturable`], which says what `step` did; [`Error::WrongDevice`] for a tensor
    /// that is not on the host; and any error of `step`.
    pub fn capture(
        device: &Device,
        tensors: [&Tensor; TENSORS],
        lists: [&[i64]; LISTS],
        mut step: impl FnMut([&Tensor; TENSORS], [&[i64]; LISTS]) -> Result<T> + Send + 'a,
    ) -> Result<Self> {
        capture::refuse("the capture of another graph")?;
        require_host(&tensors)?;
        let body = match device.stream() {
            None => Body::Closure(Box::new(step), None),
            Some(_) => {
                let (captured, result) =
                    Captured::new(device, &tensors, &lists, move |tensors, lists| {
                        step(
                            array::from_fn(|index| &tensors[index]),
                            array::from_fn(|index| lists[index]),
                        )
                    })?;
                Body::Captured(Box::new(captured), result)
            }
        };
        Ok(Self {
            device: device.clone(),
            tensors: tensors.map(|tensor| (tensor.dtype(), *tensor.layout().shape())),
            list_lengths: lists.map(<[i64]>::len),
            body,
        })
    }

    /// Queues the work with new inputs, which have the dtypes, shapes and lengths of the capture's.
    /// It does not wait. Values that an operator would refuse are refused here, and on an NPU
    /// nothing then runs.
    ///
    /// The result is the closure's. On an NPU the next replay overwrites its tensors.
    ///
    /// # Errors
    ///
    /// [`Error::NotReplayable`] if the inputs do not fit the capture, and [`Error::Op`] if an
    /// operator refuses their values.
    pub fn replay(&mut self, tensors: [&Tensor; TENSORS], lists: [&[i64]; LISTS]) -> Result<&T> {
        capture::refuse("the replay of another graph")?;
        require_host(&tensors)?;
        self.require_fit(&tensors, &lists)?;
        let device = &self.device;
        match &mut self.body {
            Body::Captured(captured, result) => {
                captured.replay(device, &tensors, &lists)?;
                Ok(result)
            }
            Body::Closure(step, result) => {
                *result = None;
                let copies = tensors.iter().map(|tensor| tensor.to_read_only(device));
                let copies: Vec<_> = copies.collect::<Result<_>>()?;
                let tensors = array::from_fn(|index| &copies[index]);
                Ok(result.insert(device.scope(|| step(tensors, lists))?))
            }
        }
    }

    fn require_fit(&self, tensors: &[&Tensor], lists: &[&[i64]]) -> Result<()> {
        let refuse = |reason| Err(Error::NotReplayable { reason });
        for (index, (tensor, &(dtype, shape))) in tensors.iter().zip(&self.tensors).enumerate() {
            let new_dtype = tensor.dtype();
            let new_shape = *tensor.layout().shape();
            if (new_dtype, new_shape) != (dtype, shape) {
                return refuse(format!(
                    "tensor {index} was captured as {dtype}{shape}, got {new_dtype}{new_shape}"
                ));
            }
        }
        for (index, (list, &length)) in lists.iter().zip(&self.list_lengths).enumerate() {
            if list.len() != length {
                return refuse(format!(
                    "list {index} was captured with length {length}, got {}",
                    list.len()
                ));
            }
        }
        Ok(())
    }
}

impl<T, const TENSORS: usize, const LISTS: usize> fmt::Debug for Graph<'_, T, TENSORS, LISTS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Graph(on {})", self.device)
    }
}

fn require_host(tensors: &[&Tensor]) -> Result<()> {
    let host = Device::cpu();
    match tensors.iter().find(|tensor| !tensor.is_on(&host)) {
        Some(tensor) => Err(host.misplaced("an input of a graph", &tensor.device())),
        None => Ok(()),
    }
}

/// A graph on an NPU.
struct Captured {
    graph: CapturedGraph,
    calls: VaryingCalls,
    inputs: GraphInputs,
    /// The lists that the task groups have. `None` after an update that failed.
    lists: Option<Vec<Vec<i64>>>,
}

impl Captured {
    fn new<T>(
        device: &Device,
        tensors: &[&Tensor],
        lists: &[&[i64]],
        step: impl FnOnce(&[Tensor], &[&[i64]]) -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut inputs = GraphInputs::new(device, tensors)?;
        // Copies have addresses that no other argument has.
        let copies: Vec<_> = lists.iter().map(|list| list.to_vec()).collect();
        let lists: Vec<_> = copies.iter().map(Vec::as_slice).collect();
        let stream = device.require_stream()?;
        let (calls, captured) = VaryingCalls::of(&lists, || {
            CapturedGraph::capture(stream, inputs.block(), || {
                device.scope(|| step(inputs.tensors(), &lists))
            })
        });
        let (mut graph, result) = captured?;
        graph.release(|storage| inputs.has(storage));
        if let Some(index) = inputs.first_shared() {
            return Err(not_capturable(format!(
                "a closure that keeps or returns its tensor {index}, whose values change: make a copy with `to`"
            )));
        }
        if let Some(index) =
            (0..lists.len()).find(|&at| !lists[at].is_empty() && !calls.takes_list(at))
        {
            return Err(not_capturable(format!(
                "a closure that passes its list {index} to no operator: a copy would never change"
            )));
        }
        if let Some((index, op)) = calls.copied_list(&lists) {
            return Err(not_capturable(format!(
                "a closure that passes its list {index} to one call of {op} and a copy, which would \
                 never change, to another: if that is a constant, capture with other values"
            )));
        }
        let lists = Some(copies);
        Ok((
            Self {
                graph,
                calls,
                inputs,
                lists,
            },
            result,
        ))
    }

    fn replay(&mut self, device: &Device, tensors: &[&Tensor], lists: &[&[i64]]) -> Result<()> {
        self.inputs.set(tensors)?;
        if !self.calls.has_task_groups() || self.lists.as_ref().is_some_and(|old| old == lists) {
            self.calls.check(&self.inputs, lists, None)?;
        } else {
            Update::with(device.require_stream()?, |update| {
                self.calls.check(&self.inputs, lists, Some(update))?;
                self.lists = None;
                // SAFETY: `check` has added every group. Until `lists` is set, each replay updates.
                unsafe { self.graph.update(update) }
            })?;
            self.lists = Some(lists.iter().map(|list| list.to_vec()).collect());
        }
        self.inputs.upload()?;
        self.graph.replay()
    }
}
