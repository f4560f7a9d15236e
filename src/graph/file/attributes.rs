//! From an edge's columns, dict or DOT attributes to its link. No number is passed over in silence
//! that may be meant for the link.

use std::borrow::Cow;

use itertools::Itertools;

use super::draft::{Flaw, excerpt};
use crate::graph::link::Link;

/// Every edge is checked against all keys, which a small file could make take hours.
pub(super) const MAX_KEYS: usize = 256;
/// What stands for `weight` where that is missing: as a key, or as its first word.
const WEIGHTS: [&str; 7] = ["weight", "cost", "distance", "dist", "length", "metric", "w"];
/// Drawings give a weight as the label, which is all that Graphviz shows.
const LABELS: [&str; 2] = ["label", "xlabel"];
/// Numbers that tell edges apart. The first column of pandas has no name.
const IDS: [&str; 5] = ["", "id", "index", "key", "edge"];
/// The keys of Graphviz that may hold a number, and only shape the drawing.
const DRAWING: &str = "arrowsize color comment constraint decorate fillcolor fontcolor fontsize \
    head_lp headclip headport labelangle labeldistance labelfloat labelfontsize layer len lhead lp \
    ltail minlen penwidth pos radius samehead sametail showboxes tail_lp tailclip tailport tooltip xlp";

#[derive(Clone)]
pub(super) struct Attribute<'a> {
    /// In lower case.
    pub key: Cow<'a, str>,
    pub value: Cow<'a, str>,
    pub line: usize,
}

impl<'a> Attribute<'a> {
    pub fn new(key: impl Into<Cow<'a, str>>, value: impl Into<Cow<'a, str>>, line: usize) -> Self {
        let key = key.into();
        let key = if key.contains(char::is_uppercase) { key.to_lowercase().into() } else { key };
        Self { key, value: value.into(), line }
    }

    fn refuse(&self, why: &str) -> Flaw {
        Flaw::at(self.line, format!("`{}` is `{}`{why}", excerpt(&self.key), excerpt(&self.value)))
    }

    fn is_number(&self) -> bool {
        self.value.trim().replace(',', ".").parse::<f64>().is_ok()
    }
}

/// Whether a column of this name is about the edge, and so is none of its ends.
pub(super) fn is_about_edge(key: &str) -> bool {
    is_weight(key) || Link::KEYS.contains(&key) || IDS.contains(&key)
}

fn is_weight(key: &str) -> bool {
    key.split([' ', '_', '(', '[']).next().is_some_and(|word| WEIGHTS.contains(&word))
}

/// Reads the links of one file.
#[derive(Default)]
pub(super) struct Links {
    /// What follows the number in its labels, such as `km`.
    unit: Option<String>,
}

impl Links {
    /// No two of the `attributes` have the same key.
    pub fn read<'a>(
        &mut self,
        attributes: impl Iterator<Item = &'a Attribute<'a>> + Clone,
    ) -> Result<Link, Flaw> {
        let given = attributes.clone().filter(|it| !it.value.trim().is_empty());
        let mut link = Link::PLAIN;
        let mut set = |key: &str, text: &str, line: usize| {
            link.set(key, text).map_err(|why| Flaw::at(line, why))
        };
        for it in given.clone() {
            let is_near = ["delay", "latency", "loss"].iter().any(|word| it.key.contains(word));
            if is_near && !Link::KEYS.contains(&&*it.key) && it.is_number() {
                return Err(it.refuse("; call it `delay`, in milliseconds, or `loss`, in percent"));
            }
            set(&it.key, &it.value, it.line)?;
        }
        if given.clone().any(|it| it.key == "weight") {
            return Ok(link);
        }

        let weight =
            given.clone().filter(|it| is_weight(&it.key)).at_most_one().map_err(|all| {
                let all = all.collect_vec();
                let keys = all.iter().map(|it| excerpt(&it.key)).join("` or `");
                Flaw::at(
                    all[0].line,
                    format!("the weight may be `{keys}`; call one of them `weight`"),
                )
            })?;
        let has_digit = |it: &Attribute| it.value.contains(|c: char| c.is_ascii_digit());
        let is_unknown = |it: &Attribute| {
            !is_about_edge(&it.key) && !DRAWING.split(' ').any(|key| key == it.key)
        };
        if let Some(it) = weight {
            set("weight", &it.value, it.line)?;
        } else if let Some(it) =
            given.clone().find(|it| LABELS.contains(&&*it.key) && has_digit(it))
        {
            set("weight", self.number_in(it)?, it.line)?;
        } else if !attributes.clone().any(|it| is_weight(&it.key))
            && let Some(it) = given.clone().find(|it| is_unknown(it) && it.is_number())
        {
            return Err(it.refuse(", and there is no weight; call it `weight`, or add one"));
        }
        Ok(link)
    }

    /// The 7 of `7 km`.
    fn number_in<'a>(&mut self, label: &'a Attribute) -> Result<&'a str, Flaw> {
        let text = label.value.trim();
        let number = text.trim_end_matches(char::is_alphabetic);
        let (number, unit) = (number.trim_end(), &text[number.len()..]);
        if number.parse::<f64>().is_err() {
            return Err(label.refuse(", which is no weight; give the edge a `weight`"));
        }
        if !unit.is_empty() {
            let first = self.unit.get_or_insert_with(|| unit.to_owned());
            if first != unit {
                let why = format!(", but others are in `{}`; use one unit", excerpt(first));
                return Err(label.refuse(&why));
            }
        }
        Ok(number)
    }
}
