//! What the writers make of particular networks.

use bbnc::formats::{self, Format};
use bbnc::network::{Definition, Network};
use itertools::Itertools;

use super::{assert_same_numbers, network};
use crate::common::Scratch;

const MODEL: &str = "
    # Whether it rains.
    var Rain: {yes, no} ~ [0.2, 0.8]
    var Die: 1..6 ~ uniform
    var Sure: bool ~ 1 - 1e-20
    var Wet: {yes, no} given Rain, Die {
        yes, 1 => [0.9, 0.1]; yes, 2 => [0.9, 0.1]; yes, 3 => [0.9, 0.1]; yes, 4 => [0.5, 0.5]; yes, 5 => no; yes, 6 => [0.9, 0.1]
        no, 1 => no; no, 2 => no; no, 3 => no; no, 4 => [0.5, 0.5]; no, 5 => no; no, 6 => no
    }
    var Big: bool = Die > 4
    var Slip: bool ~ noisy_or { Wet = yes => 0.95; Big => 0.25; leak => 0.01 }
";

#[test]
fn each_format_reads_well() {
    let network = network("bbn", MODEL);
    for format in super::round_trip::WRITTEN {
        let written = formats::write(&network, format).unwrap();
        let warnings =
            written.warnings.iter().flat_map(|warning| [&warning.message].into_iter().chain(&warning.notes));
        insta::assert_snapshot!(format.extension(), format!("{}\n{}", written.text, { warnings }.join("\n")));
    }
}

/// A gate with `count` causes, and a child whose table shows the order of its states.
fn wide_gate(count: usize) -> String {
    format!(
        "for i in 1..{count} {{ var C[i]: bool ~ 0.5 }}
         var Pain: {{none, mild, severe}} ~ noisy_max {{ for i in 1..{count} {{ C[i] => [1 - i / 100, i / 300, _] }} }}
         var Cry: bool given Pain {{ none => 0.1; mild => 0.5; severe => 0.9 }}"
    )
}

/// The chances of `Pain`'s states when every third cause holds, and of `Cry` in each, by the states' names.
fn by_name(network: &Network) -> Vec<f64> {
    let [pain, cry] = ["Pain", "Cry"].map(|name| network.find(name).unwrap());
    assert!(matches!(network[pain].definition, Definition::Gate(_)));
    let mut chances = [0.0; 3];
    network.distribution(pain, &|parent| usize::from(parent.index() % 3 != 0), &mut chances);
    let states = ["none", "mild", "severe"].map(|name| network[pain].domain.find(name).unwrap());
    states.iter().flat_map(|&state| [chances[state], network.expand(cry)[2 * state]]).collect()
}

#[test]
fn a_wide_gate_goes_to_xdsl_and_back_with_its_states_reversed() {
    let original = network("bbn", &wide_gate(60));
    let mut copy = original.clone();
    for format in [Format::Xdsl, Format::Bbn] {
        let written = formats::write(&copy, format).unwrap();
        assert!(written.warnings.iter().any(|warning| warning.message.contains("reversed")));
        copy = network(format.extension(), &written.text);
        assert_same_numbers(&by_name(&copy), &by_name(&original));
    }
    assert_eq!(copy[copy.find("Pain").unwrap()].domain.names(), ["none", "mild", "severe"]);
}

#[test]
fn a_gate_too_large_to_expand_leaves_the_old_file() {
    let scratch = Scratch::new();
    scratch.write("wide.bbn", wide_gate(40));
    scratch.write("out.bif", "precious");
    let run = scratch.bbnc(&["convert", "wide.bbn", "out.bif"]);
    assert_eq!(run.status, 1);
    assert!(run.stderr.contains("3,298,534,883,328 numbers"), "{}", run.stderr);
    assert_eq!(scratch.read("out.bif"), "precious");
}
