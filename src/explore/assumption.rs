//! What a search has taken for granted, so that a pass is no proof.

/// A way in which a run can differ from all those that were tried. It displays with how to do without.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Assumption {
    /// A timer was held back while a message was in flight.
    #[strum(to_string = "Timers wait for messages. To let them overtake, add `delay` to --faults.")]
    TimersWait,
    /// A final property was judged, and a run that never ends could not be ruled out.
    #[strum(to_string = "Every run ends. An endless loop is not judged; `check` would judge one.")]
    RunsEnd,
    /// A `Set` was moved ahead of another event.
    #[strum(to_string = "What a later Set gives holds from the start. Explore without it too.")]
    SetsFirst,
    /// So was an activation.
    #[strum(to_string = "Later activations come first. Only `check` keeps their times.")]
    ActivationsFirst,
    /// A property was not tried under all the faults that it claims.
    #[strum(to_string = "Only the named faults happen. For all that are claimed, omit --faults.")]
    NamedFaults,
    /// Of an `arbitrary` number, one value was tried.
    #[strum(to_string = "No `arbitrary` number decides anything. Only `check` varies them.")]
    ArbitraryNumbers,
    /// Of the graphs that seeds give, one was tried.
    #[strum(
        to_string = "The graph is that of this seed. Try others with --seed, or list its edges."
    )]
    OneGraph,
}
