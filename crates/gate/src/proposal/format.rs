//! A proposal as a file: Markdown that a person can read, and edit before accepting it.

use rutter_context::Error;
use rutter_core::frontmatter::{Frontmatter, quote};
use rutter_core::path;
use rutter_core::text::{one_line, slice, truncate};

use super::migration::Migration;
use super::{FileEdit, HASH_LENGTH, Proposal, ProposalKind, hash_of};

const FORMAT: u32 = 1;
const UNENDED: &str = ", no final line break";
const HINT: &str = "Each block is the whole new text of a file. You may edit it, or take a \
                    section out, before you accept.";

impl Proposal {
    pub(crate) fn parse(path: &str, text: &str) -> Result<Self, Error> {
        let invalid =
            |reason: String| Error::from(rutter_vault::Error::invalid(path.as_ref(), reason));
        let fields = Frontmatter::parse(text);
        if let Some(error) = &fields.error {
            return Err(invalid(format!("line {}: {}", error.line, error.message)));
        }
        let format = fields.text("format").and_then(|number| number.parse().ok());
        rutter_vault::Error::check_format(path.as_ref(), format.unwrap_or(FORMAT), FORMAT)?;
        let kind = fields.word("kind").and_then(|kind| serde_json::from_value(kind.into()).ok());
        let (migration, files) =
            sections(slice(text, fields.body_start..text.len())).map_err(invalid)?;
        Ok(Self {
            id: fields.text("id").unwrap_or_else(|| Self::id_at(path)),
            kind: kind.filter(|kind| *kind != ProposalKind::Capture).unwrap_or_default(),
            title: one_line(&fields.text("title").unwrap_or_default()),
            actor: fields.text("actor").unwrap_or_default(),
            created: fields.text("created").unwrap_or_default(),
            project: fields.text("project"),
            order: fields.text("order"),
            reason: fields.text("reason"),
            gist: fields
                .text("gist")
                .filter(|gist| gist.chars().all(|c| c.is_ascii_hexdigit()))
                .unwrap_or_else(|| hash_of(text)),
            migration,
            files,
            path: path.into(),
        })
    }

    pub fn to_text(&self) -> String {
        let known = [
            ("id", &self.id),
            ("kind", &self.kind.name()),
            ("title", &self.title),
            ("actor", &self.actor),
            ("created", &self.created),
            ("gist", &self.gist),
        ]
        .map(|(name, value)| (name, Some(value.clone())));
        let fields = known.into_iter().chain([
            ("project", self.project.clone()),
            ("order", self.order.clone()),
            ("reason", self.reason.clone()),
        ]);
        let fields: String = fields
            .filter_map(|(name, value)| Some(format!("{name}: {}\n", quote(&value?))))
            .collect();
        let mut files: Vec<&FileEdit> = self.files.iter().collect();
        files.sort_by_key(|file| (!path::is_markdown(&file.path), !path::is_rows(&file.path)));
        let sections = self.migration.to_sections()
            + &files.into_iter().map(FileEdit::to_section).collect::<String>();
        format!("---\ntype: proposal\nformat: {FORMAT}\n{fields}---\n\n{HINT}\n{sections}")
    }

    /// Changes with any edit of what the proposal would write.
    pub fn hash(&self) -> String {
        let files: String = self.files.iter().map(FileEdit::to_section).collect();
        hash_of(&(self.migration.to_sections() + &files))
    }
}

impl FileEdit {
    fn to_section(&self) -> String {
        let verb = match (&self.base, &self.text) {
            (None, _) => "Create",
            (_, None) => "Delete",
            _ => "Replace",
        };
        let base = self.base.as_ref().map(|base| format!(", which was {base}")).unwrap_or_default();
        let Some(text) = &self.text else { return format!("\n## {verb} `{}`{base}\n", self.path) };
        let fence =
            "`".repeat(text.split(|c| c != '`').map(str::len).max().unwrap_or(0).max(3) + 1);
        let (remark, end) =
            if text.is_empty() || text.ends_with('\n') { ("", "") } else { (UNENDED, "\n") };
        let language = if path::is_markdown(&self.path) { "markdown" } else { "" };
        format!(
            "\n## {verb} `{}`{base}{remark}\n\n{fence}{language}\n{text}{end}{fence}\n",
            self.path
        )
    }
}

fn sections(body: &str) -> Result<(Migration, Vec<FileEdit>), String> {
    let (mut migration, mut files, mut lines) = (Migration::default(), Vec::new(), body.lines());
    while let Some(line) = lines.next() {
        let Some(heading) = line.strip_prefix("## ") else {
            if line.starts_with("```") || !files.is_empty() && !line.trim().is_empty() {
                let start = truncate(line, 40);
                return Err(format!(
                    "`{start}` stands outside any file's block, and would be lost"
                ));
            }
            continue;
        };
        if migration.read(heading) {
            continue;
        }
        let parts =
            heading.split_once(" `").and_then(|(verb, rest)| Some((verb, rest.rsplit_once('`')?)));
        let Some((verb @ ("Create" | "Replace" | "Delete"), (path, remarks))) = parts else {
            return Err(format!("`{line}` is not a heading such as ## Create `notes/name.md`"));
        };
        let base = remarks.strip_prefix(", which was ");
        let base = base.and_then(|rest| rest.get(..HASH_LENGTH)).map(str::to_owned);
        if base.is_none() != (verb == "Create") {
            return Err(format!(
                "the heading of {path} must say what the file was, unless it is new"
            ));
        }
        let text = (verb != "Delete").then(|| {
            block(&mut lines).ok_or_else(|| format!("the block of {path} is missing or not closed"))
        });
        let mut text = text.transpose()?;
        text.iter_mut()
            .filter(|_| remarks.contains(UNENDED))
            .for_each(|text| text.truncate(text.len().saturating_sub(1)));
        files.push(FileEdit { path: path.into(), base, text });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    if files.is_empty() && migration.is_empty() {
        Err("it changes no file".into())
    } else {
        Ok((migration, files))
    }
}

fn block(lines: &mut std::str::Lines<'_>) -> Option<String> {
    let opening =
        lines.find(|line| !line.trim().is_empty()).filter(|line| line.starts_with("```"))?;
    let (fence, mut text) = (opening.trim_end_matches(|c| c != '`'), String::new());
    loop {
        match lines.next()? {
            line if line.trim_end() == fence => return Some(text),
            line => text.extend([line, "\n"]),
        }
    }
}
