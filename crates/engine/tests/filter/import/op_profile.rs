//! op_profile, generation by generation.

use super::files::*;
use opscope_engine::options::Options;
use opscope_engine::profile::{Format, Metric, Profile, Trouble};
use opscope_engine::tree::{NodeId, View};

fn total(profile: &Profile, metric: Metric) -> i64 {
    profile.tree(View::Scope, None, &Options::default()).unwrap().total(metric, NodeId::ROOT)
}

#[test]
fn shares_alone_are_spread_over_a_nominal_second() {
    let profile = open(written("a.op_profile.txtpb"));
    assert_eq!(
        view(&profile, View::Category),
        "convolution=750000 -%fusion=750000 --%add=0 data formatting=250000 -%copy=250000"
    );
    assert_eq!(total(&profile, Metric::ComputeBoundTime), 375_000_000_000);
    let ops = &profile.op_profile.unwrap().flat.ops;
    let fusion = ops.records[0].xla().unwrap();
    assert!(ops.has_shares_only && fusion.layout[0].starts_with("feature 3, padded to 4"));
    assert_eq!(fusion.fused, ["%add = f32[8]{0} add(%a, %b)"]);
}

#[test]
fn time_of_dropped_children_stays_in_the_total_and_idle_time_is_no_op() {
    let profile = open(written("b.op_profile.json"));
    assert_eq!(view(&profile, View::Program), "cluster_0=80 -convolution=80 --fusion.1=60 IDLE=20");
    assert_eq!(view(&profile, View::Op), "convolution=80");
    let totals = [Metric::FloatOps, Metric::Bytes, Metric::MemoryBoundTime].map(|metric| total(&profile, metric));
    assert_eq!(totals, [500, 64, 30_000_000]);
}

#[test]
fn raw_times_give_the_shares_and_duplicates_count_once() {
    let profile = open(written("c.op_profile.json"));
    assert_eq!(view(&profile, View::Category), "loop fusion=40 -fusion.1=30 -fusion.2=10");
    assert_eq!(view(&profile, View::Code), "model.py:3=30");
    assert_eq!([Metric::Runs, Metric::Bytes].map(|metric| total(&profile, metric)), [4, 32]);
    assert_eq!(profile.summary().roots["by_program"].top[0].time_fraction, 1.0);
}

#[test]
fn of_two_op_profiles_the_richer_is_read() {
    let idle = wire(Format::OpProfile, "by_category { name: 'root' metrics { time: 1 } }");
    let [richer, poorer] = ["a.op_profile.txtpb", "c.op_profile.json"].map(|name| written(name).into_bytes());
    let profile = open_all(&[("idle", idle), ("poorer", poorer), ("richer", richer.clone())], None).unwrap();
    assert_eq!(view(&profile, View::Category), view(&open(richer), View::Category));
    assert_eq!(troubles(&profile), [(Trouble::Skipped, 1)]);
    assert!(profile.notices[0].detail.contains("poorer"));
}
