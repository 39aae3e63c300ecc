//! Reading remarks and rules without a model.

use rutter_core::remarks::{
    Exchange, Kind, Oppositions, Report, Rule, does, gives_up, left_open, typed, worth_keeping,
};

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
        (did, "let's move the legend to the left and then look at the failing export", None),
        (did, "can you add a test so that we don't break this in the future?", None),
        (did, "no, I meant the gauge on the south pier", None),
        (did, "the reset handler is never called", None),
        (did, "We left the datum out deliberately, each chart has its own.", Some(Kind::Decision)),
        (
            "",
            "Add the gauge. It goes on the pier. Show it in the list. Give it a name. Always write heights in metres.",
            Some(Kind::Preference),
        ),
        (did, "Here is the log:\n```\nnever retry this\n```", None),
    ] {
        assert_eq!(worth_keeping(previous, text).map(|remark| remark.kind), kind, "{text}");
    }
}

#[test]
fn the_same_words_make_a_rule_or_only_steer_a_task() {
    let did = "I added the gauge to the list.";
    for (lasting, passing) in [
        ("No, use metres, not feet.", "the legend should be smaller, not bigger"),
        ("Never put a button in the sidebar.", "don't put the button in the sidebar"),
        ("Don't write to the tide tables.", "Why is it slow? Don't write code."),
        ("Next time, ask before dropping a table.", "Next time I'll bring the logs."),
        ("Every new gauge should have a datum.", "fix all the gauges, they should load"),
        ("@gauges.rs please never round the heights", "@gauges.rs keep the comments"),
        ("Let's stick with polling.", "let's go with option B"),
        ("No emojis in commit messages please", "no wait, the other chart"),
        ("We do not ever want floats for heights.", "in general we could start with the buoys"),
    ] {
        assert!(worth_keeping(did, lasting).is_some(), "{lasting}");
        assert_eq!(worth_keeping(did, passing), None);
    }
}

#[test]
fn what_is_pasted_is_not_the_users() {
    let review = "The readGauge helper in gauges/read.go should never swallow errors, because callers must \
                  always know about a stale level. Return them instead of logging, which is easier to \
                  maintain and consistent with the other readers.";
    let plan = "Carry out this plan.\n\n# Gauges\n\nWe always use metres. Never round.";
    for text in [review, &format!("I got this feedback: {review}"), plan] {
        assert_eq!(worth_keeping("It is pushed.", text), None, "{text}");
    }
    assert_eq!(
        typed("It broke.\n\n  at line 3 of the gauge\n+ never retry\nCan you look?"),
        ["It broke.", "Can you look?"]
    );
}

#[test]
fn a_remark_is_worded_to_stand_alone_and_keeps_its_quotation() {
    let options = "**Option 1: Poll the gateway**\n\n**Option 2: Hold a socket open**\n\nWhich do you prefer?";
    let cause = "The root cause was that heights are relative to chart datum.";
    for (before, said, refused, words) in [
        (
            "Done.",
            "ok, no, always sign the tags. Is the build green?",
            None,
            "Always sign the tags.",
        ),
        ("", "too slow", Some("make soak"), "Do not run `make soak`: too slow."),
        ("Pushed.", "I didn't ask you to push", Some(""), "Do not push unless asked."),
        (
            options,
            "Let's go with option 1 since sockets are too fragile",
            None,
            "Go with option 1 since sockets are too fragile. (On: “Option 1: Poll the gateway”)",
        ),
        (
            "I added a cache of predictions.",
            "no, take that out, stale heights are too risky",
            None,
            "Take that out, stale heights are too risky. (On: “I added a cache of predictions.”)",
        ),
        (
            "Done.",
            "Looks good. Go ahead and merge. Never round heights (e.g. to feet).",
            None,
            "Never round heights (e.g. to feet).",
        ),
        ("Done.", "add a rule that says to always sign the tags", None, "Always sign the tags."),
        (cause, "you should add this to AGENTS.md", None, cause),
        (cause, "put that in AGENTS.md please", None, cause),
    ] {
        let remark =
            Exchange { before: Some(before), said, refused, ..Exchange::default() }.remark();
        let remark = remark.unwrap_or_else(|| panic!("{said}"));
        assert_eq!((&*remark.words, &*remark.quote), (words, said));
    }
}

#[test]
fn only_what_is_said_to_be_unfinished_is_left_open() {
    let words = "All tests pass. Added paging to the list. I haven't run the migration. If it still fails, \
                 we still need to look at the logs.\n\n## Next steps\nBefore the release:\n\
                 1. Publish the stations\n2. Optionally, rename the gauges\n\nWant me to tidy the chart?";
    assert_eq!(left_open(words), ["I haven't run the migration.", "Publish the stations"]);
    let report = Report::read(
        "Perfect! All tests pass and lint is clean. The bug is in `gauge.rs:12`.\n- Added paging to the list",
    );
    assert_eq!(
        (report.summary.unwrap(), report.causes),
        ("Added paging to the list".into(), vec![])
    );
}

#[test]
fn rules_are_taken_apart_and_compared() {
    let rule = Rule::read("No, use pnpm, not npm, because npm rewrites the lockfile.");
    assert_eq!(
        [rule.to_do, rule.avoid, rule.why],
        [["use pnpm"], ["npm"], ["npm rewrites the lockfile"]]
    );
    for (a, b, are_opposed) in [
        ("Use pnpm, not npm.", "Don't use npm.", false),
        ("We use pnpm here, npm breaks the lockfile", "Never use npm.", false),
        ("Always use tabs.", "Use spaces instead of tabs.", true),
        ("Always squash commits.", "Never squash commits when merging.", true),
        ("Never edit a migration.", "Always edit the changelog.", false),
        ("Never run the tests.", "Run the gauge tests on the staging gateway with moorings", false),
    ] {
        let found = Oppositions::among([&Rule::read(a)]).to(&Rule::read(b));
        assert_eq!(found == [0], are_opposed, "{a} / {b}");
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
        ("Raise the gauge retry limit to 10", "Raise the gauge retry limit to 100", false),
    ] {
        assert_eq!(does(deed, step), is_done, "{deed}");
    }
    assert!(gives_up(
        "Drop the users table migration, we are not doing it",
        "Migrate the users table"
    ));
}
