//! Parsing notes: frontmatter, links, headings and comments.

use proptest::prelude::*;
use rutter_core::note::Note;
use rutter_core::text::{LineSpan, Lines, truncate, without_comments};
use serde_json::json;

fn note(text: &str) -> Note {
    Note::parse("note.md", text)
}

fn links(text: &str) -> Vec<String> {
    let describe = |link: &rutter_core::note::Link| {
        let anchor = link.anchor.as_ref().map(|anchor| format!("#{anchor}")).unwrap_or_default();
        format!("{}:{}{}{anchor}", link.line, if link.embed { "!" } else { "" }, link.target)
    };
    note(text).links.iter().map(describe).collect()
}

#[test]
fn a_fence_is_exactly_three_dashes() {
    let ruled = note("-----\nkeep: this\n-----\n");
    assert_eq!((ruled.frontmatter.body_start, ruled.frontmatter.error), (0, None));
    assert_eq!(note("---\n---\nbody").frontmatter.error, None);
    assert_eq!(note("---\ntitle: x\n\nbody").frontmatter.error.unwrap().line, 1);
}

#[test]
fn bad_yaml_is_reported_and_the_sound_fields_survive() {
    let parsed =
        note("---\nstatus: superseded\ntitle: Cache: round two\ntags:\n  - a\n---\n# Body\n");
    assert_eq!(parsed.frontmatter.error.as_ref().unwrap().line, 3);
    assert_eq!(parsed.frontmatter.text("status").unwrap(), "superseded");
    assert_eq!((parsed.title("note.md"), parsed.tags), ("Body".into(), vec!["a".into()]));
}

#[test]
fn a_templates_placeholders_are_no_fault() {
    let parsed = note("---\ncreated: {{date:YYYY}}\n---\n").frontmatter;
    assert_eq!((parsed.text("created").unwrap(), parsed.error), ("{{date:YYYY}}".into(), None));
}

#[test]
fn yaml_words_and_zeros_stay_as_written() {
    let parsed = note("---\nCountry: no\nid: 007\nmeta:\n  owner: ops\n---\n").frontmatter;
    assert_eq!(
        (parsed.text("country").unwrap(), parsed.text("id").unwrap()),
        ("no".into(), "007".into())
    );
    assert!(parsed.flatten().contains(&("meta.owner".into(), "ops".into())));
}

#[test]
fn numbers_read_as_written_and_only_decimals_are_typed() {
    let digits = "1234567890".repeat(4);
    let odd = ["1234e56", "12e4567", "0x1F", "0o17", ".inf", &digits, "123456789012345678901"];
    let cases = [("1.10", json!(1.1)), ("42", json!(42)), ("-3.0", json!(-3.0)), ("+1", json!(1))];
    for (written, typed) in cases.into_iter().chain(odd.map(|text| (text, json!(text)))) {
        // Alone, in a template, and beside a field that is not YAML.
        for other in ["", "day: {{date}}\n", "bad: a: b\n"] {
            let text = format!("---\ntitle: {written}\n{other}a:\n  b: [x, ~, {written}]\n---\n");
            let parsed = note(&text);
            assert_eq!(parsed.title("note.md"), written);
            let fields = parsed.frontmatter;
            assert_eq!(fields.flatten().last(), Some(&("a.b".into(), written.into())));
            assert_eq!([&fields.fields["title"], &fields.fields["a"]["b"][2]], [&typed; 2]);
        }
    }
    let shared = note("---\na: &v 1.10\nb: *v\n---\n").frontmatter;
    assert_eq!(shared.list("b"), ["1.10"]);
    for yaml in
        ["# only a remark", "1: a\ntrue: b", "a: !!int 5", "a: &m {b: 1}\n<<: *m", "a: !x y"]
    {
        assert_eq!(note(&format!("---\n{yaml}\n---\n")).frontmatter.error, None, "{yaml}");
    }
}

#[test]
fn nothing_inside_a_comment_counts() {
    let text = "# Title %% é `x` %%\n\n<!--\n# Old\n[[a]] #a\n-->\n\n%%\n\n## Draft\n\n[[b]] #b ^b\n\n%%\n\n\
                %% [[c]] %% [[kept]] <!-- [[d]] #d --> #kept %% #e %%\n";
    let parsed = note(text);
    assert_eq!(links(text), ["16:kept"]);
    assert_eq!(parsed.headings.iter().map(|h| &h.text).collect::<Vec<_>>(), ["Title"]);
    assert_eq!((parsed.tags, parsed.block_ids), (vec!["kept".into()], vec![]));
    assert_eq!(without_comments("a<!-- b -->c%% d %%e"), "ace");
}

#[test]
fn stray_or_quoted_comment_marks_hide_nothing() {
    for text in [
        "100%% sure\n\n[[a]]\n\nand 50%% more",
        "`%%` [[a]] `%%` and `<!--` b `-->`",
        "```mermaid\n%% one\n```\n[[a]]\n```\n%% two\n```",
        "%% never closed [[a]]",
    ] {
        assert_eq!((without_comments(text).as_str(), links(text).len()), (text, 1));
    }
}

