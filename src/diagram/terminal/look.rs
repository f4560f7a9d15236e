//! The characters and colours of a terminal.

use ratatui::style::{Color, Modifier, Style};

use crate::diagram::lane::Stroke;
use crate::diagram::sign::{ENGLISH, Ink, Sign, Words};
use crate::prefs::{Colour, Prefs, Vars};

// A terminal's own colours fade on a light background or on a dark one. These can be read on both.
const RED: u8 = 196;
const GREEN: u8 = 28;
const CYAN: u8 = 31;
const YELLOW: u8 = 136;

/// By [`Ink::hue`]. None is the terminal's own colour of text.
const HUES: [Option<u8>; Ink::HUES] = [
    Some(12),
    Some(GREEN),
    Some(5),
    None,
    Some(CYAN),
    Some(YELLOW),
    Some(135),
    Some(168),
    Some(64),
    Some(30),
];

const BLACK: u8 = 16;
const WHITE: u8 = 231;

/// The colours on which black is hard to read, each with a shade of it that takes white.
const SHADES: [(u8, u8); 8] =
    [(12, 26), (4, 26), (5, 127), (1, 160), (9, 160), (RED, 160), (8, 59), (GREEN, GREEN)];

/// For a terminal with 16 colours, the one that stands in for each of the others.
#[rustfmt::skip]
const BASIC: [(u8, u8); 14] = [
    (RED, 9), (GREEN, 2), (CYAN, 6), (YELLOW, 3), (168, 13), (135, 5), (64, 10), (30, 14),
    (BLACK, 0), (WHITE, 15), (26, 4), (127, 5), (160, 1), (59, 8),
];

/// The inks that a user can set, each with its variable, default and description.
#[rustfmt::skip]
const VARIABLES: [(Ink, &str, &str, &str); 14] = [
    (Ink::Background, "col.background", "default", "Background of the diagram"),
    (Ink::Sending, "col.message.sending", "default",
        "Every message in flight, in place of its kind's colour"),
    (Ink::Arrived, "col.message.arrived", "default", "Every message that has arrived, likewise"),
    (Ink::Lost, "col.message.lost", "196", "A message that was lost"),
    (Ink::Text, "col.process.default", "default", "A lane's name, events and clocks"),
    (Ink::Running, "col.process.running", "default", "A lane while its process runs"),
    (Ink::Stopped, "col.process.stopped", "dark-grey", "A lane that is absent or has left"),
    (Ink::Crashed, "col.process.crashed", "196", "A lane while its process is crashed"),
    (Ink::Selected, "col.process.highlight", "default", "What is selected"),
    (Ink::Ahead, "col.process.line", "dark-grey", "A lane ahead of now"),
    (Ink::Axis, "col.process.secondline", "default", "The time axis"),
    (Ink::Now, "col.process.sepline", "dark-grey", "The now line"),
    (Ink::Past, "col.causal.past", "31", "The causal past of the selected event"),
    (Ink::Future, "col.causal.future", "magenta", "The causal future of the selected event"),
];

/// How a diagram looks on a terminal.
#[derive(Clone)]
pub struct Look {
    pub palette: Palette,
    /// In place of Braille dots for lines, box drawing and a few shapes.
    pub ascii: bool,
    /// False for `NO_COLOR`. Shapes say everything that colours do.
    pub colour: bool,
    /// The labels that are not taken from the log.
    pub words: Words,
}

impl Default for Look {
    fn default() -> Self {
        let palette = Palette::read(&mut Vars::reading("", &Prefs::new()));
        Self { palette, ascii: false, colour: true, words: ENGLISH }
    }
}

/// The colours of the [`VARIABLES`], in their order.
#[derive(Clone, Copy)]
pub struct Palette([Color; VARIABLES.len()]);

impl Palette {
    /// Declares the variables and reads them.
    pub fn read(vars: &mut Vars) -> Self {
        Self(VARIABLES.map(|(_, key, default, about)| {
            match vars.colour(key, default.parse().unwrap_or_default()).view().about(about) {
                Colour::Default => Color::Reset,
                Colour::Palette(index) => Color::Indexed(index),
                Colour::Rgb(red, green, blue) => Color::Rgb(red, green, blue),
            }
        }))
    }

