//! The start screen: the lessons, a row for each other kind of example, and the user's own files.

use crate::lanes::Scenario;
use crate::scenario::{self, Document, Example, Topic};
use crate::tui::app::{App, Content, Item, Picker};
use crate::tui::environment::Options;
use crate::tui::labels::{Label, Named, Outcome};
use crate::tui::popup::Listed;
use crate::tui::scenario::ScenarioTab;

/// The name of each list of examples, and what it is good for.
const LISTS: [(Label, Label); 4] = [
    (Label::Algorithms, Label::AboutAlgorithms),
    (Label::Exercises, Label::AboutExercises),
    (Label::Homework, Label::AboutHomework),
    (Label::Experiments, Label::AboutExperiments),
];

fn list_of(topic: Topic) -> Option<Label> {
    match topic {
        Topic::Lessons | Topic::Benchmarks => None,
        Topic::Exercises => Some(Label::Exercises),
        Topic::Homework => Some(Label::Homework),
        Topic::Gossip => Some(Label::Experiments),
        _ => Some(Label::Algorithms),
    }
}

impl App {
    pub fn open_start_screen(&mut self) {
        let mut items: Vec<_> = scenario::examples().map(example_item).collect();
        items.extend(LISTS.map(|(name, about)| {
            let item = Item::new(format!("{name}…"), move |app| app.pick_example(name));
            item.detail(about).under(Label::MoreExamples).listed(Listed::InOverview)
        }));
        let own = [
            Item::new(Label::NewScenario, Self::open_blank).detail(Label::AboutNew),
            Item::new(Label::OpenFile, Self::ask_to_open).detail(Label::AboutOpen),
        ];
        items.extend(own.map(|item| item.under(Label::YourOwn)));
        for path in self.state.recent() {
            let name = path.file_name().unwrap_or_default().display().to_string();
            let folder = path.parent().unwrap_or(&path).display().to_string();
            let item = Item::new(name, move |app| app.open_path(&path));
            items.push(item.detail(folder).under(Label::Recent));
        }
        self.add_tab(Content::Start(Box::new(Picker::new(Label::Welcome, items))));
    }

    fn pick_example(&mut self, list: Label) -> Outcome {
        let examples = scenario::examples().filter(|it| list_of(it.topic) == Some(list));
        self.pick(Picker::new(list, examples.map(|it| example_item(it).listed(Listed::Always))))
    }

    fn open_blank(&mut self) -> Outcome {
        let document = Document::new(Scenario::default(), &self.library.protocols);
        self.add_tab(Content::Scenario(Box::new(ScenarioTab::new(document)?)));
        Ok(())
    }
}

fn example_item(Example { name, topic, source }: Example) -> Item {
    let title = source.title();
    let open =
        move |app: &mut App| app.open(&source, &Options { trust: app.trust, ..Options::default() });
    let listed = if topic == Topic::Lessons { Listed::Always } else { Listed::WhenFound };
    Item::new(name, open).detail(title).under(Label::of(Named::Topic(topic))).listed(listed)
}
