//! The `opscope` command. Each subcommand is a module with its `Args` and a `run`.

mod failure;
mod input;
mod summary;
mod terminal;

use clap::{Parser, Subcommand};
use std::process::ExitCode;

#[derive(Parser)]
#[command(version, about, max_term_width = 110)]
#[command(after_help = "Exit status: 0 success, 1 bad input, 2 bad usage, 3 a regression found by diff.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say what a profile holds
    Summary(summary::Args),
}

fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Summary(args) => summary::run(args),
    }
}

fn main() -> ExitCode {
    run(Cli::parse().command).map_or_else(|error| failure::report(&error), |()| ExitCode::SUCCESS)
}
