//! Case files as people really save them give the clean file's result.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{CLINIC, rows, score};
use crate::cli::files::{gzip, utf16};

const CLEAN: &str = "id,Fever,Days,X-ray\n1,true,-1,très flou\n2,,2,\"shadow, left\"\n,,,\n4,false,0,\n";

#[test]
fn every_form_gives_the_same_rows() {
    let expected = score(CLINIC, CLEAN, &[]).succeeded().stdout;
    assert_eq!(rows(&expected).len(), 5);
    let separated = |by: &str| CLEAN.replace(',', by).replace(&format!("{by} left"), ", left");
    let forms = [
        separated(";"),
        separated("\t"),
        separated("|"),
        separated(" , "),
        format!("sep=;\n{}", separated(";")),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "\n\n  \n"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.trim_end().into(),
        format!("Fever\nWard 3, \"final\" list\n,,,\n{CLEAN}"),
        CLEAN.to_uppercase().replace("ID", "id"),
        CLEAN.replace('è', "e\u{300}"),
        CLEAN.replace("true,-1", "1.0,-1.0").replace("false", "no"),
        CLEAN.replace("2,,2", "2,NA,2").replace("0,\n", "0,?\n"),
        CLEAN.replace("true", "\"true\"").replace("Fever", "\"Fever\""),
    ];
    let encoded = [utf16(&separated("\t")), gzip(CLEAN.as_bytes())];
    for form in forms.map(String::into_bytes).into_iter().chain(encoded) {
        let run = score(CLINIC, &form, &[]);
        assert_eq!((&run.stdout, run.stderr.as_str()), (&expected, ""), "{}", String::from_utf8_lossy(&form));
    }
}

#[test]
fn states_spelt_like_variables_are_not_taken_for_the_header() {
    let model = "var A: {a, b} ~ uniform\nvar B: {a, b} ~ uniform";
    let table = rows(&score(model, "id,A\nB,A\nb,b\n", &[]).succeeded().stdout);
    assert_eq!(table.iter().map(|row| &row[0]).collect::<Vec<_>>(), ["id", "B", "b"]);
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// The `csv` crate writes the input and reads the output.
    #[test]
    fn copied_text_comes_back(notes in prop::collection::vec("[a\"][a \",;\r\n\té]{0,8}[a\"]", 1..30)) {
        let mut writer = csv::Writer::from_writer(b"note,Fever\n".to_vec());
        notes.iter().for_each(|note| writer.write_record([note, "true"]).unwrap());
        let table = rows(&score(CLINIC, writer.into_inner().unwrap(), &["--no-header"]).succeeded().stdout);
        prop_assert_eq!(table.into_iter().map(|mut row| row.remove(0)).collect::<Vec<_>>(), notes);
    }

    #[test]
    fn any_bytes_give_rectangular_output(bytes in prop::collection::vec(prop::sample::select(&b"\"\",,\n\r 1a\xff\0"[..]), 0..200)) {
        let run = score(CLINIC, [b"id,Fever\n", &bytes[..]].concat(), &[]);
        prop_assert_eq!(&rows(&run.stdout)[0][0], "id");
        prop_assert_eq!(run.status, i32::from(!run.stderr.is_empty()));
    }
}
