//! What a wrong config is told, and what editing does to a file.

use lanesim::cycles::Range;
use lanesim::prefs::Value;

use super::{AVERAGE, events, experiment, parse};

#[test]
fn an_error_names_the_line_and_the_cause() {
    let nested = format!("init.net.k {}1{}", "(".repeat(99), ")".repeat(99));
    let cases = [
        (
            "init.net.k DEGRE\nDEGREE 3",
            "12: init.net.k: `DEGRE` is not defined; did you mean `DEGREE`?",
        ),
        ("A 1/0\ninit.net.k A", "12: A: division by zero"),
        ("A B\nB A\ninit.net.k A", "13: B: `A` is defined in terms of itself"),
        ("init.net.k sqrt(4)", "12: init.net.k: `sqrt` cannot be called"),
        ("init.net.k 1,5", "12: init.net.k: `1,5` has a decimal comma"),
        ("A 2*0,5\ninit.net.k A", "12: A: `2*0,5` has a decimal comma"),
        ("A “5”\ninit.net.k A", "12: A: `“5”` has smart quotes"),
        ("init.values.max –5", "12: init.values.max: `–5` has a typographic dash"),
        ("init.net ‘WireKOut’", "12: init.net: `‘WireKOut’` has smart quotes"),
        ("init.values.protocol \"avg\"", "12: init.values.protocol: `\"avg\"` has quotes"),
        ("init.net.k 2^-1", "12: init.net.k: an integer has no negative power"),
        ("init.net.k 9^9^9", "12: init.net.k: a number is larger than the limit"),
        (&nested, "12: init.net.k: the expression is nested deeper than the limit of 64"),
        ("init.net.k", "12: init.net.k: is missing"),
        ("init.net.undir false", "12: init.net.undir: a flag is on whenever its key exists"),
        ("network.size 2^32+5", "12: network.size: 4294967301 is beyond the limit"),
        ("network.size 10^9", "12: network.size: must be 0 to 100000000"),
        ("init.net my.WireKOut", "12: init.net: no control is called `my.WireKOut`"),
        (
            "init.net WireRegularRandom",
            "12: init.net: `WireRegularRandom` is from before PeerSim 1.0",
        ),
        ("init.net IdleProtocol", "12: init.net: `IdleProtocol` is a protocol, but a control is"),
        ("init.net WireKOut {", "12: init.net: the `{` of a block must be on a line of its own"),
        (
            "init.net.protocol ner",
            "12: init.net.protocol: no protocol is called `ner`; did you mean",
        ),
        ("init.net.protocol avg", "12: init.net.protocol: the protocol `avg` has no links"),
        (
            "init.values.setter setLoad",
            "12: init.values.setter: the protocol `avg` has no field `load`",
        ),
        (
            "init.c VectCopy\ninit.c.protocol avg\ninit.c.source net",
            "14: init.c.source: the protocol `net` has no field `value`",
        ),
        ("include.init net net", "12: include.init: lists `net` twice"),
        ("order.init nte", "12: order.init: there is no `init.nte`; did you mean `net`?"),
        ("protocol.avg.at 1\nprotocol.avg.step 2", "12: protocol.avg.at: cannot be combined"),
        ("protocol.avg.step 0", "12: protocol.avg.step: must be at least 1"),
        ("{\na 1", "12: this `{` is never closed"),
        ("}", "12: this `}` closes no block"),
        (
            "init.f WireFromFile\ninit.f.protocol net\ninit.f.file x",
            "14: init.f.file: there is no file",
        ),
        (
            "protocol.net SimpleNewscast\nprotocol.net.cache 2",
            "6: init.net: a node's Newscast cache",
        ),
        ("control.c DynamicNetwork\ncontrol.c.add 1e9", "12: control.c: the network would exceed"),
        (
            "protocol.net SimpleNewscast\nprotocol.net.cache 1e5\nnetwork.size 1e8",
            "14: network.size: cannot reserve",
        ),
    ];
    for (added, expected) in cases {
        let error = events(&format!("{AVERAGE}{added}")).unwrap_err().to_string();
        assert!(error.starts_with(&format!("a.cfg:{expected}")), "{added}\n{error}");
    }
}

#[test]
fn other_kinds_of_file_are_recognised() {
    let error = |text: &str| events(text).unwrap_err().to_string();
    assert!(error("network.size 5").contains("simulation.cycles: is missing"));
    assert!(error("simulation.cycles 1\noverlay.size 5").contains("now `network.size`"));
    assert!(error("\x7fELF\0\0").contains("binary"));
}

#[test]
fn only_keys_that_nothing_reads_or_mentions_get_a_warning() {
    let added = "init.net.undri\nUNUSED 1\nmy.k 2\ninit.net.k my.k\ninclude.init net\nrange.0 A;1";
    assert_eq!(
        experiment(&format!("{AVERAGE}{added}")).unwrap().warnings(),
        ["a.cfg:12: init.net.undri: nothing reads this key; did you mean `init.net.undir`?"]
    );
    let warnings = experiment(&format!("{AVERAGE}contol.mix Shuffle")).unwrap().warnings();
    assert!(warnings[0].ends_with("did you mean `control.mix`?"));
}

