//! The events of a scenario.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use serde::Deserialize;

use super::event::Event;

/// A `Vec` of events that its clones share until one of them changes it. A scenario is cloned for
/// each setup and each step of undo, and may have a million events.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct EventList(Arc<Vec<Event>>);

impl Deref for EventList {
    type Target = Vec<Event>;

    fn deref(&self) -> &Vec<Event> {
        &self.0
    }
}

impl DerefMut for EventList {
    fn deref_mut(&mut self) -> &mut Vec<Event> {
        Arc::make_mut(&mut self.0)
    }
}

impl PartialEq for EventList {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl From<Vec<Event>> for EventList {
    fn from(events: Vec<Event>) -> Self {
        Self(events.into())
    }
}

impl FromIterator<Event> for EventList {
    fn from_iter<I: IntoIterator<Item = Event>>(events: I) -> Self {
        Vec::from_iter(events).into()
    }
}

impl<'a> IntoIterator for &'a EventList {
    type Item = &'a Event;
    type IntoIter = std::slice::Iter<'a, Event>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
