//! What the user's terminal can show, and where the user's files are.

use std::path::PathBuf;

use directories::ProjectDirs;
use ratatui::buffer::Buffer;
use ratatui::style::Color;

use super::labels::Language;
use crate::diagram::Look;
use crate::lanes::Time;

/// What to open.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Paths, or names of bundled examples. With none, the start screen opens.
    pub files: Vec<String>,
    /// Replaces each file's seed.
    pub seed: Option<u64>,
    /// `KEY=VALUE` or `PID:KEY=VALUE`, applied to each file.
    pub set: Vec<String>,
    /// Lets programs run, and configs read files outside their own folder and the current one.
    pub trust: bool,
    /// Draws with ASCII only, whatever the terminal can show.
    pub ascii: bool,
    /// Opens scenarios with the cursor just after this millisecond.
    pub at: Option<Time>,
}

/// All that the interface takes from outside, besides keys and time.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    /// Draw with ASCII only.
    pub ascii: bool,
    /// Even letters must be ASCII.
    pub ascii_text: bool,
    pub monochrome: bool,
    /// It knows only 16 colours.
    pub has_few_colours: bool,
    pub language: Language,
    pub config_file: Option<PathBuf>,
    /// Holds the recent files and the recovery files.
    pub state_folder: Option<PathBuf>,
}

impl Environment {
    pub fn detect(force_ascii: bool) -> Self {
        let folders = ProjectDirs::from("", "", "lanesim");
        Self {
            config_file: folders.as_ref().map(|folders| folders.config_dir().join("config.ron")),
            state_folder: crate::files::state_folder(),
            ..Self::from_variables(force_ascii, |name| std::env::var(name).ok())
        }
    }

    fn from_variables(force_ascii: bool, variable: impl Fn(&str) -> Option<String>) -> Self {
        let first = |names: &[&str]| {
            let mut values = names.iter().filter_map(|name| variable(name));
            values.find(|value| !value.is_empty()).unwrap_or_default().to_lowercase()
        };
        let term = first(&["TERM"]);
        let is_ancient = term.starts_with("vt") && !term.starts_with("vte") || term == "dumb";
        let is_utf8 = first(&["LC_ALL", "LC_CTYPE", "LANG"]).replace('-', "").contains("utf8");
        let is_german = first(&["LC_ALL", "LC_MESSAGES", "LANG"]).starts_with("de");
        Self {
            ascii: force_ascii || !is_utf8 || is_ancient || term.starts_with("linux"),
            ascii_text: !is_utf8 || is_ancient,
            monochrome: is_ancient || !first(&["NO_COLOR"]).is_empty(),
            has_few_colours: !["256", "direct"].iter().any(|word| term.contains(word))
                && first(&["COLORTERM"]).is_empty(),
            language: if is_german { Language::German } else { Language::English },
            ..Self::default()
        }
    }

    /// Takes out of a frame what the terminal cannot show, so that no panel has to know.
    pub fn adapt(&self, frame: &mut Buffer) {
        for cell in &mut frame.content {
            if self.monochrome {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            } else if self.has_few_colours {
                (cell.fg, cell.bg) = (Look::basic(cell.fg), Look::basic(cell.bg));
            }
            if self.ascii && !cell.symbol().is_ascii() {
                let symbol = cell.symbol().chars().next().unwrap_or_default();
                if let Some(plain) = plain_sign(symbol) {
                    cell.set_char(plain);
                } else if self.ascii_text {
                    let mut pairs = "äöüÄÖÜß".chars().zip("aouAOUs".chars());
                    cell.set_char(pairs.find(|pair| pair.0 == symbol).map_or('?', |pair| pair.1));
                }
            }
        }
    }
}

fn plain_sign(sign: char) -> Option<char> {
    Some(match sign {
        '─' => '-',
        '│' | '‖' => '|',
        '←' | '‹' => '<',
        '→' | '▶' | '›' => '>',
        '↑' | '▲' => '^',
        '↓' | '▼' => 'v',
        '•' => '*',
        '…' => '~',
        '·' | '▁'..='▄' => '.',
        '▅'..='█' | '■' => '#',
        '\u{2500}'..='\u{257f}' => '+',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(variables: &str) -> Environment {
        Environment::from_variables(false, |name| {
            let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
            pairs.find(|(known, _)| *known == name).map(|(_, value)| value.to_owned())
        })
    }

    #[test]
    fn the_locale_and_terminal_choose_glyphs_colour_and_language() {
        assert!(!detect("TERM=xterm LANG=en_GB.UTF-8").ascii);
        assert!(!detect("TERM=xterm LC_ALL= LC_CTYPE=C.utf8 LANG=C").ascii);
        assert!(detect("TERM=xterm LC_ALL=C LANG=en_GB.UTF-8").ascii_text);
        let console = detect("TERM=linux LANG=de_AT.UTF-8");
        assert!(console.ascii && !console.ascii_text && !console.monochrome);
        assert_eq!(console.language, Language::German);
        assert!(detect("TERM=vt100").monochrome && detect("NO_COLOR=1").monochrome);
        assert!(!detect("NO_COLOR=").monochrome);
        assert!(console.has_few_colours && !detect("TERM=tmux-256color").has_few_colours);
    }
}
