//! From sources to cited pages: the registry, work orders, their results and reviews.

use serde_json::{Value, json};

use crate::device::{Device, strings};

const ADR: &str = "# Store readings in SQLite\n\nStatus: accepted\n\n## Decision\n\nWe keep **gauge readings** in one\nSQLite file per harbour.\n\n## Why\n\nPostgres needs an operator, and no harbour has one.\n";
const PAGE: &str = "notes/decisions/reading-store.md";

fn lesson() -> Value {
    json!({
        "pages": [{"path": PAGE, "title": "Readings live in SQLite", "description": "One file for each harbour, since nobody there can run a server", "modality": "decision", "aliases": ["reading store"],
            "claims": [{"text": "Each harbour keeps its readings in a SQLite file.", "spans": ["s2"], "quote": "gauge readings in one SQLite file"},
                       {"heading": "Why", "text": "Postgres was turned down for want of an operator.", "spans": ["s3"]}]}],
        "facts": [{"statement": "There is one database file per harbour.", "spans": ["s2"], "confidence": 0.9, "status": "accepted", "entities": ["sqlite"]}],
        "entities": [{"id": "sqlite", "label": "SQLite", "kind": "system", "spans": ["s2"], "page": PAGE}, {"id": "postgres", "label": "Postgres", "kind": "system", "spans": ["s3"], "aliases": ["pg"]}],
        "edges": [{"from": "sqlite", "relation": "supersedes", "to": "postgres", "spans": ["s3"]}],
        "families": [{"folder": "notes/decisions", "reason": "The sources are decision records", "spans": ["s1"]}],
        "questions": [{"question": "Why not Postgres?", "answer": "want of an operator", "page": PAGE}, {"question": "Where are readings kept?", "answer": "SQLite file", "page": PAGE}],
        "set_aside": [{"spans": ["s1"], "reason": "Only the title and status"}],
    })
}

impl Device {
    fn learn(&self, path: &str) -> Value {
        self.run("learn files", json!({"paths": [self.path(path)]}))["orders"][0].clone()
    }

    fn submit(&self, order: &Value, result: Value) -> Value {
        let reply = self.run("work submit", json!({"id": order, "result": result}));
        assert_eq!(reply["faults"], json!([]));
        reply["id"].clone()
    }

    fn publish(&self, order: &Value, result: Value) -> Value {
        self.run("accept", json!({"id": self.submit(order, result)}))
    }
}

/// A vault, and the order for a document that lies outside it.
fn with_order() -> (Device, Value) {
    let device = Device::with_home_vault();
    device.write("docs/adr 7.md", ADR);
    let order = device.learn("docs/adr 7.md");
    (device, order)
}

