//! What the shapes, colours and words of a picture stand for, whatever it is painted on.

use itertools::Itertools;
use strum::{Display, IntoStaticStr, VariantArray};

use crate::history::Relation;
use crate::lanes::{Action, Record, What};

/// A colour, by its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ink {
    #[default]
    Text,
    /// What has receded behind something that matters more.
    Faint,
    /// A kind of message, counting those that are shown.
    Kind(u8),
    /// All statuses that begin with one word.
    Status(u8),
    /// A message in flight and one that has arrived, for a user who wants no colours by kind.
    Sending,
    Arrived,
    Background,
    Running,
    Crashed,
    Stopped,
    /// A lane ahead of now.
    Ahead,
    Axis,
    Now,
    /// A loss, a fault of the network, or a violation.
    Lost,
    /// The end of a fault.
    Mended,
    Warning,
    Selected,
    Past,
    Future,
}

impl Ink {
    /// How many colours tell kinds and statuses apart.
    pub const HUES: usize = 10;

    /// Which of those it has, on a screen as on paper. No status shares one with the first kinds.
    pub fn hue(self) -> usize {
        const FIRST_KINDS: usize = 4;
        match self {
            Self::Status(number) => FIRST_KINDS + usize::from(number) % (Self::HUES - FIRST_KINDS),
            Self::Kind(number) => usize::from(number) % Self::HUES,
            _ => 0,
        }
    }

    /// The status that one process alone has while others share theirs, such as a leader's.
    pub fn odd_one_out(inks: impl Iterator<Item = Self>) -> Option<Self> {
        let counts = inks.filter(|ink| matches!(ink, Self::Status(_) | Self::Text)).counts();
        let lone = counts.iter().filter(|(ink, count)| **count == 1 && **ink != Self::Text);
        let (ink, _) = lone.exactly_one().ok()?;
        counts.values().any(|count| *count > 1).then_some(*ink)
    }
}

impl From<Relation> for Ink {
    fn from(relation: Relation) -> Self {
        match relation {
            Relation::Past => Self::Past,
            Relation::Itself => Self::Selected,
            Relation::Future => Self::Future,
            Relation::Concurrent => Self::Faint,
        }
    }
}

/// A shape that the legend explains. Of two in one place, the later in this list is seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Sign {
    #[strum(serialize = "role, clock or value changed")]
    Change,
    Send,
    Timer,
    #[strum(serialize = "receive from above")]
    FromAbove,
    #[strum(serialize = "receive from below")]
    FromBelow,
    #[strum(serialize = "in flight")]
    InFlight,
    #[strum(serialize = "due to arrive")]
    Due,
    Lost,
    Output,
    #[strum(serialize = "start or request")]
    Request,
    Warning,
    Frozen,
    #[strum(serialize = "recover, reboot or join")]
    Return,
    Crash,
    Crashed,
    Leave,
    #[strum(serialize = "one-way cut")]
    Cut,
    Partition,
    Violation,
    #[strum(serialize = "causal past")]
    Past,
    #[strum(serialize = "causal future")]
    Future,
    Concurrent,
}

impl Sign {
    pub fn of(record: &Record) -> Self {
        match &record.what {
            What::Send(_) => Self::Send,
            What::Receive { message, .. } if record.pid() < Some(message.envelope.id.from) => {
                Self::FromBelow
            }
            What::Receive { .. } => Self::FromAbove,
            What::Lose { .. } => Self::Lost,
            What::Timer(_) => Self::Timer,
            What::Output(_) => Self::Output,
            What::Warning(_) => Self::Warning,
            What::Violation(_) => Self::Violation,
            What::Act(action) => Self::of_action(action),
            _ => Self::Change,
        }
    }

    pub fn of_action(action: &Action) -> Self {
        match action {
            Action::Crash => Self::Crash,
            Action::Freeze(_) => Self::Frozen,
            Action::Leave => Self::Leave,
            Action::Recover | Action::Reboot | Action::Join => Self::Return,
            Action::Start(_) | Action::Request(..) => Self::Request,
            Action::Mark(_) | Action::Send { .. } => Self::Send,
            _ => Self::Change,
        }
    }

    /// Its colour, unless it takes that of a message.
    pub fn ink(self) -> Ink {
        match self {
            Self::Lost | Self::Cut | Self::Partition | Self::Violation => Ink::Lost,
            Self::Crash | Self::Crashed => Ink::Crashed,
            Self::Warning | Self::Frozen => Ink::Warning,
            Self::Return => Ink::Mended,
            Self::Leave => Ink::Stopped,
            Self::Past => Ink::Past,
            Self::Future => Ink::Future,
            Self::Concurrent => Ink::Faint,
            _ => Ink::Text,
        }
    }

    /// In English, as exports say it.
    pub fn meaning(self) -> &'static str {
        self.into()
    }
}

/// One of the diagram's own labels.
#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
pub enum Word {
    Crashed,
    Frozen,
    Absent,
    Left,
    /// Stands before a status that has ended.
    Not,
    /// These two stand between a status and the time at which it began or ended.
    Since,
    Until,
    /// Heads the flow's times.
    Arrival,
    /// Stands for the time of what waits to be chosen.
    Waits,
    /// Heads the local times in the margin.
    Clock,
    Round,
    Partition,
    Past,
    Future,
    Concurrent,
    /// Follows a percentage, where traffic is too dense to draw.
    #[strum(serialize = "of messages drawn")]
    Drawn,
    #[strum(serialize = "not kept")]
    Forgotten,
}

/// Puts each into the reader's language.
pub type Words = fn(Word) -> String;

pub const ENGLISH: Words = |word| word.to_string();
