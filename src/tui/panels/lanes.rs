//! The lanes, with their legend.

use super::parts::*;
use crate::diagram::{Diagram, Ink, Look, Scene, Sign, Spacing, Stamps};
use crate::tui::config::Config;
use crate::tui::scenario::{Run, ScenarioTab};
use crate::tui::work::Work;

pub fn draw(tab: &mut ScenarioTab, config: &Config, frame: &mut Frame, area: Rect) {
    let heading = heading(tab);
    let inside = open(pane(&heading), frame, area);
    let is_playing = tab.is_playing();
    tab.run.fit(tab.setup.view(), inside.width);
    // At the end there may be nothing left to see but empty lanes.
    let last = tab.run.cursor().records.checked_sub(1).filter(|_| tab.run.is_over());
    let Run { history, view, .. } = &mut tab.run;
    match view.record.or(last) {
        _ if !tab.follows => {}
        Some(record) if !is_playing => view.reveal(history, record),
        _ => view.follow(history),
    }
    let lane = view.lane.unwrap_or(history.order().node(view.first_lane));
    view.reveal_lane(history, lane, inside.height);
    let diagram = Diagram { history, view, look: &config.look };
    if let Some(scene) = diagram.draw(inside, frame.buffer_mut()) {
        let rest = draw_key(key(&scene, &config.look), &heading, frame, area);
        draw_legend([diagram.legend(&scene), rest].concat(), frame, area);
    }
}

/// What the marks in the picture mean, but for those that explain themselves.
fn key(scene: &Scene, look: &Look) -> Legend {
    let entry = |sign: Sign| {
        let word = match sign {
            Sign::Due => Label::KeyDue,
            Sign::Request => Label::KeyRequest,
            Sign::Change => Label::KeyChange,
            Sign::Return => Label::KeyReturn,
            Sign::Output
            | Sign::Timer
            | Sign::InFlight
            | Sign::Lost
            | Sign::Cut
            | Sign::Warning
            | Sign::Leave => Label::of(Named::Sign(sign)),
            _ => return None,
        };
        Some(span(format!("{} {word}", look.sign(sign)), look.style(sign.ink())))
    };
    let due = scene.ahead().next().map(|_| Sign::Due);
    let signs = crate::sort::sorted(Scene::signs(std::slice::from_ref(scene)).chain(due), |it| *it);
    let cut = scene.cuts.first().map(|_| span(Label::KeyCutLine, look.style(Ink::Warning)));
    signs.into_iter().filter_map(entry).chain(cut).collect()
}

/// Names each mode that is on, so that nobody wonders why the picture looks as it does.
fn heading(tab: &ScenarioTab) -> String {
    let view = &tab.run.view;
    dotted(&[
        Some(say!(Lanes)),
        tab.run.goal.as_ref().map(|_| say!(CatchingUp)),
        (view.spacing == Spacing::Order).then(|| say!(ModeOrder)),
        (view.stamps == Stamps::Lamport).then(|| say!(ClockLamport)),
        (view.stamps == Stamps::Vector).then(|| say!(ClockVector)),
        (view.stamps == Stamps::Blank).then(|| say!(ModeBlank)),
        view.causality.then(|| say!(HintCausality)),
        (!tab.follows).then(|| say!(ModeStill)),
        hidden_kinds(view),
    ])
}
