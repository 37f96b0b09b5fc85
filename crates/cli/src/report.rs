//! `opscope report`

use crate::{
    destination::Destination,
    input, listing,
    site::{Site, SiteArgs},
    terminal,
};
use anyhow::{Context, Result};
use opscope_engine::{
    import::{self, Input},
    standalone::{self, Assets},
    units,
};
use std::{fs, io::Read, path::PathBuf, rc::Rc};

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
    let files = read(&args.files)?;
    // Better to hear now that the files do not open than from whoever is sent the report. The page goes by the same names.
    let as_input = |(name, bytes): &(String, Rc<[u8]>)| {
        let input = Input::from_bytes(name, bytes.clone());
        if name.contains('/') { input.found_in_folder() } else { input }
    };
    input::tell_notices(&pollster::block_on(import::open(files.iter().map(as_input).collect(), None))?);

    let html = html(&site, &files, &args.state.unwrap_or_default())?;
    destination.write(html.as_bytes())?;
    terminal::note(&format!("Saved {} ({})", destination.path().display(), units::bytes(html.len() as f64)));
    Ok(())
}

pub fn html(site: &Site, files: &[(String, Rc<[u8]>)], state: &str) -> Result<String> {
    let assets = Assets {
        style: site.file("style.css")?,
        page_js: site.file("page.js")?,
        page_wasm: site.file("page_bg.wasm")?,
        worker_js: site.file("worker.js")?,
        worker_wasm: site.file("worker_bg.wasm")?,
    };
    Ok(standalone::html(&assets, files, state.trim_start_matches('#')))
}

/// Each file's name and content.
pub fn read(paths: &[PathBuf]) -> Result<Vec<(String, Rc<[u8]>)>> {
    let (mut files, mut listed) = (Vec::new(), Vec::new());
    for path in paths {
        let Some(pipe) = input::as_pipe(path)? else {
            let folder =
                path.canonicalize()?.file_name().filter(|_| path.is_dir()).map(|name| format!("{}/", name.display()));
            let within =
                |file: listing::File| listing::File { path: folder.clone().unwrap_or_default() + &file.path, ..file };
            listed.extend(listing::profile_files(path)?.into_iter().map(within));
            continue;
        };
        let mut bytes = Vec::new();
        pipe.take(standalone::MAX_PROFILE_BYTES + 1).read_to_end(&mut bytes).context(path.display().to_string())?;
        files.push((format!("pipe-{}", files.len() + 1), Rc::<[u8]>::from(bytes)));
    }
    let piped = files.iter().map(|(_, bytes)| bytes.len() as u64);
    standalone::check_size(listed.iter().map(|file| file.size).chain(piped).sum())?;
    for file in listed {
        let bytes = fs::read(&file.location).with_context(|| format!("cannot read {}", file.location.display()))?;
        files.push((file.path, bytes.into()));
    }
    Ok(files)
}
