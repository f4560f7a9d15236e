//! One key of a config: its declaration and its value.

use std::num::Wrapping;
use std::ops::Bound;

use super::build::Builder;
use super::config::Number;
use super::error::{Error, Result, fail};
use crate::prefs::{Level, Value, Var};

/// A key as the prefs table, `list` and the docs show it.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The key, type, range, unit and description. A flag's type is boolean.
    pub var: Var,
    /// The default in words: `20`, `-max`, `off`, `none` or `required`.
    pub default: String,
    /// What the config says, such as `SIZE/2`, if it has the key.
    pub text: Option<String>,
    /// The value in effect, if there is one.
    pub value: Option<Value>,
}

/// A type that parameters can have.
pub trait Parameter: Default + Clone {
    /// The value of a key that is in the config, or `None` if it counts as missing.
    fn read(text: &str, number: impl FnOnce() -> Result<Number>) -> Result<Option<Self>>;

    fn value(self) -> Value;
}

macro_rules! numeric_parameters {
    ($($plain:ty: $from:expr, $into:expr;)*) => {$(
        impl Parameter for $plain {
            fn read(text: &str, number: impl FnOnce() -> Result<Number>) -> Result<Option<Self>> {
                if text.is_empty() { Ok(None) } else { $from(&number()?).map(Some) }
            }

            fn value(self) -> Value {
                $into(self)
            }
        }
    )*};
}

numeric_parameters! {
    i64: Number::to_int, Value::Int;
    usize: Number::to_count, |count| Value::Int(count as i64);
    Wrapping<i64>: |number| Ok(Number::to_seed(number)), |seed: Self| Value::Int(seed.0);
    f64: |number| Ok(Number::to_float(number)), Value::Float;
}

impl Parameter for String {
    fn read(text: &str, _: impl FnOnce() -> Result<Number>) -> Result<Option<Self>> {
        Ok(Some(text.into()))
    }

    fn value(self) -> Value {
        Value::Text(self)
    }
}

/// Whether `text` is how somebody would try to turn a flag off.
pub(super) fn means_off(text: &str) -> bool {
    ["false", "0", "no", "off"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl Parameter for bool {
    fn read(text: &str, _: impl FnOnce() -> Result<Number>) -> Result<Option<Self>> {
        if means_off(text) {
            fail!("a flag is on whenever its key exists, even with `{text}`; leave the key out");
        }
        Ok(Some(true))
    }

    fn value(self) -> Value {
        Value::Bool(self)
    }
}

/// A parameter that is being declared. It is required unless it is given a default.
#[must_use = "finish the declaration with `about` or `optional`"]
pub struct Declaration<'a, T> {
    builder: &'a mut Builder,
    var: Var,
    default: Option<T>,
    shown: Option<String>,
}

impl<'a, T: Parameter> Declaration<'a, T> {
    pub(super) fn new(key: String, builder: &'a mut Builder) -> Self {
        Self { builder, var: variable(key, T::default().value()), default: None, shown: None }
    }

    /// The value where the config has none.
    pub fn or(mut self, default: T) -> Self {
        self.var.default = default.clone().value();
        Self { default: Some(default), ..self }
    }

    /// How to word a default that is computed or stands for something, such as `unlimited`.
    pub fn shown(self, default: &str) -> Self {
        Self { shown: Some(default.into()), ..self }
    }

    /// The lowest value allowed.
    pub fn min(mut self, limit: impl Into<f64>) -> Self {
        self.var.range.0 = Bound::Included(limit.into());
        self
    }

    /// The highest value allowed.
    pub fn max(mut self, limit: impl Into<f64>) -> Self {
        self.var.range.1 = Bound::Included(limit.into());
        self
    }

    /// The unit to show beside the value.
    pub fn unit(mut self, unit: &str) -> Self {
        self.var.unit = unit.into();
        self
    }

    /// Describes the parameter in a line, and returns its value.
    pub fn about(self, description: &str) -> T {
        self.finish(description, true).unwrap_or_default()
    }

    /// Describes a parameter that may be left out, and returns its value if it has one.
    pub fn optional(self, description: &str) -> Option<T> {
        self.finish(description, false)
    }

    fn finish(mut self, description: &str, required: bool) -> Option<T> {
        self.var.description = description.into();
        let text = self.builder.config.get(&self.var.key).map(str::to_owned);
        let value = match self.read(text.as_deref()) {
            Ok(None) if required && self.default.is_none() => {
                self.builder.miss(&self.var);
                None
            }
            Ok(value) => value.or(self.default.clone()),
            Err(error) => {
                self.builder.reject(&self.var.key, error);
                self.default.clone()
            }
        };
        let default = self.shown.unwrap_or_else(|| match self.default.map(T::value) {
            Some(Value::Bool(false)) => "off".into(),
            Some(default) => default.to_string(),
            None => if required { "required" } else { "none" }.into(),
        });
        let setting = Setting { var: self.var, default, text, value: value.clone().map(T::value) };
        self.builder.settings.entry(setting.var.key.clone()).or_insert(setting);
        value
    }

    fn read(&mut self, text: Option<&str>) -> Result<Option<T>> {
        let Some(text) = text else { return Ok(None) };
        let value = T::read(text, || self.builder.number(&self.var.key))?;
        if let Some(value) = &value {
            self.var.accept(value.clone().value()).map_err(Error::new)?;
        }
        Ok(value)
    }
}

/// A variable with no range, unit or description.
pub(super) fn variable(key: String, default: Value) -> Var {
    Var {
        key,
        default,
        range: (Bound::Unbounded, Bound::Unbounded),
        unit: String::new(),
        description: String::new(),
        level: Level::Simulation,
        fixed: true,
    }
}
