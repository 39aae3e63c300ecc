//! References: a path, with an optional root before it and a part and pin after it.

use std::fmt;

use crate::text::LineSpan;

/// The address of a file or a part of one. Its pin is a hash of the text that was cited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub root: Root,
    pub path: String,
    pub part: Part,
    pub pin: Option<String>,
}

/// The folder or archive in which a reference's path starts.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Root {
    ThisVault,
    Vault(String),
    Collection(String),
    Repo(String),
    /// The device's archive. The path is a session's id.
    Session,
}

/// The part of a file that a reference names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Part {
    Whole,
    Lines(LineSpan),
    Section(String),
    Block(String),
    Fact(String),
    Symbol(String),
    Turn(u32),
    /// Of a PDF, counted from 1.
    Page(u32),
}

/// A line range that cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a line range: lines count from 1, as in `#lines=12-24` or `#line=12`")]
pub struct BadLines(String);

impl Reference {
    /// Parses a reference. A file's name may hold `#`, so only a known part after the last one is
    /// split off; [`Reference::loosened`] offers the other readings.
    pub fn parse(text: &str) -> Result<Self, BadLines> {
        let (text, pin) = match text.rsplit_once("&pin=") {
            Some((rest, pin)) if pin.chars().all(|c| c.is_ascii_hexdigit()) => {
                (rest, Some(pin.to_lowercase()))
            }
            _ => (text, None),
        };
        let (root, text) = split_root(text);
        let (path, part) = match text.rsplit_once('#') {
            Some((path, fragment)) => {
                named_part(fragment)?.map_or((text, Part::Whole), |part| (path, part))
            }
            None => (text, Part::Whole),
        };
        Ok(Self { root, path: path.to_owned(), part, pin })
    }

    /// A whole file, whose name may hold `#`.
    pub fn of_file(text: &str) -> Self {
        let (root, path) = split_root(text);
        Self { root, path: path.into(), part: Part::Whole, pin: None }
    }

    /// The reading of a whole-file reference as `path#Heading`, `path#L12-L24` or `path:12-24`,
    /// to be tried when no file has the full name.
    pub fn loosened(&self) -> Option<Self> {
        let numbered = |(path, lines): (&str, &str)| {
            Some((path.to_owned(), Part::Lines(line_span(&lines.replace('L', ""))?)))
        };
        let (path, part) = (self.path.rsplit_once("#L").and_then(numbered))
            .or_else(|| self.path.rsplit_once(':').and_then(numbered))
            .or_else(|| {
                self.path
                    .split_once('#')
                    .map(|(p, heading)| (p.into(), Part::Section(heading.into())))
            })?;
        (self.part == Part::Whole).then(|| Self { path, part, ..self.clone() })
    }
}

fn split_root(text: &str) -> (Root, &str) {
    if let Some(id) = text.strip_prefix("session:") {
        return (Root::Session, id);
    }
    let rooted = text.split_once(':').and_then(|(kind, rest)| {
        let (name, path) = rest.split_once('/')?;
        let root = match kind {
            "vault" => Root::Vault,
            "collection" => Root::Collection,
            "repo" => Root::Repo,
            _ => return None,
        };
        Some((root(name.to_owned()), path))
    });
    rooted.unwrap_or((Root::ThisVault, text))
}

fn named_part(fragment: &str) -> Result<Option<Part>, BadLines> {
    if let Some(id) = fragment.strip_prefix('^') {
        return Ok(Some(Part::Block(id.to_owned())));
    }
    Ok(match fragment.split_once('=') {
        Some(("lines" | "line", lines)) => {
            Some(Part::Lines(line_span(lines).ok_or_else(|| BadLines(lines.into()))?))
        }
        Some(("section", name)) => Some(Part::Section(name.to_owned())),
        Some(("fact" | "entity" | "edge", id)) => Some(Part::Fact(id.to_owned())),
        Some(("turn", number)) => number.parse().ok().map(Part::Turn),
        Some(("page", number)) => number.parse().ok().map(Part::Page),
        Some(("symbol", name)) => Some(Part::Symbol(name.to_owned())),
        _ => None,
    })
}

fn line_span(text: &str) -> Option<LineSpan> {
    let (start, end) = text.split_once('-').unwrap_or((text, text));
    let span = LineSpan::new(start.parse().ok()?, end.parse().ok()?);
    (1 <= span.start && span.start <= span.end).then_some(span)
}

impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ThisVault => Ok(()),
            Self::Vault(name) => write!(f, "vault:{name}/"),
            Self::Collection(name) => write!(f, "collection:{name}/"),
            Self::Session => f.write_str("session:"),
            Self::Repo(name) => write!(f, "repo:{name}/"),
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.root, self.path)?;
        match &self.part {
            Part::Whole => Ok(()),
            Part::Lines(LineSpan { start, end }) if start == end => write!(f, "#line={start}"),
            Part::Lines(LineSpan { start, end }) => write!(f, "#lines={start}-{end}"),
            Part::Section(name) => write!(f, "#section={name}"),
            Part::Block(id) => write!(f, "#^{id}"),
            Part::Fact(id) => write!(f, "#fact={id}"),
            Part::Turn(number) => write!(f, "#turn={number}"),
            Part::Page(number) => write!(f, "#page={number}"),
            Part::Symbol(name) => write!(f, "#symbol={name}"),
        }?;
        self.pin.iter().try_for_each(|pin| write!(f, "&pin={pin}"))
    }
}
