//! The value of `sim.topology`.

use std::str::FromStr;

use itertools::Itertools;

use super::adjacency::Graph;
use super::order::Below;
use super::shapes::{self, Shape};
use crate::text::suggestion;

/// More would take gigabytes.
const MAX_LINKS: usize = 50_000_000;

/// How the processes are linked.
#[derive(Clone, Debug, Default, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Topology {
    /// Each to every other.
    #[default]
    Complete,
    /// By a rule.
    #[strum(to_string = "{0}")]
    Shape(Shape),
    /// As the file at this path says. Whoever opens the scenario reads that into its edges.
    #[strum(to_string = "file {0}")]
    File(String),
}

impl Topology {
    /// How each is written.
    pub const FORMS: [&str; 10] = [
        "complete",
        "ring",
        "line",
        "star",
        "tree K",
        "grid W",
        "torus W",
        "hypercube",
        "random D",
        "file PATH",
    ];

    /// Whether its links depend on chance even without a shuffle.
    pub fn is_random(&self) -> bool {
        matches!(self, Self::Shape(Shape::Random(_)))
    }

    /// Whether it can be built for `size` nodes. This costs nothing.
    pub fn check(&self, size: usize) -> Result<(), String> {
        let why = match *self {
            Self::File(_) => "is not read yet: open the scenario as a `Document`".to_owned(),
            Self::Shape(Shape::Grid(width) | Shape::Torus(width))
                if !size.is_multiple_of(width) =>
            {
                let (below, above) = (size / width * width, size.next_multiple_of(width));
                let near = [below, above].into_iter().filter(|&near| near > 0).join(" or ");
                format!("needs a multiple of {width} processes, such as {near}, not {size}")
            }
            Self::Shape(Shape::Hypercube) if !size.is_power_of_two() => {
                let above = size.next_power_of_two();
                let near = format!("{} or {above}", above / 2);
                format!("needs a power of two of processes, such as {near}, not {size}")
            }
            Self::Shape(Shape::Random(degree)) if degree >= size => {
                format!("needs more than {degree} processes, not {size}")
            }
            Self::Shape(Shape::Random(degree)) if size * degree / 2 > MAX_LINKS => {
                format!("would give {size} processes more than the limit of {MAX_LINKS} links")
            }
            _ => return Ok(()),
        };
        Err(format!("`{self}` {why}"))
    }

    /// Its graph on `size` nodes, which `shuffle` puts at random places. `complete` needs none.
    pub fn build(&self, size: usize, shuffle: bool, below: Below) -> Result<Option<Graph>, String> {
        self.check(size)?;
        let Self::Shape(shape) = *self else { return Ok(None) };
        let links: Box<dyn Iterator<Item = (usize, usize)>> = match shape {
            Shape::Ring if size > 2 => {
                Box::new((0..size).flat_map(|from| shapes::around(from, size, 0, 1)))
            }
            Shape::Ring | Shape::Line => Box::new(shapes::tree(size, 1)),
            Shape::Star => Box::new(shapes::star(size)),
            Shape::Tree(children) => Box::new(shapes::tree(size, children)),
            Shape::Grid(width) => Box::new(shapes::grid(size, width, false)),
            Shape::Torus(width) => Box::new(shapes::grid(size, width, true)),
            Shape::Hypercube => Box::new(shapes::hypercube(size).filter(|(a, b)| a < b)),
            Shape::Random(degree) => Box::new(shapes::random(size, size * degree / 2, below)),
        };
        let pairs = Vec::from_iter(links.map(|(a, b)| [a as u32, b as u32]));
        let graph = Graph::new(size, &pairs, Box::default(), Some(shape));
        Ok(Some(if shuffle { graph.shuffled(below) } else { graph }))
    }
}

impl FromStr for Topology {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let (name, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        let rest = rest.trim_start();
        let bare = |topology| match rest {
            "" => Ok(topology),
            _ => Err(format!("`{name}` takes no number: the size is `sim.process.num`")),
        };
        let sized = |shape: fn(usize) -> Shape, what: &str| match rest.parse::<u32>() {
            Ok(number @ 1..) => Ok(Self::Shape(shape(number as usize))),
            _ => Err(format!("`{name}` needs {what}, a whole number from 1, as in `{name} 4`")),
        };
        match name {
            "complete" => bare(Self::Complete),
            "ring" => bare(Self::Shape(Shape::Ring)),
            "line" => bare(Self::Shape(Shape::Line)),
            "star" => bare(Self::Shape(Shape::Star)),
            "hypercube" => bare(Self::Shape(Shape::Hypercube)),
            "tree" => sized(Shape::Tree, "the children of each parent"),
            "grid" => sized(Shape::Grid, "its width"),
            "torus" => sized(Shape::Torus, "its width"),
            "random" => sized(Shape::Random, "the mean number of neighbours"),
            "file" if rest.is_empty() => Err("`file` needs a path, as in `file net.dot`".into()),
            "file" => Ok(Self::File(rest.to_owned())),
            _ => {
                let names = Self::FORMS.map(|form| form.split(' ').next().unwrap_or(form));
                let near = Some(suggestion(name, names)).filter(|near| !near.is_empty());
                let hint =
                    near.unwrap_or_else(|| format!("; there are {}", Self::FORMS.join(", ")));
                Err(format!("unknown topology `{name}`{hint}"))
            }
        }
    }
}
