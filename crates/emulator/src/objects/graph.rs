//! Graphs, and the groups of their tasks that can be replaced.

use super::flag::Condition;
use super::stream::{StreamPoint, VectorClock, Work};
use crate::device::{Access, Address};
use crate::handle::Handle;

/// What a replay does, on its own stream.
#[derive(Clone)]
pub(crate) enum Node {
    Work(Work),
    /// These three are of external events, which tie a replay to the streams around it.
    Record(Handle),
    Wait(Handle),
    Reset(Handle),
    /// These two do the same through a word of memory.
    WaitValue(Address, Condition),
    WriteValue(Address, u64),
}

/// What one stream has added to a capture.
pub(crate) struct Branch {
    pub stream: Handle,
    /// For each task, its node. Events among the branches need none.
    tasks: Vec<Option<usize>>,
    /// How many tasks of the other branches come first.
    after: VectorClock,
}

pub(crate) struct Graph {
    pub thread: u64,
    pub mode: i32,
    pub context: Handle,
    /// In the order of the calls, which no event among the branches can contradict.
    pub nodes: Vec<Node>,
    /// Until the capture ends. The first is that of the stream which began it.
    pub branches: Vec<Branch>,
    /// The stream that is adding to a task group, and that group.
    pub open_group: Option<(Handle, Handle)>,
    /// Whether another stream has ever queued work meanwhile, which spoils every later group.
    pub was_interrupted: bool,
    pub is_invalid: bool,
    /// Where the latest replay on each stream ends.
    pub replays: VectorClock,
}

impl Graph {
    pub fn new(thread: u64, mode: i32, context: Handle) -> Self {
        Self {
            thread,
            mode,
            context,
            nodes: Vec::new(),
            branches: Vec::new(),
            open_group: None,
            was_interrupted: false,
            is_invalid: false,
            replays: VectorClock::default(),
        }
    }

    pub fn is_capturing(&self) -> bool {
        !self.branches.is_empty()
    }

    pub fn add_branch(&mut self, stream: Handle) {
        self.branches.push(Branch {
            stream,
            tasks: Vec::new(),
            after: VectorClock::default(),
        });
    }

    fn branch(&mut self, stream: Handle) -> &mut Branch {
        let found = self.branches.iter_mut().find(|it| it.stream == stream);
        found.expect("a capturing stream has a branch")
    }

    /// Gives the point after the task.
    pub fn add_task(&mut self, stream: Handle, node: Option<Node>) -> StreamPoint {
        let index = node.is_some().then_some(self.nodes.len());
        self.nodes.extend(node);
        let branch = self.branch(stream);
        branch.tasks.push(index);
        StreamPoint {
            stream,
            position: branch.tasks.len() as u64,
            after: branch.after.clone(),
        }
    }

    pub fn order_after(&mut self, stream: Handle, point: &StreamPoint) {
        self.branch(stream).after.follow(point);
    }

    /// The tasks of other streams that nothing orders before the next one of `stream`.
    fn unordered(&self, stream: Handle) -> impl Iterator<Item = (Handle, Option<&Node>)> {
        let own = self.branches.iter().find(|it| it.stream == stream);
        let others = self.branches.iter().filter(move |it| it.stream != stream);
        others.flat_map(move |other| {
            let ordered = own.map_or(0, |own| own.after.position(other.stream));
            let tasks = other.tasks[ordered as usize..].iter();
            tasks.map(|task| (other.stream, task.map(|index| &self.nodes[index])))
        })
    }

    /// Work of another stream that conflicts with `accesses` at the end of `stream`.
    pub fn race(&self, stream: Handle, accesses: &[Access]) -> Option<(Handle, &Work)> {
        self.unordered(stream).find_map(|(other, node)| match node {
            Some(Node::Work(work)) if work.conflicts_with(accesses) => Some((other, work)),
            _ => None,
        })
    }

    /// A stream whose last task `origin` has not waited for.
    pub fn unjoined(&self, origin: Handle) -> Option<Handle> {
        self.unordered(origin).next().map(|(stream, _)| stream)
    }
}

pub(crate) struct TaskGroup {
    pub graph: Handle,
    /// The node of each of its launches.
    pub nodes: Vec<usize>,
}

impl TaskGroup {
    /// Stands for one task: a replay reads it, and an update writes it, so that the two race as they
    /// would over memory. No memory has a handle's address.
    pub fn address(group: Handle, task: usize) -> Address {
        Address(group.0).plus(task)
    }
}
