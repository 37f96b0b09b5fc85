//! The files that a path on the command line stands for.

use anyhow::{Context, Result};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

#[derive(Clone, serde::Serialize)]
pub struct File {
    /// Relative to the folder that was named, with `/` between its parts. For a lone file, its name.
    pub path: String,
    pub size: u64,
    #[serde(skip)]
    pub location: PathBuf,
}

/// A file, or all the files under a folder. Links within a folder are left out, as they can lead outside it.
pub fn walk(root: &Path) -> Result<Vec<File>> {
    let context = || format!("cannot read {}", root.display());
    let mut files = Vec::new();
    for entry in WalkDir::new(root.canonicalize().with_context(context)?).sort_by_file_name() {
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
