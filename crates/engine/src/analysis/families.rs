//! What each step's work is, by family.

use super::split::Period;
use super::{ChartKind, Link, Query, Section, Series, Unit};
use crate::facts::Family;
use crate::timeline::{CallTotals, Extent, Role};
use std::rc::Rc;

const MOST_STEPS: usize = 60;
/// Each step takes a pass over all calls.
const MOST_CALLS_READ: usize = 5_000_000;

/// Picoseconds for each of [`Family::ALL`].
pub type ByFamily = [f64; Family::ALL.len()];

pub struct StepWork {
    /// A place among the steps.
    pub step: usize,
    /// The mean over devices.
    pub times: ByFamily,
}

/// Steps from all over, each with every call's time in it.
pub fn sample<'a>(query: &'a Query, steps: &'a [Period]) -> impl Iterator<Item = (usize, CallTotals)> {
    let count = (MOST_CALLS_READ / query.timeline.calls.len().max(1)).clamp(1, MOST_STEPS);
    let totals = |step: &Period| query.timeline.totals_in(&Extent { step: step.number, ..Extent::default() });
    steps.iter().enumerate().step_by(steps.len().div_ceil(count).max(1)).map(move |(place, step)| (place, totals(step)))
}

/// The role whose time is work: kernels, or without an accelerator ops.
pub fn is_work(query: &Query) -> fn(Role) -> bool {
    if query.timeline.processes.iter().any(|process| process.is_accelerator) {
        Role::is_on_device
    } else {
        |role| role == Role::Op
    }
}

pub fn by_step(query: &Query, steps: &[Period]) -> Rc<Vec<StepWork>> {
    query.kept(query.time_key(), || {
        let (families, is_work, devices) = (query.explorer.families(), is_work(query), query.devices().len() as f64);
        let work = |(step, totals): (usize, CallTotals)| {
            let mut times = ByFamily::default();
            for ((call, family), &time) in query.timeline.calls.iter().zip(&*families).zip(&totals.self_time) {
                family
                    .filter(|_| is_work(call.role))
                    .inspect(|&family| times[family as usize] += time as f64 / devices);
            }
            StepWork { step, times }
        };
        sample(query, steps).map(work).collect()
    })
}

pub fn chart(work: &[StepWork], steps: &[Period]) -> Option<Section> {
    let present = Family::ALL.iter().filter(|&&family| work.iter().any(|step| step.times[family as usize] > 0.0));
    let series = present.map(|&family| {
        Series::bars(family.name(), work, |it| {
            (steps[it.step].name.clone(), it.times[family as usize], Some(Link::from(steps[it.step].span)))
        })
    });
    let (series, axes): (Vec<_>, _) = (series.collect(), [("Step", Unit::Text), ("Time", Unit::Picos)]);
    let sampled = if work.len() < steps.len() {
        format!(" Of {} steps, {} are shown.", steps.len(), work.len())
    } else {
        String::new()
    };
    let note = format!("What each step launched, on one device. Work that overlaps adds up.{sampled}");
    series
        .iter()
        .any(|series| series.name != Family::Other.name())
        .then(|| Section::chart("family_chart", "Work by family", ChartKind::StackedBars, axes, series).noted(&note))
}
