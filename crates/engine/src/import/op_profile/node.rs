//! One `Node` at a time, from its wire form.

use crate::import::Fault;
use crate::import::wire::{self, Value};
use crate::proto::tensorflow::profiler::op_profile::Node;
use prost::Message;

pub const NAME: u32 = 1;
const METRICS: u32 = 2;
pub const CHILDREN: u32 = 3;
const CATEGORY: u32 = 4;
const XLA: u32 = 5;

pub fn malformed() -> Fault {
    Fault::damaged("an op_profile holds bytes that are no field of it")
}

/// A node without its children.
pub fn decoded(node: &[u8]) -> Result<Node, Fault> {
    let (mut head, mut unmerged, mut rest) = (Node::default(), node, node);
    while !rest.is_empty() {
        let before = &unmerged[..unmerged.len() - rest.len()];
        if let (CHILDREN, Value::Bytes(_), _) = wire::field(&mut rest).ok_or_else(malformed)? {
            head.merge(before).map_err(Fault::damaged)?;
            unmerged = rest;
        }
    }
    head.merge(unmerged).map_err(Fault::damaged)?;
    Ok(head)
}

pub fn children(node: &[u8]) -> impl Iterator<Item = &[u8]> {
    wire::fields(node).filter(|field| field.0 == CHILDREN).map(|(.., child)| child)
}

/// What tables need of a node. Reading it allocates nothing, and leaves it to [`decoded`] to report damage.
#[derive(Default)]
pub struct Head<'a> {
    pub name: &'a str,
    pub metrics: Numbers,
    pub xla: Option<Xla<'a>>,
    pub has_children: bool,
}

#[derive(Default)]
pub struct Xla<'a> {
    pub expression: &'a [u8],
    pub provenance: &'a str,
    pub category: &'a str,
    pub file: &'a str,
    pub line: i32,
    pub stack: &'a str,
}

/// The fields of `Metrics`. Of a list, only the first value.
#[derive(Debug, Default, PartialEq)]
pub struct Numbers {
    pub time: f64,
    pub flops: f64,
    pub memory_bandwidth: f64,
    pub hbm_bandwidth_util: f64,
    pub bandwidth_utils: Option<f64>,
    pub raw_time: f64,
    pub raw_flops: f64,
    pub raw_bytes_accessed: f64,
    pub raw_bytes_accessed_array: Option<f64>,
    pub occurrences: u32,
    pub uncapped_flops: f64,
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap_or_default()
}

impl<'a> Head<'a> {
    #[inline(always)]
    pub fn of(mut node: &'a [u8]) -> Self {
        let mut head = Self::default();
        while let Some((number, _, bytes)) = wire::field(&mut node) {
            match number {
                NAME => head.name = text(bytes),
                METRICS => head.metrics.merge(bytes),
                CHILDREN => head.has_children = true,
                CATEGORY => head.xla = None,
                XLA => head.xla.get_or_insert_default().merge(bytes),
                _ => {}
            }
        }
        head
    }
}

impl<'a> Xla<'a> {
    #[inline(always)]
    fn merge(&mut self, mut message: &'a [u8]) {
        while let Some((number, _, bytes)) = wire::field(&mut message) {
            match number {
                2 => self.expression = bytes,
                3 => self.provenance = text(bytes),
                4 => self.category = text(bytes),
                9 => wire::fields(bytes).for_each(|field| match field {
                    (1, _, file) => self.file = text(file),
                    (2, Value::Varint(line), _) => self.line = line as i32,
                    (3, _, stack) => self.stack = text(stack),
                    _ => {}
                }),
                _ => {}
            }
        }
    }
}

impl Numbers {
    #[inline(always)]
    pub fn of(mut node: &[u8]) -> Self {
        let mut numbers = Self::default();
        while let Some((number, _, bytes)) = wire::field(&mut node) {
            if number == METRICS {
                numbers.merge(bytes);
            }
        }
        numbers
    }

