//! The overlay in the formats of other graph tools.

use std::fmt::{self, Write};

use strum::VariantNames;

use super::files::Dumps;
use super::graph::{Graph, Overlay};
use crate::cycles::component::control;
use crate::cycles::memory::reserve_text;
use crate::cycles::{Control, Error, Params, Registry, Result, Sim};

/// No format takes more for a node or a link.
const LINE_BYTES: usize = 48;

pub(super) fn register(registry: &mut Registry) {
    registry.control("peersim.reports.GraphPrinter", "Prints the whole graph", printer);
}

fn printer(p: &mut Params) -> impl Control + use<> {
    let (overlay, names) = (Overlay::new(p), Format::VARIANTS);
    let about = format!("One of {}", names.join(", "));
    let chosen = p.text("format").or(names[0].into()).about(&about);
    let mut dumps = Dumps::new(p, "graph", "writing to file");
    control(async move |sim| {
        let mut text = String::new();
        if let Ok(format) = chosen.parse() {
            let graph = overlay.graph(sim).await?;
            let dump = Dump { graph, format, undirected: overlay.undirected };
            dump.write(&mut text, sim).await?;
        } else {
            let nearest = crate::text::suggestion(&chosen, names);
            sim.warn(format!("{}: there is no format `{chosen}`{nearest}", sim.name()));
        }
        dumps.write(text, sim).await;
        Ok(())
    })
}

#[derive(Clone, Copy, strum::EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
enum Format {
    NeighborList,
    EdgeList,
    Dot,
    Gml,
    Chaco,
    Netmeter,
}

struct Dump {
    graph: Graph,
    format: Format,
    undirected: bool,
}

impl Dump {
    async fn write(&self, out: &mut String, sim: &mut Sim) -> Result {
        reserve_text(out, LINE_BYTES * self.graph.size())?;
        self.head(out).map_err(Error::new)?;
        for node in 0..self.graph.size() {
            reserve_text(out, LINE_BYTES * self.graph.cost(node))?;
            self.links(node, out).map_err(Error::new)?;
            sim.work(self.graph.cost(node)).await;
        }
        out.push_str(match self.format {
            Format::NeighborList | Format::EdgeList => "",
            Format::Dot => "}\n",
            Format::Gml => "]\n",
            Format::Chaco => "\n",
            Format::Netmeter => "*Edges\n",
        });
        Ok(())
    }

    fn head(&self, out: &mut String) -> fmt::Result {
        let size = self.graph.size();
        match self.format {
            Format::NeighborList => writeln!(out, "# {size}"),
            Format::EdgeList => Ok(()),
            Format::Dot => {
                writeln!(out, "{} {{", if self.undirected { "graph" } else { "digraph" })
            }
            Format::Gml => {
                writeln!(out, "graph [ directed {}", u8::from(!self.undirected))?;
                (0..size).try_for_each(|node| writeln!(out, "node [ id {node} ]"))
            }
            Format::Chaco => writeln!(out, "{size} {}", self.graph.link_count() / 2),
            Format::Netmeter => {
                writeln!(out, "*Vertices {size}")?;
                (1..=size).try_for_each(|node| writeln!(out, "{node} \"{node}\""))?;
                writeln!(out, "*Arcs")
            }
        }
    }

    fn links(&self, from: usize, out: &mut String) -> fmt::Result {
        if let Format::NeighborList = self.format {
            write!(out, "{from} ")?;
        }
        for to in self.graph.neighbours(from) {
            match self.format {
                Format::NeighborList => write!(out, "{to} "),
                Format::EdgeList => writeln!(out, "{from} {to}"),
                Format::Dot if !self.undirected => writeln!(out, "{from} -> {to};"),
                Format::Dot if from <= to => writeln!(out, "{from} -- {to};"),
                Format::Dot => Ok(()),
                Format::Gml => writeln!(out, "edge [ source {from} target {to} ]"),
                Format::Chaco => write!(out, "{} ", to + 1),
                Format::Netmeter => writeln!(out, "{} {} 1", from + 1, to + 1),
            }?;
        }
        if let Format::NeighborList | Format::Chaco = self.format {
            writeln!(out)?;
        }
        Ok(())
    }
}