#[test]
fn a_file_reads_as_its_author_meant() {
    let utf16: Vec<_> = "\u{feff}k 1 2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [&b"\xef\xbb\xbfk 1 2"[..], b"k 1\\\r\r2", b"\\\nk = 1 \\\n 2\\", &utf16] {
        assert_eq!(parse(text).unwrap().get("k"), Some("1 2"), "{text:?}");
    }
}

#[test]
fn keys_that_double_each_other_are_evaluated_once() {
    let chain: String = (1..60).map(|n| format!("A{n} A{0} + A{0}\n", n - 1)).collect();
    assert_eq!(
        experiment(&format!("{AVERAGE}A0 1\n{chain}random.seed A59")).unwrap().seed(),
        1 << 59
    );
}

#[test]
fn saving_changes_only_what_was_edited() {
    let before = b"# Gr\xfc\xdfe\r\nA = 1 # one\r\nx.y\tOld\r\n{\r\n  b 2 \\\r\n   + 3\r\n  c 4 # four\r\n}\r\nz.a : 5\r\nA2 6";
    let after = b"# Gr\xfc\xdfe\r\nA = 7 # one\r\nx.y\tOld\r\n{\r\n  b A*2\r\n  # four\r\n}\r\nz.a : 5\r\nz.b : 8\r\nA2 6\r\nx.y.flag\r\n";
    let mut config = parse(before).unwrap();
    assert_eq!((config.title().as_str(), config.to_bytes()), ("Grüße", before.to_vec()));
    for (key, text) in [("A", "7"), ("x.y.b", "A*2"), ("z.b", "8"), ("x.y.flag", "")] {
        config.set(key, text).unwrap();
    }
    config.reset("x.y.c").unwrap();
    assert_eq!(config.to_bytes().escape_ascii().to_string(), after.escape_ascii().to_string());
}

#[test]
fn an_edit_is_checked_and_shows_in_the_settings() {
    let first = experiment(&format!("K 2\n{AVERAGE}init.net.k K*3")).unwrap();
    let edited =
        first.edited("K", Some("4")).unwrap().edited("init.net.undir", Some("true")).unwrap();
    let setting = |key: &str| edited.settings().iter().find(|it| it.var.key == key).unwrap();
    assert_eq!(setting("init.net.k").text.as_deref(), Some("K*3"));
    assert_eq!(setting("init.net.k").value, Some(Value::Int(12)));
    assert_eq!(setting("init.net.undir").value, Some(Value::Bool(true)));
    assert_eq!(setting("init.values.min").value, Some(Value::Float(-100.0)));
    let off = edited.edited("init.net.undir", Some("false")).unwrap();
    assert_eq!(off.config().get("init.net.undir"), None);
    assert!(first.edited("K", Some("-1")).is_err() && first.edited("init.net.k", None).is_err());
}

#[test]
fn ranges_expand() {
    let vary =
        |items: &str| Range::parse(&format!("K={items}")).map(|range| range.values.join(" "));
    assert_eq!(
        vary("a,1:3,10:25.5|5,2^2:20|*2,[1,2]").unwrap(),
        "a 1 2 3 10 15 20 25 4 8 16 [1,2]"
    );
    assert_eq!(vary("0:0.3|0.1").unwrap(), "0.0 0.1 0.2 0.3");
    assert_eq!(vary("-0.3:0.1|0.1").unwrap(), "-0.3 -0.2 -0.1 0.0 0.1");
    assert_eq!(parse("range.0 K;0:0.3|0.1").unwrap().ranges().unwrap()[0].values.len(), 3);
    for endless in ["1:5|0", "0:5|*2", "1:5|-1", "1e20:2e20", "5:1"] {
        assert!(vary(endless).is_err(), "{endless}");
    }
}

#[test]
fn only_a_key_that_fits_is_taken_for_an_old_one() {
    let hint = |line: &str| experiment(&format!("{AVERAGE}{line}")).unwrap().warnings().remove(0);
    for own in ["mine.degree 4", "overlay.colour 2", "observer.rate 3", "protocol.avg.degree 1"] {
        assert!(!hint(own).contains("PeerSim"), "{}", hint(own));
    }
    assert!(hint("init.net.degree 4").ends_with("since PeerSim 1.0 it is `init.net.k`"));
    assert!(hint("observer.0 my.Watcher").ends_with("since PeerSim 1.0 it is `control.0`"));
    assert!(hint("“random.seed” 4").contains("smart quotes"));
}

#[test]
fn all_missing_classes_are_named_at_once() {
    let added = "protocol.a my.Alpha\nprotocol.b my.Alpha\ninit.b Beta\n\
        control.c DynamicNetwork\ncontrol.c.add 1\ncontrol.c.init.0 my.Gamma";
    let error = events(&format!("{AVERAGE}{added}")).unwrap_err().to_string();
    assert!(error.starts_with("a.cfg:12: protocol.a: no protocol is called `my.Alpha`"), "{error}");
    assert!(error.ends_with("; also missing: `Beta` (init.b), `my.Gamma` (control.c.init.0)"));
}
