//! The timeline's indexes and layout, against brute force.

use super::files::*;
use opscope_engine::profile::Profile;
use opscope_engine::timeline::{Bits, Counter, ProcessId, Selection, SliceId, Span};
use opscope_engine::units::PS_PER_US;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

pub fn seeded() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 100, failure_persistence: None, ..ProptestConfig::default() }
}

/// Slices of one thread, each with a start and a duration. The first is at the origin.
fn thread(spans: &[(i64, i64)], name: impl Fn(usize) -> usize) -> Profile {
    let events = [(0, 0)].iter().chain(spans).enumerate();
    open(trace(&events.map(|(n, &(start, duration))| event(&name(n).to_string(), start, duration)).collect::<Vec<_>>()))
}

/// Spans that nest or are apart: those of `(`, `)` and `.` written along a ruler, with the open ones closed.
fn nested_spans() -> impl Strategy<Value = Vec<(i64, i64)>> {
    vec(0..3, 0..120).prop_map(|marks| {
        let (mut open, mut spans) = (Vec::new(), Vec::new());
        for (time, mark) in (1..).zip(marks.into_iter().chain([1; 120])) {
            match mark {
                0 => open.push(time),
                1 => spans.extend(open.pop().map(|start| (start, time - start))),
                _ => {}
            }
        }
        spans
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn bits_equal_a_list_of_flags(mut flags in vec(any::<bool>(), 0..300), ends in [0..300_usize, 0..300, 0..300, 0..300]) {
        let [from, to, clear_from, clear_to] = ends.map(|end| end.min(flags.len()));
        let mut bits = Bits::all(flags.len());
        prop_assert_eq!(bits.count(), flags.len());
        bits.intersect(&Bits::matching(&flags, |flag| flag));
        bits.clear(clear_from..clear_to);
        bits.retain_pairs(&Vec::from_iter(0..flags.len()), &vec![7; flags.len()], |index, divisor| index % divisor != 0);
        for (index, flag) in flags.iter_mut().enumerate() {
            *flag &= !(clear_from..clear_to).contains(&index) && index % 7 != 0;
            prop_assert_eq!(bits.contains(index), *flag);
        }
        let members: Vec<_> = (from..to).filter(|&index| flags[index]).collect();
        let found = (bits.first_in(from..to), bits.last_in(from..to), bits.count_in(from..to));
        prop_assert_eq!(found, (members.first().copied(), members.last().copied(), members.len()));
        prop_assert_eq!(bits.members_in(from..to).collect::<Vec<_>>(), members);
    }

    #[test]
    fn a_counters_peak_is_the_highest_value_held(values in vec(0..1000_u32, 0..400), start in -9..1300_i64, len in 0..900_i64) {
        let samples: Vec<_> = (0..).step_by(3).zip(values.into_iter().map(f64::from)).collect();
        let held = |time| samples.iter().rfind(|sample| sample.0 <= time).map(|sample| sample.1);
        let counter = Counter::new(String::new(), ProcessId::new(0), samples.iter().copied().rev().collect());
        prop_assert_eq!(counter.value_at(start), held(start));
        prop_assert_eq!(counter.peak_between(start, start + len), (start..start + len.max(1)).filter_map(held).reduce(f64::max));
    }

    #[test]
    fn pieces_cover_the_chosen_slices_to_within_a_pixel(
        slices in vec((0..5_i64, 1..9_i64, any::<bool>()), 1..700),
        pixel in prop_oneof![0..100_i64, 0..6000_i64],
        skipped in 0..70_usize,
    ) {
        let mut now = 0;
        let spans = slices.iter().map(|&(gap, duration, _)| {
            now += 1 + gap + duration;
            (now - duration, duration)
        });
        let timeline = thread(&spans.collect::<Vec<_>>(), |n| n).timeline;
        let flags: Vec<_> = [true].into_iter().chain(slices.iter().map(|slice| slice.2)).collect();
        let (chosen, range) = (Bits::matching(&flags, |flag| flag), skipped.min(flags.len())..flags.len());
        let mut pieces = Vec::new();
        timeline.lod().visit(&timeline.slices, range.clone(), &chosen, pixel * PS_PER_US, |piece| pieces.push(piece));

        prop_assert!(pieces.windows(2).all(|pair| pair[0].end <= pair[1].start));
        for piece in &pieces {
            let span = timeline.span_of(SliceId::new(piece.slice));
            prop_assert!(flags[piece.slice] && range.contains(&piece.slice) && piece.call == timeline.slices.call[piece.slice]);
            prop_assert!(span == Span { start: piece.start, end: piece.end } || piece.end - piece.start <= pixel * PS_PER_US, "too wide");
        }
        for span in range.filter(|&slice| flags[slice]).map(|slice| timeline.span_of(SliceId::new(slice))) {
            prop_assert!(pieces.iter().any(|piece| piece.start <= span.start && span.end <= piece.end));
        }
    }

    #[test]
    fn any_slices_are_all_laid_out_without_overlap(spans in vec((0..60_i64, 0..60_i64), 0..400)) {
        let profile = thread(&spans, |n| n % 3);
        let timeline = &profile.timeline;
        let laid_out = slice_ids(&profile).map(|slice| timeline.span_of(slice));
        let mut laid_out: Vec<_> = laid_out.map(|span| (span.start / PS_PER_US, span.duration() / PS_PER_US)).collect();
        let mut given = [vec![(0, 0)], spans].concat();
        laid_out.sort_unstable();
        given.sort_unstable();
        prop_assert_eq!(laid_out, given);
        for lane in &timeline.lanes {
            prop_assert!(lane.slices.clone().skip(1).all(|slice| timeline.slices.end[slice - 1] <= timeline.slices.start[slice]));
        }
        let totals = timeline.totals(&Selection::default());
        prop_assert!(totals.self_time.iter().zip(&totals.time).all(|(own, time)| (0..=*time).contains(own)));
    }

    #[test]
    fn the_order_in_the_file_does_not_matter(spans in vec((1..40_i64, 0..9_i64), 0..200)) {
        let mut sorted = spans.clone();
        sorted.sort_by_key(|&(start, duration)| (start, -duration));
        let [shuffled, sorted] = [spans, sorted].map(|spans| thread(&spans, |_| 0).timeline);
        prop_assert_eq!((shuffled.slices.start, shuffled.slices.end), (sorted.slices.start, sorted.slices.end));
        prop_assert_eq!((shuffled.slices.call, shuffled.calls), (sorted.slices.call, sorted.calls));
    }

    #[test]
    fn self_time_goes_to_the_innermost_slice(spans in nested_spans(), start in 0..130_i64, len in 1..200_i64) {
        let profile = thread(&spans, |n| n % 3);
        let timeline = &profile.timeline;
        let around = |time: i64| slice_ids(&profile).filter(move |&slice| {
            (timeline.span_of(slice).start..timeline.span_of(slice).end).contains(&(time * PS_PER_US))
        });
        let (mut time, mut self_time) = (vec![0; timeline.calls.len()], vec![0; timeline.calls.len()]);
        for instant in start..start + len {
            let mut stack: Vec<_> = around(instant).collect();
            stack.sort_by_key(|&slice| timeline.span_of(slice).start);
            for (depth, &slice) in stack.iter().enumerate() {
                prop_assert_eq!((timeline.call_of(slice).depth as usize, timeline.lane_of(slice)), (depth + 1, depth));
                let call = timeline.slices.call[slice.index()].index();
                time[call] += PS_PER_US;
                self_time[call] += if depth + 1 == stack.len() { PS_PER_US } else { 0 };
            }
        }
        let span = Some(Span { start: start * PS_PER_US, end: (start + len) * PS_PER_US });
        let totals = timeline.totals(&Selection { span, tracks: Vec::new() });
        prop_assert_eq!((totals.time, totals.self_time), (time, self_time));
    }
}
