//! Which of the given files make up the profile.

use super::archive::{self, ZIP_MAGIC};
use super::sniff::{HEAD_BYTES, sniff};
use super::stream::{Input, Reader};
use super::unpack::unpack;
use super::{Fault, ImportError};
use crate::profile::{Format, Notices, Trouble};

/// The name of the run that is every folder together.
pub const ALL_RUNS: &str = "*";

pub struct Plan {
    /// In the natural order of their names.
    pub inputs: Vec<Input>,
    pub runs: Vec<String>,
    pub run: Option<String>,
}

pub async fn plan(given: Vec<Input>, run: Option<&str>, notices: &mut Notices) -> Result<Plan, ImportError> {
    let first_name = given.first().map(|input| input.folder.clone().unwrap_or(input.name.clone())).unwrap_or_default();
    let mut inputs = Vec::new();
    let is_alone = given.len() == 1;
    for input in given {
        let file = input.name.clone();
        inputs.extend(unzipped(input, is_alone).await.map_err(|cause| ImportError { file, cause })?);
    }
    inputs.sort_by_cached_key(|input| natural_key(&input.name));
    if matches!(&inputs[..], [only] if only.folder.is_none()) {
        return Ok(Plan { inputs, runs: Vec::new(), run: None });
    }

    let mut found = Vec::new();
    for input in inputs {
        let format = format_of(&input).await;
        found.push((input, format));
    }
    let is_profile = |format: &Result<Format, Fault>| format.as_ref().is_ok_and(|format| !format.is_report());
    let has_profile = found.iter().any(|(_, format)| is_profile(format));
    let holders = found.iter().filter(|(_, format)| if has_profile { is_profile(format) } else { format.is_ok() });
    let mut runs: Vec<_> = holders.filter_map(|(input, _)| input.folder.clone()).collect();
    runs.sort_by_cached_key(|run| natural_key(run));
    runs.dedup();
    // Git LFS pointers, say, are why a folder holds no profile.
    if let Some((input, Err(cause))) = found.iter().find(|(_, format)| matches!(format, Err(Fault::Foreign(_))))
        && found.iter().all(|(_, format)| format.is_err())
    {
        return Err(ImportError { file: input.name.clone(), cause: cause.clone() });
    }
    let asked = |name: &str| runs.iter().find(|run| *run == name || run.ends_with(&format!("/{name}"))).cloned();
    let run = match run {
        Some(ALL_RUNS) => Some(ALL_RUNS.to_owned()),
        Some(name) => Some(asked(name).ok_or_else(|| ImportError { file: name.to_owned(), cause: Fault::NoProfile })?),
        None => runs.last().cloned(),
    };
    found.retain(|(input, _)| input.folder.is_none() || input.folder == run || run.as_deref() == Some(ALL_RUNS));

    let stems_with_xspace: Vec<_> = found
        .iter()
        .filter(|(_, format)| *format == Ok(Format::XSpace))
        .map(|(input, _)| stem(&input.name).to_owned())
        .collect();
    let has_content = found.iter().any(|(_, format)| *format != Err(Fault::Empty));
    found.retain(|(input, format)| match format {
        // Profilers leave empty reports in their folders. A file that the user named gets a notice.
        Err(Fault::Empty) => !has_content || input.folder.is_none(),
        // A host has one timeline, and its XSpace is the fuller one.
        Ok(Format::ChromeTrace | Format::TraceProto) => {
            !stems_with_xspace.iter().any(|known| known == stem(&input.name))
        }
        _ => true,
    });
    if found.is_empty() {
        return Err(ImportError { file: first_name, cause: Fault::NoProfile });
    }
    if let Some(run) = run.as_ref().filter(|run| runs.len() > 1 && *run != ALL_RUNS) {
        notices.file.clone_from(run);
        notices.add_detailed(Trouble::OtherRuns, &format!("this is one of {}", runs.len()), None);
    }
    let runs = if runs.len() > 1 { runs } else { Vec::new() };
    Ok(Plan { inputs: found.into_iter().map(|(input, _)| input).collect(), runs, run })
}

async fn unzipped(input: Input, is_alone: bool) -> Result<Vec<Input>, Fault> {
    // A zip inside a folder, such as a checkpoint, is not what the user asked to open.
    if input.folder.is_some() {
        return Ok(vec![input]);
    }
    let mut reader = Reader::new((input.open)()?);
    if reader.want(ZIP_MAGIC.len()).await?.starts_with(ZIP_MAGIC) {
        let entries = archive::entries(reader, &input.name).await?;
        return if entries.is_empty() { Err(Fault::NoProfile) } else { Ok(entries) };
    }
    // Opening can take a browser a tenth of a second. Many files held open would take too much memory.
    Ok(vec![if is_alone { input.resuming(reader) } else { input }])
}

async fn format_of(input: &Input) -> Result<Format, Fault> {
    let mut reader = unpack(Reader::new((input.open)()?)).await?;
    sniff(reader.want(HEAD_BYTES).await?).map(|(format, _)| format)
}

/// A path without the endings that profilers add to a host's name, which can itself hold dots.
pub fn stem(path: &str) -> &str {
    let endings = [".gz", ".json", ".pb", ".xplane", ".trace", ".pt", ".response"];
    endings.into_iter().fold(path, |path, ending| path.strip_suffix(ending).unwrap_or(path))
}

/// Sorts `step2` before `step10`.
fn natural_key(name: &str) -> Vec<(u128, Vec<u8>)> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let number = |part: &[u8]| str::from_utf8(part).ok()?.parse().ok();
    parts.map(|part| (number(part).unwrap_or(u128::MAX), part.to_vec())).collect()
}

/// Several files that are all named `stepN` keep their N. Others count from 0.
pub fn step_numbers<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Vec<i64> {
    let count = names.len();
    let number = |name: &str| {
        let mut after_step = name.rsplit('/').next()?.split("step").skip(1);
        after_step.find_map(|rest| {
            rest.trim_start_matches(['_', '-']).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        })
    };
    let named: Option<Vec<i64>> = names.map(number).collect();
    named.filter(|_| count > 1).unwrap_or_else(|| (0..count as i64).collect())
}
