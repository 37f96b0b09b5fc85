//! Neither where a file ends nor how it is divided into chunks may matter to what comes before.

use super::files::*;
use super::structures::seeded;
use opscope_engine::import::{self, Fault, Input, Pending, Source};
use opscope_engine::profile::{Format, Profile};
use proptest::prelude::*;
use proptest::sample::{Index, select};

/// Telling the format takes this much in one piece, whatever the chunks.
const HEAD_BYTES: usize = 64 * 1024;

struct Chunks {
    rest: std::vec::IntoIter<u8>,
    sizes: std::iter::Cycle<std::vec::IntoIter<usize>>,
}

impl Source for Chunks {
    fn read<'a>(&'a mut self, buffer: &'a mut Vec<u8>) -> Pending<'a, usize> {
        let had = buffer.len();
        buffer.extend(self.rest.by_ref().take(self.sizes.next().unwrap()));
        Box::pin(async move { Ok(buffer.len() - had) })
    }
}

/// Each sample has `padding` bytes that mean nothing, early on.
fn samples(padding: usize) -> Vec<Vec<u8>> {
    let padded = |text: &str| text.replacen('[', &format!("[{}", " ".repeat(padding)), 1);
    let message = |wire: Vec<u8>| [wire.clone(), field(99, &vec![b' '; padding]), wire].concat();
    let xspace = wire(Format::XSpace, &written("gpu.xspace.txtpb"));
    let tool = [field(1, b"op_profile.json"), field(2, &gzip(written("b.op_profile.json")))].concat();
    let pytorch = padded(&written("pytorch.json"));
    vec![
        padded(&written("phases.json")).into(),
        utf16(&pytorch),
        gzip(&pytorch),
        pytorch.into(),
        message(wire(Format::TraceProto, &written("trace.txtpb"))),
        message([field(6, &tool), field(8, &xspace)].concat()),
        gzip(message(xspace.clone())),
        message(xspace),
    ]
}

fn contents(profile: &Profile) -> String {
    let args: Vec<_> = slice_ids(profile).map(|slice| profile.timeline.args_of(slice)).collect();
    format!("{} {:?} {args:?} {:?}", slices(profile), tracks(profile), profile.notices)
}

fn read_in_chunks(bytes: &[u8], sizes: &[usize]) -> Result<String, Fault> {
    let (bytes, sizes) = (bytes.to_vec(), sizes.to_vec());
    let open = move || -> Result<Box<dyn Source>, Fault> {
        Ok(Box::new(Chunks { rest: bytes.clone().into_iter(), sizes: sizes.clone().into_iter().cycle() }))
    };
    let opened = pollster::block_on(import::open(vec![Input::new("file", open)], None));
    opened.map(|profile| contents(&profile)).map_err(|error| error.cause)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn chunks_do_not_matter(
        mut file in select(samples(HEAD_BYTES)).no_shrink(),
        sizes in prop::collection::vec(1..40_usize, 1..4),
        flaws in prop::collection::vec((1..1500_usize, select(&b"\"{}[],\\\n x"[..])), 0..4),
    ) {
        if file.starts_with(b"{") || file.starts_with(b"[") {
            for (from_end, byte) in flaws {
                *file.iter_mut().nth_back(from_end).unwrap() = byte;
            }
        }
        prop_assert_eq!(read_in_chunks(&file, &sizes), read_in_chunks(&file, &[usize::MAX]));
    }

    #[test]
    fn a_later_cut_never_gives_fewer_events(file in select(samples(0)), cuts in any::<[Index; 2]>()) {
        let mut ends = cuts.map(|cut| cut.index(file.len()));
        ends.sort_unstable();
        let events = |end: usize| import::open_bytes("file", &file[..end]).map_or(0, |profile| profile.event_count());
        prop_assert!([ends[0], ends[1], file.len()].map(events).is_sorted());
    }
}

#[test]
fn a_trace_cut_at_any_byte_keeps_each_whole_event_and_says_so() {
    let events = [event("a", 0, 9), event("é \\\" }", 1, 2), event("c", 4, 2)];
    let text = trace(&events);
    for end in 0..text.len() {
        let whole = events.iter().filter(|event| text.find(*event).unwrap() + event.len() <= end).count();
        let opened = import::open_bytes("file", &text.as_bytes()[..end]);
        let got = opened.map(|profile| (profile.event_count(), profile.notices.len())).ok();
        assert_eq!(got, (whole > 0).then_some((whole as u64, 1)), "cut at {end}");
    }
}

#[test]
fn a_message_cut_at_any_byte_is_refused_or_says_so() {
    let op_profile = wire(Format::OpProfile, &written("a.op_profile.txtpb"));
    let xspace = wire(Format::XSpace, &written("tpu.xspace.txtpb").replace("hostnames", "#"));
    let json = written("b.op_profile.json").trim_end().into();
    for file in [field(8, &xspace), gzip(&xspace), xspace, field(4, &op_profile), op_profile, json] {
        for end in 0..file.len() {
            let is_silent = import::open_bytes("file", &file[..end]).is_ok_and(|profile| profile.notices.is_empty());
            assert!(!is_silent, "cut at {end} of {}", file.len());
        }
    }
}
