//! Every word that the interface itself puts on screen, in the user's language.
//!
//! Log lines, exports and the names in files stay English, so that regexes and scripts travel.

mod catalogue;

use std::cell::RefCell;
use std::fmt::{self, Display};

pub use self::catalogue::Label;
use self::catalogue::{LABELS, TEXTS};
use crate::diagram::{Sign, Word};
use crate::scenario::Topic;

thread_local!(static IN_USE: RefCell<Catalogue> = RefCell::default());

/// `Err` holds what to tell the user.
pub type Outcome<T = ()> = Result<T, String>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    German,
}

/// A language, with the labels that the user has reworded.
#[derive(Default)]
pub struct Catalogue {
    pub language: Language,
    reworded: Vec<(Phrase, String)>,
}

impl Catalogue {
    pub fn new(language: Language) -> Self {
        Self { language, ..Self::default() }
    }

    pub fn reword(&mut self, label: Phrase, text: &str) {
        self.reworded.push((label, crate::text::printable(text).into_owned()));
    }

    /// Makes this the catalogue that labels are displayed from.
    pub fn install(self) {
        IN_USE.set(self);
    }
}

/// A label of the catalogue or of a command: its name and its texts, with tabs between.
#[derive(Clone, Copy, PartialEq)]
pub struct Phrase(pub &'static str);

impl Phrase {
    pub fn of_catalogue() -> impl Iterator<Item = Self> {
        TEXTS.iter().copied().map(Self)
    }

    fn column(self, nth: usize) -> &'static str {
        self.0.split('\t').nth(nth).unwrap_or_default()
    }

    /// Its name in the config: `HintPlay` is `hint-play`.
    pub fn name(self) -> String {
        let mut name = String::new();
        for letter in self.column(0).chars() {
            name.extend((letter.is_uppercase() && !name.is_empty()).then_some('-'));
            name.push(letter.to_ascii_lowercase());
        }
        name
    }
}

impl Label {
    pub fn visibility(is_shown: bool) -> Self {
        if is_shown { Self::Shown } else { Self::Hidden }
    }

    /// Its text, with each `{}` replaced by the next of `values`.
    pub fn with(self, values: &[&dyn Display]) -> String {
        let (mut text, mut values) = (String::new(), values.iter());
        for (nth, piece) in self.to_string().split("{}").enumerate() {
            if nth > 0 {
                text.extend(values.next().map(ToString::to_string));
            }
            text += piece;
        }
        text
    }
}

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Phrase(TEXTS[*self as usize]).fmt(f)
    }
}

impl Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        IN_USE.with_borrow(|Catalogue { language, reworded }| {
            let own = reworded.iter().find(|(label, _)| label == self);
            f.write_str(own.map_or(self.column(1 + *language as usize), |(_, text)| text))
        })
    }
}

/// The text of a label, with values in its gaps.
macro_rules! say {
    ($label:ident $(, $value:expr)*) => {
        $crate::tui::labels::Label::$label.with(&[$(&$value),*])
    };
}
pub(crate) use say;

pub fn diagram_word(word: Word) -> String {
    match word {
        Word::Crashed => say!(LifeCrashed),
        Word::Frozen => say!(LifeFrozen),
        Word::Absent => say!(LifeAbsent),
        Word::Left => say!(LifeLeft),
        Word::Not => say!(Not),
        Word::Since => say!(Since),
        Word::Until => say!(Until),
        Word::Arrival => say!(Arrival),
        Word::Waits => say!(Waits),
        Word::Clock => say!(AxisClock),
        Word::Round => say!(AxisRound),
        Word::Partition => say!(MarkPartition),
        Word::Past => say!(Past),
        Word::Future => say!(Future),
        Word::Concurrent => say!(Concurrent),
        Word::Drawn => say!(Drawn),
        Word::Forgotten => say!(Forgotten),
    }
}

impl From<Sign> for Label {
    fn from(sign: Sign) -> Self {
        match sign {
            Sign::Change => Self::MarkChange,
            Sign::Send => Self::MarkSend,
            Sign::Timer => Self::MarkTimer,
            Sign::FromAbove => Self::MarkFromAbove,
            Sign::FromBelow => Self::MarkFromBelow,
            Sign::InFlight => Self::MarkInFlight,
            Sign::Due => Self::MarkDue,
            Sign::Lost => Self::MarkLost,
            Sign::Output => Self::MarkOutput,
            Sign::Request => Self::MarkRequest,
            Sign::Warning => Self::MarkWarning,
            Sign::Frozen => Self::LifeFrozen,
            Sign::Return => Self::MarkReturn,
            Sign::Crash => Self::MarkCrash,
            Sign::Crashed => Self::LifeCrashed,
            Sign::Leave => Self::MarkLeave,
            Sign::Cut => Self::MarkCut,
            Sign::Partition => Self::MarkPartition,
            Sign::Violation => Self::MarkViolation,
            Sign::Past => Self::MarkPast,
            Sign::Future => Self::MarkFuture,
            Sign::Concurrent => Self::Concurrent,
        }
    }
}

impl From<Topic> for Label {
    fn from(topic: Topic) -> Self {
        let name = format!("Topic{topic:?}\t");
        LABELS[TEXTS.iter().position(|it| it.starts_with(&name)).expect("each topic has a label")]
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_languages_have_the_same_gaps() {
        for label in crate::tui::config::labels() {
            let [english, german] = [1, 2].map(|nth| label.column(nth).matches("{}").count());
            assert_eq!(english, german, "{label}");
        }
    }

    #[test]
    fn a_value_is_never_taken_for_a_gap() {
        assert_eq!(say!(CountOf, "{}", 2), "{} of 2");
    }
}
