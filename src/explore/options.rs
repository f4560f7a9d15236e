//! What the user asks for, and the bounds that follow from it.

use super::plan::Plan;
use super::report::Bounds;
use super::search::Limits;
use crate::lanes::Faults;

/// How much memory a search may use unless the user says otherwise.
pub const DEFAULT_MEMORY_MIB: usize = 2048;
/// The greatest bounds that a state can count to.
pub(crate) const MAX_FAULTS: u32 = 250;
pub(crate) const MAX_TIMERS: u32 = 65_000;
/// By default, so many timers fire besides one for each of the scenario's starts and requests.
const SPARE_TIMERS: usize = 2;

/// What to search.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// The faults to try every property under. With none given, each gets those that it claims.
    pub faults: Option<Faults>,
    /// The faults in one run. By default, one.
    pub max_faults: Bound,
    /// The timers that fire in one run. By default, two more than there are starts and requests.
    pub max_timers: Bound,
    /// The steps of one run. By default as many as some seconds of work allow, unless `memory_mib`
    /// is given.
    pub max_depth: Bound,
    /// By default, [`DEFAULT_MEMORY_MIB`].
    pub memory_mib: Option<usize>,
}

/// How far a search goes in one respect.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bound {
    /// As far as suits a first look.
    #[default]
    Default,
    /// This far.
    Most(u32),
    /// As far as the runs go.
    Unlimited,
}

impl Bound {
    fn or(self, default: Option<u32>) -> Option<u32> {
        match self {
            Self::Default => default,
            Self::Most(most) => Some(most),
            Self::Unlimited => None,
        }
    }
}

pub(super) fn bounds_and_limits(options: &Options, plan: &Plan) -> (Bounds, Limits) {
    let timers = (plan.requests() + SPARE_TIMERS) as u32;
    let bounds = Bounds {
        faults: options.max_faults.or(Some(1)).map(|most| most.min(MAX_FAULTS) as u8),
        timers: options.max_timers.or(Some(timers)).map(|most| most.min(MAX_TIMERS) as u16),
    };
    let limits = Limits {
        depth: options.max_depth.or(None),
        chooses_depth: options.max_depth == Bound::Default && options.memory_mib.is_none(),
        bytes: options.memory_mib.unwrap_or(DEFAULT_MEMORY_MIB).saturating_mul(1 << 20),
        keeps_trail: false,
    };
    (bounds, limits)
}
