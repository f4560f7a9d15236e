//! Carries the edits of a scenario into the user's own text.
//!
//! The scenario is written afresh twice: as the file has it (`old`) and as it is now (`new`).
//! Where those two agree the file's bytes stay, however they are spelt. No comment is ever dropped.

use super::align::{self, Step};
use super::syntax::{Flaw, Kind, Node, Tree, blank, comment, is_newline, string};
use super::write::{self, INDENT};
use crate::lanes::Scenario;

/// `text`, which holds `old`, changed as little as it takes to hold `new`.
pub(super) fn merge(text: &str, old: &Scenario, new: &Scenario) -> Result<String, Flaw> {
    let (old, new) = (write::beside(old, new), write::beside(new, old));
    let (file, old, new) = (Tree::parse(text)?, Tree::parse(&old)?, Tree::parse(&new)?);
    let root = file.root();
    let mut out = Output {
        source: text,
        text: String::with_capacity(text.len()),
        newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
        level: Brackets::new(text, root).indent().unwrap_or(INDENT),
        in_comment: false,
    };
    out.push(&text[..root.range().start], "");
    out.value(root, Some(old.root()), new.root(), "");
    out.push(&text[root.range().end..], "");
    Ok(out.text)
}

/// A bracketed value, cut up so that each comment goes with the item that it is about.
struct Brackets<'a> {
    /// Up to the opening bracket, and any remark on its line.
    open: (&'a str, &'a str),
    items: Vec<Item<'a>>,
    /// What is left before the closing bracket.
    padding: &'a str,
    close: &'a str,
}

#[derive(Clone, Copy)]
struct Item<'a> {
    lead: &'a str,
    node: Node<'a>,
    /// What stands before its comma, if it has one.
    comma: Option<&'a str>,
    /// The rest of its line.
    remark: &'a str,
}

impl<'a> Brackets<'a> {
    fn new(source: &'a str, node: Node<'a>) -> Self {
        let (text, name) = (node.text(), node.name().len());
        let open = &text[..name + blank(&text[name..]).len() + 1];
        let (remark, mut lead) = split_line(blank(&text[open.len()..]));
        let items = node.items().map(|node| {
            let after = &source[node.range().end..];
            let gap = blank(after);
            let beyond = after[gap.len()..].strip_prefix(',').map(blank);
            let (remark, next) = split_line(beyond.unwrap_or(gap));
            let lead = std::mem::replace(&mut lead, next);
            Item { lead, node, comma: beyond.map(|_| gap), remark }
        });
        let items = items.collect();
        Self { open: (open, remark), items, padding: lead, close: &text[text.len() - 1..] }
    }

    /// How far the items are indented, if any starts a line.
    fn indent(&self) -> Option<&'a str> {
        self.items.iter().find_map(|item| indent_of(item.lead))
    }
}

struct Output<'a> {
    source: &'a str,
    text: String,
    newline: &'a str,
    /// One level of the file's indentation.
    level: &'a str,
    /// Whether the text so far ends in a `//` comment.
    in_comment: bool,
}

impl<'a> Output<'a> {
    /// Writes what `file` has become. `indent` is that of the line it starts on.
    fn value(&mut self, file: Node<'a>, old: Option<Node<'a>>, new: Node<'a>, indent: &str) {
        if old.is_some_and(|old| old.text() == new.text()) {
            self.push(file.text(), indent);
        } else if let (Some((_, value)), Some((_, new))) = (file.pair(), new.pair()) {
            self.push(&self.source[file.range().start..value.range().start], indent);
            self.value(value, old.and_then(Node::pair).map(|(_, old)| old), new, indent);
        } else if has_same_shape(file, old, new) {
            self.brackets(file, old, new, indent);
        } else {
            for comment in comments(file.text()) {
                self.gap(comment, indent);
                self.gap(" ", indent);
            }
            self.fresh(new, indent);
        }
    }

    fn brackets(&mut self, file: Node<'a>, old: Option<Node<'a>>, new: Node<'a>, outer: &str) {
        let parts = Brackets::new(self.source, file);
        let steps = steps(file, old, new);
        let adds = steps.iter().any(|step| matches!(step, Step::Add(_)));
        // What stood on one line is spread out once it has grown too long for that.
        let spreads = adds && parts.indent().is_none() && new.text().contains('\n');
        let inner = parts.indent().map(str::to_owned).or_else(|| {
            let has_lines = spreads || parts.items.is_empty() && indent_of(parts.padding).is_some();
            has_lines.then(|| [outer, self.level].concat())
        });
        let indent = inner.as_deref().unwrap_or(outer);
        let between = inner.as_ref().map_or(" ".into(), |inner| [self.newline, inner].concat());
        let pad = if file.kind() == Kind::Map && parts.items.is_empty() && adds { " " } else { "" };
        let first = match parts.items.first() {
            _ if inner.is_some() => &between,
            Some(item) if is_space(item.lead) => item.lead,
            _ => pad,
        };
        let last = steps.iter().rposition(|step| !matches!(step, Step::Remove(_)));
        let last_has_comma =
            spreads || parts.items.last().map_or(inner.is_some(), |item| item.comma.is_some());

        self.push(parts.open.0, outer);
        self.gap(parts.open.1, indent);
        let mut usual = first;
        for (place, step) in steps.into_iter().enumerate() {
            let comma = if Some(place) != last || last_has_comma { "," } else { "" };
            match step {
                Step::Remove(index) => {
                    self.remains(parts.items[index], &between, indent);
                    continue;
                }
                Step::Add(new) => {
                    self.gap(usual, indent);
                    self.fresh(new, indent);
                    self.push(comma, indent);
                }
                Step::Keep { index, old, new } => {
                    let item = parts.items[index];
                    if indent_of(item.lead).is_none() && (spreads || index != place) {
                        self.gap(usual, indent);
                        self.gap(item.lead.trim_start(), indent);
                    } else {
                        self.gap(item.lead, indent);
                    }
                    let indent = indent_of(item.lead).unwrap_or(indent);
                    self.value(item.node, old, new, indent);
                    self.gap(item.comma.unwrap_or_default(), indent);
                    self.push(comma, indent);
                    self.gap(item.remark, indent);
                }
            }
            usual = &between;
        }
        match parts.padding {
            padding if spreads && indent_of(padding).is_none() => {
                self.gap(padding.trim_end(), outer);
                self.gap(&[self.newline, outer].concat(), outer);
            }
            "" => self.gap(pad, outer),
            padding => self.gap(padding, outer),
        }
        self.push(parts.close, outer);
    }

