use super::client::Method;
use std::{error::Error, iter, time::Duration};
use tonic::{Code, Status};

/// Why a call gave nothing, in the user's terms.
#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(
        "cannot connect: {0}. Check that the job is running and has started a profiler server on that port, with \
         jax.profiler.start_server(PORT) or tf.profiler.experimental.server.start(PORT)"
    )]
    Unreachable(String),
    #[error("the connection broke: {0}. Either the job ended, or what listens on that port is not a plain gRPC server")]
    Broken(String),
    #[error(
        "no answer within {} s. A server can need minutes to collect a large capture: allow more with --timeout, or \
         ask for less with --duration-ms",
        .0.as_secs_f64()
    )]
    Deadline(Duration),
    #[error(
        "no reading within {} s. Either the job hangs, or what listens on that port is not its profiler server. To \
         wait longer, use --timeout",
        .0.as_secs_f64()
    )]
    NoReading(Duration),
    #[error(
        "the job is already being profiled, by another capture or by its own code (a TensorBoard callback, or \
         start_trace). Try again when that has ended"
    )]
    InUse,
    #[error("this is a gRPC server, but it has no profiler service. Check the port")]
    NoProfiler,
    #[error(
        "this server does not implement Monitor. Cloud TPU servers do; those of open-source TensorFlow and JAX do \
         not. Use capture instead"
    )]
    NoMonitor,
    #[error("the server answered {0:?}: {1}")]
    Refused(Code, String),
    #[error("the answer is not a profiler's: {0}")]
    Garbled(#[from] prost::DecodeError),
    #[error(
        "nothing was recorded in {attempts} attempt(s). The job was idle, or still compiling: capture while it runs \
         steps, or for longer with --duration-ms"
    )]
    Empty { attempts: u32 },
    #[error(
        "the server sent no data in {attempts} attempt(s). Either the job was idle, or the server is one that only \
         saves to its own disk (TensorFlow from 2.4, until emit_xspace): look on its machine in {folder}"
    )]
    Silent { attempts: u32, folder: String },
    #[error("cannot read what the server saved in {0}: {1}")]
    Unreadable(String, std::io::Error),
}

/// Transport errors wrap the one that says what happened in several that do not.
fn root_cause(error: &dyn Error) -> String {
    iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

impl ServiceError {
    pub(super) fn unreachable(error: &dyn Error) -> Self {
        Self::Unreachable(root_cause(error))
    }

    pub(super) fn from_status(status: &Status, method: Method) -> Self {
        // The code for this has changed over the years, but not the words.
        let message = status.message().to_lowercase();
        let is_in_use = message.contains("another profil") || status.code() == Code::AlreadyExists;
        match (status.code(), method) {
            _ if is_in_use => Self::InUse,
            _ if status.source().is_some() => Self::Broken(root_cause(status)),
            (Code::Unimplemented, Method::Profile) => Self::NoProfiler,
            (Code::Unimplemented, Method::Monitor) => Self::NoMonitor,
            (code, _) => Self::Refused(code, status.message().into()),
        }
    }
}
