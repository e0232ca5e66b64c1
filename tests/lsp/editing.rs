//! Diagnostics, quick fixes, completion, highlighting, the outline and formatting.

use serde_json::json;

use super::answers::settled_hints;
use super::{Editor, each, items, string, uri};
use crate::common::{answers, assert_close};

const WEATHER: &str = "var \"🌧é\": {sun, storm} ~ [0.7, 0.3]\nvar Wind: {calm, gale} ~ uniform\n";

#[test]
fn diagnostics_follow_edits_and_count_utf16_units() {
    let (mut editor, mut buffer) = Editor::with(&format!("{WEATHER}query P(\"🌧é\" | Wind = gale)"));
    assert!(editor.diagnostics(&buffer).is_empty());
    editor.replace(&mut buffer, "gale)", "gael)");
    let [found] = &editor.diagnostics(&buffer)[..] else { panic!("not one diagnostic") };
    assert_eq!((string(&found["code"]), buffer.covered(&found["range"])), ("unknown-state", "gael"));
    assert_eq!(found["range"]["start"], json!({"line": 2, "character": 23}));
    assert!(string(&found["message"]).contains("`gale`"));

    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": buffer.uri}}));
    let last = editor
        .client
        .receive(|message| message["params"]["uri"].is_string() && message["params"]["version"].is_null());
    assert_eq!(last["params"]["diagnostics"], json!([]));
}

#[test]
fn a_buffer_that_was_never_saved_is_checked() {
    let mut editor = Editor::new();
    editor.client.open("untitled:Untitled-1", "var A: bool ~ 0.5\nvar A: bool ~ 0.5");
    let found = editor.client.diagnostics("untitled:Untitled-1", 0);
    assert_eq!(found[0]["relatedInformation"][0]["location"]["uri"], "untitled:Untitled-1");
}

#[test]
fn quick_fixes_mend_a_name_a_sum_and_missing_rows() {
    for (mistake, query, expected) in [
        ("var X: bool = \"🌧é\" = sun and Wnid = calm", "P(X = true)", 0.35),
        ("var X: {a, b} ~ [0.2, 0.6]", "P(X = a)", 0.25),
        (
            "var X: bool given Wind, \"🌧é\" {\n    calm, _ => 0.9\n    gale, sun => 0.1\n}",
            "P(X = true | Wind = calm)",
            0.9,
        ),
    ] {
        let (mut editor, buffer) = Editor::with(&format!("{WEATHER}{mistake}\n"));
        let actions = editor.ask("codeAction", &buffer);
        // An inserted row leaves its numbers for the modeller to fill in.
        let mended = buffer.with_edits(&actions[0]["edit"]["changes"][&buffer.uri]).replace("...", "0.5");
        assert_close(answers(&format!("{mended}query {query}"))[0]["p"].as_f64().unwrap(), expected);
    }
}

#[test]
fn a_used_file_is_read_from_its_buffer_and_checked_again_when_it_changes() {
    let mut editor = Editor::new();
    editor.folder.write("weather.bbn", "var Wind: bool ~ 2");
    let main = editor.open("main.bbn", "# é\nuse \"weather.bbn\"\nquery P(Wind)");
    let found = editor.diagnostics(&main).remove(0);
    assert_eq!(main.covered(&found["range"]), "\"weather.bbn\"");
    assert!(string(&found["message"]).starts_with("in weather.bbn, line 1: "));

    let mut used = editor.open("weather.bbn", "var Wind: bool ~ 0.2");
    assert!(editor.diagnostics(&main).is_empty());
    editor.replace(&mut used, "0.2", "0.4");
    assert_eq!(each(&settled_hints(&mut editor, &main), "label"), ["= [true: 0.4, false: 0.6]"]);
}

#[test]
fn a_used_file_that_appears_on_disk_is_picked_up() {
    let (mut editor, main) = Editor::with("use \"later.bbn\"");
    assert_eq!(editor.diagnostics(&main).len(), 1);
    editor.folder.write("later.bbn", WEATHER);
    let changes = json!({"changes": [{"uri": uri(&editor.folder, "later.bbn"), "type": 1}]});
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    assert!(editor.diagnostics(&main).is_empty());
}

#[test]
fn half_typed_rows_complete_to_the_right_parents_states_even_from_another_file() {
    let mut editor = Editor::new();
    editor.folder.write("weather.bbn", WEATHER);
    let buffer = editor.open(
        "main.bbn",
        "use \"weather.bbn\"\nvar X: bool given Wind, \"🌧é\" {\n  calm, s\nquery P(\"🌧é\" | wi",
    );
    assert_eq!(
        each(&editor.ask_at("completion", &buffer, "  $calm")["items"], "label"),
        ["calm", "gale", "_"]
    );
    assert_eq!(each(&editor.ask_at("completion", &buffer, "calm, s$")["items"], "label"), ["sun", "storm"]);
    let offered = editor.ask_at("completion", &buffer, "| wi$");
    assert!(buffer.with_edits(&json!([offered["items"][0]["textEdit"]])).ends_with("P(\"🌧é\" | Wind"));
}

#[test]
fn semantic_tokens_cover_their_words() {
    let (mut editor, buffer) = Editor::with("# é\r\nvar \"🌧\": {é} ~ 1");
    let numbers: Vec<u64> =
        serde_json::from_value(editor.ask("semanticTokens/full", &buffer)["data"].take()).unwrap();
    // A comment, a keyword, a variable, a state and a number, in the order of the legend.
    let expected = [[0, 0, 3, 8, 0], [1, 0, 3, 0, 0], [0, 4, 4, 2, 0], [0, 7, 1, 3, 0], [0, 5, 1, 6, 0]];
    assert_eq!(numbers, expected.as_flattened());
    let first_line = json!({"range": {"start": buffer.at("$#"), "end": buffer.at("$var")}});
    assert_eq!(
        editor.try_ask("semanticTokens/range", &buffer, first_line).unwrap()["data"],
        json!(expected[0])
    );
}

#[test]
fn the_outline_nests_loops_and_survives_a_broken_line() {
    let text = "let n = 2\nvar Bad: bool ~ ~\nfor t in 1..n {\n  var É[t]: 1..6 ~ uniform\n}\nquery P(É[1])";
    let (mut editor, buffer) = Editor::with(text);
    let outline = editor.ask("documentSymbol", &buffer);
    assert_eq!(each(&outline, "name"), ["n", "Bad", "for t in 1..n", "query P(É[1])"]);
    let member = items(&outline[2]["children"]).next().unwrap();
    assert_eq!((buffer.covered(&member["selectionRange"]), string(&member["detail"])), ("É[t]", "1..6"));
}

#[test]
fn formatting_is_that_of_fmt_and_leaves_broken_text_alone() {
    let (mut editor, mut buffer) = Editor::with("# é🌧\nvar  A:bool~0.5\n\nquery P(A)\n");
    assert_eq!(
        buffer.with_edits(&editor.ask("formatting", &buffer)),
        "# é🌧\nvar A: bool ~ 0.5\n\nquery P(A)\n"
    );
    editor.replace(&mut buffer, "~", "~~");
    assert!(editor.ask("formatting", &buffer).is_null());
}
