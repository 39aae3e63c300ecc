//! From what a user calls some code to its definitions, and what unread code may hide of them.

use rutter_code::{Kind as SymbolKind, SourceFile};
use rutter_context::{Cause, Context, Error};
use rutter_core::reference::{Part, Reference};
use rutter_core::resolve;
use rutter_core::text::{LineSpan, Lines, count};
use rutter_evidence::is_called;

use super::Codebase;

const SUGGESTED_NAMES: usize = 5;
const NAMED_GAPS: usize = 5;
/// Skipped files up to this size are looked through for a name.
const SCANNED_BYTES: u64 = 32 << 20;

impl Codebase {
    /// The definitions that a name, `Type.method`, `path#symbol=name` or `path:line` can mean.
    pub(super) fn find(&self, cx: &Context<'_>, given: &str) -> Result<Vec<u32>, Error> {
        let parsed = Reference::parse(given.trim()).map_err(Error::usage)?;
        let parsed = parsed
            .loosened()
            .filter(|loose| self.path(cx, &loose.path).is_some())
            .unwrap_or(parsed);
        let file = || self.existing_path(cx, &parsed.path);
        let (among, name) = match &parsed.part {
            Part::Symbol(name) | Part::Section(name) => (self.in_files(&file()?), name.as_str()),
            Part::Lines(span) => {
                let holds = |id: &u32| {
                    (self.graph.get(*id).start..=self.graph.get(*id).end).contains(&span.start)
                };
                let innermost = self.in_files(&file()?).into_iter().rfind(holds);
                return innermost.map(|id| vec![id]).ok_or_else(|| self.absent(given, &[]));
            }
            _ => (self.in_files(""), parsed.path.as_str()),
        };
        let dotted = name.trim_end_matches("()").replace("::", ".");
        let whole = |id: u32| self.graph.get(id).name.as_str();
        let unnumbered = |id: u32| {
            whole(id)
                .rsplit_once('~')
                .filter(|(_, number)| number.parse::<u32>().is_ok())
                .map_or(whole(id), |(name, _)| name)
        };
        let in_module = |id: u32| {
            let path = self.graph.path_of(id);
            let module = path.rsplit_once('.').map_or(path, |(stem, _)| stem).replace('/', ".");
            format!("{module}.{}", unnumbered(id))
        };
        let is_exact = matches!(parsed.part, Part::Symbol(_));
        let readings: [&dyn Fn(u32) -> bool; 3] = [
            &|id| is_exact && [name, &dotted].contains(&whole(id)),
            &|id| is_called(whole(id), &dotted) || is_called(unnumbered(id), &dotted),
            &|id| is_called(&in_module(id), &dotted),
        ];
        let named = || among.iter().copied().filter(|&id| !whole(id).is_empty());
        let mut fitting =
            readings.iter().map(|fits| Vec::from_iter(named().filter(|&id| fits(id))));
        let found = fitting.find(|found| !found.is_empty());
        let mut found = found.ok_or_else(|| self.absent(&dotted, &among))?;
        if found.iter().any(|&id| self.graph.get(id).kind != SymbolKind::Field) {
            found.retain(|&id| self.graph.get(id).kind != SymbolKind::Field);
        }
        Ok(found)
    }

    /// All the definitions of a file or folder, or those of a name with their members.
    pub(super) fn find_with_members(
        &self,
        cx: &Context<'_>,
        given: &str,
    ) -> Result<Vec<u32>, Error> {
        let whole =
            self.path(cx, given).map(|path| self.in_files(&path)).filter(|found| !found.is_empty());
        let named = whole.map_or_else(|| self.find(cx, given), Ok)?;
        let is_inside = |id: u32, outer: u32| {
            let (one, outer) = (self.graph.get(id), self.graph.get(outer));
            one.file == outer.file
                && one.name.strip_prefix(&outer.name).is_some_and(|rest| rest.starts_with('.'))
        };
        let types: Vec<u32> =
            named.iter().copied().filter(|&id| !self.graph.get(id).kind.is_function()).collect();
        let members = self.graph.all().map(|(id, _)| id).filter(|id| {
            types.iter().any(|&outer| is_inside(*id, outer)) && named.binary_search(id).is_err()
        });
        Ok(named.iter().copied().chain(members).collect())
    }

    fn absent(&self, name: &str, among: &[u32]) -> Error {
        let wanted = name.rsplit('.').next().unwrap_or(name).to_lowercase();
        let likeness = |&id: &u32| {
            let known = self.graph.get(id).plain_name().to_lowercase();
            let likeness = resolve::likeness(&wanted, &known);
            (likeness >= resolve::NEAR_ENOUGH).then_some((likeness, id))
        };
        let mut near: Vec<(f64, u32)> = among.iter().filter_map(likeness).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<String> =
            near.iter().take(SUGGESTED_NAMES).map(|&(_, id)| self.reference(id)).collect();
        let hint = match self.gaps(&[&wanted]) {
            Some(gaps) => gaps,
            None if near.is_empty() => {
                "`rutter code explore QUESTION` finds code by its words".into()
            }
            None => format!("did you mean: {}", near.join(", ")),
        };
        Cause::NotFound.error(format!("{} defines no `{name}`", self.root.display())).hint(hint)
    }

    /// Why an answer about `ids` may be incomplete.
    pub(super) fn doubt(&self, ids: &[u32]) -> Option<String> {
        let names = ids.iter().map(|&id| self.graph.get(id).plain_name().to_lowercase());
        let names: Vec<String> = names.filter(|name| !name.is_empty()).collect();
        self.gaps(&names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Names the code that could not be read and that holds one of `names`, in lower case.
    pub(super) fn gaps(&self, names: &[&str]) -> Option<String> {
        let mentions = |text: &str| {
            let text = text.to_lowercase();
            text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| names.contains(&word))
        };
        let gap = |(file, number): (&SourceFile, u32)| match &file.skipped {
            Some(reason) => {
                let metadata = self.root.join(&file.path).metadata();
                let is_small = metadata.is_ok_and(|file| file.len() <= SCANNED_BYTES);
                let text = is_small.then(|| self.text(number)).flatten();
                text.is_none_or(|text| mentions(&text)).then(|| format!("{} ({reason})", file.path))
            }
            None => {
                let text = (!file.broken.is_empty()).then(|| self.text(number))??;
                let lines = Lines::new(&text);
                let (start, _) = file
                    .broken
                    .iter()
                    .find(|&&(start, end)| mentions(lines.text(LineSpan::new(start, end))))?;
                Some(format!("{}:{start} (it cannot be parsed there)", file.path))
            }
        };
        let mut gaps: Vec<String> = self.graph.files.iter().zip(0..).filter_map(gap).collect();
        let more = gaps.split_off(gaps.len().min(NAMED_GAPS)).len();
        gaps.extend((more > 0).then(|| count(more, "more file")));
        (!gaps.is_empty())
            .then(|| format!("the name is also in code that was not indexed: {}", gaps.join(", ")))
    }
}
