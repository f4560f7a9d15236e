use itertools::Itertools;
use proptest::prelude::*;

use super::GraphFile;

/// The names, and each edge with whatever it has of its own.
fn read(text: &str) -> String {
    let file = match GraphFile::parse(text) {
        Ok(file) => file,
        Err(flaw) => return format!("{}: {}", flaw.line.unwrap_or(0), flaw.message),
    };
    let names = file.names.iter().map(|(pid, name)| format!("{pid}={name}"));
    let edges = file.graph.edges().map(|(a, b, link)| {
        format!("{}-{} {link}", file.pids[a], file.pids[b]).replace(" weight=1", "")
    });
    names.chain(edges).join(", ")
}

#[test]
fn every_spelling_of_one_graph_reads_alike() {
    for text in [
        "1 2\n2 3 7\n",
        "0 1 {}\r\n1 2 {'weight': 7.0}\r\n",
        "# two links\r1\t2\r\r  3   2  7 # heavy",
        "% KONECT\n// note\n\"1\" \"2\" 1\n'2' '3' 7 red",
        "0,1,{}\n1,2,{'color': '#f00, or so', 'weight': np.float64(7.0), 'pos': {'weight': 2}}",
        "Source;Target;Weight\n1;2;\n;;\n2;3;7",
        ",source,target,colour,weight\n0,1,2,red,1\n1,2,3,blue,7",
        "u v weight\n1.000e+00 2.0 1\n02 3 7e0",
        "source,target,cost\n1,2,1\n2,3,7",
        "a,b,Distance (km),year\n1,2,1,1990\n2,3,7,2001",
        "id,u,v,weight,cost\n8,1,2,1,5\n9,2,3,7,5",
        "v,w,weight,colour\n1,2,1,red\n2,3,7,red",
        "graph { 1 -- 2 [label=road, lp=\"30,57\"]; 2 -- 3 [label=7, lp=\"30,9\"] }",
        "w u v\n1 1 2\n7 2 3",
        "1 2 {'Length': 1}\n2 3 {'Length': 7}",
        "3 2\n1 2 1\n2 3 7",
        "graph { 1 -- 2 [label=\"1km\", penwidth=3]; 2 -- 3 [label=\"7 km\"] }",
        "graph { edge [cost=7, len=2]; 1 -- 2 [cost=\"\"]; 2 -- 3 [label=3] }",
        "P1, P2\nP2, P3, 7\nP2, P1",
        "graph { 1 -- 2; 2 -- 3 [weight=7] }",
        "/* a */ strict Graph \"x y\" {\r\n# 1\r\n\"0\"--\"1\" // b\r\n1--2[label=\"7\"]}",
        "digraph { rankdir=LR; node [label=\"\\N\"]; 1:n -> 2:p:s -> 1; edge [weight=7]; 3 -> 2 }",
        "graph { subgraph s { edge [weight=7] 2 -- {3} } 1 -- 2 [label=<<b>x</b>>] }",
        "graph { 1 [label=P1]; 1 -- 2; 2 -- 3 [weight=\"7\" + \".0\"; label=3][color=red] }",
    ] {
        assert_eq!(read(text), "1-2, 2-3 weight=7", "{text}");
    }
}

#[test]
fn names_are_numbered_as_they_come() {
    let cities = "1=New York, 2=O'Hare, 3=Zürich, 1-2, 2-3";
    for text in [
        "\"New York\" O'Hare\nO'Hare Zürich",
        "New York,O'Hare,{}\nO'Hare,Zürich,{}",
        "New York\tO'Hare\nO'Hare\tZürich",
        "graph { \"New York\" -- \"O'Hare\" -- Zürich }",
        "graph { 0 [label=\"New\\nYork\"] 1 [label=\"O'Hare\"] 2 [label=Zürich] 0, 2 -- 1 }",
    ] {
        assert_eq!(read(text), cities, "{text}");
    }
    assert_eq!(
        read("(0, 0) (1, 0) {}\n(0, 0) (0, 1) {}"),
        "1=(0, 0), 2=(1, 0), 3=(0, 1), 1-2, 1-3"
    );
    assert_eq!(read("graph a\na 1"), "1=graph, 2=a, 3=1, 1-2, 2-3");
}

#[test]
fn numbers_keep_their_gaps_and_a_node_may_stand_alone() {
    assert_eq!(GraphFile::parse("graph { 30 -- 10; 7 }").unwrap().pids, [7, 10, 30]);
    assert_eq!(GraphFile::parse("u v\n0 5\n5 1").unwrap().pids, [1, 2, 6]);
}

