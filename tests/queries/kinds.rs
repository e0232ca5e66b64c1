//! Each kind of question on a model small enough to work by hand.

use std::f64::consts::LN_10;

use serde_json::{Value, json};

use super::{by_every_method, example, number, run};
use crate::common::{answers, assert_close};

#[test]
fn the_burglary_numbers() {
    let statements = "query P(Burglary = true | JohnCalls = true, MaryCalls = true)
        query P(Burglary = true, Earthquake = false, Alarm = true, JohnCalls = true, MaryCalls = false)
        query P(Alarm | Burglary, Earthquake)";
    by_every_method(&example("burglary", statements), |answers| {
        assert!((number(&answers[0]["p"]) - 0.284_172).abs() < 5e-7);
        assert_close(number(&answers[1]["p"]), 0.000_253_292_4);
        for (row, p) in [0.95, 0.94, 0.29, 0.001].into_iter().enumerate() {
            assert_close(number(&answers[2]["rows"][2 * row]["p"]), p);
        }
    });
}

#[test]
fn a_row_with_an_impossible_condition_is_undefined() {
    by_every_method(
        &example("sprinkler", "query P(Cloudy = true | Wet, Rain, Sprinkler = false)"),
        |answers| {
            let rows = answers[0]["rows"].as_array().unwrap();
            assert_eq!(
                rows.iter().map(|row| row["p"].is_null()).collect::<Vec<_>>(),
                [false, true, false, false]
            );
            assert_close(number(&rows[0]["p"]), 0.72 / 0.82);
        },
    );
}

#[test]
fn interventions_leave_no_trace() {
    let statements = "query P(Wet = true | do(Sprinkler = true), Rain = true)
        query P(Cloudy = true | do(Sprinkler = true), Sprinkler = true)
        query P(Cloudy = true | Sprinkler = true)
        query P(Wet = true | do(Sprinkler = true), Sprinkler = false)";
    by_every_method(&example("sprinkler", statements), |answers| {
        for (answer, p) in answers.iter().zip([0.99, 0.5, 1.0 / 6.0]) {
            assert_close(number(&answer["p"]), p);
        }
        assert_eq!(answers[3]["kind"], "error");
    });
}

#[test]
fn each_soft_finding_counts() {
    let model = "var A: bool ~ 0.2
        observe likelihood(A: [true: 0.8, false: 0.2])
        query P(A = true)
        query P(A = true | likelihood(A: [true: 0.8, false: 0.2]))";
    by_every_method(model, |answers| {
        assert_close(number(&answers[0]["p"]), 0.5);
        assert_close(number(&answers[1]["p"]), 0.8);
    });
}

#[test]
fn map_is_no_part_of_mpe() {
    let model = "var A: {a0, a1} ~ [0.4, 0.6]
        var B: {b0, b1} given A { a0 => b0; a1 => [0.45, 0.55] }
        query mpe(); query map(A)";
    by_every_method(model, |answers| {
        assert_eq!(answers[0]["assignment"], json!({"A": "a0", "B": "b0"}));
        assert_close(number(&answers[0]["p"]), 0.4);
        assert_eq!(answers[1]["assignment"], json!({"A": "a1"}));
        assert_close(number(&answers[1]["p"]), 0.6);
    });
}

const TINY: &str = "var A: bool ~ 1e-200; var B: bool ~ 3e-200; var C: bool ~ 1e-200; var H: bool ~ 0.25\n";

#[test]
fn arithmetic_keeps_tiny_probabilities() {
    let cases = [
        ("P(A and B) / P(A and C)", 3.0),
        ("ln(P(A and C))", -400.0 * LN_10),
        ("(P(A and C) - P(A and B)) / P(A and C)", -2.0),
        ("P(A and C) ^ 0.5", 1e-200),
        ("exp(ln(P(A and B))) / P(A = true) ^ 2", 3.0),
        ("1 - P(A = false, B = false)", 4e-200),
        ("(P(H = true) - 1) ^ 3", -0.421_875),
        ("-P(H = true) * 2 + 1", 0.5),
        ("P(H = true) - P(H = true | A = true)", 0.0),
    ];
    let queries: String = cases.iter().map(|(formula, _)| format!("query {formula}\n")).collect();
    by_every_method(&format!("{TINY}{queries}"), |answers| {
        assert_eq!(answers.len(), cases.len());
        answers
            .iter()
            .zip(cases)
            .for_each(|(answer, (_, value))| assert_close(number(&answer["value"]), value));
    });
}

