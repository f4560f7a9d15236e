//! Pictures of a run. In the lanes, time runs right and each message is a slanted arrow.
//!
//! A [`View`] says which part of a history to show. From these two, one [`Scene`] decides what is
//! drawn, in which [`Ink`] and with which labels; the terminal and SVG only paint it. Nothing after
//! the view's cursor is drawn, and a frame costs what is on screen.

mod arrow;
mod arrow_label;
mod causes;
mod due;
mod flow;
mod frame;
mod label;
mod lane;
mod log;
mod network;
mod scene;
mod sign;
mod stamp;
mod states;
mod terminal;
mod traffic;
mod view;

pub use arrow::{Arrow, Point, parts};
pub use causes::Causes;
pub use flow::{Choice, Flow, Place, Row};
pub use frame::Grid;
pub use label::Label;
pub use lane::{Lane, Mark, Stroke};
pub use log::LogLine;
pub use network::{DrawnPacket, Extent, Link, Network, Node};
pub use scene::{Scene, Weight};
pub use sign::{ENGLISH, Ink, Sign, Word, Words};
pub use stamp::vector_text;
pub use states::{Band, Cell, CellKind, Order, States};
pub use terminal::{Diagram, FlowColumns, Look, Palette, Table, draw_network, rows_wanted, tick};
pub use view::{Spacing, Stamps, View, Window};