    #[inline(always)]
    fn merge(&mut self, mut message: &[u8]) {
        while let Some((number, value, packed)) = wire::field(&mut message) {
            let value = match (value, packed.first_chunk()) {
                (Value::Fixed64(bits), _) => f64::from_bits(bits),
                (Value::Varint(count), _) => (count as u32).into(),
                (_, Some(&first)) => f64::from_le_bytes(first),
                _ => continue,
            };
            match number {
                1 => self.time = value,
                2 => self.flops = value,
                3 => self.memory_bandwidth = value,
                4 => self.hbm_bandwidth_util = value,
                5 => _ = self.bandwidth_utils.get_or_insert(value),
                11 => self.raw_time = value,
                12 => self.raw_flops = value,
                13 => self.raw_bytes_accessed = value,
                15 => _ = self.raw_bytes_accessed_array.get_or_insert(value),
                16 => self.occurrences = value as u32,
                19 => self.uncapped_flops = value,
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proto::tensorflow::profiler::op_profile::node::{Contents, InstructionCategory, XlaInstruction};
    use crate::proto::tensorflow::profiler::op_profile::{Metrics, SourceInfo};
    use proptest::{collection::vec, prelude::*};

    fn metrics() -> impl Strategy<Value = Metrics> {
        let scalars = proptest::array::uniform8(prop_oneof![Just(0.0), 1.0..9.0]);
        (scalars, vec(0.0..1.0, 0..3), vec(0.0..1.0, 0..3), 0..300_u32).prop_map(|(each, utils, bytes, runs)| Metrics {
            time: each[0],
            flops: each[1],
            memory_bandwidth: each[2],
            hbm_bandwidth_util: each[3],
            raw_time: each[4],
            raw_flops: each[5],
            raw_bytes_accessed: each[6],
            uncapped_flops: each[7],
            bandwidth_utils: utils,
            raw_bytes_accessed_array: bytes,
            occurrences: runs,
            ..Metrics::default()
        })
    }

    fn instruction() -> impl Strategy<Value = XlaInstruction> {
        (proptest::array::uniform5("[xé]{0,2}"), -1..3).prop_map(|(texts, line_number)| {
            let [expression, provenance, category, file_name, stack_frame] = texts;
            let source_info = Some(SourceInfo { file_name, line_number, stack_frame });
            XlaInstruction { expression, provenance, category, source_info, ..XlaInstruction::default() }
        })
    }

    /// One field, as a message of its own.
    fn field() -> impl Strategy<Value = Node> {
        let named = |name| Node { name, ..Node::default() };
        let holding = |contents| Node { contents: Some(contents), ..Node::default() };
        prop_oneof![
            "[aé]{1,3}".prop_map(named),
            metrics().prop_map(|metrics| Node { metrics: Some(metrics), ..Node::default() }),
            instruction().prop_map(move |xla| holding(Contents::Xla(xla))),
            Just(holding(Contents::Category(InstructionCategory {}))),
            "[bc]{0,2}".prop_map(move |name| Node { children: vec![named(name)], ..Node::default() }),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fields_in_any_order_read_as_prost_reads_them(fields in vec(field(), 0..10), cut in prop_oneof![Just(0), 1..9_usize]) {
            let mut wire: Vec<_> = fields.iter().flat_map(Message::encode_to_vec).collect();
            wire.truncate(wire.len().saturating_sub(cut));
            let whole = |head| Node { children: children(&wire).map(|child| decoded(child).unwrap()).collect(), ..head };
            prop_assert_eq!(decoded(&wire).ok().map(whole), Node::decode(&wire[..]).ok());
        }

        #[test]
        fn a_head_has_what_prost_reads(fields in vec(field(), 0..10)) {
            let wire: Vec<_> = fields.iter().flat_map(Message::encode_to_vec).collect();
            let (head, node) = (Head::of(&wire), Node::decode(&wire[..]).unwrap());
            prop_assert_eq!((head.name, head.has_children), (&*node.name, !node.children.is_empty()));

            let m = node.metrics.unwrap_or_default();
            let expected = Numbers {
                time: m.time,
                flops: m.flops,
                memory_bandwidth: m.memory_bandwidth,
                hbm_bandwidth_util: m.hbm_bandwidth_util,
                bandwidth_utils: m.bandwidth_utils.first().copied(),
                raw_time: m.raw_time,
                raw_flops: m.raw_flops,
                raw_bytes_accessed: m.raw_bytes_accessed,
                raw_bytes_accessed_array: m.raw_bytes_accessed_array.first().copied(),
                occurrences: m.occurrences,
                uncapped_flops: m.uncapped_flops,
            };
            prop_assert_eq!([&head.metrics, &Numbers::of(&wire)], [&expected; 2]);

            let read = head.xla.map(|xla| XlaInstruction {
                expression: text(xla.expression).into(),
                provenance: xla.provenance.into(),
                category: xla.category.into(),
                source_info: Some(SourceInfo { file_name: xla.file.into(), line_number: xla.line, stack_frame: xla.stack.into() }),
                ..XlaInstruction::default()
            });
            prop_assert_eq!(read.map(Contents::Xla), node.contents.filter(|it| matches!(it, Contents::Xla(_))));
        }
    }
}
