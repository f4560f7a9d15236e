//! What can lie on top of a tab. Questions carry what is to be done with their answer.
//!
//! `A` is what an answer acts on: the application, which in turn holds the popups.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::rc::Rc;

use itertools::Itertools;
use tui_input::backend::crossterm::to_input_request;
use tui_input::{Input, InputRequest};

use super::check::Check;
use super::command::Scope;
use super::keys::Key;
use super::labels::{Label, Outcome};
use super::menu::{Menu, insert};
use super::undo::Way;
use crate::lanes::{Event, Pid};

pub enum Popup<A> {
    Picker(Picker<A>),
    Prompt(Prompt<A>),
    Filter(Filter),
    Prefs(PrefsTable),
    Events(EventTable),
    Text(Text),
    Check(Check),
}

impl<A: 'static> Popup<A> {
    pub fn scope(&self) -> Scope {
        match self {
            Self::Picker(Picker { ticked: Some(_), .. }) => Scope::TICKS,
            Self::Picker(picker) if !picker.is_question() => Scope::PICKER,
            Self::Prefs(_) => Scope::PREFS,
            Self::Events(_) => Scope::EVENTS,
            _ => Scope::DIALOG,
        }
    }
}

/// What to do with an answer.
pub type Then<A, T> = Rc<dyn Fn(&mut A, T) -> Outcome>;

pub type Act<A> = Rc<dyn Fn(&mut A) -> Outcome>;

/// A list to choose from.
pub struct Picker<A> {
    pub title: String,
    /// Shown above the list.
    pub text: String,
    pub items: Vec<Item<A>>,
    pub menu: Menu,
    /// Lets the user choose several, and is given their places in `items`.
    pub ticked: Option<Then<A, Vec<usize>>>,
    /// Lets the user move an item up or down, and is given its place.
    pub moved: Option<Then<A, (usize, Way)>>,
}

pub struct Item<A> {
    /// The heading that it is listed under.
    pub group: String,
    pub name: String,
    pub detail: String,
    /// A further name that a search finds it by.
    pub alias: String,
    pub listed: Listed,
    /// Chooses it at once.
    pub key: Option<char>,
    pub is_ticked: bool,
    pub act: Act<A>,
}

/// When an item is in its list. A long list opens as an overview, and a search finds the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Listed {
    Always,
    InOverview,
    WhenFound,
}

impl<A: 'static> Item<A> {
    pub fn new(name: impl Display, act: impl Fn(&mut A) -> Outcome + 'static) -> Self {
        Self::doing(name.to_string(), Rc::new(act))
    }

    pub fn doing(name: String, act: Act<A>) -> Self {
        let (group, detail, alias, key, is_ticked) = Default::default();
        Self { group, name, detail, alias, listed: Listed::Always, key, is_ticked, act }
    }

    /// An item that only closes its list.
    pub fn inert(name: impl Display) -> Self {
        Self::new(name, |_| Ok(()))
    }

    /// An item that hands `value` to `then`.
    pub fn giving<T: Clone + 'static>(name: impl Display, value: T, then: &Then<A, T>) -> Self {
        let then = then.clone();
        Self::new(name, move |app| then(app, value.clone()))
    }

    pub fn under(self, group: impl Display) -> Self {
        Self { group: group.to_string(), ..self }
    }

    pub fn detail(self, detail: impl Display) -> Self {
        Self { detail: detail.to_string(), ..self }
    }

    pub fn listed(self, listed: Listed) -> Self {
        Self { listed, ..self }
    }

    pub fn key(self, key: char) -> Self {
        Self { key: Some(key), ..self }
    }
}