#[test]
fn a_first_line_is_an_edge_unless_it_cannot_be_one() {
    for (text, edges) in [
        ("4 3\n1 2\n2 3\n3 4", "1-2, 2-3, 3-4"),
        ("3 3\n0 1\n1 2\n2 0", "1-2, 1-3, 2-3"),
        ("2 1\na b", "1=a, 2=b, 1-2"),
        ("1 2\n2 3\n3 4", "1-2, 2-3, 3-4"),
        ("source target\n3 2\n1 2\n1 3", "1-2, 1-3, 2-3"),
        ("city1,city2,cost\nOslo,Rom,7", "1=Oslo, 2=Rom, 1-2 weight=7"),
        ("a,b,\nb,c,7", "1=a, 2=b, 3=c, 1-2, 2-3 weight=7"),
        ("cost,a,b\n7,Oslo,Rom", "1=Oslo, 2=Rom, 1-2 weight=7"),
        ("u v\nv w", "1=u, 2=v, 3=w, 1-2, 2-3"),
    ] {
        assert_eq!(read(text), edges, "{text}");
    }
}

#[test]
fn a_link_has_its_own_delay_and_loss() {
    for text in [
        "1 2 {'delay': (10, 20), 'loss': 2.5}",
        "from to loss delay\n1 2 2.5% 10..20",
        "graph { 1 -- 2 [delay=\"10-20\", loss=2.5] }",
    ] {
        assert_eq!(read(text), "1-2 delay=10..20 loss=2.5", "{text}");
    }
}

#[test]
fn mistakes_are_named_with_their_lines() {
    for (text, error) in [
        ("# nothing\n", "0: there are no nodes"),
        ("1 2\n\n2 2", "3: `2` is linked to itself"),
        ("a b 1\nb a 2", "2: `b` and `a` are linked on line 1 too"),
        ("0 1 2\n1 2\n2\n", "3: expected two nodes"),
        ("1 2 3 4", "1: `1 2 3 4` has more than two nodes and a weight"),
        ("1 2 0,5\n2 3 1,5", "1: a weight is a number, not `0,5`; a number has no decimal comma"),
        ("New York Boston", "1: a weight is a number, not `Boston`; put a name with spaces"),
        ("from,to,weight\n1,2,#N/A", "2: a weight is a number, not `#N/A`"),
        ("1 2 5\n2 3 #DIV/0!", "2: a weight is a number, not `#DIV/0!`"),
        ("a,b\n#N/A,a", "2: `#N/A` is not a name"),
        ("#REF!,#REF!\n1,2\n2,3", "1: `#REF! #REF!` may be an edge"),
        ("from,to,capacity\n1,2,5", "2: `capacity` is `5`, and there is no weight; call it"),
        ("x,y,\n1,2,5", "2: `column 3` is `5`, and there is no weight"),
        ("a,b,cost\nOslo,Rom,n/a", "2: a weight is a number, not `n/a`"),
        ("1 2 {'km': 5}", "1: `km` is `5`, and there is no weight"),
        ("graph { a -- b [\nbandwidth=5] }", "2: `bandwidth` is `5`, and there is no weight"),
        ("from,to,cost,distance\n1,2,5,6", "2: the weight may be `cost` or `distance`"),
        ("from,to,weight,delay_s\n1,2,5,6", "2: `delay_s` is `6`; call it `delay`, in milli"),
        ("graph { a -- b [label=\"w=7\"] }", "1: `label` is `w=7`, which is no weight"),
        ("graph { a--b [label=\"7 km\"] b--c [label=\"9 m\"] }", "1: `label` is `9 m`, but others"),
        ("1 2 3 {'loss': 5}", "1: `1 2 3 {'loss': 5}` has more than two nodes and a weight"),
        ("5 4\n1 2\n2 3\n3 4\n1 5", "1: `5 4` may be an edge or the numbers of nodes and edges"),
        ("9 2\n1 2 5\n2 3 5", "1: `9 2` may be an edge or the numbers"),
        ("3 2 1\n1 2 5\n1 3 5", "1: `3 2 1` may be an edge or the numbers"),
        ("city1,city2\nOslo,Rom", "1: `city1 city2` may be an edge or the names of the columns"),
        ("1 2 nan", "1: a weight is a number"),
        ("1 2 {'weight': 3", "1: expected a dict"),
        ("1 2 {'loss': 101}", "1: a loss is a percentage"),
        ("1 2 {'delay': (5, 1)}", "1: the least delay (5) is above the most (1)"),
        ("“a” “b”", "1: `“a”` is not a name; it has smart quotes"),
        ("<?xml version='1.0'?>", "0: this is neither DOT nor a list of edges"),
        ("graph {\n a -- \n}", "3: expected a node or `}`, found `}`"),
        ("graph {\n a -- \"b\n}", "2: this text has no closing"),
        ("graph { a -- b", "1: expected a node or `}`, but the file ends"),
        ("graph { a - b }", "1: expected a name, `--` or a bracket, found `- b }`"),
        ("graph {\n\n a -- b [weight=0,5] }", "3: `5` has no key"),
        ("graph { a } graph { b }", "1: expected the end of the file"),
        (
            &format!("graph {{ edge [{}] }}", (0..300).map(|it| format!("k{it}=a")).join(" ")),
            "1: edges have more keys",
        ),
        (&format!("from to {}", "x ".repeat(300)), "1: there are more columns"),
        (&format!("graph {}", "{".repeat(999)), "1: nested deeper than the limit"),
    ] {
        assert!(read(text).starts_with(error), "{text}: {}", read(text));
    }
}

