//! A scene in the cells of a terminal.

mod canvas;
mod captions;
mod flow;
mod look;
mod network;
mod painter;
mod rows;
mod states;
mod widget;

pub use flow::FlowColumns;
pub use look::{Look, Palette};
pub use network::{draw_network, tick};
pub use rows::rows_wanted;
pub use states::Table;
pub use widget::Diagram;
