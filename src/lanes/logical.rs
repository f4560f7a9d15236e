//! Lamport and vector time, and what waits for them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::rc::Rc;

use super::agenda::{Agenda, Job};
use super::world::{Process, World};
use super::{Time, When};

/// A vector time: one entry for each process, in PID order. Clones share their memory.
pub type Vector = Rc<[u64]>;

/// Each value that a process's logical clocks have had, with the global time it was reached.
#[derive(Clone, Debug, Default)]
pub struct ClockHistory {
    /// Its Lamport times.
    pub lamport: Vec<(Time, u64)>,
    /// Its vector times.
    pub vector: Vec<(Time, Vector)>,
}

/// Whatever must hear of each change to a process's logical clocks.
#[derive(Default)]
pub(super) struct Watch {
    pub history: Option<ClockHistory>,
    at_lamport: BinaryHeap<Reverse<(u64, Job)>>,
    /// Each job waits under one entry that is not reached yet: its index and value.
    at_vector: BTreeMap<(usize, u64, Job), Vec<u64>>,
}

impl Watch {
    pub fn with_history() -> Box<Self> {
        Box::new(Self { history: Some(ClockHistory::default()), ..Self::default() })
    }

    fn await_vector(&mut self, time: Vec<u64>, job: Job, own: &[u64], agenda: &mut Agenda) {
        match time.iter().zip(own).position(|(wanted, own)| wanted > own) {
            Some(entry) => drop(self.at_vector.insert((entry, time[entry], job), time)),
            None => agenda.make_due(job),
        }
    }

    fn review_vectors(&mut self, own: &[u64], agenda: &mut Agenda) {
        let mut from = 0;
        while let Some((&key @ (entry, wanted, job), _)) =
            self.at_vector.range((from, 0, Job::CALM)..).next()
        {
            if wanted > own[entry] {
                from = entry + 1;
            } else if let Some(time) = self.at_vector.remove(&key) {
                self.await_vector(time, job, own, agenda);
            }
        }
    }
}

impl Process {
    /// Ticks the chosen clocks. `index` is its own entry of the vector.
    #[inline(always)]
    pub fn tick(&mut self, index: usize, lamport: bool, vector: bool) {
        self.lamport = self.lamport.wrapping_add(lamport.into());
        if vector && let Some(own) = &mut self.vector {
            tick_entry(own, index);
        }
    }

    /// Raises its clocks to at least these values.
    #[inline(always)]
    pub fn merge(&mut self, lamport: u64, vector: Option<&[u64]>) {
        self.lamport = self.lamport.max(lamport);
        if let (Some(own), Some(other)) = (&mut self.vector, vector) {
            merge_entries(own, other);
        }
    }
}

impl World {
    /// Changes a process's logical clocks, and tells whatever waits for them.
    pub fn change_logical(&mut self, index: usize, change: impl FnOnce(&mut Process)) {
        change(&mut self.processes[index]);
        if self.processes[index].watch.is_some() {
            self.tell_watch(index);
        }
    }

    /// Ticks the clocks that count events other than sending and receiving.
    pub fn tick_on_event(&mut self, index: usize) {
        let (lamport, vector) =
            (self.settings.lamport_ticks_on_all, self.settings.vector_ticks_on_all);
        self.change_logical(index, |process| process.tick(index, lamport, vector));
    }

    /// Makes `job` due once its process's logical clock reaches `when`.
    pub fn await_logical(&mut self, when: &When, job: Job) {
        let process = &mut self.processes[job.process];
        let watch = process.watch.get_or_insert_default();
        match when {
            When::Vector(time) => watch.await_vector(
                time.clone(),
                job,
                process.vector.as_deref().unwrap_or_default(),
                &mut self.agenda,
            ),
            When::Lamport(time) if *time > process.lamport => {
                watch.at_lamport.push(Reverse((*time, job)))
            }
            _ => self.agenda.make_due(job),
        }
    }

    #[cold]
    pub fn tell_watch(&mut self, index: usize) {
        let process = &mut self.processes[index];
        let Some(watch) = &mut process.watch else { return };
        while let Some(&Reverse((time, job))) = watch.at_lamport.peek()
            && time <= process.lamport
        {
            watch.at_lamport.pop();
            self.agenda.make_due(job);
        }
        watch.review_vectors(process.vector.as_deref().unwrap_or_default(), &mut self.agenda);
        if let Some(history) = &mut watch.history {
            note(&mut history.lamport, self.now, &process.lamport);
            process.vector.iter().for_each(|own| note(&mut history.vector, self.now, own));
        }
    }
}

fn note<T: Clone + PartialEq>(history: &mut Vec<(Time, T)>, now: Time, value: &T) {
    if history.last().is_none_or(|(_, last)| last != value) {
        history.push((now, value.clone()));
    }
}

#[cold]
#[inline(never)]
fn tick_entry(vector: &mut Vector, index: usize) {
    let entry = &mut Rc::make_mut(vector)[index];
    *entry = entry.wrapping_add(1);
}

#[cold]
#[inline(never)]
fn merge_entries(vector: &mut Vector, other: &[u64]) {
    for (own, other) in Rc::make_mut(vector).iter_mut().zip(other) {
        *own = (*own).max(*other);
    }
}