#[test]
fn a_document_becomes_cited_pages_that_outlive_it_in_any_clone() {
    let (mut device, order) = with_order();
    let shown = device.attempt("work show", json!({})).unwrap().text;
    assert!(
        shown.contains("[s2] sources/adr-7.md#lines=5-8\n> ## Decision\n>\n> We keep"),
        "{shown}"
    );
    assert_eq!(device.refusal("sources retire", json!({"all": true})), "source-needed");
    let id = device.submit(&order, lesson());
    let waiting = device.contents();
    device.run("accept", json!({"id": id}));
    device.run("undo", json!({"id": id}));
    assert_eq!(device.contents(), waiting);
    device.run("accept", json!({"id": id}));

    let page = device.read(&format!("vault/{PAGE}"));
    assert!(
        page.contains("## Why\n\nPostgres was turned down for want of an operator.[^2]")
            && page.contains("[^2]: `sources/adr-7.md#lines=10-12&pin="),
        "{page}"
    );
    assert!(
        device
            .read("vault/notes/glossary.md")
            .contains("- Postgres: system; also pg\n- [SQLite](decisions/reading-store.md)")
    );
    assert!(device.read("vault/ops/coverage.md").contains("2 spans cited, 1 set aside, 0 open"));
    assert!(
        device.refs(json!({"query": "database file per harbour"}))[0].contains(".jsonl#fact=fact-")
    );
    assert_eq!(
        (device.learn("docs/adr 7.md"), device.findings(json!({"full": true}))),
        (Value::Null, vec![])
    );

    device.run("sources retire", json!({"all": true}));
    assert!(
        !device.path("vault/sources/adr-7.md").exists() && device.path("docs/adr 7.md").exists()
    );
    device.run("sync", json!({"local": true}));
    device.git("", &["clone", "vault", "clone"]);
    device.environment.vault = Some(device.path("clone"));
    let fresh_home = device.path("other");
    device.set("HOME", fresh_home);
    assert_eq!(
        device.run("sources test", json!({}))["questions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|asked| asked["passed"] == true)
            .count(),
        2
    );
    assert!(device.findings(json!({"full": true})).is_empty());
    device.replace(&format!("clone/{PAGE}"), "want of an operator", "no reason");
    assert_eq!(device.run("sources test", json!({}))["questions"][0]["passed"], false);
}

#[test]
fn a_bad_result_is_refused_with_every_fault_and_nothing_is_written() {
    let (device, order) = with_order();
    let token = format!("Use {}{}", "ghp_", "0".repeat(36));
    let cases = [
        ("/pages/0/claims/1/spans", json!(["s3", "s9"]), "citation-invented"),
        ("/pages/0/claims/0/quote", json!("readings in two SQLite files"), "quotation-false"),
        (
            "/pages/0/claims/0/text",
            json!("A SQLite file, as \"nobody likes to run servers\"."),
            "quotation-false",
        ),
        ("/facts/0/statement", json!("The file is 64KB."), "claim-unsupported"),
        ("/edges/0/to", json!("mysql"), "entity-unknown"),
        ("/set_aside", json!([]), "span-uncovered"),
        ("/facts/0/confidence", json!(7), "field-missing"),
        ("/entities/1/aliases", json!(["sqlite"]), "alias-shared"),
        ("/entities/1/label", json!("SQLite"), "identity-doubtful"),
        ("/families", json!([]), "family-unexplained"),
        ("/facts/0/statement", json!(token), "secret"),
        ("/pages/0/description", json!("See [[nowhere]]"), "link-dangling"),
        ("/questions/0/answer", json!("cost"), "answer-absent"),
    ];
    let (before, mut all) = (device.files("vault"), lesson());
    let codes = |result: Value| {
        strings(
            &device.run("work submit", json!({"id": order, "result": result}))["faults"],
            "code",
        )
    };
    for (pointer, value, code) in cases.clone() {
        let mut result = lesson();
        let pointer = if code == "link-dangling" { "/pages/0/claims/1/heading" } else { pointer };
        *result.pointer_mut(pointer).unwrap() = value.clone();
        *all.pointer_mut(pointer).unwrap() = value;
        assert!(codes(result).contains(&code.into()), "{code}");
    }
    let found = codes(all);
    assert!(cases.iter().all(|case| found.contains(&case.2.into())), "{found:?}");
    for path in [
        "../out.md",
        "/tmp/out.md",
        "notes/../AGENTS.md",
        "notes/CHARTER.md",
        "self/identity.md",
        "notes/.git/x.md",
    ] {
        let result = serde_json::from_str(&lesson().to_string().replace(PAGE, path)).unwrap();
        assert!(codes(result).contains(&"path-refused".into()), "{path}");
    }
    assert_eq!(codes(json!("{oops")), ["json-invalid"]);
    assert_eq!(codes(json!({"pages": 3, "extra": 1})), ["field-invalid"; 2]);
    assert_eq!(device.files("vault"), before);
}

#[test]
fn a_changed_source_withdraws_only_what_rested_on_the_change() {
    let (device, order) = with_order();
    device.publish(&order, lesson());
    device.replace(
        &format!("vault/{PAGE}"),
        "<!-- rutter:sources:start",
        "My own remark.\n\n<!-- rutter:sources:start",
    );
    device.replace("docs/adr 7.md", "SQLite file per harbour", "central Postgres server");
    let findings = device.run("check", json!({}))["findings"].clone();
    assert_eq!(strings(&findings, "code"), ["citation-changed"; 3]);
    assert!(
        findings[0]["evidence"]["new"].as_str().unwrap().contains("central Postgres")
            && findings[0]["evidence"]["row"].is_string()
    );

    let order = device.run("learn changes", json!({}))["orders"][0].clone();
    let packet = device.run("work show", json!({"id": order}));
    assert_eq!(
        (packet["spans"].as_array().unwrap().len(), &packet["entities"][0]["id"]),
        (1, &json!("postgres"))
    );
    assert_eq!(
        device.run("work submit", json!({"id": order, "result": {"nothing_durable": "x"}}))["faults"]
            [0]["code"],
        "page-stale"
    );
    device.publish(&order, json!({
        "pages": [{"path": PAGE, "title": "Readings live in Postgres", "description": "One central server holds every harbour's data", "claims": [{"text": "Readings go to a central server.", "spans": ["s1"]}]}],
        "questions": [{"question": "Where do readings go?", "answer": "central server", "page": PAGE}],
    }));
    let page = device.read(&format!("vault/{PAGE}"));
    assert!(
        !page.contains("SQLite")
            && ["My own remark.", "want of an operator", "a central server.[^1]\n\n## Why"]
                .iter()
                .all(|text| page.contains(text)),
        "{page}"
    );
    assert!(device.findings(json!({})).is_empty());
    assert_eq!(strings(&device.run("sources test", json!({}))["questions"], "question").len(), 2);
    assert_eq!(device.run("learn changes", json!({}))["orders"], json!([]));
}

#[test]
fn html_pdf_long_and_secret_sources_are_registered_and_a_bad_one_is_named() {
    let device = Device::with_home_vault();
    let token = format!("{}{}", "ghp_", "0".repeat(36));
    device.write("docs/a.html", "<head><style>b{}</style></head><h1>Buoys</h1><p>Paint them &amp; moor them.</p><script>zz()</script>");
    device.write("docs/b.pdf", crate::pdf_file::saying(&["Dredge the channel yearly"]));
    device.write(
        "docs/c.txt",
        (0..400)
            .map(|n| format!("Paragraph {n} {}\n\n", "of the log ".repeat(9)))
            .collect::<String>(),
    );
    device.write("docs/d.md", format!("Log in with {token} first.\n"));
    device.write("docs/e.pdf", "%PDF-1.4 broken");
    let empty = device.files("vault");
    device.run("learn files", json!({"paths": [device.path("docs")], "dry_run": true}));
    assert_eq!(device.files("vault"), empty);
    let learnt = device.run("learn files", json!({"paths": [device.path("docs")]}));
    assert_eq!(strings(&learnt["sources"], "type"), ["html", "pdf", "text", "markdown"]);
    assert_eq!(
        strings(&learnt["sources"], "status"),
        ["present", "present", "present", "redacted"]
    );
    assert!(
        learnt["sources"][2]["orders"].as_array().unwrap().len() == 3
            && strings(&learnt["skipped"], "path")[0].ends_with("e.pdf")
    );
    assert_eq!(device.read("vault/sources/a.html.md"), "# Buoys\n\nPaint them \\& moor them.\n");
    assert_eq!(device.read("vault/sources/b.pdf.md"), "## Page 1\n\nDredge the channel yearly\n");
    assert!(
        device
            .files("vault")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains(&token))
    );
    device.publish(&learnt["orders"][0], json!({"nothing_durable": "A sign"}));
    assert_eq!(device.run("work", json!({}))["orders"].as_array().unwrap().len(), 5);
}

