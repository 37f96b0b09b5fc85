//! The page. It holds only what is on screen, and asks the worker for that.
//!
//! Data flows one way: `State` (which is the URL) goes down to the components in a `Viewer`, they ask the worker
//! through it, and they send changes back up to `App`.

mod app;
mod browser;
mod canvas;
mod link;
mod marks;
mod palette;
mod shell;
mod state;
mod viewer;
mod views;
mod widgets;

fn main() {
    yew::Renderer::<app::App>::new().render();
    link::site::work_offline();
}
