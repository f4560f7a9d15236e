//! What a scenario's captions, views and drawn events mean for an export.

use strum::VariantArray;

use crate::history::view_chosen_by;
use crate::lanes::{Action, Event, Setup, Time, When};
use crate::prefs::ViewSettings;

/// Where a picture up to `time` ends. A caption tells of all in its millisecond, so it brings that.
pub fn end_at(setup: &Setup, time: Time) -> Time {
    let is_told = |event: &Event| event.action.is_narration() && event.at == When::Global(time.0);
    time + i64::from(setup.scenario().events.iter().any(is_told))
}

/// What `sim.view.show` says at the end of a picture up to `time`.
pub fn view_at(setup: &Setup, time: Time) -> &str {
    let changes = setup.scenario().events.iter().filter_map(|event| match event.at {
        When::Global(at) if at <= time.0 && !is_late(setup, at) => {
            Some((at, view_chosen_by(&event.action)?))
        }
        _ => None,
    });
    changes.max_by_key(|(at, _)| *at).map_or(&setup.view().show, |(_, show)| show)
}

/// The last `T` that the words of `show` name, or else the default.
pub fn chosen<T: Copy + Default + Into<&'static str> + VariantArray>(show: &str) -> T {
    let named = |word| T::VARIANTS.iter().copied().find(|&it| it.into() == word);
    ViewSettings::words(show).rev().find_map(named).unwrap_or_default()
}

/// Tells of the events that are meant to be seen, and never will be.
pub fn warnings(setup: &Setup) -> impl Iterator<Item = String> {
    let idle = setup.scenario().events.iter().find_map(|event| match &event.action {
        Action::Set(key, _) if key.starts_with("sim.view.") && !event.action.is_narration() => {
            Some(format!("an event sets `{key}`, but views follow only `sim.view.show`"))
        }
        _ => None,
    });
    too_late(setup).into_iter().chain(idle)
}

fn too_late(setup: &Setup) -> Option<String> {
    let ends = setup.scenario().events.iter();
    let ends = ends.filter_map(|event| Some((event.shown_until()?, &event.action)));
    let (time, action) = ends.filter(|(time, _)| is_late(setup, *time)).max_by_key(|it| it.0)?;
    let what = match action {
        Action::Send { .. } => "a message arrives",
        Action::Mark(_) => "a mark comes",
        _ => "a caption or view comes",
    };
    let (time, seconds) = (Time(time), setup.settings().seconds);
    Some(format!("{what} at {time}, but the run ends at {seconds}s (`sim.seconds`)"))
}

fn is_late(setup: &Setup, time: i64) -> bool {
    time >= setup.settings().end_of_events().0
}
