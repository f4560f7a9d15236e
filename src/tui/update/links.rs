//! The list of links, and what can be done to one.

use crate::graph::Link;
use crate::lanes::{Edge, Pid};
use crate::tui::app::{App, Item, Picker, Prompt, then};
use crate::tui::labels::{Label, Outcome, say};

/// For each of [`Link::KEYS`]: the key that chooses it, its name, and what to know when typing it.
const VALUES: [(char, Label, Label); 3] = [
    ('w', Label::LinkWeight, Label::LinkWeightHint),
    ('d', Label::LinkDelay, Label::LinkDelayHint),
    ('l', Label::LinkLoss, Label::LinkLossHint),
];

impl App {
    /// Lists the links, or those of the selected process. The list comes back after each change.
    pub(super) fn pick_link(&mut self, latest: Option<(Pid, Pid)>) -> Outcome {
        let tab = self.scenario_tab()?;
        let chosen = tab.run.view.chosen_lane().map(|lane| tab.setup.pids()[lane]);
        let mut edges = tab.edges()?;
        edges.retain(|Edge { ends, .. }| chosen.is_none_or(|pid| pid == ends.0 || pid == ends.1));
        let item = |&edge: &Edge| {
            let [a, b] = [edge.ends.0, edge.ends.1].map(|pid| tab.run.history.name_of(pid));
            let name = format!("{a} - {b}");
            Item::new(name.clone(), move |app: &mut App| app.change_link(&name, edge))
                .detail(edge.link)
        };
        let add = Item::new(Label::AddLink, move |app: &mut App| app.add_link(chosen));
        let title = chosen.map_or(say!(TitleLinks), |pid| format!("{} · {pid}", Label::TitleLinks));
        let mut picker = Picker::new(title, [add].into_iter().chain(edges.iter().map(item)));
        if !tab.lists_its_edges() {
            picker = picker.saying(say!(LinksReplace, tab.setup.settings().topology));
        }
        picker.menu.selected =
            edges.iter().position(|it| Some(it.ends) == latest).map_or(0, |it| it + 1);
        self.pick(picker)
    }

    fn add_link(&mut self, chosen: Option<Pid>) -> Outcome {
        let among = chosen.map_or(self.pids()?, |pid| vec![pid]);
        let ask_other = then(|app, from| {
            let (mut others, edges) = (app.pids()?, app.scenario_tab()?.edges()?);
            let own = edges.iter().map(|it| [it.ends.0, it.ends.1]).filter(|it| it.contains(&from));
            let linked = Vec::from_iter(own.flatten());
            others.retain(|pid| *pid != from && !linked.contains(pid));
            if others.is_empty() {
                return Err(say!(LinkedToAll, from));
            }
            let add = then(move |app, to| app.set_link((from, to), Some(Link::PLAIN)));
            app.ask_process(say!(LinkTo, from), others, None, add)
        });
        self.ask_process(Label::AddLink, among, None, ask_other)
    }

    fn change_link(&mut self, name: &str, Edge { ends, link }: Edge) -> Outcome {
        let value =
            |((key, text), (letter, label, hint)): ((&'static str, String), (_, Label, Label))| {
                let (title, proposal) = (format!("{name}: {label}"), text.clone());
                let set = move |app: &mut App, text: String| {
                    let mut link = link;
                    link.set(key, &text)?;
                    app.set_link(ends, Some(link))
                };
                let ask =
                    move |app: &mut App| app.ask(Prompt::new(&title, &proposal, set).hint(hint));
                Item::new(label, ask).detail(text).key(letter)
            };
        let values = Link::KEYS.into_iter().zip(link.texts()).zip(VALUES).map(value);
        let remove = Item::new(Label::RemoveLink, move |app: &mut App| app.set_link(ends, None));
        self.pick(Picker::new(name, values.chain([remove.key('r')])))
    }

    fn set_link(&mut self, ends: (Pid, Pid), link: Option<Link>) -> Outcome {
        self.scenario_tab()?.set_link(ends, link)?;
        self.pick_link(Some(ends))
    }
}
