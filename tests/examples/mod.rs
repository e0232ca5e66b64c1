//! Every model in examples/ runs, with its own asserts, by each exact method.

use std::fs;
use std::path::Path;

use crate::common::bbnc;

fn examples() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let names = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let models: Vec<String> =
        names.filter(|name| name.ends_with(".bbn")).map(|name| format!("examples/{name}")).collect();
    assert!(models.len() >= 12);
    models
}

#[test]
fn their_asserts_hold_by_every_exact_method() {
    for example in examples() {
        for method in ["auto", "eliminate", "enumerate"] {
            let run = bbnc(&[&example, "--method", method, "--format", "json"]);
            assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{example} by {method}");
            assert!(run.json().iter().any(|answer| answer["holds"] == true), "{example} asserts nothing");
        }
    }
}

#[test]
fn they_are_formatted() {
    for example in examples() {
        bbnc(&["fmt", "--check", &example]).succeeded();
    }
}

#[test]
fn burglary_prints_its_one_answer() {
    let expected = "\
P(Burglary | JohnCalls = true, MaryCalls = true)
  true   0.284172  ███████
  false  0.715828  █████████████████
";
    assert_eq!(bbnc(&["examples/burglary.bbn"]).succeeded().stdout, expected);
}

#[test]
fn the_triage_cases_score_as_the_model_asserts() {
    let arguments = [
        "score",
        "examples/triage.bbn",
        "examples/triage.csv",
        "--target",
        "Urgent",
        "--target",
        "Pneumonia",
    ];
    let output = bbnc(&arguments).succeeded().stdout;
    let rows: Vec<Vec<&str>> = output.lines().map(|line| line.split(',').collect()).collect();
    let cell = |row: usize, column: &str| -> f64 {
        rows[row][rows[0].iter().position(|name| *name == column).unwrap()].parse().unwrap()
    };
    assert_eq!(rows.len(), 6);
    assert!((cell(1, "Urgent=true") - 0.808_288).abs() < 1e-6);
    assert!((cell(2, "Pneumonia=true") - 0.790_506).abs() < 1e-6);
}
