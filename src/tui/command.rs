//! The one table of commands. It drives dispatch, the hint bar, help and rebinding.
//!
//! A command has a key if it is pressed again and again, or in most sessions. Help runs the others.
//! Users' config files name them, so a command that has been released keeps its name.

use std::fmt;

use super::labels::{Label, Phrase};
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
    pub label: Phrase,
    pub section: Label,
    pub scope: Scope,
    pub keys: &'static str,
}

macro_rules! commands {
    ($($section:ident {
        $($name:ident $keys:literal $($scope:ident)|+ => $english:literal $german:literal)*
    })*) => {
        /// What a key or help can ask for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($($name,)*)* }

        pub const TABLE: &[Row] = &[$($(Row {
            command: Command::$name,
            label: Phrase(concat!(stringify!($name), '\t', $english, '\t', $german)),
            section: Label::$section,
            scope: Scope::empty()$(.union(Scope::$scope))+,
            keys: $keys,
        },)*)*];
    };
}

commands! {
    SectionPlay {
        Play "space" RUNS => "Play or pause" "Abspielen oder anhalten"
        StepBack "left h" RUNS => "Step back" "Einen Schritt zurück"
        Step "right l" RUNS => "Step forward" "Einen Schritt vor"
        ScrubBack "H" LANES => "Wind time back" "Zeit zurückspulen"
        Scrub "L" LANES => "Wind time on" "Zeit vorspulen"
        Reset "r home" RUNS => "Go to the start" "Zum Anfang"
        Replay "" RUNS => "Restart: play from the start" "Von vorn abspielen"
        ToEnd "G end" RUNS => "Go to the end" "Zum Ende"
        ToTime "g" LANES => "Go to a time" "Zu einem Zeitpunkt"
        PreviousCaption "(" LANES => "Go to the previous caption" "Zum vorigen Untertitel"
        NextCaption ")" LANES => "Go to the next caption" "Zum nächsten Untertitel"
        Faster "+ =" RUNS => "Faster" "Schneller"
        Slower "-" RUNS => "Slower" "Langsamer"
        NewSeed "S" RUNS => "Take the next seed" "Nächsten Seed nehmen"
        Periodic "" LANES => "Repeat at the end, with the next seed" "Am Ende mit dem nächsten Seed wiederholen"
    }
    SectionSelect {
        LineUp "up k" RUNS => "Select the line above in the log" "Vorige Zeile im Log auswählen"
        LineDown "down j" RUNS => "Select the line below in the log" "Nächste Zeile im Log auswählen"
        LinesUp "pageup" RUNS => "A page up in the log" "Im Log eine Seite hoch"
        LinesDown "pagedown" RUNS => "A page down in the log" "Im Log eine Seite runter"
        ToSelection "enter" LANES => "Do now what is due, or go back to a past line" "Anstehendes jetzt tun, oder zur Zeile zurück"
        NextProcess "tab" LANES => "Select the next process" "Nächsten Prozess auswählen"
        PreviousProcess "backtab" LANES => "Select the previous process" "Vorigen Prozess auswählen"
        ToProcess "" LANES => "Select a process by its PID" "Prozess nach PID auswählen"
        NextMessage "m" LANES => "Select the next message in flight" "Nächste Nachricht unterwegs auswählen"
        PreviousMessage "" LANES => "Select the previous message in flight" "Vorige Nachricht unterwegs auswählen"
        Inspect "i" LANES => "Open or close the inspector" "Inspektor öffnen oder schließen"
        InspectorUp "{" LANES => "Scroll the inspector or the states up" "Inspektor oder Zustände hochblättern"
        InspectorDown "}" LANES => "Scroll the inspector or the states down" "Inspektor oder Zustände runterblättern"
    }
    SectionEvents {
        AddEvent "a" EVENTS => "Add an event" "Ereignis hinzufügen"
        MarkEvent "space" EVENTS => "Mark an event, to act on several" "Ereignis markieren, um mehrere zu ändern"
        CopyEvents "c" EVENTS => "Copy the events" "Ereignisse kopieren"
        DeleteEvents "d delete" EVENTS => "Delete the events" "Ereignisse löschen"
        PreviousColumn "left h" EVENTS => "Select the column to the left" "Spalte links auswählen"
        NextColumn "right l" EVENTS => "Select the column to the right" "Spalte rechts auswählen"
        AddProcess "+" EVENTS => "Add a process" "Prozess hinzufügen"
        RemoveProcess "-" EVENTS => "Remove a process" "Prozess entfernen"
    }
    SectionChange {
        Steer "s" LANES => "Steer: crash, partition, delay, set and more" "Eingreifen: Absturz, Partition, Verzögerung usw."
        Crash "c" LANES => "Crash or recover the selected process" "Ausgewählten Prozess abstürzen lassen oder erholen"
        Drop "d" LANES => "Drop the selected message" "Ausgewählte Nachricht verwerfen"
        DeliverAll "*" LANES => "Deliver all in flight, or all for the chosen process" "Alles zustellen, oder alles für den Prozess"
        DropAll "delete" LANES => "Drop all in flight, or all for the chosen process" "Alles verwerfen, oder alles für den Prozess"
        ClearSteering "" LANES | EVENTS => "Clear all steering" "Alle Eingriffe entfernen"
        Prefs "p" RUNS | EVENTS => "Prefs: delays, losses and all other variables" "Einstellungen: Laufzeit, Verlust und alle Variablen"
        Events "e" LANES | PREFS => "Edit the events and the processes" "Ereignisse und Prozesse bearbeiten"
        Links "" LANES => "Edit the links" "Verbindungen bearbeiten"
        Default "d delete" PREFS => "Reset a variable to its default" "Variable auf den Standard zurücksetzen"
        Expert "x" PREFS => "Switch between simple and expert mode" "Expertenmodus ein oder aus"
        NextOwner "tab" EDITORS => "Show only the next process" "Nur den nächsten Prozess zeigen"
        PreviousOwner "backtab" EDITORS => "Show only the previous process" "Nur den vorigen Prozess zeigen"
        Undo "u" WORK => "Undo" "Rückgängig"
        Redo "U" WORK => "Redo" "Wiederherstellen"
        Reload "ctrl-e" RUNS => "Reload the scripts" "Skripte neu laden"
        Check "!" LANES => "Check: search for a broken property" "Prüfen: nach verletzter Eigenschaft suchen"
        Explore "" LANES => "Explore: try every order of events" "Erkunden: jede Reihenfolge probieren"
    }
    SectionView {
        ShowLanes "1" LANES => "Show the lanes" "Die Zeitlinien zeigen"
        ShowFlow "2" LANES => "Show the flow, a row for each step" "Den Ablauf zeigen, je Schritt eine Zeile"
        ShowStates "3" LANES => "Show the states of all processes" "Die Zustände aller Prozesse zeigen"
        ShowNetwork "4" LANES => "Show the network" "Das Netz zeigen"
        Alone "A" LANES => "Give the view the whole screen, or share it" "Der Ansicht den ganzen Schirm geben oder nicht"
        ZoomIn "z" LANES => "Zoom in" "Vergrößern"
        ZoomOut "Z" LANES => "Zoom out" "Verkleinern"
        ZoomAll "0" LANES => "Show the whole run" "Den ganzen Lauf zeigen"
        PanLeft "<" LANES => "Pan left" "Nach links schieben"
        PanRight ">" LANES => "Pan right" "Nach rechts schieben"
        Follow "" LANES => "Follow now, or stop following" "Dem Jetzt folgen oder nicht"
        Stamps "v" LANES => "Show Lamport, vector, blank or no stamps" "Lamport-, Vektor-, leere oder keine Zeitstempel"
        Payloads "" LANES => "Show or hide payloads on arrows" "Inhalte an den Pfeilen ein oder aus"
        Causality "C" LANES => "Show the selected event's causal past and future" "Kausale Vergangenheit und Zukunft zeigen"
        LogicalOrder "" LANES => "Space events by logical order or by time" "Nach logischer Ordnung oder Zeit anordnen"
        ClockErrors "" LANES => "Chart each clock's error" "Abweichung der Uhren als Diagramm"
        Hide "b" LANES => "Hide kinds of message" "Arten von Nachrichten ausblenden"
        Fields "" LANES => "Hide or reorder the fields of the states" "Felder der Zustände ausblenden oder ordnen"
        NextChart "tab" CHARTS => "Next page of charts" "Nächste Seite mit Diagrammen"
        Notes "a" RUNS => "Read the title and notes" "Titel und Notizen lesen"
        EditNotes "" LANES => "Change the title and notes" "Titel und Notizen ändern"
    }
    SectionLog {
        Filter "/" RUNS => "Filter the log by a regex" "Das Log mit einer Regex filtern"
        NextMatch "n" LANES => "Go to the next match" "Zum nächsten Treffer"
        PreviousMatch "N" LANES => "Go to the previous match" "Zum vorigen Treffer"
        HoldLog "" RUNS => "Pause or resume the log" "Log anhalten oder fortsetzen"
        ClearLog "" RUNS => "Clear the log" "Log leeren"
    }
    SectionLists {
        Up "up k" LISTS => "Up" "Hoch"
        Down "down j" LISTS => "Down" "Runter"
        PageUp "pageup" LISTS => "A page up" "Eine Seite hoch"
        PageDown "pagedown" LISTS => "A page down" "Eine Seite runter"
        First "home" LISTS => "First row" "Erste Zeile"
        Last "end" LISTS => "Last row" "Letzte Zeile"
        Accept "enter" LISTS => "Choose, or change what is selected" "Auswählen oder Auswahl ändern"
        Tick "space" TICKS => "Tick one of several" "Eines von mehreren ankreuzen"
        MoveUp "<" PICKER => "Move a field up" "Feld nach oben schieben"
        MoveDown ">" PICKER => "Move a field down" "Feld nach unten schieben"
        Search "/" SEARCHABLE => "Search" "Suchen"
    }
    SectionFiles {
        Save "w ctrl-s" WORK => "Save" "Speichern"
        SaveAs "W" WORK => "Save as" "Speichern unter"
        Export "x" LANES => "Export" "Exportieren"
        Open "o" TABS => "Open a file" "Datei öffnen"
        NewTab "t" RUNS => "New tab" "Neuer Tab"
        DuplicateTab "" RUNS => "Duplicate the tab" "Tab duplizieren"
        CloseTab "Q" TABS => "Close the tab" "Tab schließen"
        PreviousTab "[" TABS => "Previous tab" "Voriger Tab"
        NextTab "]" TABS => "Next tab" "Nächster Tab"
    }
    SectionProgram {
        Help "?" MAIN => "Help" "Hilfe"
        Close "esc" ALL => "Close, cancel or deselect" "Schließen, abbrechen oder abwählen"
        Redraw "ctrl-l" ALL => "Redraw the screen" "Bildschirm neu zeichnen"
        Suspend "ctrl-z" ALL => "Suspend to the shell" "Zur Shell wechseln"
        Quit "q ctrl-c" ALL => "Quit" "Beenden"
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

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.row().label.fmt(f)
    }
}
