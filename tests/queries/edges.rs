//! Faults that users have met in other tools.

use std::f64::consts::LN_10;

use serde_json::json;

use super::{by_every_method, example, number, run};
use crate::common::assert_close;

#[test]
fn impossible_evidence_is_an_error_even_where_it_is_unconnected() {
    let model = "var A: bool ~ 0.3; var Never: bool ~ 0; var B: bool ~ 0.5
        query P(A | Never = true)
        query P(A = true | Never = true)
        query P(A | B, Never = true)
        query marginals(A | Never = true)
        query map(A | Never = true)
        query mpe(Never = true)
        query information(A | Never = true)
        query sensitivity(A = true | Never = true)
        query 1 - P(A = true | Never = true)
        explain P(A | Never = true)
        assert P(A = true | Never = true) = 0.3
        query P(A = true)";
    by_every_method(model, |answers| {
        for answer in &answers[..11] {
            assert!(answer["message"].as_str().unwrap().contains("impossible: `Never = true`"), "{answer}");
        }
        assert_close(number(&answers[11]["p"]), 0.3);
    });
}

#[test]
fn tiny_evidence_is_answered() {
    let model = "var R: bool ~ 0.5
        for i in 1..4 { var C[i]: bool given R { true => 1e-100; false => 2e-100 } }
        query marginals(R | all(C[*]))
        query P(all(C[*]))
        query P(R = true | C[1..4] = [true, true, true, true])";
    by_every_method(model, |answers| {
        let log = 8.5f64.ln() - 400.0 * LN_10;
        assert_close(number(&answers[0]["marginals"]["R"]["true"]), 1.0 / 17.0);
        assert_close(number(&answers[0]["log_evidence"]), log);
        assert_close(number(&answers[1]["log"]), log);
        assert_close(number(&answers[2]["p"]), 1.0 / 17.0);
    });
}

#[test]
fn a_state_far_behind_can_draw_level() {
    let model = "var R: bool ~ 0.3
        for i in 1..12 { var Against[i]: bool given R { true => 1e-100; false => 1 } }
        for i in 1..12 { var For[i]: bool given R { true => 1; false => 1e-100 } }
        for i in 1..12 { observe Against[i] = true }
        query P(R = true)
        for i in 1..12 { observe For[i] = true }
        query P(R = true)
        query marginals(R)
        query mpe()";
    by_every_method(model, |answers| {
        assert_close(number(&answers[0]["log"]), (0.3f64 / 0.7).ln() - 1200.0 * LN_10);
        assert_close(number(&answers[1]["p"]), 0.3);
        assert_close(number(&answers[2]["marginals"]["R"]["true"]), 0.3);
        assert_close(number(&answers[3]["p"]), 0.7);
    });
}

#[test]
fn twin_children_both_count() {
    let model = "var R: bool ~ 0.5
        var A: bool given R { true => 0.9; false => 0.1 }
        var B: bool given R { true => 0.9; false => 0.1 }
        query P(R = true | A = true, B = true)";
    by_every_method(model, |answers| assert_close(number(&answers[0]["p"]), 81.0 / 82.0));
}

#[test]
fn disconnected_parts_all_work() {
    let model = "var A: bool ~ 0.2; var B: bool given A { true => 0.5; false => 0.25 }
        var C: bool ~ 0.7; var D: bool ~ 0.4
        query marginals(* | B = true, D = false)
        query P(A = true, C = true)";
    by_every_method(model, |answers| {
        assert_close(number(&answers[0]["marginals"]["A"]["true"]), 1.0 / 3.0);
        assert_close(number(&answers[0]["marginals"]["C"]["true"]), 0.7);
        assert_close(number(&answers[0]["log_evidence"]), (0.3f64 * 0.6).ln());
        assert_close(number(&answers[1]["p"]), 0.14);
    });
}

