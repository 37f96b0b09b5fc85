//! `opscope overview`, and the other analyses.

mod json;
mod text;

use crate::{failure, filter_flags::FilterFlags, input::Files, terminal};
use anyhow::Result;
use opscope_engine::{
    analysis::{self, Analysis, Answer, Body, Peaks, Table},
    options::Options,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Step times, what they go to, and what to look at first
    Overview(Args),
    /// Time, FLOPs and bytes by op, category, program, type, scope and pass
    Ops(Args),
    /// GPU kernels, launch delays, idle gaps and hidden communication
    Kernels(Args),
    /// Ops against the device's peaks, by time wasted
    Roofline(RooflineArgs),
    /// Each allocator's peak, and what was alive at it
    Memory(Args),
    /// The reports that the producer made itself
    Reports(Args),
    /// The ranks of a job side by side, and the slow one
    Hosts(Args),
}

#[derive(clap::Args)]
#[command(mut_arg("output", |flag| flag.hide(true)), mut_arg("dump_to_file", |flag| flag.hide(true)))]
#[command(mut_arg("json", |flag| flag.help("Print JSON, with times in picoseconds")))]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Print one table as CSV. Its id is in brackets after its title
    #[arg(long, value_name = "TABLE", conflicts_with = "json", help_heading = "Output")]
    csv: Option<String>,
    /// The most rows of a table to print as text
    #[arg(long, default_value_t = 15, value_name = "N", help_heading = "Output")]
    rows: usize,
    #[command(flatten)]
    filters: FilterFlags,
}

#[derive(clap::Args)]
pub struct RooflineArgs {
    /// One device's peak compute, in 10^12 FLOP/s [default: the file's]
    #[arg(long, value_name = "TFLOPS", value_parser = positive)]
    peak_tflops: Option<f64>,
    /// One device's peak memory bandwidth, in 10^9 bytes/s [default: the file's]
    #[arg(long, value_name = "GBPS", value_parser = positive)]
    peak_gbps: Option<f64>,
    #[command(flatten)]
    common: Args,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&number: &f64| number > 0.0 && number.is_finite()).ok_or("it must be a number above 0")
}

pub fn run(command: Command) -> Result<()> {
    let mut peaks = Peaks::default();
    let (analysis, args) = match command {
        Command::Overview(args) => (Analysis::Overview, args),
        Command::Ops(args) => (Analysis::Ops, args),
        Command::Kernels(args) => (Analysis::Kernels, args),
        Command::Roofline(args) => {
            peaks.flops_per_second = args.peak_tflops.map(|tera| tera * 1e12);
            peaks.bytes_per_second = args.peak_gbps.map(|giga| giga * 1e9);
            (Analysis::Roofline, args.common)
        }
        Command::Memory(args) => (Analysis::Memory, args),
        Command::Reports(args) => (Analysis::Reports, args),
        Command::Hosts(args) => (Analysis::Hosts, args),
    };
    let filters = args.filters.check()?;
    let is_json = match &*filters.over(Options::default())?.output {
        "json" => true,
        "" | "stdout" => false,
        other => return Err(failure::usage(format!("an analysis has no {other:?} output: use --json or --csv TABLE"))),
    };
    let profile = args.files.load()?;
    let answer = analysis::answer(&profile, analysis, &filters.over(profile.default_options())?, peaks)?;
    match &args.csv {
        Some(id) => {
            // CSV has no place for a note, such as that the table is cut.
            let noted = answer.sections.iter().filter(|section| section.id == *id && !section.note.is_empty());
            noted.for_each(|section| terminal::note(&format!("opscope: {}", section.note)));
            Ok(terminal::print(&table(&answer, id)?.to_csv())?)
        }
        None if is_json => terminal::print_json(&json::of(&answer)),
        None => Ok(terminal::print(&text::of(&answer, args.rows))?),
    }
}

fn table<'a>(answer: &'a Answer, id: &str) -> Result<&'a Table> {
    let mut known = Vec::new();
    for section in &answer.sections {
        match &section.body {
            Body::Table(table) if section.id == id => return Ok(table),
            Body::Missing(advice) if section.id == id => anyhow::bail!("{advice}"),
            Body::Table(_) => known.push(section.id.as_str()),
            _ => {}
        }
    }
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    Err(failure::usage(format!("there is no table {id:?}. The tables for this profile: {known}")))
}
