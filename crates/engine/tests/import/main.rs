//! Importers and the timeline, through the public API.

mod chrome;
mod corpus;
mod damage;
mod extremes;
mod files;
mod folders;
mod formats;
mod op_profile;
mod other_tools;
mod repeats;
mod runs;
mod scopes;
mod seeds;
mod streaming;
mod structures;
#[path = "../support/mod.rs"]
mod support;

use support::{sketch, tfprof_files};
