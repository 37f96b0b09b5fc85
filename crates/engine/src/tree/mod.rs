//! Groups ops into a tree, and filters it as tfprof does.

mod view;

pub use view::View;
