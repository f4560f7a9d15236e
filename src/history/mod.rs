//! A recorded run, indexed so that a view costs what it shows, however long the run is.
//!
//! A [`History`] answers for any [`Cursor`] as if nothing had happened after it, so going back in
//! time is only a change of view.

mod block;
mod cone;
mod index;
mod lanes;
mod links;
mod lookup;
mod messages;
mod note;
mod packets;
mod plan;
mod stages;
mod states;
mod store;
mod tail;
mod words;

pub use block::DuePacket;
pub use cone::{Cone, Relation};
pub use index::{Listing, Track};
pub use messages::{Fate, PacketState};
pub use note::{Cursor, Moment};
pub use plan::Plan;
pub use stages::{Split, Stage};
pub use states::{Path, Replay, Shapes, Snapshot, Timer};
pub use store::{History, view_chosen_by};
pub use tail::Tail;
pub use words::{full_name_of, kind_of, name_of, shorten, text_of, whole};