impl<A: 'static> Picker<A> {
    pub fn new(title: impl Display, items: impl IntoIterator<Item = Item<A>>) -> Self {
        let (text, menu, ticked, moved) = Default::default();
        Self { title: title.to_string(), items: Vec::from_iter(items), text, menu, ticked, moved }
    }

    pub fn saying(self, text: String) -> Self {
        Self { text, ..self }
    }

    pub fn selecting(mut self, row: usize) -> Self {
        self.menu.selected = row;
        self
    }

    /// Whether it is answered with one key, and so has no search.
    pub fn is_question(&self) -> bool {
        self.items.iter().any(|item| item.key.is_some())
    }

    /// The items that it opens with.
    pub fn overview(&self) -> impl Iterator<Item = &Item<A>> {
        self.items.iter().filter(|item| item.listed != Listed::WhenFound)
    }

    /// The places of the items that pass the search.
    pub fn found(&self) -> Vec<usize> {
        let left_out =
            if self.menu.sought().is_empty() { Listed::WhenFound } else { Listed::InOverview };
        let passes = |item: &Item<A>| {
            item.listed != left_out
                && self.menu.finds(&[&item.name, &item.alias, &item.detail, &item.group])
        };
        (0..self.items.len()).filter(|place| passes(&self.items[*place])).collect()
    }

    /// Edits the search with `key`, if it is one for that.
    pub fn type_key(&mut self, key: Key) -> bool {
        let is_typed = self.menu.type_key(key);
        if is_typed {
            self.select_best();
        }
        is_typed
    }

    pub fn paste(&mut self, text: &str) {
        self.menu.paste(text);
        self.select_best();
    }

    /// The very name comes first, then one that begins so, and a description last.
    fn select_best(&mut self) {
        let sought = self.menu.sought();
        let rank = |place: &usize| {
            let names = [&*self.items[*place].name, &self.items[*place].alias];
            let begins_so = names.iter().any(|name| name.starts_with(sought));
            (!names.contains(&sought), !begins_so, !self.menu.finds(&names))
        };
        let best = self.found().iter().map(rank).position_min();
        self.menu.selected = best.filter(|_| !sought.is_empty()).unwrap_or(0);
    }

    pub fn selected(&self) -> Option<usize> {
        self.found().get(self.menu.selected).copied()
    }
}

/// A line to type.
pub struct Prompt<A> {
    pub title: String,
    /// What is expected, or the files that the path could go on to.
    pub hint: String,
    pub input: Input,
    /// The text is still the proposal, which typing replaces.
    pub is_proposal: bool,
    pub is_path: bool,
    /// Why the last answer was refused.
    pub error: Option<String>,
    pub then: Then<A, String>,
}

impl<A> Prompt<A> {
    pub fn new(title: impl Display, proposal: impl Display, then: Then<A, String>) -> Self {
        let (title, input) = (title.to_string(), Input::new(proposal.to_string()));
        let (hint, is_path, error) = Default::default();
        Self { title, hint, input, is_proposal: true, is_path, error, then }
    }

    pub fn hint(self, hint: impl Display) -> Self {
        Self { hint: hint.to_string(), ..self }
    }

    pub fn paste(&mut self, text: &str) {
        if std::mem::take(&mut self.is_proposal) {
            self.input.reset();
        }
        insert(&mut self.input, text);
        self.error = None;
    }

    /// Edits the line with `key`, if it is one for that.
    pub fn type_key(&mut self, key: Key) -> bool {
        let Some(request) = to_input_request(&key.event()) else { return false };
        if std::mem::take(&mut self.is_proposal) && matches!(request, InputRequest::InsertChar(_)) {
            self.input.reset();
        }
        self.input.handle(request);
        self.error = None;
        true
    }
}

/// Something to read.
pub struct Text {
    pub title: String,
    pub text: String,
    /// How many lines it is scrolled by.
    pub top: usize,
}

/// The log's filter, while it is typed.
pub struct Filter {
    pub input: Input,
    /// What is wrong with the regex so far.
    pub error: Option<String>,
}

#[derive(Default)]
pub struct PrefsTable {
    pub menu: Menu,
    /// Whose variables are shown. With none, the simulation's.
    pub owner: Option<Pid>,
}

#[derive(Default)]
pub struct EventTable {
    pub menu: Menu,
    /// Whose events are shown. With none, all.
    pub owner: Option<Pid>,
    /// The place of the selected column in [`COLUMNS`].
    pub column: usize,
    /// Places in the scenario's events.
    pub marked: BTreeSet<usize>,
}

/// The columns of the event table, by their headings.
pub const COLUMNS: [Label; 6] = {
    use Label::*;
    [ColumnTime, ColumnClock, ColumnEvery, ColumnUntil, ColumnProcesses, ColumnAction]
};

impl EventTable {
    /// The places of the events that are shown.
    pub fn rows(&self, events: &[Event]) -> Vec<usize> {
        let concerns = |event: &Event| {
            self.owner.is_none_or(|owner| event.on.is_empty() || event.on.contains(&owner))
        };
        (0..events.len()).filter(|place| concerns(&events[*place])).collect()
    }

    /// The events that a command acts on: those marked, or else the selected one.
    pub fn chosen(&self, events: &[Event]) -> Vec<usize> {
        if self.marked.is_empty() {
            Vec::from_iter(self.rows(events).get(self.menu.selected).copied())
        } else {
            Vec::from_iter(self.marked.iter().copied())
        }
    }
}
