//! How an error becomes a message and an exit status.

use crate::terminal;
use std::{fmt, io};

const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

/// An error with an exit status of its own. Any other error counts as bad input.
#[derive(Debug)]
pub struct Failure {
    pub status: u8,
    pub message: String,
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failure {}

/// A mistake in the command line that clap cannot see.
pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Failure { status: BAD_USAGE, message: message.to_string() }.into()
}

pub fn report(error: &anyhow::Error) -> u8 {
    // A reader such as `head` has seen all that it wants.
    if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return 0;
    }
    terminal::note(&format!("opscope: {error:#}"));
    error.downcast_ref::<Failure>().map_or(BAD_INPUT, |failure| failure.status)
}
