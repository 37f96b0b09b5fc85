//! `opscope report`

use crate::{destination::Destination, input, listing, site::SiteArgs, terminal};
use anyhow::{Context, Result};
use opscope_engine::{
    standalone::{self, Assets},
    units,
};
use std::{fs, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The files or folders of one profile
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The HTML file to write
    #[arg(short, long, default_value = "report.html", value_name = "FILE")]
    output: PathBuf,
    /// The view to open with: what follows # in the page's address
    #[arg(long)]
    state: Option<String>,
    /// Replace the file if it exists
    #[arg(short, long)]
    force: bool,
    #[command(flatten)]
    site: SiteArgs,
}

pub fn run(args: Args) -> Result<()> {
    let destination = Destination::new(args.output, args.force)?;
    let site = args.site.load()?;
    let assets = Assets {
        style: site.file("style.css")?,
        page_js: site.file("page.js")?,
        page_wasm: site.file("page_bg.wasm")?,
        worker_js: site.file("worker.js")?,
        worker_wasm: site.file("worker_bg.wasm")?,
    };
    let listed = args.files.iter().map(|path| listing::profile_files(path)).collect::<Result<Vec<_>>>()?.concat();
    standalone::check_size(listed.iter().map(|file| file.size).sum())?;
    // Better to hear now that the files do not open than from whoever is sent the report.
    input::load(&args.files, None)?;
    let read = |file: listing::File| {
        let bytes = fs::read(&file.location).with_context(|| format!("cannot read {}", file.location.display()))?;
        Ok((file.path, bytes))
    };
    let files = listed.into_iter().map(read).collect::<Result<Vec<_>>>()?;

    let html = standalone::html(&assets, &files, args.state.unwrap_or_default().trim_start_matches('#'));
    destination.write(html.as_bytes())?;
    terminal::note(&format!("Saved {} ({})", destination.path().display(), units::bytes(html.len() as f64)));
    Ok(())
}
