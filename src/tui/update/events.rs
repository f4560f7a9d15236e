//! The keys of the event editor.

use itertools::Itertools;

use super::figure::drawn_until;
use super::questions::{parse_count, parse_millis};
use crate::lanes::{Action, Event, Millis, Pid, Time, When};
use crate::tui::app::{App, Item, Picker, Popup, Prompt, Then, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Named, Outcome, say};
use crate::tui::popup::{COLUMNS, EventTable};

impl App {
    fn event_table(&mut self) -> Option<&mut EventTable> {
        self.popups.iter_mut().find_map(|popup| match popup {
            Popup::Events(table) => Some(table),
            _ => None,
        })
    }

    /// Marks are places in the list of events, so they do not survive a change of that list.
    pub(super) fn forget_marks(&mut self) {
        self.event_table().into_iter().for_each(|table| table.marked.clear());
    }

    pub(super) fn obey_in_events(&mut self, command: Command) -> Outcome {
        let events = self.scenario_tab()?.scenario().events.clone();
        let owner = self.event_table().and_then(|table| table.owner);
        let next_owner = self.next_owner(owner, command.way())?;
        let Some(table) = self.event_table() else { return Ok(()) };
        let (rows, chosen, column) = (table.rows(&events), table.chosen(&events), table.column);
        match command {
            _ if table.menu.obey(command, rows.len()) => {}
            Command::PreviousColumn => table.column = column.saturating_sub(1),
            Command::NextColumn => table.column = (column + 1).min(COLUMNS.len() - 1),
            Command::NextOwner | Command::PreviousOwner => {
                *table = EventTable { owner: next_owner, column, ..EventTable::default() };
            }
            Command::Close if !table.marked.is_empty() => table.marked.clear(),
            Command::Close => drop(self.popups.pop()),
            Command::AddProcess => {
                let pid = self.scenario_tab()?.add_process()?;
                self.tell(say!(ProcessAdded, pid));
            }
            Command::RemoveProcess => self.remove_process()?,
            Command::AddEvent => self.add_event(owner)?,
            Command::Accept if chosen.is_empty() => self.add_event(owner)?,
            _ if chosen.is_empty() => {}
            Command::MarkEvent => {
                let place = rows.get(table.menu.selected).copied();
                table.marked = &table.marked ^ &place.into_iter().collect();
                table.menu.obey(Command::Down, rows.len());
            }
            Command::Accept => self.change_cell(COLUMNS[column], &events[chosen[0]], chosen)?,
            Command::CopyEvents => {
                self.append(chosen.iter().map(|place| events[*place].clone()).collect())?
            }
            Command::DeleteEvents => {
                let mut places = 0..;
                let stays = |_: &Event| {
                    places.next().is_some_and(|place| chosen.binary_search(&place).is_err())
                };
                self.scenario_tab()?.edit(|scenario| scenario.events.retain(stays))?;
                self.forget_marks();
            }
            _ => {}
        }
        Ok(())
    }

    /// Adds events, and leaves them as what the next command acts on.
    fn append(&mut self, new: Vec<Event>) -> Outcome {
        let tab = self.scenario_tab()?;
        let first = tab.scenario().events.len();
        let until = new.iter().filter_map(Event::shown_until).max();
        tab.add_events(new, until.map(Time))?;
        let events = tab.scenario().events.clone();
        if let Some(table) = self.event_table() {
            table.owner = table.owner.filter(|_| table.rows(&events).contains(&first));
            table.menu.selected = table.rows(&events).partition_point(|place| *place < first);
            table.marked = (first..events.len()).filter(|_| events.len() - first > 1).collect();
        }
        Ok(())
    }

    fn add_event(&mut self, owner: Option<Pid>) -> Outcome {
        let ask_time = then(|app, (action, on): (Action, Vec<Pid>)| {
            let proposal = match action {
                Action::Activate(..) => 0,
                Action::Mark(_) => app.time_to_draw()?,
                _ if action.is_narration() => app.scenario_tab()?.time_to_narrate().0,
                _ => app.scenario_tab()?.run.cursor().time.0,
            };
            let title = say!(AtWhatTime, action);
            let add = move |app: &mut App, time| {
                app.add(vec![Event::new(When::Global(time), on.clone(), action.clone())])
            };
            app.ask_millis(title, proposal, then(add))
        });
        let ask_takers = then(move |app, action: Action| match app.takers(&action)? {
            None => ask_time(app, (action, Vec::new())),
            Some(takers) => {
                let takers =
                    owner.filter(|pid| takers.contains(pid)).map_or(takers, |pid| vec![pid]);
                let (title, ask_time) = (say!(OnWhich, action), ask_time.clone());
                let go_on = then(move |app, on| ask_time(app, (action.clone(), on)));
                app.ask_processes(title, takers, go_on)
            }
        });
        self.ask_action(ask_takers, then(Self::add))
    }

    /// The cursor moves past what is drawn, so that closing the editor shows it.
    fn add(&mut self, events: Vec<Event>) -> Outcome {
        let end = events.iter().filter_map(drawn_until).max();
        self.append(events)?;
        self.forget_marks();
        let tab = self.scenario_tab()?;
        if let Some(end) = end {
            tab.go_to(tab.run.aim().max(Time(end + 1)));
        }
        Ok(())
    }

