//! One alarm for each process, in a tournament tree that finds the earliest.

use crate::protocol::Time;

/// Node 1 is the root, and each node has the earlier time of its children. The leaves, in the
/// second half, are the processes' alarms.
#[derive(Default)]
pub(super) struct Alarms(Vec<Time>);

impl Alarms {
    pub fn make_room(&mut self, processes: usize) {
        let leaves = processes.next_power_of_two().max(8);
        if leaves > self.leaves() {
            let old = std::mem::replace(self, Self(vec![Time::NEVER; 2 * leaves]));
            (0..old.leaves()).for_each(|process| self.set(process, old.get(process)));
        }
    }

    #[inline]
    pub fn get(&self, process: usize) -> Time {
        self.0[self.leaves() + process]
    }

    #[inline]
    pub fn set(&mut self, process: usize, mut time: Time) {
        let mut node = self.leaves() + process;
        while node > 1 {
            self.0[node] = time;
            (time, node) = (time.min(self.0[node ^ 1]), node / 2);
        }
        self.0[1] = time;
    }

    #[inline]
    pub fn first_time(&self) -> Time {
        self.0.get(1).copied().unwrap_or(Time::NEVER)
    }

    /// The lowest process whose alarm is at the [first time](Self::first_time).
    pub fn first_process(&self) -> usize {
        let mut node = 1;
        while node < self.leaves() {
            node = 2 * node + usize::from(self.0[2 * node] != self.0[1]);
        }
        node - self.leaves()
    }

    #[inline]
    fn leaves(&self) -> usize {
        self.0.len() / 2
    }
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn it_finds_the_earliest_as_it_grows(
        changes in proptest::collection::vec((0..40usize, 0..9i64), 1..99),
    ) {
        let (mut alarms, mut model) = (Alarms::default(), [Time::NEVER; 40]);
        for (process, time) in changes {
            alarms.make_room(process + 1);
            alarms.set(process, Time(time));
            model[process] = Time(time);
            assert_eq!(Some((alarms.first_time(), alarms.first_process())), model.into_iter().zip(0..).min());
        }
    }
}
