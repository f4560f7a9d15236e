//! What is known about a variable, and the checks that follow from it.

use std::mem::discriminant;
use std::ops::Bound::{self, Excluded, Included};
use std::ops::RangeBounds;

use super::Value;

/// The unit of a variable whose numbers must be PIDs of the scenario.
pub const PID_UNIT: &str = "PID";

/// What a variable belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The whole simulation.
    Simulation,
    /// Each process: its own value wins over the simulation's.
    Process,
    /// How a run is shown. It never changes a result.
    View,
}

/// A declared variable.
#[derive(Clone, Debug, PartialEq)]
pub struct Var {
    /// The whole key, such as `two-phase-commit.timeout`.
    pub key: String,
    /// The value where nobody has set one. It also gives the type.
    pub default: Value,
    /// The lower and upper limit of a number, or of each number in a list.
    pub range: (Bound<f64>, Bound<f64>),
    /// `ms`, `%` and the like, or nothing.
    pub unit: String,
    /// One line for the prefs table.
    pub description: String,
    /// What it belongs to.
    pub level: Level,
    /// Whether it shapes the whole run, so that no event may change it.
    pub fixed: bool,
}

impl Var {
    /// Converts `value` to this variable's type and checks its range.
    ///
    /// The error reads on from the key: "must be 0 to 100, not 120".
    pub fn accept(&self, value: Value) -> Result<Value, String> {
        let value = match (&self.default, value) {
            (Value::Float(_), Value::Int(number)) => Value::Float(number as f64),
            (Value::Int(_), Value::Float(number)) if (number as i64) as f64 == number => {
                Value::Int(number as i64)
            }
            (Value::Colour(_), value @ (Value::Text(_) | Value::Int(_))) => {
                Value::Colour(value.to_string().parse().map_err(|why| format!("is wrong: {why}"))?)
            }
            (_, value) => value,
        };
        let numbers = value.numbers();
        if discriminant(&value) != discriminant(&self.default)
            || !numbers.iter().all(|number| number.is_finite())
        {
            let given = match value {
                Value::Text(text) => format!("{text:?}{}", crate::text::slip(&text)),
                other => other.to_string(),
            };
            return Err(format!("must be {}, not {given}", self.default.type_name()));
        }
        if !numbers.iter().all(|number| self.range.contains(number)) {
            return Err(format!("must be {}, not {value}", self.range_text()));
        }
        Ok(value)
    }

    /// Reads a value as typed after `--set` or into the prefs table, and [accepts](Self::accept) it.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let bare = text.trim();
        let number = bare.strip_suffix(self.unit.as_str()).unwrap_or(bare).trim_end();
        let typed = match self.default {
            Value::Bool(_) => bare.to_lowercase().parse().ok().map(Value::Bool),
            Value::Int(_) | Value::Float(_) => {
                number.parse().map(Value::Int).or_else(|_| number.parse().map(Value::Float)).ok()
            }
            Value::List(_) => parse_list(bare).map(Value::List),
            Value::Text(_) | Value::Colour(_) => None,
        };
        self.accept(typed.unwrap_or_else(|| Value::Text(text.into())))
    }

    /// The range in words, such as "0 to 100" or "at least 1". Empty if there is none.
    pub fn range_text(&self) -> String {
        match self.range {
            (Included(low), Included(high)) => format!("{low} to {high}"),
            (Excluded(low), Included(high)) => format!("above {low}, at most {high}"),
            (Included(low), _) => format!("at least {low}"),
            (Excluded(low), _) => format!("above {low}"),
            (_, Included(high)) => format!("at most {high}"),
            _ => String::new(),
        }
    }
}

fn parse_list(text: &str) -> Option<Vec<i64>> {
    let items = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    items.split([',', ' ']).filter(|item| !item.is_empty()).map(|item| item.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use crate::prefs::{Colour, Level, Prefs, Value, Var, Vars};

    fn var<T>(declare: impl FnOnce(&mut Vars) -> T) -> Var {
        Vars::declared("", Level::Process, &Prefs::new(), declare).remove(0)
    }

    #[test]
    fn values_are_read_as_people_type_them() {
        let loss = var(|vars| vars.percent("loss", 0.0).about(""));
        assert_eq!(loss.parse(" 30 % "), Ok(Value::Float(30.0)));
        let pids = var(|vars| vars.list("pids", &[]).about(""));
        for text in ["[1, 3]", "1,3", "1 3", "[1,3,]"] {
            assert_eq!(pids.parse(text), Ok(Value::List(vec![1, 3])));
        }
        let count = var(|vars| vars.int("count", 1).about(""));
        assert_eq!(count.parse("1e3"), Ok(Value::Int(1000)));
        let colour = var(|vars| vars.colour("line", Colour::Default).about(""));
        assert_eq!(colour.parse("Dark Gray"), Ok(Value::Colour(Colour::Palette(8))));
        assert_eq!(colour.parse("#ff8000").unwrap().to_string(), "#ff8000");
    }

    #[test]
    fn a_refusal_gives_the_reason() {
        let drift = var(|vars| vars.float("drift", 0.0).above(-1).about(""));
        assert_eq!(drift.parse("-1").unwrap_err(), "must be above -1, not -1");
        assert_eq!(drift.parse("NaN").unwrap_err(), "must be a number, not NaN");
        assert!(
            drift.parse("0,5").unwrap_err().contains("not \"0,5\"; a number has no decimal comma")
        );
        let count = var(|vars| vars.int("count", 1).min(1).max(9).about(""));
        assert_eq!(count.parse("2.5").unwrap_err(), "must be a whole number, not 2.5");
        assert_eq!(count.parse("10").unwrap_err(), "must be 1 to 9, not 10");
    }
}
