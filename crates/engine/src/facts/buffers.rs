//! Where the compiler put a program's values, and so the memory that one run needs.

use super::Facts;
use crate::HashMap;
use crate::timeline::hlo_syntax::shape_bytes;
use crate::timeline::{Instruction, Program, shape_text};
use prost::Message;

#[derive(Message)]
struct Assignment {
    #[prost(message, repeated, tag = "1")]
    buffers: Vec<LogicalBuffer>,
    #[prost(message, repeated, tag = "3")]
    allocations: Vec<Allocation>,
    #[prost(message, repeated, tag = "4")]
    heaps: Vec<HeapTrace>,
}

#[derive(Message)]
struct LogicalBuffer {
    #[prost(int64, tag = "1")]
    id: i64,
    #[prost(int64, tag = "2")]
    size: i64,
    #[prost(message, required, tag = "3")]
    defined_at: Location,
}

#[derive(Clone, Message)]
struct Location {
    #[prost(string, tag = "2")]
    instruction_name: String,
    #[prost(int64, repeated, tag = "3")]
    shape_index: Vec<i64>,
    #[prost(int64, tag = "4")]
    instruction_id: i64,
}

#[derive(Message)]
struct Allocation {
    #[prost(int64, tag = "2")]
    size: i64,
    #[prost(bool, tag = "3")]
    is_thread_local: bool,
    #[prost(bool, tag = "5")]
    is_argument: bool,
    #[prost(bool, tag = "7")]
    may_be_result: bool,
    #[prost(int64, tag = "8")]
    space: i64,
    #[prost(message, repeated, tag = "9")]
    assigned: Vec<Assigned>,
    #[prost(bool, tag = "12")]
    is_constant: bool,
}

#[derive(Message)]
struct Assigned {
    #[prost(int64, tag = "1")]
    buffer_id: i64,
}

#[derive(Message)]
struct HeapTrace {
    #[prost(message, repeated, tag = "1")]
    events: Vec<HeapEvent>,
}

#[derive(Message)]
struct HeapEvent {
    #[prost(int32, tag = "1")]
    kind: i32,
    #[prost(int64, tag = "2")]
    buffer_id: i64,
    #[prost(int64, tag = "5")]
    shares_with: i64,
}

const FREE: i32 = 1;
const SHARE: i32 = 2;

pub struct Buffer {
    pub bytes: f64,
    /// `argument`, `result`, `constant`, `thread-local` or `temporary`.
    pub kind: &'static str,
    /// It is alive at these places of [`Space::levels`].
    pub life: std::ops::Range<usize>,
    location: Location,
}

/// A program's use of one kind of memory.
pub struct Space {
    /// 0 is the device's main memory.
    pub number: i64,
    pub buffers: Vec<Buffer>,
    /// The bytes in use at the start, and after each change.
    pub levels: Vec<f64>,
    /// A place of `levels`.
    pub peak: usize,
}

/// The value that a buffer holds.
pub struct Held<'a> {
    pub instruction: Instruction<'a>,
    pub shape: String,
    pub unpadded_bytes: f64,
}

impl Allocation {
    /// `None` unless it lasts for the whole run.
    fn lasting_kind(&self) -> Option<&'static str> {
        let kinds = [
            (self.is_argument, "argument"),
            (self.may_be_result, "result"),
            (self.is_constant, "constant"),
            (self.is_thread_local, "thread-local"),
        ];
        kinds.into_iter().find_map(|(is, kind)| is.then_some(kind))
    }
}

