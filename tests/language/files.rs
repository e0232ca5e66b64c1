//! `use`.

use super::harness::check_with;

pub const BIF: (&str, &str) = (
    "pair.bif",
    "network n {}
     variable Rain { type discrete [2] { True, False }; }
     variable Wet { type discrete [2] { yes, no }; }
     probability (Rain) { table 0.25, 0.75; }
     probability (Wet | Rain) { (True) 1, 0; (False) 0.5, 0.5; }",
);

#[test]
fn a_file_is_loaded_once_relative_to_its_user_and_its_statements_do_not_run() {
    let files = [
        ("parts/a.bbn", "use \"base.bbn\"; var A: T ~ [p, _]; query P(A)"),
        ("parts/base.bbn", "type T = {x, y}; let p = 0.25; var Base: bool ~ p"),
    ];
    let outcome = check_with(
        "var First: bool ~ p; use \"parts/a.bbn\"; use \"parts/base.bbn\"; var Last: T = A",
        &files,
    );
    assert_eq!(outcome.names(), ["First", "Base", "A", "Last"]);
    assert!(outcome.statements().is_empty());
}

#[test]
fn another_tools_variables_keep_their_parents() {
    let outcome = check_with("var Slip: bool = Rain and Wet = yes; use \"pair.bif\"", &[BIF]);
    assert_eq!((outcome.parents("Wet"), outcome.table("Wet")), (vec!["Rain"], vec![1.0, 0.0, 0.5, 0.5]));
    assert_eq!(outcome.parents("Slip"), ["Rain", "Wet"]);
}

#[test]
fn a_name_in_two_files_or_a_cycle_of_files_is_an_error() {
    assert_eq!(check_with("use \"pair.bif\"; var Wet: bool ~ 1", &[BIF]).errors(), ["duplicate-name"]);
    assert_eq!(check_with("use \"model.bbn\"", &[("model.bbn", "")]).errors(), ["use-cycle"]);
}
