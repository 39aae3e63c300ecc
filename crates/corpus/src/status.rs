//! `status`: how fresh and how complete the index is. It changes nothing, not even the index.

use rutter_context::{Cx, Error, Op, Read, Reply, STRONG, Screen, Skipped};
use rutter_core::text::{count, printable};
use rutter_vault::walk::LeftOut;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sources::{Coverage, Models, SearchSources, numbered};

/// Say which vault is in use, and how fresh and complete its index is
#[derive(Default, clap::Args, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Status {
    /// Also list the notes and folders that are ignored, and why
    #[arg(long)]
    ignored: bool,
}

/// The state of a vault's index and embeddings.
#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct State {
    vault: String,
    home: bool,
    /// The folder that holds the index.
    index: String,
    notes: usize,
    /// Notes added, edited or removed since they were indexed.
    pending: usize,
    model: String,
    model_installed: bool,
    embeddings: Coverage,
    /// Whether a process is embedding now.
    embedding: bool,
    collections: Vec<CollectionState>,
    skipped: Vec<Skipped>,
    /// Empty unless asked for.
    ignored: Vec<Skipped>,
    degraded: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct CollectionState {
    name: String,
    folder: String,
    description: Option<String>,
    notes: usize,
}

impl Op for Status {
    const NAME: &'static str = "status";
    type Access = Read;
    type Reply = State;

    fn run(self, cx: &Cx<'_, Read>) -> Result<State, Error> {
        let sources = SearchSources::open(cx)?;
        let mut faults = sources.faults.clone();
        let model = Models::of(cx).available_embedder().unwrap_or_else(|error| {
            faults.push(error.message);
            None
        });
        let snapshots = sources.folders.iter().map(|indexed| indexed.index.snapshot());
        let snapshots: Vec<_> = snapshots.map(Option::unwrap_or_default).collect();
        let notes = || numbered(&snapshots, |snapshot| snapshot.notes());
        let collections = sources.collections.iter().map(|collection| CollectionState {
            name: collection.name.clone(),
            folder: collection.folder.display().to_string(),
            description: collection.description.clone(),
            notes: notes().filter(|(id, entry)| collection.holds(*id, &entry.path)).count(),
        });
        let mut state = State {
            vault: sources.vault.root().display().to_string(),
            home: cx.is_home(&sources.vault),
            index: sources.folders[0].index.folder().display().to_string(),
            notes: notes().count(),
            model: Models::of(cx).embedder_name(),
            model_installed: model.is_some(),
            embeddings: Coverage::of(
                notes(),
                &model.map(|model| sources.caches(&model)).unwrap_or_default(),
            ),
            embedding: sources.is_embedding(cx),
            collections: collections.collect(),
            degraded: (!faults.is_empty()).then(|| faults.join("; ")),
            ..State::default()
        };
        for (number, (indexed, snapshot)) in sources.folders.iter().zip(&snapshots).enumerate() {
            let listing = sources.list(number)?;
            let rooted = |path: &str, reason: &str| {
                let is_shown =
                    indexed.vault.iter().all(|vault| cx.reader(vault).may_read_file(path));
                is_shown.then(|| Skipped {
                    path: format!("{}{path}", indexed.root),
                    reason: reason.into(),
                })
            };
            let left_out = |LeftOut { path, reason }: &LeftOut| rooted(path, reason);
            let skipped = listing.skipped.iter().map(left_out);
            state.skipped.extend(
                skipped.chain(snapshot.skipped().map(|(path, why)| rooted(path, why))).flatten(),
            );
            state
                .ignored
                .extend(listing.ignored.iter().filter(|_| self.ignored).filter_map(left_out));
            let (listed, files) =
                (listing.notes.len() + listing.pdfs.len(), indexed.files(listing));
            state.pending += snapshot.behind(&files) + listed - files.len();
        }
        Ok(state)
    }
}

impl Reply for State {
    fn render(&self, screen: &Screen) -> String {
        let freshness = match self.pending {
            0 => "up to date".to_owned(),
            pending => format!("{} to pick up at the next search", count(pending, "change")),
        };
        let Coverage { embedded, passages } = self.embeddings;
        let filling = match (self.embeddings.missing(), self.embedding) {
            (0, _) => " (complete)".into(),
            (_, true) => format!(" ({}%, filling in now)", self.embeddings.percent()),
            (_, false) => format!(
                " ({}%; a search or `rutter index` adds the rest)",
                self.embeddings.percent()
            ),
        };
        let embeddings = match (passages, self.pending) {
            (0, 0) => "nothing to embed".to_owned(),
            (0, _) => "none yet; a search or `rutter index` makes them".to_owned(),
            _ => format!("{embedded} of {}{filling}", count(passages, "passage")),
        };
        let absent = if self.model_installed { "" } else { " (not on this device yet)" };
        let mut rows = vec![
            ("Vault", format!("{}{}", self.vault, if self.home { " (home)" } else { "" })),
            ("Notes", format!("{} indexed, {freshness}", self.notes)),
            ("Embeddings", embeddings),
            ("Model", format!("{}{absent}", self.model)),
            ("Index", self.index.clone()),
        ];
        for CollectionState { name, folder, description, notes } in &self.collections {
            let description =
                description.as_ref().map(|text| format!(": {text}")).unwrap_or_default();
            let notes = count(*notes, "note");
            rows.push(("Collection", format!("{name}, {notes} in {folder}{description}")));
        }
        let row = |(label, value): &(&str, String)| {
            [screen.paint(STRONG, label), printable(value).into()]
        };
        let skipped = self.skipped.iter().map(|file| file.line(screen, "skipped"));
        let ignored = self.ignored.iter().map(|file| file.line(screen, "ignored"));
        screen.table(rows.iter().map(row)) + &skipped.chain(ignored).collect::<String>()
    }

    fn notices(&self) -> Vec<String> {
        self.degraded.iter().cloned().collect()
    }
}
