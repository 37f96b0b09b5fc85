//! The Python stacks that created the nodes, as the tree of the code view.

use super::nodes::Node;
use crate::{
    profile::{Frame, FrameId, Ops, Strings},
    proto::tensorflow::tfprof::CodeDef,
};
use std::collections::BTreeMap;

/// Any number of frames can refer to one listed string, and each puts it in a name of its own.
const MAX_LISTED_BYTES: usize = 1024;

pub(super) fn read_stack(code: Option<&CodeDef>, table: &BTreeMap<i64, String>, strings: &mut Strings) -> Vec<Frame> {
    let mut intern = |inline: &str, id| match (inline, table.get(&id)) {
        ("", Some(listed)) => strings.intern(prefix(listed, MAX_LISTED_BYTES)),
        _ => strings.intern(inline),
    };
    let frames = code.into_iter().flat_map(|code| &code.traces).map(|trace| Frame {
        file: intern(&trace.file, trace.file_id),
        function: intern(&trace.function, trace.function_id),
        line: trace.lineno,
        function_line: trace.func_start_line,
        ..Frame::default()
    });
    frames.collect()
}

/// Fills `ops.frames`, and gives each node's frame. `names` is sorted.
///
/// All gradient nodes are created by one call, so they go under a marked copy of their forward node's stack.
pub(super) fn place(ops: &mut Ops, names: &[String], nodes: &[Node]) -> Vec<Option<FrameId>> {
    let mut frames = vec![None; nodes.len()];
    let mut gradients = BTreeMap::<&str, Vec<usize>>::new();
    for (index, node) in nodes.iter().enumerate().filter(|(_, node)| !node.stack.is_empty()) {
        match forward_name(&names[index]) {
            Some(forward) => gradients.entry(forward).or_default().push(index),
            None => frames[index] = insert(ops, &node.stack, ""),
        }
    }
    for (forward, members) in gradients {
        if let Ok(forward) = names.binary_search_by(|name| name.as_str().cmp(forward)) {
            let frame = insert(ops, &nodes[forward].stack, " (gradient)");
            members.into_iter().for_each(|member| frames[member] = frame);
        }
    }
    frames
}

fn forward_name(name: &str) -> Option<&str> {
    const PREFIX: &str = "gradients/";
    name.get(name.find(PREFIX)? + PREFIX.len()..name.find("_grad/")?).filter(|forward| !forward.is_empty())
}

fn insert(ops: &mut Ops, stack: &[Frame], mark: &str) -> Option<FrameId> {
    stack.iter().fold(None, |caller, frame| {
        let file = ops.strings[frame.file].rsplit(['/', '\\']).next().unwrap_or_default();
        let function = &ops.strings[frame.function];
        let name = format!("{file}:{}:{}{mark}", frame.line, shortened(function));
        let function = format!("{function}{mark}");
        let (name, function) = (ops.strings.intern(&name), ops.strings.intern(&function));
        Some(ops.intern_frame(Frame { caller, name, function, ..*frame }))
    })
}

fn shortened(function: &str) -> String {
    if function.len() < 20 { function.to_owned() } else { format!("{}...", prefix(function, 17)) }
}

fn prefix(text: &str, max_bytes: usize) -> &str {
    (0..=max_bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}
