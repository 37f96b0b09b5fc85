//! What a node says about its HLO instruction.

use super::node;
use crate::producers::xla::{category_from_name, operands_in, shape_in};
use crate::profile::{Instruction, XlaOp};
use crate::proto::tensorflow::profiler::op_profile::{Node, node::XlaInstruction};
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
        let head = || node::head(&self.node).unwrap_or_default();
        self.described.get_or_init(|| Box::new(describe(&self.node, &head(), &self.program)))
    }
}

pub fn category<'a>(name: &'a str, xla: &'a XlaInstruction) -> &'a str {
    if xla.category.is_empty() { category_from_name(name) } else { &xla.category }
}

pub fn describe(wire: &[u8], head: &Node, program: &str) -> XlaOp {
    let Some(xla) = node::xla(head) else { return XlaOp::default() };
    let dimensions = xla.layout.iter().flat_map(|layout| &layout.dimensions).map(|dimension| {
        let (size, alignment) = (dimension.size.max(0) as u64, dimension.alignment.max(1) as u64);
        match size.next_multiple_of(alignment) {
            padded if padded > size => {
                let waste = crate::units::percent(1.0 - size as f64 / padded as f64);
                format!("{} {size}, padded to {padded} ({waste} padding)", dimension.semantics)
            }
            _ => format!("{} {size}", dimension.semantics),
        }
    });
    let source = xla.source_info.as_ref().filter(|source| !source.file_name.is_empty());
    XlaOp {
        name: head.name.clone(),
        program: program.to_owned(),
        category: category(&head.name, xla).to_owned(),
        expression: xla.expression.clone(),
        provenance: if xla.provenance == ":" { String::new() } else { xla.provenance.clone() },
        shape: shape_in(&xla.expression).to_owned(),
        layout: dimensions.collect(),
        operands: operands_in(&xla.expression),
        fused: node::children(wire).filter_map(text_if_fused).collect(),
        source: source.map(|source| format!("{}:{}", source.file_name, source.line_number)).unwrap_or_default(),
    }
}

fn text_if_fused(child: &[u8]) -> Option<String> {
    let metrics = node::metrics(child);
    let head = (metrics.raw_time == 0.0 && metrics.time == 0.0).then(|| node::head(child))?.ok()?;
    let text = node::xla(&head).map(|xla| &xla.expression).filter(|text| !text.is_empty());
    Some(text.unwrap_or(&head.name).clone())
}
