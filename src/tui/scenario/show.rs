//! How a scenario asks to be shown: the variable `sim.view.show`.

use super::panes::{Pane, Panes};
use super::run::{Run, Zoom};
use crate::diagram::{Spacing, Stamps, View};
use crate::export::narration::chosen;
use crate::prefs::ViewSettings;

#[derive(Default)]
pub struct Show {
    /// In the order in which they are chosen.
    panes: Vec<Pane>,
    is_alone: bool,
    stamps: Stamps,
    spacing: Spacing,
}

impl Show {
    /// The words that ask for what is on screen.
    pub fn describe(view: &View, panes: &Panes) -> String {
        let words = [
            Some(panes.current.into()),
            panes.is_alone.then_some("alone"),
            (view.stamps != Stamps::Off).then(|| view.stamps.into()),
            (view.spacing == Spacing::Order).then(|| view.spacing.into()),
        ];
        words.into_iter().flatten().collect::<Vec<&str>>().join(", ")
    }

    fn parse(text: &str) -> Self {
        Self {
            panes: ViewSettings::words(text).flat_map(str::parse).collect(),
            is_alone: ViewSettings::words(text).any(|word| word == "alone"),
            stamps: chosen(text),
            spacing: chosen(text),
        }
    }

    /// Does what the scenario asks for at the cursor. Only what it changes overrules the user.
    pub fn follow(&mut self, run: &mut Run, panes: &mut Panes) {
        let (history, view) = (&run.history, &mut run.view);
        let mut asked = Self::parse(history.view_at(view.cursor));
        if asked.panes.is_empty() && history.setup().settings().manual {
            asked.panes = vec![Pane::Lanes, Pane::Flow];
        }
        let old = std::mem::replace(self, asked);
        if self.panes != old.panes {
            panes.show(&self.panes);
        }
        if self.is_alone != old.is_alone {
            panes.is_alone = self.is_alone;
        }
        if (&self.panes, self.is_alone) != (&old.panes, old.is_alone) {
            panes.is_pair = self.panes.len() > 1 && self.is_alone;
        }
        if self.stamps != old.stamps {
            view.stamps = self.stamps;
        }
        if self.spacing != old.spacing {
            view.set_spacing(history, self.spacing);
            run.zoom = Zoom::Unfitted;
        }
    }
}
