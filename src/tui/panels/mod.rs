//! The view: one file for each panel.

mod areas;
mod bars;
mod caption;
mod charts;
mod clocks;
mod dialogs;
mod events;
mod experiment;
mod flow;
mod inspector;
mod lanes;
mod log;
mod network;
mod next;
mod parts;
mod picker;
mod prefs;
mod records;
mod scenario;
mod states;

use self::parts::*;
use super::app::{App, Content, Notice, Popup};

const MIN_WIDTH: u16 = 40;
const MIN_HEIGHT: u16 = 12;

pub fn draw(app: &mut App, frame: &mut Frame) {
    let area = frame.area();
    if area.width < MIN_WIDTH || area.height < MIN_HEIGHT {
        frame.render_widget(Line::raw(say!(TooSmall, MIN_WIDTH, MIN_HEIGHT)), area);
    } else {
        let [top, rest] = areas::top(area, 1);
        let [body, bottom] = areas::foot(rest, 1);
        bars::tabs(app, frame, top);
        bars::hints(app, frame, bottom);
        match &mut app.tabs[app.current].content {
            Content::Start(picker) => picker::draw(picker, frame, body),
            Content::Scenario(tab) => scenario::draw(tab, &app.config, frame, body),
            Content::Experiment(tab) => experiment::draw(tab, &app.config, frame, body),
        }
        // A table stays in sight under the question that it asks.
        let mut popups = std::mem::take(&mut app.popups);
        for popup in &mut popups {
            draw_popup(app, popup, frame, body, bottom);
        }
        app.popups = popups;
        if let Some(Notice { text, is_error }) = &app.notice {
            draw_news(text, if *is_error { ALARM } else { STRONG }, area.height / 2, frame, area);
        }
    }
    app.environment.adapt(frame.buffer_mut());
}

fn draw_popup(app: &App, popup: &mut Popup, frame: &mut Frame, body: Rect, bottom: Rect) {
    match popup {
        Popup::Picker(picker) => picker::draw(picker, frame, picker::place(picker, body)),
        Popup::Prompt(prompt) => dialogs::prompt(prompt, frame, body),
        Popup::Filter(filter) => dialogs::filter(filter, frame, bottom),
        Popup::Text(text) => dialogs::text(text, frame, body),
        Popup::Check(check) => dialogs::check(check, frame, body),
        Popup::Prefs(table) => prefs::draw(app, table, frame, body),
        Popup::Events(table) => events::draw(app, table, frame, body),
    }
}
