//! Every mistake is reported in one run, in order, and once.

use crate::language::harness::errors;

#[test]
fn mistakes_of_every_stage_come_in_file_order() {
    let text = "query P(Nobody)
                var A: bool given C { true => 2; false 0.5; maybe => 1 }
                let x = 1 / 0
                var B: {a, b} given Nobody { a => [0.5, 0.6] }
                var C: bool = C
                var D: Kind given Nobody { a => 1 }
                oops oops";
    let expected = [
        "unknown-variable",
        "chance-above-one",
        "syntax",
        "unknown-state",
        "division-by-zero",
        "unknown-variable",
        "row-sum",
        "cycle",
        "unknown-type",
        "unknown-variable",
        "syntax",
    ];
    assert_eq!(errors(text), expected);
}

#[test]
fn a_broken_declaration_causes_no_errors_where_it_is_used() {
    let uses = "\nvar Y: bool given X { true => 1; false => 0 }\nvar Z: bool = not X\nquery P(Y | X = true)\nretract X";
    let broken = [
        "var X bool ~ 0.5",
        "X: bool ~ 0.5",
        "var X: bool ~",
        "var X: bool ~ [0.5",
        "var X: {true, false ~ 0.5",
        "var X: {true, true} ~ 0.5",
        "var X: Nothing ~ 0.5",
        "var X: bo ol ~ 0.5",
        "var X: T ~ 0.5; type T = {true false}",
        "var X: T ~ 0.5; type T = T",
        "var X: bool ~ p; let p 0.5",
        "var X: bool ~ p; let p = 1/0",
        "var X: bool ~ p; p = 0.5",
        "var W: bool ~ 1 var X: bool ~ 1",
        "var W: bool ~ 1; var X bool given W {\n true => 1\n false => 0\n}",
        "var W: bool ~ 1; var X: bool given W {\n true => 1\n false => 0\n",
        "var W: bool ~ 1; var X: bool given W { true => [true: 1 }",
        "var W: bool ~ 1; var X: bool given W { \"true => 1; false => 0 }",
        "var W: bool ~ 1; var X: bool given W {\n true => 1,\n false => 0,\n}",
        "use \"missing.bbn\"",
        "use missing.bbn",
        "import \"missing.bbn\"",
    ];
    for declaration in broken {
        assert_eq!(errors(&format!("{declaration}{uses}")).len(), 1, "{declaration}");
    }
}

#[test]
fn a_broken_loop_causes_no_errors_where_its_family_is_used() {
    let uses =
        " {\n var X[t]: bool ~ 0.5\n}\nvar Y: bool = any(X[*]) or X[2]\nobserve X[1..2] = [true, true]";
    for head in [
        "for t 1..2",
        "fro t in 1..2",
        "for t in 1..n",
        "for t in 2..0",
        "for t in range(2)",
        "for t in 1...2",
        "for t in [1, 0.5]",
    ] {
        assert_eq!(errors(&format!("{head}{uses}")).len(), 1, "{head}");
    }
}

#[test]
fn a_statement_straight_after_a_brace_is_one_mistake() {
    for first in ["0.1", "1 / 10"] {
        for next in
            ["for i in 1..2 {\n var H[i]: bool ~ 0.5\n}", "var H: bool given D { true => 1 / 2; _ => 0 }"]
        {
            let text =
                format!("var A: 1..4 ~ uniform\nvar D: bool given A {{ 1..2 => {first}; _ => 0.5 }} {next}");
            assert_eq!(errors(&text), ["syntax"], "{text}");
        }
    }
}