/// An edge in each of the forms that a whole file can have, with that file's start and end.
fn forms(a: &str, b: &str, weight: f64) -> [(&'static str, String, &'static str); 6] {
    [
        ("", format!("{a} {b} {weight}"), ""),
        ("", format!("{a}\t{b}\t{weight:e}"), ""),
        ("", format!("{a} {b} {{'colour': 'red, #1', 'weight': {weight}}}"), ""),
        ("Source,Target,Weight", format!("{a},{b},{weight}"), ""),
        ("graph {", format!("{a} -- {b} [weight={weight}];"), "}"),
        ("digraph G {", format!("{b}; {a} -> {b} [label=\"{weight}\"]"), "}"),
    ]
}

proptest! {
    #[test]
    fn any_graph_reads_back_however_it_is_saved(
        edges in prop::collection::btree_map((0..6_usize, 6..12_usize), -99..999, 1..12),
        names in prop::option::of(prop::collection::vec("[a-zé][a-z ,;#/{'%|-]{0,5}", 12)),
        form in 0..6_usize,
        line_end in "( # note| // 1 2| )?(\n|\r\n|\r)(\n|# 3 4\n)?",
    ) {
        let name = |node: usize| match &names {
            Some(names) => format!("{}{node}", names[node]),
            None => node.to_string(),
        };
        let quoted = |node| format!("\"{}\"", name(node));
        let edges = edges.into_iter().map(|((a, b), quarters)| (a, b, f64::from(quarters) / 4.0));
        let edges = edges.collect_vec();
        let (start, _, end) = forms("", "", 0.0)[form];
        let lines = edges.iter().map(|&(a, b, it)| forms(&quoted(a), &quoted(b), it)[form].1.clone());
        let text = [start.into()].into_iter().chain(lines).chain([end.into()]).join(&line_end);

        let file = GraphFile::parse(&text).unwrap();
        let place = |node: usize| {
            let named = file.names.iter().find(|(_, known)| *known == name(node));
            let number = (node + usize::from(edges[0].0 == 0)) as u32;
            file.pids.binary_search(&named.map_or(number, |(pid, _)| *pid)).unwrap()
        };
        prop_assert_eq!(file.graph.edge_count(), edges.len());
        for &(a, b, weight) in &edges {
            let link = file.graph.link(place(a), place(b));
            prop_assert_eq!(link.map(|it| it.weight.get()), Some(weight), "{}", text);
        }
    }

    #[test]
    fn a_damaged_file_is_a_graph_or_names_a_line_that_it_has(
        form in 0..6_usize,
        edits in prop::collection::vec((any::<prop::sample::Index>(), "(?s)([ -~]|.)?"), 1..5),
    ) {
        let [(start, one, end), (_, other, _)] =
            [("0", "1"), ("\"a b\"", "1")].map(|(a, b)| forms(a, b, 2.5)[form].clone());
        let text = [start, &one, &other, end].join("\n");
        let mut pieces = text.chars().map(String::from).collect_vec();
        edits.into_iter().for_each(|(place, piece)| *place.get_mut(&mut pieces) = piece);
        let text = pieces.concat();
        match GraphFile::parse(&text) {
            Ok(file) => prop_assert_eq!(file.pids.len(), file.graph.len()),
            Err(flaw) => prop_assert!(flaw.line <= Some(text.split(['\n', '\r']).count())),
        }
    }

    #[test]
    fn no_text_makes_the_reader_panic(
        text in r#"(graph \{)?([a-b0-2é “\n\t,;:#/*<>=+\\"'(){}\[\]-]|--|weight|delay|subgraph){0,24}"#
    ) {
        read(&text);
        let _ = super::DirectedEdges::parse(&text);
    }
}
