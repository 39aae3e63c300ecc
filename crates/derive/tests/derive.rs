//! Deriving a vault from answers, and merging its files.

use rutter_core::note::Note;
use rutter_derive::Dimension::*;
use rutter_derive::{Answers, Basis, Design, Error, Preset, derive, interview, library, merge};

fn attempt(assignments: &[&str]) -> Result<Design, Error> {
    let mut answers = Answers::default();
    assignments.iter().try_for_each(|assignment| answers.assign(assignment))?;
    derive(&answers).map(|(design, _)| design)
}

fn position(assignments: &[&str], dimension: rutter_derive::Dimension) -> (String, Basis) {
    let position = attempt(assignments).unwrap().positions.remove(&dimension).unwrap();
    (position.value, position.basis)
}

#[test]
fn a_choice_outranks_signals_and_signals_outrank_the_preset() {
    for (assignments, value, basis) in [
        (&["preset=coding"][..], "moderate", Basis::Preset),
        (&["preset=coding", "signals=little-ritual:medium"], "light", Basis::Tentative),
        (
            &["preset=coding", "signals=little-ritual,keeps-a-journal:medium"],
            "light",
            Basis::Resolved,
        ),
        (&["preset=coding", "signals=little-ritual,reads-sources"], "heavy", Basis::Tentative),
        (&["preset=coding", "signals=reads-sources,little-ritual"], "light", Basis::Tentative),
        (&["signals=little-ritual", "processing=heavy"], "heavy", Basis::Chosen),
        (&["preset=coding", "granularity=coarse"], "moderate", Basis::Preset),
        (&["preset=coding", "granularity=coarse", "automation=manual"], "light", Basis::Cascaded),
        (&["preset=custom", "granularity=atomic"], "heavy", Basis::Cascaded),
    ] {
        assert_eq!(position(assignments, Processing), (value.into(), basis), "{assignments:?}");
    }
}

#[test]
fn the_signals_choose_the_preset() {
    for (signals, preset) in [
        ("signals=", Preset::Coding),
        ("signals=keeps-a-journal", Preset::Personal),
        ("signals=writes-code,reads-sources,extracts-claims:low", Preset::Research),
        ("signals=prefers-tags,logs-events:low", Preset::Custom),
    ] {
        assert_eq!(attempt(&[signals]).unwrap().preset, preset, "{signals}");
    }
}

#[test]
fn a_constraint_moves_what_the_user_left_open_and_refuses_or_warns_of_the_rest() {
    assert_eq!(position(&["hooks=off"], Automation), ("convention".into(), Basis::Corrected));
    assert_eq!(position(&["granularity=atomic", "expected_notes=150"], Navigation).0, "3-tier");
    for (assignments, reason) in [
        (&["hooks=off", "automation=full"][..], "needs a host that runs hooks"),
        (&["granularity=atomic", "navigation=2-tier", "expected_notes=101"], "overflow"),
        (&["processing=heavy", "automation=manual", "skills=off"], "never be done"),
        (&["wiki_links=off"], "cannot do without wiki_links"),
        (&["session_capture=off"], "transcripts=off"),
        (&["note=task"], "means something else"),
        (&["note=source"], "would hold both"),
        (&["extract=tend"], "two skills"),
    ] {
        let refusal = attempt(assignments).unwrap_err();
        assert!(
            matches!(refusal, Error::Refused { .. }) && refusal.to_string().contains(reason),
            "{refusal}"
        );
    }
    let warned = attempt(&["granularity=atomic", "processing=light"]).unwrap();
    assert_eq!((warned.at(Processing), warned.warnings.len()), ("light", 1));
    for preset in Preset::ALL {
        let design = attempt(&[&format!("preset={}", preset.name())]).unwrap();
        assert!(
            design.warnings.is_empty()
                && design.positions.values().all(|one| one.basis == Basis::Preset)
        );
    }
}

