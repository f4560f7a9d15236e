//! How the search for bugs watches a run and steers it as it goes.
//!
//! All that it can do here could also have been an event of the scenario.

use super::simulation::schedule;
use super::world::World;
use super::{Action, Event, MessageId, Pid, Simulation, Time};

/// A message that is about to set out on one link, and what chance has in store for it.
pub(crate) struct Departure {
    pub time: Time,
    pub id: MessageId,
    pub to: Pid,
    pub is_lost: bool,
    pub is_duplicated: bool,
}

/// Sees each departure before the calm, and may answer with a Drop, Duplicate or Delay for it.
pub(super) type Meddler = dyn FnMut(&Departure) -> Option<Action>;

/// A turning point: a process has changed its status, counted some work or broken a property.
pub(crate) struct Cue {
    pub pid: Pid,
    /// Stands for the first word of the status, or the name of the count.
    pub word: u64,
}

impl World {
    pub fn cue(&mut self, index: usize, text: &str) {
        if let Some(cues) = &mut self.cues {
            let letters = text.bytes().take_while(u8::is_ascii_alphabetic);
            let word = letters.fold(0u64, |word, letter| word.rotate_left(7) ^ u64::from(letter));
            cues.push(Cue { pid: self.roster.pid(index), word });
            self.bounds.last_step = 0;
        }
    }
}

impl Simulation {
    /// Returns the cues since the last call. From the first call on, each cue ends an advance.
    pub(crate) fn take_cues(&mut self, into: &mut Vec<Cue>) {
        into.append(self.stage.world.cues.get_or_insert_default());
    }

    pub(crate) fn meddle(&mut self, meddler: impl FnMut(&Departure) -> Option<Action> + 'static) {
        self.stage.world.is_plain = false;
        self.stage.world.orders.meddler = Some(Box::new(meddler));
    }

    /// Goes on as if `event` had been the scenario's last all along.
    ///
    /// It must be a valid fault, on the global clock, for a millisecond that has not begun.
    pub(crate) fn add_event(&mut self, event: Event) {
        let index = self.setup().scenario().events.len() + self.added.len();
        schedule(&mut self.stage.world, index, &event);
        self.added.push(event);
    }

    /// Tests only the properties that `keep` accepts, by protocol and name.
    pub(crate) fn retain_properties(&mut self, mut keep: impl FnMut(&str, &str) -> bool) {
        self.stage.hosts.iter_mut().for_each(|host| host.retain_properties(&mut keep));
    }

    /// The crashes that `process.prob.crash` has in store.
    pub(crate) fn random_crashes(&self) -> impl Iterator<Item = (Pid, Time)> {
        let world = &self.stage.world;
        let crash = |index| Some((world.roster.pid(index), world.random_crash(index)?));
        (0..world.processes.len()).filter_map(crash)
    }
}
