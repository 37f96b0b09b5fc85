//! op_profile of every generation. What a file has decides, not the year that it seems to be from.
//!
//! Decoded whole, a million nodes would take over a gigabyte. So a tree stays in its wire form, is checked once, and is
//! read again for each table that someone asks for.

mod instruction;
mod node;
mod table;
mod walk;

use super::Fault;
use super::wire::{self, Value};
use crate::profile::{FlatOutline, Lazy, Measured, OpProfile, RootOutline};
use node::Head;
use prost::encoding::bytes::encode as encode_bytes;
use std::collections::BTreeMap;
use table::Shape;
use walk::Root;

const DEVICE_TYPE: u32 = 5;
const PER_PROGRAM: u32 = 3;
/// With their field numbers, the most telling of each kind first.
const ROOTS: [(&str, u32); 8] = [
    ("by_program", 4),
    ("by_program_exclude_idle", 7),
    ("per_program", PER_PROGRAM),
    ("by_program_structure", 2),
    ("by_provenance", 8),
    ("by_provenance_exclude_idle", 9),
    ("by_category", 1),
    ("by_category_exclude_idle", 6),
];

pub fn read(profile: &[u8]) -> Result<OpProfile, Fault> {
    let (mut roots, mut by_program, mut by_category) = (Vec::new(), None, None);
    for (name, number) in ROOTS {
        let Some(wire) = root_in(profile, number)? else { continue };
        let has_programs = !name.starts_with("by_category");
        let root = Root::new(wire, has_programs);
        let (outline, flat) = survey(name, &root)?;
        if !outline.children.is_empty() {
            if has_programs { &mut by_program } else { &mut by_category }
                .get_or_insert_with(|| (root.with_nodes(outline.nodes), flat));
        }
        roots.push(outline);
    }
    let (main, flat_outline) = by_program.as_ref().or(by_category.as_ref()).cloned().unwrap_or_default();
    let later = |root: Root, shape| Lazy::<Measured>::new(Box::new(move || table::build(&root, shape)));
    Ok(OpProfile {
        device_type: String::from_utf8_lossy(wire::text_field(profile, DEVICE_TYPE)).into_owned(),
        roots,
        programs: by_program.map(|(root, _)| later(root, Shape::AsWritten)),
        categories: match by_category {
            Some((root, _)) => table::build(&root, Shape::AsWritten),
            None => table::build(&main, Shape::ByCategory),
        },
        unlinked: later(main.clone(), Shape::Flat),
        flat: later(main, Shape::Linked),
        flat_outline,
    })
}

/// The wire form of the node in a field. A field that repeats is merged, and a map of programs gets a node above it.
fn root_in(mut profile: &[u8], number: u32) -> Result<Option<Vec<u8>>, Fault> {
    let (mut root, mut programs) = (None, BTreeMap::new());
    while !profile.is_empty() {
        match wire::field(&mut profile).ok_or_else(node::malformed)? {
            (other, ..) if other != number => {}
            (PER_PROGRAM, Value::Bytes(_), entry) => {
                programs.insert(wire::text_field(entry, 1), wire::text_field(entry, 2));
            }
            (_, Value::Bytes(_), node) => root.get_or_insert_with(Vec::new).extend_from_slice(node),
            _ => return Err(node::malformed()),
        }
    }
    for (name, program) in programs {
        let mut program = program.to_vec();
        encode_bytes(node::NAME, &name.to_vec(), &mut program);
        encode_bytes(node::CHILDREN, &program, root.get_or_insert_default());
    }
    Ok(root)
}

/// Checks a whole tree, and notes what is asked about it before any table is.
fn survey(name: &'static str, root: &Root) -> Result<(RootOutline, FlatOutline), Fault> {
    let (mut flat, mut damage) = (FlatOutline::default(), node::decoded(&root.wire).err());
    let extent = root.walk(&mut |visit| {
        damage = damage.take().or_else(|| node::decoded(visit.wire).err());
        table::note_for_flat(&visit, &mut flat);
        None
    });
    let extent = damage.map_or(extent, Err)?;
    let describe = |Head { name, metrics, .. }| {
        let share = if extent.has_shares { metrics.time } else { metrics.raw_time / root.time };
        (name.to_owned(), if share.is_finite() { share } else { 0.0 })
    };
    let children = node::children(&root.wire).map(Head::of).map(describe).collect();
    Ok((RootOutline { name, nodes: extent.nodes, depth: extent.depth, children }, flat))
}
