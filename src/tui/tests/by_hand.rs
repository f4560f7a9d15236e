//! Choosing each step, drawing a figure and giving a lecture, by keys alone at 80x24.

use super::*;

fn manual(name: &str) -> User {
    example(name, &["sim.manual=true"])
}

impl User {
    fn small(&mut self) -> String {
        self.screen(80, 24)
    }

    /// Goes down the list of what is due, to the row that says `text`.
    #[track_caller]
    fn select(&mut self, text: &str) -> &mut Self {
        for _ in 0..40 {
            let screen = self.small();
            let mut due = screen.lines().skip_while(|line| !line.contains("─ Next"));
            if due.any(|line| {
                line.starts_with("│▶") && line.split_whitespace().join(" ").contains(text)
            }) {
                return self;
            }
            self.keys("down");
        }
        panic!("no {text:?} is due in\n{}", self.small());
    }

    #[track_caller]
    fn choose(&mut self, text: &str) -> &mut Self {
        self.select(text).keys("enter esc")
    }

    /// The terms in each log, as the states show them side by side.
    fn terms(&mut self) -> Vec<String> {
        let screen = self.small();
        let rows = screen.lines().filter(|line| line.chars().nth(2) == Some('P')).take(5);
        rows.map(|row| row.split("/t").skip(1).map(|rest| &rest[..1]).join(" ")).collect()
    }
}

/// The keys are those of the manual.
#[test]
fn figure_8_of_the_raft_paper_is_played_by_hand() {
    let manual_page = include_str!("../../../docs/teaching.md");
    let rows = manual_page.lines().skip_while(|line| !line.starts_with("| Stage |")).skip(2);
    let stages = rows.map_while(|row| row.split('`').nth(1)).collect_vec();
    let logs = [
        ["1"; 5],
        ["1 2", "1 2", "1", "1", "1"],
        ["1 2", "1 2", "1", "1", "1 3"],
        ["1 2 4", "1 2", "1 2", "1", "1 3"],
        ["1 3"; 5],
    ];
    let mut user = manual("raft");
    for (keys, logs) in stages.iter().zip_eq(logs) {
        let screen = user.keys(keys).small();
        assert_eq!(user.terms(), logs, "{keys}\n{screen}");
        assert!(screen.contains("─ Next") && !screen.contains("VIOLATED"), "{screen}");
    }
    assert!(stages.iter().flat_map(|keys| keys.split(' ')).count() <= 65);

    user.keys("W '~/eight.ron enter");
    let mut again = User::open(&user.home, &["eight.ron"]);
    assert_eq!(again.keys("3 g '3s enter").terms(), ["1 3"; 5]);
}

#[test]
fn an_example_can_be_played_without_its_script() {
    let mut user = manual("raft");
    user.keys("3 enter").sees("7.500s").keys("s 'script enter").sees("removed: 5");
    assert_eq!(user.misses("7.500s").events(), ["Global(0) [] activate raft Peer"]);
    assert_eq!(user.scenario_tab().scenario().title, "");
    assert_eq!(user.keys("u").events().len(), 6);
}

#[test]
fn one_key_drops_all_in_flight_and_each_loss_has_one_row() {
    let mut user = manual("raft");
    user.keys("enter enter ?to-process '3 enter").sees("* deliver to P3").sees("drop to P3");
    user.keys("delete").sees("dropped 1").keys("ctrl-l").sees("* deliver all");
    let screen = user.keys("delete").sees("dropped 3").screen(110, 40);
    assert_eq!(screen.matches("lost: dropped").count(), 4, "{screen}");
    user.misses("to be dropped").keys("delete").sees("No message is in flight");
    user.keys("u u *").sees("delivered 4");

    let mut user = User::with_commit();
    user.keys("g '500 enter s 'duplicate enter enter delete").sees("dropped 3");
    user.keys("g '1600 enter").misses("voted").misses("no such message");
}

#[test]
fn the_states_say_which_message_is_selected() {
    User::with_commit().keys("g '500 enter 3 m").sees("#2.1 P2 → P1  AskVote");
    let screen = manual("raft").keys("3 enter enter m m").small();
    assert!(
        screen.lines().any(|line| line.starts_with("│▶") && line.contains("P1→P3")),
        "{screen}"
    );
}

#[test]
fn a_caption_and_a_view_belong_to_the_moment_on_screen() {
    let mut user = manual("raft");
    user.keys("3 enter enter ?to-process '1 enter c g '60 enter").misses("crashed");
    user.keys("s 'caption enter 'Tpyo enter s 'caption enter 'Standing enter s 'view enter enter");
    let told = user.events().split_off(8);
    assert_eq!(
        told,
        ["Global(59) [] caption Standing", "Global(59) [] set   sim.view.show = states"]
    );
    user.keys("r 1 )").sees("Standing").sees("─ States").sees("candidate t1").misses("crashed");
    user.keys("s 'set enter 'view enter 'netwrk enter").sees("unknown word `netwrk`");
    assert_eq!(user.keys("esc ?clear-steering").events().len(), 8);
}

