//! The graph for Graphviz. `sim.topology` reads it back.

use std::io::{self, Write};

use itertools::{Either, Itertools};

use crate::graph::Link;
use crate::graph::layout::{Layout, circle};
use crate::history::name_of;
use crate::lanes::{Life, Simulation};
use crate::text::printable;

/// The room for each node, in inches across.
const SPACING: f64 = 1.2;
/// The same, where statuses make the nodes larger or weights stand between them.
const WIDE_SPACING: f64 = 2.2;

pub(super) fn write(simulation: &Simulation, out: &mut dyn Write) -> io::Result<()> {
    let (setup, graph) = (simulation.setup(), simulation.graph().map(|graph| &**graph));
    let (pids, is_placed) = (setup.pids(), graph.is_none_or(Layout::holds));
    let layout = graph.filter(|_| is_placed).map(|graph| Layout::new(graph, None));
    let aspect = layout.as_ref().map_or(1.0, |layout| layout.aspect);
    let has_weights = graph.is_some_and(|graph| graph.has_weights());
    let is_wide = has_weights || simulation.processes().any(|it| it.clocks.status.is_some());
    let spacing = if is_wide { WIDE_SPACING } else { SPACING };
    // A circle has all its nodes on its rim.
    let is_circle = graph.is_none_or(|graph| graph.ring().is_some());
    let least = if is_circle { pids.len() as f64 / 4.0 } else { 0.0 };
    let height = spacing * (pids.len() as f64 / aspect).sqrt().max(least);

    writeln!(out, "graph \"{}\" {{", escaped(&setup.scenario().title))?;
    writeln!(out, "  layout={}", if is_placed { "neato" } else { "sfdp" })?;
    if layout.as_ref().is_some_and(|layout| layout.links.iter().any(|it| layout.wraps(it.0, it.1)))
    {
        writeln!(out, "  splines=true")?;
    }
    writeln!(out, "  node [shape=box, style=rounded]\n  edge [color=gray50, fontcolor=blue3]")?;
    for (lane, process) in simulation.processes().enumerate() {
        let place = is_placed.then(|| {
            let [x, y] = layout.as_ref().map_or(circle(pids.len(), lane), |it| it.spots[&lane]);
            format!("pos=\"{:.2},{:.2}!\"", x * height * aspect, (1.0 - y) * height)
        });
        let (pid, status) = (process.clocks.pid, process.clocks.status.map(|it| escaped(&it)));
        let name = escaped(&name_of(setup, pid));
        let attributes = [
            Some(format!("label=\"{}\"", [&name].into_iter().chain(&status).join("\\n"))),
            status.map(|status| format!("status=\"{status}\"")),
            (process.life != Life::Up).then(|| "style=\"rounded,dashed\"".into()),
            place,
        ];
        writeln!(out, "  {} [{}]", pid.0, attributes.iter().flatten().join(", "))?;
    }

    let complete = || (0..pids.len()).array_combinations().map(|[a, b]| (a, b, Link::PLAIN));
    let edges = graph.map_or_else(|| Either::Right(complete()), |it| Either::Left(it.listing()));
    let marked = simulation.marked();
    for (a, b, link) in edges {
        let (from, to) = (pids[a], pids[b]);
        let is_marked = marked.binary_search(&(from.min(to), from.max(to))).is_ok();
        let attributes = [
            has_weights.then(|| format!("weight={0}, label={0}", link.texts()[0])),
            link.delay.map(|_| format!("delay=\"{}\"", link.texts()[1])),
            link.loss.map(|_| format!("loss={}", link.texts()[2])),
            is_marked.then(|| "marked=true, penwidth=3, color=black".into()),
            simulation.is_cut(a, b).then(|| "style=dashed".into()),
        ];
        match attributes.iter().flatten().join(", ") {
            list if list.is_empty() => writeln!(out, "  {} -- {}", from.0, to.0)?,
            list => writeln!(out, "  {} -- {} [{list}]", from.0, to.0)?,
        }
    }
    writeln!(out, "}}")
}

fn escaped(text: &str) -> String {
    printable(text).replace('\\', "\\\\").replace('"', "\\\"")
}