#[test]
fn a_private_source_leaves_no_trace_in_what_syncs() {
    let device = Device::with_home_vault();
    let open = device.contents();
    device.write("docs/adr.md", ADR);
    let order =
        device.run("learn files", json!({"paths": [device.path("docs/adr.md")], "private": true}))
            ["orders"][0]
            .clone();
    let mut result = lesson();
    result["pages"][0]["visibility"] = "global".into();
    assert_eq!(
        device.run("work submit", json!({"id": order, "result": result}))["faults"][0]["code"],
        "private-leak"
    );
    device.publish(&order, lesson());
    assert_eq!(device.find("want of an operator"), [format!("private/{PAGE}")]);
    assert!(
        device
            .contents()
            .into_iter()
            .all(|(path, bytes)| path.starts_with("vault/private/") || open[&path] == bytes)
    );
    assert!(
        device.files("vault/private/ops/excerpts").is_empty()
            && device.files("vault/ops/receipts").len() == 1
    );
}

#[test]
fn a_verdict_blocks_until_the_text_or_the_criteria_change() {
    let (device, order) = with_order();
    let id = device.submit(&order, lesson());
    let review = |result: Value| {
        let order = device.run("work review", json!({"target": id}))["id"].clone();
        assert!(
            device
                .attempt("work show", json!({"id": order}))
                .unwrap()
                .text
                .contains("want of an operator")
        );
        device.run("work submit", json!({"id": order, "result": result}))["faults"].clone()
    };
    let state = || device.run("inbox", json!({}))["items"][0]["review"].clone();
    let finding = |quote: &str| json!({"verdict": "rework", "findings": [{"page": PAGE, "criterion": "gaps", "quote": quote, "message": "Say when"}]});
    assert_eq!(review(finding("invented words"))[0]["code"], "quotation-false");
    review(finding("turned down"));
    assert_eq!(
        (state(), device.refusal("accept", json!({"id": id}))),
        (json!("rework"), "review-rework".into())
    );
    device.replace(
        &format!("vault/{}", strings(&device.run("inbox", json!({}))["items"], "path")[0]),
        "turned down",
        "turned down in March",
    );
    assert_eq!(state(), "lapsed");
    review(json!({"verdict": "pass"}));
    device.run("accept", json!({"id": id}));
    assert_eq!(device.run("why", json!({"subject": PAGE}))["note"]["review"], "pass");
    device.write("vault/ops/prompts/review.md", "Be harsher.");
    assert_eq!(device.findings(json!({"full": true})), [format!("review-lapsed {PAGE}")]);
}

