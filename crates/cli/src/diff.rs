//! `opscope diff`

use crate::{
    failure::{self, Failure},
    filter_flags::FilterFlags,
    input,
    tree::{self, named},
};
use anyhow::Result;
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
    let after = input::load(slice::from_ref(&args.after), None)?;
    let options = filters.over(compare::default_options(&before, &after))?;
    let earlier = tree::filtered(&before, args.view, None, &options)?;
    let later = tree::filtered(&after, args.view, None, &options)?;
    let comparison = Comparison::new(Side::new(&before, None, &earlier), Side::new(&after, None, &later))?;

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