    pub fn colour(&self, ink: Ink) -> Color {
        match ink {
            Ink::Faint => Color::Indexed(8),
            Ink::Kind(_) | Ink::Status(_) => HUES[ink.hue()].map_or(Color::Reset, Color::Indexed),
            Ink::Mended => Look::GREEN,
            Ink::Warning => Color::Indexed(YELLOW),
            _ => VARIABLES.iter().position(|it| it.0 == ink).map_or(Color::Reset, |at| self.0[at]),
        }
    }
}

impl Look {
    pub const GREEN: Color = Color::Indexed(GREEN);
    pub const CYAN: Color = Color::Indexed(CYAN);

    /// What a terminal with 16 colours gets in place of `colour`.
    pub fn basic(colour: Color) -> Color {
        let known = BASIC.iter().find(|(own, _)| colour == Color::Indexed(*own));
        known.map_or(colour, |(_, basic)| Color::Indexed(*basic))
    }

    pub fn pick(&self, braille: char, ascii: char) -> char {
        if self.ascii { ascii } else { braille }
    }

    pub fn style(&self, ink: Ink) -> Style {
        let style =
            if self.colour { Style::new().fg(self.palette.colour(ink)) } else { Style::new() };
        if ink == Ink::Selected { style.add_modifier(Modifier::BOLD) } else { style }
    }

    /// Text on a colour, in black or white whatever the terminal's theme.
    pub fn filled(&self, ink: Ink) -> Style {
        let Some(colour) = self.style(ink).fg.filter(|colour| *colour != Color::Reset) else {
            return Style::new().add_modifier(Modifier::REVERSED);
        };
        match SHADES.iter().find(|(own, _)| colour == Color::Indexed(*own)) {
            Some((_, shade)) => Style::new().fg(Color::Indexed(WHITE)).bg(Color::Indexed(*shade)),
            None => Style::new().fg(Color::Indexed(BLACK)).bg(colour),
        }
    }

    /// Blanks have the now line's colour, so that moving it sends the terminal no change of colour.
    pub(super) fn blank(&self) -> Style {
        let background = self.palette.colour(Ink::Background);
        if self.colour { self.style(Ink::Now).bg(background) } else { Style::new() }
    }

    pub fn sign(&self, sign: Sign) -> char {
        let (braille, ascii) = match sign {
            Sign::Change => ('◇', '+'),
            Sign::Send => ('●', 'o'),
            Sign::Timer => ('○', 't'),
            Sign::FromAbove => ('▼', 'v'),
            Sign::FromBelow => ('▲', '^'),
            Sign::InFlight => ('►', '>'),
            Sign::Due => ('▽', 'V'),
            Sign::Lost => ('✕', 'x'),
            Sign::Output => ('□', '='),
            Sign::Request => ('◆', '*'),
            Sign::Warning => ('?', '?'),
            Sign::Frozen => ('▒', 'z'),
            Sign::Return => ('┣', '['),
            Sign::Crash => ('┫', ']'),
            Sign::Crashed => ('╌', '.'),
            Sign::Leave => ('■', '#'),
            Sign::Cut => ('┈', '"'),
            Sign::Partition => ('░', '%'),
            Sign::Violation => ('!', '!'),
            Sign::Past => ('«', '<'),
            Sign::Future => ('»', '>'),
            Sign::Concurrent => ('~', '~'),
        };
        self.pick(braille, ascii)
    }

    pub(super) fn stroke(&self, stroke: Stroke) -> char {
        match stroke {
            Stroke::Thin => self.pick('─', '-'),
            Stroke::Solid => self.pick('━', '='),
            Stroke::Blank => ' ',
            Stroke::Dotted => self.pick('·', '.'),
            Stroke::Sign(sign) => self.sign(sign),
        }
    }
}
