//! Hiding and reordering the fields of the table of states.

use crate::diagram::Order;
use crate::tui::app::{App, Item, Picker, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Outcome, say};
use crate::tui::scenario::Pane;
use crate::tui::undo::Way;

impl App {
    /// Each choice hides, shows or moves a field, and the list stays open.
    pub(super) fn pick_fields(&mut self, selected: usize) -> Outcome {
        let commands = [Command::Accept, Command::MoveUp, Command::MoveDown, Command::ShowStates];
        let [switch, up, down, view] = commands.map(|command| self.key(command));
        let tab = self.scenario_tab()?;
        if !tab.panes.shown().contains(&Pane::States) {
            return Err(say!(FieldsOfStates, view));
        }
        let order = tab.table.order.clone();
        let item = |(place, (name, is_shown)): (usize, &(String, bool))| {
            let mut switched = order.clone();
            switched.0[place].1 ^= true;
            let item = Item::new(name, move |app: &mut App| app.arrange(switched.clone(), place));
            item.detail(Label::visibility(*is_shown))
        };
        let mut picker = Picker::new(Command::Fields, order.0.iter().enumerate().map(item))
            .saying(say!(FieldKeys, switch, up, down))
            .selecting(selected);
        picker.moved = Some(then(move |app, (place, way): (usize, Way)| {
            let (mut moved, to) = (order.clone(), way.around(Some(place), order.0.len()));
            let field = moved.0.remove(place);
            moved.0.insert(to, field);
            app.arrange(moved, to)
        }));
        self.pick(picker).map_err(|_| say!(NoFieldsYet))
    }

    fn arrange(&mut self, order: Order, selected: usize) -> Outcome {
        self.scenario_tab()?.arrange_fields(order)?;
        self.pick_fields(selected)
    }
}
