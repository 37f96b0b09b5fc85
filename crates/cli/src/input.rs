//! Loading the files and folders that a command names.

use crate::{pipe, terminal};
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use opscope_engine::import::{self, Input};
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

/// It draws nothing unless standard error is a terminal.
pub fn progress_bar() -> anyhow::Result<ProgressBar> {
    Ok(ProgressBar::new(0)
        .with_style(ProgressStyle::with_template("Reading {wide_bar} {decimal_bytes}/{decimal_total_bytes}")?))
}

pub fn inputs(paths: &[PathBuf], bar: &ProgressBar) -> anyhow::Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        if !path.is_dir() {
            inputs.push(input(path, bar, paths.len() == 1)?);
            continue;
        }
        for file in import::files_in(path, |error| terminal::note(&format!("opscope: Skipped: {error}.")))? {
            inputs.push(input(&file, bar, false)?.found_in_folder());
        }
    }
    Ok(inputs)
}

pub fn open(paths: &[PathBuf], run: Option<&str>) -> anyhow::Result<Profile> {
    let bar = progress_bar()?;
    let profile = pollster::block_on(import::open(inputs(paths, &bar)?, run));
    bar.finish_and_clear();
    Ok(profile?)
}

/// As [`open`], and tells the user the notices and the other runs.
pub fn load(paths: &[PathBuf], run: Option<&str>) -> anyhow::Result<Profile> {
    open(paths, run).inspect(|profile| tell(profile, run))
}

pub fn tell(profile: &Profile, run: Option<&str>) {
    tell_notices(profile);
    if run.is_none() && !profile.runs.is_empty() {
        let latest = &profile.runs[profile.runs.len().saturating_sub(LISTED_RUNS)..];
        terminal::note(&format!("opscope: --run picks another, or '*' all. The latest:\n  {}", latest.join("\n  ")));
    }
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
    let bar = bar.clone();
    Ok(Input::from_path_through(path, move |file| bar.wrap_read(file)))
}