#[test]
fn assertions_compare_as_documented() {
    let cases = [
        ("P(A and B) > P(A and C)", true),
        ("P(A and B) = P(A and C)", false),
        ("P(A and B) > 0", true),
        ("P(A and B) = 0", false),
        ("P(A and B) = 0 within 1e-9", true),
        ("P(H = true) = 0.2500000001", true),
        ("P(H = true) = 0.250000001", false),
        ("P(H = true) != 0.2500000001", false),
        ("P(H = true) = 0.35 within 0.1", true),
        ("P(H = true) = 0.351 within 0.1", false),
        ("P(H = true) < 0.25", false),
        ("P(H = true) <= 0.25", true),
        ("P(H = true) < 0.250000000001", true),
        ("independent(A, B)", true),
        ("not independent(A, B)", false),
    ];
    let asserts: String = cases.iter().map(|(assertion, _)| format!("assert {assertion}\n")).collect();
    let run = run(&format!("{TINY}{asserts}"), &["--format", "json"]);
    let verdicts: Vec<Value> = run.json().iter().map(|answer| answer["holds"].clone()).collect();
    assert_eq!((run.status, verdicts), (1, cases.map(|(_, holds)| json!(holds)).to_vec()));
}

#[test]
fn information_ranks_the_unobserved_variables() {
    let model = "var A: bool ~ 0.5; var Apart: bool ~ 0.3; var Seen: bool ~ 0.5
        var Faint: bool given A { true => 0.5000001; false => 0.4999999 }
        var Noisy: bool given A { true => 0.9; false => 0.1 }
        var Copy: bool = A
        query information(A | Seen = true)";
    by_every_method(model, |answers| {
        let ranking = answers[0]["ranking"].as_array().unwrap();
        let names: Vec<&Value> = ranking.iter().map(|entry| &entry["variable"]).collect();
        assert_eq!(names, ["Copy", "Noisy", "Faint", "Apart"]);
        let bits = |at: usize| number(&ranking[at]["bits"]);
        assert_close(bits(0), 1.0);
        assert_close(bits(1), 1.0 + 0.9 * 0.9f64.log2() + 0.1 * 0.1f64.log2());
        assert!((bits(2) / (2e-14 / 2f64.ln()) - 1.0).abs() < 1e-6);
        assert_close(bits(3), 0.0);
    });
}

#[test]
fn sensitivity_counts_a_wildcard_row_once() {
    let model = "var A: {a, b, c} ~ [0.5, 0.3, 0.2]; var Apart: bool ~ 0.5
        var B: bool given A { a => 0.9; _ => 0 }
        query sensitivity(B = true | Apart = true)";
    let ranking = answers(model)[0]["ranking"].as_array().unwrap().clone();
    let expected = [
        ("A", "a", 0.9),
        ("A", "b", -0.45 / 0.7),
        ("A", "c", -0.45 / 0.8),
        ("B", "true", 0.5),
        ("B", "true", 0.5),
    ];
    assert_eq!(ranking.len(), expected.len());
    for (entry, (variable, state, derivative)) in ranking.iter().zip(expected) {
        assert_eq!([&entry["variable"], &entry["state"]], [variable, state]);
        assert_close(number(&entry["derivative"]), derivative);
    }
}

#[test]
fn sensitivity_keeps_its_digits_near_certainty() {
    let model = "var A: bool ~ 0.5
        var B: bool given A { true => 1e-20; false => 3e-20 }
        query sensitivity(B = false)";
    let last = answers(model)[0]["ranking"][2].clone();
    assert_eq!(last["variable"], "A");
    assert_close(number(&last["derivative"]), 2e-20);
}

#[test]
fn a_blanket_has_the_children_s_other_parents() {
    assert_eq!(
        answers(&example("burglary", "query blanket(Burglary)"))[0]["variables"],
        json!(["Earthquake", "Alarm"])
    );
}
