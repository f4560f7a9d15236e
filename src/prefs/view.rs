//! The variables that change only how a run is shown.

use super::vars::Vars;

/// The variables of a scenario that its views read.
#[derive(Clone, Debug)]
pub struct ViewSettings {
    /// `sim.clock.speed`
    pub speed: f64,
    /// `sim.periodic`
    pub periodic: bool,
    /// `sim.mode.expert`
    pub expert: bool,
    /// `sim.view.seconds`
    pub view_seconds: i64,
    /// `sim.view.hide`
    pub hidden_kinds: String,
    /// `sim.view.show`
    pub show: String,
    /// `sim.view.violation`
    pub opens_at_violation: bool,
    /// `sim.view.fields`
    pub fields: String,
    /// `sim.limit.trace`
    pub max_trace_mib: u64,
}

impl ViewSettings {
    pub(crate) const SHOW: &str = "sim.view.show";
    pub(crate) const SHOW_WORDS: [&str; 9] =
        ["lanes", "flow", "states", "network", "alone", "lamport", "vector", "blank", "order"];

    /// The words in a value of `sim.view.show`.
    pub(crate) fn words(show: &str) -> impl DoubleEndedIterator<Item = &str> {
        show.split([',', ' ']).filter(|word| !word.is_empty())
    }

    pub(crate) fn read(vars: &mut Vars) -> Self {
        Self {
            speed: vars
                .float("sim.clock.speed", 0.5)
                .above(0)
                .unit("x")
                .view()
                .about("Simulated time per real time"),
            periodic: vars
                .flag("sim.periodic", false)
                .view()
                .about("Replay at the end, with the next seed"),
            expert: vars.flag("sim.mode.expert", false).view().about("Show colours and pane sizes"),
            view_seconds: vars
                .int("sim.view.seconds", 0)
                .min(0)
                .max(5e11)
                .unit("s")
                .view()
                .about("Time on screen at first; 0 chooses by itself"),
            hidden_kinds: vars
                .text("sim.view.hide", "")
                .view()
                .about("Kinds of message hidden at first, with commas"),
            show: vars
                .text(Self::SHOW, "")
                .view()
                .about("The view and its modes, such as: states, alone"),
            opens_at_violation: vars
                .flag("sim.view.violation", false)
                .view()
                .about("Open at the first violation, with its causes"),
            fields: vars
                .text("sim.view.fields", "")
                .view()
                .about("Fields that the states show first, with commas; -name hides one"),
            max_trace_mib: vars
                .mib("sim.limit.trace", 256)
                .view()
                .about("Trace kept by the interface") as u64,
        }
    }
}
