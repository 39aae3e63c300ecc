//! Reading remarks and rules without a model.

use rutter_core::said::{Kind, Relation, Rule, next_step, worth_keeping};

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
        ("Always use tabs.", "Use spaces instead of tabs.", Relation::Opposite),
        ("Always squash commits.", "Never squash commits.", Relation::Opposite),
        ("Never edit a migration.", "Always edit the changelog.", Relation::Unrelated),
        ("Always run the linter.", "Always run the tests.", Relation::Unrelated),
    ] {
        assert_eq!(Rule::read(a).relation_to(&Rule::read(b)), relation, "{a} / {b}");
    }
    assert_eq!(
        next_step("The next step is to add a retry limit."),
        Some("Add a retry limit.".into())
    );
}