    fn remove_process(&mut self) -> Outcome {
        let remove = then(|app, pid| {
            app.scenario_tab()?.remove_process(pid)?;
            app.event_table().into_iter().for_each(|table| *table = EventTable::default());
            app.tell_undoable(say!(ProcessRemoved, pid))
        });
        let pids = self.pids()?;
        self.ask_process(Command::RemoveProcess.to_string(), pids, None, remove)
    }

    /// Asks for a new value in `column` for the `chosen` events, the first of which is `event`.
    fn change_cell(&mut self, column: Label, event: &Event, chosen: Vec<usize>) -> Outcome {
        match column {
            Label::ColumnTime => self.ask_moment(event.at.clone(), changing(chosen, set_moment)),
            Label::ColumnClock => self.ask_clock(event, changing(chosen, set_moment)),
            Label::ColumnEvery | Label::ColumnUntil => self.ask_repeat(column, event, chosen),
            Label::ColumnProcesses => {
                let takers =
                    self.takers(&event.action).ok().flatten().map_or_else(|| self.pids(), Ok)?;
                let title = say!(OnWhich, event.action);
                self.ask_processes(title, takers, changing(chosen, |event, on| event.on = on))
            }
            _ => {
                let action = changing(chosen.clone(), |event, action| event.action = action);
                let replace = then(move |app, new: Vec<Event>| {
                    app.scenario_tab()?.edit(|scenario| {
                        chosen.iter().for_each(|place| scenario.events[*place] = new[0].clone());
                        scenario.events.extend(new.into_iter().skip(1));
                    })
                });
                self.ask_action(action, replace)
            }
        }
    }

    /// Asks for another reading of the clock that `proposal` is on.
    fn ask_moment(&mut self, proposal: When, done: Then<When>) -> Outcome {
        let clock = Label::of(Named::When(&proposal));
        let (text, hint) = match &proposal {
            When::Global(time) | When::Local(time) => (Time(*time).to_string(), Label::TimeHint),
            When::Lamport(time) => (time.to_string(), Label::AboutLamport),
            When::Vector(entries) => (entries.iter().join(" "), Label::AboutVector),
        };
        let answer = then(move |app, text: String| {
            let entries =
                text.split([',', ' ', '(', ')', '[', ']']).filter(|entry| !entry.is_empty());
            let moment = match proposal {
                When::Global(_) => When::Global(parse_millis(&text)?),
                When::Local(_) => When::Local(parse_millis(&text)?),
                When::Lamport(_) => When::Lamport(parse_count(&text)?),
                When::Vector(_) => When::Vector(entries.map(parse_count).try_collect()?),
            };
            done(app, moment)
        });
        self.ask(Prompt::new(say!(WhenOnClock, clock), text, answer).hint(hint))
    }

    fn ask_clock(&mut self, event: &Event, done: Then<When>) -> Outcome {
        let settings = self.scenario_tab()?.setup.settings();
        let time = if let When::Global(time) | When::Local(time) = event.at { time } else { 0 };
        let ask = then(move |app, proposal| app.ask_moment(proposal, done.clone()));
        let mut items = vec![
            Item::giving(Label::ClockGlobal, When::Global(time), &ask).detail(Label::AboutGlobal),
            Item::giving(Label::ClockLocal, When::Local(time), &ask).detail(Label::AboutLocal),
            Item::giving(Label::ClockLamport, When::Lamport(1), &ask).detail(Label::AboutLamport),
        ];
        if settings.vector_time {
            let zero = When::Vector(vec![0; settings.processes]);
            items.push(Item::giving(Label::ClockVector, zero, &ask).detail(Label::AboutVector));
        }
        self.pick(Picker::new(Label::ColumnClock, items))
    }

    fn ask_repeat(&mut self, title: Label, event: &Event, chosen: Vec<usize>) -> Outcome {
        let (now, done) = match title {
            Label::ColumnEvery => (event.every, changing(chosen, set_every)),
            _ => (event.until, changing(chosen, |event, until| event.until = until)),
        };
        let answer = then(move |app, text: String| {
            let given = Some(text.trim()).filter(|text| !["", "-"].contains(text));
            done(app, given.map(parse_millis).transpose()?)
        });
        let proposal = now.map(|time| Time(time).to_string()).unwrap_or_default();
        self.ask(Prompt::new(title, proposal, answer).hint(Label::RepeatHint))
    }
}

/// Gives an answer to each of the `chosen` events, as one edit.
fn changing<T: Clone + 'static>(chosen: Vec<usize>, change: fn(&mut Event, T)) -> Then<T> {
    then(move |app, answer: T| {
        app.scenario_tab()?.edit(|scenario| {
            chosen.iter().for_each(|place| change(&mut scenario.events[*place], answer.clone()));
        })
    })
}

fn set_moment(event: &mut Event, at: When) {
    if matches!(at, When::Lamport(_) | When::Vector(_)) {
        set_every(event, None);
    }
    event.at = at;
}

fn set_every(event: &mut Event, every: Option<Millis>) {
    (event.every, event.until) = (every, every.and(event.until));
}
