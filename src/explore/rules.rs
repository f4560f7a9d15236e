//! What is the same for all states of one search.

use super::error::{Error, refuse};
use super::handlers::Handlers;
use super::links::{Links, MAX_PARTED};
use super::local::Scope;
use super::memo::{Memo, Test};
use super::model::Model;
use super::plan::{Entry, Plan, Task};
use super::report::Bounds;
use super::state::{Head, Kind, Order, State, Step};
use crate::lanes::{Claim, Faults, Uses};

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub plan: &'a Plan,
    /// The kinds of fault that are dealt.
    pub faults: Faults,
    /// Without a bound, nothing is counted.
    pub max_faults: Option<u8>,
    pub max_timers: Option<u16>,
    pub max_crashes: u8,
    pub order: Order,
    /// Whether a delivery that changes nothing is a step.
    pub consumes: bool,
    /// Whether a cut can matter even if no message is lost on it.
    pub notices_cuts: bool,
    pub usual_scope: Scope,
    pub has_always: bool,
    pub has_finals: bool,
    /// Whether all that is asked of a state is whether a run can end in it, and how.
    pub seeks_ends: bool,
}

impl<'a> Rules<'a> {
    /// For some `claims` with the same faults and crashes. The `model` judges only those from now on.
    pub fn new(claims: &[Claim], bounds: Bounds, model: &mut Model<'a>) -> Result<Self, Error> {
        let Handlers { plan, uses, .. } = model.handlers;
        let Claim { faults, survives, .. } = claims[0];
        if faults.contains(Faults::PARTITION) && plan.scripts.len() > MAX_PARTED {
            return refuse(format!(
                "there are too many ways to part more than {MAX_PARTED} processes; name other --faults than `partition`"
            ));
        }
        let order = match plan.setup.settings().fifo {
            _ if plan.has_rounds => Order::Sent,
            true => Order::Link,
            false => Order::Any,
        };
        model.properties.choose(claims, plan, &mut model.memo);
        let has_finals = claims.iter().any(|claim| claim.is_final);
        // A timer that waits for the messages would wait for an idle one for ever.
        let timers_wait = uses.contains(Uses::TIMERS) && !faults.contains(Faults::DELAY);
        Ok(Self {
            plan,
            faults,
            max_faults: bounds.faults,
            max_timers: bounds.timers,
            max_crashes: survives.min(plan.scripts.len()) as u8,
            order,
            consumes: order != Order::Any || has_finals || timers_wait,
            notices_cuts: plan.watches_links || uses.contains(Uses::CUTS),
            usual_scope: plan.usual_scope(),
            has_always: model.properties.follows_handlers(),
            has_finals,
            seeks_ends: false,
        })
    }

    #[inline(always)]
    pub fn read<'w>(&self, words: &'w [u32]) -> State<'w> {
        State::read(words, self.plan.scripts.len())
    }

    #[inline(always)]
    pub fn entry(&self, head: Head) -> Entry {
        self.plan.schedule[usize::from(head.done)]
    }

    /// A cut is dealt only while the scenario's own links are whole.
    #[inline(always)]
    pub fn links(&self, head: Head) -> &Links {
        &self.plan.links[usize::from(self.entry(head).links.max(head.cut))]
    }

    #[inline(always)]
    pub fn test(&self, head: Head, scope: Scope, one: u8) -> Test {
        let Entry { links, round, .. } = self.entry(head);
        Test { memory: head.memory, links: links.max(head.cut), round, scope, one }
    }

    /// The head after `step`, with this memory.
    #[inline(always)]
    pub fn next_head(&self, state: &State, step: Step, memory: u32, memo: &Memo) -> Head {
        let mut head = Head { memory, ..state.head };
        let cost = step.cost(memo);
        match step.kind {
            Kind::Act | Kind::Duplicate => {}
            Kind::Deliver | Kind::Lose | Kind::Block => head.due = head.due.saturating_sub(1),
            Kind::Postpone | Kind::Wait => (head.due, head.late) = (head.due - 1, head.late + 1),
            Kind::Cut => head.cut = step.place,
            Kind::Heal => head.cut = 0,
            Kind::Advance => {
                if self.entry(head).task == Task::RoundEnd {
                    (head.due, head.late) = (state.packets.len() as u16, 0);
                }
                head.done += 1;
            }
        }
        head.crashes += cost.crashes;
        head.faults += self.max_faults.map_or(0, |_| cost.faults);
        head.timers += self.max_timers.map_or(0, |_| cost.timers.into());
        head
    }

    /// Appends the words of the state after `step`, but for its number and its fingerprint.
    #[inline(always)]
    pub fn write_next(
        &self,
        state: &State,
        step: Step,
        memory: u32,
        memo: &Memo,
        out: &mut Vec<u32>,
    ) {
        state.write_next(step, self.next_head(state, step, memory, memo), self.order, memo, out);
    }
}
