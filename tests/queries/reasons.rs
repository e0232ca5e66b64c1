//! The words of `explain` and `independent`.

use insta::assert_snapshot;
use serde_json::json;

use super::{example, number, run};
use crate::common::{answers, assert_close};

fn text(model: &str) -> String {
    run(model, &[]).succeeded().stdout
}

#[test]
fn explain_a_posterior() {
    assert_snapshot!(text(&example("burglary", "explain P(Burglary | JohnCalls = true, MaryCalls = true)")));
}

#[test]
fn explain_what_is_dropped() {
    assert_snapshot!(text(&example(
        "asia",
        "explain P(Cancer = true | Xray = shadow, do(Smoker = true), Asia = false)"
    )));
}

#[test]
fn explain_a_conditional_table_under_soft_evidence() {
    let statement = "explain P(Rain | Sprinkler, likelihood(Wet: [true: 0.8, false: 0.1]))";
    assert_snapshot!(text(&example("sprinkler", statement)));
}

#[test]
fn explain_summarises_a_large_network() {
    assert_snapshot!(text(
        "var X[0]: bool ~ 0.5
        for t in 1..100 { var X[t]: bool given X[t - 1] { true => 0.7; false => 0.2 } }
        var Many: bool = count(X[1..60]) > 30
        explain P(X[50] = true)
        explain P(X[1] | Many = true)"
    ));
}

#[test]
fn explain_as_json() {
    let answer = &answers(&example("burglary", "explain P(Burglary = true | Alarm = true)"))[0];
    assert_close(number(&answer["p"]), 0.000_940_02 / 0.002_516_442);
    assert_eq!(answer["dropped"]["barren"], json!(["JohnCalls", "MaryCalls"]));
    assert_eq!(answer["order"], json!(["Earthquake"]));
    assert_close(number(&answer["steps"][0]["values"][0]), 0.940_02);
}

#[test]
fn independence() {
    assert_snapshot!(text(&example(
        "asia",
        "var Apart: bool ~ 0.5
        query independent(Asia, Smoker)
        query independent(Asia, Bronchitis | Xray)
        query independent({Asia, Xray}, Bronchitis | Either, Smoker)
        query independent(Cancer, Bronchitis | Smoker)
        query independent(Smoker, Cancer)
        query independent(Asia, Apart)"
    )));
}

#[test]
fn independence_as_json() {
    let statements =
        "query independent(Burglary, Earthquake | MaryCalls); query independent(Burglary, Earthquake)";
    let answers = answers(&example("burglary", statements));
    assert_eq!(answers[0]["trail"], json!(["Burglary", "Alarm", "Earthquake"]));
    assert_eq!(
        [&answers[0]["steps"][0]["connection"], &answers[0]["steps"][0]["observed"]],
        ["converging", "MaryCalls"]
    );
    assert_eq!([&answers[1]["independent"], &answers[1]["trail"]], [&json!(true), &json!(null)]);
}
