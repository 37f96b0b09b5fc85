//! From files to filtered trees, and what is built on those: options, exports, advice and comparison.

mod advice;
mod compare;
mod exports;
mod options;
mod properties;
mod slices;
#[path = "../support/mod.rs"]
mod support;
mod tfprof_cases;
mod views;

use support::{sketch, tfprof_files};
