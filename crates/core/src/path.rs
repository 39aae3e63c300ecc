//! Paths inside a vault: relative, with forward slashes on every system.

use crate::text::{fold, nfc, slice, slug};

const MARKDOWN_EXTENSIONS: [&str; 2] = ["md", "markdown"];
/// Those that Obsidian accepts, and a few more that notes embed.
#[rustfmt::skip]
const ATTACHMENTS: [&str; 27] = [
    "avif", "bmp", "gif", "heic", "jpeg", "jpg", "png", "svg", "tif", "tiff", "webp",
    "3gp", "flac", "m4a", "mp3", "ogg", "opus", "wav", "mkv", "mov", "mp4", "ogv", "webm",
    "pdf", "canvas", "base", "excalidraw",
];
pub const PROPOSAL_ENDING: &str = ".proposal.md";
const MAX_NAME_BYTES: usize = 200;
const MAX_STEM_BYTES: usize = 60;
const CONFLICT_MARK: &str = ".conflict-";
const CONFLICT_ID: usize = 8;

pub fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The folder that holds `path`; empty at the root.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The file name without its extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub fn is_markdown(path: &str) -> bool {
    MARKDOWN_EXTENSIONS.iter().any(|extension| has_extension(path, extension))
}

/// Whether rutter reads this file as a note: Markdown or plain text.
pub fn is_note(path: &str) -> bool {
    is_markdown(path) || has_extension(path, "txt")
}

/// Whether this is a file of rows, one JSON object to a line.
pub fn is_rows(path: &str) -> bool {
    has_extension(path, "jsonl")
}

pub fn is_pdf(path: &str) -> bool {
    has_extension(path, "pdf")
}

/// Whether this is a picture, a recording, a PDF or the like.
pub fn is_attachment(path: &str) -> bool {
    ATTACHMENTS.iter().any(|extension| has_extension(path, extension))
}

/// Whether the two paths differ only in the letter case of the file's name. Where a file system
/// ignores case, either opens the same file.
pub fn are_twins(one: &str, other: &str) -> bool {
    parent(one) == parent(other) && fold(one) == fold(other) && nfc(one) != nfc(other)
}

/// Those of `paths` that have a [twin](are_twins) among them.
pub fn twins_among<'a>(paths: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let mut keyed: Vec<_> = paths.into_iter().map(|it| ((parent(it), fold(it)), it)).collect();
    keyed.sort_unstable();
    let groups = keyed.chunk_by(|a, b| a.0 == b.0);
    let twins = groups.filter(|group| group[1..].iter().any(|it| are_twins(group[0].1, it.1)));
    twins.flatten().map(|(_, path)| *path).collect()
}

pub fn is_proposal(path: &str) -> bool {
    path.ends_with(PROPOSAL_ENDING)
}

/// Whether `path` lies in a folder of templates, whose placeholders are not filled in yet.
pub fn is_template(path: &str) -> bool {
    let is_named = |folder: &str| folder.trim_start_matches('_').eq_ignore_ascii_case("templates");
    parent(path).split('/').any(is_named)
}

/// The way from `folder` to `path`.
pub fn relative(folder: &str, path: &str) -> String {
    let from: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<&str> = path.split('/').collect();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// A file name for `title`, without extension, that every system accepts.
pub fn stem_for(title: &str) -> String {
    match shortened(&slug(title)) {
        "" => "note".into(),
        stem if is_device(stem) => format!("{stem}-note"),
        stem => stem.into(),
    }
}

/// Cut between words, if it has several.
fn shortened(slug: &str) -> &str {
    let cut = slice(slug, 0..MAX_STEM_BYTES);
    cut.rsplit_once('-').filter(|_| cut.len() < slug.len()).map_or(cut, |(words, _)| words)
}

/// Whether every system can hold a file at `path`, and a link can name it.
pub fn is_portable(path: &str) -> bool {
    path.split('/').all(|name| {
        name.len() <= MAX_NAME_BYTES
            && !name.contains(|c: char| c.is_control() || "<>:\"\\|?*#^[]".contains(c))
            && !name.ends_with([' ', '.'])
            && !name.starts_with(' ')
            && !is_device(name.split('.').next().unwrap_or(name))
    })
}

/// Windows reserves these file names for devices.
fn is_device(stem: &str) -> bool {
    let stem = stem.to_ascii_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    matches!(stem.as_str(), "con" | "prn" | "aux" | "nul")
        || port.is_some_and(|port| port.parse::<u8>().is_ok_and(|number| number < 10))
}

fn has_extension(path: &str, extension: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, found)| found.eq_ignore_ascii_case(extension))
}

/// Whether `path` is `folder` or lies below it. The empty folder is the root.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Follows `relative` from `folder`, or gives `None` if that climbs out of the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

/// The tidy form of a path that stays inside the root on every system, or `None`.
pub fn inside(path: &str) -> Option<String> {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let unixy = path.replace('\\', "/");
    if has_drive || unixy.starts_with('/') { None } else { join("", &unixy) }
}

/// A file name for `title`, without extension, that every system accepts once `-suffix` is added.
pub fn portable_stem(title: &str, suffix: &str) -> String {
    match shortened(&slug(title)) {
        "" => suffix.to_owned(),
        stem => format!("{stem}-{suffix}"),
    }
}

/// Whether `text` holds glob syntax.
pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '[', '{'])
}

/// The name beside `path` for a second version of it. `id` tells versions apart.
pub fn conflict_copy(path: &str, id: &str) -> String {
    let extension = file_name(path).rfind('.').filter(|&dot| dot > 0);
    let (base, extension) =
        path.split_at(extension.map_or(path.len(), |dot| path.len() - file_name(path).len() + dot));
    format!("{base}{CONFLICT_MARK}{}{extension}", slice(id, 0..CONFLICT_ID))
}

/// The file of which `path` is a [`conflict_copy`].
pub fn conflict_original(path: &str) -> Option<String> {
    let (base, rest) = path.rsplit_once(CONFLICT_MARK)?;
    let (id, extension) = rest.split_at_checked(CONFLICT_ID)?;
    let fits = id.chars().all(|c| c.is_ascii_hexdigit()) && !extension.contains('/');
    fits.then(|| format!("{base}{extension}"))
}

/// The words of a text that look like a file's name or path, each once, without a line number.
pub fn mentioned(text: &str) -> Vec<&str> {
    let is_in_path = |c: char| c.is_alphanumeric() || "/._-".contains(c);
    let is_file = |word: &&str| {
        file_name(word).rsplit_once('.').is_some_and(|(stem, ending)| {
            let is_ending = (1..=10).contains(&ending.len())
                && ending.starts_with(|c: char| c.is_ascii_lowercase())
                && ending.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
            // "e.g" and "i.e" are no files.
            is_ending && (stem.len() != 1 || ending.len() > 1 || ending == "c" || ending == "h")
        })
    };
    let words = text.split(|c| !is_in_path(c));
    let mut seen = std::collections::HashSet::new();
    let bare = words.map(|word| word.trim_end_matches('.').trim_start_matches("./"));
    bare.filter(is_file).filter(|word| seen.insert(*word)).collect()
}
