//! The questions that make an [`Action`]. Each offers only what is valid.

use itertools::Itertools;
use strum::VariantArray;

use super::figure::from_text;
use super::prefs::describe;
use super::questions::{parse_count, parse_pids};
use crate::lanes::{Action, ActionKind, Definition, Event, Pid, RequestKind, Setup};
use crate::prefs::{Level, Var, ViewSettings};
use crate::scenario::{Topic, examples};
use crate::sort::sorted;
use crate::tui::app::{App, Item, Picker, Prompt, Then, then};
use crate::tui::labels::{Label, Outcome, say};

const PROPOSED_MILLIS: i64 = 1000;

/// How the message is chosen that an action applies to.
pub type AskMessage = fn(&mut App, ActionKind, Then<Action>) -> Outcome;

/// The heading that a kind of action is listed under.
pub fn group(kind: ActionKind) -> Label {
    use ActionKind::*;
    match kind {
        Activate | Deactivate | Start | Request => Label::Protocol,
        Crash | CrashSending | Recover | Reboot | Freeze | Join | Leave | Fire | Seed => {
            Label::Process
        }
        Partition | Cut | Heal => Label::Network,
        Drop | Duplicate | Delay | Deliver => Label::Message,
        Mark | Send | Caption => Label::Figure,
        Set => Label::Variable,
    }
}

/// An item that has more to ask before it is `done`.
fn asking<T: 'static>(
    name: &str,
    about: Label,
    done: &Then<T>,
    ask: impl Fn(&mut App, Then<T>) -> Outcome + 'static,
) -> Item {
    let done = done.clone();
    Item::new(name, move |app| ask(app, done.clone())).detail(about)
}

/// An item that asks for a line of text.
fn prompting(name: String, hint: &str, answer: Then<String>) -> Item {
    let hint = hint.to_owned();
    Item::new(name.clone(), move |app| app.ask(Prompt::new(&name, "", answer.clone()).hint(&hint)))
}

impl App {
    /// Asks for any action that an event can have. What is `drawn` comes as whole events.
    pub(super) fn ask_action(&mut self, done: Then<Action>, drawn: Then<Vec<Event>>) -> Outcome {
        use Label::{Figure, Message, Network, Process, Protocol, Variable};
        let mut order = [Protocol, Figure, Process, Network, Message, Variable];
        let events = &self.scenario_tab()?.scenario().events;
        // Whoever has begun to draw is likely to go on.
        if events.last().is_some_and(|last| group((&last.action).into()) == Label::Figure) {
            order.swap(0, 1);
        }
        let mut items = self.action_items(&order, &|_| true, Self::ask_message, &done)?;
        let send = asking("send", Label::AboutSend, &drawn, App::ask_send);
        let cut = asking("cut line", Label::AboutCutLine, &drawn, App::ask_cut_line);
        let caption = <&str>::from(ActionKind::Caption);
        let place = items.iter().position(|item| item.name == caption).unwrap_or(0);
        items.splice(place..place, [send, cut].map(|item| item.under(Figure)));
        self.pick(Picker::new(Label::WhichAction, items))
    }

    /// The items for each kind of action that is `wanted`, under the headings in `order`.
    pub(super) fn action_items(
        &mut self,
        order: &[Label],
        wanted: &dyn Fn(ActionKind) -> bool,
        ask_message: AskMessage,
        done: &Then<Action>,
    ) -> Outcome<Vec<Item>> {
        let mut items = Vec::new();
        for (heading, kind) in order.iter().cartesian_product(ActionKind::VARIANTS) {
            if group(*kind) == *heading && wanted(*kind) {
                let own = items_of(*kind, &self.scenario_tab()?.setup, ask_message, done);
                items.extend(own.into_iter().map(|item| item.under(heading)));
            }
        }
        Ok(items)
    }

    fn ask_activation(&mut self, done: Then<Action>) -> Outcome {
        let tab = self.scenario_tab()?;
        let is_used = |name: &str| tab.setup.protocols().iter().any(|it| *it.name == *name);
        let benchmarks = examples().filter(|it| it.topic == Topic::Benchmarks).collect_vec();
        let is_benchmark = |name: &str| benchmarks.iter().any(|it| it.name == name);
        let protocols = sorted(tab.document().registry().iter(), |it| {
            (!is_used(&it.name), is_benchmark(&it.name))
        });
        let items = protocols.into_iter().flat_map(|protocol| {
            protocol.roles.iter().map(|role| {
                let action = Action::Activate(protocol.name.clone(), *role);
                Item::giving(format!("{} {role}", protocol.name), action, &done)
                    .detail(&protocol.description)
            })
        });
        let picker = Picker::new(Label::WhichRole, items);
        self.pick(picker)
    }

