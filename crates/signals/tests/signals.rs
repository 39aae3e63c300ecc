//! Which facts raise which signals, where, and in what order.

use rutter_core::finding::Code;
use rutter_signals::Surface::{Brief, Doctor, Help, Next};
use rutter_signals::{Backlog, Facts, OpenTask};

fn backlog(sessions: usize) -> Backlog {
    Backlog { project: "lighthouse".into(), sessions, has_page: true }
}

fn find(facts: &mut Facts, code: Code) {
    facts.findings.push(code.at("a.md", 1, String::new(), String::new()));
}

#[test]
fn each_fact_is_shown_where_it_belongs() {
    // The codes in the brief, `next`, `help` and `doctor`.
    type Case = (fn(&mut Facts), [&'static str; 4]);
    let cases: &[Case] = &[
        (|_| {}, [""; 4]),
        (
            |f| (f.limits.open_orders, f.limits.observations, f.limits.inbox_items) = (0, 0, 0),
            [""; 4],
        ),
        (|f| f.inbox_items = 1, ["inbox", "inbox", "inbox", ""]),
        (|f| f.open_orders = 9, ["", "work", "work", ""]),
        (|f| f.open_orders = 10, ["work", "work", "work", ""]),
        (|f| f.failed_orders = 1, ["", "failed-work", "", ""]),
        (|f| f.observations = 9, ["", "observations", "", ""]),
        (|f| f.observations = 10, ["rethink", "rethink", "", ""]),
        (|f| f.backlogs = vec![backlog(4)], [""; 4]),
        (|f| f.backlogs = vec![backlog(5)], ["consolidate", "consolidate", "", ""]),
        (|f| f.can_upgrade = true, ["", "upgrade", "upgrade", ""]),
        (|f| f.has_sync_failed = true, ["sync", "", "", "sync"]),
        (|f| f.waiting_records = 1, ["capture", "", "", "capture"]),
        (|f| f.hook_failures = (1, "day"), ["failures", "", "", "failures"]),
        (|f| f.has_untrusted_vault = true, ["project", "", "", "project"]),
        (|f| f.lacks_host = true, ["", "", "hosts", "hosts"]),
        (|f| f.conflicts = vec!["a.md".into()], ["conflict", "", "", ""]),
        (|f| find(f, Code::SECRET), ["", "leak", "", ""]),
        (|f| find(f, Code::CITATION_CHANGED), ["", "stale", "", ""]),
        (|f| find(f, Code::LINK_DANGLING), ["", "faults", "", ""]),
    ];
    for (index, (set, expected)) in cases.iter().enumerate() {
        let mut facts = Facts::default();
        set(&mut facts);
        let shown = [Brief, Next, Help, Doctor].map(|surface| {
            facts.signals(surface).iter().map(|one| one.finding.code.name).collect::<String>()
        });
        assert_eq!(shown, *expected, "case {index}");
    }
}

#[test]
fn the_inbox_overtakes_a_task_at_either_threshold() {
    for (inbox_items, inbox_days, first) in [(4, 6, "task"), (5, 0, "inbox"), (1, 7, "inbox")] {
        let tasks = vec![OpenTask::default()];
        let facts = Facts { inbox_items, inbox_days, tasks, ..Facts::default() };
        assert_eq!(facts.signals(Next)[0].finding.code.name, first);
    }
}

#[test]
fn a_message_for_the_brief_names_no_project() {
    let facts = Facts { backlogs: vec![backlog(5)], ..Facts::default() };
    assert!(!facts.signals(Brief)[0].finding.message.contains("lighthouse"));
}
