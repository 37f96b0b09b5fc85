//! What surrounds the views.

mod capture;
mod details;
mod export;
mod field;
mod filters;
mod messages;
mod shortcuts;
mod stored;
mod top_bar;
mod welcome;
mod workspace;

pub use field::correction;
pub use filters::reset;
pub use messages::{Loading, banner, messages};
pub use shortcuts::listen;
pub use top_bar::TopBar;
pub use welcome::welcome;
pub use workspace::Workspace;
