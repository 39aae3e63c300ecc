//! Reading remarks and rules without a model.

use rutter_core::said::{Kind, Relation, Report, Rule, does, gives_up, worth_keeping};

#[test]
fn lasting_remarks_are_told_from_passing_ones() {
    let did = "I added the gauge to the list.";
    for (previous, text, kind) in [
        (
            did,
            "No, that is wrong: we always use tabs in this repo. Fix it.",
            Some(Kind::Correction),
        ),
        (did, "Don't touch the generated files.", Some(Kind::Correction)),
        (did, "no, gauges belong in stations.toml", Some(Kind::Correction)),
        (did, "From now on write dates as ISO.", Some(Kind::Preference)),
        (did, "I prefer small commits.", Some(Kind::Preference)),
        (did, "Let's go with polling, the gateway has no push.", Some(Kind::Decision)),
        ("Shall I use metres or feet?", "Metres. The charts are metric.", Some(Kind::Decision)),
        (did, "Never mind, it works.", None),
        (did, "Don't commit yet.", None),
        (did, "Why does it always time out?", None),
        (did, "The upload always fails on Mondays", None),
        (did, "Add a test for it.", None),
        (did, "Here is the log:\n```\nnever retry this\n```", None),
    ] {
        assert_eq!(worth_keeping(previous, text).map(|remark| remark.kind), kind, "{text}");
    }
}

#[test]
fn rules_are_taken_apart_and_compared() {
    let rule = Rule::read("No, use pnpm, not npm, because npm rewrites the lockfile.");
    assert_eq!(
        [rule.to_do, rule.avoid, rule.why],
        [["use pnpm"], ["npm"], ["npm rewrites the lockfile"]]
    );
    for (a, b, relation) in [
        ("Always use tabs.", "I told you, we use tabs here", Relation::Same),
        ("Use pnpm, not npm.", "Don't use npm.", Relation::Same),
        ("We use pnpm here, npm breaks the lockfile", "Never use npm.", Relation::Unrelated),
        (
            "No emojis in commit messages please",
            "Never use emojis in commit messages",
            Relation::Same,
        ),
        ("Always use tabs.", "Use spaces instead of tabs.", Relation::Opposite),
        ("Always squash commits.", "Never squash commits.", Relation::Opposite),
        ("Never edit a migration.", "Always edit the changelog.", Relation::Unrelated),
        ("Always run the linter.", "Always run the tests.", Relation::Unrelated),
    ] {
        assert_eq!(Rule::read(a).relation_to(&Rule::read(b)), relation, "{a} / {b}");
    }
}

#[test]
fn a_closing_message_gives_its_steps_and_causes() {
    let report = Report::read(
        "Gauges now report hourly.\n\n## Root cause\nThe modem slept between polls. It woke late.\n\n**Still to do:**\n1. add paging to the list\n- [x] Old item here\n\nThe tests were flaky because two shared a port. I don't know the root cause of the login crash yet.\n- Not a step at all\n- [ ] Publish the stations",
    );
    assert_eq!(report.steps, ["Add paging to the list", "Publish the stations"]);
    assert_eq!(
        report.causes,
        ["The modem slept between polls.", "The tests were flaky because two shared a port."]
    );
    assert_eq!(report.summary.unwrap(), "Gauges now report hourly.");
    for (deed, step, is_done) in [
        ("feat(list): implement paging", "Add paging", true),
        ("Document that Windows CI is missing", "Add Windows CI", false),
        ("Add legacy auth module tests", "Remove the legacy auth module", false),
        ("perf: index stations.name", "Add an index on stations.name", true),
        ("Log retry limit errors", "Add a retry limit", false),
        ("wip: add paging", "Add paging", false),
    ] {
        assert_eq!(does(deed, step), is_done, "{deed}");
    }
    assert!(gives_up(
        "Drop the users table migration, we are not doing it",
        "Migrate the users table"
    ));
}
