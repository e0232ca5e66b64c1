//! `bbnc sample`.

use super::{CLINIC, numbers, rows, sample, score};
use crate::cli::RAIN;

/// Holds the share of `true` in the first column to four standard errors of `p`.
#[track_caller]
fn assert_first_column_is_true_with(p: f64, cases: &str) {
    let drawn = cases.lines().count() as f64 - 1.0;
    let share = cases.lines().filter(|case| case.starts_with("true")).count() as f64 / drawn;
    assert!((share - p).abs() < 4.0 * (p * (1.0 - p) / drawn).sqrt(), "{share} is far from {p}");
}

#[test]
fn a_seed_gives_the_same_cases_on_any_number_of_threads() {
    let draw = |seed, threads| sample(CLINIC, &["-n", "30000", "--seed", seed, "--threads", threads]);
    let cases = draw("1", "1");
    assert_eq!(cases.lines().count(), 30_001);
    assert!(cases == draw("1", "3") && cases != draw("2", "1"));
}

#[test]
fn cases_follow_the_prior_the_posterior_and_an_intervention() {
    let draw = |given: &[&str]| sample(RAIN, &[&["-n", "40000"], given].concat());
    assert_first_column_is_true_with(0.2, &draw(&[]));
    assert_first_column_is_true_with(9.0 / 13.0, &draw(&["--given", "Wet = true"]));
    let watered = draw(&["--given", "do(Wet = true)"]);
    assert_first_column_is_true_with(0.2, &watered);
    assert!(watered.lines().skip(1).all(|case| case.ends_with(",true")));
}

#[test]
fn parents_with_many_joint_states_are_drawn_one_at_a_time() {
    let model = "var R: bool ~ 0.5; var A: 1..20 ~ uniform; var B: 1..30 ~ uniform
        var Seen: bool given R, A, B { true, 1..5, 1..3 => 1; false, 6..20, 30 => 0.5; _ => 0 }";
    let cases = sample(model, &["-n", "20000", "--given", "Seen = true"]);
    assert_first_column_is_true_with(2.0 / 3.0, &cases);
    let distinct: std::collections::BTreeSet<&str> = cases.lines().skip(1).collect();
    assert_eq!(distinct.len(), 5 * 3 + 15);
}

#[test]
fn evidence_may_be_very_rare() {
    let model =
        "var R: bool ~ 0.5\nfor i in 1..4 { var C[i]: bool given R { true => 1e-100; false => 2e-100 } }";
    assert_first_column_is_true_with(1.0 / 17.0, &sample(model, &["-n", "20000", "--given", "all(C[*])"]));
}

#[test]
fn score_reads_back_awkward_names() {
    let model = r#"
        var "=cmd": {"=a", "'=a", "-b", -1, NA, "?", "x,\"y\"", " z", z} ~ weights [1, 2, 3, 4, 5, 6, 7, 8, 9]
        var Cell[1, 2]: bool ~ 0.5"#;
    let cases = sample(model, &["-n", "400"]);
    let drawn = rows(&cases);
    assert_eq!(drawn[0], ["'=cmd", "Cell[1, 2]"]);
    let written = ["'=a", "''=a", "'-b", "-1", "NA", "?", "x,\"y\"", " z", "z"];
    let scored = rows(&score(model, &cases, &["--no-header"]).succeeded().stdout);
    assert_eq!(scored.len(), 400);
    for (case, row) in drawn[1..].iter().zip(scored) {
        let certain = numbers(&row).iter().position(|&p| p == 1.0).unwrap();
        assert_eq!(case[0], written[certain]);
    }
}
