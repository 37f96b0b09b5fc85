//! What a node says about its HLO instruction.

use super::node::{self, Head, Xla};
use crate::producers::xla::{category_from_name, operands_in, shape_in};
use crate::profile::{Instruction, XlaOp};
use crate::proto::tensorflow::profiler::op_profile::node::Contents;
use prost::bytes::Bytes;
use std::{cell::OnceCell, rc::Rc};

/// An instruction that stays in the file's form until someone looks at it.
pub struct Encoded {
    node: Bytes,
    program: Rc<str>,
    described: OnceCell<Box<XlaOp>>,
}

impl Encoded {
    pub fn new(node: Bytes, program: Rc<str>) -> Self {
        Self { node, program, described: OnceCell::new() }
    }
}

impl Instruction for Encoded {
    fn described(&self) -> &XlaOp {
        self.described.get_or_init(|| Box::new(describe(&self.node, &self.program)))
    }
}

impl<'a> Xla<'a> {
    pub fn category_or_of(&self, name: &'a str) -> &'a str {
        if self.category.is_empty() { category_from_name(name) } else { self.category }
    }

    pub fn framework_op(&self) -> &'a str {
        if self.provenance == ":" { "" } else { self.provenance }
    }

    /// `file:line`, or nothing.
    pub fn source(&self) -> String {
        if self.file.is_empty() { String::new() } else { format!("{}:{}", self.file, self.line) }
    }
}

fn describe(wire: &[u8], program: &str) -> XlaOp {
    let (head, whole) = (Head::of(wire), node::decoded(wire).unwrap_or_default());
    let (Some(xla), Some(Contents::Xla(whole))) = (head.xla, whole.contents) else { return XlaOp::default() };
    let dimensions = whole.layout.iter().flat_map(|layout| &layout.dimensions).map(|dimension| {
        let (size, alignment) = (dimension.size.max(0) as u64, dimension.alignment.max(1) as u64);
        match size.next_multiple_of(alignment) {
            padded if padded > size => {
                let waste = crate::units::percent(1.0 - size as f64 / padded as f64);
                format!("{} {size}, padded to {padded} ({waste} padding)", dimension.semantics)
            }
            _ => format!("{} {size}", dimension.semantics),
        }
    });
    XlaOp {
        name: head.name.to_owned(),
        program: program.to_owned(),
        category: xla.category_or_of(head.name).to_owned(),
        provenance: xla.framework_op().to_owned(),
        shape: shape_in(&whole.expression).to_owned(),
        layout: dimensions.collect(),
        operands: operands_in(&whole.expression),
        fused: node::children(wire).map(Head::of).filter_map(text_if_fused).collect(),
        source: xla.source(),
        expression: whole.expression,
    }
}

fn text_if_fused(child: Head) -> Option<String> {
    let text = child.xla.map(|xla| xla.expression).filter(|text| !text.is_empty());
    (child.metrics.raw_time == 0.0 && child.metrics.time == 0.0)
        .then(|| text.map_or(child.name.into(), String::from_utf8_lossy).into_owned())
}
