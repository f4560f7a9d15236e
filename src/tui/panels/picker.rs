//! A list to choose from: the start screen, help, and every question with a few answers.

use super::parts::*;
use crate::tui::app::{Item, Picker};

const MAX_WIDTH: usize = 100;
const MAX_TEXT_WIDTH: usize = 60;

enum Entry<'a> {
    Heading(&'a str),
    Item(&'a Item),
}

fn entries<'a>(items: impl Iterator<Item = &'a Item>) -> Vec<Entry<'a>> {
    let (mut entries, mut group) = (Vec::new(), "");
    for item in items {
        if std::mem::replace(&mut group, &item.group) != item.group {
            entries.push(Entry::Heading(group));
        }
        entries.push(Entry::Item(item));
    }
    entries
}

/// The text above the list, with an empty line after it.
fn preface(picker: &Picker, width: u16) -> Vec<Line<'static>> {
    let mut lines = wrap(&picker.text, width.saturating_sub(2), PLAIN);
    lines.extend((!lines.is_empty()).then(Line::default));
    lines
}

/// Where a popup goes. A search does not change its size.
pub fn place(picker: &Picker, area: Rect) -> Rect {
    let names = widest(picker.items.iter().map(|item| &item.name));
    let details = widest(picker.items.iter().map(|item| &item.detail));
    let wants = [
        names + details + 12,
        widest([&picker.title]) + 6,
        widest([&picker.text]).min(MAX_TEXT_WIDTH) + 4,
    ];
    let width = wants.into_iter().fold(30, usize::max).min(MAX_WIDTH).min(area.width.into());
    let height = preface(picker, width as u16 - 2).len() + entries(picker.overview()).len();
    areas::centred(area, width, height + 2)
}

pub fn draw(picker: &mut Picker, frame: &mut Frame, area: Rect) {
    let inside = open(pane(&picker.title), frame, area);
    let preface = preface(picker, inside.width);
    let room = inside.height.saturating_sub(picker.items.len().min(3) as u16);
    let [above, list] = areas::top(inside, preface.len().min(room.into()) as u16);
    draw_lines(preface, frame, areas::left(above, 1)[1]);

    let found = picker.found();
    let entries = entries(found.iter().map(|place| &picker.items[*place]));
    let mut items = entries.iter().enumerate().filter(|(_, entry)| matches!(entry, Entry::Item(_)));
    let selected = items.nth(picker.menu.selected).map_or(0, |(at, _)| at);
    let wanted = selected.saturating_sub(1)..selected + 1;
    let shown = picker.menu.window(wanted, entries.len(), list.height.into());

    let width = usize::from(list.width);
    let has_details = picker.items.iter().any(|item| !item.detail.is_empty());
    let names = match picker.menu.sought() {
        "" => widest(picker.overview().map(|item| &item.name)),
        _ => widest(picker.items.iter().map(|item| &item.name)),
    };
    let names = names.min(if has_details { width * 3 / 5 } else { width });
    let line = |at: usize| match entries[at] {
        Entry::Heading(group) => Line::from(span(format!(" {group}"), KEY)),
        Entry::Item(item) => {
            let mark = match (item.key, &picker.ticked) {
                (Some(key), _) => format!(" {key}  "),
                (_, Some(_)) => format!(" [{}] ", if item.is_ticked { 'x' } else { ' ' }),
                _ => "   ".to_owned(),
            };
            let text = fit(&format!("{mark}{}  {}", fit(&item.name, names), item.detail), width);
            Line::styled(text, if at == selected { SELECTED } else { PLAIN })
        }
    };
    let nothing = found.is_empty().then(|| Line::raw(format!(" {}", say!(NothingFound))));
    draw_lines(shown.map(line).chain(nothing), frame, list);
    draw_menu_edge(&picker.menu, found.len(), frame, area);
}
