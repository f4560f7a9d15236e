//! Finding the line of a scenario's file that an error is about.

use super::error::Error;
use super::source::{Kind, Source};
use super::syntax::{Node, Tree, line_of};
use crate::files;
use crate::lanes::{Place, Problem, Scenario};
use crate::protocol::Settings;

/// What messages call a scenario.
pub(super) fn name(file: Option<&Source>) -> String {
    file.map_or_else(|| "untitled".to_owned(), Source::to_string)
}

/// An error at the line of what `find` picks in `file`, if that is RON.
pub(super) fn error(
    file: Option<&Source>,
    find: &dyn Fn(Node) -> Option<Node>,
    message: String,
) -> Error {
    let line = file.filter(|file| file.kind() != Kind::VsSim).and_then(|file| {
        let text = files::as_text(&file.bytes).ok()?;
        Some(line_of(&text, find(Tree::parse(&text).ok()?.root())?.range().start))
    });
    Error::new(name(file), line, message)
}

/// A problem of the scenario as it is `now`, which may differ from the one `saved` in `file`.
pub(super) fn problem(
    Problem { place, mut message }: Problem,
    now: &Scenario,
    saved: &Scenario,
    file: Option<&Source>,
) -> Error {
    let is_in_graph_file =
        now.graph_path().is_some() && place == Place::Pref(None, Settings::TOPOLOGY.into());
    if let Some(place) = saved_place(place, now, saved) {
        return error(file, &|root| node_at(root, &place), message);
    }
    if file.is_some() && !is_in_graph_file {
        message += " (from --set or an edit, not from the file)";
    }
    Error::new(name(file), None, message)
}

/// Where `saved` has what `now` has at `place`, if it does.
fn saved_place(place: Place, now: &Scenario, saved: &Scenario) -> Option<Place> {
    let is_saved = match &place {
        Place::Event(index) => {
            let found = saved.events.iter().position(|event| *event == now.events[*index]);
            return found.map(Place::Event);
        }
        Place::Edge(index) => now.edges.get(*index) == saved.edges.get(*index),
        Place::Judge => now.judge == saved.judge,
        Place::Pids => now.pids == saved.pids,
        Place::Process(pid) => saved.processes.contains_key(pid),
        Place::Name(pid) => now.names.get(pid) == saved.names.get(pid),
        Place::Pref(None, key) => now.prefs.get(key) == saved.prefs.get(key),
        Place::Pref(Some(pid), key) => {
            let [now, saved] = [now, saved].map(|scenario| scenario.processes.get(pid)?.get(key));
            now == saved
        }
    };
    is_saved.then_some(place)
}

fn node_at<'a>(root: Node<'a>, place: &Place) -> Option<Node<'a>> {
    match place {
        Place::Judge => root.entry("judge"),
        Place::Pids => root.entry("pids"),
        Place::Pref(None, key) => {
            let entry = root.get("prefs").and_then(|prefs| prefs.entry(key));
            entry.or(root.entry("edges").filter(|_| key == Settings::TOPOLOGY))
        }
        Place::Pref(Some(pid), key) => root.get("processes")?.get(&pid.0.to_string())?.entry(key),
        Place::Process(pid) => root.get("processes")?.entry(&pid.0.to_string()),
        Place::Name(pid) => root.get("names")?.entry(&pid.0.to_string()),
        Place::Edge(index) => root.get("edges")?.items().nth(*index),
        Place::Event(index) => root.get("events")?.items().nth(*index),
    }
}
