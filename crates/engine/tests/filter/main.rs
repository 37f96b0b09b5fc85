//! The tree filter and what is built on it: tfprof import, options, exports, advice and comparison.

mod tfprof_cases;
mod tfprof_files;
