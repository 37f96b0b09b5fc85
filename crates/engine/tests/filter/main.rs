//! The tree filter and what is built on it: tfprof import, options, exports, advice and comparison.

mod advice;
mod compare;
mod exports;
mod options;
mod properties;
mod sketch;
mod tfprof_cases;
mod tfprof_files;
mod views;
