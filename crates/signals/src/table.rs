//! Every signal, most urgent first: what could leak or mislead a session, then the user's own
//! commitments, then what piles up, then what can wait.

use rutter_core::finding::{Code, Finding, Severity};
use rutter_core::text::count;

use crate::Surface::{Brief, Doctor, Help, Next};
use crate::{Backlog, Facts, Signal, Surface};

const LEAKS: [Code; 2] = [Code::SECRET, Code::PRIVATE_LEAK];

struct Words {
    /// What is the matter, what to do about it, and the arguments of the command for that.
    said: [String; 3],
    /// The file to start with, or empty.
    file: String,
}

pub(crate) struct Row {
    code: Code,
    pub shown: &'static [Surface],
    hint: Option<&'static str>,
    judge: fn(&Facts) -> Vec<Words>,
}

pub(crate) static TABLE: &[Row] = &[
    row("leak", &[Next], |facts| {
        let (file, lines) = facts.found(|one| LEAKS.contains(&one.code));
        let why = format!("{} of a secret or of private work could sync", count(lines, "line"));
        each((lines > 0).then_some(file), |file| {
            about(file, [&why, &format!("Mend {file}"), "check"])
        })
    }),
    row("conflict", &[Brief], |facts| {
        let number = count(facts.conflicts.len(), "sync conflict");
        each(facts.conflicts.first(), |file| {
            words([&format!("{number} to merge by hand, such as {file}"), "Merge them", "check"])
        })
    })
    .hint("`rutter check` lists them"),
    row("reminder", &[Next], |facts| {
        each(facts.tasks.iter().filter_map(|task| Some((task, task.due?))), |(task, day)| {
            let (why, command) = (format!("its day is {day}"), format!("task done {}", task.id));
            about(&task.place, [&why, &task.title, &command])
        })
    }),
    row("stale", &[Next], |facts| {
        let (file, stale) = facts.found(Finding::is_stale_evidence);
        let why = format!("the evidence behind {} has changed or gone", count(stale, "citation"));
        each((stale > 0).then_some(file), |file| {
            about(file, [&why, &format!("Look at {file}"), "check"])
        })
    }),
    row("damaged", &[Next], |facts| {
        each(&facts.damaged, |(file, why)| {
            words([why, &format!("Restore or remove {file}"), "check"])
        })
    }),
    row("drift", &[Next], |facts| {
        each(&facts.drift, |(file, why)| about(file, [why, &format!("Rethink {file}"), "rethink"]))
    }),
    row("inbox", &[Brief, Next, Help], |facts| inbox(facts, true)),
    row("failed-work", &[Next], |facts| {
        let orders = count(facts.failed_orders, "order");
        let why = format!("{orders} failed, and a batch cannot go on past one");
        when(facts.failed_orders > 0, [&why, "Retry or drop the failed work", "work"])
    }),
    row("consolidate", &[Brief, Next], |facts| {
        let limit = facts.limits.unconsolidated_sessions.max(1);
        each(facts.backlogs.iter().filter(|one| one.sessions >= limit), backlog)
    })
    .hint("`rutter consolidate`"),
    row("rethink", &[Brief, Next], |facts| observations(facts, true)).hint("`rutter rethink`"),
    row("work", &[Brief, Next, Help], |facts| orders(facts, true)).hint("`rutter work`"),
    row("task", &[Next], |facts| {
        let why = format!("it is the first of {}", count(facts.tasks.len(), "open task"));
        let first = facts.tasks.iter().find(|task| task.due.is_none() && task.queue.is_none());
        each(first, |task| {
            about(&task.place, [&why, &task.title, &format!("task done {}", task.id)])
        })
    }),
    row("inbox", &[Brief, Next, Help], |facts| inbox(facts, false)),
    row("hosts", &[Help, Doctor], |facts| {
        let what = "Connect your agents, to record and brief their sessions";
        when(facts.lacks_host, ["no agent host is connected", what, "setup"])
    }),
    row("import", &[Help], |facts| {
        let what = "Bring in your past sessions";
        when(facts.lacks_sessions, ["no session is archived", what, "import --help"])
    }),
    row("work", &[Next, Help], |facts| orders(facts, false)),
    row("inherited-queue", &[Brief, Next], |facts| {
        let queued = facts.tasks.iter().filter_map(|task| Some((task, task.queue.as_ref()?)));
        let items = count(queued.clone().count(), "item");
        each(queued.take(1), |(task, (file, command))| {
            let what = format!("{} (`rutter task done {}` closes it)", task.title, task.id);
            words([&format!("{items} in the inherited queue, {file}"), &what, command])
        })
    })
    .hint("`rutter task list`"),
    row("privacy", &[Brief], |facts| {
        let why = "a privacy pattern cannot be read, so all work is kept private";
        when(facts.has_unreadable_privacy_pattern, [why, "Correct the pattern", "privacy"])
    })
    .hint("`rutter privacy` shows it"),
    Row {
        code: Code::error("sync"),
        shown: &[Brief, Doctor],
        hint: Some("`rutter doctor` says why"),
        judge: |facts| when(facts.has_sync_failed, ["the last sync failed", "Mend that", "sync"]),
    },
    row("capture", &[Brief, Doctor], |facts| {
        let sessions = count(facts.waiting_records, "session");
        let why = format!("{sessions} not yet recorded in the vault");
        when(facts.waiting_records > 0, [&why, "Try again", "capture"])
    })
    .hint("`rutter capture` tries again"),
    row("failures", &[Brief, Doctor], |facts| {
        let (failures, period) = facts.hook_failures;
        let why = format!("{} in the last {period}", count(failures, "hook failure"));
        when(failures > 0, [&why, "Mend them, delete the log, and check again", "doctor"])
    })
    .hint("`rutter doctor` lists them"),
    row("invalid-record", &[Brief], |facts| {
        each(&facts.invalid_records, |file| {
            words([&format!("the frontmatter of {file} is not valid"), "Correct it", "check"])
        })
    })
    .hint("`rutter check` says where"),
    row("project-vault", &[Brief], |facts| {
        each(&facts.project_vault_fault, |fault| {
            words([&format!("this repository's vault is left out: {fault}"), "Mend it", "check"])
        })
    }),
    row("project", &[Brief, Doctor], |facts| {
        let why = "this repository has a vault of its own, from which nothing is injected";
        when(facts.has_untrusted_vault, [why, "Read it, then trust it", "trust"])
    })
    .hint("it is left out until the user runs `rutter trust`"),
    row("related-page", &[Brief], |facts| {
        each(&facts.related_page, |page| {
            let why = format!("{page} has this repository's history under another remote");
            words([&why, "Compare the two", &format!("show {page}")])
        })
    })
    .hint("if it is the same project, add this remote to its `remotes`"),
    row("moved", &[Next], |facts| {
        let (_, moved) = facts.found(|one| one.code == Code::CITATION_MOVED);
        let why = format!("{} name the wrong lines", count(moved, "citation"));
        when(moved > 0, [&why, "Re-pin what has moved", "check --fix"])
    }),
    row("faults", &[Next], |facts| {
        let (_, errors) = facts.found(|one| facts.is_other_error(one));
        let number = count(errors, "error");
        let why = format!("`check` finds {number}; `check --baseline` sets old ones aside");
        when(errors > 0, [&why, "Mend the broken notes", "check"])
    }),
    row("stray-folder", &[Next], |facts| {
        each(&facts.stray_folders, |(folder, role)| {
            let why = format!("that folder no longer holds the {role}");
            words([&why, &format!("Move what is left in {folder}/"), "upgrade"])
        })
    }),
    row("upgrade", &[Next, Help], |facts| {
        let why = "this rutter has newer ones; your edits are kept";
        when(facts.can_upgrade, [why, "Upgrade the generated files", "upgrade"])
    }),
    row("observations", &[Next], |facts| observations(facts, false)),
    row("goal", &[Next], |facts| {
        each(&facts.goal, |(file, goal)| {
            let what = format!("Work towards: {goal}");
            about(file, ["it is the first of your goals", &what, &format!("show {file}")])
        })
    }),
];