#[test]
fn two_clones_that_both_publish_agree_on_the_generated_pages_after_a_sync() {
    let (mut device, order) = with_order();
    device.git("remote", &["init", "--bare"]);
    device.git("vault", &["remote", "add", "origin", "../remote"]);
    device.run("sync", json!({}));
    device.git(
        "",
        &[
            "clone",
            "-b",
            device.git("vault", &["branch", "--show-current"]).trim(),
            "remote",
            "clone",
        ],
    );
    device.publish(&order, lesson());
    device.run("sync", json!({}));
    device.environment.vault = Some(device.path("clone"));
    device.write("docs/b.md", "Paint buoys yearly.\n");
    device.publish(&device.learn("docs/b.md"), json!({
        "pages": [{"path": "notes/buoys.md", "title": "Buoys", "description": "How often they are painted", "modality": "policy", "claims": [{"text": "Paint them yearly.", "spans": ["s1"]}]}],
        "questions": [{"question": "When are buoys painted?", "answer": "yearly", "page": "notes/buoys.md"}],
    }));
    assert_eq!(device.run("sync", json!({}))["conflicts"], json!([]));
    let coverage = device.read("clone/ops/coverage.md");
    assert!(coverage.contains("b.md") && coverage.contains("adr-7.md"), "{coverage}");
    assert_eq!(device.findings(json!({})), [""; 0]);
    assert_eq!(device.git("clone", &["status", "--porcelain"]), "");
}

