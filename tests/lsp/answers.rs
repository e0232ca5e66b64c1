//! Answers beside their queries, and in hovers.

use serde_json::Value;

use super::{Buffer, Editor, each, string};

const MODEL: &str =
    "# Is it `wet`? ```<b>\nvar \"🌧\": bool ~ 0.2\nvar Mud: bool given \"🌧\" { true => 0.8; false => 0.2 }\n";

pub fn settled_hints(editor: &mut Editor, buffer: &Buffer) -> Value {
    hints_with(0, editor, buffer)
}

/// The hints, once no more than `pending` are still being worked out.
fn hints_with(pending: usize, editor: &mut Editor, buffer: &Buffer) -> Value {
    loop {
        let hints = editor.ask("inlayHint", buffer);
        if each(&hints, "label").iter().filter(|&&label| label == "…").count() <= pending {
            return hints;
        }
        editor.client.receive(|message| message["method"] == "workspace/inlayHint/refresh");
    }
}

#[test]
fn every_kind_of_answer_stands_at_the_end_of_its_query() {
    let cases = [
        ("query P(\"🌧\" = true | Mud = true)", "= 0.5"),
        ("query P(Mud = true) - 1", "= -0.68"),
        ("query P(Mud | \"🌧\")", "true => [true: 0.8, false: 0.2]; false => [true: 0.2, false: 0.8]"),
        ("query marginals(Mud)", "Mud [true: 0.32, false: 0.68]"),
        ("query mpe()", "0.64 for \"🌧\" = false, Mud = false"),
        ("query independent(Mud, \"🌧\")", "not independent: Mud – \"🌧\""),
        ("query blanket(Mud)", "\"🌧\""),
        ("query information(Mud)", "\"🌧\" 0.182 bits"),
        ("explain P(Mud = true)", "= 0.32"),
        ("observe Mud = true; query P(\"🌧\")", "= [true: 0.5, false: 0.5]"),
        ("retract; assert P(\"🌧\" = true) = 0.2", "✓"),
    ];
    let statements: String = cases.iter().map(|case| format!("{}  # é\n", case.0)).collect();
    let (mut editor, buffer) = Editor::with(&format!("{MODEL}{statements}"));
    let hints = settled_hints(&mut editor, &buffer);
    assert_eq!(each(&hints, "label"), cases.map(|case| case.1));
    for (at, (statement, _)) in cases.iter().enumerate() {
        assert_eq!(hints[at]["position"], buffer.at(&format!("{statement}$")));
    }
}

#[test]
fn answers_follow_edits_and_none_outlives_its_model() {
    let (mut editor, mut buffer) = Editor::with(&format!("{MODEL}query P(Mud = true)"));
    editor.replace(&mut buffer, "~ 0.2", "~ 0.5");
    assert_eq!(each(&settled_hints(&mut editor, &buffer), "label"), ["= 0.5"]);
    editor.replace(&mut buffer, "~ 0.5", "~ 5");
    assert!(each(&editor.ask("inlayHint", &buffer), "label").is_empty());
}

#[test]
fn a_failing_assert_is_marked_and_is_a_diagnostic_with_the_actual_value() {
    let statements = "assert P(Mud = true) > 0.5\nfor k in 1..9 { assert P(Mud = true) < k / 10; query P(Mud = true) * k }";
    let (mut editor, buffer) = Editor::with(&format!("{MODEL}{statements}"));
    let hints = settled_hints(&mut editor, &buffer);
    let labels = each(&hints, "label");
    assert!(labels[0].starts_with('✗') && labels[0].contains("0.32"), "{labels:?}");
    assert!(labels[1].starts_with("✗ 3 of 9"), "{labels:?}");
    assert_eq!(labels[2], "= 0.32 · = 0.64 · = 0.96 · = 1.28 · and 5 more");
    assert!(editor.diagnostics(&buffer).is_empty(), "checking does not wait for answers");
    let failure = editor.diagnostics(&buffer).remove(0);
    assert_eq!(
        (string(&failure["code"]), buffer.covered(&failure["range"])),
        ("assertion-failed", "assert P(Mud = true) > 0.5")
    );
}

#[test]
fn a_costly_query_holds_up_neither_typing_nor_other_answers() {
    let grid = "for i in 0..24 { var X[i, 0]: bool ~ 0.3 }\nfor j in 1..24 { var X[0, j]: bool ~ 0.6 }\n\
        for i in 1..24 { for j in 1..24 {\n\
            var X[i, j]: bool given X[i - 1, j], X[i, j - 1] { true, true => 0.9; false, false => 0.2; _ => 0.4 }\n\
        } }\nquery P(X[24, 24] = true)\nquery P(X[0, 0] = true)\n";
    let (mut editor, mut buffer) = Editor::with(grid);
    assert_eq!(each(&hints_with(1, &mut editor, &buffer), "label"), ["…", "= 0.3"]);
    editor.replace(&mut buffer, "X[24, 24]", "X[24, 25]");
    assert_eq!(editor.diagnostics(&buffer).len(), 1);
    editor.replace(&mut buffer, "X[24, 25]", "X[0, 24]");
    assert_eq!(each(&settled_hints(&mut editor, &buffer), "label"), ["= 0.6", "= 0.3"]);
}

#[test]
fn a_hover_has_the_description_the_marginal_and_the_posterior_so_far() {
    let (mut editor, mut buffer) =
        Editor::with(&format!("{MODEL}observe Mud = true\nquery P(\"🌧\")\n# A half.\nlet k = 1 / 2"));
    settled_hints(&mut editor, &buffer);
    let mut hover = |buffer: &Buffer, context| {
        let hover = editor.ask_at("hover", buffer, context);
        format!("{context}: {}\n{}\n", buffer.covered(&hover["range"]), string(&hover["contents"]["value"]))
    };
    let shown = ["P(\"$🌧\")", "var $Mud", "$query", "$P(", "let $k"].map(|context| hover(&buffer, context));
    insta::assert_snapshot!(shown.join("\n"));

    editor.replace(&mut buffer, "~ 0.2", "~ 7");
    let stale = editor.ask_at("hover", &buffer, "given $\"");
    let stale = string(&stale["contents"]["value"]);
    assert!(stale.contains("Is it `wet`?") && !stale.contains("0.2"), "{stale}");
}
