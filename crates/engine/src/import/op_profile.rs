//! op_profile of every generation. What a file has decides, not the year that it seems to be from.

use super::{Fault, limits};
use crate::HashMap;
use crate::profile::xla::{category_from_name, operands_in, shape_in};
use crate::profile::{Details, Measured, Metric, Metrics, Op, OpId, OpProfile, Ops, RootOutline, XlaOp};
use crate::proto::tensorflow::profiler::op_profile::node::{Contents, XlaInstruction};
use crate::proto::tensorflow::profiler::op_profile::{self, Node, Profile};
use crate::units::PS_PER_SECOND;
use prost::Message;
use std::rc::Rc;

const MEASURES: [Metric; 6] =
    [Metric::Time, Metric::FloatOps, Metric::Bytes, Metric::Runs, Metric::ComputeBoundTime, Metric::MemoryBoundTime];
/// A parent's time beyond its children's is rounding up to this share, and dropped children above it.
const ROUNDING: f64 = 1e-6;
const NOT_LISTED: &str = "(not listed)";

type Values = [f64; MEASURES.len()];

pub fn read(wire: &[u8]) -> Result<OpProfile, Fault> {
    // prost refuses messages nested over 100 deep, which bounds the recursion below.
    let profile = Profile::decode(wire).map_err(limits::undecodable)?;
    let per_program = (!profile.per_program.is_empty()).then(|| Node {
        children: profile.per_program.iter().map(|(name, node)| Node { name: name.clone(), ..node.clone() }).collect(),
        ..Node::default()
    });
    let roots = [
        ("by_program", &profile.by_program),
        ("by_program_exclude_idle", &profile.by_program_exclude_idle),
        ("per_program", &per_program),
        ("by_program_structure", &profile.by_program_structure),
        ("by_provenance", &profile.by_provenance),
        ("by_provenance_exclude_idle", &profile.by_provenance_exclude_idle),
        ("by_category", &profile.by_category),
        ("by_category_exclude_idle", &profile.by_category_exclude_idle),
    ];
    let roots: Vec<_> = roots.into_iter().filter_map(|(name, root)| Some((name, root.as_ref()?))).collect();
    let filled = |is_by_category: bool| {
        let fits = |name: &str| name.starts_with("by_category") == is_by_category;
        roots.iter().find(|(name, root)| fits(name) && !root.children.is_empty()).map(|&(_, root)| root)
    };
    let (by_program, by_category) = (filled(false), filled(true));
    let none = Node::default();
    let flat = Walk::run(by_program.or(by_category).unwrap_or(&none), by_program.is_some(), Shape::Flat);
    Ok(OpProfile {
        device_type: profile.device_type.clone(),
        roots: roots.iter().map(|&(name, root)| outline(name, root)).collect(),
        programs: by_program.map(|root| Walk::run(root, true, Shape::AsWritten)),
        categories: match by_category {
            Some(root) => Walk::run(root, false, Shape::AsWritten),
            None => Walk::run(by_program.unwrap_or(&none), true, Shape::ByCategory),
        },
        flat,
    })
}

fn metrics(node: &Node) -> std::borrow::Cow<'_, op_profile::Metrics> {
    node.metrics.as_ref().map_or_else(Default::default, std::borrow::Cow::Borrowed)
}

fn xla(node: &Node) -> Option<&XlaInstruction> {
    if let Some(Contents::Xla(xla)) = &node.contents { Some(xla) } else { None }
}

/// A node's figure, or its descendants' where it states none, as where a file is cut off.
fn whole(node: &Node, figure: fn(&op_profile::Metrics) -> f64) -> f64 {
    let own = figure(&metrics(node));
    if own > 0.0 { own } else { node.children.iter().map(|child| whole(child, figure)).sum() }
}

fn share(node: &Node, root_time: f64, has_shares: bool) -> f64 {
    let share = if has_shares { metrics(node).time } else { metrics(node).raw_time / root_time };
    if share.is_finite() { share } else { 0.0 }
}

