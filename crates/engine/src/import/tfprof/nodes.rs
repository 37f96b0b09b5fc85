//! The nodes of a graph while its parts are being joined.

use super::stacks::{self, read_stack};
use crate::{
    profile::{Details, Frame, Graph, GraphNode, Op, OpId, Ops, StrId},
    proto::tensorflow::{AttrValue, GraphDef, TensorShapeProto, tfprof::OpLogProto},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

#[derive(Default)]
pub(super) struct Nodes {
    /// Only its strings are in use until the end.
    pub ops: Ops,
    pub by_name: BTreeMap<String, Node>,
    pub steps: BTreeSet<i64>,
    unmatched_log_entries: usize,
}

#[derive(Default)]
pub(super) struct Node {
    pub kind: StrId,
    pub device: Option<StrId>,
    pub types: Vec<StrId>,
    pub shape: Vec<i64>,
    /// By slot.
    pub output_shapes: BTreeMap<i32, Vec<i64>>,
    pub inputs: Vec<Input>,
    /// Outermost first, and not yet named or linked.
    pub stack: Vec<Frame>,
    pub measures: GraphNode,
}

pub(super) struct Input {
    pub position: i32,
    pub producer: String,
    pub slot: i32,
}

pub(super) fn is_channels_last(attributes: &BTreeMap<String, AttrValue>) -> bool {
    attributes.get("data_format").is_some_and(|format| format.s == b"NHWC")
}

/// A scalar is `[1]`, and an unknown rank is empty.
fn dimensions(shape: &TensorShapeProto) -> Vec<i64> {
    if shape.dim.is_empty() && !shape.unknown_rank { vec![1] } else { shape.dim.iter().map(|dim| dim.size).collect() }
}

/// A node's name without the output slot or op type that can follow it.
pub(super) fn before_colon(name: &str) -> &str {
    name.split_once(':').map_or(name, |(name, _)| name)
}

impl Nodes {
    pub fn add_graph(&mut self, graph: GraphDef) {
        for node in graph.node {
            let outputs = node.attr.get("_output_shapes").and_then(|shapes| shapes.list.as_ref());
            // tfprof drops the slot, so an input has the shape of its producer's first output.
            let input = |(position, name): (i32, &String)| Input {
                position,
                producer: before_colon(name.trim_start_matches('^')).to_owned(),
                slot: 0,
            };
            self.by_name.entry(node.name).or_insert_with(|| Node {
                kind: self.ops.strings.intern(&node.op),
                shape: node
                    .attr
                    .get("shape")
                    .and_then(|shape| shape.shape.as_ref())
                    .map(dimensions)
                    .unwrap_or_default(),
                output_shapes: (0..).zip(outputs.iter().flat_map(|list| &list.shape).map(dimensions)).collect(),
                inputs: (0..).zip(&node.input).map(input).collect(),
                measures: GraphNode { is_channels_last: is_channels_last(&node.attr), ..GraphNode::default() },
                ..Node::default()
            });
        }
    }

    pub fn add_op_log(&mut self, op_log: &OpLogProto) {
        let strings = &mut self.ops.strings;
        for entry in &op_log.log_entries {
            let Some(node) = self.by_name.get_mut(&entry.name) else {
                self.unmatched_log_entries += 1;
                continue;
            };
            node.types.extend(entry.types.iter().map(|name| strings.intern(name)));
            if entry.float_ops != 0 {
                node.measures.float_ops = entry.float_ops;
            }
            if node.stack.is_empty() {
                node.stack = read_stack(entry.code_def.as_ref(), &op_log.id_to_string, strings);
            }
        }
    }

    pub fn finish(self) -> Graph {
        let Self { mut ops, by_name, steps, unmatched_log_entries } = self;
        let (names, nodes): (Vec<String>, Vec<Node>) = by_name.into_iter().unzip();
        let frames = stacks::place(&mut ops, &names, &nodes);
        for ((name, node), frame) in names.iter().zip(&nodes).zip(frames) {
            let mut details = Details { types: node.types.clone(), shape: node.shape.clone(), ..Details::default() };
            for input in &node.inputs {
                let producer = names.binary_search(&input.producer).ok();
                let shape = producer.and_then(|producer| nodes[producer].output_shapes.get(&input.slot));
                details.input_shapes.push((input.position, shape.cloned().unwrap_or_default()));
                details.inputs.extend(producer.map(OpId::new));
            }
            let (name, details) = (ops.intern_path(name), Some(Box::new(details)));
            ops.push(Op { name, kind: node.kind, device: node.device, frame, details, ..Op::default() });
        }
        ops.is_tfprof = true;
        let nodes = nodes.into_iter().map(|node| node.measures).collect();
        Graph { ops: Rc::new(ops), steps: steps.into_iter().collect(), unmatched_log_entries, nodes }
    }
}
