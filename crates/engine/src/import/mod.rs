//! Reads each format into the model in `profile`.
//!
//! `runs` chooses the files, `unpack` and `sniff` find what each holds, and `loader` hands it to its format's module.

mod archive;
mod capture;
mod chrome;
mod fault;
mod limits;
mod loader;
mod mend;
mod messages;
mod op_profile;
mod response;
mod runs;
mod sniff;
mod step_stats;
mod stream;
mod text_form;
pub mod tfprof;
mod trace;
mod unpack;
mod wire;
mod xspace;

pub use fault::{Fault, ImportError};
pub use runs::{ALL_RUNS, Plan, is_clutter, plan};
use stream::Reader;
pub use stream::{Blocking, Input, Pending, Seekable, Source};
use unpack::unpack;
pub use unpack::{GZIP_MAGIC, gunzip};

use crate::profile::{Profile, Trouble};

/// Reads files as one profile. Where they hold several runs, `run` picks one; the default is the last.
pub async fn open(inputs: Vec<Input>, run: Option<&str>) -> Result<Profile, ImportError> {
    let mut loader = loader::Loader::default();
    let plan = plan(inputs, run).await?;
    if let Some(run) = plan.run.as_ref().filter(|run| plan.runs.contains(run)) {
        loader.tables.notices.file.clone_from(run);
        loader.tables.notices.add_detailed(Trouble::OtherRuns, &format!("this is one of {}", plan.runs.len()), None);
    }
    let mut first_error = None;
    for input in &plan.inputs {
        match loader.add_file(input).await {
            Ok(()) => {}
            // Leaving out one host of a job for its size would give wrong totals.
            Err(cause @ (Fault::TooLarge(_) | Fault::Io(_))) => {
                return Err(ImportError { file: input.name.clone(), cause });
            }
            Err(cause) => {
                loader.skip(&cause);
                first_error.get_or_insert(ImportError { file: input.name.clone(), cause });
            }
        }
    }
    match first_error {
        Some(error) if loader.is_empty() => Err(error),
        _ => loader.finish(plan),
    }
}

/// Reads one file that is in memory.
pub fn open_bytes(name: &str, bytes: &[u8]) -> Result<Profile, ImportError> {
    pollster::block_on(open(vec![Input::from_bytes(name, bytes)], None))
}

pub(crate) async fn read_range(
    input: &Input,
    offset: u64,
    len: u64,
    mut each_chunk: impl FnMut(&[u8]),
) -> Result<(), Fault> {
    let mut reader = unpack(Reader::new((input.open)()?)).await?;
    // Unpacking has passed a byte-order mark or a frame already, and offsets count those.
    reader.skip(offset.saturating_sub(reader.position())).await?;
    let mut section = reader.section(len);
    while let size @ 1.. = section.want(1).await?.len() {
        each_chunk(section.consume(size));
    }
    Ok(())
}