fn outline(name: &'static str, root: &Node) -> RootOutline {
    fn size(node: &Node) -> (usize, usize) {
        let below = node.children.iter().map(size);
        below.fold((1, 1), |(nodes, depth), below| (nodes + below.0, depth.max(below.1 + 1)))
    }
    let (root_time, has_shares) = (whole(root, |m| m.raw_time), whole(root, |m| m.time) > 0.0);
    let children = root.children.iter().map(|child| (child.name.clone(), share(child, root_time, has_shares)));
    let (nodes, depth) = size(root);
    RootOutline { name, nodes, depth, children: children.collect() }
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    AsWritten,
    /// Only the ops that ran, named by their scopes.
    Flat,
    /// The ops that ran, under their categories.
    ByCategory,
}

struct Walk {
    shape: Shape,
    ops: Ops,
    own: Vec<Values>,
    categories: HashMap<String, OpId>,
    root_time: f64,
    has_shares: bool,
}

impl Walk {
    fn run(root: &Node, has_programs: bool, shape: Shape) -> Measured {
        let (root_time, has_shares) = (whole(root, |m| m.raw_time), whole(root, |m| m.time) > 0.0);
        let mut walk =
            Self { shape, ops: Ops::default(), own: Vec::new(), categories: HashMap::default(), root_time, has_shares };
        walk.ops.has_shares_only = root_time <= 0.0;
        for child in &root.children {
            walk.visit(child, None, if has_programs && xla(child).is_none() { &child.name } else { "" }, false);
        }
        let unlisted = walk.own_values(root)[0];
        if unlisted > walk.values(root)[0] * ROUNDING {
            walk.add_unlisted(NOT_LISTED, [unlisted, 0.0, 0.0, 0.0, 0.0, 0.0]);
        }
        if shape == Shape::Flat {
            walk.ops.link_operands(|_, _| Vec::new());
        }
        let mut metrics = Metrics::new(walk.own.len());
        for (place, metric) in MEASURES.into_iter().enumerate() {
            if metric == Metric::Time || walk.own.iter().any(|values| values[place] > 0.0) {
                let column = metrics.column_mut(metric).iter_mut().zip(&walk.own);
                column.for_each(|(cell, values)| *cell = values[place].round() as i64);
            }
        }
        Measured { ops: Rc::new(walk.ops), metrics }
    }

    /// With its descendants.
    fn values(&self, node: &Node) -> Values {
        let m = metrics(node);
        let all_time = if self.root_time > 0.0 { self.root_time } else { PS_PER_SECOND as f64 };
        let time = if m.raw_time > 0.0 { m.raw_time } else { share(node, self.root_time, self.has_shares) * all_time };
        let bytes = m.raw_bytes_accessed_array.first().copied().unwrap_or(m.raw_bytes_accessed);
        let scalar = if m.hbm_bandwidth_util > 0.0 { m.hbm_bandwidth_util } else { m.memory_bandwidth };
        let memory = m.bandwidth_utils.first().copied().unwrap_or(scalar);
        let compute = if m.uncapped_flops > 0.0 { m.uncapped_flops } else { m.flops };
        let values = [time, m.raw_flops, bytes, m.occurrences.into(), compute * all_time, memory * time];
        values.map(|value| if value.is_finite() { value.max(0.0) } else { 0.0 })
    }

    fn own_values(&self, node: &Node) -> Values {
        let mut own = self.values(node);
        // A fused instruction can state FLOPs, but only what has time ran by itself.
        for below in node.children.iter().map(|child| self.values(child)).filter(|below| below[0] > 0.0) {
            own.iter_mut().zip(below).for_each(|(own, below)| *own = (*own - below).max(0.0));
        }
        own
    }