    /// Writes the comments above, in and beside an item that is gone.
    fn remains(&mut self, item: Item, between: &str, indent: &str) {
        self.gap(item.lead.trim_end(), indent);
        let texts = [item.node.text(), item.comma.unwrap_or_default(), item.remark];
        for comment in texts.into_iter().flat_map(comments) {
            self.gap(between, indent);
            self.gap(comment, indent);
        }
    }

    /// Writes new text, with the file's indentation and line ends.
    fn fresh(&mut self, new: Node, indent: &str) {
        let depth = |line: &str| (line.len() - line.trim_start().len()) / INDENT.len();
        let base = new.text().lines().next_back().map_or(0, depth);
        for (number, line) in new.text().lines().enumerate() {
            if number > 0 {
                let deeper = self.level.repeat(depth(line) - base);
                self.text.extend([self.newline, indent, &deeper]);
            }
            self.push(line.trim_start(), indent);
        }
    }

    /// Writes white space and comments.
    fn gap(&mut self, gap: &str, indent: &str) {
        if gap.is_empty() || self.in_comment && is_space(gap) {
            return;
        }
        self.push(gap, indent);
        let last = comments(gap).last().filter(|last| last.starts_with("//"));
        self.in_comment = last.is_some_and(|last| gap.ends_with(last));
    }

    /// Writes `text`, on a new line if a comment would swallow it.
    fn push(&mut self, text: &str, indent: &str) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.in_comment) && !text.starts_with(is_newline) {
            self.text.extend([self.newline, indent]);
        }
        self.text.push_str(text);
    }
}

/// Whether the items of `file` can be edited one by one. An edge may name its fields or not, so
/// all three must name them, or none does and the file spells out the same ones.
fn has_same_shape(file: Node, old: Option<Node>, new: Node) -> bool {
    let mut items = [file, new].into_iter().chain(old).flat_map(Node::items);
    let is_pair = |item: Node| item.kind() == Kind::Pair;
    let has_as_many = |old: Node| old.items().count() == file.items().count();
    match file.kind() {
        kind if kind != new.kind() || old.is_some_and(|old| old.name() != new.name()) => false,
        Kind::Round if items.clone().all(is_pair) => true,
        Kind::Round => !items.any(is_pair) && old.is_none_or(has_as_many),
        kind => matches!(kind, Kind::List | Kind::Map),
    }
}

fn steps<'a>(file: Node<'a>, old: Option<Node<'a>>, new: Node<'a>) -> Vec<Step<'a>> {
    let old = Vec::from_iter(old.into_iter().flat_map(Node::items));
    let (file, new) = (Vec::from_iter(file.items()), Vec::from_iter(new.items()));
    match file.first().or(new.first()).map(|item| item.kind()) {
        Some(Kind::Pair) => align::by_key(&file, &old, &new),
        _ => align::by_content(&old, &new),
    }
}

fn is_space(gap: &str) -> bool {
    gap.chars().all(|c| c.is_whitespace() && !is_newline(c))
}

/// The indentation of the last line that starts in `gap`.
fn indent_of(gap: &str) -> Option<&str> {
    let (_, line) = gap.rsplit_once(is_newline)?;
    Some(&line[..line.len() - line.trim_start().len()])
}

/// Cuts a gap at its first line end outside a comment. With none, all of it is the second part.
fn split_line(gap: &str) -> (&str, &str) {
    let mut rest = gap;
    while !rest.starts_with(is_newline) {
        let Some(next) = rest.chars().next() else { return ("", gap) };
        rest = &rest[comment(rest).map_or(next.len_utf8(), str::len)..];
    }
    gap.split_at(gap.len() - rest.len())
}

fn comments(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let next = text.chars().next()?.len_utf8();
            let found = comment(text);
            text = &text[found.or_else(|| string(text)).map_or(next, str::len)..];
            if found.is_some() {
                return found;
            }
        }
    })
}
