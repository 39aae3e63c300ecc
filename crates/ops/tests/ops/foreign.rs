//! Other tools' vaults, opened in place, and the checks that follow their conventions.

use serde_json::json;

use crate::device::{Device, strings};

fn task(id: &str, status: &str, tag: &str) -> (String, String) {
    let text = format!(
        "---\nid: \"{id}\"\ntitle: \"Task {tag}\"\nstatus: \"{status}\"\ntags: [{tag}]\nevents:\n  - at: noon\nresult_summary: Done well\n---\n## Decision\n\nKeep the {tag} lantern.\n"
    );
    (format!(".agentplane/tasks/{id}/README.md"), text)
}

#[test]
fn agentplanes_rows_and_tasks_are_searched_and_harvested() {
    let tasks = [
        task("202603020900-BB", "DONE", "docs"),
        task("202601050900-AA", "DONE", "cli"),
        task("202602010900-CC", "TODO", "cli"),
    ];
    let mut files: Vec<(&str, &str)> =
        tasks.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    files.extend([
        (".agentplane/context/derived/facts/facts.jsonl", "{\"id\":\"f1\",\"claim\":\"Moorings rust\",\"status\":\"active\",\"confidence\":0.8,\"source_refs\":[\"a\"]}\n{broken\n"),
        (".agentplane/context/derived/graph/entities.jsonl", r#"{"id":"tag:cli","label":"capstan"}"#),
        (".agentplane/context/derived/graph/edges.jsonl", r#"{"id":"e1","from":"tag:cli","to":"tag:gone","relation":"mentions","source_refs":["a"]}"#),
        (".agentplane/context/policies/rules.md", "capstan"),
        ("context/wiki/a.md", "---\nagentplane_context:\n  title: Harbour rules\n---\n"),
        ("context/wiki/b.md", "---\nagentplane_context:\n  visibility: project\n  epistemic_status: forbidden_for_use\n---\n[[Harbour rules]] capstan"),
    ]);
    let device = Device::with(&files);
    let before = device.files("vault");
    assert_eq!(
        device.refs(json!({"query": "rust"})),
        [".agentplane/context/derived/facts/facts.jsonl#fact=f1"]
    );
    assert_eq!((device.find("capstan").len(), device.find("confidence").len()), (1, 0));
    assert_eq!(device.refs(json!({"query": "lantern", "scope": "tasks"})).len(), 3);
    assert_eq!(
        device.findings(json!({})),
        [
            "row-invalid .agentplane/context/derived/facts/facts.jsonl",
            "entity-unknown .agentplane/context/derived/graph/edges.jsonl"
        ]
    );

    let listed = |request| strings(&device.run("learn tasks", request)["candidates"], "id");
    assert_eq!(listed(json!({})), ["202601050900-AA", "202603020900-BB"]);
    for filter in [
        json!({"tags": ["docs"]}),
        json!({"since": "2026-02"}),
        json!({"after": "202601050900-AA"}),
    ] {
        assert_eq!(listed(filter), ["202603020900-BB"]);
    }
    assert_eq!((listed(json!({"limit": 1})).len(), device.files("vault")), (1, before));
    device.run("learn tasks", json!({"ids": ["202601050900-AA"]}));
    assert_eq!(
        strings(&device.run("work show", json!({}))["spans"], "text"),
        ["result_summary: Done well", "## Decision\n\nKeep the cli lantern."]
    );
    assert_eq!(listed(json!({})), ["202603020900-BB"]);
    device.replace(&format!("vault/{}", tasks[1].0), "Keep", "Drop");
    assert_eq!(listed(json!({})).len(), 2);
    device.run("init", json!({"yes": true}));
    assert_eq!(device.find("rust").len(), 1);
}

#[test]
fn typed_notes_are_held_to_their_schemas() {
    let base = "properties:\n  frontmatter:\n    required: [description]\n    properties:\n      description:\n        allOf:\n          - {minLength: 5, severity: warn, description: say more}\n";
    let adr = "allOf:\n  - $ref: ../types/base.schema.yaml\n  - properties:\n      frontmatter: {properties: {type: {const: kb/adr/adr.md}}}\n      headings: {contains: {const: '## Decision'}}\n";
    let template = "---\n_schema:\n  entity_type: claim\n  applies_to: 'claims/*.md'\n  required: [description, topics]\n  enums: {status: [open, closed]}\n---\n";
    let device = Device::with(&[
        ("types/base.schema.yaml", base),
        ("adr/adr.schema.yaml", adr),
        ("adr/adr.md", "---\ntype: kb/types/spec.md\nschema: ./adr.schema.yaml\n---\n"),
        ("types/spec.md", "---\nschema: null\n---\n"),
        ("adr/good.md", "---\ntype: ./adr.md\ndescription: Enough\n---\n## Decision\n"),
        ("adr/poor.md", "---\ntype: kb/adr/adr.md\ndescription: No\n---\n```\n## Decision\n```\n"),
        ("adr/stray.md", "---\ntype: kb/types/gone.md\n---\n"),
        (
            "book.schema.json",
            r##"{"properties": {"year": {"$ref": "#/$defs/year"}, "sequel": {"$ref": "#"}}, "$defs": {"year": {"type": "integer"}}}"##,
        ),
        ("book.md", "---\ntype: book\nyear: soon\n---\n"),
        ("film.schema.json", r#"{"$ref": "https://example.invalid/film.json"}"#),
        ("film.md", "---\ntype: film\n---\n"),
        ("templates/claim.md", template),
        ("claims/a.md", "---\nstatus: odd\n---\nTopics:\n- tides\n"),
    ]);
    let found = device.run("check", json!({}))["findings"].clone();
    let told: Vec<String> = found
        .as_array()
        .unwrap()
        .iter()
        .map(|one| {
            format!(
                "{}:{} {} {}",
                one["path"],
                one["line"],
                one["severity"],
                one["message"].as_str().unwrap()
            )
            .replace('"', "")
        })
        .collect();
    assert_eq!(
        told,
        [
            "adr/poor.md:1 error `headings` must include `## Decision`",
            "adr/poor.md:3 warning `description` breaks the rule: say more",
            "adr/stray.md:2 warning its type kb/types/gone.md does not exist",
            "book.md:3 error `year` is not of type integer",
            "claims/a.md:1 error the field description is required",
            "claims/a.md:2 error `status` is `odd`, not one of open, closed",
            "film.md:2 warning its schema film.schema.json cannot be used: `https://example.invalid/film.json` is not in the vault",
        ]
    );
}

#[test]
fn a_full_check_advises_on_upkeep_and_a_baseline_hides_what_is_known() {
    let device = Device::with_home_vault();
    let described = |more: &str, body: &str| {
        format!("---\ndescription: Something that the title does not say at all\n{more}---\n{body}")
    };
    for (path, text) in [
        ("notes/map.md", described("type: map\n", "[[Listed]] [[echo]] [[queued]]")),
        ("notes/listed.md", described("", "[a](Aside.md) [[secret]]")),
        ("notes/aside.md", format!("{}{}", "AKIA", "0".repeat(16))),
        ("notes/echo.md", "---\ndescription: Tides rise twice in each lunar day\n---\n# Tides rise twice in each lunar day".into()),
        ("notes/lonely.md", described("visibility: private\n", "")),
        ("notes/queued.md", described("current_phase: reflect\n", "")),
        ("ops/kept.md", "---\ntype: decision\n---\n".into()),
        ("private/secret.md", String::new()),
    ] {
        device.write(&format!("vault/{path}"), text);
    }
    let faults = [
        "secret notes/aside.md",
        "link-case notes/listed.md",
        "private-leak notes/listed.md",
        "private-leak notes/lonely.md",
    ];
    assert_eq!(device.findings(json!({})), faults);
    let mut advice = device.findings(json!({"full": true}));
    advice.retain(|finding| !faults.contains(&finding.as_str()));
    assert_eq!(
        advice,
        [
            "map-unlisted notes/aside.md",
            "description-missing notes/aside.md",
            "description-weak notes/echo.md",
            "note-orphan notes/lonely.md",
            "map-size notes/map.md",
            "link-case notes/map.md",
            "boundary-crossed notes/queued.md",
            "boundary-crossed ops/kept.md",
        ]
    );
    assert!(
        !device.run("sync", json!({"local": true}))["committed"].to_string().contains("lonely")
    );

    device.git("vault", &["add", "notes/aside.md"]);
    device.git("vault", &["commit", "-m", "By hand, since sync leaves a key out"]);
    assert!(device.findings(json!({"baseline": true})).is_empty());
    device.replace("vault/notes/listed.md", "[a]", "\n\n[a]");
    std::fs::remove_file(device.path("vault/notes/echo.md")).unwrap();
    assert_eq!(device.findings(json!({})), ["link-dangling notes/map.md"]);
    assert!(
        device
            .attempt("check", json!({"format": "github"}))
            .unwrap()
            .text
            .starts_with("::error file=notes/map.md,line=5,title=link-dangling::")
    );
    let changed = device.findings(json!({"changed": "HEAD", "no_baseline": true}));
    assert!(
        changed.contains(&"link-dangling notes/map.md".into())
            && !changed.contains(&faults[0].into())
    );
}