fn space(assignment: &Assignment, by_id: &HashMap<i64, &LogicalBuffer>, number: i64) -> Space {
    let (mut buffers, mut in_heap) = (Vec::new(), HashMap::default());
    for allocation in assignment.allocations.iter().filter(|allocation| allocation.space == number) {
        let own = allocation.assigned.iter().filter_map(|assigned| by_id.get(&assigned.buffer_id));
        match allocation.lasting_kind() {
            None => in_heap.extend(own.map(|buffer| (buffer.id, *buffer))),
            Some(kind) => buffers.extend(own.rev().max_by_key(|buffer| buffer.size).map(|largest| Buffer {
                bytes: allocation.size as f64,
                kind,
                life: 0..usize::MAX,
                location: largest.defined_at.clone(),
            })),
        }
    }
    let mut levels = vec![buffers.iter().map(|buffer| buffer.bytes).sum::<f64>()];
    let own_events =
        |heap: &&HeapTrace| heap.events.iter().filter(|event| in_heap.contains_key(&event.buffer_id)).count();
    let heap = assignment.heaps.iter().max_by_key(own_events).filter(|heap| own_events(heap) > 0);
    // Values that share a buffer keep it until the last of them is freed.
    let (mut roots, mut alive) = (HashMap::default(), HashMap::<i64, (usize, usize)>::default());
    for event in heap.iter().flat_map(|heap| &heap.events) {
        let Some(buffer) = by_id.get(&event.buffer_id) else { continue };
        let sharer = if event.kind == SHARE { event.shares_with } else { event.buffer_id };
        let root = roots.get(&sharer).copied().unwrap_or(sharer);
        roots.insert(event.buffer_id, root);
        let level = levels[levels.len() - 1];
        match (event.kind, alive.get_mut(&root)) {
            (FREE, Some(&mut (place, 1))) => {
                buffers[place].life.end = levels.len();
                levels.push(level - buffers[place].bytes);
                alive.remove(&root);
            }
            (FREE, Some((_, users))) => *users -= 1,
            (FREE, None) => {}
            (_, Some((_, users))) => *users += 1,
            (_, None) => {
                let (bytes, location) = (buffer.size as f64, buffer.defined_at.clone());
                alive.insert(root, (buffers.len(), 1));
                buffers.push(Buffer { bytes, kind: "temporary", life: levels.len()..usize::MAX, location });
                levels.push(level + bytes);
            }
        }
    }
    let peak = (0..levels.len()).rev().max_by(|&a, &b| levels[a].total_cmp(&levels[b])).unwrap_or(0);
    Space { number, buffers, levels, peak }
}

fn spaces(program: &Program) -> Vec<Space> {
    const MAX_SPACES: usize = 16;
    let assignment = Assignment::decode(&*program.assignment).unwrap_or_default();
    let by_id = assignment.buffers.iter().map(|buffer| (buffer.id, buffer)).collect();
    let numbers: std::collections::BTreeSet<_> =
        assignment.allocations.iter().map(|allocation| allocation.space).collect();
    numbers.into_iter().take(MAX_SPACES).map(|number| space(&assignment, &by_id, number)).collect()
}

/// What each of these buffers holds, where the program has its instruction.
pub fn held<'a>(program: &'a Program, buffers: &[&Buffer]) -> Vec<Option<Held<'a>>> {
    // Newer compilers put the computation's id in the upper half, and older ones number all instructions through.
    let mut by_id = HashMap::default();
    for ((position, _), instruction) in program.instructions() {
        by_id.insert(instruction.proto.id, instruction);
        by_id.entry(program.computations()[position].id << 32 | instruction.proto.id).or_insert(instruction);
    }
    let one = |Buffer { location, .. }: &&Buffer| {
        let instruction =
            program.instruction(&location.instruction_name).or(by_id.get(&location.instruction_id).copied())?;
        let mut indices = location.shape_index.iter();
        let shape = indices
            .try_fold(instruction.proto.shape.as_ref()?, |shape, &index| shape.tuple_shapes.get(index as usize))?;
        Some(Held { instruction, shape: shape_text(shape), unpadded_bytes: shape_bytes(shape) })
    };
    buffers.iter().map(one).collect()
}

struct Titles(Vec<(String, usize)>);

impl<'a> Facts<'a> {
    /// By program. Empty for one whose file lacks its buffers.
    pub fn spaces(self) -> &'a [Vec<Space>] {
        self.profile.derived.get_or_init::<Vec<Vec<Space>>>(|| self.timeline.programs.iter().map(spaces).collect())
    }

    /// Each program once, with its index. Those that share a name are told apart by their ids.
    pub fn program_titles(self) -> &'a [(String, usize)] {
        let make = || {
            let mut by_name = std::collections::BTreeMap::<_, std::collections::BTreeMap<_, _>>::new();
            for (index, program) in self.timeline.programs.iter().enumerate() {
                by_name.entry(program.name()).or_default().entry(program.id).or_insert(index);
            }
            let titles = by_name.iter().flat_map(|(name, ids)| {
                ids.iter().map(move |(id, &index)| {
                    (if ids.len() > 1 { format!("{name}({id})") } else { (*name).into() }, index)
                })
            });
            Titles(titles.collect())
        };
        &self.profile.derived.get_or_init(make).0
    }
}
