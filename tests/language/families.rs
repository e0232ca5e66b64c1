//! Loops, members and slices.

use super::harness::{check, errors};

#[test]
fn loops_run_over_ranges_lists_and_tuples_and_nest() {
    let outcome = check(
        "let words = [(free, 0.25), (\"e-mail\", 1/2)]
         for word, chance in words { var Has[word]: bool ~ chance }
         for i in 1..2 { for j in i..2 { var Cell[i, -j]: bool ~ i / j } }
         for name in [Sun, Moon] { var name: bool ~ 1 }
         for never in 1..0 { var No[never]: bool ~ 1 }",
    );
    assert_eq!(
        outcome.names(),
        ["Has[free]", "Has[e-mail]", "Cell[1, -1]", "Cell[1, -2]", "Cell[2, -2]", "Sun", "Moon"]
    );
    assert_eq!((outcome.table("Has[free]")[0], outcome.table("Cell[1, -2]")[0]), (0.25, 0.5));
}

#[test]
fn a_table_that_depends_on_the_step_is_checked_in_each() {
    let outcome = check(
        "var A[1]: {x, y} ~ x; var A[2]: {y, x} ~ x
         for t in 1..2 {
             var ByOrder[t]: bool given A[t] { x => 1; y => 0 }
             var ByNumber[t]: bool given A[1] { x => half; y => 0 }
             let half = quarter * 2; let quarter = t / 4
             type Steps = 0..t
             var BySize[t]: Steps ~ uniform
         }
         for s in [1, 2] { var N[s]: 1..2 ~ s; var ByState[s]: bool given N[s] { s => 1; _ => 0 } }",
    );
    for (family, first, second) in
        [("ByOrder", 1.0, 0.0), ("ByNumber", 0.5, 1.0), ("BySize", 0.5, 1.0 / 3.0), ("ByState", 1.0, 0.0)]
    {
        assert_eq!([1, 2].map(|t| outcome.table(&format!("{family}[{t}]"))[0]), [first, second], "{family}");
    }
    assert_eq!(
        errors(
            "for t in 1..2 { var A[t]: bool ~ 1; var B[t]: bool given A[t] { A[1] = true => 1; _ => 0 } }"
        ),
        ["not-a-parent"]
    );
}

#[test]
fn a_slice_stands_for_its_members_in_order() {
    let outcome = check(
        "for i in [10, 2] { for j in 1..2 { var C[i, j]: bool ~ 0.5 } }
         for word in [z, a] { var Has[word]: bool ~ 0.5 }
         var Row: bool = any(C[10, *]); var Column: bool = all(C[*, 2]); var All: 0..4 = count(C[*])
         var Gate: bool ~ noisy_or { Has[*] => 0.5; for c in C[2, 1..2] { not c => 0.1 } }
         var None: 0..0 = count(C[2, 1..0])",
    );
    assert_eq!(outcome.parents("Row"), ["C[10, 1]", "C[10, 2]"]);
    assert_eq!(outcome.parents("Column"), ["C[2, 2]", "C[10, 2]"]);
    assert_eq!(outcome.parents("All"), ["C[2, 1]", "C[2, 2]", "C[10, 1]", "C[10, 2]"]);
    assert_eq!(outcome.parents("Gate"), ["Has[z]", "Has[a]", "C[2, 1]", "C[2, 2]"]);
    assert_eq!(outcome.table("None"), [1.0]);
}

#[test]
fn a_mistake_in_a_loop_is_reported_once_with_the_loops_values() {
    let outcome = check(
        "for i in 1..3 { for j in 1..50 { var X[i, j]: bool ~ i * j / 60\n query P(X[i, j] = maybe) } }",
    );
    assert_eq!(outcome.errors(), ["chance-above-one", "unknown-state"]);
    assert!(outcome.report().contains("where i = 2, j = 31"), "{}", outcome.report());
}
