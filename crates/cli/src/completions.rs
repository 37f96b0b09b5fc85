//! `opscope completions`

use crate::terminal;
use clap_complete::Shell;

#[derive(clap::Args)]
#[command(after_help = "Example, for ~/.bashrc:\n  source <(opscope completions bash)")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: &Args, mut command: clap::Command) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "opscope", &mut script);
    Ok(terminal::print(&String::from_utf8(script)?)?)
}
