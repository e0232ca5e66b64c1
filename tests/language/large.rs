//! Texts long enough to be parsed and checked in pieces, which must change nothing.

use std::sync::Arc;

use bbnc::diagnostic::Span;
use bbnc::network::Definition;
use itertools::Itertools;

use super::harness::{Outcome, check};

const LINKS: usize = 3_000;

/// A chain with one line for each variable, some of them replaced.
fn chain(replaced: &[(usize, &str)]) -> String {
    let line = |at: usize| match replaced.iter().find(|(line, _)| *line == at) {
        Some((_, text)) => text.replace('@', &format!("X{at}")),
        None if at == 0 => "var X0: bool ~ 0.5".into(),
        None => format!("var X{at}: bool given X{} {{ true => 0.{at:04}; false => 1 }}", at - 1),
    };
    (0..LINKS).map(line).join("\n")
}

/// The code of each diagnostic, and its line from 0.
fn found(outcome: &Outcome) -> Vec<(&'static str, usize)> {
    let place = |span: Span| outcome.sources[span.file].text[..span.start as usize].matches('\n').count();
    outcome.checked.diagnostics.iter().map(|found| (found.code, place(found.span().unwrap()))).collect()
}

#[test]
fn every_variable_keeps_its_place_and_its_table() {
    let idle = "var @: bool given X0 { _ => 0.5 }";
    let outcome = check(&chain(&[(700, idle), (2_900, idle)]));
    assert_eq!(found(&outcome), [("unused-parent", 700), ("unused-parent", 2_900)]);
    assert!(outcome.names().into_iter().eq((0..LINKS).map(|at| format!("X{at}"))));
    for at in (1..LINKS).filter(|at| ![700, 2_900].contains(at)) {
        assert_eq!(outcome.parents(&format!("X{at}")), [format!("X{}", at - 1)]);
        assert_eq!(outcome.table(&format!("X{at}"))[0], at as f64 / 1e4);
    }
}

#[test]
fn each_mistake_is_reported_once_in_its_line() {
    let (syntax, sum) =
        ("var @: bool given X0 { true 0.5; false => 1 }", "var @: {a, b} ~ [0.5, 0.6]\nvar @b: bool ~ 1");
    assert_eq!(
        found(&check(&chain(&[(1_200, syntax), (2_500, syntax)]))),
        [("syntax", 1_200), ("syntax", 2_500)]
    );
    assert_eq!(found(&check(&chain(&[(LINKS - 1, sum)]))), [("row-sum", LINKS - 1)]);
    let looped = check("for i in 1..9000 { var X[i]: bool ~ i / 4000 }");
    assert_eq!(looped.errors(), ["chance-above-one"]);
    assert!(looped.report().contains("where i = 4001"), "{}", looped.report());
}

#[test]
fn nothing_is_checked_once_the_parser_gives_up() {
    let deep = format!("var @: bool = {}", "(".repeat(300));
    assert_eq!(found(&check(&chain(&[(5, "var @: bool ~ 2"), (2_500, &deep)]))), [("too-deep", 2_500)]);
}

#[test]
fn a_loop_may_span_pieces() {
    let outcome =
        check(&chain(&[(900, "for i in 1..1 {\nvar @: bool ~ i / 4"), (2_100, "var @: bool ~ i / 8\n}")]));
    assert_eq!(outcome.names().len(), LINKS);
    assert_eq!((outcome.table("X900")[0], outcome.table("X2100")[0]), (0.25, 0.125));
}

#[test]
fn the_deepest_nesting_fits_the_stack_of_every_thread() {
    let nested = format!("var @: bool = {}X0{}", "(X1 or ".repeat(255), ")".repeat(255));
    assert_eq!(check(&chain(&[(1_500, &nested)])).parents("X1500"), ["X1", "X0"]);
}

#[test]
fn one_variable_may_take_more_than_its_share_of_a_limit() {
    let steps = "var @: bool given X0 { for i in 1..2500000 {}; true => 0.25; false => 1 }";
    assert_eq!(check(&chain(&[(1_500, steps)])).table("X1500")[0], 0.25);
}

#[test]
fn the_steps_of_a_loop_share_one_table() {
    let steps = "for t in 1..3000 { var Y[t]: bool given X0 { true => 0.25; false => 1 } }";
    let outcome = check(&format!("{}\n{steps}", chain(&[])));
    let table = |at: usize| match &outcome.model().network().variables()[LINKS + at].definition {
        Definition::Table(table) => Arc::as_ptr(table),
        other => panic!("{other:?}"),
    };
    assert_eq!(table(0), table(2_999));
}

#[test]
fn near_names_are_suggested_for_the_first_mistakes_only() {
    let misspelt =
        (1..LINKS).map(|at| (at, "var @: bool given x0 { true => 0.1; false => 0.2 }")).collect_vec();
    let errors = check(&chain(&misspelt)).checked.diagnostics;
    assert_eq!(errors.len(), LINKS - 1);
    assert_eq!([&errors[0], &errors[LINKS - 2]].map(|error| error.fixes.len()), [1, 0]);
}
