//! Whose turn it is: the clock jumps to the next thing that is due.

use super::Time;
use super::agenda::Phase;
use super::network::Transit;
use super::world::World;

#[derive(PartialEq)]
pub(super) enum Turn {
    /// The agenda's first job.
    Job,
    /// The first message in flight, which belongs to the protocol with this index.
    Message(usize),
    /// Nothing is left before the advance's time limit.
    Idle,
    /// The advance is out of steps, or the run has halted.
    Pause,
}

/// How far the current advance may go.
#[derive(Default)]
pub(super) struct Bounds {
    pub until: Time,
    pub last_step: u64,
}

impl World {
    /// Moves the clock on to the next thing that is due, and says what it is. It stays next until
    /// it is taken.
    #[inline(always)]
    pub fn turn(&mut self) -> Turn {
        if self.steps >= self.bounds.last_step {
            std::hint::cold_path();
            return Turn::Pause;
        }
        let next = self.in_flight.next_time();
        if next >= self.agenda.next_time.min(self.bounds.until) {
            return self.turn_with_agenda();
        }
        self.move_to(next);
        self.unless_endless(Turn::Message(self.in_flight.first().protocol.into()))
    }

    #[cold]
    #[inline(never)]
    fn turn_with_agenda(&mut self) -> Turn {
        loop {
            if let Some(job) = self.agenda.peek() {
                let is_earlier =
                    |message: &&Transit| job.phase == Phase::Timer && message.serial < job.order;
                let message = self.in_flight.peek().filter(is_earlier);
                let turn = message.map_or(Turn::Job, |first| Turn::Message(first.protocol.into()));
                return self.unless_endless(turn);
            }
            let next = self.in_flight.next_time().min(self.agenda.next_time).max(self.now);
            if next >= self.bounds.until {
                return Turn::Idle;
            }
            self.move_to(next);
            if next < self.agenda.next_time {
                return self.unless_endless(Turn::Message(self.in_flight.first().protocol.into()));
            }
            self.collect_due();
        }
    }

    #[inline(always)]
    fn move_to(&mut self, time: Time) {
        let last_step = self.steps + self.settings.max_events_per_ms;
        self.last_step_of_ms =
            std::hint::select_unpredictable(time > self.now, last_step, self.last_step_of_ms);
        self.now = time;
        self.in_flight.turn_to(time);
    }

    #[inline(always)]
    fn unless_endless(&mut self, turn: Turn) -> Turn {
        if self.steps < self.last_step_of_ms { turn } else { self.halt_endless_millisecond() }
    }

    #[cold]
    fn halt_endless_millisecond(&mut self) -> Turn {
        let limit = self.settings.max_events_per_ms;
        self.halt(
            None,
            format!(
                "more than the limit of {limit} events in one millisecond (`sim.limit.events`)"
            ),
        );
        Turn::Pause
    }
}