#[test]
fn a_target_may_be_observed() {
    let model =
        example("burglary", "observe Alarm = false; query P(Alarm); query P(Alarm = true); query map(Alarm)");
    by_every_method(&model, |answers| {
        assert_eq!([0, 1].map(|row| number(&answers[0]["rows"][row]["p"])), [0.0, 1.0]);
        assert_eq!((number(&answers[1]["p"]), &answers[1]["log"]), (0.0, &json!(null)));
        assert_eq!(answers[2]["assignment"], json!({"Alarm": "false"}));
    });
}

#[test]
fn integer_states_are_names_and_not_positions() {
    let model = "var N: {2, 0, 1} ~ [0.5, 0.3, 0.2]
        query P(N = 0); query P(N >= 1); query mpe()";
    by_every_method(model, |answers| {
        assert_close(number(&answers[0]["p"]), 0.3);
        assert_close(number(&answers[1]["p"]), 0.7);
        assert_eq!(answers[2]["assignment"]["N"], "2");
    });
}

#[test]
fn small_probabilities_print_their_digits() {
    let model = "var A: bool ~ 1.2345678e-12; var B: bool ~ 2e-200; var C: bool ~ 1e-200
        query P(A = true); query P(B and C)";
    let output = run(model, &[]).succeeded().stdout;
    assert!(output.contains("= 1.23457e-12") && output.contains("= 2e-400"), "{output}");
}

#[test]
fn a_long_chain_overflows_no_stack() {
    let model = "var X[0]: bool ~ 0.5
        for t in 1..30000 { var X[t]: bool given X[t - 1] { true => 0.7; false => 0.2 } }
        query P(X[30000] = true)
        query independent(X[0], X[30000])
        query independent(X[0], X[30000] | X[15000])";
    for method in ["auto", "eliminate"] {
        let answers = run(model, &["--format", "json", "--method", method]).succeeded().json();
        assert_close(number(&answers[0]["p"]), 0.4);
        assert_eq!(answers[1]["trail"].as_array().unwrap().len(), 30_001);
        assert_eq!(answers[2]["blocked_at"][0]["variable"], "X[15000]");
    }
}

#[test]
fn a_table_of_many_pages_has_every_row_in_order_and_in_line() {
    let model =
        "var N: 1..5000 ~ uniform; var Side: {heads, t} ~ [0.75, 0.25]; query P(N, Side); query P(Side | N)";
    let mut expected = String::from("P(N, Side)\n  N     Side\n");
    expected.extend((1..=5000).map(|n| format!("  {n:<4}  heads  0.00015\n  {n:<4}  t      5e-5\n")));
    expected += "\nP(Side | N)\n  N     │  heads  t\n";
    expected.extend((1..=5000).map(|n| format!("  {n:<4}  │  0.75   0.25\n")));
    assert!(run(model, &[]).succeeded().stdout == expected);
}

#[test]
fn a_wide_number_on_a_later_page_widens_the_first() {
    let model =
        "var N: 1..5000 ~ uniform; var B: bool given N { 5000 => 0.000125; _ => 0.5 }; query P(B | N)";
    let text = run(model, &[]).succeeded().stdout;
    assert!(text.starts_with("P(B | N)\n  N     │  true      false\n  1     │  0.5       0.5\n"));
    assert!(text.ends_with("  5000  │  0.000125  0.999875\n"));
}

#[test]
fn numbers_of_equal_influence_are_ranked_as_declared() {
    let model = "for i in 1..30 { var Part[i]: bool ~ 0.137 }
        var Down: bool = count(Part[*]) > 3
        query sensitivity(Down = true)";
    let answers = run(model, &["--format", "json"]).json();
    let ranked =
        answers[0]["ranking"].as_array().unwrap().iter().map(|entry| entry["variable"].as_str().unwrap());
    assert!(ranked.eq((1..=30).map(|at| format!("Part[{at}]"))), "{}", answers[0]);
}
