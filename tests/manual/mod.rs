//! Runs every model and command that the README and docs/ show, and compares the output.
//!
//! A `bbn` block is a whole model, and a `text` block straight after it is its output. In a `console`
//! block, each line that starts with `$ bbnc` is run from the project's root and followed by its output.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::common::{Run, Scratch, bbnc};

struct Block {
    language: String,
    text: String,
    follows_a_block: bool,
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension().is_some_and(|end| end == "md"))
        .chain([root.join("README.md")])
        .collect()
}

fn blocks(page: &Path) -> Vec<Block> {
    let text = format!("\n{}", fs::read_to_string(page).unwrap().replace("\r\n", "\n"));
    let block = |(prose, fenced): (&str, &str)| {
        let (language, text) = fenced.split_once('\n').unwrap();
        Block {
            language: language.into(),
            text: format!("{text}\n"),
            follows_a_block: prose.trim().is_empty(),
        }
    };
    text.split("\n```").tuples().map(block).collect()
}

fn shown(run: &Run) -> String {
    format!("{}{}", run.stderr, run.stdout)
}

#[test]
fn models_run_and_print_what_is_shown() {
    let mut compared = 0;
    for page in pages() {
        let blocks = blocks(&page);
        for (position, model) in blocks.iter().enumerate().filter(|(_, block)| block.language == "bbn") {
            let scratch = Scratch::new();
            scratch.write("model.bbn", &model.text);
            let run = scratch.bbnc(&["model.bbn"]);
            match blocks.get(position + 1).filter(|next| next.language == "text" && next.follows_a_block) {
                Some(output) => {
                    assert_eq!(shown(&run).trim_end(), output.text.trim_end(), "{}", page.display());
                    compared += 1;
                }
                None => assert_eq!((run.status, &*run.stderr), (0, ""), "{}", page.display()),
            }
        }
    }
    assert!(compared >= 5);
}

#[test]
fn commands_print_what_is_shown() {
    let mut compared = 0;
    for page in pages() {
        for session in blocks(&page).iter().filter(|block| block.language == "console") {
            for entry in format!("\n{}", session.text).split("\n$ ").skip(1) {
                let (line, output) = entry.split_once('\n').unwrap_or((entry, ""));
                let words = shlex::split(line).unwrap();
                assert_eq!(words[0], "bbnc", "{}", page.display());
                let run = bbnc(&words[1..].iter().map(String::as_str).collect_vec());
                assert_eq!(shown(&run).trim_end(), output.trim_end(), "{}: {line}", page.display());
                compared += 1;
            }
        }
    }
    assert!(compared >= 5);
}

#[test]
fn links_lead_to_files() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains("://")) {
            assert!(page.with_file_name(target).exists(), "{}: {target}", page.display());
        }
    }
}
