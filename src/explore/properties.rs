//! Tests properties, and remembers each verdict by no more than the properties have read.

use std::hash::{DefaultHasher, Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::error::{Error, Stop};
use super::handlers::{Handlers, Hosted, Interned, intern, reads_clock, start_of};
use super::local::{Base, Local, LocalId, Scope};
use super::memo::{BROKEN, DEPENDS, Memo, Test};
use super::plan::Plan;
use crate::lanes::{Case, Claim, Saved, Uses};

pub(super) type Locals = IndexSet<Local, FxBuildHasher>;

pub(super) struct Properties {
    /// For each protocol, the properties that run always, and those that run finally.
    chosen: Vec<[Chosen; 2]>,
    /// Why one that has run only for its memory cannot be explored. A run that fails stays true.
    pub refusal: Option<Error>,
    /// For each protocol, the memories that its properties have had.
    memories: Vec<Interned<Saved>>,
    /// One of those for each protocol. A state has its place in here.
    together: IndexSet<Box<[u32]>, FxBuildHasher>,
}

#[derive(Default)]
struct Chosen {
    /// As [`Case::tested`] has them.
    places: Vec<(usize, bool)>,
    were_tested: bool,
}

#[derive(Default)]
struct Verdict {
    /// The next memory, or [`BROKEN`].
    memory: u32,
    reads_others: bool,
    watches_more: bool,
}

impl Properties {
    pub fn new(handlers: &mut Handlers) -> Result<Self, Error> {
        let Handlers { plan, protocols, description, .. } = handlers;
        let mut memories = Vec::new();
        for (protocol, Hosted { stepper, .. }) in protocols.iter_mut().enumerate() {
            description.clear();
            let first = stepper.save_memory(description);
            let first = first.map_err(|what| blame(plan.name_of(protocol), &what))?;
            memories.push(Interned::from_iter([(description.bytes[..].into(), first)]));
        }
        let together = IndexSet::from_iter([vec![0; protocols.len()].into()]);
        Ok(Self { chosen: Vec::new(), refusal: None, memories, together })
    }

    /// Judges only these from now on.
    pub fn choose(&mut self, claims: &[Claim], plan: &Plan, memo: &mut Memo) {
        self.chosen = self.memories.iter().map(|_| Default::default()).collect();
        for (protocol, chosen) in self.chosen.iter_mut().enumerate() {
            let is_own = |claim: &&Claim| claim.protocol == plan.name_of(protocol);
            let judged = || claims.iter().filter(is_own);
            let is_shared = plan.setup.protocols()[protocol].properties_share;
            for (place, claim) in plan.claims.iter().filter(is_own).enumerate() {
                let is_judged = judged().any(|it| it.property == claim.property);
                let is_read = is_shared && judged().any(|it| it.is_final || !claim.is_final);
                if is_judged || is_read {
                    chosen[usize::from(claim.is_final)].places.push((place, is_judged));
                }
            }
        }
        memo.verdicts = Default::default();
    }

    /// Whether any run after a handler, and not only at the end.
    pub fn follows_handlers(&self) -> bool {
        self.chosen.iter().any(|[always, _]| !always.places.is_empty())
    }

    pub fn was_tested(&self, protocol: usize, is_final: bool) -> bool {
        self.chosen[protocol][usize::from(is_final)].were_tested
    }

    /// Puts a verdict in the memo. Returns whether that lacked it.
    pub fn decide(
        &mut self,
        (test, ids): (Test, &[LocalId]),
        locals: &Locals,
        handlers: &mut Handlers,
        memo: &mut Memo,
    ) -> Result<bool, Stop> {
        let keys = |memo: &Memo| {
            let key = test.key(memo.local(ids[usize::from(test.one)]).observed);
            let all = ids.iter().map(|id| memo.local(*id).observed).fold(0, u64::wrapping_add);
            [key, Test::wide_key(key, all)]
        };
        let is_known = |key| memo.verdicts.get(key).is_some_and(|verdict| *verdict != DEPENDS);
        if keys(memo).iter().any(is_known) {
            return Ok(false);
        }
        let all: Vec<_> = ids.iter().map(|id| &locals[*id as usize]).collect();
        let verdict = self.run(test, &all, handlers)?;
        if verdict.watches_more {
            memo.verdicts.clear();
            for (outline, local) in memo.locals.iter_mut().zip(locals) {
                outline.observed = observe(local, handlers);
            }
        }
        let [key, wide_key] = keys(memo);
        if verdict.reads_others {
            memo.verdicts.extend([(key, DEPENDS), (wide_key, verdict.memory)]);
        } else {
            memo.verdicts.insert(key, verdict.memory);
        }
        Ok(true)
    }

    fn run(
        &mut self,
        test: Test,
        locals: &[&Local],
        handlers: &mut Handlers,
    ) -> Result<Verdict, Stop> {
        let (acted, is_final) = (usize::from(test.one), usize::from(test.scope == Scope::Finals));
        let (mut together, mut verdict) =
            (self.together[test.memory as usize].clone(), Verdict::default());
        handlers.system.cuts.clone_from(&handlers.plan.links[usize::from(test.links)].cuts);

        for (protocol, memory) in together.iter_mut().enumerate() {
            let Chosen { places: tested, were_tested } = &mut self.chosen[protocol][is_final];
            if tested.is_empty()
                || matches!(test.scope, Scope::Protocol(it) if usize::from(it) != protocol)
            {
                continue;
            }
            // If the process that has acted is no member, the first that is one stands in.
            let is_member = |index: &usize| !locals[*index].parts[protocol].0.is_empty();
            let one = [acted].into_iter().chain(0..locals.len()).find(is_member);
            verdict.reads_others |= one != Some(acted);
            let Some(one) = one else { continue };
            locals.iter().for_each(|it| handlers.show(&it.base, protocol, it.parts[protocol].0));

            let Handlers { plan, system, processes, protocols, description, uses, bytes, .. } =
                handlers;
            let (Hosted { stepper, states, .. }, memories) =
                (&mut protocols[protocol], &mut self.memories[protocol]);
            let saved = |local: &&Local| states[local.parts[protocol].1 as usize].saved.clone();
            let (states, now) = (&Vec::from_iter(locals.iter().map(saved)), start_of(test.round));
            let (name, before) = (plan.name_of(protocol), &memories[*memory as usize]);
            let case = Case { system, processes, now, states, memory: before, one, tested };
            let finding = stepper.test(&case).map_err(|what| blame(name, &what))?;
            let [unjudged, judged] = finding.uses.map(|used| account_for(used, *uses, name));
            match unjudged {
                Err(Stop::Error(refusal)) => self.refusal = Some(refusal),
                result => result?,
            }
            judged?;

            *were_tested = true;
            verdict.reads_others |= finding.seen != 1 << one;
            verdict.watches_more |= finding.watches_more;
            if finding.is_broken {
                return Ok(Verdict { memory: BROKEN, ..verdict });
            }
            description.clear();
            let next = stepper.save_memory(description).map_err(|what| blame(name, &what))?;
            if !description.timers.is_empty() {
                return Err(blame(name, "remembers the id of a timer").into());
            }
            *memory = intern(memories, &description.bytes, next, bytes);
        }
        Ok(Verdict { memory: self.together.insert_full(together).0 as u32, ..verdict })
    }

    /// How long the description of a memory is.
    pub fn size_of(&self, memory: u32) -> usize {
        let parts = self.together[memory as usize].iter().zip(&self.memories);
        parts.filter_map(|(id, all)| all.get_index(*id as usize)).map(|(it, _)| it.len()).sum()
    }
}

/// A hash of what properties can tell of a process, by what they have read so far.
pub(super) fn observe(local: &Local, handlers: &mut Handlers) -> u64 {
    let Base { index, status, ever_crashed, marks, .. } = local.base;
    let mut hasher = DefaultHasher::new();
    (index, status.life() as u8, ever_crashed, marks).hash(&mut hasher);
    let Handlers { plan, protocols, description, .. } = handlers;
    for protocol in (0..protocols.len()).filter(|it| plan.has_claims[*it]) {
        let (Hosted { stepper, states, .. }, (roles, state)) =
            (&mut protocols[protocol], local.parts[protocol]);
        description.clear();
        match stepper.describe_watched(index.into(), &states[state as usize].saved, description) {
            true => (roles, &description.bytes).hash(&mut hasher),
            false => (roles, state).hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn account_for(used: Uses, known: Uses, protocol: &str) -> Result<(), Stop> {
    if let Some(clock) = used.physical_clock() {
        Err(blame(protocol, &reads_clock(&clock)).into())
    } else if used.contains(Uses::MESSAGES) {
        Err(blame(protocol, "counts `messages`, which are no part of a state").into())
    } else if known.contains(used) {
        Ok(())
    } else {
        Err(Stop::Uses(used))
    }
}

fn blame(protocol: &str, what: &str) -> Error {
    Error::Refused(format!("a property of {protocol} {what}"))
}
