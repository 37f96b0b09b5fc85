//! From files to filtered trees, and what is built on those: options, exports, advice and comparison.

mod advice;
mod compare;
mod exports;
mod import;
mod options;
mod properties;
mod sketch;
mod slices;
mod tfprof_cases;
mod tfprof_files;
mod views;