#[test]
fn an_edited_copy_is_kept_and_a_page_may_link_to_one_that_waits() {
    let (device, order) = with_order();
    device.submit(&order, lesson());
    device.write("docs/b.md", "Back the readings up.\n");
    device.submit(&device.learn("docs/b.md"), json!({
        "pages": [{"path": "notes/backup.md", "title": "Backups", "description": "What is copied each night", "modality": "policy", "claims": [{"text": "Back [[reading-store]] up.", "spans": ["s1"]}]}],
        "questions": [{"question": "What is backed up?", "answer": "reading-store", "page": "notes/backup.md"}],
    }));
    assert_eq!(device.run("accept", json!({"all": true}))["refused"], json!([]));
    let longer = format!("{}{ADR}", "Preface\n".repeat(50));
    device.write("vault/sources/adr-7.md", &longer);
    assert!(device.findings(json!({"fix": true})).is_empty());
    assert_eq!(device.run("learn changes", json!({}))["sources"][0]["change"], "changed");
    device.replace("docs/adr 7.md", "accepted", "rejected");
    assert_eq!(device.run("learn changes", json!({}))["skipped"].as_array().unwrap().len(), 1);
    assert_eq!(device.read("vault/sources/adr-7.md"), longer);

    let cited =
        device.run("why", json!({"subject": "backup"}))["note"]["sources"][0]["ref"].clone();
    device.run("sources retire", json!({"sources": ["sources/b.md"]}));
    assert_eq!(device.run("show", json!({"refs": [cited]}))["text"], "Back the readings up.");
}

#[test]
fn a_fetched_source_keeps_its_provenance_and_a_batch_checks_each_phase() {
    let device = Device::with_home_vault();
    device
        .write("vault/notes/moorings.md", "# Moorings\n\nA buoy chain is inspected each spring.\n");
    device.write(
        "page.html",
        "<h1>Chains</h1><p>Buoy chain wears fastest where it touches the seabed.</p>",
    );
    device.run("sources add", json!({"file": device.path("page.html"), "url": "https://example.com/chains", "query": "chain wear"}));
    assert!(
        device
            .read("vault/sources/chains.md")
            .contains("url: \"https://example.com/chains\"\nretrieved: ")
    );
    device.run("learn notes", json!({"paths": ["sources/chains.md"]}));
    let answer = |kind: &str, result: Value| {
        let packet = device.run("work show", json!({}));
        assert_eq!(packet["kind"], kind);
        strings(
            &device.run("work submit", json!({"id": packet["id"], "result": result}))["faults"],
            "code",
        )
    };
    let claims = json!([{"title": "Buoy chain wears at the seabed", "summary": "Where it touches.", "spans": ["s2"]}]);
    assert_eq!(answer("extract", json!({"claims": claims})), ["span-uncovered"]);
    answer(
        "extract",
        json!({"claims": claims, "set_aside": [{"spans": ["s1"], "reason": "Provenance"}]}),
    );
    let draft = |text: &str| json!({"description": "Remarks on spring inspections", "modality": "observation", "claims": [{"text": text, "spans": ["s1"]}]});
    assert_eq!(answer("create", draft("It \"never wears out at all\".")), ["quotation-false"]);
    answer("create", draft("Chain wears fastest on the bottom."));
    let link = |to: &str, reason: &str| json!({"links": [{"to": to, "relation": "grounds", "reason": reason}]});
    assert_eq!(
        answer("reflect", link("notes/invented.md", "related")),
        ["page-unknown", "link-unexplained"]
    );
    answer("reflect", link("notes/moorings.md", "Wear is why chains get looked at"));
    device.replace("vault/notes/moorings.md", "spring.", "spring and autumn.");
    answer(
        "reweave",
        json!({"updates": [{"note": "notes/moorings.md", "relation": "exemplifies", "reason": "It says where to look", "claims": [{"text": "Look at the seabed end.", "spans": ["s1"]}]}]}),
    );
    assert_eq!(
        answer("verify", json!({"description": "Remarks on spring and autumn inspections"})),
        ["description-lost"]
    );
    assert!(device.find("bottom").is_empty() && device.inbox().is_empty());
    answer("verify", json!({"description": "The part on the bottom wears fastest of all"}));
    assert_eq!(device.learn("vault/sources/chains.md"), Value::Null);
    device.replace("vault/notes/moorings.md", "# Moorings", "# Our moorings");
    assert!(
        device.run("accept", json!({"all": true}))["refused"][0]["message"]
            .as_str()
            .unwrap()
            .contains("replayed")
    );
    device.run("accept", json!({"all": true}));
    let older = device.read("vault/notes/moorings.md");
    assert!(
        [
            "Our moorings",
            "and autumn.",
            "Look at the seabed end.[^1]",
            "- exemplifies [[buoy-chain-wears-at-the-seabed]]: It says"
        ]
        .iter()
        .all(|text| older.contains(text)),
        "{older}"
    );
    assert_eq!(
        (
            device.findings(json!({})),
            &device.run("sources test", json!({}))["questions"][0]["passed"]
        ),
        (vec![], &json!(true))
    );
}

