//! The values that a sweep tries for a key.

use super::{Config, Evaluator, Number};
use crate::cycles::error::{Result, fail};

const MAX_VALUES: usize = 1_000_000;

/// A key and the texts that it is set to in turn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    /// The key.
    pub key: String,
    /// Its values.
    pub values: Vec<String>,
}

impl Config {
    /// The ranges that `range.*` declares. The last varies fastest.
    pub fn ranges(&self) -> Result<Vec<Range>> {
        let parse = |text: &str| {
            let [key, items] = text.split(';').collect::<Vec<_>>()[..] else {
                fail!("must be a key, one `;` and its values, such as `SIZE;100,200`");
            };
            Ok(Range { key: key.trim().into(), values: expand(items)? })
        };
        let read = |key: &String| -> Result<Range> {
            parse(self.get(key).unwrap_or_default()).map_err(|error| error.at(self.place(key)))
        };
        self.members("range")?.iter().map(read).collect()
    }
}

/// The values in a list such as `1,5,10:50|10,100:10000|*10`.
///
/// `a:b` counts from a to b, `a:b|s` adds s each time and `a:b|*s` multiplies by s. A comma
/// between square brackets does not end an item.
pub fn expand(items: &str) -> Result<Vec<String>> {
    let mut depth = 0i64;
    let ends_item = |c| {
        depth += i64::from(c == '[') - i64::from(c == ']');
        c == ',' && depth <= 0
    };
    let mut values = Vec::new();
    for item in items.split(ends_item).map(str::trim).filter(|item| !item.is_empty()) {
        match item.split_once(':') {
            Some((first, rest)) => series(first, rest, &mut values)?,
            None => values.push(item.into()),
        }
    }
    if values.is_empty() {
        fail!("`{items}` has no values");
    }
    Ok(values)
}

fn series(first: &str, rest: &str, values: &mut Vec<String>) -> Result {
    let evaluate = |text| Evaluator::default().text(text, &Config::default());
    let (last, step) = rest.split_once('|').unwrap_or((rest, "1"));
    let (operator, step) = step.trim().strip_prefix('*').map_or(('+', step), |step| ('*', step));
    let (mut value, mut last, step) = (evaluate(first)?, evaluate(last)?, evaluate(step)?);
    match (&value, &step, &last) {
        (Number::Int(_), Number::Int(_), Number::Int(_)) => {}
        (Number::Int(_), Number::Int(_), _) => last = Number::Int(last.to_int()?.into()),
        _ => value = Number::Float(value.to_float()),
    }
    let gap = |high: &Number, low: &Number| high.apply('-', low).map(|gap| gap.to_float());
    while gap(&last, &value)? >= 0.0 {
        let next = value.apply(operator, &step)?;
        if gap(&next, &value)? <= 0.0 {
            fail!("`{first}:{rest}` never reaches its end");
        }
        if values.len() == MAX_VALUES {
            fail!("`{first}:{rest}` has more values than the limit of {MAX_VALUES}");
        }
        values.push(std::mem::replace(&mut value, next).to_string());
    }
    Ok(())
}
