//! `sources`: the registry, the test that its knowledge outlives it, and retiring a source.

use rutter_context::{
    BAD, CAUTION, Cause, Context, Cx, Depth, Error, Exit, FAINT, GOOD, Op, PLACE, Publish, Read,
    Reply, Screen, Unit, View,
};
use rutter_core::reference::{Reference, Root};
use rutter_core::text::{Lines, count, printable};
use rutter_core::{hash, path};
use rutter_evidence::Evidence;
use rutter_gate::{Gate, Outcome, generated};
use rutter_recall::{Mode, search};
use rutter_records::{Availability, Order, Question, Registry, Source};
use rutter_vault::settings::Role;
use rutter_work::occurs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::spans;

/// An answer must be among this many notes, as many as a search gives.
const HITS: usize = 5;

/// List the sources that have been registered, and their state
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sources {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Listed {
    sources: Vec<Entry>,
}

#[derive(Serialize, JsonSchema)]
struct Entry {
    #[serde(flatten)]
    source: Source,
    /// Whether its text differs from the text that was learnt.
    changed: bool,
    /// The ids of its open work orders.
    orders: Vec<String>,
}

/// The sources that `given` names by id, path or folder; all of them if it is empty.
fn chosen(cx: &Context<'_>, view: &View, given: &[String]) -> Result<Vec<Source>, Error> {
    let mut all = Registry::of(view).sources;
    let evidence = Evidence::new(cx, &view.vault, Depth::Thorough);
    let names = |given: &str, source: &Source| {
        let from_here = cx.environment.absolute(given);
        let from_here = dunce::canonicalize(&from_here).unwrap_or(from_here);
        let mut files = source.original.iter().chain([&source.path]);
        source.id == given
            || !given.is_empty()
                && files.any(|file| path::is_within(file, given.trim_end_matches('/')))
            || evidence.original_of(source).is_some_and(|file| file.starts_with(from_here))
    };
    if let Some(unknown) = given.iter().find(|given| !all.iter().any(|source| names(given, source)))
    {
        return Err(Cause::NotFound
            .error(format!("there is no source `{unknown}`"))
            .hint("`rutter sources` lists them"));
    }
    all.retain(|source| given.is_empty() || given.iter().any(|given| names(given, source)));
    Ok(all)
}

impl Op for Sources {
    const NAME: &'static str = "sources";
    type Access = Read;
    type Reply = Listed;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Listed, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        let (evidence, open) = (Evidence::of(cx, &view, Depth::Thorough), Order::all(&view));
        let entry = |mut source: Source| {
            let reference = source.reference();
            let newer = Evidence::new(cx, &view.vault, Depth::Thorough).newer_text(&source);
            let text = newer.or_else(|| evidence.text(&reference));
            if text.is_none()
                && !source.is_retired()
                && evidence.location(&reference.root, &reference.path).is_some()
            {
                source.status = Availability::Missing;
            }
            let orders = open.iter().filter(|order| order.source == source.id);
            let changed = text.is_some_and(|text| hash::pin(&text) != source.pin);
            Entry { changed, orders: orders.map(|order| order.id.clone()).collect(), source }
        };
        Ok(Listed { sources: Registry::of(&view).sources.into_iter().map(entry).collect() })
    }
}

impl Reply for Listed {
    fn render(&self, screen: &Screen) -> String {
        let row = |Entry { source, changed, orders }: &Entry| {
            let (lines, day) = (count(source.lines as usize, "line"), source.time.get(..10));
            let about = format!("({:?}, {lines}, {})", source.kind, day.unwrap_or_default());
            let about = screen.paint(FAINT, &about.to_lowercase());
            let mut text = format!("{} {about}", screen.paint(PLACE, &source.path));
            let open =
                (!orders.is_empty()).then(|| format!("{} open", count(orders.len(), "order")));
            for remark in changed.then_some("changed").into_iter().chain(open.as_deref()) {
                text += &format!("  {}", screen.paint(CAUTION, remark));
            }
            [source.id.clone(), format!("{:?}", source.status).to_lowercase(), text]
        };
        match &self.sources[..] {
            [] => "No source is registered. `rutter learn files PATH` adds one.\n".into(),
            sources => screen.table(sources.iter().map(row)),
        }
    }
}

