//! Rounds, links, marks, outputs and judges, in each view.

use super::*;

const JUDGED: &str = r#"Scenario(version: 1, scripts: ["echo.lua"], judge: "judge.lua",
    prefs: { "message.sendingtime.min": 1000, "message.sendingtime.max": 1000 },
    events: [
        (at: Global(0), action: Activate("echo", Peer)),
        (at: Global(0), on: [1], action: Start("judge")),
    ])"#;

const JUDGE: &str = r#"local echo = judge {
  protocol = "echo", state = { asked = 0 }, outputs = { Said = { "word" } }, timers = { Think = {} },
}
function echo.on_start(ctx) ctx:set_timer(500, "Think") end
function echo.on_timer.Think(ctx, state)
  state.asked = state.asked + 1
  ctx:request("say hello")
end
function echo.on_output.Said(ctx) ctx:set_timer(9000, "Think") end
echo.always("modest", "delay", function(process) expect(process.state.asked < 9, "too many") end)
"#;

const ECHO: &str = r#"local echo = protocol {
  name = "echo", state = { heard = 0 }, requests = { say = "" },
  messages = { There = "string" }, outputs = { Said = { "word" } },
}
function echo.on_request.say(ctx, _, text) ctx:send(2, "There", text) end
function echo.on_message.There(ctx, state, _, word)
  state.heard = state.heard + 1
  ctx:output("Said", { word = word })
end
"#;

#[test]
fn outputs_are_shown_and_their_judge_is_not() {
    let home = home(&[("homework.ron", JUDGED), ("judge.lua", JUDGE), ("echo.lua", ECHO)]);
    let mut user = User::open(&home, &["homework.ron"]);
    user.keys("g '2s enter").sees("P2 output Said word hello");
    user.keys("2").sees("output Said word hello").sees("Nothing is due").misses("Think");
    user.keys("3").sees("last output").sees("[Said word hello]").sees("heard");
    user.keys("A").misses("asked").misses("judge").misses("Think");
    user.keys("g '1s enter").misses("last output");
}

#[test]
fn the_flow_has_a_row_for_what_a_process_does_in_a_round() {
    let mut user = example("floodset", &[]);
    user.keys("2 g '1.5s enter").sees("P3    round  2").sees("P3: {2,3,4}").misses("status");
    user.sees("round  2  the messages of round 1 arrive");
}

#[test]
fn marks_and_links_that_go_down_are_named() {
    let mut user = example("distance-vector", &[]);
    user.keys("g '4101 enter z").sees("link to P2 down").sees("P2 unmark link to P1");
    user.keys("2").sees("link  to P1 is down").sees("unmarks link to P1");
    user.keys("3 A g '344 enter").sees("marked links").sees("[P1]");
    user.keys("1").sees("marks P1");
}

#[test]
fn no_row_of_the_flow_that_has_happened_is_cut_at_80_columns() {
    for name in ["raft", "chord", "maekawa", "swim", "paxos", "echo", "floodset"] {
        let mut user = example(name, &[]);
        for keys in ["2 g '1.5s enter", "g '4.5s enter", "G"] {
            let screen = user.keys(keys).screen(80, 24);
            let mut past = screen.lines().take_while(|line| !line.contains("─ Next"));
            assert!(!past.any(|line| line.contains('…')), "{screen}");
        }
    }
}

#[test]
fn a_message_that_has_just_set_out_names_its_ends() {
    let screen = example("raft", &[]).keys("g '14001 enter").screen(80, 24);
    assert!(screen.contains("P5→P1,P2,P4 Append"), "{screen}");
}
