//! Frames and searches against a plain scan of the events.

use crate::{ask, seeded};
use opscope_engine::import::open_bytes;
use opscope_session::Session;
use opscope_session::protocol::*;
use proptest::prelude::*;

const PS_PER_US: f64 = 1e6;

/// A start and a duration in microseconds, and whether it is named `a` or `b`.
type Event = (u32, u32, bool);

fn session(events: &[Event]) -> Session {
    let event = |&(ts, dur, is_a): &Event| {
        format!(r#"{{"ph":"X","name":"{}","ts":{ts},"dur":{dur}}}"#, if is_a { "a" } else { "b" })
    };
    // It pins the origin.
    let events: Vec<_> = [r#"{"ph":"C","name":"c","ts":0,"args":{"value":1}}"#.into()]
        .into_iter()
        .chain(events.iter().map(event))
        .collect();
    Session::new(open_bytes("trace.json", format!("[{}]", events.join(",")).as_bytes()).unwrap())
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    prop::collection::vec((0..20_000_u32, prop_oneof![30 => 0..6_u32, 1 => 0..3000_u32], any::<bool>()), 1..1500)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_frame_is_inked_where_shown_slices_are_and_nowhere_else(events in events(), start in 0.0..15_000.0, pixel in 0.5..400.0_f64) {
        let mut query = Query::default();
        query.options.hide_name_regexes = vec!["(.*/)?b".into()];
        let window = Window { start: start * PS_PER_US, pixel: pixel * PS_PER_US, width: 100 };
        let question = GetFrame { window, lanes: (0..200).collect(), counters: Vec::new(), pick: None, search: Search::default() };
        let frame = ask(&mut session(&events), &query, question);

        let is_bright = |painted: u8| painted != 0 && painted & paint::DIMMED == 0;
        let edge = |micros: f64| (micros - start) / pixel;
        let is_inked = |x: usize| {
            let covers = |block: &Block| edge(block.start / PS_PER_US) < x as f64 + 1.0 && edge(block.end / PS_PER_US) > x as f64;
            frame.pixels.chunks(100).any(|row| is_bright(row[x])) || frame.blocks.iter().any(|block| is_bright(block.paint) && covers(block))
        };
        // Merging moves ink by at most a pixel.
        let has_slice = |from: f64, to: f64| events.iter().any(|&(ts, dur, is_a)| is_a && edge(ts.into()) < to && edge((ts + dur).into()) >= from);
        for x in 1..99 {
            let left = x as f64;
            prop_assert!(!has_slice(left, left + 1.0) || (x - 1..=x + 1).any(is_inked), "a slice at pixel {} is not drawn", x);
            prop_assert!(!is_inked(x) || has_slice(left - 1.0, left + 2.0), "pixel {} is inked for nothing", x);
        }
    }

    #[test]
    fn a_search_visits_every_match_in_time_order_either_way(events in events(), is_backward: bool) {
        // Many begin together, and have no length.
        let events: Vec<_> = events.iter().take(150).map(|&(ts, dur, is_a)| (ts % 40, dur / 3, is_a)).collect();
        let events = &events[..];
        let mut starts: Vec<_> = events.iter().filter(|event| event.2).map(|event| i64::from(event.0) * 1_000_000).collect();
        starts.sort_unstable();
        let mut expected: Vec<_> = starts.into_iter().zip(1..).collect();
        if is_backward {
            expected.reverse();
        }
        let (mut session, mut from) = (session(events), Whence::Time(0));
        for (start, place) in expected {
            let question = GetMatch { search: Search { text: "A".into(), ..Search::default() }, from, is_backward };
            let (found_place, found) = ask(&mut session, &Query::default(), question).found.unwrap();
            prop_assert_eq!((found_place, found.key.span.start), (place, start));
            from = Whence::Slice(found.key);
        }
    }
}

#[test]
fn a_bad_regex_does_no_harm_to_a_file_of_counters_alone() {
    let mut query = Query::default();
    query.options.show_name_regexes = vec!["(".into()];
    assert_eq!(ask(&mut session(&[]), &query, GetLanes {}).all_slices, 0);
}

#[test]
fn a_search_begins_where_the_view_does() {
    let mut session = session(&[(0, 5, true), (10, 5, true), (20, 5, true)]);
    let mut place_from = |micros: i64, is_backward| {
        let (search, from) = (Search { text: "a".into(), ..Search::default() }, Whence::Time(micros * 1_000_000));
        ask(&mut session, &Query::default(), GetMatch { search, from, is_backward }).found.unwrap().0
    };
    assert_eq!(
        [place_from(7, false), place_from(12, false), place_from(30, false), place_from(17, true)],
        [2, 2, 1, 2]
    );
}

#[test]
fn a_bad_regex_holds_up_no_other_filter() {
    let mut query = Query::default();
    (query.options.hide_name_regexes, query.options.min_micros) = (vec!["(".into()], 3);
    assert_eq!(ask(&mut session(&[(0, 5, true), (10, 1, false)]), &query, GetLanes {}).shown_slices, 1);
}
