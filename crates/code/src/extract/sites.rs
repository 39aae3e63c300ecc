//! The places where a file calls or otherwise uses a name.

use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::Extractor;
use super::definitions::Defined;
use crate::facts::{DEFAULT, Expr, Role, Site, UNKNOWN};
use crate::parse::{Match, Matches};

/// Of the ranges, those that lie in no other, sorted.
fn outermost(mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
    ranges.sort_unstable_by_key(|range| (range.start, std::cmp::Reverse(range.end)));
    ranges.dedup_by(|inner, outer| inner.end <= outer.end);
    ranges
}

fn is_within(ranges: &[Range<usize>], byte: usize) -> bool {
    let before = ranges.partition_point(|range| range.start <= byte);
    before > 0 && byte < ranges[before - 1].end
}

/// Where the names end that are no use, or are a site already.
type Taken = HashSet<usize>;

impl<'a> Extractor<'a> {
    pub(super) fn sites(&mut self, matches: &'a Matches, defined: &Defined<'a>) {
        let mut taken = Taken::default();
        let mut first_names = HashMap::default();
        for (symbol, found) in defined {
            // `{ name }` defines a field and uses a variable.
            let name =
                found.bytes("name").filter(|name| found.bytes("value").as_ref() != Some(name));
            first_names.entry(symbol).or_insert(name.map(|name| name.end));
        }
        taken.extend(first_names.into_values().flatten());
        let all = |role| outermost(matches.iter().filter_map(|found| found.bytes(role)).collect());
        let imported = matches
            .iter()
            .filter(|found| // Making something the default export is a use of it.
            found.piece("import").is_some() && self.setting(*found, "as") != Some(DEFAULT) || found.piece("group").is_some());
        let imports =
            outermost(imported.flat_map(|it| it.pieces).map(|it| it.bytes.clone()).collect());
        let paths = all("path");

        let mut invoked = HashSet::default();
        for found in matches.iter().filter(|found| found.piece("call").is_some()) {
            self.call(found, &mut taken, &mut invoked);
        }
        let objects: HashSet<usize> =
            matches.iter().filter_map(|found| Some(found.bytes("object")?.end)).collect();
        let role = |end: usize| match objects.contains(&end) {
            true if invoked.contains(&end) => Role::Invoked,
            true => Role::Object,
            false => Role::Use,
        };
        for found in matches.iter() {
            if let Some(key) = found.bytes("key").filter(|key| taken.insert(key.end)) {
                // `{ name }` is a key and a use of `name`.
                if self.setting(found, "shorthand").is_some() {
                    taken.remove(&key.end);
                }
                self.key(found, key);
            } else if let Some(whole) = found.bytes("access") {
                let named = self.name_within(found.bytes("member").unwrap_or(whole.clone()));
                if !is_within(&imports, whole.start) && taken.insert(named.end) {
                    let callee = self.expression(whole);
                    self.site(callee, named.end, role(named.end), None);
                }
            } else if let Some(name) = found.bytes("binding") {
                // Taking a value apart uses its field.
                if let Some(member) = found.bytes("member").filter(|it| taken.insert(it.end)) {
                    let callee = self.value_of(found);
                    if !self.is_imported(callee) {
                        self.site(callee, member.end, Role::Use, None);
                    }
                }
                let is_symbol = self.binding_at(self.slice(name.clone()), name.end).is_none()
                    && found.piece("value").is_some()
                    && self.scope_at(name.start).symbol == 0;
                // Assigning to a variable of the file again is a use of it.
                taken.extend((!is_symbol).then_some(name.end));
            }
        }
        for path in paths.iter().filter(|path| !is_within(&imports, path.start)) {
            let mut step = self.expression(path.clone());
            if taken.insert(path.end) {
                self.site(step, path.end, Role::Use, None);
            }
            while let Expr::Member { object, is_path: true, .. } = self.facts.exprs[step as usize] {
                step = object;
                self.site(step, path.start + 1, Role::Object, None);
            }
        }
        for bytes in &matches.uses {
            let is_local =
                |this: &Self| this.binding_at(this.slice(bytes.clone()), bytes.start).is_some();
            // In code that is only tokens, such as a macro's, a member looks like any name.
            let before = self.slice(0..bytes.start);
            let is_member = before.ends_with('.') && !before.ends_with("..");
            if is_member
                || is_within(&paths, bytes.start)
                || is_within(&imports, bytes.start)
                || !taken.insert(bytes.end)
            {
                continue;
            }
            let callee = self.expression(bytes.clone());
            if !is_local(self) || self.is_imported(callee) {
                self.site(callee, bytes.end, role(bytes.end), None);
            }
        }
    }