#[test]
fn answers_are_read_from_json_or_yaml_and_a_fault_names_its_field() {
    let json = Answers::parse(
        r#"{"format": 1, "preset": "journal", "signals": [{"signal": "reflects"}], "goals": null}"#,
    );
    assert_eq!(json, Answers::parse("preset: personal\nsignals: [reflects]\n"));
    for (text, reason) in [
        ("signals: [loud]", "in `signals`: unknown variant `loud`"),
        ("colour: red", "unknown field `colour`"),
        ("format: 2", "format 2"),
        ("{\"preset\": ", "line 1"),
    ] {
        assert!(Answers::parse(text).unwrap_err().to_string().contains(reason), "{text}");
    }
    for wrong in [
        "granularity=tiny",
        "note=a/b",
        "note=[[x]]",
        "folders.notes=../out",
        "granulraity=atomic",
        "warmth=hot",
        "topics-=absent",
    ] {
        assert!(matches!(attempt(&[wrong]), Err(Error::Invalid { .. })), "{wrong}");
    }
}

#[test]
fn the_published_schema_is_the_current_one() {
    let published: serde_json::Value =
        serde_json::from_str(include_str!("../../../docs/answers.schema.json")).unwrap();
    assert_eq!(
        published,
        Answers::schema(),
        "write `rutter init --schema` to docs/answers.schema.json"
    );
}

#[test]
fn every_way_through_the_interview_gives_a_vault() {
    let mut ways: Vec<Vec<&str>> = vec![Vec::new()];
    for question in interview::QUESTIONS.iter().filter(|question| !question.choices.is_empty()) {
        ways = ways
            .iter()
            .flat_map(|way| question.choices.iter().map(|(_, more)| [way, *more].concat()))
            .collect();
    }
    assert_eq!(ways.len(), 405);
    ways.iter().for_each(|way| assert!(attempt(way).is_ok(), "{way:?}"));
}

#[test]
fn a_merge_keeps_the_users_words_and_takes_the_rest() {
    let base = "Keep notes in notes/.\nLink each note.\nRun check.\n";
    let new = "Keep claims in claims/.\nLink each claim.\nRun check.\n";
    for (own, merged, kept_own) in [
        (
            "Keep notes in notes/.\nMine.\nLink each note.\nRun check.\n",
            "Keep claims in claims/.\nMine.\nLink each claim.\nRun check.\n",
            false,
        ),
        (
            "Keep notes in notes/.\nAlways link each note.\nRun check.\n",
            "Keep claims in claims/.\nAlways link each claim.\nRun check.\n",
            false,
        ),
        (
            "Keep notes in notes/.\nLink each memo.\nRun check.\n",
            "Keep claims in claims/.\nLink each memo.\nRun check.\n",
            true,
        ),
        ("Keep notes in notes/.\nRun check.\n", "Keep claims in claims/.\nRun check.\n", true),
    ] {
        assert_eq!(merge::text(base, own, new), merge::Merged { text: merged.into(), kept_own });
    }
    let own = "[work]\ndepth = \"quick\" # mine\nchaining = \"manual\" # too\n[thresholds]\nstale_days = 9\n";
    let merged = merge::settings(
        "[work]\ndepth = \"standard\"\nchaining = \"manual\"\n",
        own,
        "[work]\ndepth = \"deep\"\nchaining = \"automatic\"\n[thresholds]\ninbox_days = 30\n",
    );
    assert_eq!(
        merged.unwrap(),
        merge::Merged {
            text: own.replace("manual", "automatic") + "inbox_days = 30\n",
            kept_own: true
        }
    );
}

#[test]
fn each_note_of_the_library_has_its_reason_its_limits_and_sound_links() {
    let exists = |name: &str| library::NOTES.iter().any(|(known, _)| *known == name);
    for (name, text) in library::NOTES {
        let note = Note::parse("note.md", text);
        let headings: Vec<&str> =
            note.headings.iter().skip(1).map(|heading| heading.text.as_str()).collect();
        assert_eq!(headings, ["Why", "In practice", "Limits", "See also"], "{name}");
        assert!(
            !note.links.is_empty() && note.links.iter().all(|link| exists(&link.target)),
            "{name}"
        );
    }
    let (_, files) = derive(&Answers::default()).unwrap();
    assert!(files.iter().filter_map(|file| file.reading).all(exists));
}