    /// With a `sender` to propose, it proposes the process after the sender as the receiver.
    pub(super) fn ask_link(&mut self, sender: Option<Pid>, done: Then<(Pid, Pid)>) -> Outcome {
        let ask_receiver = then(move |app, from| {
            let (mut others, done) = (app.pids()?, done.clone());
            others.retain(|pid| *pid != from);
            let next = sender.and(others.iter().copied().find(|pid| *pid > from));
            let answer = then(move |app, to| done(app, (from, to)));
            app.ask_process(say!(WhichReceiver), others, next, answer)
        });
        let pids = self.pids()?;
        self.ask_process(say!(WhichSender), pids, sender, ask_receiver)
    }

    fn ask_nth(&mut self, title: String, proposal: u64, act: Then<u64>) -> Outcome {
        let answer = then(move |app, text: String| match parse_count(&text)? {
            0 => Err(say!(NthHint)),
            nth => act(app, nth),
        });
        self.ask(Prompt::new(title, proposal, answer).hint(Label::NthHint))
    }

    fn ask_message(&mut self, kind: ActionKind, done: Then<Action>) -> Outcome {
        let ask_nth = then(move |app, (from, to)| {
            let done = done.clone();
            let act = then(move |app, nth| app.act_on_message(kind, (from, nth, to), done.clone()));
            app.ask_nth(say!(WhichNth, from), 1, act)
        });
        self.ask_link(None, ask_nth)
    }

    /// Finishes an action on the `nth` message from `from`, on its way to `to`.
    pub(super) fn act_on_message(
        &mut self,
        kind: ActionKind,
        (from, nth, to): (Pid, u64, Pid),
        done: Then<Action>,
    ) -> Outcome {
        match kind {
            ActionKind::Drop => done(self, Action::Drop { from, nth, to }),
            ActionKind::Deliver => done(self, Action::Deliver { from, nth, to }),
            ActionKind::Duplicate => done(self, Action::Duplicate { from, nth, to }),
            _ => {
                let delay = then(move |app, by| done(app, Action::Delay { from, nth, to, by }));
                self.ask_millis(say!(DelayBy), PROPOSED_MILLIS, delay)
            }
        }
    }

    fn ask_crash_sending(&mut self, done: Then<Action>) -> Outcome {
        let tab = self.scenario_tab()?;
        let next = tab.selected_process().map_or(1, |pid| tab.next_message(pid));
        let ask_receivers = then(move |app, nth| {
            let (pids, done) = (app.pids()?, done.clone());
            let answer = then(move |app, text: String| {
                done(app, Action::CrashSending { nth, to: parse_pids(&text, &pids)? })
            });
            app.ask(Prompt::new(Label::WhoStillGetsIt, "", answer).hint(Label::ReceiversHint))
        });
        self.ask_nth(say!(CrashAtWhich), next, ask_receivers)
    }

    fn ask_partition(&mut self, done: Then<Action>) -> Outcome {
        let pids = self.pids()?;
        let split = then(move |app, side: Vec<Pid>| {
            let mut rest = app.pids()?;
            rest.retain(|pid| side.binary_search(pid).is_err());
            if side.is_empty() || rest.is_empty() {
                return Err(say!(NeedsTwoSides));
            }
            done(app, Action::Partition(vec![side, rest]))
        });
        self.ask_processes(say!(WhichSide), pids, split)
    }

    fn ask_setting(&mut self, done: Then<Action>) -> Outcome {
        let item = |var: Var| {
            let (done, asked) = (done.clone(), var.clone());
            let answer = then(move |app, text: String| {
                done(app, Action::Set(asked.key.clone(), asked.parse(&text)?))
            });
            prompting(var.key.clone(), &describe(&var), answer).detail(var.description)
        };
        let variables = self.scenario_tab()?.variables().into_iter();
        let changeable = variables.filter(|var| {
            !var.fixed && (var.level != Level::View || var.key == ViewSettings::SHOW)
        });
        self.pick(Picker::new(Label::WhichVariable, changeable.map(item)))
    }

    /// The processes that `action` makes sense for, or none if it is the whole simulation's.
    pub(super) fn takers(&mut self, action: &Action) -> Outcome<Option<Vec<Pid>>> {
        let tab = self.scenario_tab()?;
        let activation = match action {
            Action::Start(name) | Action::Request(name, _) => {
                Action::Activate(name.clone(), tab.document().registry().find(name)?.starter)
            }
            Action::Deactivate(name, role) => Action::Activate(name.clone(), *role),
            _ if action.is_shared_in(tab.setup.system()) => return Ok(None),
            _ => return self.pids().map(Some),
        };
        let pids = tab.setup.pids();
        let activations = tab.scenario().events.iter().filter(|event| event.action == activation);
        let holders = activations.flat_map(|it| if it.on.is_empty() { pids } else { &it.on });
        let holders = sorted(holders.copied(), |pid| *pid).into_iter().dedup().collect_vec();
        if holders.is_empty() { Err(say!(NobodyHolds, activation)) } else { Ok(Some(holders)) }
    }
}

