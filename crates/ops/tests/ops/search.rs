//! Queries, filters and ranking.

use rutter_ops::Exit;
use serde_json::json;

use crate::device::{Device, strings};

#[test]
fn any_literal_piece_of_a_note_finds_it_first() {
    let device = Device::with(&[
        (
            "note.md",
            "ADR-0031 pins @acme/ui 3.4.1 in src/main.rs, with std::vector in C++ and C#.\n\nCommit with --no-verify; parseHttpHeader won't mind. Never rm -rf or mail ops@example.com.\n\n缓存失效导致部署失败。キャッシュを削除する。การติดตั้งล้มเหลว\n",
        ),
        (
            "decoy.md",
            "Cats verify the main vector, no? The src of rs files is std C. Version 1.4.3 of the ui. 部门签署\n",
        ),
    ]);
    let pieces = [
        "ADR-0031",
        "@acme/ui",
        "3.4.1",
        "src/main.rs",
        "std::vector",
        "C++",
        "C#",
        "--no-verify",
        "parseHttpHeader",
        "header",
        "parsehttpheader",
        "won't",
        "rm -rf",
        "-rf",
        "ops@example.com",
        "部署",
        "部署为什么失败",
        "キャッシュ",
        "ติดตั้ง",
    ];
    for piece in pieces {
        for query in [piece.to_owned(), format!("\"{piece}\""), format!("{piece}?")] {
            if query != "\"部署为什么失败\"" {
                assert_eq!(
                    device.find(&query).first().map(String::as_str),
                    Some("note.md"),
                    "{query}"
                );
            }
        }
    }
    assert_eq!([device.find("C++"), device.find("部署")], [["note.md"], ["note.md"]]);
}

#[test]
fn phrases_and_exclusions_choose_notes() {
    let device = Device::with(&[
        ("a.md", "The cache layer uses Redis."),
        ("b.md", "Each layer has a cache.\n\nLayer two is a queue."),
        ("c.md", "A cache\nlayer on disk."),
    ]);
    assert_eq!(device.find("\"cache layer\" disk"), ["c.md", "a.md"]);
    assert_eq!(device.find("“cache layer” -redis"), ["c.md"]);
    assert_eq!(device.find("cache -\"cache layer\""), ["b.md"]);
    assert!(device.find("\"layer cache\"").is_empty());
    let loose = device
        .attempt("search", json!({"query": "which \"queue cache\" is it", "mode": "keyword"}))
        .unwrap();
    assert_eq!(loose.json["hits"][0]["path"], "b.md");
    assert!(loose.notices[0].contains("queue cache"));
}

#[test]
fn a_hit_cites_the_lines_that_answer_and_not_the_title() {
    let device = Device::with(&[(
        "review-storage.md",
        "---\ndescription: Where review results are stored\nticket: ZX81\n---\n# Review storage\n\n## Context\n\nFiles grew too many.\n\n## Decision\n\nWe decided that review results are stored in SQLite.\n",
    )]);
    assert_eq!(
        device.refs(json!({"query": "what did we decide about review storage?"})),
        ["review-storage.md#line=13"]
    );
    assert_eq!(device.refs(json!({"query": "context"})), ["review-storage.md#line=9"]);
    assert_eq!(device.refs(json!({"query": "ZX81"})), ["review-storage.md#line=3"]);
}

#[test]
fn filters_apply_before_ranking_and_the_limit_counts_notes() {
    let device = Device::with(&[
        (
            "b/quiet.md",
            "---\ntags: [ops/oncall]\nowner: \"[[Platform]]\"\ndate: 2026-03-14\n---\nA long note that mentions retry only once, among many other words.",
        ),
        ("many.md", &"retry retry\n\n".repeat(30)),
    ]);
    (0..40).for_each(|number| {
        device.write(
            &format!("vault/a/{number}.md"),
            "---\nowner: web\ndate: 2025-01-01\n---\nretry retry",
        )
    });
    for filter in [
        json!({"path": ["b"]}),
        json!({"path": ["**/qu*.md"]}),
        json!({"tag": ["#ops"]}),
        json!({"where": ["Owner=platform"]}),
        json!({"where": ["owner", "owner!=web"]}),
        json!({"since": "2026"}),
        json!({"since": "2026-03-14", "until": "2026-03"}),
    ] {
        let mut request = filter.clone();
        (request["query"], request["limit"]) = ("retry".into(), 3.into());
        assert_eq!(device.refs(request), ["b/quiet.md#line=6"], "{filter}");
    }
    let paths = device.find("retry");
    assert_eq!(paths.iter().collect::<std::collections::BTreeSet<_>>().len(), 5);
    assert_eq!(
        device.attempt("search", json!({"query": "x", "since": "03/04/2026"})).unwrap_err().exit(),
        Exit::Usage
    );
}