    fn visit(&mut self, node: &Node, parent: Option<OpId>, program: &str, is_within_op: bool) {
        let time = self.values(node)[0];
        let is_fused = is_within_op && time == 0.0;
        let own = if is_fused { Values::default() } else { self.own_values(node) };
        let has_timed_children = node.children.iter().any(|child| self.values(child)[0] > 0.0);
        let has_own_time = own[0] > time * ROUNDING;
        let described = xla(node).map(|xla| Rc::new(describe(node, xla, program)));
        let mut id = None;
        match (self.shape, described) {
            (Shape::AsWritten, described) => id = Some(self.add_as_written(node, described, parent, own)),
            (_, Some(_)) if is_fused || (has_timed_children && !has_own_time) => {}
            (Shape::Flat, _) if node.name == "IDLE" => {}
            (Shape::Flat, Some(described)) => {
                let source = xla(node).and_then(|xla| xla.source_info.as_ref()).map(|source| &source.stack_frame);
                let frame =
                    self.ops.source_stack(source.filter(|stack| !stack.is_empty()).unwrap_or(&described.source));
                let record = Op { frame, ..self.ops.xla_record(&described) };
                self.add(record, own);
            }
            (Shape::ByCategory, Some(described)) => {
                let category = self.category(&described.category);
                self.add_as_written(node, Some(described), Some(category), own);
            }
            (_, None) if has_own_time && has_timed_children => self.add_remainder(&node.name, own),
            (_, None) if has_own_time => self.add_unlisted(&node.name, own),
            (_, None) => {}
        }
        for child in &node.children {
            self.visit(child, id, program, xla(node).is_some());
        }
    }

    fn add(&mut self, op: Op, own: Values) -> OpId {
        self.own.push(own);
        self.ops.push(op)
    }

    fn add_as_written(&mut self, node: &Node, xla: Option<Rc<XlaOp>>, parent: Option<OpId>, own: Values) -> OpId {
        let name = self.ops.strings.intern(&node.name);
        let kind = xla.as_ref().map_or(name, |xla| self.ops.strings.intern(&xla.category));
        let details = xla.map(|xla| Box::new(Details { xla: Some(xla), ..Details::default() }));
        self.add(Op { name, kind, parent, details, ..Op::default() }, own)
    }

    fn category(&mut self, name: &str) -> OpId {
        *self.categories.entry(name.to_owned()).or_insert_with(|| {
            self.own.push(Values::default());
            self.ops.group(None, name)
        })
    }

    /// Time that the file gives to a group and to none of the ops in it.
    fn add_unlisted(&mut self, name: &str, own: Values) {
        let name = self.ops.strings.intern(name);
        self.add(Op { name, kind: name, ..Op::default() }, own);
    }

    /// As [`Self::add_unlisted`], for a group that does list some ops.
    fn add_remainder(&mut self, group: &str, own: Values) {
        let (kind, unlisted) = (self.ops.strings.intern(group), self.ops.strings.intern(NOT_LISTED));
        let (name, parent) = match self.shape {
            Shape::Flat => (self.ops.intern_within(Some(unlisted), group), None),
            _ => (unlisted, Some(self.category(group))),
        };
        self.add(Op { name, kind, parent, ..Op::default() }, own);
    }
}

fn describe(node: &Node, xla: &XlaInstruction, program: &str) -> XlaOp {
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
    let is_fused = |child: &&Node| metrics(child).raw_time == 0.0 && metrics(child).time == 0.0;
    let text = |child: &Node| self::xla(child).map(|xla| xla.expression.clone()).filter(|text| !text.is_empty());
    let source = xla.source_info.as_ref().filter(|source| !source.file_name.is_empty());
    XlaOp {
        name: node.name.clone(),
        program: program.to_owned(),
        category: if xla.category.is_empty() { category_from_name(&node.name) } else { &xla.category }.to_owned(),
        expression: xla.expression.clone(),
        provenance: if xla.provenance == ":" { String::new() } else { xla.provenance.clone() },
        shape: shape_in(&xla.expression).to_owned(),
        layout: dimensions.collect(),
        operands: operands_in(&xla.expression),
        fused: node.children.iter().filter(is_fused).map(|child| text(child).unwrap_or(child.name.clone())).collect(),
        source: source.map(|source| format!("{}:{}", source.file_name, source.line_number)).unwrap_or_default(),
    }
}
