//! Exporting: the format, the looks of a drawing, and a file that is nobody's work.

use std::io::{BufWriter, Write};
use std::path::Path;
use std::rc::Rc;

use strum::VariantArray;

use super::paths;
use crate::export::{Figure, Format, Part, Stamps, Subject};
use crate::files;
use crate::tui::app::{App, Item, Picker, Prompt, then};
use crate::tui::command::Command;
use crate::tui::labels::{Label, Named, Outcome, say};
use crate::tui::scenario::Pane;
use crate::tui::task::Task;
use crate::tui::work::Pace;

const FORMATS: [(Format, Label); 10] = [
    (Format::Svg, Label::FormatSvg),
    (Format::Tikz, Label::FormatTikz),
    (Format::Text, Label::FormatText),
    (Format::Flow, Label::FormatFlow),
    (Format::States, Label::FormatStates),
    (Format::Mermaid, Label::FormatMermaid),
    (Format::Shiviz, Label::FormatShiviz),
    (Format::Log, Label::FormatLog),
    (Format::Jsonl, Label::FormatJsonl),
    (Format::Dot, Label::FormatDot),
];

impl App {
    /// The formats, and below them the choices for a drawing, which leave the list open.
    pub(super) fn export(&mut self, selected: usize) -> Outcome {
        let format = |(format, about): (Format, Label)| {
            Item::new(format.name(), move |app| app.ask_where_to_export(format)).detail(about)
        };
        let size = self.figure.font_size.map_or(say!(SizeToFit), |points| format!("{points} pt"));
        let size = Item::new(Label::FontSize, Self::ask_font_size).detail(size);
        let run = &self.scenario_tab()?.run;
        let (stamps, now) = (stamps_item(run.view.stamps), run.destination());
        let is_whole = run.cursor().records == 0 && (run.goal.is_none() || now.0 == 0);
        let part = |(&part, place): (&Part, usize)| {
            let switch = move |app: &mut App| {
                app.figure.switch(part);
                app.export(place)
            };
            let name = Label::of(Named::Part(part));
            Item::new(name, switch).detail(Label::visibility(self.figure.has(part)))
        };
        let parts = Part::VARIANTS.iter().zip(FORMATS.len()..).map(part);
        let choices = parts.chain([stamps, size]).map(|item| item.under(Label::InDrawings));
        let picker = Picker::new(Command::Export, FORMATS.map(format).into_iter().chain(choices));
        let extent = if is_whole { say!(ExportsAll) } else { say!(ExportsUntil, now) };
        self.pick(picker.saying(extent).selecting(selected))
    }

    fn ask_font_size(&mut self) -> Outcome {
        let read = then(|app, text: String| {
            let size = Some(text.trim()).filter(|text| !text.is_empty());
            app.figure.font_size = size.map(Figure::parse_font_size).transpose()?;
            app.export(0)
        });
        self.ask(Prompt::new(Label::FontSize, "", read).hint(Label::FontSizeHint))
    }

    fn ask_where_to_export(&mut self, format: Format) -> Outcome {
        let work = self.work()?;
        let beside = work.path().and_then(Path::parent).unwrap_or(Path::new(""));
        let proposal = beside.join(format!("{}.{}", work.name(), format.extension()));
        let export = then(move |app, path| {
            let path = paths::with_extension(path, format.extension());
            app.check_export_path(&path, format)?;
            if !path.is_file() {
                return app.export_to(&path, format);
            }
            let question = say!(Exists, path.display());
            app.confirm_overwrite(question, Rc::new(move |app| app.export_to(&path, format)))
        });
        self.ask(paths::prompt(Command::Export, &proposal, export))
    }

    fn check_export_path(&self, path: &Path, format: Format) -> Outcome {
        let extension = files::extension(path);
        let scenarios = self.tabs.iter().filter_map(|tab| tab.scenario());
        let mut named = scenarios.flat_map(|tab| tab.document().files_on_disk());
        let is_named = named.any(|input| files::same_file(&input, path));
        if is_named || files::handwritten(path).is_some() || self.tab_of(path).is_some() {
            return Err(say!(NotAnExport, path.display()));
        }
        let is_its =
            extension == format.extension() || Format::EXTENSIONS.contains(&(&extension, format));
        if is_its || !files::names_format(&extension) {
            return Ok(());
        }
        Err(say!(WrongFormat, extension, format.extension()))
    }

    fn export_to(&mut self, path: &Path, format: Format) -> Outcome {
        let (ascii, figure) = (self.config.look.ascii, self.figure.clone());
        let tab = self.scenario_tab()?;
        let subject = match tab.panes.current {
            Pane::Lanes | Pane::Flow => Subject::Lanes,
            Pane::States => Subject::States,
            Pane::Network => Subject::Network,
        };
        let (shown, target) = (tab.shown(ascii, Figure { subject, ..figure }), path.to_owned());
        let mut task = Task::start(move |is_cancelled| {
            let written = files::write_with(&target, |file| {
                let mut out = BufWriter::new(file);
                let outcome = shown.write(format, is_cancelled, &mut out)?;
                out.flush().map(|()| outcome)
            });
            (target, written)
        })?;
        // One that waits to open a pipe has no temporary file, and might never end.
        task.must_end = !files::is_stream(path);
        self.exports.push(task);
        Ok(())
    }

    /// Tells of the exports that have ended.
    pub fn watch_exports(&mut self) -> Pace {
        for export in std::mem::take(&mut self.exports) {
            let Some((path, written)) = export.outcome() else {
                self.exports.push(export);
                continue;
            };
            let path = path.display();
            let news = match written.map(|outcome| (outcome.halt, outcome.warnings)) {
                Ok((None, warnings)) => Ok([vec![say!(Exported, path)], warnings].concat()),
                Ok((Some(halt), _)) => Err(say!(ExportedUntilHalt, path, halt)),
                Err(why) => Err(say!(NotWritten, path, why)),
            };
            self.is_leaving &= news.is_ok();
            match news {
                Ok(news) => self.tell(news.join("; ")),
                Err(why) => self.warn(why),
            }
        }
        if self.exports.is_empty() && std::mem::take(&mut self.is_leaving) {
            self.quit().unwrap_or_else(|why| self.warn(why));
        }
        if self.exports.is_empty() { Pace::Idle } else { Pace::Frames }
    }
}

/// It switches those of the screen, since an export shows what the screen does.
fn stamps_item(stamps: Stamps) -> Item {
    let switch = |app: &mut App| {
        app.scenario_tab()?.switch_stamps();
        app.export(FORMATS.len() + Part::VARIANTS.len())
    };
    Item::new(Label::PartStamps, switch).detail(match stamps {
        Stamps::Off => Label::Hidden,
        Stamps::Lamport => Label::ClockLamport,
        Stamps::Vector => Label::ClockVector,
        Stamps::Blank => Label::BoxesToFill,
    })
}
