//! The states at any cursor, and their table.

use std::fs;

use itertools::Itertools;

use super::*;
use crate::diagram::{ENGLISH, Order, States, Table};
use crate::history::{Replay, Snapshot};

fn table(setup: &Setup, to: i64) -> String {
    let (options, mut out) =
        (Options { to: Some(to), ascii: true, ..Options::default() }, Vec::new());
    let outcome = export::run_with(setup, Format::States, &options, &mut out).unwrap();
    assert_eq!(outcome.halt, None);
    String::from_utf8(out).unwrap().split_once("\n\n").unwrap().1.to_owned()
}

/// Three processes, each of which runs `on_start` once a second.
fn scripted(declaration: &str, on_start: &str) -> Result<Setup, String> {
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "local p = protocol {{ name = 'p', {declaration} }}
         function p.on_start(ctx, state) {on_start} end"
    );
    let scenario = r#"Scenario(version: 1, scripts: ["p.lua"], prefs: { "sim.seconds": 300 }, events: [
        (at: Global(0), action: Activate("p", Peer)),
        (at: Global(0), every: 1000, action: Start("p")),
    ])"#;
    fs::write(folder.path().join("p.lua"), script).unwrap();
    fs::write(folder.path().join("p.ron"), scenario).unwrap();
    let source = Source::find(folder.path().join("p.ron").to_str().unwrap()).unwrap();
    let document = Document::open(source, &registry()).map_err(|error| error.to_string())?;
    Ok(document.setup().unwrap())
}

#[test]
fn a_replay_remembers_each_step_as_it_was() {
    let examples = ["raft", "2pc", "swim", "sync-compared"].map(|name| example(name, &[]));
    for setup in examples.into_iter().chain([eventful(1), eventful(2)]) {
        let history = record(&setup);
        let end = view_at(&history, i64::MAX).cursor;
        let mut replay = Replay::at(&history, end).unwrap();
        assert_eq!(replay.records(), history.indices());
        let mut simulation = Simulation::new(&setup).unwrap();
        for (index, record) in history.records(history.indices()) {
            simulation.advance(Time::NEVER, record.step - simulation.steps()).unwrap();
            for (lane, process) in simulation.processes().enumerate() {
                let (records, real) =
                    (history.step_of(index).end, Snapshot::of(&process, history.setup()));
                assert_eq!(*replay.snapshot(lane, records), real, "{record}");
                assert_eq!(replay.timers(lane, records), real.timers);
            }
        }
    }
}

#[test]
fn of_large_changes_fewer_are_remembered() {
    let kept = |on_start| {
        let history = record(&scripted("state = { text = '' }", on_start).unwrap());
        let records = Replay::at(&history, view_at(&history, i64::MAX).cursor).unwrap().records();
        assert_eq!(records.end, history.indices().end);
        records.end - records.start
    };
    assert_eq!(kept("state.text = 'x'"), 903);
    assert_eq!(kept("state.text = ('x'):rep(200000)"), 903);
    let anew = "state.text = (state.text:sub(1, 1) == 'x' and 'y' or 'x'):rep(200000)";
    assert!((300..340).contains(&kept(anew)));
}

#[test]
fn logs_line_up_and_the_last_change_is_marked() {
    let setup = example("raft", &["sim.view.fields=-submitted, -answered, -office, -next timer"]);
    insta::assert_snapshot!(table(&setup, 15_546));
}

#[test]
fn a_table_keyed_by_pid_reads_alike_in_all_rows_and_at_all_times() {
    let keyed = "state.votes = ({ {'a', 'b'}, {[2] = 'c', [3] = 'd'}, {} })[ctx.pid]
                 state.deep = {{ at = state.votes }}";
    let setup = scripted("state = { votes = {}, deep = {} }", keyed).unwrap();
    insta::assert_snapshot!(table(&setup, 500));

    let later = "state.seen[1] = state.seen[1] or {}; local seen = state.seen[1]
                 seen[seen[2] and 1 or 2] = true";
    let setup = scripted("state = { seen = {} }", later).unwrap();
    assert_eq!(table(&setup, 2500).matches("1: true, 2: true").count(), 3);
}