/// What a list offers for one kind of action.
fn items_of(
    kind: ActionKind,
    setup: &Setup,
    ask_message: AskMessage,
    done: &Then<Action>,
) -> Vec<Item> {
    let giving = |action: Action| Item::giving(action.to_string(), action, done);
    let name = <&str>::from(kind);
    let ask = |about, ask: fn(&mut App, Then<Action>) -> Outcome| asking(name, about, done, ask);
    let on_message =
        |about| asking(name, about, done, move |app, done| ask_message(app, kind, done));
    let protocols = setup.protocols().iter();
    vec![match kind {
        ActionKind::Crash => giving(Action::Crash).detail(Label::AboutCrash),
        ActionKind::CrashSending => {
            asking("crash while sending", Label::AboutCrashSending, done, App::ask_crash_sending)
        }
        ActionKind::Recover => giving(Action::Recover).detail(Label::AboutRecover),
        ActionKind::Reboot => giving(Action::Reboot).detail(Label::AboutReboot),
        ActionKind::Freeze => ask(Label::AboutFreeze, |app, done| {
            let freeze = then(move |app, millis| done(app, Action::Freeze(millis)));
            app.ask_millis(say!(FreezeFor), PROPOSED_MILLIS, freeze)
        }),
        ActionKind::Join => giving(Action::Join).detail(Label::AboutJoin),
        ActionKind::Leave => giving(Action::Leave).detail(Label::AboutLeave),
        ActionKind::Set => ask(Label::AboutSet, App::ask_setting),
        ActionKind::Partition => ask(Label::AboutPartition, App::ask_partition),
        ActionKind::Cut => ask(Label::AboutCut, |app, done| {
            app.ask_link(None, then(move |app, (from, to)| done(app, Action::Cut(from, to))))
        }),
        ActionKind::Heal => giving(Action::Heal).detail(Label::AboutHeal),
        ActionKind::Drop => on_message(Label::AboutDrop),
        ActionKind::Duplicate => on_message(Label::AboutDuplicate),
        ActionKind::Delay => on_message(Label::AboutDelay),
        ActionKind::Deliver => on_message(Label::AboutDeliver),
        ActionKind::Fire => ask(Label::AboutFire, |app, done| {
            let answer = from_text(done, Action::Fire);
            app.ask(Prompt::new(Label::WhichTimer, "", answer).hint(Label::TimerHint))
        }),
        ActionKind::Seed => ask(Label::AboutDice, |app, done| {
            let answer =
                then(move |app, text: String| done(app, Action::Seed(parse_count(&text)?)));
            app.ask(Prompt::new(Label::AboutDice, 1, answer))
        }),
        ActionKind::Mark => ask(Label::AboutMark, App::ask_mark),
        ActionKind::Caption => {
            return vec![
                ask(Label::AboutCaption, App::ask_caption),
                asking("view", Label::AboutView, done, App::ask_view),
            ];
        }
        // It is more than an action.
        ActionKind::Send => return Vec::new(),
        ActionKind::Activate => ask(Label::AboutActivate, App::ask_activation),
        ActionKind::Deactivate => {
            let roles = setup.scenario().events.iter().filter_map(|event| match &event.action {
                Action::Activate(protocol, role) => {
                    Some(Action::Deactivate(protocol.clone(), *role))
                }
                _ => None,
            });
            return roles.unique_by(Action::to_string).map(giving).collect();
        }
        ActionKind::Start => {
            let start = |it: &Definition| giving(Action::Start(it.name.clone()));
            return protocols.map(|it| start(it).detail(say!(AboutStart, it.starter))).collect();
        }
        ActionKind::Request => {
            let requests = protocols.flat_map(|protocol| {
                protocol.requests.iter().map(|request| request_item(&protocol.name, request, done))
            });
            return requests.collect();
        }
    }]
}

fn request_item(protocol: &str, request: &RequestKind, done: &Then<Action>) -> Item {
    let (protocol, name, done) = (protocol.to_owned(), request.name.clone(), done.clone());
    let title = format!("request {protocol} {name}");
    let answer = then(move |app, argument: String| {
        let text = format!("{name} {}", argument.trim()).trim_end().to_owned();
        done(app, Action::Request(protocol.clone(), text))
    });
    prompting(title, &request.description, answer).detail(&request.description)
}
