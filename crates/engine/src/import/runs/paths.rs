//! What can be read from a file's path.

use crate::names::file_stem;
use crate::units::{PS_PER_NS, PS_PER_SECOND};

/// What an operating system leaves beside the user's files.
pub fn is_system_file(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with("._") || [".DS_Store", "Thumbs.db", "desktop.ini"].contains(&name)
}

/// Whether a file of a folder or an archive is none of the user's: it is hidden, as a notebook's checkpoints are, or
/// the operating system put it there. `path` begins below the folder that was opened, which may itself be hidden.
pub fn is_clutter(path: &str) -> bool {
    let is_hidden = |part: &str| (part.starts_with('.') && !matches!(part, "." | "..")) || part == "__MACOSX";
    path.split('/').any(is_hidden) || is_system_file(path)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The worker of PyTorch's `WORKER.TIME.pt.trace.json`, and the Unix time in picoseconds at which it was saved.
pub fn worker_and_time(path: &str) -> Option<(&str, i128)> {
    let (worker, time) = file_stem(path).rsplit_once('.').filter(|_| path.contains(".pt.trace."))?;
    // Milliseconds until 2023, and nanoseconds since.
    let unit = if time.len() > 16 { PS_PER_NS } else { PS_PER_SECOND / 1000 };
    Some((worker, i128::from(time.parse::<u64>().ok()?) * i128::from(unit)))
}

/// Whether a folder is called `rank3`, `worker_0` or the like.
pub fn names_a_worker(folder: &str) -> bool {
    let word = folder.trim_end_matches(|character: char| character.is_ascii_digit());
    let words = ["rank", "worker", "host", "node", "process", "task"];
    word.len() < folder.len() && words.iter().any(|known| word.trim_end_matches(['-', '_']).eq_ignore_ascii_case(known))
}

/// The time of TensorBoard's `2025_01_31_09_30_00`, in picoseconds. Only short differences are exact.
pub fn folder_time(folder: &str) -> Option<i128> {
    let numbers: Option<Vec<u16>> = folder.split(['_', '-']).map(|number| number.parse().ok()).collect();
    let numbers: [u16; 6] = numbers?.try_into().ok()?;
    let sizes = [0, 12, 31, 24, 60, 60];
    let seconds = numbers.into_iter().zip(sizes).fold(0, |sum, (number, size)| sum * size + i128::from(number));
    Some(seconds * i128::from(PS_PER_SECOND))
}

/// Several files that are all named `stepN` keep their N. Others count from 0.
pub fn step_numbers<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> Vec<i64> {
    let count = names.len();
    let number = |name: &str| {
        file_name(name).split("step").skip(1).find_map(|rest| {
            rest.trim_start_matches(['_', '-']).split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        })
    };
    let named: Option<Vec<i64>> = names.map(number).collect();
    named.filter(|_| count > 1).unwrap_or_else(|| (0..count as i64).collect())
}

/// As vLLM and SGLang name theirs.
pub fn names_a_graph_capture(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase().replace(['-', '_'], "");
    name.contains("graphcapture") || path.contains("capture_traces/")
}
