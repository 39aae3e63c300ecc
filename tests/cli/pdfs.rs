//! PDFs are read in a process of their own.

#[path = "../../crates/ops/tests/ops/pdf_file.rs"]
mod pdf_file;

use crate::home::Home;

#[test]
fn a_pdf_that_overflows_the_parsers_stack_is_named_and_the_rest_are_read() {
    let home = Home::new();
    home.write("papers/loop.pdf", &pdf_file::drawing(&["/Own Do".into()]));
    home.write("papers/pilot.pdf", &pdf_file::saying(&["Tides", "Dredge the channel"]));
    let indexed = home.json(&["--vault", "papers", "index", "--keyword"]);
    assert_eq!(indexed["skipped"][0]["path"], "loop.pdf");
    let found = home.json(&["--vault", "papers", "search", "--mode", "keyword", "dredge"]);
    assert_eq!(found["hits"][0]["ref"], "pilot.pdf#page=2");
}