#[test]
fn the_default_scope_leaves_out_uncurated_folders_only_in_a_rutter_vault() {
    let device = Device::with(&[
        ("notes/a.md", "kelp"),
        ("sources/b.md", "kelp"),
        ("private/tasks/c.md", "kelp"),
    ]);
    assert_eq!(device.find("kelp").len(), 3);
    device.write("vault/rutter.toml", "format = 1");
    assert_eq!(device.find("kelp"), ["notes/a.md"]);
    assert_eq!(
        device.refs(json!({"query": "kelp", "scope": "tasks"})),
        ["private/tasks/c.md#line=1"]
    );
    assert_eq!(device.refs(json!({"query": "kelp", "scope": "all"})).len(), 3);
}

#[test]
fn a_budget_is_filled_with_the_best_lines_of_any_notes() {
    let paragraphs: String = (0..20)
        .map(|number| format!("Paragraph {number} is about herons and little else.\n\n"))
        .collect();
    let device = Device::with(&[
        ("a.md", &paragraphs),
        ("long.md", &format!("{} egret {}", "語 ".repeat(300), "word ".repeat(300))),
    ]);
    let texts = |query: &str, budget: usize| {
        strings(
            &device.run("search", json!({"query": query, "budget": budget, "mode": "keyword"}))["hits"],
            "text",
        )
    };
    let herons = texts("herons", 200);
    assert_eq!(herons.len(), 4);
    assert!(herons.concat().len() <= 200);
    for budget in 1..60 {
        let text = texts("egret", budget).concat();
        assert!(
            text.chars().count() <= budget && (budget < 20 || text.contains("egret")),
            "{budget}: {text}"
        );
    }
}

#[test]
fn a_superseded_note_ranks_below_its_successor_and_says_so() {
    let device = Device::with(&[
        (
            "make.md",
            "---\nsuperseded_by: \"[[just]]\"\n---\nBuilds use make; make is how builds run.",
        ),
        (
            "just.md",
            "---\nstatus: Superseded\n---\nSuperseded by [the next](cargo.md).\n\nWe moved to just.",
        ),
        ("cargo.md", "Everything runs through cargo now."),
        ("loop-a.md", "---\nsuperseded_by: loop-b\nsupersedes: loop-b\n---\nring"),
        ("loop-b.md", "ring"),
    ]);
    for limit in [json!({"limit": 3}), json!({"budget": 500})] {
        let mut request = limit;
        (request["query"], request["mode"], request["explain"]) =
            ("how do builds use make?".into(), "keyword".into(), true.into());
        let answer = device.attempt("search", request).unwrap();
        assert_eq!(strings(&answer.json["hits"], "path"), ["cargo.md", "just.md", "make.md"]);
        let old = &answer.json["hits"][2];
        assert_eq!(
            (&old["status"], &old["superseded_by"]),
            (&"superseded".into(), &"just.md".into())
        );
        assert!(answer.text.contains("[superseded by just.md]"));
        let sum: f64 = old["explain"]["parts"]
            .as_object()
            .unwrap()
            .values()
            .map(|part| part.as_f64().unwrap())
            .sum();
        assert!((sum - old["score"].as_f64().unwrap()).abs() < 1e-3);
    }
    assert_eq!(device.find("ring").len(), 2);
}

