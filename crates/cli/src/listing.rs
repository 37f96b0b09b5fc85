//! The files that a path on the command line stands for.

use crate::input;
use anyhow::{Context, Result};
use opscope_engine::import::{self, Input, is_clutter};
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

#[derive(Clone, serde::Serialize)]
pub struct File {
    /// Relative to the folder that was named, with `/` between its parts. For a lone file, its name.
    pub path: String,
    pub size: u64,
    #[serde(skip)]
    pub location: PathBuf,
}

/// Whether it was named, or is neither hidden nor the operating system's.
fn is_users(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !is_clutter(&entry.file_name().to_string_lossy())
}

/// A file, or all the user's files under a folder. Links within a folder are left out, as they can lead outside it.
pub fn walk(root: &Path) -> Result<Vec<File>> {
    let context = || format!("cannot read {}", root.display());
    let mut files = Vec::new();
    for entry in
        WalkDir::new(root.canonicalize().with_context(context)?).sort_by_file_name().into_iter().filter_entry(is_users)
    {
        let entry = entry.with_context(context)?;
        if entry.file_type().is_file() {
            let named = if entry.depth() == 0 { root } else { entry.path() };
            let parts: Vec<_> = named.iter().map(|part| part.to_string_lossy()).collect();
            let path = parts[parts.len().saturating_sub(entry.depth().max(1))..].join("/");
            files.push(File { path, size: entry.metadata().with_context(context)?.len(), location: entry.into_path() });
        }
    }
    Ok(files)
}

/// As [`walk`], but of a TensorBoard log folder only its profiles, and not its checkpoints and summaries.
pub fn profile_files(root: &Path) -> Result<Vec<File>> {
    let mut files = walk(root)?;
    let is_in_run = |file: &File| format!("/{}", file.path).contains("/plugins/profile/");
    if files.iter().any(is_in_run) {
        files.retain(is_in_run);
    }
    Ok(files)
}

/// One run of a folder.
#[derive(serde::Serialize)]
pub struct Run {
    /// Empty if it has only one.
    pub runs: Vec<String>,
    pub run: Option<String>,
    pub files: Vec<File>,
}

/// `folder` begins the names of the runs.
pub fn run_of(folder: &str, files: &[File], run: Option<&str>) -> Result<Run> {
    let name = |file: &File| format!("{folder}/{}", file.path);
    let found = |file: &File| {
        let input = input::input(&file.location, &indicatif::ProgressBar::hidden(), false)?;
        Ok(Input { name: name(file), ..input }.found_in_folder())
    };
    let plan = pollster::block_on(import::plan(files.iter().map(found).collect::<Result<_>>()?, run))?;
    let chosen: std::collections::HashSet<_> = plan.inputs.into_iter().map(|input| input.name).collect();
    let files = files.iter().filter(|file| chosen.contains(&name(file))).cloned().collect();
    Ok(Run { runs: plan.runs, run: plan.run, files })
}