/// Ask each source's saved questions, with the sources left out of the search
///
/// A question passes if its page is among the first five notes and still holds the answer. Exits
/// with 1 if one does not.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Test {
    /// Their ids, paths or folders [default: all]
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Tested {
    questions: Vec<Asked>,
    /// Sources that have changed since they were learnt, whose answers may be out of date.
    changed: Vec<String>,
    /// Why the search may have been worse than usual.
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Asked {
    source: String,
    #[serde(flatten)]
    question: Question,
    /// The page's place among the hits, from 1.
    rank: Option<usize>,
    passed: bool,
}

fn test(cx: &Context<'_>, view: &View, sources: &[Source]) -> Result<Tested, Error> {
    let registry = Registry::of(view);
    let mut all = Vec::new();
    for source in sources {
        let questions = source.results(view).into_iter().flat_map(|(_, result)| result.questions);
        all.extend(questions.map(|question| (source, question)));
    }
    let has_changed = |source: &&Source| {
        let text = Evidence::new(cx, &view.vault, Depth::Thorough)
            .newer_text(source)
            .or_else(|| view.text(&source.path));
        text.is_some_and(|text| hash::pin(&text) != source.pin)
    };
    let changed = sources.iter().filter(has_changed).map(|source| source.path.clone()).collect();
    let (mut reply, total) = (Tested { questions: Vec::new(), changed, degraded: None }, all.len());
    for (source, question) in all {
        // Without a rutter.toml a search finds the sources too, so ask for more and drop them.
        let (query, most) = (&question.question, HITS + registry.sources.len().min(50));
        let (mut hits, degraded) = search::notes(cx, &view.vault, &[], query, Mode::Hybrid, most)?;
        hits.retain(|hit| {
            registry.cited_as(hit).is_none() && !view.vault.is_in(Role::Sources, hit)
        });
        let rank = hits.iter().position(|hit| *hit == question.page).map(|index| index + 1);
        let holds =
            view.note(&question.page).is_some_and(|page| occurs(&question.answer, &page.text));
        reply.degraded = degraded;
        let passed = holds && rank.is_some_and(|rank| rank <= HITS);
        reply.questions.push(Asked { source: source.path.clone(), question, rank, passed });
        cx.environment.report("Asking", Unit::Items, reply.questions.len(), total);
    }
    Ok(reply)
}

impl Op for Test {
    const NAME: &'static str = "sources test";
    type Access = Read;
    type Reply = Tested;

    fn run(self, cx: &Cx<'_, Read>) -> Result<Tested, Error> {
        let view = View::open(cx, &cx.vault()?)?;
        test(cx, &view, &chosen(cx, &view, &self.sources)?)
    }
}

impl Asked {
    fn fault(&self) -> String {
        let Question { question, answer, page } = &self.question;
        match self.rank {
            Some(rank) if rank <= HITS => {
                format!("{question} ({page} no longer says \"{answer}\")")
            }
            _ => format!("{question} ({page} is not among the first {HITS})"),
        }
    }
}

impl Reply for Tested {
    fn render(&self, screen: &Screen) -> String {
        let row = |asked: &Asked| {
            let Question { question, page, .. } = &asked.question;
            let found =
                format!("{} {}", printable(question), screen.paint(FAINT, &format!("({page})")));
            match asked.passed {
                true => [screen.paint(GOOD, "found"), found],
                false => [screen.paint(BAD, "lost"), printable(&asked.fault()).into()],
            }
        };
        let passed = self.questions.iter().filter(|asked| asked.passed).count();
        let table = screen.table(self.questions.iter().map(row));
        let all = count(self.questions.len(), "question");
        format!("{table}{passed} of {all} answered without the sources.\n")
    }

    fn notices(&self) -> Vec<String> {
        let notice = |path| {
            format!("{path} has changed since it was learnt, so its answers may be out of date")
        };
        self.changed.iter().map(notice).chain(self.degraded.clone()).collect()
    }

    fn exit(&self) -> Exit {
        if self.questions.iter().all(|asked| asked.passed) { Exit::Done } else { Exit::Objection }
    }
}

/// Remove sources whose knowledge has been published
///
/// Their questions must pass `sources test` first. Files in sources/ are deleted, and no others.
/// Citations of a retired source are unavailable, which is no fault.
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Retire {
    /// Their ids, paths or folders
    #[arg(value_name = "SOURCE", required_unless_present = "all")]
    sources: Vec<String>,
    /// Every source
    #[arg(long, conflicts_with = "sources")]
    all: bool,
    /// Even with work open, changes not learnt, or answers that are not found
    #[arg(long)]
    force: bool,
}

impl Op for Retire {
    const NAME: &'static str = "sources retire";
    type Access = Publish;
    type Reply = Outcome;

    fn run(self, cx: &Cx<'_, Publish>) -> Result<Outcome, Error> {
        if self.sources.is_empty() && !self.all {
            return Err(Error::usage("name a source, or give --all"));
        }
        if cx.environment.is_agent() {
            return Err(Cause::Autonomy
                .error("retiring a source deletes evidence, which is the user's decision")
                .hint("ask the user to run this"));
        }
        let vault = cx.writable_vault()?;
        let (gate, mut view) = Gate::begin(cx, &vault)?;
        let mut sources = chosen(cx, &view, &self.sources)?;
        sources.retain(|source| !source.is_retired());
        let mut open = Order::all(&view);
        open.retain(|order| sources.iter().any(|source| source.id == order.source));
        if !self.force {
            refuse_if_needed(cx, &view, &sources, &open)?;
        }
        open.iter().try_for_each(|order| view.remove(&order.file(&vault)))?;
        for source in &sources {
            for file in source.original.iter().chain([&source.path]) {
                if Reference::of_file(file).root == Root::ThisVault
                    && vault.is_in(Role::Sources, file)
                {
                    view.remove(file)?;
                }
            }
            Source { status: Availability::Retired, ..source.clone() }.save(&mut view)?;
        }

        generated::renew(&mut view)?;
        let notices = vec!["their originals are no longer watched for changes".into()];
        Ok(Outcome { notices, ..gate.record(&view, "Retire sources")? }
            .headed(format!("Retired {}:", count(sources.len(), "source"))))
    }
}

fn refuse_if_needed(
    cx: &Context<'_>,
    view: &View,
    sources: &[Source],
    open: &[Order],
) -> Result<(), Error> {
    let mut reasons: Vec<String> = open
        .iter()
        .map(|order| format!("the work order {} is open: {}", order.id, order.title))
        .collect();
    let tested = test(cx, view, sources)?;
    reasons.extend(
        tested.changed.iter().map(|path| format!("{path} has changed since it was learnt")),
    );
    let is_accounted_for = |source: &&Source| {
        tested.changed.contains(&source.path) || open.iter().any(|order| order.source == source.id)
    };
    for source in sources.iter().filter(|source| !is_accounted_for(source)) {
        let left = unlearnt_spans(view, source);
        if left > 0 {
            reasons.push(format!("{} of {} not learnt yet", count(left, "span"), source.path));
        }
    }
    reasons.extend(tested.questions.iter().filter(|asked| !asked.passed).map(Asked::fault));
    if reasons.is_empty() {
        return Ok(());
    }
    Err(Cause::SourceNeeded
        .error(format!("knowledge would be lost:\n  {}", reasons.join("\n  ")))
        .hint("nothing was retired; --force goes ahead"))
}

/// How many spans of a source in the vault no accepted result has cited or set aside.
fn unlearnt_spans(view: &View, source: &Source) -> usize {
    let text = view.text(&source.path).unwrap_or_default();
    let lines = Lines::new(&text);
    let settled = source.settled(view);
    let spans = spans::cut(source.kind, &text).into_iter();
    spans.filter(|span| !settled.contains_key(&hash::pin(lines.text(*span)))).count()
}
