//! Which fields are shown, and in which order.

use std::fmt;

use itertools::Itertools;

/// Names of fields, each with whether it is shown. As text: `log, term, -answered`.
///
/// A name also stands for all that lies in that field. Fields without a mention come last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Order(pub Vec<(String, bool)>);

impl Order {
    pub fn parse(text: &str) -> Self {
        let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
        let entry = |name: &str| (name.trim_start_matches('-').to_owned(), !name.starts_with('-'));
        Self(names.map(entry).collect())
    }

    /// Whether `field` is called `name`, or lies in a field that is.
    pub fn covers(name: &str, field: &str) -> bool {
        field.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    /// The place of the closest mention of a field, and whether the field is shown.
    pub fn find(&self, field: &str) -> (usize, bool) {
        let mentions = self.0.iter().enumerate().rev();
        let mentions = mentions.filter(|(_, (name, _))| Self::covers(name, field));
        let closest = mentions.max_by_key(|(_, (name, _))| name.len());
        closest.map_or((usize::MAX, true), |(place, (_, is_shown))| (place, *is_shown))
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let sign = |is_shown: bool| if is_shown { "" } else { "-" };
        let names = self.0.iter().map(|(name, is_shown)| format!("{}{name}", sign(*is_shown)));
        write!(f, "{}", names.format(", "))
    }
}