#[test]
fn a_batch_starts_again_when_its_source_changes_and_can_be_given_up() {
    let device = Device::with_home_vault();
    device.write("vault/sources/adr.md", ADR);
    device.run("learn notes", json!({"paths": ["sources/adr.md"]}));
    device.replace("vault/sources/adr.md", "SQLite file", "flat file");
    let again = device.run("learn changes", json!({}));
    assert!(again["notices"][0].as_str().unwrap().contains("starts again"));
    assert_eq!(strings(&device.run("work", json!({}))["orders"], "kind"), ["extract"]);
    device.run("work drop", json!({"id": again["orders"][0], "batch": true}));
    assert!(
        device.files("vault/ops/queue").is_empty() && device.files("vault/ops/batches").is_empty()
    );
}

#[test]
fn a_page_that_cannot_be_read_is_never_overwritten() {
    let (device, order) = with_order();
    let damaged = "My own glossary\0\0\0\0";
    device.write("vault/notes/glossary.md", damaged);
    device.publish(&order, lesson());
    assert_eq!(device.read("vault/notes/glossary.md"), damaged);
}

#[test]
fn a_source_whose_order_was_dropped_is_not_retired() {
    let (device, order) = with_order();
    device.run("work drop", json!({"id": order}));
    let refusal = device.attempt("sources retire", json!({"all": true})).unwrap_err();
    assert!(refusal.message.contains("3 spans of sources/adr-7.md"), "{refusal}");
}

#[test]
fn a_result_may_follow_a_models_thinking_and_may_quote_its_tag() {
    let (device, order) = with_order();
    let result = r#"{"nothing_durable": "It only explains </think>"}"#;
    for text in [result.to_owned(), format!("<think>Is {{}} enough?</think>\n{result}")] {
        let reply =
            device.run("work submit", json!({"id": order, "result": text, "dry_run": true}));
        assert_eq!(reply["faults"], json!([]), "{text}");
    }
}

#[test]
fn an_agent_that_may_only_read_adds_no_source() {
    let mut device = Device::with_home_vault();
    device.write("vault/CHARTER.md", "---\nautonomy: A0\n---\n");
    device.write("docs/adr.md", ADR);
    device.set("RUTTER_AGENT", "1");
    let (before, file) = (device.contents(), device.path("docs/adr.md"));
    assert_eq!(device.refusal("learn files", json!({"paths": [file]})), "autonomy");
    let fetched = json!({"file": file, "url": "https://example.com/adr"});
    assert_eq!(device.refusal("sources add", fetched), "autonomy");
    assert_eq!(device.contents(), before);
}

#[test]
fn a_damaged_record_of_a_source_is_named() {
    let (device, _) = with_order();
    let record = device.files("vault/ops/sources").into_keys().next().unwrap();
    device.write(&record, "<<<<<<< HEAD\n");
    assert_eq!(device.findings(json!({})), [record.replace("vault/", "file-unreadable ")]);
}

#[test]
fn a_record_of_a_newer_format_is_never_replaced() {
    let (device, _) = with_order();
    let record = device.files("vault/ops/sources").into_keys().next().unwrap();
    device.replace(&record, "\"format\": 1", "\"format\": 2");
    let before = device.contents();
    assert_eq!(device.refusal("learn changes", json!({})), "format-newer");
    assert_eq!(device.contents(), before);
}

