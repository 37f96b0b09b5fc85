//! Loading the files and folders that a command names.

use crate::{listing, pipe, terminal};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use opscope_engine::import::{self, Fault, Input, Seekable};
use opscope_engine::profile::Profile;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const LISTED_RUNS: usize = 8;

/// The arguments of every command that reads one profile.
#[derive(clap::Args)]
pub struct Files {
    /// Profiles, folders or zips. Together they make one profile. - is standard input
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// The run to read where the files hold several, or * for all of them [default: the last]
    #[arg(long)]
    pub run: Option<String>,
}

impl Files {
    /// Loads the profile, and tells the user its notices.
    pub fn load(&self) -> anyhow::Result<Profile> {
        load(&self.paths, self.run.as_deref())
    }
}

pub fn load(paths: &[PathBuf], run: Option<&str>) -> anyhow::Result<Profile> {
    // indicatif draws nothing unless standard error is a terminal.
    let bar = ProgressBar::new(0)
        .with_style(ProgressStyle::with_template("Reading {wide_bar} {decimal_bytes}/{decimal_total_bytes}")?);
    let mut inputs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            inputs.push(input(path, &bar, paths.len() == 1)?);
            continue;
        }
        // Log folders gather links to runs that are long gone.
        let skip = |error: walkdir::Error| terminal::note(&format!("opscope: Skipped: {error}."));
        let found = walkdir::WalkDir::new(path).follow_links(true).into_iter().filter_entry(listing::is_users);
        let found = found.filter_map(|it| it.map_err(skip).ok());
        let files: Vec<_> = found.filter(|entry| entry.file_type().is_file()).collect();
        anyhow::ensure!(!files.is_empty(), "{}: the folder is empty", path.display());
        for file in files {
            inputs.push(input(file.path(), &bar, false)?.found_in_folder());
        }
    }
    let profile = pollster::block_on(import::open(inputs, run));
    bar.finish_and_clear();
    let profile = profile?;
    tell_notices(&profile);
    if run.is_none() && !profile.runs.is_empty() {
        let latest = &profile.runs[profile.runs.len().saturating_sub(LISTED_RUNS)..];
        terminal::note(&format!("opscope: --run picks another, or '*' all. The latest:\n  {}", latest.join("\n  ")));
    }
    Ok(profile)
}

pub fn tell_notices(profile: &Profile) {
    profile.notices.iter().for_each(|notice| terminal::note(&format!("opscope: {notice}")));
}

/// A file that can be read only once, if `path` is one.
pub fn as_pipe(path: &Path) -> anyhow::Result<Option<Box<dyn Read>>> {
    let name = || path.display().to_string();
    if path == Path::new("-") {
        return Ok(Some(Box::new(std::io::stdin())));
    }
    let metadata = path.metadata().with_context(name)?;
    Ok(if metadata.is_file() || metadata.is_dir() {
        None
    } else {
        Some(Box::new(File::open(path).with_context(name)?))
    })
}

pub fn input(path: &Path, bar: &ProgressBar, is_alone: bool) -> anyhow::Result<Input> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    if let Some(pipe) = as_pipe(path)? {
        return Ok(pipe::input(name, pipe, is_alone));
    }
    bar.inc_length(path.metadata().with_context(|| name.clone())?.len());
    let (path, bar) = (path.to_owned(), bar.clone());
    Ok(Input::new(name, move || match File::open(&path) {
        Ok(file) => Ok(Box::new(Seekable(bar.wrap_read(file)))),
        Err(error) => Err(Fault::Io(error.to_string())),
    }))
}
