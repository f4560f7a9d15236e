//! The turns of cyclic protocols under the event engine.

use super::component::{NodeInitializer, initializer};
use super::error::Result;
use super::params::{Builder, Params};
use super::pass::Protocols;
use super::queue::{Kind, QueuedEvent};
use super::schedule::Schedule;
use super::sim::Sim;

/// How the time from one tick to the next is chosen.
#[derive(Clone, Copy)]
enum Gap {
    /// It is `step`.
    Fixed,
    /// It is random, with the mean `step`.
    Random,
    /// There is one tick at a random time in each `step`.
    Regular,
}

/// A tick's slot is its [`Gap`]. From this one up, the excess is a slot of `Sim::first_ticks`.
const REGULAR: usize = Gap::Regular as usize;

const GAPS: [(&str, Gap); 3] = [
    ("NextCycleEvent", Gap::Fixed),
    ("RandNextCycle", Gap::Random),
    ("RegRandNextCycle", Gap::Regular),
];

/// Starts a series of ticks for each node and protocol: PeerSim's `CDScheduler`.
pub(super) fn scheduler(p: &mut Params) -> impl NodeInitializer + use<> {
    let (all, mut protocols) = (p.common::<Protocols>(), Vec::new());
    for id in p.protocols("protocol", "Protocols that get ticks, each at its own `step`") {
        match all.borrow().get(id.0) {
            Some((schedule, protocol)) if protocol.it.is_cyclic() => {
                Schedule::require_step(&mut p.builder.params(&protocol.key));
                p.builder.ticks.push((p.name.clone(), id));
                protocols.push((id.0, *schedule));
            }
            Some((_, other)) => p.reject("protocol", format!("`{}` takes no turns", other.key)),
            None => p.reject("protocol", "a protocol cannot have a CDScheduler of its own"),
        }
    }
    let starts_at_random =
        p.flag("randstart", "Put each first tick at a random time within `step`");
    let gap = p.class("nextcycle", "peersim.edsim", &GAPS, "How the ticks are spaced");
    initializer(move |node, sim| {
        for &(protocol, schedule) in &protocols {
            let offset = if starts_at_random { sim.rng.long_below(schedule.step) } else { 0 };
            let first = sim.time.max(schedule.from).saturating_add(offset);
            let tick = QueuedEvent { kind: Kind::Tick, protocol, node, slot: gap as usize };
            queue(tick, first, first, &schedule, sim)?;
        }
        Ok(())
    })
}

/// A warning for the first nodes, and for each control's newcomers, if they get no ticks.
pub(super) fn lacking(builder: &Builder, protocols: &Protocols) -> Vec<String> {
    let (protocols, ticks) = (protocols.borrow(), &builder.ticks);
    let cyclic = protocols.iter().find(|(_, protocol)| protocol.it.is_cyclic());
    let Some((_, cyclic)) = cyclic.filter(|_| builder.has_events) else { return Vec::new() };
    if ticks.is_empty() {
        let why = "under the event engine that needs a CDScheduler";
        return vec![format!("{}: never takes a turn; {why}", cyclic.place)];
    }
    let warning = |control: &String| {
        let own = format!("{control}.init.");
        let is_served = |id| ticks.iter().any(|(key, other)| *other == id && key.starts_with(&own));
        let (_, id) = ticks.iter().find(|(key, id)| key.starts_with("init.") && !is_served(*id))?;
        let (place, name) = (builder.reader.config.place(control), &protocols[id.0].1.key);
        Some(format!(
            "{place}: its newcomers never take a turn in {name}; that needs a CDScheduler as `{own}NAME`"
        ))
    };
    builder.adding_nodes.iter().filter_map(warning).collect()
}

/// Ends `tick`, and gives the time at which its series began, if that matters.
#[inline]
pub(super) fn take(tick: QueuedEvent, sim: &mut Sim) -> i64 {
    tick.slot.checked_sub(REGULAR).map_or(0, |slot| sim.first_ticks.remove(slot))
}

/// Queues the tick after `tick`, whose turn is done.
#[inline(always)]
pub(super) fn queue_next(tick: QueuedEvent, schedule: &Schedule, sim: &mut Sim) -> Result {
    let (step, first) = (schedule.step, take(tick, sim));
    let gap = match tick.slot {
        REGULAR.. => {
            step.saturating_mul(2) - (sim.time - first) % step - 1 - sim.rng.long_below(step)
        }
        slot if slot == Gap::Random as usize => 1 + sim.rng.long_below(step.saturating_mul(2) - 1),
        _ => step,
    };
    queue(tick, sim.time.saturating_add(gap), first, schedule, sim)
}

#[inline(always)]
fn queue(
    mut tick: QueuedEvent,
    time: i64,
    first: i64,
    schedule: &Schedule,
    sim: &mut Sim,
) -> Result {
    if time < schedule.until
        && let Some(priority) = sim.draw_priority(time - sim.time)?
    {
        if tick.slot >= REGULAR {
            tick.slot = REGULAR + sim.first_ticks.insert(first)?;
        }
        sim.queue.push(time, priority, tick)?;
    }
    Ok(())
}
