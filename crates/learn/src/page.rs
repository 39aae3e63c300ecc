//! The parts of a page that rutter writes: claims, each ending in the numbers of its sources, and
//! those sources as footnotes. A person may edit both, and write anything around them.

use rutter_context::Error;
use rutter_core::note::Note;
use rutter_core::region;
use rutter_core::text::{code_span, fold, one_line};
use rutter_evidence::claims;
use rutter_records::Fields;

const CLAIMS: &str = "claims";
const SOURCES: &str = "sources";

pub(crate) struct PageText {
    text: String,
    /// Headings and claims, in order.
    pub blocks: Vec<String>,
    /// Each number with its citation.
    pub sources: Vec<(u32, String)>,
    /// Lines among the sources that are not ours.
    other_sources: Vec<String>,
}

pub(crate) fn is_published(text: &str) -> bool {
    region::find(text, CLAIMS).is_some()
}

fn mark(number: u32) -> String {
    format!("[^{number}]")
}

fn is_heading(block: &str) -> bool {
    block.starts_with("## ") && !block.contains('\n')
}

/// A claim's prose as one line, and the code blocks, lists and tables that follow it with no blank line,
/// so that all of it stays one block.
pub(crate) fn parts_of(claim: &str) -> (String, String) {
    let (mut prose, mut rest, mut is_fenced, mut in_list) =
        (Vec::new(), String::new(), false, false);
    for line in claim.lines() {
        let start = line.trim_start();
        let is_fence = start.starts_with("```") || start.starts_with("~~~");
        let is_item = start.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(". ")
            && !start.starts_with('.')
            || ["- ", "* "].iter().any(|mark| start.starts_with(mark));
        in_list = is_item || in_list && (line.starts_with(' ') || start.is_empty());
        if is_fenced || is_fence || start.starts_with('|') || in_list && !start.is_empty() {
            rest.extend(["\n", line.trim_end()]);
        } else {
            prose.push(line);
        }
        is_fenced ^= is_fence;
    }
    // An open fence or a comment would swallow the end of the page's region.
    let is_plain = is_fenced || rest.contains("<!--") || claim.trim().lines().count() == 1;
    if is_plain { (one_line(claim), String::new()) } else { (one_line(&prose.join(" ")), rest) }
}

impl PageText {
    pub fn read(text: String) -> Self {
        let blocks = claims::blocks(region::content(&text, CLAIMS))
            .into_iter()
            .map(|(_, block)| block)
            .collect();
        let (mut sources, mut other_sources) = (Vec::new(), Vec::new());
        for line in region::content(&text, SOURCES).lines().filter(|line| !line.trim().is_empty()) {
            let parts = line.strip_prefix("[^").and_then(|rest| rest.split_once("]: `"));
            match parts
                .and_then(|(number, rest)| Some((number.parse().ok()?, rest.strip_suffix('`')?)))
            {
                Some((number, citation)) => {
                    sources.push((number, citation.trim_matches(['`', ' ']).to_owned()))
                }
                None => other_sources.push(line.to_owned()),
            }
        }
        Self { blocks, sources, other_sources, text }
    }

    pub fn claims(&self) -> impl Iterator<Item = &String> {
        self.blocks.iter().filter(|block| !is_heading(block))
    }

    /// The citations of one block.
    pub fn cited_by<'a>(&'a self, block: &'a str) -> impl Iterator<Item = &'a String> {
        self.sources
            .iter()
            .filter(move |(number, _)| block.contains(&mark(*number)))
            .map(|(_, citation)| citation)
    }

    /// Adds a claim at the end of its section. One that the page has already only gains the sources.
    /// `rest` follows the line that has the marks.
    pub fn add(
        &mut self,
        heading: Option<&str>,
        (claim, rest): (&str, &str),
        citations: &[String],
    ) {
        let marks: Vec<String> =
            citations.iter().map(|citation| mark(self.number_of(citation))).collect();
        // A claim must stay a paragraph, even if it starts like a list or a heading.
        let escape = if ["#", "```", "~~~", ">", "<", "---", "===", "$$"]
            .iter()
            .any(|start| claim.starts_with(start))
        {
            "\\"
        } else {
            ""
        };
        let claim = format!("{escape}{claim}");
        if let Some(known) = self.blocks.iter_mut().find(|block| {
            let marks = block.strip_prefix(&claim).and_then(|after| after.strip_suffix(rest));
            marks.is_some_and(|marks| marks.starts_with("[^") && !marks.contains('\n'))
        }) {
            let new: String = marks.into_iter().filter(|mark| !known.contains(mark)).collect();
            return known.insert_str(known.len() - rest.len(), &new);
        }
        let start = heading.map_or(0, |heading| {
            let line = format!("## {}", one_line(heading.trim_start_matches('#')));
            1 + self.blocks.iter().position(|block| fold(block) == fold(&line)).unwrap_or_else(
                || {
                    self.blocks.push(line);
                    self.blocks.len() - 1
                },
            )
        });
        let end = (start..self.blocks.len())
            .find(|&index| is_heading(&self.blocks[index]))
            .unwrap_or(self.blocks.len());
        self.blocks.insert(end, claim + &marks.concat() + rest);
    }

    fn number_of(&mut self, citation: &str) -> u32 {
        if let Some((number, _)) = self.sources.iter().find(|(_, known)| known == citation) {
            return *number;
        }
        let is_free = |number: &u32| {
            !self.text.contains(&mark(*number))
                && self.sources.iter().all(|known| known.0 != *number)
        };
        let number = (1..).find(is_free).unwrap_or_default();
        self.sources.push((number, citation.into()));
        number
    }

    /// The page, without unused sources, and with `sources` in step. Empty sections keep their place
    /// until it `is_final`.
    pub fn write(
        mut self,
        file: &str,
        mut fields: Fields,
        is_final: bool,
    ) -> Result<String, Error> {
        let has_text =
            |index: usize| self.blocks.get(index + 1).is_some_and(|next| !is_heading(next));
        let kept = self
            .blocks
            .iter()
            .enumerate()
            .filter(|(index, block)| !is_heading(block) || has_text(*index) || !is_final);
        let text = region::fill(
            &self.text,
            CLAIMS,
            &kept.map(|(_, block)| block.as_str()).collect::<Vec<_>>().join("\n\n"),
        );
        let without_sources = region::fill(&text, SOURCES, "");
        self.sources.sort();
        let (used, unused): (Vec<_>, Vec<_>) = self
            .sources
            .into_iter()
            .partition(|(number, _)| without_sources.contains(&mark(*number)));
        let mut listed = Note::parse(file, &text).frontmatter.list("sources");
        listed.retain(|known| !unused.iter().chain(&used).any(|(_, citation)| citation == known));
        listed.extend(used.iter().map(|(_, citation)| citation.clone()));
        fields.set("sources", Some(listed));
        let lines = used
            .iter()
            .map(|(number, citation)| format!("{}: {}", mark(*number), code_span(citation)))
            .chain(self.other_sources);
        fields.apply(file, &region::fill(&text, SOURCES, &lines.collect::<Vec<_>>().join("\n")))
    }
}
