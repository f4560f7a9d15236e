//! Arithmetic over numbers and other keys.

use std::collections::HashMap;

use super::file::Config;
use super::number::Number;
use super::syntax::{MAX_NESTING, comma_in_number, foreign_punctuation};
use crate::cycles::error::{Error, Result, fail};
use crate::text::suggestion;

/// Evaluates keys, each at most once.
pub struct Evaluator {
    pub max_depth: usize,
    known: HashMap<String, Number>,
    /// The keys that are waiting for the one being evaluated.
    waiting: Vec<String>,
}

impl Default for Evaluator {
    fn default() -> Self {
        Self { max_depth: 100, known: HashMap::new(), waiting: Vec::new() }
    }
}

impl Evaluator {
    pub fn key(&mut self, key: &str, config: &Config) -> Result<Number> {
        if let Some(number) = self.known.get(key) {
            return Ok(number.clone());
        }
        let Some(text) = config.get(key) else {
            let others = config.keys().filter(|key| !self.waiting.iter().any(|it| it == key));
            let similar = others.filter(|other| other.contains('.') == key.contains('.'));
            fail!("`{key}` is not defined{}", suggestion(key, similar));
        };
        if self.waiting.iter().any(|waiting| waiting == key) {
            fail!("`{key}` is defined in terms of itself");
        }
        if self.waiting.len() > self.max_depth {
            fail!("keys refer to keys deeper than `expressions.maxdepth`, {}", self.max_depth);
        }
        self.waiting.push(key.into());
        let number = self.text(text, config).map_err(|error| error.at(config.place(key)));
        self.waiting.pop();
        self.known.insert(key.into(), number.clone()?);
        number
    }

    pub fn text(&mut self, text: &str, config: &Config) -> Result<Number> {
        let mut stack = Vec::new();
        let pop = |stack: &mut Vec<Number>| stack.pop().expect("operands come before operators");
        let typed_wrong = || foreign_punctuation(text).or_else(|| comma_in_number(text));
        for step in Parser::parse(text).map_err(|error| typed_wrong().map_or(error, Error::new))? {
            let number = match step {
                Step::Literal(literal) => Number::parse(literal)?,
                Step::Key(key) => self.key(key, config)?,
                Step::Prefix('-') => pop(&mut stack).negated(),
                Step::Prefix('!') => Number::Float(f64::from(pop(&mut stack).to_float() == 0.0)),
                Step::Prefix(_) => continue,
                Step::Infix(operator) => {
                    let right = pop(&mut stack);
                    pop(&mut stack).apply(operator, &right)?
                }
            };
            stack.push(number);
        }
        Ok(pop(&mut stack))
    }
}

fn is_in_symbol(c: char) -> bool {
    c.is_alphanumeric() || "_$.".contains(c)
}

/// The words in `text` that could name keys.
pub fn symbols(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_symbol(c))
}

/// One step of an expression in postfix order.
enum Step<'a> {
    Literal(&'a str),
    Key(&'a str),
    Prefix(char),
    Infix(char),
}

struct Parser<'a> {
    rest: &'a str,
    steps: Vec<Step<'a>>,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn parse(text: &'a str) -> Result<Vec<Step<'a>>> {
        let mut parser = Self { rest: text, steps: Vec::new(), depth: 0 };
        parser.sum()?;
        if parser.take(";").is_none() && !parser.rest.is_empty() {
            return parser.expected("an operator");
        }
        Ok(parser.steps)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        match self.rest {
            "" => fail!("expected {what} at the end of the value"),
            found => fail!("expected {what} at `{found:.20}`"),
        }
    }

    /// Skips spaces and comments, then takes the next character if it is one of `wanted`.
    fn take(&mut self, wanted: &str) -> Option<char> {
        self.rest = self.rest.trim_start();
        while let Some((_, after)) = self.rest.strip_prefix("/*").and_then(|it| it.split_once("*/"))
        {
            self.rest = after.trim_start();
        }
        let next = self.rest.chars().next().filter(|&next| wanted.contains(next))?;
        self.rest = &self.rest[1..];
        Some(next)
    }

    fn sum(&mut self) -> Result {
        self.chain("+-", |parser| parser.chain("*/%", Self::factor))
    }

    fn chain(&mut self, operators: &str, operand: fn(&mut Self) -> Result) -> Result {
        operand(self)?;
        while let Some(operator) = self.take(operators) {
            operand(self)?;
            self.steps.push(Step::Infix(operator));
        }
        Ok(())
    }

    fn factor(&mut self) -> Result {
        if self.depth > MAX_NESTING {
            fail!("the expression is nested deeper than the limit of {MAX_NESTING} levels");
        }
        self.depth += 1;
        if let Some(sign) = self.take("+-!") {
            self.factor()?;
            self.steps.push(Step::Prefix(sign));
        } else {
            self.operand()?;
            if self.take("^").is_some() {
                self.factor()?;
                self.steps.push(Step::Infix('^'));
            }
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result {
        if self.take("(").is_some() {
            self.sum()?;
            return self.take(")").map_or_else(|| self.expected("`)`"), |_| Ok(()));
        }
        let is_number = self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let is_exponent_sign =
            |at: usize, c| is_number && "+-".contains(c) && self.rest[..at].ends_with(['e', 'E']);
        let mut chars = self.rest.char_indices();
        let end = chars.find(|&(at, c)| !is_in_symbol(c) && !is_exponent_sign(at, c));
        let (word, rest) = self.rest.split_at(end.map_or(self.rest.len(), |(at, _)| at));
        if word.is_empty() {
            return self.expected("a number");
        }
        if rest.starts_with('(') && !is_number {
            fail!("`{word}` cannot be called: the config language has no functions");
        }
        if is_number && word.contains('_') {
            fail!("`{word}` is not a number");
        }
        self.steps.push(if is_number { Step::Literal(word) } else { Step::Key(word) });
        self.rest = rest;
        Ok(())
    }
}