#[test]
fn a_label_keeps_its_commas_and_the_run_grows_with_the_figure() {
    let mut user = User::with_file("empty.ron", "Scenario(version: 1)");
    user.keys("e a 'send enter enter enter 'put(x,1),b enter '20s enter esc").sees("21.001s / 31s");
    assert_eq!(user.events(), ["Global(20000) [P1] send  put(x,1) to P2"]);
}

#[test]
fn the_clock_figure_is_drawn_from_an_empty_scenario() {
    let mut user = User::open(&home(&[]), &[]);
    user.keys("/ 'new enter e a 'mark enter enter enter enter");
    user.keys("a 'send enter enter enter enter enter");
    user.keys("a 'send enter enter enter 'm2,d,f enter enter");
    user.keys("a enter enter '3 enter '2s enter esc");
    assert!(user.scenario_tab().scenario().events.iter().all(|event| !event.steered));

    // Each name stands over its event, and its stamp under it.
    let stamps = |screen: String| {
        let lines = screen.lines().map(|line| line.chars().collect_vec()).collect_vec();
        let stamp = |name| {
            let is_name = |line: &Vec<char>, x: usize| {
                line[x] == name && !line[x - 1].is_alphanumeric() && !line[x + 1].is_alphanumeric()
            };
            let (y, x) = itertools::iproduct!(2..18, 1..79)
                .find(|(y, x)| is_name(&lines[*y], *x))
                .unwrap_or_else(|| panic!("no {name} in\n{screen}"));
            let is_part = |sign: &&char| sign.is_ascii_digit() || **sign == ',';
            let start = x - lines[y + 2][..x].iter().rev().take_while(is_part).count();
            String::from_iter(lines[y + 2][start..].iter().take_while(is_part))
        };
        ['a', 'b', 'c', 'd', 'e', 'f'].map(stamp)
    };
    let plain = user.small();
    assert!(plain.contains("m1") && plain.contains("m2") && !plain.contains('╭'), "{plain}");
    user.keys("x 'svg enter '~/plain.svg enter");
    assert_eq!(stamps(user.keys("v").small()), ["1", "2", "3", "4", "1", "5"]);
    let vectors = ["1,0,0", "2,0,0", "2,1,0", "2,2,0", "0,0,1", "2,2,2"];
    assert_eq!(stamps(user.keys("v").small()), vectors);
    user.keys("x 'svg enter '~/stamped.svg enter");
    let [plain, stamped] = ["plain.svg", "stamped.svg"].map(|name| user.read(name));
    assert!(vectors.iter().all(|vector| stamped.contains(vector) && !plain.contains(vector)));
    // The last event has room, and its name stands above it as on screen.
    let height = |text: &str| {
        let line = stamped.lines().rfind(|line| line.contains(&format!(">{text}<")));
        line.unwrap().split('"').nth(3)
    };
    assert_eq!(["f", "(2,2,2)"].map(height), ["e", "(0,0,1)"].map(height));
    user.keys("2")
        .sees("event  a  (1,0,0)")
        .sees("send  m1 to P2  event b  (2,0,0)")
        .sees("event f  (2,2,2)");
    assert_eq!(user.keys("1 v").small().matches("[     ]").count(), 6);
}

#[test]
fn a_send_that_would_arrive_too_early_is_refused_where_it_is_typed() {
    let mut user = User::with_file("empty.ron", "Scenario(version: 1)");
    user.keys("e a 'send enter enter enter enter '3s_2s enter").sees("before it leaves");
    assert!(user.events().is_empty());
}

#[test]
fn enter_brings_a_message_or_a_timer_forward_in_a_timed_run() {
    let mut user = User::with_commit();
    user.keys("2 g '500 enter").choose("P2→P3 AskVote");
    assert_eq!(user.events().last().unwrap(), "Global(500) [] deliver #2.1 to P3");
    user.sees("P3: voted yes").misses("P1: voted yes").choose("P2 timer");
    assert!(user.events().last().unwrap().starts_with("Global(501) [P2] fire"));
    // An event of the scenario is only gone to.
    user.choose("P1 crash").sees("2.501s / ");
    assert_eq!(user.events().len(), 7);
    assert_eq!(user.keys("u u").events().len(), 5);
}

