//! Three-way merges of a generated file: what was generated, what the user made of it, and what
//! would be generated now. Where both changed the same words, the user's stand.

use similar::{MergeResolution, TextMerge};
use toml_edit::{DocumentMut, Item, Table, TableLike};

/// The result of a three-way merge.
#[derive(Debug, PartialEq, Eq)]
pub struct Merged {
    pub text: String,
    /// Whether some change was left out, since the user had changed that too.
    pub kept_own: bool,
}

/// By lines, and by words within the lines on which the two differ.
pub fn text(base: &str, own: &str, new: &str) -> Merged {
    let mut kept_own = false;
    let text = by_lines([base, own, new], |clash| {
        let [base, own, new] = clash.map(a_word_to_a_line);
        let merged = by_lines([&base, &own, &new], |[_, own, _]| {
            kept_own = true;
            own.to_owned()
        });
        merged.lines().map(|word| if word.is_empty() { "\n" } else { word }).collect()
    });
    Merged { text, kept_own }
}

fn by_lines(texts: [&str; 3], mut settle: impl FnMut([&str; 3]) -> String) -> String {
    let [base, own, new] = texts.map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let merge = TextMerge::from_lines(texts[0], texts[1], texts[2]);
    let region = |region: &similar::MergeRegion| {
        let (own, new) = (own[region.ours_range()].concat(), new[region.theirs_range()].concat());
        match region.resolution() {
            MergeResolution::Theirs => new,
            MergeResolution::Conflict => settle([&base[region.base_range()].concat(), &own, &new]),
            _ => own,
        }
    };
    merge.regions().iter().map(region).collect()
}

/// A line break becomes an empty line.
fn a_word_to_a_line(text: &str) -> String {
    let characters: Vec<char> = text.chars().collect();
    let words = characters.chunk_by(|a, b| a.is_alphanumeric() && b.is_alphanumeric());
    words.flat_map(|word| word.iter().filter(|c| **c != '\n').chain(&['\n'])).collect()
}

/// By keys, since two merged versions of a TOML file could each add the same table. `None` if one
/// of the three is not TOML.
pub fn settings(base: &str, own: &str, new: &str) -> Option<Merged> {
    let [base, mut own, new] =
        [base.parse::<DocumentMut>().ok()?, own.parse().ok()?, new.parse().ok()?];
    let kept_own = tables(base.as_table(), own.as_table_mut(), new.as_table());
    Some(Merged { text: own.to_string(), kept_own })
}

fn tables(base: &dyn TableLike, own: &mut dyn TableLike, new: &dyn TableLike) -> bool {
    let (empty, mut kept_own) = (Table::new(), false);
    let keys = new.iter().chain(base.iter().filter(|(key, _)| !new.contains_key(key)));
    for (key, item) in keys {
        if item.is_table_like() {
            let mut blank = Table::new();
            blank.set_implicit(true);
            let inner = own.entry(key).or_insert(Item::Table(blank)).as_table_like_mut();
            let Some(inner) = inner else { continue };
            let [was, is] = [base, new]
                .map(|table| table.get(key).and_then(Item::as_table_like).unwrap_or(&empty));
            kept_own |= tables(was, inner, is);
            if inner.is_empty() {
                own.remove(key);
            }
            continue;
        }
        let value = |table: &dyn TableLike| bare(table.get(key)?);
        let (was, has, wanted) = (value(base), value(own), value(new));
        if was == wanted || has == wanted {
            continue;
        } else if has != was {
            kept_own = true;
            continue;
        }
        match (own.get_mut(key).and_then(Item::as_value_mut), new.get(key).and_then(Item::as_value))
        {
            (Some(slot), Some(wanted)) => {
                let comment = slot.decor().clone();
                *slot = wanted.clone();
                *slot.decor_mut() = comment;
            }
            (None, Some(wanted)) => drop(own.insert(key, Item::Value(wanted.clone()))),
            (_, None) => drop(own.remove(key)),
        }
    }
    kept_own
}

/// `settings` with `folder` for `role`, whatever it had.
pub fn with_role(settings: &str, role: &str, folder: &str) -> Option<String> {
    let mut document: DocumentMut = settings.parse().ok()?;
    let roles = document.entry("roles").or_insert(toml_edit::table()).as_table_like_mut()?;
    if roles.get(role).and_then(Item::as_str).unwrap_or(role) != folder {
        roles.insert(role, toml_edit::value(folder));
    }
    Some(document.to_string())
}

/// The value of a dotted `key`, without quotes or comments.
pub fn value_at(settings: &str, key: &str) -> Option<String> {
    let document: DocumentMut = settings.parse().ok()?;
    bare(key.split('.').try_fold(document.as_item(), |item, name| item.get(name))?)
}

fn bare(item: &Item) -> Option<String> {
    let value = item.as_value()?;
    Some(value.as_str().map_or_else(|| value.clone().decorated("", "").to_string(), Into::into))
}
