//! One `Node` at a time, from its wire form.

use crate::import::Fault;
use crate::import::wire::{self, Value};
use crate::proto::tensorflow::profiler::op_profile::node::{Contents, XlaInstruction};
use crate::proto::tensorflow::profiler::op_profile::{Metrics, Node};
use prost::Message;

pub const NAME: u32 = 1;
const METRICS: u32 = 2;
pub const CHILDREN: u32 = 3;

pub fn malformed() -> Fault {
    Fault::damaged("an op_profile holds bytes that are no field of it")
}

/// A node without its children.
pub fn head(node: &[u8]) -> Result<Node, Fault> {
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

fn messages(node: &[u8], number: u32) -> impl Iterator<Item = &[u8]> {
    wire::fields(node).filter(move |field| field.0 == number).map(|(.., message)| message)
}

pub fn children(node: &[u8]) -> impl Iterator<Item = &[u8]> {
    messages(node, CHILDREN)
}

/// Quicker than [`head`], and leaves it to that to report damage.
pub fn metrics(node: &[u8]) -> Metrics {
    let mut metrics = Metrics::default();
    messages(node, METRICS).for_each(|message| _ = metrics.merge(message));
    metrics
}

pub fn xla(head: &Node) -> Option<&XlaInstruction> {
    if let Some(Contents::Xla(xla)) = &head.contents { Some(xla) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::{collection::vec, prelude::*};

    /// One field, as a message of its own.
    fn field() -> impl Strategy<Value = Node> {
        let named = |name| Node { name, ..Node::default() };
        let measured = |metrics| Node { metrics: Some(metrics), ..Node::default() };
        let holding = |xla| Node { contents: Some(Contents::Xla(xla)), ..Node::default() };
        prop_oneof![
            "[aé]{1,3}".prop_map(named),
            (1.0..9.0).prop_map(move |raw_time| measured(Metrics { raw_time, ..Metrics::default() })),
            vec(0.0..1.0, 1..3)
                .prop_map(move |bandwidth_utils| measured(Metrics { bandwidth_utils, ..Metrics::default() })),
            "[xy]{0,2}".prop_map(move |category| holding(XlaInstruction { category, ..XlaInstruction::default() })),
            "[bc]{0,2}".prop_map(move |name| Node { children: vec![named(name)], ..Node::default() }),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn fields_in_any_order_read_as_prost_reads_them(fields in vec(field(), 0..10), cut in prop_oneof![Just(0), 1..9_usize]) {
            let mut wire: Vec<_> = fields.iter().flat_map(Message::encode_to_vec).collect();
            wire.truncate(wire.len().saturating_sub(cut));
            let whole = |head| Node { children: children(&wire).map(|child| super::head(child).unwrap()).collect(), ..head };
            let expected = Node::decode(&wire[..]).ok();
            prop_assert_eq!(head(&wire).ok().map(whole), expected.clone());
            prop_assert!(expected.is_none_or(|node| node.metrics.unwrap_or_default() == metrics(&wire)));
        }
    }
}
