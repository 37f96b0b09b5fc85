//! The largest inputs. WebAssembly has 4 GB of address space, so the page's limits are lower than the command's.

use super::{Fault, wire};
use crate::units;
use prost_reflect::MessageDescriptor;

const IN_BROWSER: bool = cfg!(target_pointer_width = "32");
pub struct Limit {
    in_page: u64,
    in_command: u64,
    what: &'static str,
}

pub const EVENTS: Limit = Limit::scaled(30_000_000, "events");
/// What a trace lists besides its events.
pub const POINTS: Limit = Limit::scaled(60_000_000, "points of flows and counters, and ends of slices");
/// It bounds nesting too: each level is another call.
pub const CALLS: Limit = Limit::scaled(4_000_000, "distinct call paths");
pub const TRACKS: Limit = Limit::scaled(200_000, "tracks and counters");
pub const NAME_BYTES: Limit = Limit::scaled(400_000_000, "bytes of distinct names");
pub const ARGUMENT_BYTES: Limit = Limit::scaled(1_200_000_000, "bytes of compressed arguments");
pub const FILE_BYTES: Limit = Limit::scaled(16_000_000_000, "bytes in one file");
/// For one item of a streamed file, such as an event.
pub const ITEM_BYTES: Limit = Limit::fixed(256_000_000, "bytes in one message");
/// For what is read whole: an op_profile, a graph, or any message as JSON or text.
pub const MESSAGE_BYTES: Limit = Limit { in_command: 1_000_000_000, ..ITEM_BYTES };
/// Two bytes in a file can be hundreds once they are decoded.
pub const LIST_ENTRIES: Limit = Limit::fixed(5_000_000, "nodes and other list entries in one message");
/// Each view of it that is opened keeps a table of its own.
pub const OP_PROFILE_NODES: Limit =
    Limit { in_page: 2_000_000, what: "nodes in one tree of an op_profile", ..LIST_ENTRIES };
pub const PARTS: Limit = Limit::fixed(100_000, "files and parts of responses");
/// A zip that cannot be read from where each entry lies is held in memory.
pub const PIPED_ZIP_BYTES: Limit = Limit::scaled(1_000_000_000, "bytes in a zip that comes through a pipe");

pub const TAR_BYTES: Limit = Limit::scaled(1_000_000_000, "bytes of a tar archive's files, lightly packed");

/// SQLite in a browser reads a database from memory, and holds it twice while it opens.
pub const DATABASE_BYTES: Limit =
    Limit { in_page: 1_000_000_000, in_command: u64::MAX >> 1, what: "bytes in a database" };
pub const PICKLE_OBJECTS: Limit = Limit::scaled(60_000_000, "objects in a pickle");
pub const PICKLE_DEPTH: Limit = Limit::fixed(1_000_000, "unfinished objects in a pickle");
pub const INSTRUCTIONS: Limit = Limit::fixed(1_000_000, "instructions in a program's text");

/// Why a message could not be decoded. The decoders recurse, and none has an error kind for its limit on depth.
pub fn undecodable(cause: impl ToString) -> Fault {
    let cause = cause.to_string();
    if cause.contains("recursion limit") || cause.contains("100 deep") {
        return too_deep();
    }
    Fault::Damaged(cause)
}

pub fn too_deep() -> Fault {
    Fault::TooLarge("its messages nest more than 100 levels deep (about 60 in JSON), the limit.".into())
}

/// Checks a message's wire form against [`LIST_ENTRIES`], before it is decoded.
pub fn check_list_entries(bytes: &[u8], message: &MessageDescriptor) -> Result<(), Fault> {
    // An entry takes at least a tag and a length.
    if LIST_ENTRIES.check(bytes.len() as u64 / 2).is_ok() {
        return Ok(());
    }
    let (schema, mut open, mut entries) = (schema_of(message), vec![(bytes, 0)], 0);
    while let Some((rest, message)) = open.last_mut() {
        let Some((number, _, content)) = wire::field(rest) else {
            open.pop();
            continue;
        };
        let Some(&(is_list, inner)) = schema[*message].get(number as usize) else { continue };
        entries += u64::from(is_list);
        LIST_ENTRIES.check(entries)?;
        if !content.is_empty() && open.len() <= wire::MAX_DEPTH {
            open.extend(inner.map(|inner| (content, inner)));
        }
    }
    Ok(())
}

/// For a message and then those within it, by field number: whether it is a list, and the message that it holds.
/// Asking the descriptors for every field would take longer than decoding it.
fn schema_of(message: &MessageDescriptor) -> Vec<Vec<(bool, Option<usize>)>> {
    let (mut messages, mut schema) = (vec![message.clone()], Vec::new());
    while let Some(message) = messages.get(schema.len()).cloned() {
        let mut fields = Vec::new();
        for field in message.fields() {
            let inner = field.kind().as_message().map(|inner| {
                messages.iter().position(|known| known == inner).unwrap_or_else(|| {
                    messages.push(inner.clone());
                    messages.len() - 1
                })
            });
            fields.resize(fields.len().max(field.number() as usize + 1), (false, None));
            fields[field.number() as usize] = (field.is_list() || field.is_map(), inner);
        }
        schema.push(fields);
    }
    schema
}

impl Limit {
    const fn scaled(in_page: u64, what: &'static str) -> Self {
        Self { in_page, in_command: 8 * in_page, what }
    }

    const fn fixed(most: u64, what: &'static str) -> Self {
        Self { in_page: most, in_command: most, what }
    }

    #[inline]
    fn most(&self) -> u64 {
        if IN_BROWSER { self.in_page } else { self.in_command }
    }

    #[inline]
    pub fn check(&self, amount: u64) -> Result<(), Fault> {
        if amount <= self.most() { Ok(()) } else { Err(self.refusal()) }
    }

    #[cold]
    fn refusal(&self) -> Fault {
        let [most, in_command] = [self.most(), self.in_command].map(|most| units::count(most as i64));
        let way_out = match most == in_command {
            true => "Capture".into(),
            false => format!("Use opscope on the command line, which takes up to {in_command}, or capture"),
        };
        Fault::TooLarge(format!("it has more than {most} {}, the limit. {way_out} a shorter time range.", self.what))
    }
}