/// The inbox, the orders and the observations each have two rows: one for a pile that has reached
/// its threshold, which is `pressing`, and a later one for a smaller pile.
fn inbox(facts: &Facts, pressing: bool) -> Vec<Words> {
    let (items, days, limits) = (facts.inbox_items, facts.inbox_days, facts.limits);
    let mut why = match &facts.inbox_of {
        Some(vault) => format!("{} in the inbox of {vault}", count(items, "item")),
        None => format!("{} cannot reach a session until you decide", count(items, "item")),
    };
    if days > 0 {
        why += &format!("; the oldest has waited {}", count(days as usize, "day"));
    }
    let is_pressing = items >= limits.inbox_items || days >= limits.inbox_days;
    when(items > 0 && is_pressing == pressing, [&why, "Go through the inbox", "inbox --review"])
}

fn orders(facts: &Facts, pressing: bool) -> Vec<Words> {
    let (open, limit) = (facts.open_orders, facts.limits.open_orders);
    let why = format!("{} open", count(open, "work order"));
    let what = "Have a model answer the open work";
    when(open > 0 && (open >= limit) == pressing, [&why, what, "work run"])
}

fn observations(facts: &Facts, pressing: bool) -> Vec<Words> {
    let (pending, limit) = (facts.observations, facts.limits.observations);
    let why = format!("{} pending", count(pending, "observation"));
    let what = if pressing { "Decide on the observations" } else { "Look over the observations" };
    when(pending > 0 && (pending >= limit) == pressing, [&why, what, "rethink"])
}