#[test]
fn a_script_can_say_which_fields_come_first() {
    let headings = |declaration| {
        let table = table(&scripted(declaration, "")?, 1);
        Ok::<_, String>(table.lines().next().unwrap().split_whitespace().join(" "))
    };
    assert_eq!(headings("state = { a = 1, b = 2, c = 3 }").unwrap(), "a b c");
    assert_eq!(
        headings("state = { a = 1, b = 2, c = 3 }, main_fields = { 'c', 'b' }").unwrap(),
        "c b a"
    );
    let error = headings("state = { term = 1 }, main_fields = { 'trem' }").unwrap_err();
    assert!(error.contains("p.lua:1: the state has no field `trem` to show"), "{error}");
}

#[test]
fn every_main_field_of_a_bundled_protocol_is_one() {
    for definition in registry().iter().filter(|definition| !definition.main_fields.is_empty()) {
        let history = record(&example(&definition.name, &[]));
        let mut replay = Replay::at(&history, view_at(&history, i64::MAX).cursor).unwrap();
        let names = history.indices().step_by(7).flat_map(|index| {
            let part = (history.cursor_after(history.step_of(index).end - 1), 0..3);
            States::new((&history, &mut replay), part, &Order::default(), ENGLISH, 80).order.0
        });
        let names = names.map(|(name, _)| name + ".").unique().collect_vec();
        for field in &definition.main_fields {
            assert!(names.iter().any(|name| name.starts_with(&format!("{field}."))), "{field}");
        }
    }
}

#[test]
fn a_long_list_shows_its_end_on_screen_and_all_in_an_export() {
    let grow = "if ctx.pid ~= 2 or #state.log < 3 then
                    table.insert(state.log, { term = #state.log + 1, cmd = 'x' })
                end";
    let setup = scripted("state = { log = {} }", grow).unwrap();
    let exported = table(&setup, 199_500);
    let first = exported.lines().filter_map(|line| line.strip_prefix(" P1"));
    assert!(first.flat_map(str::split_whitespace).eq((1..=200).map(|term| format!("x/{term}"))));

    let history = record(&setup);
    let cursor = view_at(&history, 199_500).cursor;
    let mut replay = Replay::at(&history, cursor).unwrap();
    let look = plain(true);
    let states =
        States::new((&history, &mut replay), (cursor, 0..3), &Order::default(), look.words, 38);
    let table = Table { rows: &states.rows, look: &look, selected: None };
    let bands = states.bands(40, Some(1));
    let lines = bands.iter().flat_map(|band| table.lines(band)).collect_vec();
    insta::assert_snapshot!(
        lines.iter().map(|line| line.to_string().trim_end().to_owned()).join("\n")
    );
}

#[test]
fn odd_values_stay_printable_and_in_their_columns() {
    let odd = r"state.a = ({ false, {1, 2}, {x = 1} })[ctx.pid]
                state.b = ({ '\27[31m', '領導', '' })[ctx.pid]
                state.c = { ['k\n'] = 0 / 0, [true] = print }
                state.d = { e = { f = { g = { h = { i = 1 } } } } }";
    let setup = scripted("state = { a = 0, b = 0, c = 0, d = 0 }", odd).unwrap();
    insta::assert_snapshot!(table(&setup, 1500));
}

#[test]
fn a_field_called_status_is_told_from_the_status() {
    let setup = scripted("state = { status = 'own' }", "ctx:status('shown')").unwrap();
    let words = table(&setup, 1).split_whitespace().take(6).join(" ");
    assert_eq!(words, "state status status P1 shown own");
}

#[test]
fn an_output_outlasts_its_record() {
    let once = "if not state.done then ctx:output('Decided') end state.done = true ctx:log(('x'):rep(4000))";
    let setup = scripted("state = { done = false }, outputs = { Decided = {} }", once).unwrap();
    let mut history = record(&setup);
    history.set_limit(1);
    let (index, output) = history.last_output(0, u64::MAX).unwrap();
    assert!(index < history.indices().start && output.value().to_string().contains("Decided"));
}

#[test]
fn many_processes_get_a_table_for_each_hundred() {
    let values = ["sim.process.num=250", "sim.view.fields=status, stat"];
    let (setup, mut out) = (puppets(&values, [tell(0, 150, "status odd")]), Vec::new());
    let outcome = export::run(&setup, Format::States, &mut out).unwrap();
    let text = String::from_utf8(out).unwrap();
    let rows = text.split("\n\n").skip(1).map(|table| table.matches('P').count());
    assert!(rows.eq([100, 100, 50]) && text.matches("status").count() == 1, "{text}");
    assert!(matches!(&outcome.warnings[..], [only] if only.contains("no process has `stat`")));
}