#[test]
fn collections_are_searched_with_their_description() {
    let device = Device::with(&[("own.md", "plover")]);
    for path in ["manual/use.md", "manual/drafts/next.md", "manual/notes.txt"] {
        device.write(path, "plover");
    }
    device.run("collection add", json!({"name": "docs", "folder": "../manual", "include": ["*.md"], "ignore": ["drafts"], "description": "The manual"}));
    assert_eq!(device.find("plover").len(), 2);
    let answer = device
        .attempt("search", json!({"query": "plover", "mode": "keyword", "collection": ["docs"]}))
        .unwrap();
    assert_eq!(
        answer.text,
        "collection:docs/use.md#line=1 · use · documented\n[docs: The manual]\nplover\n"
    );
    assert_eq!(
        device.run("show", json!({"refs": ["collection:docs/use.md#line=1"]}))["text"],
        "plover"
    );

    std::fs::rename(device.path("manual"), device.path("unmounted")).unwrap();
    assert!(
        device.run("search", json!({"query": "plover", "mode": "keyword"}))["degraded"]
            .as_str()
            .unwrap()
            .contains("missing")
    );
    device.run("collection remove", json!({"name": "docs"}));
    assert!(
        device.run("search", json!({"query": "plover", "mode": "keyword"}))["degraded"].is_null()
    );
}

#[test]
fn a_vaults_settings_reach_outside_it_only_once_it_is_trusted() {
    let settings =
        "[collections.out]\nfolder = \"../elsewhere\"\n[collections.adr]\nfolder = \"adr\"";
    let device = Device::with(&[
        ("rutter.toml", settings),
        ("adr/a.md", "tern"),
        ("../elsewhere/b.md", "tern"),
    ]);
    assert_eq!(device.refs(json!({"query": "tern", "collection": ["adr"]})), ["adr/a.md#line=1"]);
    assert_eq!(device.find("tern"), ["adr/a.md"]);
    assert!(device.attempt("show", json!({"refs": ["collection:out/b.md"]})).is_err());
    device.run("init", json!({}));
    assert_eq!(device.find("tern").len(), 2);
}

#[test]
fn a_note_cannot_drive_the_terminal() {
    let device = Device::with(&[(
        "a.md",
        "# T\u{1b}[2J\n\nA bell \u{1b}]0;x\u{7} rings, and then goes on ringing for quite some time.",
    )]);
    for (operation, request) in
        [("search", json!({"query": "bell"})), ("show", json!({"refs": ["a"]}))]
    {
        let text = device.attempt(operation, request).unwrap().text;
        assert!(text.contains("bell") && !text.contains(['\u{1b}', '\u{7}']), "{text:?}");
    }
}

#[test]
fn a_comment_is_neither_found_nor_cited() {
    let device = Device::with(&[
        ("a.md", "%% walrus %%\n\nThe seal %% narwhal %% swims.\n"),
        ("b.md", "---\ntype: project\n---\n# B\n\n## Milestones\n\n<!-- What comes next. -->\n"),
    ]);
    device.run("init", json!({"yes": true}));
    assert!(device.find("walrus narwhal").is_empty());
    assert_eq!(device.refs(json!({"query": "seal"})), ["a.md#line=3"]);
    assert_eq!(device.refs(json!({"query": "milestones"})), ["b.md#line=6"]);
    let found = device.run("search", json!({"query": "goals identity", "mode": "keyword"}));
    let texts = strings(&found["hits"], "text");
    assert!(texts.len() >= 2 && !texts.concat().contains("<!--"), "{texts:?}");
}

#[test]
fn letter_case_changes_neither_a_match_nor_an_exclusion() {
    let device = Device::with(&[
        ("a.md", "Our db is PostgreSQL server, built on GitHub for iOS."),
        ("b.md", "Our db speaks SQL server, git and the hub's OS."),
        ("c.md", "Our db is MySQL, which is sql too."),
    ]);
    for query in ["GitHub", "github", "GITHUB", "iOS", "ios"] {
        assert_eq!(device.find(query), ["a.md"], "{query}");
    }
    assert_eq!([device.find("db -sql"), device.find("db -SQL")], [["a.md"]; 2]);
    assert_eq!(device.find("db -\"sql server\" -mysql"), ["a.md"]);
    assert_eq!(device.find("db -postgresql -MySQL"), ["b.md"]);
    // A word that no note has is still sought by its parts.
    assert_eq!(device.find("speaksLoudly"), ["b.md"]);
}

#[test]
fn stroked_letters_ligatures_and_emoji_are_found() {
    let device = Device::with(&[
        ("a.md", "Straße in Łódź, Søren, Đorđe, œuvre. Shipped🚀 👍🏽 🇩🇪"),
        ("b.md", "Gruss. Shipped 🇪🇸"),
    ]);
    for query in ["STRASSE", "lodz", "soren", "dorde", "oeuvre", "🚀", "👍", "🇩🇪"] {
        assert_eq!(device.find(query), ["a.md"], "{query}");
    }
    assert_eq!([device.find("Gruß"), device.find("shipped -🚀")], [["b.md"]; 2]);
}