/// Only the remedy names the project, and the brief shows no remedy.
fn backlog(Backlog { project, sessions, has_page }: &Backlog) -> Words {
    let (state, what) = match has_page {
        true => ("not yet on this project's page", format!("Bring {project} up to date")),
        false => ("and no page to start the next one", format!("Make a page for {project}")),
    };
    words([&format!("{} {state}", count(*sessions, "session")), &what, "consolidate"])
}

const fn row(
    code: &'static str,
    shown: &'static [Surface],
    judge: fn(&Facts) -> Vec<Words>,
) -> Row {
    Row { code: Code::warning(code), shown, hint: None, judge }
}

fn words(said: [&str; 3]) -> Words {
    about("", said)
}

fn about(file: &str, said: [&str; 3]) -> Words {
    Words { said: said.map(Into::into), file: file.into() }
}

fn when(holds: bool, said: [&str; 3]) -> Vec<Words> {
    each(holds.then_some(said), words)
}

fn each<T>(items: impl IntoIterator<Item = T>, say: impl Fn(T) -> Words) -> Vec<Words> {
    items.into_iter().map(say).collect()
}

impl Row {
    const fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn signals(&self, facts: &Facts, rank: usize) -> impl Iterator<Item = Signal> {
        (self.judge)(facts).into_iter().map(
            move |Words { said: [message, remedy, command], file }| Signal {
                rank,
                finding: self.code.at(&file, 0, message, remedy),
                command: format!("rutter {command}"),
                hint: self.hint,
            },
        )
    }
}

impl Facts {
    /// The first file that has a wanted finding, and how many such findings there are.
    fn found(&self, is_wanted: impl Fn(&Finding) -> bool) -> (&str, usize) {
        let mut found = self.findings.iter().filter(|one| is_wanted(one));
        found.next().map_or(("", 0), |first| (&first.path, 1 + found.count()))
    }

    /// Whether `finding` is an error that no earlier row covers.
    fn is_other_error(&self, finding: &Finding) -> bool {
        let is_covered = LEAKS.contains(&finding.code) || finding.is_stale_evidence();
        let is_normal = finding.code == Code::LINK_DANGLING && self.allows_dangling_links;
        finding.severity == Severity::Error && !is_covered && !is_normal
    }
}
