//! The commands that are put forward: in the hint bar, and on the first screen of help.

use std::fmt::Display;

use super::command::{Command as C, Scope};
use super::labels::Label;

/// Commands that are shown under one label.
pub type Hint = (&'static [C], Label);

/// The first screen of help.
pub const MOST_USED: [(&[C], &dyn Display); 12] = [
    (&[C::Play], &C::Play),
    (&[C::StepBack, C::Step], &Label::StepEitherWay),
    (VIEW.0, &Label::ShowView),
    (&[C::NextProcess], &C::NextProcess),
    (&[C::Inspect], &C::Inspect),
    (&[C::Filter], &C::Filter),
    (&[C::Steer], &C::Steer),
    (&[C::Events], &C::Events),
    (&[C::Prefs], &C::Prefs),
    (&[C::Undo], &C::Undo),
    (&[C::Save], &C::Save),
    (&[C::Export], &C::Export),
];

pub const CAPTIONS: &[Hint] = &[(&[C::PreviousCaption, C::NextCaption], Label::HintCaption)];

pub const SCRIPTS: &[Hint] = &[(&[C::Check], Label::HintCheck)];

/// For steps that are chosen by hand. The list of what is due has the keys that concern one row.
pub const MANUAL: &[Hint] = &[
    (&[C::NextProcess], Label::HintProcess),
    (&[C::DeliverAll], Label::HintDeliverAll),
    (&[C::DropAll], Label::HintDropAll),
    (&[C::Steer], Label::HintSteer),
];

const VIEW: Hint = (&[C::ShowLanes, C::ShowFlow, C::ShowStates, C::ShowNetwork], Label::HintView);

/// What the hint bar offers, the most useful first. It drops from the end what does not fit.
pub fn of(scope: Scope, has_selection: bool) -> &'static [Hint] {
    const CHOOSE: Hint = (&[C::Accept], Label::HintChoose);
    const MOVE: Hint = (&[C::Up, C::Down], Label::HintMove);
    const SEARCH: Hint = (&[C::Search], Label::HintSearch);
    const CLOSE: Hint = (&[C::Close], Label::HintClose);
    const CHANGE: Hint = (&[C::Accept], Label::HintChange);
    const OWNER: Hint = (&[C::NextOwner], Label::HintProcess);
    const UNDO: Hint = (&[C::Undo], Label::HintUndo);
    const PLAY: Hint = (&[C::Play], Label::HintPlay);
    const STEP: Hint = (&[C::StepBack, C::Step], Label::HintStep);
    const FILTER: Hint = (&[C::Filter], Label::HintFilter);
    const PREFS: Hint = (&[C::Prefs], Label::HintPrefs);
    const EVENTS: Hint = (&[C::Events], Label::HintEvents);
    const STEER: Hint = (&[C::Steer], Label::HintSteer);
    const SELECT: Hint = (&[C::LineUp, C::LineDown], Label::HintSelect);
    const INSPECT: Hint = (&[C::Inspect], Label::HintInspect);
    const EXPORT: Hint = (&[C::Export], Label::HintExport);
    const SAVE: Hint = (&[C::Save], Label::HintSave);
    match scope {
        Scope::START => &[MOVE, CHOOSE, SEARCH, (&[C::Open], Label::HintOpen)],
        Scope::LANES if has_selection => &[
            PLAY,
            STEP,
            VIEW,
            INSPECT,
            STEER,
            (&[C::NextMessage], Label::HintMessage),
            (&[C::Drop], Label::HintDrop),
            SELECT,
            (&[C::Causality], Label::HintCausality),
            UNDO,
        ],
        Scope::LANES => {
            &[PLAY, STEP, VIEW, STEER, EVENTS, PREFS, FILTER, INSPECT, EXPORT, UNDO, SAVE, SELECT]
        }
        Scope::CHARTS => &[
            PLAY,
            STEP,
            (&[C::NextChart], Label::HintCharts),
            FILTER,
            PREFS,
            (&[C::Reset], Label::HintReset),
            SAVE,
        ],
        Scope::PREFS => &[CHANGE, (&[C::Default], Label::HintDefault), OWNER, SEARCH, CLOSE, UNDO],
        Scope::EVENTS => &[
            (&[C::AddEvent], Label::HintAdd),
            CHANGE,
            (&[C::DeleteEvents], Label::HintDelete),
            (&[C::MarkEvent], Label::HintMark),
            CLOSE,
            (&[C::CopyEvents], Label::HintCopy),
            (&[C::AddProcess, C::RemoveProcess], Label::HintProcesses),
            UNDO,
        ],
        Scope::PICKER => &[MOVE, CHOOSE, SEARCH, CLOSE],
        Scope::TICKS => &[MOVE, CHOOSE, (&[C::Tick], Label::HintTick), CLOSE],
        _ => &[(&[C::Accept], Label::HintAccept), (&[C::Close], Label::HintCancel)],
    }
}