#[test]
fn a_page_keeps_its_code_block_and_only_the_claim_whose_evidence_changed_is_stale() {
    let (device, mut result) = (Device::with_home_vault(), lesson());
    device.write("vault/sources/adr.md", ADR);
    let code = "```sql\n-- one SQLite file\n\n-- per harbour\n```";
    result["pages"][0]["claims"][0]["text"] =
        format!("Each harbour keeps its readings in a SQLite file:\n\n{code}").into();
    result["pages"][0]["claims"][1]["heading"] = Value::Null;
    device.publish(&device.learn("vault/sources/adr.md"), result);
    let page = device.read(&format!("vault/{PAGE}"));
    assert!(page.contains(&format!("[^1]\n{code}\n\nPostgres")), "{page}");

    let evidence = |query: &str| {
        let request = json!({"query": query, "mode": "keyword", "path": [PAGE]});
        device.run("search", request)["hits"][0]["evidence"].clone()
    };
    let states = || ["harbour keeps readings", "turned down"].map(evidence);
    device.replace("vault/sources/adr.md", "operator, and", "operator,\nand");
    assert_eq!(states(), ["fresh", "fresh"]);
    assert_eq!(device.findings(json!({"fix": true})), [""; 0]);
    device.replace("vault/sources/adr.md", "no harbour has", "each harbour has");
    assert_eq!(states(), ["fresh", "changed"]);
}

#[test]
fn a_claim_follows_its_sentence_when_a_document_is_split() {
    let device = Device::with_home_vault();
    device.write("vault/sources/adr.md", ADR);
    device.publish(&device.learn("vault/sources/adr.md"), lesson());
    std::fs::remove_file(device.path("vault/sources/adr.md")).unwrap();
    device.write(
        "vault/sources/store.md",
        "# Store\n\nWe keep **gauge readings** in one\nSQLite file per harbour.\n",
    );
    device.write("vault/sources/why.md", "# Reasons\n\nPostgres would cost too much.\n");
    let states = ["harbour keeps readings", "turned down"].map(|query| {
        let request = json!({"query": query, "mode": "keyword", "path": [PAGE]});
        device.run("search", request)["hits"][0]["evidence"].clone()
    });
    assert_eq!(states, ["fresh", "missing"]);
}

#[test]
fn a_short_source_takes_two_orders_and_its_notes_follow_the_vaults_design() {
    let device = Device::with_home_vault();
    device
        .write("vault/notes/moorings.md", "# Moorings\n\nA buoy chain is inspected each spring.\n");
    device.write("vault/sources/chains.md", "# Chains\n\nBuoy chain wears fastest at the seabed.\n\n# Paint\n\nRed paint fades first.\n");
    device.run("learn notes", json!({"paths": ["sources/chains.md"]}));
    let answer = |result: Value| {
        let packet = device.run("work show", json!({}));
        assert_eq!(
            device.run("work submit", json!({"id": packet["id"], "result": result}))["faults"],
            json!([])
        );
        packet.to_string()
    };
    let claim = |title: &str, text: &str, span: &str| {
        let note = json!({"description": text, "modality": "observation", "claims": [{"text": text, "spans": [span]}]});
        json!({"title": title, "summary": text, "spans": [span], "note": note})
    };
    let claims = [
        claim("Chain wear", "Buoy chain wears fastest at the seabed.", "s1"),
        claim("Fading", "Red paint fades before any other.", "s2"),
    ];
    assert!(answer(json!({"claims": claims})).contains("This source is short"));
    let link = json!({"from": "notes/chain-wear.md", "to": "notes/moorings.md", "relation": "grounds", "reason": "Wear is why chains get looked at"});
    let entry = json!({"note": "notes/fading.md", "map": "notes/lessons.md", "reason": "It says what to repaint"});
    assert!(answer(json!({"links": [link], "maps": [entry]})).contains("notes/moorings.md"));
    device.run("accept", json!({"all": true}));
    assert!(
        device.read("vault/notes/chain-wear.md").contains("[[moorings]]")
            && device.read("vault/notes/lessons.md").contains("[[fading]]")
    );
    assert!(!device.path("vault/notes/index.md").exists() && device.findings(json!({})).is_empty());
}