#[test]
fn a_manual_run_waits_and_each_choice_has_its_own_time() {
    let mut user = User::with_file(
        "commit.ron",
        &COMMIT.replace("\"sim.seconds\": 10", "\"sim.manual\": true, \"sim.seconds\": 1"),
    );
    user.keys("enter").sees("waits").keys("right").sees("until you choose");
    user.keys("space").wait(5000).sees("‖ 0.001s / ").keys("G").sees("‖ 0.001s / ");
    user.keys("?to-process '3 enter *").sees("P3: voted yes").misses("P1: voted yes");
    user.keys("?to-process '3 enter *").sees("No message is on its way to P3").keys("esc *");
    let steps = |user: &mut User| user.events().split_off(5);
    let first = "Global(50) [] deliver #2.1 to P3";
    assert_eq!(
        steps(&mut user),
        [first, "Global(100) [] deliver #2.1 to P1", "Global(110) [] deliver #3.1 to P2"]
    );

    user.keys("u").sees("‖ 0.100s / ").misses("P1: voted yes").keys("U").sees("P1: voted yes");
    // Following the plan changes nothing, and leaving it replaces the rest.
    user.keys("r enter enter").sees("P3: voted yes");
    assert_eq!(steps(&mut user).len(), 3);
    user.select("P2 timer").keys("enter").sees("in place of 2 later steps");
    assert!(
        matches!(&steps(&mut user)[..], [one, fire] if one == first && fire.starts_with("Global(100) [P2] fire"))
    );
    // The run grows as its time is used up.
    user.keys("g '990 enter enter enter").sees("1.041s / 11s").misses("stopped");
    user.keys(&"enter ".repeat(12)).misses("Select a line");
}

#[test]
fn keys_jump_between_captions_which_can_change_the_view() {
    let lecture = COMMIT.replace(
        "events: [",
        r#"events: [
            (at: Global(1000), action: Caption("Both are asked.")),
            (at: Global(2000), action: Caption("Both have answered.")),
            (at: Global(2000), action: Set("sim.view.show", "states")),
            (at: Global(3000), action: Caption("")),"#,
    );
    let mut user = User::with_file("lecture.ron", &lecture);
    user.keys("A )").sees("1/3").sees("Both are asked.").sees("1.001s / ").sees("─ Lanes");
    user.keys(")").sees("Both have answered.").sees("─ States").misses("─ Log");
    user.keys("g '2500 enter").sees("Both have answered.").keys("(").sees("2.001s / ");
    user.keys("(").sees("Both are asked.").sees("─ Lanes").keys(") )").misses("Both");
    user.keys("2").misses("sim.view");
    user.keys("s 'caption enter 'Mine enter").sees("Mine").keys("?clear-steering").sees("Mine");
    user.keys("p / 'view.show enter 'stats enter").sees("unknown word `stats`");
}

#[test]
fn lists_and_the_editor_call_processes_by_their_names() {
    let mut user =
        User::with_file("named.ron", &COMMIT.replace("prefs:", "names: { 2: \"boss\" }, prefs:"));
    user.keys("?to-process").sees("P2 boss").keys("'boss enter s").sees("(P2 boss)");
    user.keys("esc e").sees("P2 boss").keys("a 'crash enter").sees("[ ] P2 boss");
}

#[test]
fn a_cut_line_has_a_mark_on_each_lane() {
    let mut user = User::with_file("empty.ron", "Scenario(version: 1)");
    user.keys("e a 'cut_line enter '1s_2s enter '1s_2s_1.5s enter a 'cut_line enter '3s enter");
    let mut marks = user.scenario_tab().scenario().events.iter().map(|event| match &event.action {
        crate::lanes::Action::Mark(name) => format!("{:?} {:?} {name}", event.at, event.on),
        other => panic!("{other}"),
    });
    assert_eq!(
        marks.join(", "),
        "Global(1000) [P1] cut, Global(2000) [P2] cut, Global(1500) [P3] cut, Global(3000) [] cut 2"
    );
}

#[test]
fn no_step_shows_a_caption_before_what_it_tells_of() {
    let mut user = example("lamport-clocks", &[]);
    for key in ["right"; 4].into_iter().chain(["left"; 5]) {
        let screen = user.keys(key).small();
        assert!(screen.contains('●') || !screen.contains("event a gets"), "{screen}");
    }
}

#[test]
fn a_lesson_fills_a_large_screen_with_a_second_view() {
    let mut user = example("raft-figure-8", &[]);
    let mut views = |keys, width, height| {
        let screen = user.keys(keys).screen(width, height);
        ["─ Lanes", "─ States", "─ Next"].map(|title| screen.contains(title))
    };
    assert_eq!(views(")", 80, 24), [false, true, false]);
    assert_eq!(views(")", 160, 45), [true, true, false]);
    assert_eq!(views("1", 160, 45), [true, false, false]);

    let mut user = example("vector-clocks", &[]);
    user.screen(160, 45);
    let screen = user.keys(") ) )").screen(160, 45);
    assert!(screen.contains("event  a") && screen.matches("caption").count() == 1, "{screen}");
}
