//! `opscope monitor`

use crate::{
    service::{self, Address, Sampling},
    terminal,
};
use anyhow::{Context, Result};
use std::time::Duration;
use tokio::time::MissedTickBehavior;

#[derive(clap::Args)]
pub struct Args {
    /// The profiler server
    #[arg(value_name = "HOST:PORT")]
    address: Address,
    /// Time from the start of one reading to the start of the next
    #[arg(short, long, default_value_t = 1000, value_name = "MS", value_parser = clap::value_parser!(u32).range(1..))]
    interval_ms: u32,
    /// Stop after this many readings [default: go on until interrupted]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<u64>,
    /// Print each reading as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sampling: Sampling,
}

pub fn run(args: Args) -> Result<()> {
    service::block_on(async {
        let mut interval = tokio::time::interval(Duration::from_millis(args.interval_ms.into()));
        interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
        for _ in 0..args.count.unwrap_or(u64::MAX) {
            interval.tick().await;
            let reading = service::read(&args.address, &args.sampling).await.with_context(|| args.address.clone())?;
            let text = match reading.text.trim_end() {
                _ if args.json => &serde_json::to_string(&reading)?,
                "" => "No activity was measured.",
                text => text,
            };
            terminal::print(&format!("{text}\n"))?;
        }
        Ok(())
    })
}
