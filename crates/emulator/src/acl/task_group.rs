//! Task groups: launches of a graph that later launches replace. One operator counts as one task.

use crate::device::Access;
use crate::handle::Handle;
use crate::misuse::Rule;
use crate::objects::{Launch, Node, Stream, TaskGroup, Work};
use crate::pointer::{Out, bad_argument};
use crate::slots::Locked;
use crate::state::State;
use crate::status::*;

const INTERRUPTED: &str = "another stream of the capture has queued work during a task group";

fn misuse(status: i32, message: impl Into<Box<str>>) -> Refusal {
    Refusal::misuse(Rule::TaskGroup, status, message)
}

fn not_an_operator() -> Refusal {
    misuse(
        TASK_NOT_SUPPORTED,
        "a task group and its update take only operators",
    )
}

impl State {
    /// None of these calls takes null for the default stream.
    fn given_stream(&self, stream: Handle) -> Outcome<Handle> {
        if stream.is_null() {
            return Err(bad_argument(RT_PARAM_INVALID, "the stream is null"));
        }
        Ok(self.own_stream(stream)?.0)
    }

    pub fn begin_task_group(&mut self, stream: Handle) -> Outcome {
        let graph = self.capture_of(self.given_stream(stream)?, Rule::TaskGroup)?;
        match self.graphs.get(graph)?.open_group {
            Some((owner, _)) if owner == stream => {
                return Err(misuse(TASK_GROUP_STATUS, "a task group is open already"));
            }
            Some(_) => return Err(self.interrupt(graph)),
            None => {}
        }
        let nodes = Vec::new();
        let group = self.task_groups.insert(TaskGroup { graph, nodes })?;
        self.graphs.get_mut(graph)?.open_group = Some((stream, group));
        Ok(())
    }

    fn interrupt(&mut self, graph: Handle) -> Refusal {
        if let Some(graph) = self.graphs.find_mut(graph) {
            graph.was_interrupted = true;
        }
        misuse(TASK_GROUP_INTERRUPTED, INTERRUPTED)
    }

    /// Comes before a task of `stream` is added to `graph`.
    pub(super) fn add_to_open_group(
        &mut self,
        handle: Handle,
        stream: Handle,
        node: Option<&mut Node>,
    ) -> Outcome {
        let graph = self.graphs.get(handle)?;
        match (graph.open_group, node) {
            (None, _) => Ok(()),
            (Some((owner, _)), _) if owner != stream => Err(self.interrupt(handle)),
            (Some((_, group)), Some(Node::Work(Work::Launch(launch)))) => {
                let nodes = &mut self.task_groups.get_mut(group)?.nodes;
                launch
                    .accesses
                    .push(Access::read(TaskGroup::address(group, nodes.len()), 1));
                nodes.push(graph.nodes.len());
                Ok(())
            }
            _ => Err(not_an_operator()),
        }
    }

    pub fn end_task_group(&mut self, stream: Handle, group: Out<Handle>) -> Outcome {
        let hand_out = group.required()?;
        let graph = self.capture_of(self.given_stream(stream)?, Rule::TaskGroup)?;
        let graph = self.graphs.get_mut(graph)?;
        let Some((_, group)) = graph.open_group.take_if(|(owner, _)| *owner == stream) else {
            return Err(misuse(
                TASK_GROUP_STATUS,
                format!("stream {stream} has no open task group"),
            ));
        };
        if graph.was_interrupted {
            return Err(Refusal::new(TASK_GROUP_INTERRUPTED, INTERRUPTED));
        }
        hand_out(group);
        Ok(())
    }

    pub fn begin_task_update(&mut self, stream: Handle, group: Handle) -> Outcome {
        let own = self.streams.get(self.given_stream(stream)?)?;
        if own.capture.is_some() {
            return Err(misuse(
                STREAM_CAPTURED,
                format!("stream {stream} is capturing"),
            ));
        }
        if group.is_null() {
            return Err(bad_argument(RT_PARAM_INVALID, "the task group is null"));
        }
        self.task_groups.get(group)?;
        let updates_it = |other: &Stream| other.update.is_some_and(|(updated, _)| updated == group);
        if own.update.is_some() || self.streams.iter().any(|(_, other)| updates_it(other)) {
            return Err(misuse(
                TASK_GROUP_STATUS,
                "the stream or the task group is in an update already",
            ));
        }
        self.streams.get_mut(stream)?.update = Some((group, 0));
        Ok(())
    }

    /// A count that differs is no misuse: CANN may choose other kernels for other arguments.
    pub fn end_task_update(&mut self, stream: Handle) -> Outcome {
        let stream = self.given_stream(stream)?;
        let Some((group, done)) = self.streams.get_mut(stream)?.update.take() else {
            return Err(misuse(
                TASK_GROUP_STATUS,
                format!("stream {stream} is not updating a task group"),
            ));
        };
        match self.task_groups.get(group)?.nodes.len() {
            tasks if tasks == done => Ok(()),
            tasks => Err(Refusal::new(
                RT_INTERNAL,
                format!("only {done} of the group's {tasks} tasks were updated"),
            )),
        }
    }

    /// Replays that wait for a flag still to be set get the new task too.
    fn replace_task(
        &mut self,
        (graph, node): (Handle, usize),
        task: &Access,
        launch: Launch,
    ) -> Outcome {
        for &handle in &self.busy {
            let stream = self.streams.get_mut(handle)?;
            let settled = (stream.settled() - stream.finished) as usize;
            for work in stream.queue.iter_mut().skip(settled) {
                if work
                    .accesses()
                    .last()
                    .is_some_and(|last| last.overlaps(task))
                {
                    *work = Work::Launch(launch.clone());
                }
            }
        }
        self.graphs.get_mut(graph)?.nodes[node] = Node::Work(Work::Launch(launch));
        Ok(())
    }
}

impl Locked {
    /// Takes `work` in place of the next task of the group that `stream` is updating.
    pub fn update_task(
        &mut self,
        stream: Handle,
        (handle, index): (Handle, usize),
        work: Work,
    ) -> Outcome {
        let Work::Launch(mut launch) = work else {
            return Err(not_an_operator());
        };
        let group = self.task_groups.get(handle)?;
        let Some(&node) = group.nodes.get(index) else {
            return Err(Refusal::new(
                RT_INTERNAL,
                format!("the group has only {index} tasks"),
            ));
        };
        let graph = group.graph;
        let address = TaskGroup::address(handle, index);
        self.enqueue_checked(stream, Work::Update(Access::write(address, 1)))?;
        self.streams.get_mut(stream)?.update = Some((handle, index + 1));
        let task = Access::read(address, 1);
        launch.accesses.push(task.clone());
        self.replace_task((graph, node), &task, launch)
    }
}