#[test]
fn a_phrase_stays_inside_its_item_row_or_paragraph() {
    let device = Device::with(&[("wrapped.md", "- some red\n  fox here")]);
    let apart = [
        "- red\n- fox",
        "- red\n  - fox",
        "1. red\n2. fox",
        "| a |\n|---|\n| red |\n| fox |",
        "red\n\nfox",
        "> red\n>\n> fox",
        "# red\nfox",
        "---\nkinds:\n  - red\n  - fox\n---\n",
    ];
    for (number, text) in apart.iter().enumerate() {
        device.write(&format!("vault/{number}.md"), text);
        device.write(&format!("vault/{number}.txt"), text.replace("# red", "red\n"));
    }
    assert_eq!(device.find("\"red fox\""), ["wrapped.md"]);
}

#[test]
fn fields_compare_as_numbers_or_dates() {
    let device = Device::with(&[
        ("a.md", "---\nsize: 2\ndue: 2026-03-14\nversion: 1.10\n---\nx"),
        ("b.md", "---\nsize: 10\ndue: April 1, 2026\nversion: 1.1\n---\nx"),
        ("c.md", "---\nsize: large\n---\nx"),
    ]);
    let search = |test: &str| device.attempt("search", json!({"where": [test]}));
    for (test, expected) in [
        ("size>2", "b.md"),
        ("size >= 2", "a.md b.md"),
        ("size<9.5", "a.md"),
        ("size==10", "b.md"),
        ("due<=2026-03", "a.md"),
        ("due>2026-03-14", "b.md"),
        ("due>2026", ""),
        ("version=1.10", "a.md"),
    ] {
        assert_eq!(
            strings(&search(test).unwrap().json["hits"], "path").join(" "),
            expected,
            "{test}"
        );
    }
    for test in ["size>large", "size=>1", "size<>1", "=1", "size>"] {
        assert_eq!(search(test).unwrap_err().exit(), Exit::Usage, "{test}");
    }
    assert!(search("size:2").unwrap().notices[0].contains("none has a field `size:2`"));
}

#[test]
fn without_words_the_notes_that_pass_are_listed_newest_first() {
    let device = Device::with(&[
        ("a.md", "# A\n\nUndated. #db"),
        ("b.md", "---\ndate: 2025-01-01\ntags: [db]\n---\n# B\n\nIt uses Redis."),
        ("c.md", "---\ndate: 2026-01-01\ndescription: The newest\ntags: [db]\n---\nBody."),
    ]);
    assert_eq!(device.refs(json!({"tag": ["db"]})), ["c.md#line=3", "b.md#line=7", "a.md#line=3"]);
    assert_eq!(device.refs(json!({"tag": ["db"], "budget": 30})), ["c.md#line=3"]);
    assert_eq!(device.find("-redis"), ["c.md", "a.md"]);
    let first = device.attempt("search", json!({"scope": "all", "limit": 1})).unwrap();
    assert!(first.json["degraded"].is_null() && first.notices[0].contains("1 of 3"));
    for request in [json!({}), json!({"query": " ? "})] {
        let error = device.attempt("search", request).unwrap_err();
        assert!(error.exit() == Exit::Usage && error.hint.unwrap().contains("--tag"));
    }
}

#[test]
fn a_search_that_finds_nothing_says_where_else_to_look() {
    let mut device = Device::with(&[("sources/a.md", "kelp")]);
    device.run("init", json!({"yes": true}));
    let notices = |device: &Device, query: &str| {
        let answer = device.attempt("search", json!({"query": query, "mode": "keyword"}));
        answer.unwrap().notices.join("\n")
    };
    assert!(notices(&device, "kelp").contains("--scope all"));
    assert_eq!(notices(&device, "wrack"), "nothing matches");
    let named = format!("home vault {}", device.path("vault").display());
    assert!(!device.attempt("check", json!({})).unwrap().text.contains(&named));
    device.environment.folder = device.home.clone();
    assert!(notices(&device, "wrack").contains(&named));
    assert!(device.attempt("check", json!({})).unwrap().text.contains(&named));
}
