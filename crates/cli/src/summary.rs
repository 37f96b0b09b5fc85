//! `opscope summary`

use crate::{input::Files, terminal};
use opscope_engine::units;
use std::fmt::Write;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let profile = args.files.load()?;
    let summary = profile.summary();
    if args.json {
        return terminal::print_json(&summary);
    }
    let mut text = format!("{}: {}\n", summary.files.join(", "), summary.format.title());
    if summary.events > 0 {
        let (events, length) = (units::count(summary.events as i64), units::duration(profile.timeline.span.end as f64));
        writeln!(text, "{events} events on {} tracks, over {length}\n", profile.timeline.tracks.len())?;
        writeln!(text, "{:>10} {:>10}  name", "total", "count")?;
    }
    for top in &summary.top {
        writeln!(
            text,
            "{:>10} {:>10}  {}",
            units::duration(top.total_ps as f64),
            units::count(top.count as i64),
            top.name
        )?;
    }
    for (name, root) in &summary.roots {
        writeln!(text, "\n{name}: {} nodes, {} levels", root.nodes, root.depth)?;
        for share in &root.top {
            writeln!(text, "{:>10}  {}", units::percent(share.time_fraction), share.name)?;
        }
    }
    if let Some(graph) = &profile.graph {
        writeln!(text, "\ngraph: {} nodes, steps {:?}", graph.ops.records.len(), graph.steps)?;
    }
    if summary.parts.len() > 1 {
        writeln!(text, "\n{:>10}  part", "size")?;
        for part in &summary.parts {
            writeln!(text, "{:>10}  {}", units::bytes(part.bytes as f64), part.name)?;
        }
    }
    Ok(terminal::print(&text)?)
}
