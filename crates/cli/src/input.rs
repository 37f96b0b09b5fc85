//! Loading the files and folders that a command names.

use crate::terminal;
use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use opscope_engine::import::{self, Blocking, Fault, Input};
use opscope_engine::profile::Profile;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The arguments of every command that reads one profile.
#[derive(clap::Args)]
pub struct Files {
    /// Profiles, folders or zips. Together they make one profile
    #[arg(value_name = "FILE", required = true)]
    pub paths: Vec<PathBuf>,
    /// The run to read from a log folder that has several, or * for all of them [default: the last]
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
            inputs.push(input(path, &bar)?);
            continue;
        }
        // Log folders gather links to runs that are long gone.
        let skip = |error: walkdir::Error| terminal::note(&format!("opscope: Skipped: {error}."));
        let found = walkdir::WalkDir::new(path).follow_links(true).into_iter().filter_map(|it| it.map_err(skip).ok());
        let files: Vec<_> = found.filter(|entry| entry.file_type().is_file()).collect();
        anyhow::ensure!(!files.is_empty(), "{}: the folder is empty", path.display());
        for file in files {
            inputs.push(input(file.path(), &bar)?.found_in_folder());
        }
    }
    let profile = pollster::block_on(import::open(inputs, run));
    bar.finish_and_clear();
    let profile = profile?;
    profile.notices.iter().for_each(|notice| terminal::note(&format!("opscope: {notice}")));
    Ok(profile)
}

fn input(path: &Path, bar: &ProgressBar) -> anyhow::Result<Input> {
    let name = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let metadata = path.metadata().with_context(|| name.clone())?;
    // A pipe can be read only once.
    if !metadata.is_file() {
        return Ok(Input::from_bytes(&name, std::fs::read(path).with_context(|| name.clone())?));
    }
    bar.inc_length(metadata.len());
    let (path, bar) = (path.to_owned(), bar.clone());
    Ok(Input::new(name, move || match File::open(&path) {
        Ok(file) => Ok(Box::new(Blocking(bar.wrap_read(file)))),
        Err(error) => Err(Fault::Io(error.to_string())),
    }))
}
