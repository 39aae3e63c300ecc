//! `stats`: the vault in numbers. Trends come from the dates in notes, records and receipts, so they
//! need no history of their own and are the same in every clone.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use rutter_core::finding::Severity;
use rutter_core::row::Kind;
use rutter_core::{date, path};
use rutter_vault::settings::{Role, Thresholds};
use rutter_vault::write::Receipt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::injected::{self, InjectedNote};
use super::triage;
use crate::archive::{Archive, InjectionKind};
use crate::context::{Cx, Read};
use crate::directives::Directive;
use crate::operation::{Op, Reply};
use crate::screen::{FAINT, STRONG};
use crate::standpoint::Reader;
use crate::view::{Graph, Links, View};
use crate::{Error, Screen, check, gate, generated, sessions, tasks, work};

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
    /// For each, the count in each period; the last ends today.
    trends: Map<String, Value>,
    thresholds: Thresholds,
    /// The notes that prompts have recalled in this device's digested sessions.
    injected: Vec<InjectedNote>,
}

impl Op for Stats {
    const NAME: &'static str = "stats";
    type Access = Read;
    type Reply = Numbers;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Numbers, Error> {
        let (view, days) = (View::open(&cx.vault()?)?, self.days.unwrap_or(7).max(1));
        let (vault, findings, links) = (&view.vault, check::faults(cx, &view)?, Links::new(&view));
        let is_knowledge = |file: &str| {
            vault.is_curated(file)
                && path::is_markdown(file)
                && (vault.settings().is_none() || vault.is_in(Role::Notes, file))
        };
        let notes: Vec<_> = view
            .notes_where(is_knowledge)
            .filter(|(_, reading)| !generated::is_generated(&reading.note))
            .collect();
        let rows = || {
            view.notes_where(path::is_rows)
                .flat_map(|(_, reading)| &reading.note.rows)
                .filter(|row| !row.is_retired())
        };
        let (archive, records) = (Archive::of(cx)?, sessions::record_files(vault));
        let reader = Reader::new(cx, vault);
        let recalled: Vec<_> = archive
            .ids()
            .iter()
            .flat_map(|id| archive.usage(id).injections())
            .filter(|one| {
                one.kind == InjectionKind::Recall && one.root.as_deref() == vault.root().to_str()
            })
            .filter(|one| one.path.as_ref().is_none_or(|path| reader.may_read_in(&view, path)))
            .collect();
        let counts = [
            ("notes", notes.len()),
            (
                "notes_with_citations",
                notes.iter().filter(|(_, reading)| !reading.citations().is_empty()).count(),
            ),
            (
                "superseded",
                notes.iter().filter(|(_, reading)| reading.note.is_superseded()).count(),
            ),
            ("maps", notes.iter().filter(|(_, reading)| check::is_map(&reading.note)).count()),
            (
                "links",
                notes
                    .iter()
                    .map(|(file, reading)| {
                        reading
                            .note
                            .links
                            .iter()
                            .filter(|link| links.target(file, link).is_some())
                            .count()
                    })
                    .sum(),
            ),
            ("facts", rows().filter(|row| row.kind() == Kind::Fact).count()),
            (
                "entities",
                Graph::of(&view, |_| true)
                    .entities
                    .values()
                    .filter(|entity| !entity.retired)
                    .count(),
            ),
            ("directives", Directive::all(&view).len()),
            ("sessions", records.len()),
            ("open_tasks", tasks::open_tasks(cx, vault, true)?.len()),
            ("inbox", gate::visible(cx, &view).len()),
            ("work_orders", work::states(cx, &view)?.len()),
            ("observations", triage::pending(cx, &view).len()),
            (
                "errors",
                findings.iter().filter(|finding| finding.severity == Severity::Error).count(),
            ),
            (
                "warnings",
                findings.iter().filter(|finding| finding.severity == Severity::Warning).count(),
            ),
        ];
        let (receipts, day) = (Receipt::all(vault), |time: jiff::Timestamp| {
            time.to_zoned_datetime(TimeZone::system()).date()
        });
        let decided = |verb: &str| {
            receipts
                .iter()
                .filter(|receipt| receipt.proposal.is_some() && receipt.reason.starts_with(verb))
                .map(|receipt| day(receipt.time))
                .collect()
        };
        let done = view
            .notes_where(|file| vault.is_in(Role::Tasks, file))
            .filter(|(_, task)| task.note.frontmatter.text("status").as_deref() == Some("done"));
        let events: [(&str, Vec<Date>); 7] = [
            (
                "new_notes",
                notes.iter().filter_map(|(file, reading)| reading.note.date(file)).collect(),
            ),
            (
                "sessions",
                records.iter().filter_map(|file| date::find(path::file_name(file))).collect(),
            ),
            ("accepted", decided("Accept")),
            ("rejected", decided("Reject")),
            (
                "tasks_done",
                done.filter_map(|(_, task)| date::parse(&task.note.frontmatter.text("completed")?))
                    .collect(),
            ),
            ("recalled", recalled.iter().map(|one| day(one.time)).collect()),
            (
                "recalled_and_opened",
                recalled.iter().filter(|one| one.opened).map(|one| day(one.time)).collect(),
            ),
        ];
        let trend = |dates: &[Date]| -> Vec<usize> {
            let period =
                |day: &&Date| (cx.today() - **day).get_days().max(0) as usize / usize::from(days);
            (0..PERIODS)
                .rev()
                .map(|ago| dates.iter().filter(|day| period(day) == ago).count())
                .collect()
        };
        Ok(Numbers {
            counts: counts.into_iter().map(|(name, number)| (name.into(), number.into())).collect(),
            days,
            trends: events
                .iter()
                .map(|(name, dates)| (name.to_string(), trend(dates).into()))
                .collect(),
            thresholds: vault.thresholds(),
            injected: injected::by_note(&recalled),
        })
    }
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
            format!(
                "{:>7}  {:<20} {bars}  {}\n",
                periods[PERIODS - 1],
                name.replace('_', " "),
                screen.paint(FAINT, &format!("{} before", periods[PERIODS - 2]))
            )
        };
        let heading = format!(
            "\n{}\n",
            screen
                .paint(STRONG, &format!("The last {} days, and {PERIODS} such periods", self.days))
        );
        counts
            .chain([heading])
            .chain(self.trends.iter().map(trend))
            .chain([injected::render(&self.injected, screen)])
            .collect()
    }
}