#[test]
fn each_listed_slug_names_its_own_heading() {
    let parsed = note("# dup\n## Dup\n## other\n## dup\n## 🧭\n");
    let slugs = parsed.section_slugs();
    assert_eq!(slugs, ["dup", "dup-1", "other", "dup-2", "🧭"]);
    assert!(slugs.iter().map(|slug| parsed.section(slug).unwrap()).eq(&parsed.headings));
}

#[test]
fn links_of_every_style_are_found() {
    let text = "---\nup: \"[[Home]]\"\n---\n[[Plan#Risks|the risks]] ![[ pic.png ]]\n\
                [p](My%20Plan.md#^b1) [w](https://example.com) <a@example.com>\n\n\
                | a |\n|---|\n| [[Plan\\|the plan]] |\n\n[[#Here]] [[_odd_ name]] [r][ref]\n\n[ref]: <a b.md>\n";
    let expected = [
        "2:Home",
        "4:Plan#Risks",
        "4:!pic.png",
        "5:My Plan.md#^b1",
        "9:Plan",
        "11:#Here",
        "11:_odd_ name",
        "11:a b.md",
    ];
    assert_eq!(links(text), expected);
}

#[test]
fn nothing_inside_code_counts() {
    let parsed = note(
        "`[[ -f x ]] #no`\n\n```sh\n# not a heading\n[[x]] #nor ^id\n```\n\n    [[indented]] #never\n",
    );
    assert!(parsed.links.is_empty() && parsed.tags.is_empty());
    assert!(parsed.headings.is_empty() && parsed.block_ids.is_empty());
}

#[test]
fn tags_and_aliases_come_in_every_spelling() {
    let parsed = note(
        "---\ntags: \"#One, two\"\naliases: First, Second\n---\n#nested/Tag #snake_case_ #123 a#b \\#not\n",
    );
    assert_eq!(parsed.tags, ["nested/tag", "one", "snake_case_", "two"]);
    assert_eq!(parsed.aliases(), ["First", "Second"]);
}

#[test]
fn sections_end_before_the_next_heading_of_their_level() {
    let parsed = note("# Top\n\n## What's `new`?\na\n\n### Notes\nb\n\n## Old\n### Notes\nc\n\n");
    let span =
        |name| parsed.section(name).map(|heading| (heading.section.start, heading.section.end));
    assert_eq!(span("top"), Some((1, 11)));
    assert_eq!([span("What's new?"), span("what-s-new"), span("whats-new")], [Some((3, 7)); 3]);
    assert_eq!([span("Old#Notes"), span("notes-1")], [Some((10, 11)); 2]);
    assert_eq!(span("absent"), None);
}

#[test]
fn block_ids_label_their_paragraph_item_or_the_block_above() {
    let parsed = note("one\ntwo ^para\n\n- a ^item\n  - b\n- c\n\n^list\n\nx^2\n");
    let spans: Vec<_> =
        parsed.block_ids.iter().map(|b| (b.id.as_str(), b.lines.start, b.lines.end)).collect();
    assert_eq!(spans, [("para", 1, 2), ("item", 4, 5), ("list", 4, 6)]);
}

#[test]
fn dates_are_read_in_every_unambiguous_spelling() {
    let dated = |value: &str| {
        note(&format!("---\ndate: {value}\n---\n")).date("note.md").map(|d| d.to_string())
    };
    for value in [
        "2024-03-01",
        "2024-03-01T10:00:00Z",
        "2024/3/1",
        "1 March 2024",
        "March 1, 2024",
        "Mar 1, 2024",
        "\"[[2024-03-01]]\"",
    ] {
        assert_eq!(dated(value).as_deref(), Some("2024-03-01"), "{value}");
    }
    assert_eq!(dated("01/03/2024"), None);
    assert_eq!(note("").date("daily/log 2024-03-01.md").unwrap().to_string(), "2024-03-01");
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_markup_parses_to_ordered_blocks_inside_the_file(text in r"(---\n|```\n|\[\[|\]\]|%%|<!--|-->|[#^|>!*:语é a\n-]|\n\n){0,60}") {
        let (parsed, lines) = (note(&text), Lines::new(&text));
        prop_assert_eq!(parsed.visible(&text).len(), text.len());
        let mut previous = 0;
        for LineSpan { start, end } in parsed.blocks.iter().map(|block| block.lines) {
            prop_assert!(previous < start && start <= end && end <= lines.count());
            previous = end;
        }
    }

    #[test]
    fn truncation_respects_characters(text in "[x語🧭 ]{0,20}", max in 0usize..25) {
        prop_assert!(truncate(&text, max).chars().count() <= max);
    }
}
