//! `stats`: the vault in numbers. Trends come from the dates in notes, records and receipts, so they
//! need no history of their own and are the same in every clone.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rutter_context::{
    Context, Cx, Error, FAINT, Graph, Links, Op, ParsedNote, Read, Reply, STRONG, Screen, View,
    kinds,
};
use rutter_core::finding::Severity;
use rutter_core::row::Kind;
use rutter_core::{date, path};
use rutter_gate::{Proposal, check};
use rutter_records::{Directive, tasks};
use rutter_sessions::{Archive, Injection, InjectionKind, record};
use rutter_upkeep::consolidate::history;
use rutter_upkeep::rethink::triage;
use rutter_vault::settings::{Role, Thresholds};
use rutter_vault::write::Receipt;
use rutter_work::queue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::injected;
use crate::injected::{InjectedNote, Recalled};

const PERIODS: usize = 8;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Show the vault in numbers, and how they are moving
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Stats {
    /// The length of each of the eight periods of a trend [default: 7]
    #[arg(long, value_name = "N")]
    days: Option<u16>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Numbers {
    counts: Map<String, Value>,
    days: u16,
    /// For each trend, the count in each period. The last period ends today.
    trends: Map<String, Value>,
    thresholds: Thresholds,
    /// The notes that prompts have recalled in this device's digested sessions.
    injected: Vec<InjectedNote>,
    /// All that was recalled in them, by moment and source.
    moments: Vec<Recalled>,
}

impl Op for Stats {
    const NAME: &'static str = "stats";
    type Access = Read;
    type Reply = Numbers;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Numbers, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let days = self.days.unwrap_or(7).max(1);
        let archive = Archive::of(cx)?;
        let given = archive.ids().into_iter().flat_map(|id| archive.usage(&id).injections());
        let given: Vec<Injection> = given.collect();
        let (notes, moments) = (own_notes(&view), injected::by_moment(&given));
        let recalled = recalled(&view, given);
        let trend = |dates: &[Date]| -> Vec<usize> {
            let period =
                |day: &&Date| (cx.today() - **day).get_days().max(0) as usize / usize::from(days);
            (0..PERIODS)
                .rev()
                .map(|ago| dates.iter().filter(|day| period(day) == ago).count())
                .collect()
        };
        let sessions = session_days(cx, &view)?;
        let counts = counts(cx, &view, &notes, sessions.len())?;
        let events = events(&view, &notes, sessions, &recalled).into_iter();
        Ok(Numbers {
            counts,
            days,
            trends: events.map(|(name, dates)| (name.into(), trend(&dates).into())).collect(),
            thresholds: view.vault.thresholds(),
            injected: injected::by_note(&recalled),
            moments,
        })
    }
}

/// The notes of knowledge, without generated pages.
fn own_notes(view: &View) -> Vec<(&str, &ParsedNote)> {
    let vault = &view.vault;
    let is_knowledge = |file: &str| {
        vault.is_curated(file)
            && path::is_markdown(file)
            && (vault.settings().is_none() || vault.is_in(Role::Notes, file))
    };
    view.preload();
    view.notes_where(is_knowledge).filter(|(_, one)| !kinds::is_generated(&one.note)).collect()
}

/// What prompts on this device have recalled from the vault, less other projects' private notes.
fn recalled(view: &View, mut given: Vec<Injection>) -> Vec<Injection> {
    given.retain(|one| {
        one.kind == InjectionKind::Recall
            && one.root.as_deref() == view.vault.root().to_str()
            && one.path.as_ref().is_none_or(|path| !view.hides(path))
    });
    given
}

/// The day of each session, captured or imported.
fn session_days(cx: &Context<'_>, view: &View) -> Result<Vec<Date>, Error> {
    let records = record::record_files(&view.vault);
    let recorded = records.iter().filter_map(|file| date::find(path::file_name(file)));
    let imported = history::imported(cx, &view.vault)?.into_iter();
    Ok(recorded
        .chain(imported.map(|one| one.ended.to_zoned_datetime(TimeZone::system()).date()))
        .collect())
}

