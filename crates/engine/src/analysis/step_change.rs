//! How a step changed between two profiles, and what that change is made of.

use super::build::Listing;
use super::split::{self, COMMUNICATION, COMPUTE, Split, TRANSFER, UNRECORDED};
use super::{Finding, Outcome, Parameters, Query, Section, Unit, families};
use crate::batch::in_batches;
use crate::bytes::are_equal;
use crate::facts::family_of_kernel;
use crate::names::shortened;
use crate::query::short_kernel_name;
use crate::timeline::{CallTotals, Role, Timeline};
use crate::units::{count, duration};
use crate::{Explorer, sort};
use std::cmp::Ordering;

const LISTED_KERNELS: usize = 10;

/// The step time of a baseline and of the profile that is judged, in picoseconds.
#[non_exhaustive]
pub struct StepChange {
    pub before: f64,
    pub after: f64,
    /// Twice the standard error of the difference, from the spread between steps. 0 for single steps.
    pub noise: f64,
    /// A sentence with the two times.
    pub headline: String,
    /// The headline, then the change by part of the step and by kernel.
    pub outcome: Outcome,
}

/// One profile's mean step.
struct Side<'a> {
    time: f64,
    variance_of_mean: f64,
    split: Split,
    /// In a step, on one device.
    kernels: Tally<'a>,
    /// The same over the whole capture and all devices.
    whole: Tally<'a>,
}

/// Time and runs by name.
struct Tally<'a> {
    timeline: &'a Timeline,
    items: Vec<(&'a str, [f64; 2])>,
    /// By name: the number of its item, from 1.
    numbers: Vec<u32>,
}

impl<'a> Tally<'a> {
    fn new(timeline: &'a Timeline) -> Self {
        Self { timeline, items: Vec::new(), numbers: vec![0; timeline.strings.len()] }
    }

    fn add(&mut self, totals: &CallTotals, is_work: fn(Role) -> bool) {
        let timeline = self.timeline;
        in_batches(0..timeline.calls.len(), |batch| {
            for (index, call) in batch.clone().zip(&timeline.calls[batch]) {
                if totals.runs[index] == 0 || !is_work(call.role) {
                    continue;
                }
                let number = &mut self.numbers[timeline.label(call).title.index()];
                if *number == 0 {
                    self.items.push((timeline.title(call), [0.0; 2]));
                    *number = self.items.len() as u32;
                }
                let (_, sums) = &mut self.items[*number as usize - 1];
                *sums = [sums[0] + totals.self_time[index] as f64, sums[1] + totals.runs[index] as f64];
            }
        });
    }

    fn place_of(&self, name: &str) -> Option<usize> {
        (self.numbers[self.timeline.strings.find(name)?.index()] as usize).checked_sub(1)
    }
}

impl<'a> Side<'a> {
    fn new(explorer: &'a Explorer) -> Option<Self> {
        let parameters = Parameters::default();
        let query = Query::new(explorer, &parameters);
        let (devices, timeline) = (query.devices(), &explorer.profile().timeline);
        let all = split::steps(&query, &devices);
        // The first step also fills the device's queue.
        let (times, steps) =
            if all.len() > 1 { (split::periods(&all), &all[1..]) } else { (vec![all.first()?.split.wall()], &all[..]) };
        let (count, is_work) = (times.len() as f64, families::is_work(&query));
        let time = times.iter().sum::<f64>() / count;
        let variance = times.iter().map(|own| (own - time).powi(2)).sum::<f64>() / (count - 1.0).max(1.0);
        let (mut kernels, mut whole, mut samples) = (Tally::new(timeline), Tally::new(timeline), 0.0);
        for (_, totals) in families::sample(&query, steps) {
            samples += devices.len() as f64;
            kernels.add(&totals, is_work);
        }
        kernels.items.iter_mut().for_each(|(_, sums)| *sums = sums.map(|sum| sum / samples));
        whole.add(&explorer.call_totals(), is_work);
        Some(Self {
            whole,
            time,
            variance_of_mean: variance / count,
            split: Split::mean(steps.iter().map(|step| step.split)),
            kernels,
        })
    }

    fn parts(&self) -> [f64; 4] {
        let own =
            [self.split.0[COMPUTE] + self.split.0[TRANSFER], self.split.0[COMMUNICATION], self.split.0[UNRECORDED]];
        [own[0], own[1], (self.time - own.iter().sum::<f64>()).max(0.0), own[2]]
    }
}

impl StepChange {
    /// `None` if neither has steps. An error says why the two cannot be compared step for step.
    pub fn new(before: &Explorer, after: &Explorer) -> Option<Result<Self, String>> {
        let step = after.options().step;
        let sides = match [before, after].map(Side::new) {
            [Some(before), Some(after)] => [before, after],
            [None, None] => return None,
            [earlier, _] => {
                let (who, lacks) = if earlier.is_none() { ("The baseline", before) } else { ("The profile", after) };
                return Some(Err(match lacks.profile().timeline.steps.is_empty() {
                    true => format!(
                        "{who} has no steps and the other has, so their totals may cover different amounts of work."
                    ),
                    false => format!("{who} has no step {step}."),
                }));
            }
        };
        let [earlier, later] = sides.each_ref().map(|side| side.time);
        let noise = 2.0 * (sides[0].variance_of_mean + sides[1].variance_of_mean).sqrt();
        let verdict = match (later - earlier).abs() {
            _ if noise == 0.0 => String::new(),
            change if change > noise => format!(", beyond the noise of ±{}", duration(noise)),
            _ => format!(", within the noise of ±{}", duration(noise)),
        };
        let is_inferred = [before, after].iter().any(|side| side.profile().timeline.step_index.inferred_from.is_some());
        let step = if is_inferred { "step time (steps inferred)" } else { "step time" };
        let headline = format!(
            "{step}: {} to {}, {:+.1}%{verdict}",
            duration(earlier),
            duration(later),
            100.0 * (later / earlier - 1.0)
        );
        let findings = [headline.clone()].into_iter().chain(costliest(&sides)).map(|text| Finding { text, link: None });
        let outcome =
            vec![Section::findings("step", "Step", findings.collect()), parts(&sides), kernels(&sides)].into();
        Some(Ok(Self { before: earlier, after: later, noise, headline, outcome }))
    }

