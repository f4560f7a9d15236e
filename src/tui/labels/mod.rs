//! Every word that the interface itself puts on screen, in the user's language.
//!
//! Log lines, exports and the names in files stay English, so that regexes and scripts travel.

mod catalogue;

use std::cell::RefCell;
use std::fmt::{self, Display};

use self::catalogue::TEXTS;
pub use self::catalogue::{Label, Named};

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

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::{Label, Named};

    #[test]
    fn signs_and_topics_are_called_as_in_exports_and_lists() {
        for sign in crate::diagram::Sign::VARIANTS {
            assert_eq!(Label::of(Named::Sign(*sign)).to_string(), sign.meaning());
        }
        for topic in crate::scenario::examples().map(|example| example.topic) {
            assert_eq!(Label::of(Named::Topic(topic)).to_string(), topic.to_string());
        }
    }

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