fn counts(
    cx: &Context<'_>,
    view: &View,
    notes: &[(&str, &ParsedNote)],
    sessions: usize,
) -> Result<Map<String, Value>, Error> {
    let (findings, links) = (check::faults(cx, view)?, Links::new(view));
    let notes_that =
        |holds: fn(&ParsedNote) -> bool| notes.iter().filter(|(_, one)| holds(one)).count();
    let of_severity = |severity| findings.iter().filter(|one| one.severity == severity).count();
    let links_in = |(file, one): &(&str, &ParsedNote)| {
        one.note.links.iter().filter(|link| links.target(file, link).is_some()).count()
    };
    let rows = view.notes_where(path::is_rows).flat_map(|(_, one)| &one.note.rows);
    let entities = Graph::of(view, |_| true).entities;
    let counts = [
        ("notes", notes.len()),
        ("notes_with_citations", notes_that(|one| !one.citations().is_empty())),
        ("superseded", notes_that(|one| one.note.is_superseded())),
        ("maps", notes_that(|one| kinds::is_map(&one.note))),
        ("links", notes.iter().map(links_in).sum()),
        ("facts", rows.filter(|row| row.kind() == Kind::Fact && !row.is_retired()).count()),
        ("entities", entities.values().filter(|entity| !entity.retired).count()),
        ("directives", Directive::all(view).len()),
        ("sessions", sessions),
        ("open_tasks", tasks::open_tasks(cx, &view.vault, true)?.len()),
        ("inbox", Proposal::all(view).len()),
        ("work_orders", queue::states(cx, view)?.len()),
        ("observations", triage::pending(view).len()),
        ("errors", of_severity(Severity::Error)),
        ("warnings", of_severity(Severity::Warning)),
    ];
    Ok(counts.into_iter().map(|(name, number)| (name.into(), number.into())).collect())
}

/// For each trend, the days on which its event happened.
fn events(
    view: &View,
    notes: &[(&str, &ParsedNote)],
    sessions: Vec<Date>,
    recalled: &[Injection],
) -> [(&'static str, Vec<Date>); 7] {
    let day = |time: jiff::Timestamp| time.to_zoned_datetime(TimeZone::system()).date();
    let receipts = Receipt::all(&view.vault);
    let undone = Receipt::undone(&receipts);
    let decided = |verb: &str| {
        let decisions =
            receipts.iter().filter(|one| one.proposal.is_some() && one.reason.starts_with(verb));
        decisions.filter(|one| !undone.contains(one.id.as_str())).map(|one| day(one.time)).collect()
    };
    let completed = |(_, task): (&str, &ParsedNote)| {
        let fields = &task.note.frontmatter;
        date::parse(&fields.text("completed")?)
            .filter(|_| fields.word("status").as_deref() == Some("done"))
    };
    let tasks = view.notes_where(|file| view.vault.is_in(Role::Tasks, file));
    let opened = recalled.iter().filter(|one| one.opened);
    [
        ("new_notes", notes.iter().filter_map(|(file, one)| one.note.date(file)).collect()),
        ("sessions", sessions),
        ("accepted", decided("Accept")),
        ("rejected", decided("Reject")),
        ("tasks_done", tasks.filter_map(completed).collect()),
        ("recalled", recalled.iter().map(|one| day(one.time)).collect()),
        ("recalled_and_opened", opened.map(|one| day(one.time)).collect()),
    ]
}

impl Reply for Numbers {
    fn render(&self, screen: &Screen) -> String {
        let counts = self.counts.iter().map(|(name, number)| {
            format!("{:>7}  {}\n", number.to_string(), name.replace('_', " "))
        });
        let trend = |(name, periods): (&String, &Value)| {
            let periods: Vec<u64> =
                periods.as_array().into_iter().flatten().filter_map(Value::as_u64).collect();
            let most = periods.iter().copied().max().unwrap_or(0).max(1);
            let bars: String =
                periods.iter().map(|number| BARS[(number * 7).div_ceil(most) as usize]).collect();
            let before = screen.paint(FAINT, &format!("{} before", periods[PERIODS - 2]));
            [format!("{:>7}", periods[PERIODS - 1]), name.replace('_', " "), bars, before]
        };
        let heading = format!("The last {} days, and {PERIODS} such periods", self.days);
        let parts = [
            format!("\n{}\n", screen.paint(STRONG, &heading)),
            screen.table(self.trends.iter().map(trend)),
            injected::render_moments(&self.moments, screen),
            injected::render(&self.injected, screen),
        ];
        counts.chain(parts).collect()
    }
}
