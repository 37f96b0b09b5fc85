//! Goes through a tree, and works out what each node accounts for by itself.

use super::instruction::Encoded;
use super::node::{self, Head, Numbers};
use crate::import::{Fault, limits, wire::MAX_DEPTH};
use crate::profile::{Metric, OpId};

use crate::units::PS_PER_SECOND;
use prost::bytes::Bytes;
use std::{cell::OnceCell, rc::Rc};

pub const MEASURES: [Metric; 6] =
    [Metric::Time, Metric::FloatOps, Metric::Bytes, Metric::Runs, Metric::ComputeBoundTime, Metric::MemoryBoundTime];
/// A parent's time beyond its children's is rounding up to this share, and dropped children above it.
const ROUNDING: f64 = 1e-6;
pub const NOT_LISTED: &str = "(not listed)";

/// In the order of [`MEASURES`].
pub type Values = [f64; MEASURES.len()];

#[derive(Clone, Default)]
pub struct Root {
    pub wire: Bytes,
    /// 0 if the file has only shares.
    pub time: f64,
    /// By node. All tables share them, so each is made and described once.
    instructions: Rc<[OnceCell<Rc<Encoded>>]>,
    has_programs: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A fused instruction, or a node whose time is all its children's.
    Passive,
    /// An instruction that ran.
    Op,
    /// A group that has time and lists no ops for it.
    Unlisted,
    /// A group that has more time than the ops that it lists.
    Remainder,
}

pub struct Visit<'a> {
    /// The root is 0.
    number: usize,
    pub wire: &'a [u8],
    pub head: &'a Head<'a>,
    pub program: &'a Rc<str>,
    /// What the visit of its parent returned.
    pub parent: Option<OpId>,
    pub own: Values,
    pub role: Role,
}

/// What is known once every node has been seen.
pub struct Extent {
    pub nodes: usize,
    pub depth: usize,
    pub has_shares: bool,
}

type Visitor<'a> = &'a mut dyn FnMut(Visit) -> Option<OpId>;

impl Root {
    pub fn new(wire: Vec<u8>, has_programs: bool) -> Self {
        Self { time: whole_time(&wire, 1), wire: wire.into(), instructions: Rc::default(), has_programs }
    }

    /// For a tree that a walk has counted.
    pub fn with_nodes(self, count: usize) -> Self {
        Self { instructions: (0..count).map(|_| OnceCell::new()).collect(), ..self }
    }

    pub fn nodes(&self) -> usize {
        self.instructions.len()
    }

    #[inline(always)]
    pub fn instruction(&self, visit: &Visit) -> Rc<Encoded> {
        let encoded = || Rc::new(Encoded::new(self.wire.slice_ref(visit.wire), visit.program.clone()));
        self.instructions[visit.number].get_or_init(encoded).clone()
    }

    /// Visits all below the root, parents first, and then the root's own time if it has some.
    pub fn walk(&self, visitor: Visitor) -> Result<Extent, Fault> {
        let head = Head::of(&self.wire);
        let extent = Extent { nodes: 1, depth: 1, has_shares: head.metrics.time > 0.0 };
        let (mut walk, none) = (Walk { root: self, visitor, extent }, Rc::from(""));
        for child in node::children(&self.wire) {
            let program = self.has_programs.then(|| Head::of(child));
            let program = program.filter(|head| head.xla.is_none()).map(|head| Rc::from(head.name));
            walk.descend(child, None, program.as_ref().unwrap_or(&none), false, 2)?;
        }
        let total = self.values(&head.metrics);
        let unlisted = self.without_children(total, &self.wire).0[0];
        if unlisted > total[0] * ROUNDING {
            let (head, own) = (&Head { name: NOT_LISTED, ..Head::default() }, [unlisted, 0.0, 0.0, 0.0, 0.0, 0.0]);
            (walk.visitor)(Visit {
                number: 0,
                wire: &[],
                head,
                program: &none,
                parent: None,
                own,
                role: Role::Unlisted,
            });
        }
        Ok(walk.extent)
    }

    /// A node's, with its descendants.
    #[inline(always)]
    fn values(&self, m: &Numbers) -> Values {
        let all_time = if self.time > 0.0 { self.time } else { PS_PER_SECOND as f64 };
        let time = if m.raw_time > 0.0 { m.raw_time } else { m.time * all_time };
        let bytes = m.raw_bytes_accessed_array.unwrap_or(m.raw_bytes_accessed);
        let scalar = if m.hbm_bandwidth_util > 0.0 { m.hbm_bandwidth_util } else { m.memory_bandwidth };
        let memory = m.bandwidth_utils.unwrap_or(scalar);
        let compute = if m.uncapped_flops > 0.0 { m.uncapped_flops } else { m.flops };
        let sane = |value: f64| if value > 0.0 && value.is_finite() { value } else { 0.0 };
        [
            sane(time),
            sane(m.raw_flops),
            sane(bytes),
            m.occurrences.into(),
            sane(compute * all_time),
            sane(memory * time),
        ]
    }

    /// What is left of a node's values, and whether any of its children has time.
    fn without_children(&self, mut own: Values, node: &[u8]) -> (Values, bool) {
        let mut has_timed_children = false;
        for child in node::children(node) {
            let below = self.values(&Numbers::of(child));
            // A fused instruction can state FLOPs, but only what has time ran by itself.
            if below[0] > 0.0 {
                own.iter_mut().zip(&below).for_each(|(own, below)| *own = (*own - below).max(0.0));
                has_timed_children = true;
            }
        }
        (own, has_timed_children)
    }
}

/// A node's time, or its descendants' where it states none, as where a file is cut off.
fn whole_time(node: &[u8], depth: usize) -> f64 {
    match Numbers::of(node).raw_time {
        own if own > 0.0 => own,
        _ if depth > MAX_DEPTH => 0.0,
        _ => node::children(node).map(|child| whole_time(child, depth + 1)).sum(),
    }
}

struct Walk<'a, 'b> {
    root: &'a Root,
    visitor: Visitor<'b>,
    extent: Extent,
}

impl Walk<'_, '_> {
    fn descend(
        &mut self,
        wire: &[u8],
        parent: Option<OpId>,
        program: &Rc<str>,
        is_within_op: bool,
        depth: usize,
    ) -> Result<(), Fault> {
        if depth > MAX_DEPTH {
            return Err(limits::too_deep());
        }
        let head = &Head::of(wire);
        self.extent.nodes += 1;
        limits::OP_PROFILE_NODES.check(self.extent.nodes as u64)?;
        self.extent.depth = self.extent.depth.max(depth);
        self.extent.has_shares |= head.metrics.time > 0.0;

        let (total, is_op) = (self.root.values(&head.metrics), head.xla.is_some());
        let is_fused = is_within_op && total[0] == 0.0;
        let (own, has_timed_children) = match (is_fused, head.has_children) {
            (true, _) => Default::default(),
            (false, true) => self.root.without_children(total, wire),
            (false, false) => (total, false),
        };
        let role = match (is_op, own[0] > total[0] * ROUNDING, has_timed_children) {
            _ if is_fused => Role::Passive,
            (true, true, _) | (true, _, false) => Role::Op,
            (false, true, true) => Role::Remainder,
            (false, true, false) => Role::Unlisted,
            _ => Role::Passive,
        };
        let id = (self.visitor)(Visit { number: self.extent.nodes - 1, wire, head, program, parent, own, role });
        if !head.has_children {
            return Ok(());
        }
        node::children(wire).try_for_each(|child| self.descend(child, id, program, is_op, depth + 1))
    }
}
