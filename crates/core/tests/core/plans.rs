//! Applying a plan's changes to a file's bytes.

use proptest::prelude::*;
use rutter_core::frontmatter::{self, Frontmatter};
use rutter_core::hash::sha256;
use rutter_core::plan::{Change, Conflict, Plan};

#[test]
fn creating_never_replaces_other_text() {
    let create = Change::Create { text: "new".into() };
    assert_eq!(create.apply(Some(b"old")), Err(Conflict::Exists));
    assert_eq!(create.apply(Some(b"new")).unwrap().unwrap(), b"new");
}

#[test]
fn appending_follows_the_files_line_ends_and_happens_once() {
    let append = Change::Append { heading: "# Log\n".into(), line: "- b".into() };
    assert_eq!(append.apply(None).unwrap().unwrap(), b"# Log\n- b\n");
    let once = append.apply(Some(b"# Log\r\n- a")).unwrap().unwrap();
    assert_eq!(once, b"# Log\r\n- a\r\n- b\r\n");
    assert_eq!(append.apply(Some(&once)).unwrap().unwrap(), once);
}

#[test]
fn removing_takes_only_what_was_meant() {
    let delete = Change::Delete { expected: sha256(b"old") };
    assert_eq!(delete.apply(Some(b"edited")), Err(Conflict::Changed));
    assert_eq!((delete.apply(Some(b"old")), delete.apply(None)), (Ok(None), Ok(None)));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_edit_keeps_every_byte_outside_its_span(
        mark in "\u{feff}?", end in "\n|\r\n", field in "(remotes: \\[\\])?", body in "\\PC{0,40}", value in "[a-z:\"#語]{1,9}",
    ) {
        let before = format!("{mark}---{end}# kept comment{end}id:   'x'{end}");
        let field = if field.is_empty() { field } else { field + &end };
        let old = format!("{before}{field}---{end}{body}");
        let mut plan = Plan::new("test", "one field");
        plan.rewrite("a.md", &old, &frontmatter::set(&old, "remotes", Some(&value.clone().into())).unwrap());
        let splice = &plan.edits[0].change;
        let new = String::from_utf8(splice.apply(Some(old.as_bytes())).unwrap().unwrap()).unwrap();
        let added = new.strip_prefix(&before).and_then(|rest| rest.strip_suffix(&format!("{end}---{end}{body}")));
        prop_assert!(added.is_some_and(|line| line.starts_with("remotes: ") && !line.contains('\n')), "{}", new);
        prop_assert_eq!(Frontmatter::parse(&new).text("remotes"), Some(value));
        prop_assert_eq!(splice.apply(Some(b"edited meanwhile")), Err(Conflict::Changed));
    }
}
