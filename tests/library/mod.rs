//! The public API, beyond what its own examples show.

use bbnc::{Builder, Model};

use crate::common::{Scratch, assert_close};

fn sprinkler() -> Model {
    Builder::new()
        .table(
            "Wet grass",
            ["no", "yes"],
            &["Sprinkler", "Rain"],
            &[0.01, 0.99, 0.1, 0.9, 0.1, 0.9, 1.0, 0.0],
        )
        .table("Rain", [true, false], &[], &[0.2, 0.8])
        .table("Sprinkler", [1, 0], &["Rain"], &[0.01, 0.99, 0.4, 0.6])
        .build()
        .unwrap()
}

#[test]
fn a_built_model_answers_and_survives_saving() {
    let scratch = Scratch::new();
    assert!(sprinkler().save(scratch.path("saved.bbn")).unwrap().is_empty());
    let rain_and_wet = 0.2 * (0.01 * 0.99 + 0.99 * 0.9);
    let wet = rain_and_wet + 0.8 * 0.4 * 0.9;
    for model in [sprinkler(), Model::open(scratch.path("saved.bbn")).unwrap().with_memory(1 << 20)] {
        let [grass, rain, sprinkler] =
            ["Wet grass", "Rain", "Sprinkler"].map(|name| model.variable(name).unwrap());
        let seen = model.given([grass.is("yes").unwrap()]);
        assert_close(seen.weight().unwrap().value(), wet);
        assert_close(seen.posteriors(&[sprinkler, rain]).unwrap()[1][0], rain_and_wet / wet);
        assert_close(seen.joint(&[rain, sprinkler]).unwrap()[2], 0.8 * 0.4 * 0.9 / wet);
        let either = rain.is(true).unwrap() | sprinkler.is(1).unwrap();
        assert_close(model.prior().probability(&!either).unwrap().value(), 0.8 * 0.6);
        assert_eq!(grass.parents().map(|parent| parent.name()).collect::<Vec<_>>(), ["Sprinkler", "Rain"]);

        let draws = seen.sample(4000, 1).unwrap();
        let rainy = draws.iter().filter(|case| case[1] == 0).count() as f64 / 4000.0;
        assert!(draws.iter().all(|case| case[0] == 1) && (rainy - rain_and_wet / wet).abs() < 0.03);
    }
}

#[test]
fn scores_equal_single_questions() {
    let model = sprinkler();
    let [grass, rain, sprinkler] =
        ["Wet grass", "Rain", "Sprinkler"].map(|name| model.variable(name).unwrap());
    let kinds = [[Some(1), Some(0), None], [None, None, None], [Some(1), Some(1), Some(1)]];
    let scores =
        model.score(&[grass, sprinkler, rain], &[sprinkler, rain], kinds.iter().cycle().take(9000)).unwrap();
    let first = model.given([grass.is("yes").unwrap() & sprinkler.is(1).unwrap()]);
    for case in [0, 8997] {
        assert_close(scores.posterior(case, 1).unwrap()[0], first.posterior(rain).unwrap()[0]);
        assert_close(scores.log_evidence(case), first.weight().unwrap().ln());
        assert_close(scores.posterior(case + 1, 1).unwrap()[0], 0.2);
        assert_eq!(scores.posterior(case + 2, 0), None);
    }
}

#[test]
fn mistakes_are_errors_with_codes() {
    let built = |parent: &str, numbers: &[f64]| {
        Builder::new()
            .table("A", [true, false], &[], &[0.5, 0.5])
            .table("B", ["x", "y"], &[parent], numbers)
            .build()
    };
    assert_eq!(built("A", &[0.5, 0.5]).unwrap_err().code(), "table-size");
    assert_eq!(built("A", &[0.5, 0.5, 0.5, 0.6]).unwrap_err().code(), "row-sum");
    assert_eq!(built("B", &[0.5; 4]).unwrap_err().code(), "cycle");
    assert_eq!(built("a", &[0.5; 4]).unwrap_err().code(), "unknown-variable");
    assert!(built("A", &[f64::NAN, 0.5, 0.5, 0.5]).is_err());
    assert_eq!(Model::open("no such file.bbn").unwrap_err().code(), "cannot-read");

    let model = sprinkler();
    let [grass, rain] = ["Wet grass", "Rain"].map(|name| model.variable(name).unwrap());
    assert_eq!(rain.is("maybe").unwrap_err().code(), "unknown-state");
    assert_eq!(model.prior().joint(&[rain, rain]).unwrap_err().code(), "repeated-variable");
    assert_eq!(model.prior().likelihood(rain, &[f64::NAN, 1.0]).unwrap_err().code(), "negative-probability");
    assert_eq!(model.score(&[rain], &[grass], [[Some(2)]]).unwrap_err().code(), "unknown-state");
    let both = model.given([true, false].map(|state| rain.is(state).unwrap()));
    assert_eq!(both.posterior(grass).unwrap_err().code(), "impossible-evidence");
    assert_eq!(both.sample(1, 0).unwrap_err().code(), "impossible-evidence");
}

#[test]
#[should_panic = "another model"]
fn a_variable_of_another_model_never_gives_a_number() {
    let (one, other) = (sprinkler(), sprinkler());
    let _ = one.prior().posterior(other.variable("Rain").unwrap());
}
