//! The timeline's filter, which keeps each option's result, against one that follows the manual slice by slice.

use opscope_engine::import::open_bytes;
use opscope_engine::options::{Field, Options, Patterns};
use opscope_engine::timeline::SliceId;
use opscope_engine::units::PS_PER_US;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
struct Slice {
    path: String,
    kind: &'static str,
    start: i64,
    micros: i64,
    parent: Option<usize>,
}

/// Each begins 1 µs after the one before, and lasts until the next that is no deeper.
fn slices() -> impl Strategy<Value = Vec<Slice>> {
    vec(("((a|b|Add)/){0,2}[abc]", select(&["Add", "Dot"]), 0..4_usize), 1..80).prop_map(|drafts| {
        let (mut slices, mut open) = (Vec::<Slice>::new(), Vec::new());
        for (path, kind, depth) in drafts {
            open.truncate(depth);
            slices.push(Slice { path, kind, start: slices.len() as i64, micros: 0, parent: open.last().copied() });
            open.push(slices.len() - 1);
            open.iter().for_each(|&index| slices[index].micros += 1);
        }
        slices
    })
}

fn options() -> impl Strategy<Value = Options> {
    let one = |regexes: &'static [&str]| select(regexes).prop_map(|regex| vec![regex.to_owned()]);
    let picking = || one(&[".*", ".*", "a", "Add", ".*/b", "[ab].*", ".*:Dot"]);
    let dropping = || one(&["none", "none", "a", "Add", "a/b", ".*c"]);
    let lists = (one(&[".*", ".*", "Add", "D.*"]), picking(), dropping(), picking(), dropping());
    (lists, 1..6_i64, 0..3_i64).prop_map(|((types, start, trim, show, hide), max_depth, min_micros)| Options {
        account_type_regexes: types,
        start_name_regexes: start,
        trim_name_regexes: trim,
        show_name_regexes: show,
        hide_name_regexes: hide,
        max_depth,
        min_micros,
        ..Options::default()
    })
}

fn lineage(slices: &[Slice], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |&index| slices[index].parent)
}

/// Whatever its duration.
fn passes(slices: &[Slice], index: usize, options: &Options) -> bool {
    let test = |field, name: &str| Patterns::new(field, &options.get(field)).unwrap().matches(name);
    let matches = |field, at: usize| {
        test(field, &slices[at].path) || test(field, &format!("{}:{}", slices[at].path, slices[at].kind))
    };
    let in_scope = |field, path: &str| path.match_indices('/').any(|(slash, _)| test(field, &path[..slash]));
    let is_inside = |field| {
        lineage(slices, index).any(|at| in_scope(field, &slices[at].path) || (at != index && matches(field, at)))
    };
    (matches(Field::StartNameRegexes, index) || is_inside(Field::StartNameRegexes))
        && !is_inside(Field::TrimNameRegexes)
        && matches(Field::ShowNameRegexes, index)
        && !matches(Field::HideNameRegexes, index)
        && test(Field::AccountTypeRegexes, slices[index].kind)
        && lineage(slices, index).count() as i64 <= options.max_depth
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_run_of_filters_equals_brute_force(slices in slices(), filters in vec(options(), 1..5)) {
        let event = |Slice { path, kind, start, micros, .. }: &Slice| format!(r#"{{"ph":"X","name":"{path}:{kind}","ts":{start},"dur":{micros}}}"#);
        let events: Vec<_> = slices.iter().map(event).collect();
        let profile = open_bytes("trace.json", format!("[{}]", events.join(",")).as_bytes()).unwrap();
        for options in &filters {
            let found = profile.shown_slices(options, None).unwrap();
            let passing: Vec<_> = (0..slices.len()).map(|index| passes(&slices, index, options)).collect();
            for row in 0..slices.len() {
                let index = (profile.timeline.span_of(SliceId::new(row)).start / PS_PER_US) as usize;
                let is_long = slices[index].micros >= options.min_micros;
                prop_assert_eq!(found.shown.contains(row), is_long && passing[index], "{:?}", slices[index]);
                let holds_shown = (0..slices.len()).any(|inner| passing[inner] && lineage(&slices, inner).any(|at| at == index));
                // Context goes by calls, so a slice also stays for the sake of another with its name and nesting.
                prop_assert!(found.context.contains(row) || !is_long || passing[index] || !holds_shown);
                prop_assert!(!(found.context.contains(row) && passing[index]));
            }
        }
    }
}
