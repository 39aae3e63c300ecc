//! From what a user calls some code to its definitions.

use rayon::prelude::*;
use rutter_code::{Id, Kind as SymbolKind, Language};
use rutter_context::{Cause, Context, Error};
use rutter_core::reference::{Part, Reference};
use rutter_core::{path, resolve};
use rutter_evidence::is_called;

use super::Codebase;

const SUGGESTED_NAMES: usize = 5;

fn unnumbered(name: &str) -> &str {
    let numbered = name.rsplit_once('~').filter(|(_, number)| number.parse::<u32>().is_ok());
    numbered.map_or(name, |(name, _)| name)
}

impl Codebase {
    /// The definitions that a name, `Type.method`, `package.Name`, `path#symbol=name` or `path:line`
    /// can mean.
    pub(super) fn find(&self, cx: &Context<'_>, given: &str) -> Result<Vec<Id>, Error> {
        let index = &self.index;
        // The name of a test or a route may look like anything.
        let described = Some(given).filter(|given| given.contains(' ')).map(|it| index.named(it));
        if let Some(found) = described.filter(|found| !found.is_empty()) {
            return Ok(found);
        }
        let parsed = Reference::parse(given.trim()).map_err(Error::usage)?;
        let parsed = parsed
            .loosened()
            .filter(|loose| self.path(cx, &loose.path).is_some())
            .unwrap_or(parsed);
        let file = || self.existing_path(cx, &parsed.path);
        let (folder, name) = match &parsed.part {
            Part::Symbol(name) | Part::Section(name) => (file()?, name.as_str()),
            Part::Lines(span) => return self.at_line(&file()?, span.start, given),
            _ => (String::new(), parsed.path.as_str()),
        };
        let dotted =
            name.trim_end_matches("()").replace("::", ".").replace("(*", "").replace(").", ".");
        let endings = dotted.match_indices('.').filter_map(|(at, _)| dotted.get(at + 1..));
        let plain_names = [name, &dotted].into_iter().chain(endings).map(unnumbered);
        let mut among: Vec<Id> = plain_names.flat_map(|plain| index.named(plain)).collect();
        among.retain(|id| path::is_within(index.path(id.file), &folder));
        among.sort_unstable();
        among.dedup();

        let slashless = dotted.replace('/', ".");
        let in_module = |id: Id| {
            let path = index.path(id.file);
            let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
            let modules = [stem, path::parent(path), index.package(id.file).unwrap_or_default()];
            modules.iter().any(|module| {
                let whole = format!("{}.{}", module.replace('/', "."), unnumbered(index.name(id)));
                is_called(&whole, slashless.trim_start_matches("crate."))
            })
        };
        let is_exact = matches!(parsed.part, Part::Symbol(_));
        let readings: [&dyn Fn(Id) -> bool; 2] =
            [&|id| is_exact && [name, &dotted].contains(&index.name(id)), &|id| {
                is_called(index.name(id), &dotted)
                    || is_called(unnumbered(index.name(id)), &dotted)
                    || in_module(id)
            }];
        let mut fitting = readings
            .iter()
            .map(|fits| Vec::from_iter(among.iter().copied().filter(|&id| fits(id))));
        let found = fitting.find(|found| !found.is_empty());
        let mut found = found.ok_or_else(|| self.absent(&dotted, &folder))?;
        if found.iter().any(|&id| index.get(id).kind != SymbolKind::Field) {
            found.retain(|&id| index.get(id).kind != SymbolKind::Field);
        }
        Ok(found)
    }

    /// What is named on the line, or else the innermost definition around it.
    fn at_line(&self, path: &str, line: u32, given: &str) -> Result<Vec<Id>, Error> {
        let mut around = self.in_files(path);
        around.retain(|&id| (self.index.get(id).start..=self.index.get(id).end).contains(&line));
        let is_here = |id: &Id| {
            self.index.get(*id).name_line == line && self.index.get(*id).kind != SymbolKind::File
        };
        let named: Vec<Id> = around.iter().copied().filter(is_here).collect();
        let innermost =
            || around.iter().copied().max_by_key(|&id| self.index.get(id).start).map(|id| vec![id]);
        let found = if named.is_empty() { innermost() } else { Some(named) };
        found.ok_or_else(|| self.absent(given, path))
    }

    /// All the definitions of a file or folder, or those of a name with their members.
    pub(super) fn find_with_members(
        &self,
        cx: &Context<'_>,
        given: &str,
    ) -> Result<Vec<Id>, Error> {
        let whole =
            self.path(cx, given).map(|path| self.in_files(&path)).filter(|found| !found.is_empty());
        if let Some(whole) = whole {
            return Ok(whole);
        }
        let (named, mut graph) = (self.find(cx, given)?, self.graph());
        let types = named.iter().filter(|&&id| !self.index.get(id).kind.is_function());
        let members: Vec<Id> = types.flat_map(|&id| graph.members(id)).collect();
        Ok([named, members].concat())
    }

    fn absent(&self, name: &str, folder: &str) -> Error {
        let written = name.rsplit('.').next().unwrap_or(name);
        let wanted = written.to_lowercase();
        let likeness = |id: Id| {
            let likeness =
                resolve::likeness(&wanted, &self.index.get(id).plain_name.to_lowercase());
            (likeness >= resolve::NEAR_ENOUGH).then_some((likeness, id))
        };
        let mut near: Vec<(f64, Id)> =
            self.in_files(folder).into_par_iter().filter_map(likeness).collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<String> =
            near.iter().take(SUGGESTED_NAMES).map(|&(_, id)| self.reference(id)).collect();
        let elsewhere = || {
            let found = self.occurrences(&[written], false, |path| Language::of(path).is_none());
            found.first().map(|one| {
                format!("the name is in {}:{}, which rutter does not parse", one.path, one.line)
            })
        };
        let near = (!near.is_empty()).then(|| format!("did you mean: {}", near.join(", ")));
        let hints = near.into_iter().chain(self.gaps(&[written]).or_else(elsewhere));
        let hint = hints.reduce(|first, second| format!("{first}; {second}"));
        Cause::NotFound
            .error(format!("{} defines no `{name}`", self.root.display()))
            .hint(hint.unwrap_or("`rutter code explore QUESTION` finds code by its words".into()))
    }
}
