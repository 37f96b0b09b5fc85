//! `opscope diff`

use crate::{
    analysis::{json, text},
    failure::{self, Failure},
    filter_flags::FilterFlags,
    focus, input, terminal,
    tree::{self, named},
};
use anyhow::{Result, ensure};
use opscope_engine::{
    Explorer,
    analysis::{MemoryChange, StepChange},
    compare::{self, Comparison, Side},
    export::Kind,
    options::{Field, Options},
    tree::{NodeId, View},
};
use std::{path::PathBuf, slice};

const REGRESSION: u8 = 3;

#[derive(clap::Args)]
#[command(after_help = "\
It compares the statistic in --order_by, per step if the step counts differ. Filters apply to both profiles.

Example, for CI:
  opscope diff main.xplane.pb branch.xplane.pb --fail-above 5%")]
pub struct Args {
    /// The baseline: a profile, a folder or a zip
    before: PathBuf,
    /// The profile to judge
    after: PathBuf,
    /// The run of AFTER to judge, where it holds several [default: the last]
    #[arg(long)]
    run: Option<String>,
    /// The run of BEFORE to compare with. It can be another run of the same folder [default: the last]
    #[arg(long, value_name = "RUN")]
    before_run: Option<String>,
    /// How to group the ops
    #[arg(long, default_value = "scope", value_parser = named(View::ALL.map(View::name), View::from_name))]
    view: View,
    /// Compare the peaks of memory, and not the times [default: where the files have no times]
    #[arg(long)]
    memory: bool,
    /// Exit with status 3 if the total grew by more than this, such as 5%, or the step time did beyond its noise
    #[arg(long, alias = "fail_above", value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    #[command(flatten)]
    filters: FilterFlags,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|number| number.is_finite()).ok_or("expected a percentage, such as 5%")
}

fn judge_memory(change: &MemoryChange, options: &Options, inputs: &[PathBuf], limit: Option<f64>) -> Result<()> {
    const LISTED_OWNERS: usize = 15;
    let written = tree::write(options, inputs, |kind| match kind {
        Kind::Text => Ok(text::of_outcome(&change.outcome, LISTED_OWNERS).into()),
        Kind::Json => {
            let all = serde_json::json!({"before_bytes": change.before, "after_bytes": change.after, "sections": json::of(&change.outcome)});
            Ok(format!("{all:#}\n").into())
        }
        Kind::Csv => Ok(change
            .outcome
            .clone()
            .into_answer()
            .table(None)
            .map(|(_, table)| table.to_csv())
            .unwrap_or_default()
            .into()),
        Kind::Timeline | Kind::Pprof => Err(failure::usage("diff writes text, JSON or CSV")),
    });
    match limit.filter(|limit| 100.0 * (change.after - change.before) > limit * change.before) {
        Some(limit) => Err(Failure {
            status: REGRESSION,
            message: format!("{}, which is above the limit of {limit}%", change.headline),
        }
        .into()),
        None => written,
    }
}

pub fn run(args: Args) -> Result<()> {
    let filters = args.filters.check()?;
    let before = input::load(slice::from_ref(&args.before), args.before_run.as_deref())?;
    let after = input::load(slice::from_ref(&args.after), args.run.as_deref())?;
    let options = filters.over(compare::default_options(&before, &after))?;
    if args.memory || (before.sources().is_empty() && after.sources().is_empty()) {
        let [mut earlier, mut later] = [&before, &after].map(Explorer::of);
        earlier.set_options(options.clone()).and(later.set_options(options.clone()))?;
        match MemoryChange::new(&earlier, &later) {
            Some(change) => return judge_memory(&change, &options, &[args.before, args.after], args.fail_above),
            None => ensure!(
                !args.memory,
                "{} and {} do not both record memory",
                args.before.display(),
                args.after.display()
            ),
        }
    }
    let (earlier, later) =
        (focus::explore(&before, args.view, &options)?, focus::explore(&after, args.view, &options)?);
    let comparison =
        Comparison::new(Side::new(&before, None, earlier.tree()?), Side::new(&after, None, later.tree()?))?;
    ensure!(
        args.fail_above.is_none() || !comparison.is_of_shares(),
        "{} has only shares of time and no durations, so --fail-above cannot tell whether it is slower. Compare the \
         runs' .xplane.pb files",
        args.after.display()
    );

    let step = match StepChange::new(&earlier, &later) {
        Some(Err(problem)) if options.step >= 0 => anyhow::bail!("{problem}"),
        Some(Err(problem)) => {
            terminal::note(&format!("opscope: {problem}"));
            None
        }
        step => step.and_then(Result::ok),
    };
    let written = tree::write(&options, &[args.before, args.after], |kind| match kind {
        Kind::Text => {
            let lead = step.as_ref().map(|step| text::of_outcome(&step.outcome, usize::MAX) + "\n");
            Ok((lead.unwrap_or_default() + &comparison.to_text()).into())
        }
        Kind::Json => {
            let mut all = comparison.to_json();
            if let Some(step) = &step {
                all["step_time"] = serde_json::json!({"before_ps": step.before, "after_ps": step.after, "noise_ps": step.noise, "sections": json::of(&step.outcome)});
            }
            Ok(format!("{all:#}\n").into())
        }
        Kind::Csv => Ok(comparison.to_csv().into()),
        Kind::Timeline | Kind::Pprof => Err(failure::usage("diff writes text, JSON or CSV")),
    });
    // The verdict stands even if a reader such as `head` closed the pipe.
    let total = comparison.total(NodeId::ROOT);
    let Some(limit) = args.fail_above else { return written };
    // A gate on some ops is not a gate on the step.
    let is_whole = !options.differences(&compare::default_options(&before, &after)).any(Field::is_regexes);
    let slower_step = step.filter(|step| is_whole && step.exceeds(limit / 100.0)).map(|step| step.headline);
    let larger_total = (100.0 * total.difference() as f64 > limit * total.before as f64).then(|| comparison.headline());
    let what: Vec<_> = slower_step.into_iter().chain(larger_total).collect();
    if what.is_empty() {
        return written;
    }
    Err(Failure { status: REGRESSION, message: format!("{}, which is above the limit of {limit}%", what.join("; ")) }
        .into())
}