    /// Whether a step grew by more than this share, and by more than the noise.
    pub fn exceeds(&self, share: f64) -> bool {
        self.after - self.before > (self.before * share).max(self.noise)
    }
}

/// Tells fewer calls from quicker ones, which a total cannot. Two captures of one length can hold different amounts of work.
fn costliest([before, after]: &[Side; 2]) -> Option<String> {
    const SAME_SPEED: f64 = 0.02;
    let (name, earlier) =
        before.whole.items.iter().min_by(|a, b| b.1[0].total_cmp(&a.1[0])).filter(|(_, sums)| sums[0] > 0.0)?;
    let later = Some(&after.whole.items[after.whole.place_of(name)?].1).filter(|sums| sums[0] > 0.0)?;
    let (calls, each) =
        ([earlier, later].map(|sums| count(sums[1] as i64)), [earlier, later].map(|sums| sums[0] / sums[1]));
    let how_many = match later[1].total_cmp(&earlier[1]) {
        Ordering::Less => "fewer",
        Ordering::Equal => "as many",
        Ordering::Greater => "more",
    };
    let speed = match each[1] / each[0] - 1.0 {
        change if change < -SAME_SPEED => "faster",
        change if change > SAME_SPEED => "slower",
        _ => "no faster",
    };
    let family = family_of_kernel(name).map(|family| format!(" ({})", family.name())).unwrap_or_default();
    let ([first, second], name) = (each.map(duration), shortened(short_kernel_name(name), 60));
    Some(format!(
        "The costliest, {name}{family}, has {how_many} calls in all ({} to {}), and each is {speed} ({first} to {second}).",
        calls[0], calls[1]
    ))
}

fn parts(sides: &[Side; 2]) -> Section {
    let [before, after] = sides.each_ref().map(Side::parts);
    let names = ["Kernels", "Communication", "Idle", "Unrecorded"].into_iter().enumerate();
    let rows: Vec<_> = names.filter(|&(part, _)| part < 3 || before[part] + after[part] > 0.0).collect();
    Listing::new(&rows)
        .text("part", "Part", "Idle includes waiting for input, and the time between steps.", |row| row.1)
        .time("before", "Before", "In the baseline's mean step.", |row| before[row.0])
        .time("after", "After", "In this profile's mean step.", |row| after[row.0])
        .time("change", "Change", "After minus before.", |row| after[row.0] - before[row.0])
        .section("step_parts", "Parts of a step")
}

fn kernels(sides: &[Side; 2]) -> Section {
    let change = |[before, after]: [[f64; 2]; 2]| after[0] - before[0];
    // At the time that a call took before; a new kernel is all calls.
    let from_calls = |[before, after]: [[f64; 2]; 2]| {
        if before[1] > 0.0 { (after[1] - before[1]) * before[0] / before[1] } else { after[0] }
    };
    let [before, after] = sides.each_ref().map(|side| &side.kernels);
    let mut leading =
        sort::Leading::new(LISTED_KERNELS, |a: &(&str, _), b| change(b.1).abs().total_cmp(&change(a.1).abs()));
    let mut offer = |name, sums| {
        if change(sums) != 0.0 {
            leading.offer((name, sums));
        }
    };
    let (mut is_new, mut next) = (vec![true; after.items.len()], 0);
    in_batches(0..before.items.len(), |batch| {
        for &(name, earlier) in &before.items[batch] {
            // Two runs of one model mostly have their kernels in the same order, which spares a search.
            let is_next = after.items.get(next).is_some_and(|item| are_equal(item.0.as_bytes(), name.as_bytes()));
            let place = if is_next { Some(next) } else { after.place_of(name) };
            if let Some(place) = place {
                (is_new[place], next) = (false, place + 1);
            }
            offer(name, [earlier, place.map_or([0.0; 2], |place| after.items[place].1)]);
        }
    });
    for (&(name, later), _) in after.items.iter().zip(is_new).filter(|&(_, is_new)| is_new) {
        offer(name, [[0.0; 2], later]);
    }
    Listing::new(&leading.into_sorted())
        .text("kernel", "Kernel", "On a CPU, an op.", |row| row.0)
        .time("change", "Change", "In one step, on one device.", |row| change(row.1))
        .time("from_calls", "From calls", "The part that is due to more or fewer calls.", |row| from_calls(row.1))
        .time("from_speed", "From each call", "The part that is due to slower or quicker calls.", |row| {
            change(row.1) - from_calls(row.1)
        })
        .column("calls_before", "Calls before", Unit::Plain, "In a step.", |row| row.1[0][1])
        .column("calls_after", "Calls after", Unit::Plain, "In a step.", |row| row.1[1][1])
        .time("each_before", "Each before", "The mean call.", |row| row.1[0][0] / row.1[0][1])
        .time("each_after", "Each after", "The mean call.", |row| row.1[1][0] / row.1[1][1])
        .section("step_kernels", "Kernels that changed most")
}
