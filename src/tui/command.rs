//! The one table of commands. It drives dispatch, the hint bar, help and rebinding.
//!
//! A command has a key if it is pressed again and again, or in most sessions. Help runs the others.

use super::labels::Label;
use super::undo::Way;

bitflags::bitflags! {
    /// What can have the keyboard.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Scope: u16 {
        const START = 1;
        const LANES = 1 << 1;
        const CHARTS = 1 << 2;
        const PREFS = 1 << 3;
        const EVENTS = 1 << 4;
        const PICKER = 1 << 5;
        const TICKS = 1 << 6;
        /// A line being typed, or a question.
        const DIALOG = 1 << 7;

        const RUNS = Self::LANES.bits() | Self::CHARTS.bits();
        const TABS = Self::RUNS.bits() | Self::START.bits();
        const EDITORS = Self::PREFS.bits() | Self::EVENTS.bits();
        const WORK = Self::RUNS.bits() | Self::EDITORS.bits();
        const MAIN = Self::TABS.bits() | Self::EDITORS.bits();
        const SEARCHABLE =
            Self::START.bits() | Self::PREFS.bits() | Self::PICKER.bits() | Self::TICKS.bits();
        const LISTS = Self::SEARCHABLE.bits() | Self::EVENTS.bits() | Self::DIALOG.bits();
        const ALL = !0;
    }
}

/// A line of the table.
pub struct Row {
    pub command: Command,
    /// What help says about it. Its name is also the command's in the config.
    pub label: Label,
    pub section: Label,
    pub scope: Scope,
    pub keys: &'static str,
}

macro_rules! commands {
    ($($section:ident { $($name:ident $keys:literal $($scope:ident)|+,)* })*) => {
        /// What a key or help can ask for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($($name,)*)* }

        pub const TABLE: &[Row] = &[$($(Row {
            command: Command::$name,
            label: Label::$name,
            section: Label::$section,
            scope: Scope::empty()$(.union(Scope::$scope))+,
            keys: $keys,
        },)*)*];
    };
}

commands! {
    SectionPlay {
        Play "space" RUNS,
        StepBack "left h" RUNS,
        Step "right l" RUNS,
        ScrubBack "H" LANES,
        Scrub "L" LANES,
        Reset "r home" RUNS,
        Replay "" RUNS,
        ToEnd "G end" RUNS,
        ToTime "g" LANES,
        PreviousCaption "(" LANES,
        NextCaption ")" LANES,
        Faster "+ =" RUNS,
        Slower "-" RUNS,
        NewSeed "S" RUNS,
        Periodic "" LANES,
    }
    SectionSelect {
        LineUp "up k" RUNS,
        LineDown "down j" RUNS,
        LinesUp "pageup" RUNS,
        LinesDown "pagedown" RUNS,
        ToSelection "enter" LANES,
        NextProcess "tab" LANES,
        PreviousProcess "backtab" LANES,
        ToProcess "" LANES,
        NextMessage "m" LANES,
        PreviousMessage "" LANES,
        Inspect "i" LANES,
        InspectorUp "{" LANES,
        InspectorDown "}" LANES,
    }
    SectionEvents {
        AddEvent "a" EVENTS,
        MarkEvent "space" EVENTS,
        CopyEvents "c" EVENTS,
        DeleteEvents "d delete" EVENTS,
        PreviousColumn "left h" EVENTS,
        NextColumn "right l" EVENTS,
        AddProcess "+" EVENTS,
        RemoveProcess "-" EVENTS,
    }
    SectionChange {
        Steer "s" LANES,
        Crash "c" LANES,
        Drop "d" LANES,
        DeliverAll "*" LANES,
        DropAll "delete" LANES,
        ClearSteering "" LANES | EVENTS,
        Prefs "p" RUNS | EVENTS,
        Events "e" LANES | PREFS,
        Links "" LANES,
        Default "d delete" PREFS,
        Expert "x" PREFS,
        NextOwner "tab" EDITORS,
        PreviousOwner "backtab" EDITORS,
        Undo "u" WORK,
        Redo "U" WORK,
        Reload "ctrl-e" RUNS,
        Check "!" LANES,
        Explore "" LANES,
    }
    SectionView {
        ShowLanes "1" LANES,
        ShowFlow "2" LANES,
        ShowStates "3" LANES,
        ShowNetwork "4" LANES,
        Alone "A" LANES,
        ZoomIn "z" LANES,
        ZoomOut "Z" LANES,
        ZoomAll "0" LANES,
        PanLeft "<" LANES,
        PanRight ">" LANES,
        Follow "" LANES,
        Stamps "v" LANES,
        Payloads "" LANES,
        Causality "C" LANES,
        LogicalOrder "" LANES,
        ClockErrors "" LANES,
        Hide "b" LANES,
        Fields "" LANES,
        NextChart "tab" CHARTS,
        Notes "a" RUNS,
        EditNotes "" LANES,
    }
    SectionLog {
        Filter "/" RUNS,
        NextMatch "n" LANES,
        PreviousMatch "N" LANES,
        HoldLog "" RUNS,
        ClearLog "" RUNS,
    }
    SectionLists {
        Up "up k" LISTS,
        Down "down j" LISTS,
        PageUp "pageup" LISTS,
        PageDown "pagedown" LISTS,
        First "home" LISTS,
        Last "end" LISTS,
        Accept "enter" LISTS,
        Tick "space" TICKS,
        MoveUp "<" PICKER,
        MoveDown ">" PICKER,
        Search "/" SEARCHABLE,
    }
    SectionFiles {
        Save "w ctrl-s" WORK,
        SaveAs "W" WORK,
        Export "x" LANES,
        Open "o" TABS,
        NewTab "t" RUNS,
        DuplicateTab "" RUNS,
        CloseTab "Q" TABS,
        PreviousTab "[" TABS,
        NextTab "]" TABS,
    }
    SectionProgram {
        Help "?" MAIN,
        Close "esc" ALL,
        Redraw "ctrl-l" ALL,
        Suspend "ctrl-z" ALL,
        Quit "q ctrl-c" ALL,
    }
}

impl Command {
    /// Whether it goes to a place that depends on what happens in the run.
    pub fn is_travel(self) -> bool {
        use Command::*;
        matches!(self, Play | Step | StepBack | Scrub | ScrubBack | ToEnd)
            || matches!(self, NextCaption | PreviousCaption | NextMatch | PreviousMatch)
    }

    /// Whether it has to wait for scripts that have changed.
    pub fn needs_scripts(self) -> bool {
        use Command::*;
        self.is_travel() || matches!(self, ToTime | Events | Prefs | Export | Check | Explore)
    }

    /// Tells the two of a pair apart.
    pub fn way(self) -> Way {
        use Command::*;
        match self {
            StepBack | ScrubBack | Undo | MoveUp | InspectorUp | PreviousTab | PreviousOwner
            | PreviousCaption | PreviousMatch | PreviousProcess | PreviousMessage => Way::Back,
            _ => Way::Forward,
        }
    }

    pub fn row(self) -> &'static Row {
        &TABLE[self as usize]
    }
}
