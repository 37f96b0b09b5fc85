//! Reads each format into the model in `profile`.

pub mod tfprof;
