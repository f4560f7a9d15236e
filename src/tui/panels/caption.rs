//! The caption that stands at the cursor.

use ratatui::widgets::Padding;

use super::parts::*;
use crate::tui::command::Command;
use crate::tui::config::Config;
use crate::tui::scenario::ScenarioTab;

/// Draws it at the foot of `area`, and returns the room that is left above.
///
/// It takes the height of the scenario's longest, so that the view keeps its size.
pub fn draw(tab: &ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) -> Rect {
    let lines = |text| wrap(text, area.width - 4, STRONG);
    let Some(height) = tab.captions().map(|text| lines(text).len()).max() else { return area };
    let height = (height.max(1) + 2).min(usize::from(area.height / 2)) as u16;
    let [above, own] = areas::foot(area, height);
    let (history, cursor) = (&tab.run.history, tab.run.cursor());
    let (title, nth) = (&tab.scenario().title, history.captions_before(cursor));
    let place = format!("{nth}/{}", tab.captions().count().max(nth));
    let heading = if title.is_empty() { place } else { format!("{place} · {title}") };
    let inside = open(pane(heading).padding(Padding::horizontal(1)), frame, own);
    let invitation = say!(PressForCaption, config.keymap.name(Command::NextCaption));
    let shown = match history.caption_at(cursor) {
        Some(text) => lines(text),
        None if nth == 0 => wrap(&invitation, inside.width, PLAIN),
        None => Vec::new(),
    };
    draw_scrolled(shown, &mut 0, frame, inside);
    above
}
