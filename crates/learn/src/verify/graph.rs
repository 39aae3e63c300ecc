//! Checks a result's entities, aliases and edges: an edge joins known entities, a name belongs to
//! one entity, and two that may be the same say so.

use std::collections::HashSet;

use rutter_core::finding::Code;
use rutter_core::text::{fold, one_line, slug};
use rutter_work::occurs;

use super::Judge;
use crate::result::{ENTITY_KINDS, Lesson, RELATIONS};

impl Judge<'_> {
    pub(super) fn entity_named(&mut self, at: &str, id: &str) {
        if !self.graph.entities.contains_key(id)
            && !self.lesson.entities.iter().any(|entity| entity.id == id)
        {
            let mut message =
                format!("`{id}` is neither a known entity's id nor one under `entities`");
            let meant = self.graph.called(id).next();
            message.extend(meant.map(|entity| format!("; did you mean `{}`?", entity.id)));
            self.faults.add(Code::ENTITY_UNKNOWN, at, message);
        }
    }

    /// Every other entity, known or in this result, that answers to `name`.
    fn rivals(&self, id: &str, name: &str) -> Vec<String> {
        let is_same = |other: &String| fold(&one_line(other)) == fold(&one_line(name));
        let Lesson { entities, aliases, .. } = self.lesson;
        let defined = entities
            .iter()
            .filter(|other| is_same(&other.label) || other.aliases.iter().any(is_same))
            .map(|other| &other.id);
        let aliased = aliases.iter().filter(|other| is_same(&other.alias)).map(|one| &one.entity);
        let all: HashSet<&String> =
            self.graph.called(name).map(|other| &other.id).chain(defined).chain(aliased).collect();
        all.into_iter().filter(|other| *other != id).cloned().collect()
    }

    fn alias(&mut self, at: &str, id: &str, alias: &str) {
        self.text(at, "alias", alias);
        for other in self.rivals(id, alias) {
            let message = format!(
                "`{alias}` is a name of `{other}`, and an alias has one owner; if they may be \
                     one thing, say `possibly_same_as`"
            );
            self.faults.add(Code::ALIAS_SHARED, at, message);
        }
    }

    pub(super) fn entities(&mut self) {
        let lesson = self.lesson;
        for (index, entity) in lesson.entities.iter().enumerate() {
            let (at, id) = (format!("entities[{index}]"), &entity.id);
            let known = self.graph.entities.get(id).map(|known| {
                (known.label.clone(), known.names().any(|name| fold(name) == fold(&entity.label)))
            });
            match known {
                None if id.is_empty() || slug(id) != *id => {
                    let message =
                        format!("the id `{id}` must be lower-case words joined by hyphens");
                    self.faults.add(Code::FIELD_INVALID, &at, message)
                }
                Some((label, false)) => {
                    let message = format!(
                        "`{id}` is the id of \"{label}\": use that label if it is the same thing, \
                         else another id"
                    );
                    self.faults.add(Code::IDENTITY_DOUBTFUL, &at, message)
                }
                _ if lesson.entities[..index].iter().any(|earlier| earlier.id == *id) => {
                    self.faults.add(Code::FIELD_INVALID, &at, format!("`{id}` is defined twice"))
                }
                _ => {}
            }
            self.text(&at, "label", &entity.label);
            self.choice(&at, "kind", entity.kind.as_deref(), &ENTITY_KINDS);
            self.spans(&at, &entity.spans);
            entity.possibly_same_as.iter().for_each(|other| self.entity_named(&at, other));
            let doubts = |from: &String, to: &String| {
                let mut given = lesson.entities.iter().filter(|one| one.id == *from);
                given.any(|one| one.possibly_same_as.contains(to))
                    || self
                        .graph
                        .entities
                        .get(from)
                        .is_some_and(|one| one.possibly_same_as.contains(to))
            };
            let mut namesakes = self.rivals(id, &entity.label);
            namesakes.retain(|other| !doubts(id, other) && !doubts(other, id));
            for other in namesakes {
                let message = format!(
                    "`{other}` has the name \"{}\": use that id if it is the same thing, else \
                         list it under `possibly_same_as` or choose a label that tells them apart",
                    entity.label
                );
                self.faults.add(Code::IDENTITY_DOUBTFUL, &at, message);
            }
            entity.aliases.iter().for_each(|alias| self.alias(&at, id, alias));
            if let Some(named) = &entity.page {
                let file = self.inputs.place_named(self.view, lesson, named);
                if self.view.note(&file).is_none() && lesson.page(named).is_none() {
                    let message = format!("`{named}` is neither a note nor a page of this result");
                    self.faults.add(Code::PAGE_UNKNOWN, &at, message);
                } else if self.view.vault.is_private(&file) && !self.inputs.order.private {
                    let message = "the entity syncs, and its page is private; leave `page` out";
                    self.faults.add(Code::PRIVATE_LEAK, &at, message);
                }
            }
        }
        for (index, alias) in lesson.aliases.iter().enumerate() {
            let at = format!("aliases[{index}]");
            self.entity_named(&at, &alias.entity);
            self.alias(&at, &alias.entity, &alias.alias);
            let evidence = self.spans(&at, &alias.spans);
            if !evidence.is_empty() && !occurs(&alias.alias, &evidence) {
                let message =
                    format!("`{}` does not occur in {}", alias.alias, alias.spans.join(", "));
                self.faults.add(Code::QUOTATION_FALSE, &at, message);
            }
        }
    }

    pub(super) fn edges(&mut self) {
        for (index, edge) in self.lesson.edges.iter().enumerate() {
            let at = format!("edges[{index}]");
            [&edge.from, &edge.to].into_iter().for_each(|id| self.entity_named(&at, id));
            self.choice(&at, "relation", Some(&edge.relation), &RELATIONS);
            self.spans(&at, &edge.spans);
        }
    }
}
