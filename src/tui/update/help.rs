//! Help: the commands that work here, which can be searched and run, and the diagram's marks.

use itertools::Itertools;
use strum::VariantArray;

use crate::diagram::Sign;
use crate::tui::app::{App, Item, Picker};
use crate::tui::command::{Command, Scope, TABLE};
use crate::tui::hints::MOST_USED;
use crate::tui::labels::{Label, Named, Outcome, say};
use crate::tui::popup::Listed;

impl App {
    pub(super) fn help(&mut self) -> Outcome {
        let mut items = self.command_items();
        // The other screens have few enough commands to show them all.
        if self.scope() == Scope::LANES {
            items.extend(self.mark_items());
            items.iter_mut().for_each(|item| item.listed = Listed::WhenFound);
            items.extend(self.overview_items().into_iter().map(|it| it.listed(Listed::InOverview)));
        }
        self.pick(Picker::new(Command::Help, items).saying(say!(HowToFind)))
    }

    fn overview_items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for (commands, label) in MOST_USED {
            let (keys, last) = (self.config.keymap.names(commands), commands[commands.len() - 1]);
            items.push(Item::new(keys, move |app| app.obey(last)).detail(label));
        }
        let list = |title, items: fn(&App) -> Vec<Item>| {
            let open = move |app: &mut App| app.pick(Picker::new(title, items(app)));
            Item::new("", open).detail(format!("{title}…")).under(Label::More)
        };
        items.push(list(Label::AllCommands, Self::command_items));
        items.push(list(Label::SectionMarks, Self::mark_items));
        items
    }

    fn command_items(&self) -> Vec<Item> {
        let mut items = Vec::new();
        for row in TABLE {
            if row.scope.intersects(self.scope()) && row.command != Command::Help {
                let keys = self.config.keymap.keys(row.command).iter().join(" ");
                let item = Item::new(keys, |app| app.obey(row.command)).detail(row.label);
                items.push(Item { alias: row.label.name(), ..item.under(row.section) });
            }
        }
        items
    }

    fn mark_items(&self) -> Vec<Item> {
        let item = |sign: &Sign| {
            let item = Item::inert(self.config.look.sign(*sign));
            item.detail(Label::of(Named::Sign(*sign))).under(Label::SectionMarks)
        };
        Sign::VARIANTS.iter().map(item).collect()
    }
}
