//! The list of links, and what can be done to one.

use itertools::izip;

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
        let chosen = tab.chosen_process();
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
        let row = edges.iter().position(|it| Some(it.ends) == latest).map_or(0, |it| it + 1);
        self.pick(picker.selecting(row))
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
        self.ask_process(say!(AddLink), among, None, ask_other)
    }

    fn change_link(&mut self, name: &str, Edge { ends, link }: Edge) -> Outcome {
        let mut items = Vec::new();
        for (key, text, (letter, label, hint)) in izip!(Link::KEYS, link.texts(), VALUES) {
            let (title, proposal) = (format!("{name}: {label}"), text.clone());
            let set = then(move |app, text: String| {
                let mut link = link;
                link.set(key, &text)?;
                app.set_link(ends, Some(link))
            });
            let ask = move |app: &mut App| {
                app.ask(Prompt::new(&title, &proposal, set.clone()).hint(hint))
            };
            items.push(Item::new(label, ask).detail(text).key(letter));
        }
        items.push(Item::new(Label::RemoveLink, move |app| app.set_link(ends, None)).key('r'));
        self.pick(Picker::new(name, items))
    }

    fn set_link(&mut self, ends: (Pid, Pid), link: Option<Link>) -> Outcome {
        self.scenario_tab()?.set_link(ends, link)?;
        self.pick_link(Some(ends))
    }
}
