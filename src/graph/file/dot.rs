//! The statements of DOT, as <https://graphviz.org/doc/info/lang.html> has them.

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::attributes::{Attribute, Links, MAX_KEYS};
use super::draft::{Draft, Flaw, check_limit};
use super::tokens::{Token, Tokens};
use crate::graph::adjacency::Graph;

const MAX_DEPTH: usize = 64;
/// One label can be given to many nodes, so only this many of its characters are kept.
const MAX_LABEL: usize = 200;

/// Whether `text` starts as DOT does. A list of edges may well start with a node called `graph`.
pub(super) fn is_dot(text: &str) -> bool {
    let has_keyword = |tokens: Tokens| {
        let is_graph = tokens.is_at("graph") && text.contains('{');
        is_graph || tokens.is_at("digraph") || tokens.is_at("strict")
    };
    Tokens::new(text).is_ok_and(has_keyword) || text.trim_start().starts_with("/*")
}

pub(super) fn read(text: &str) -> Result<Draft<'_>, Flaw> {
    let (draft, links, named, members) = Default::default();
    let mut reader = Reader { tokens: Tokens::new(text)?, draft, links, named, members };
    reader.tokens.eat("strict")?;
    if !reader.tokens.eat("digraph")? {
        reader.tokens.expect("graph")?;
        reader.draft.is_undirected = true;
    }
    reader.block(&Attributes::new(), 0)?;
    match reader.tokens.next {
        Token::End => Ok(reader.draft),
        _ => Err(reader.tokens.expected("the end of the file")),
    }
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    draft: Draft<'a>,
    links: Links,
    /// The nodes of each subgraph that has a name, by which it can be used again.
    named: FxHashMap<Cow<'a, str>, Vec<usize>>,
    /// The nodes of all subgraphs so far, counted each time that one is used.
    members: usize,
}

/// By their keys.
type Attributes<'a> = BTreeMap<Cow<'a, str>, Attribute<'a>>;

impl<'a> Reader<'a> {
    /// Reads `name { .. }`, and returns the nodes in it. `outer` is what `edge [..]` has set so far.
    fn block(&mut self, outer: &Attributes<'a>, depth: usize) -> Result<Vec<usize>, Flaw> {
        if depth > MAX_DEPTH {
            let message = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(Flaw::at(self.tokens.line, message));
        }
        let name = (!self.tokens.is_at("{")).then(|| self.tokens.id("`{`")).transpose()?;
        let mut nodes = name.as_ref().and_then(|it| self.named.remove(it)).unwrap_or_default();
        let mut defaults = Cow::Borrowed(outer);
        self.tokens.expect("{")?;
        while !self.tokens.eat("}")? {
            if self.tokens.eat("edge")? {
                defaults.to_mut().extend(self.attributes()?);
                check_limit(defaults.len(), MAX_KEYS, "edges have more keys", self.tokens.line)?;
            } else if self.tokens.eat("graph")? || self.tokens.eat("node")? {
                self.attributes()?;
            } else if !self.tokens.eat(";")? {
                let chain = self.chain(&defaults, depth)?;
                nodes.extend(chain.into_iter().flatten().filter(|_| depth > 0));
            }
        }
        self.members += nodes.len();
        let what = "the subgraphs hold more nodes";
        check_limit(self.members, Graph::MAX_LISTED, what, self.tokens.line)?;
        nodes = nodes.into_iter().unique().collect();
        self.named.extend(name.map(|name| (name, nodes.clone())));
        Ok(nodes)
    }

    /// Reads a statement about a node, or about the edges along `a -- b -- c`.
    fn chain(&mut self, defaults: &Attributes<'a>, depth: usize) -> Result<Vec<Vec<usize>>, Flaw> {
        let (mut groups, mut lines) = (vec![self.group(defaults, depth)?], Vec::new());
        while self.tokens.eat("--")? || self.tokens.eat("->")? {
            lines.push(self.tokens.line);
            groups.push(self.group(defaults, depth)?);
        }
        let attributes = self.attributes()?;
        if let [nodes] = &groups[..] {
            // `\N` stands for the node's own id.
            if let Some(label) = name_in(&attributes).filter(|it| !it.contains("\\N")) {
                self.draft
                    .labels
                    .extend(nodes.iter().map(|&node| (node, format!("{label:.MAX_LABEL$}"))));
            }
            return Ok(groups);
        }
        let inherited = defaults.values().filter(|it| !attributes.contains_key(&it.key));
        let link = self.links.read(inherited.chain(attributes.values()))?;
        for ((from, to), line) in groups.iter().tuple_windows().zip(lines) {
            let mut pairs = from.iter().cartesian_product(to);
            pairs.try_for_each(|(&from, &to)| self.draft.edge([from, to], link, line))?;
        }
        Ok(groups)
    }

    /// The nodes of `a`, `a, b` or `{ a b }`. There are none in `key = value`.
    fn group(&mut self, defaults: &Attributes<'a>, depth: usize) -> Result<Vec<usize>, Flaw> {
        if self.tokens.eat("subgraph")? || self.tokens.is_at("{") {
            return self.block(defaults, depth + 1);
        }
        let mut nodes = Vec::new();
        while nodes.is_empty() || self.tokens.eat(",")? {
            let id = self.tokens.id("a node or `}`")?;
            if self.tokens.eat("=")? {
                return self.tokens.id("a value").map(|_| nodes);
            }
            nodes.push(self.draft.node(id));
            while self.tokens.eat(":")? {
                self.tokens.id("a port")?;
            }
        }
        Ok(nodes)
    }

    fn attributes(&mut self) -> Result<Attributes<'a>, Flaw> {
        let mut attributes = Attributes::new();
        while self.tokens.eat("[")? {
            while !self.tokens.eat("]")? {
                let (line, key) = (self.tokens.line, self.tokens.id("`key=value` or `]`")?);
                if key.starts_with(|c: char| c.is_ascii_digit()) && !self.tokens.is_at("=") {
                    let message = format!("`{key}` has no key; a number has no decimal comma");
                    return Err(Flaw::at(line, message));
                }
                self.tokens.expect("=")?;
                let attribute = Attribute::new(key, self.tokens.id("a value")?, line);
                attributes.insert(attribute.key.clone(), attribute);
                let _ = self.tokens.eat(",")? || self.tokens.eat(";")?;
            }
        }
        Ok(attributes)
    }
}

/// A node's label, without the status that an export has put below the name.
fn name_in<'a>(attributes: &'a Attributes) -> Option<&'a str> {
    let label = &*attributes.get("label")?.value;
    Some(attributes.get("status").and_then(|it| label.strip_suffix(&*it.value)).unwrap_or(label))
}
