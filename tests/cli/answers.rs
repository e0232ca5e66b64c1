//! How each kind of answer is printed.

use serde_json::json;

use super::{RAIN, run};
use crate::common::{answers, assert_close};

const EVERY_KIND: &str = r#"
var Season: {dry, "très humide", 雨季} ~ [0.5, 0.5, 0]
var Rain: bool given Season { dry => 0.1; _ => 0.3 }
var Wet: bool ~ noisy_or { Rain => 0.9; leak => 0.1 }
query P(Rain = true)
query P(Wet = true | Rain = true) - P(Wet = true)
query P(Season | Wet = true)
query P(Rain, Wet)
query P(Rain | Season)
query P(Rain, Wet | Season)
query marginals(* | Wet = true)
query mpe(Wet = true)
query blanket(Rain)
query information(Rain)
query sensitivity(Wet = true)
assert P(Rain = true) = 0.2
"#;

#[test]
fn as_text() {
    insta::assert_snapshot!(run(EVERY_KIND, &[]).succeeded().stdout);
}

#[test]
fn as_json() {
    insta::assert_snapshot!(run(EVERY_KIND, &["--format", "json", "--digits", "4"]).succeeded().stdout);
}

#[test]
fn a_posterior_has_bars() {
    let expected = "P(Rain | Wet = true)\n  true   0.692308  █████████████████\n  false  0.307692  ███████\n";
    assert_eq!(run(RAIN, &["-q", "P(Rain | Wet = true)"]).succeeded().stdout, expected);
    assert_eq!(
        run(RAIN, &["-q", "P(Rain = true | Wet = true)", "--digits", "2"]).stdout,
        "P(Rain = true | Wet = true) = 0.69\n"
    );
}

#[test]
fn tiny_and_zero_are_told_apart() {
    let model = "var A: bool ~ 1e-200\nvar B: bool ~ 1e-200\nquery P(A = true, B = true)\nquery P(A = true, A = false)";
    assert_eq!(run(model, &[]).stdout, "P(A = true, B = true) = 1e-400\nP(A = true, A = false) = 0\n");
    let [tiny, zero] = &answers(model)[..] else { panic!("two answers") };
    assert_close(tiny["log"].as_f64().unwrap(), -400.0 * 10f64.ln());
    assert_eq!((&zero["p"], &zero["log"]), (&json!(0.0), &json!(null)));
}

#[test]
fn observe_replaces_a_state_and_retract_drops_what_mentions_a_variable() {
    let statements = "observe Wet = true\nobserve Wet = false\nquery P(Rain = true)
        observe Rain = true or Wet = true\nretract Wet\nquery P(Rain = true)";
    let [replaced, retracted] = &answers(&format!("{RAIN}{statements}"))[..] else { panic!("two answers") };
    assert_eq!(replaced["query"], "P(Rain = true | Wet = false)");
    assert_close(replaced["p"].as_f64().unwrap(), 0.02 / 0.74);
    assert_eq!(retracted["query"], "P(Rain = true)");
    let both = run(&format!("{RAIN}observe Wet = true, Wet = false\nquery P(Rain)"), &[]);
    assert_eq!((both.status, both.stdout.as_str()), (1, ""));
}

#[test]
fn a_declaration_in_a_query_option_asks_what_if() {
    let asked = run(RAIN, &["-q", "P(Wet = true)", "-q", "var Rain: bool ~ 0.5", "-q", "P(Wet = true)"]);
    assert_eq!(asked.succeeded().stdout, "P(Wet = true) = 0.26\nP(Wet = true) = 0.5\n");
}

#[test]
fn only_text_is_clipped() {
    let model = "var C: bool ~ 0.5
        for i in 1..200 { var X[i]: bool given C { true => 0.51; false => 0.5 } }
        for i in 1..100 { observe X[i] = true }
        query information(C)";
    let text = run(model, &[]).succeeded().stdout;
    let heading = text.lines().next().unwrap();
    assert!(
        heading.len() < 450 && heading.contains(", …, ") && heading.ends_with("X[100] = true)"),
        "{heading}"
    );
    assert!(text.contains("… and 85 more"), "{text}");
    let whole = &answers(model)[0];
    assert_eq!(whole["query"].as_str().unwrap().matches("= true").count(), 100);
    assert_eq!(whole["ranking"].as_array().unwrap().len(), 100);
}

#[test]
fn sampled_answers_say_that_they_are_approximate() {
    let arguments = ["-q", "marginals(Rain | Wet = true)", "--method", "sample", "--samples", "2000"];
    let text = run(RAIN, &arguments).succeeded().stdout;
    assert!(text.contains('±') && text.contains("approximate: 2,000 samples"), "{text}");
    let answer = &run(RAIN, &[&arguments[..], &["--format", "json"]].concat()).json()[0];
    assert!(answer["approximate"] == true && answer["standard_error"]["Rain"]["true"].is_number());
}

#[test]
fn names_cannot_drive_the_terminal() {
    let model = "var \"A\u{202e}\": {\"x\u{202e}\", y} ~ uniform\nquery marginals(*)\nquery P(\"A\u{202e}\")";
    let text = run(model, &[]).succeeded().stdout;
    assert!(text.contains("0.5") && !text.contains('\u{202e}'), "{text}");
}

#[test]
fn a_model_with_no_statements_says_how_to_ask() {
    assert!(run(RAIN, &[]).succeeded().stdout.contains("bbnc - -q 'P(Wet)'"));
    assert!(answers(RAIN).is_empty());
}
