//! `opscope diff`

use crate::{
    failure::{self, Failure},
    filter_flags::FilterFlags,
    focus, input,
    tree::{self, named},
};
use anyhow::{Result, ensure};
use opscope_engine::{
    compare::{self, Comparison, Side},
    export::Kind,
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
    /// How to group the ops
    #[arg(long, default_value = "scope", value_parser = named(View::ALL.map(View::name), View::from_name))]
    view: View,
    /// Exit with status 3 if the total grew by more than this, such as 5%
    #[arg(long, alias = "fail_above", value_name = "PERCENT", value_parser = percentage)]
    fail_above: Option<f64>,
    #[command(flatten)]
    filters: FilterFlags,
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse::<f64>().ok();
    number.filter(|number| number.is_finite()).ok_or("expected a percentage, such as 5%")
}

pub fn run(args: Args) -> Result<()> {
    let filters = args.filters.check()?;
    let before = input::load(slice::from_ref(&args.before), None)?;
    let after = input::load(slice::from_ref(&args.after), args.run.as_deref())?;
    let options = filters.over(compare::default_options(&before, &after))?;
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

    let written = tree::write(&options, &[args.before, args.after], |kind| match kind {
        Kind::Text => Ok(comparison.to_text().into()),
        Kind::Json => Ok(format!("{:#}\n", comparison.to_json()).into()),
        Kind::Csv => Ok(comparison.to_csv().into()),
        Kind::Timeline | Kind::Pprof => Err(failure::usage("diff writes text, JSON or CSV")),
    });
    // The verdict stands even if a reader such as `head` closed the pipe.
    let total = comparison.total(NodeId::ROOT);
    match args.fail_above {
        Some(limit) if 100.0 * total.difference() as f64 > limit * total.before as f64 => {
            let message = format!("{}, which is above the limit of {limit}%", comparison.headline());
            Err(Failure { status: REGRESSION, message }.into())
        }
        _ => written,
    }
}