    /// Whether it was taken out of a module, as by `const { a } = require(..)`.
    fn is_imported(&self, expr: u32) -> bool {
        let is_module = |object: u32| matches!(self.facts.exprs[object as usize], Expr::Module(_));
        matches!(self.facts.exprs[expr as usize], Expr::Member { object, .. } if is_module(object))
    }

    fn call(&mut self, found: Match<'a>, taken: &mut Taken, invoked: &mut HashSet<usize>) {
        let Some(named) = found.bytes("member").or(found.bytes("callee")) else { return };
        let whole = self.name_within(named);
        let form = self.forms.get(&whole).copied().filter(|form| form.piece("access").is_some());
        let named =
            form.and_then(|form| form.bytes("member")).map_or(whole, |it| self.name_within(it));
        // The name of a type is followed by its arguments.
        let type_name =
            self.setting(found, "type").and_then(|_| self.slice(named.clone()).find(['<', '[']));
        let end = type_name.map_or(named.end, |length| named.start + length);
        if !taken.insert(end) {
            return;
        }
        let (callee, arguments) =
            (self.callee(found), found.piece("arguments").map(|list| list.items));
        self.site(callee, end, Role::Call, arguments);
        let Expr::Member { object, name, .. } = self.facts.exprs[callee as usize] else { return };
        if self.language.lists("invokes", self.facts.name(name)) {
            invoked.extend(form.unwrap_or(found).bytes("object").map(|object| object.end));
        } else if self.language.lists("queues", self.facts.name(name)) {
            for job in self.language.words("job") {
                let job = self.member(object, job, false);
                self.site(job, end, Role::Call, None);
            }
        }
    }

    fn key(&mut self, found: Match<'a>, key: Range<usize>) {
        let of = match found.bytes("of") {
            Some(of) if self.forms.contains_key(&of) => self.expression(of),
            Some(of) if self.binding_at(self.slice(of.clone()), of.start).is_some() => {
                self.expression(of)
            }
            Some(of) => self.type_at(of),
            None if self.setting(found, "unknown").is_some() => UNKNOWN,
            None => return,
        };
        let name = self.intern(self.slice(key.clone()));
        let callee = self.push(Expr::Key { of, name });
        self.site(callee, key.end, Role::Use, None);
    }

    /// The name in a callee such as `parse::<u32>`.
    fn name_within(&self, callee: Range<usize>) -> Range<usize> {
        self.forms.get(&callee).and_then(|form| form.bytes("inner")).unwrap_or(callee)
    }

    /// `end` is where the name ends.
    pub(super) fn site(&mut self, mut callee: u32, end: usize, role: Role, arguments: Option<u8>) {
        while let Expr::Generic { head, .. } = self.facts.exprs[callee as usize] {
            callee = head;
        }
        let name_of = |symbol: u32| self.facts.symbols[symbol as usize].name;
        let makes = |name| self.language.lists("instantiate", self.facts.name(name));
        let named = match self.facts.exprs[callee as usize] {
            Expr::Member { object, name, .. } if makes(name) => object,
            _ => callee,
        };
        let name = match self.facts.exprs[named as usize] {
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Key { name, .. } => name,
            Expr::This(owner) | Expr::Super(owner) if role == Role::Call => name_of(owner),
            Expr::Symbol(symbol) => name_of(symbol),
            Expr::Module(_) if role == Role::Call => self.intern(DEFAULT),
            _ => return,
        };
        let byte = end.saturating_sub(1);
        let decorated =
            self.decorated[self.decorated.partition_point(|(it, _)| it.end <= byte)..].first();
        let decorated = decorated.filter(|(bytes, _)| bytes.contains(&byte));
        let from = decorated.map_or_else(|| self.scope_at(byte).symbol, |(_, symbol)| *symbol);
        let site = Site { name, callee, from, line: self.line_at(byte), arguments, role };
        self.sites.push((byte, site));
    }
}
