//! The labels, in English and German. `{}` is a gap for a value.
//!
//! Users' config files name them, so a label that has been released keeps its name.

use crate::diagram::{Sign, Word};
use crate::export::Part;
use crate::lanes::{Life, When};
use crate::scenario::Topic;

/// What has a label for its name. Each value stands in brackets behind one.
pub enum Named<'a> {
    Life(Life),
    Part(Part),
    Sign(Sign),
    Topic(Topic),
    When(&'a When),
    Word(Word),
}

macro_rules! labels {
    ($($name:ident $english:literal $german:literal $([$($kind:ident::$value:ident),+])?)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Label { $($name),* }

        impl Label {
            pub fn of(named: Named) -> Self {
                match named { $($($(Named::$kind($kind::$value { .. }) => Self::$name,)+)?)* }
            }
        }

        /// The name and the texts of each, with tabs between.
        pub static TEXTS: &[&str] = &[$(concat!(stringify!($name), '\t', $english, '\t', $german)),*];
    };
}

labels! {
    // Help. The table of commands has their own labels.
    SectionPlay "Play and travel" "Abspielen und Spulen"
    SectionSelect "Select and inspect" "Auswählen und Untersuchen"
    SectionEvents "Edit events" "Ereignisse bearbeiten"
    SectionChange "Change the run" "Den Lauf ändern"
    SectionView "View" "Ansicht"
    SectionLog "Log" "Log"
    SectionLists "Lists" "Listen"
    SectionFiles "Files and tabs" "Dateien und Tabs"
    SectionProgram "Program" "Programm"
    HowToFind "For any other command, type a word and press enter." "Für jeden anderen Befehl ein Wort tippen, dann Enter."
    NoCommand "{} is no key here. {} finds every command by a word." "{} ist hier nicht belegt. {} findet jeden Befehl per Stichwort."
    StepEitherWay "Step back or forward" "Einen Schritt zurück oder vor"
    ShowView "Show the lanes, flow, states or network" "Zeitlinien, Ablauf, Zustände oder Netz zeigen"
    More "More" "Mehr"
    AllCommands "All commands" "Alle Befehle"

    // The hint bar.
    HintView "view" "Ansicht"
    HintAccept "accept" "übernehmen"
    HintAdd "add" "neu"
    HintCancel "cancel" "abbrechen"
    HintCausality "causality" "Kausalität"
    HintCheck "check" "prüfen"
    HintExport "export" "Export"
    HintChange "change" "ändern"
    HintCaption "caption" "Untertitel"
    HintDoNext "do it now" "jetzt tun"
    HintDeliverAll "deliver all" "alle zustellen"
    HintDeliverTo "deliver to {}" "an {} zustellen"
    HintDropAll "drop all" "alle verwerfen"
    HintDropTo "drop to {}" "an {} verwerfen"
    HintCharts "charts" "Diagramme"
    HintChoose "choose" "wählen"
    HintClose "close" "schließen"
    HintCopy "copy" "kopieren"
    HintDefault "default" "Standard"
    HintDelete "delete" "löschen"
    HintDrop "drop" "verwerfen"
    HintEvents "events" "Ereignisse"
    HintFilter "filter" "Filter"
    HintHelp "help" "Hilfe"
    HintInspect "inspect" "Details"
    HintMark "mark" "markieren"
    HintMessage "message" "Nachricht"
    HintMore "more" "mehr"
    HintFields "fields" "Felder"
    HintMove "move" "bewegen"
    HintOpen "open" "öffnen"
    HintPause "pause" "Pause"
    HintPlay "play" "Start"
    HintPrefs "prefs" "Werte"
    HintProcess "process" "Prozess"
    HintProcesses "processes" "Prozesse"
    HintQuit "quit" "Ende"
    HintReset "reset" "Anfang"
    HintSave "save" "speichern"
    HintSearch "search" "suchen"
    HintSelect "select" "auswählen"
    HintSteer "steer" "eingreifen"
    HintStep "step" "Schritt"
    HintTick "tick several" "mehrere"
    HintUndo "undo" "zurück"

    // The diagram and its marks.
    Lanes "Lanes" "Prozesse"
    Flow "Flow" "Ablauf"
    States "States" "Zustände"
    AndMore "and {} more" "und {} weitere"
    FieldKeys "{} hides or shows a field, {} and {} move it." "{} blendet ein Feld aus oder ein, {} und {} verschieben es."
    FieldsOfStates "Fields belong to the states, which {} shows." "Felder gehören zu den Zuständen, die {} zeigt."
    NoFieldsYet "There are no fields yet." "Es gibt noch keine Felder."
    Next "Next" "Als Nächstes"
    NothingDue "Nothing is due." "Nichts steht an."
    CausesOf "only possible causes of the step at {} ({} shows all)" "nur mögliche Ursachen des Schritts bei {} ({} zeigt alles)"
    FaultMark "a ! marks a fault" "ein ! zeigt einen Fehler"
    MoreBelow "more below" "unten mehr"
    RunIsOver "the run is over: nothing is next" "der Lauf ist zu Ende: nichts folgt"
    ShowsNext "{} shows what is next" "{} zeigt, was folgt"
    MessagesListed "Messages" "Nachrichten"
    LinkIsCut "link cut" "getrennt"
    ClockChart "Clock error" "Abweichung der Uhren"
    ModeOrder "logical order" "logische Ordnung"
    ModeBlank "blank stamps" "leere Zeitstempel"
    ModeStill "not following" "folgt nicht"
    CatchingUp "catching up…" "holt auf…"
    Hidden "hidden" "ausgeblendet"
    Shown "shown" "sichtbar"
    LifeUp "running" "läuft" [Life::Up]
    LifeCrashed "crashed" "abgestürzt" [Life::Crashed, Sign::Crashed, Word::Crashed]
    LifeFrozen "frozen" "eingefroren" [Sign::Frozen, Word::Frozen]
    LifeAbsent "absent" "abwesend" [Life::Absent, Word::Absent]
    LifeLeft "left" "gegangen" [Life::Left, Word::Left]
    Not "not" "nicht" [Word::Not]
    Since "since" "seit" [Word::Since]
    Until "until" "bis" [Word::Until]
    Arrival "arrival" "Ankunft" [Word::Arrival]
    Waits "waits" "wartet" [Word::Waits]
    Past "past" "Vergangenheit" [Word::Past]
    Future "future" "Zukunft" [Word::Future]
    Concurrent "concurrent" "nebenläufig" [Sign::Concurrent, Word::Concurrent]
    Drawn "of messages drawn" "der Nachrichten gezeichnet" [Word::Drawn]
    Forgotten "not kept" "nicht aufbewahrt" [Word::Forgotten]
    SectionMarks "Marks in the diagram" "Zeichen im Diagramm"
    MarkSend "send" "senden" [Sign::Send]
    MarkFromAbove "receive from above" "von oben empfangen" [Sign::FromAbove]
    MarkFromBelow "receive from below" "von unten empfangen" [Sign::FromBelow]
    MarkInFlight "in flight" "unterwegs" [Sign::InFlight]
    MarkDue "due to arrive" "erwartete Ankunft" [Sign::Due]
    MarkLost "lost" "verloren" [Sign::Lost]
    MarkOutput "output" "Ausgabe" [Sign::Output]
    MarkRequest "start or request" "Start oder Anfrage" [Sign::Request]
    MarkTimer "timer" "Timer" [Sign::Timer]
    MarkChange "role, clock or value changed" "Rolle, Uhr oder Wert geändert" [Sign::Change]
    MarkCrash "crash" "Absturz" [Sign::Crash]
    MarkReturn "recover, reboot or join" "Erholung, Neustart oder Beitritt" [Sign::Return]
    MarkLeave "leave" "Austritt" [Sign::Leave]
    AxisClock "clock" "Uhr" [Word::Clock]
    AxisRound "round" "Runde" [Word::Round]
    MarkCut "one-way cut" "einseitig getrennt" [Sign::Cut]
    MarkPartition "partition" "Partition" [Sign::Partition, Word::Partition]
    MarkWarning "warning" "Warnung" [Sign::Warning]
    MarkViolation "violation" "Verletzung" [Sign::Violation]
    MarkPast "causal past" "kausale Vergangenheit" [Sign::Past]
    MarkFuture "causal future" "kausale Zukunft" [Sign::Future]
    KeyDue "due" "erwartet"
    KeyRequest "user's request" "Anfrage"
    KeyChange "change" "Änderung"
    KeyReturn "back up" "wieder da"
    KeyCutLine "yellow line: a cut" "gelbe Linie: ein Schnitt"
    KeyArrived "arrived" "angekommen"
    KeyLinkCut "red: cut link" "rot: getrennt"
    KeyActed "[{}] acted last" "[{}] war zuletzt dran"
    KeyBold "bold: this step" "fett: dieser Schritt"
    KeyEmpty "- empty" "- leer"
    KeyGap "{} no entry" "{} kein Eintrag"
    KeySharedEntry "same entry" "gleicher Eintrag"
    KeyOddEntry "conflicts" "weicht ab"
    KeyChanged "[just changed]" "[eben geändert]"
    KeyAside "grey: unknown to {}" "grau: {} unbekannt"

    // A run.
    SeedIs "seed {}" "Seed {}"
    Repeats "repeat" "Schleife"
    CountOf "{} of {}" "{} von {}"
    AndHidden "and {} hidden" "und {} ausgeblendet"
    NoPlaceToPaste "Nothing here takes pasted text." "Hier lässt sich kein Text einfügen."
    LogHeld "paused" "angehalten"
    FilterHint "regex; enter keeps it, esc clears it" "Regex; enter behält, esc löscht"
    NoFilter "There is no filter yet: press / and type one." "Noch kein Filter: / drücken und tippen."
    NoMoreMatches "No further match." "Kein weiterer Treffer."
    SelectLine "Select a line of the log first." "Zuerst eine Zeile im Log auswählen."
    NothingInFlight "No message is in flight now. Go back, or select one in the log."
        "Gerade ist keine Nachricht unterwegs. Zurückspulen oder eine im Log auswählen."
    SelectDue "Select a row first." "Zuerst eine Zeile auswählen."
    NoneInFlight "No message is in flight." "Keine Nachricht ist unterwegs."
    NoneInFlightTo "No message is on its way to {}." "Keine Nachricht ist unterwegs zu {}."
    NothingChosen "Nothing more happens until you choose it, under Next in the flow."
        "Weiter geht es erst mit einer Wahl unter Als Nächstes im Ablauf."
    NoCaptions "This scenario has no captions." "Dieses Szenario hat keine Untertitel."
    PressForCaption "Press {} for the first caption." "{} zeigt den ersten Untertitel."
    NoMessagesYet "No message has been sent yet." "Noch wurde keine Nachricht gesendet."
    Violated "VIOLATED at {}: {}" "VERLETZT bei {}: {}"
    NoNotes "There are no notes. They can be written in the prefs table."
        "Keine Notizen. Sie lassen sich in den Einstellungen eintragen."
    PressToPlay "Press {} to play." "{} spielt den Lauf ab."
    FirstSteps "Nothing happens here yet. Press {} and add events: activate a protocol's roles on \
        some processes and start it, or draw a figure with mark and send. Then press {} to play."
        "Hier passiert noch nichts. {} drücken und Ereignisse anlegen: die Rollen eines Protokolls \
        auf Prozessen aktivieren, dann starten, oder mit mark und send zeichnen. {} spielt den Lauf ab."
    TooSmall "Too small: needs {}x{}" "Zu klein: braucht {}x{}"
    TitleLinks "Links" "Verbindungen"
    LinksReplace "A change lists all links in the scenario, in place of `{}`." "Eine Änderung listet alle Verbindungen im Szenario auf, anstelle von `{}`."
    AddLink "Add a link" "Verbindung hinzufügen"
    RemoveLink "Remove the link" "Verbindung entfernen"
    LinkTo "Link {} to" "{} verbinden mit"
    LinkedToAll "{} is linked to all others." "{} ist mit allen anderen verbunden."
    LastLink "The last link must stay." "Die letzte Verbindung muss bleiben."
    TooManyLinks "{} links are more than the {} that can be edited here." "{} Verbindungen sind mehr als die {}, die sich hier bearbeiten lassen."
    LinkWeight "Weight" "Gewicht"
    LinkWeightHint "A number, such as 7 or 0.5" "Eine Zahl, etwa 7 oder 0.5"
    LinkDelay "Delay" "Verzögerung"
    LinkDelayHint "In ms, such as 100 or 100..250. Empty: that of its ends" "In ms, etwa 100 oder 100..250. Leer: die ihrer Enden"
    LinkLoss "Loss" "Verlust"
    LinkLossHint "In percent. Empty: that of its ends" "In Prozent. Leer: der ihrer Enden"
    PartAround "{} of {}, around {}" "{} von {}, rund um {}"
    PartSampled "a sample: {} of {}" "eine Auswahl: {} von {}"
    NoScripts "This scenario has no scripts." "Dieses Szenario hat keine Skripte."
    WaitingForProgram "waiting for the program…" "wartet auf das Programm…"
    LoadingCancelled "The scripts were not loaded." "Die Skripte wurden nicht geladen."
    Mended "With the new scripts, `{}` holds up to here." "Mit den neuen Skripten gilt `{}` bis hierher."
    OldScripts "This run still has the old scripts. {}" "Dieser Lauf hat noch die alten Skripte. {}"
    NotAnswered "Stopped. The program has not answered." "Angehalten. Das Programm hat nicht geantwortet."
    Reloaded "Reloaded the scripts." "Skripte neu geladen."

    // The inspector.
    Inspector "Inspector" "Inspektor"
    SelectProcess "Press {} to select a process." "{} wählt einen Prozess aus."
    SentAt "sent {}" "gesendet {}"
    DueAt "due at {}" "erwartet bei {}"
    ArrivedAt "arrived {} (+{}ms)" "angekommen {} (+{}ms)"
    LostAt "lost {} ({})" "verloren {} ({})"
    TimerAt "timer {} at {}" "Timer {} bei {}"
    TimerWaits "timer {}" "Timer {}"
    Traffic "sent {}, received {}" "{} gesendet, {} empfangen"

    // Prefs.
    TitlePrefs "Prefs" "Einstellungen"
    Simulation "whole simulation" "ganze Simulation"
    ModeSimple "simple" "einfach"
    ModeExpert "expert" "Experte"
    ModeKey "{} mode ({})" "Modus: {} ({})"
    Variable "Variable" "Variable"
    Value "Value" "Wert"
    Range "Range" "Bereich"
    Description "Description" "Beschreibung"
    DefaultIs "Default: {}" "Standard: {}"
    OverriddenBy "Own value on {}" "Eigener Wert bei {}"
    AboutSeed "Decides everything that is random" "Bestimmt alles Zufällige"
    AboutTitle "One line that names the story" "Eine Zeile, die den Lauf benennt"
    AboutNotes "What to watch" "Worauf zu achten ist"
    KeptInConfig "Kept in your config file." "In der Konfigurationsdatei gespeichert."
    NotKeptInConfig "Changed for now, but not kept in your config file: {}"
        "Vorerst geändert, aber nicht in der Konfigurationsdatei gespeichert: {}"
    BrokenConfig "Using the defaults, because of {}: {}" "Standardwerte gelten, wegen {}: {}"
    NotWholeNumber "\"{}\" is not a whole number of 0 or more" "\"{}\" ist keine ganze Zahl ab 0"
    Undone "Undone." "Rückgängig gemacht."
    Redone "Redone." "Wiederhergestellt."
    NothingToUndo "Nothing to undo." "Nichts rückgängig zu machen."
    NothingToRedo "Nothing to redo." "Nichts wiederherzustellen."
    Undoable "{} ({} undoes it)" "{} ({} macht es rückgängig)"

    // Events and steering.
    TitleEvents "Events" "Ereignisse"
    AllProcesses "all {} processes" "alle {} Prozesse"
    OwnerKey "by process ({})" "je Prozess ({})"
    NoEvents "No events yet. Press {} to add one, beginning with \"activate\"."
        "Noch keine Ereignisse. {} fügt eines hinzu, zuerst \"activate\"."
    ColumnTime "Time" "Zeit"
    ColumnClock "Clock" "Uhr"
    ColumnEvery "Every" "Alle"
    ColumnUntil "Until" "Bis"
    ColumnProcesses "On" "Auf"
    ColumnAction "Action" "Aktion"
    ClockGlobal "global" "global" [When::Global]
    ClockLocal "local" "lokal" [When::Local]
    ClockLamport "Lamport" "Lamport" [When::Lamport]
    ClockVector "vector" "Vektor" [When::Vector]
    AboutGlobal "The clock that is always right" "Die Uhr, die immer stimmt"
    AboutLocal "The process's own clock" "Die eigene Uhr des Prozesses"
    AboutLamport "Once its Lamport time reaches a number" "Sobald die Lamport-Zeit eine Zahl erreicht"
    AboutVector "Once its vector time reaches one number per process"
        "Sobald die Vektorzeit je Prozess eine Zahl erreicht"
    WasSteered "steered" "Eingriff"
    All "all" "alle"
    Protocol "Protocol" "Protokoll"
    Process "Process" "Prozess"
    Network "Network" "Netz"
    Message "Message" "Nachricht"
    Figure "Figure" "Abbildung"
    Steering "Steering" "Eingriffe"
    AboutActivate "Give processes a role in a protocol" "Prozessen eine Rolle in einem Protokoll geben"
    AboutStart "Set it going, from a {}" "Von einem {} aus anstoßen"
    AboutCrash "Stop until it recovers" "Steht still bis zur Erholung"
    AboutCrashSending "Stop in the middle of a send" "Absturz mitten im Senden"
    CrashAtWhich "While sending which of its messages?" "Beim Senden welcher seiner Nachrichten?"
    AlreadySent "{} has sent that one already. Its next message is number {}."
        "Die hat {} schon gesendet. Die nächste Nachricht hat die Nummer {}."
    WhoStillGetsIt "Who still gets it?" "Wer bekommt sie noch?"
    ReceiversHint "Such as 1 3, or nothing for nobody." "Etwa 1 3, oder nichts für niemanden."
    AboutRecover "Resume, with its memory" "Läuft mit altem Zustand weiter"
    AboutReboot "Restart, with stable state only" "Neustart, nur stabiler Zustand bleibt"
    AboutFreeze "Stall, then catch up" "Hält an und holt dann nach"
    FreezeFor "Freeze for how long?" "Wie lange einfrieren?"
    AboutLeave "Go for good" "Geht für immer"
    AboutJoin "Exist only from then on" "Existiert erst ab dann"
    AboutPartition "Split the network in two" "Das Netz zweiteilen"
    AboutCut "Cut one link, one way" "Eine Verbindung in einer Richtung kappen"
    AboutHeal "Restore every link" "Alle Verbindungen wiederherstellen"
    AboutDrop "Lose one message" "Eine Nachricht verlieren"
    AboutDuplicate "Deliver one twice" "Eine doppelt zustellen"
    AboutDelay "Hold one up" "Eine aufhalten"
    AboutDeliver "Have one arrive now" "Eine jetzt zustellen"
    AboutFire "Fire a timer now" "Einen Timer jetzt auslösen"
    AboutDice "Give it other random numbers" "Andere Zufallszahlen geben"
    AboutMark "A local event, with a name" "Ein lokales Ereignis mit Namen"
    AboutSend "A message of no protocol" "Eine Nachricht ohne Protokoll"
    AboutCutLine "A line across the lanes, as for a snapshot" "Eine Linie quer über die Zeitlinien, ein Schnitt"
    WhichCutTimes "When does it cross each lane?" "Wann kreuzt sie jede Zeitlinie?"
    CutHint "A time for each process from the top, such as 2s 3.5s 3s, or one for all."
        "Je Prozess eine Zeit, von oben, etwa 2s 3.5s 3s, oder eine für alle."
    AboutView "Another view, from then on" "Eine andere Ansicht ab dann"
    WhichView "What is shown?" "Was wird gezeigt?"
    AboutCaption "A line of text, from then on" "Eine Textzeile ab dann"
    WhichTimer "Which timer?" "Welcher Timer?"
    TimerHint "Its kind, such as Election." "Seine Art, etwa Election."
    WhichName "What is the event called?" "Wie heißt das Ereignis?"
    WhichCaption "What does the caption say?" "Was steht im Untertitel?"
    CaptionHint "An empty one ends the last." "Ein leerer beendet den vorigen."
    WhichNames "What are the message and its ends called?" "Wie heißen die Nachricht und ihre Enden?"
    NamesHint "Its label, and if you like the names of sending and receiving it: put(x,1), b, c. Other commas need \"quotes\"."
        "Die Beschriftung, und wahlweise Namen für Senden und Empfangen: put(x,1), b, c. Andere Kommas brauchen \"Anführungszeichen\"."
    TooManyNames "That is more than a label and two names. Put one that has a comma in \"quotes\"."
        "Das ist mehr als eine Beschriftung und zwei Namen. Was ein Komma hat, braucht \"Anführungszeichen\"."
    Unclosed "A bracket or quote is left open. Put that name in \"quotes\"."
        "Eine Klammer oder ein Zitat bleibt offen. Der Name braucht \"Anführungszeichen\"."
    Unlabelled "The message needs a label." "Die Nachricht braucht eine Beschriftung."
    WhichFlight "When does it leave, and when does it arrive?" "Wann geht sie ab, wann kommt sie an?"
    FlightHint "Two times, such as 2s 3.5s. With one, it takes a second."
        "Zwei Zeiten, etwa 2s 3.5s. Mit einer dauert es eine Sekunde."
    AboutSet "Change a value from then on" "Einen Wert ab dann ändern"
    WhichAction "What happens?" "Was passiert?"
    WhichRole "Which protocol and role?" "Welches Protokoll, welche Rolle?"
    OnWhich "{}: on which processes?" "{}: auf welchen Prozessen?"
    AtWhatTime "{}: when?" "{}: wann?"
    WhenOnClock "When? ({} time)" "Wann? (Uhr: {})"
    WhichSender "From which process?" "Von welchem Prozess?"
    WhichReceiver "To which process?" "An welchen Prozess?"
    WhichNth "Which message of {}?" "Welche Nachricht von {}?"
    NthHint "Counted from 1: the log calls P2's fifth message #2.5."
        "Ab 1 gezählt: Im Log heißt die fünfte Nachricht von P2 #2.5."
    WhichMessage "Which message?" "Welche Nachricht?"
    WhichSide "Who is cut off from the rest?" "Wer wird vom Rest getrennt?"
    WhichVariable "Which variable?" "Welche Variable?"
    DelayBy "Delay by how long?" "Wie lange verzögern?"
    TimeHint "In seconds (2.5s) or milliseconds (2500)." "In Sekunden (2.5s) oder Millisekunden (2500)."
    RepeatHint "In seconds (2.5s) or milliseconds (2500); - for none."
        "In Sekunden (2.5s) oder Millisekunden (2500); - für nie."
    ProcessesHint "Such as 1 3 10-20, or nothing for all." "Etwa 1 3 10-20, oder nichts für alle."
    NotTime "\"{}\" is not a time" "\"{}\" ist keine Zeit"
    NotProcess "\"{}\" is not a process that fits here" "\"{}\" ist kein passender Prozess"
    NoProcessFits "No process can do that now." "Das kann gerade kein Prozess."
    NobodyHolds "No process has the role for that. First add: {}"
        "Kein Prozess hat die Rolle dafür. Zuerst hinzufügen: {}"
    NeedsTwoSides "A partition needs processes on both sides." "Eine Partition braucht zwei Seiten."
    NothingToChoose "There is nothing to choose from." "Es gibt nichts auszuwählen."
    NothingFound "Nothing found." "Nichts gefunden."
    ProcessAdded "Added {}." "{} hinzugefügt."
    ProcessRemoved "Removed {} and its events" "{} samt Ereignissen entfernt"
    LastProcess "The last process cannot be removed." "Der letzte Prozess lässt sich nicht entfernen."
    SteerAt "Steer at {}" "Eingriff bei {}"
    Steered "At {}: {}" "Bei {}: {}"
    Delivered "delivered {}" "{} zugestellt"
    Dropped "dropped {}" "{} verworfen"
    AboutClearScript "Remove the scenario's own later events" "Die späteren Ereignisse des Szenarios entfernen"
    ScriptCleared "Scripted events removed: {}" "Entfernte Ereignisse des Szenarios: {}"
    ChoicesRemoved "in place of {} later steps" "statt {} späterer Schritte"
    TooLateToSteer "No event can happen this late in the run. Go back first."
        "So spät im Lauf geschieht kein Ereignis mehr. Zuerst zurückspulen."
    SteeringCleared "Steered events removed: {}" "Entfernte Eingriffe: {}"

    // Checking.
    Checking "Check" "Prüfung"
    WhichFaults "Tries {} seeds, each with its own random faults. Enter takes the selected line."
        "Probiert {} Seeds mit je eigenen zufälligen Fehlern. Enter nimmt die gewählte Zeile."
    ClaimedFaults "as claimed" "wie zugesichert"
    AboutClaimed "Those that each property claims to survive" "Die jede Eigenschaft aushalten soll"
    NoFaults "none" "keine"
    AboutNoFaults "Vary only the seed" "Nur den Seed ändern"
    OtherFaults "Every property under" "Jede Eigenschaft unter"
    SeedsTried "{} of {} seeds tried" "{} von {} Seeds probiert"
    Shrinking "Found a failure; making it smaller…" "Fehler gefunden; er wird verkleinert…"
    Exploring "Explore" "Erkundung"
    WhichToExplore "Tries every order of events, with one fault at most. Enter takes the selected line."
        "Probiert jede Reihenfolge mit höchstens einem Fehler. Enter nimmt die gewählte Zeile."
    AboutOnlyOrder "Vary only the order" "Nur die Reihenfolge ändern"
    StatesFound "Depth {}: {} states" "Tiefe {}: {} Zustände"
    CheckPassed "No failure found" "Kein Fehler gefunden"
    CheckFailed "Found a failure, and opened it in this tab" "Fehler gefunden und in diesem Tab geöffnet"

    // Experiments.
    CycleOf "cycle {} / {}" "Zyklus {} / {}"
    CycleIs "cycle" "Zyklus"
    AxisTime "time" "Zeit"
    Nodes "{} nodes" "{} Knoten"
    NothingObserved "No observer has told anything." "Kein Beobachter hat etwas gemeldet."
    TimeOf "time {} / {}" "Zeit {} / {}"
    NetworkSize "network size" "Netzgröße"
    NodesBy "nodes by {}" "Knoten nach {}"
    Degree "degree" "Grad"
    LogScale "log" "log."

    // Files and tabs.
    Welcome "New here? A lesson is a good way to begin" "Neu hier? Eine Lektion ist ein guter Anfang"
    StartTab "start" "Start"
    Untitled "untitled" "unbenannt"
    NewScenario "new" "neu"
    AboutNew "An empty scenario with three processes" "Ein leeres Szenario mit drei Prozessen"
    OpenFile "open…" "öffnen…"
    AboutOpen "A scenario, a VS-Sim file or a PeerSim config" "Szenario, VS-Sim-Datei oder PeerSim-Konfiguration"
    MoreExamples "More examples" "Weitere Beispiele"
    Algorithms "algorithms" "Algorithmen"
    AboutAlgorithms "Watch and break the classics, from clocks to Raft" "Klassiker ansehen und stören, von Uhren bis Raft"
    Exercises "exercises" "Übungen"
    AboutExercises "Find and mend the bug in a short Lua protocol" "Den Fehler in einem Lua-Protokoll finden und beheben"
    Homework "homework" "Hausaufgaben"
    AboutHomework "Write a protocol, and have a judge test it" "Ein Protokoll schreiben und prüfen lassen"
    Experiments "experiments" "Experimente"
    AboutExperiments "Chart gossip among thousands of nodes" "Gossip unter Tausenden von Knoten, in Diagrammen"
    YourOwn "Your own" "Eigenes"
    Recent "Recent files" "Zuletzt geöffnet"
    TopicLessons "Lessons" "Lektionen" [Topic::Lessons]
    TopicFirstSteps "First steps" "Erste Schritte" [Topic::FirstSteps]
    TopicClocks "Clocks" "Uhren" [Topic::Clocks]
    TopicMulticast "Multicast" "Multicast" [Topic::Multicast]
    TopicCommit "Commit" "Commit" [Topic::Commit]
    TopicOrdering "Ordering" "Ordnung" [Topic::Ordering]
    TopicElection "Election" "Wahl" [Topic::Election]
    TopicExclusion "Mutual exclusion" "Wechselseitiger Ausschluss" [Topic::Exclusion]
    TopicSnapshot "Snapshot" "Schnappschuss" [Topic::Snapshot]
    TopicWaves "Waves and trees" "Wellen und Bäume" [Topic::Waves]
    TopicRouting "Routing" "Routing" [Topic::Routing]
    TopicSymmetry "Symmetry breaking" "Symmetriebrechung" [Topic::Symmetry]
    TopicStabilisation "Stabilisation" "Stabilisierung" [Topic::Stabilisation]
    TopicConsensus "Consensus" "Konsens" [Topic::Consensus]
    TopicReplication "Replication" "Replikation" [Topic::Replication]
    TopicMembership "Membership" "Mitgliedschaft" [Topic::Membership]
    TopicLookup "Lookup" "Suche" [Topic::Lookup]
    TopicByzantine "Byzantine" "Byzantinische Fehler" [Topic::Byzantine]
    TopicGossip "Gossip experiments" "Gossip-Experimente" [Topic::Gossip]
    TopicExercises "Exercises" "Übungen" [Topic::Exercises]
    TopicBenchmarks "Benchmarks" "Benchmarks" [Topic::Benchmarks]
    TopicHomework "Homework" "Hausaufgaben" [Topic::Homework]
    NothingOpen "Nothing is open in this tab." "In diesem Tab ist nichts geöffnet."
    OnlyScenarios "That works only in a scenario." "Das geht nur in einem Szenario."
    TabCompletes "Tab completes the path." "Tab ergänzt den Pfad."
    NoSuchFiles "No file begins like that." "Keine Datei fängt so an."
    NeedsFileName "That needs the name of a file." "Es fehlt der Name einer Datei."
    WrongExtension "It could not be opened again under that name. End the name in .{}"
        "Unter diesem Namen ließe es sich nicht wieder öffnen. Die Endung ist .{}"
    Saved "Saved {}" "{} gespeichert"
    Exported "Exported {}" "{} exportiert"
    ExportedUntilHalt "Exported {}, but the run {}" "{} exportiert, aber der Lauf brach ab: {}"
    Exporting "exporting…" "exportiert…"
    ExportCancelled "The export was cancelled." "Der Export wurde abgebrochen."
    QuitAfterExport "Quitting once the export is written. {} cancels it."
        "Ende, sobald der Export geschrieben ist. {} bricht ihn ab."
    NotAnExport "{} is a scenario, graph, config or script. Choose another name."
        "{} ist ein Szenario, Graph, Skript oder eine Konfiguration. Bitte anders benennen."
    WrongFormat "That would not be a .{} file. End the name in .{}"
        "Das wäre keine .{}-Datei. Die Endung ist .{}"
    AlreadyOpen "It is open already, with unsaved changes." "Schon geöffnet, mit ungespeicherten Änderungen."
    NotWritten "{} was not written: {}" "{} wurde nicht geschrieben: {}"
    Consent "Run programs?" "Programme ausführen?"
    IsProgram "{} is a program, and can do whatever you can. Run the programs in {}, now and later?" "{} ist ein Programm und hat alle Rechte dieses Kontos. Die Programme in {} jetzt und künftig ausführen?"
    Distrust "No, do not run it" "Nein, nicht ausführen"
    Trust "Yes, I trust this folder" "Ja, ich vertraue diesem Ordner"
    Overwriting "Overwrite?" "Überschreiben?"
    Exists "{} already exists." "{} gibt es schon."
    ChangedOnDisk "{} has changed on disk since it was opened." "{} wurde seit dem Öffnen anderswo geändert."
    KeepFile "No, leave it as it is" "Nein, so lassen"
    Overwrite "Yes, overwrite it" "Ja, überschreiben"
    Unsaved "There are unsaved changes in {}." "Ungespeicherte Änderungen in {}."
    SaveFirst "Save first" "Zuerst speichern"
    QuitAnyway "Yes, quit and lose them" "Ja, beenden und verwerfen"
    CloseAnyway "Yes, close and lose them" "Ja, schließen und verwerfen"
    Stay "No, stay" "Nein, bleiben"
    Recovery "Restore unsaved work?" "Ungespeicherte Arbeit wiederherstellen?"
    LeftUnsaved "lanesim ended with unsaved changes in {}." "lanesim endete mit ungespeicherten Änderungen in {}."
    Restore "Yes, restore" "Ja, wiederherstellen"
    RestoreLater "Not now; ask again next time" "Jetzt nicht; nächstes Mal wieder fragen"
    Discard "Discard them" "Verwerfen"
    Restored "Restored. Press {} to save." "Wiederhergestellt. {} speichert."
    NoBackup "No recovery file can be kept, so save often: {}"
        "Keine Sicherungsdatei möglich, daher oft speichern: {}"
    ExportsAll "Exports the whole run." "Exportiert den ganzen Lauf."
    ExportsUntil "Exports the run up to {}." "Exportiert den Lauf bis {}."
    FormatSvg "The lanes, states or network on screen, drawn" "Zeitlinien, Zustände oder Netz, gezeichnet"
    FormatTikz "The same drawing, for LaTeX" "Dieselbe Zeichnung, für LaTeX"
    FormatText "The diagram as text" "Das Diagramm als Text"
    FormatFlow "The flow, as it is filtered" "Der Ablauf, wie er gefiltert ist"
    FormatStates "The states, as a table" "Die Zustände, als Tabelle"
    FormatMermaid "A Mermaid sequence diagram" "Ein Mermaid-Sequenzdiagramm"
    FormatDot "The graph, for Graphviz" "Der Graph, für Graphviz"
    FormatShiviz "A log with vector clocks, for ShiViz" "Ein Log mit Vektoruhren, für ShiViz"
    FormatLog "The log, as it is filtered" "Das Log, wie es gefiltert ist"
    FormatJsonl "The trace, as JSON lines" "Der Verlauf, als JSON-Zeilen"
    InDrawings "In a drawing" "In einer Zeichnung"
    PartTitle "title" "Titel" [Part::Title]
    PartAxis "axis" "Achse" [Part::Axis]
    PartMargin "margin" "Rand" [Part::Margin]
    PartLegend "legend" "Legende" [Part::Legend]
    PartStamps "stamps" "Zeitstempel"
    BoxesToFill "blank, to fill in" "leer, zum Ausfüllen"
    FontSize "font size" "Schriftgröße"
    SizeToFit "to fit" "passend"
    FontSizeHint "In points; nothing for the largest that fits" "In Punkt; leer für die größte, die passt"
}
