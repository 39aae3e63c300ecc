//! A result's entities, aliases and edges: known ends, one owner to a name, doubt kept as doubt.

use std::collections::HashSet;

use rutter_core::text::{fold, one_line, slug};
use rutter_work::occurs;

use super::Judge;
use crate::result::{ENTITY_KINDS, RELATIONS};

impl Judge<'_> {
    pub(super) fn entity_named(&mut self, at: &str, id: &str) {
        if !self.graph.entities.contains_key(id)
            && !self.lesson.entities.iter().any(|entity| entity.id == id)
        {
            let meant = self
                .graph
                .called(id)
                .next()
                .map(|entity| format!("; did you mean `{}`?", entity.id));
            self.fault(
                "entity-unknown",
                at,
                format!(
                    "`{id}` is neither a known entity's id nor one under `entities`{}",
                    meant.unwrap_or_default()
                ),
            );
        }
    }

    /// Every other entity, known or in this result, that answers to `name`.
    fn rivals(&self, id: &str, name: &str) -> Vec<String> {
        let is_same = |other: &String| fold(&one_line(other)) == fold(&one_line(name));
        let defined = self
            .lesson
            .entities
            .iter()
            .filter(|other| is_same(&other.label) || other.aliases.iter().any(is_same))
            .map(|other| &other.id);
        let aliased = self
            .lesson
            .aliases
            .iter()
            .filter(|other| is_same(&other.alias))
            .map(|other| &other.entity);
        let all: HashSet<&String> =
            self.graph.called(name).map(|other| &other.id).chain(defined).chain(aliased).collect();
        all.into_iter().filter(|other| *other != id).cloned().collect()
    }

    fn alias(&mut self, at: &str, id: &str, alias: &str) {
        self.text(at, "alias", alias);
        for other in self.rivals(id, alias) {
            self.fault(
                "alias-shared",
                at,
                format!(
                    "`{alias}` is a name of `{other}`, and an alias has one owner; if they may be \
                     one thing, say `possibly_same_as`"
                ),
            );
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
                None if id.is_empty() || slug(id) != *id => self.fault(
                    "field-invalid",
                    &at,
                    format!("the id `{id}` must be lower-case words joined by hyphens"),
                ),
                Some((label, false)) => self.fault(
                    "identity-doubtful",
                    &at,
                    format!(
                        "`{id}` is the id of \"{label}\": use that label if it is the same thing, \
                         else another id"
                    ),
                ),
                _ if lesson.entities[..index].iter().any(|earlier| earlier.id == *id) => {
                    self.fault("field-invalid", &at, format!("`{id}` is defined twice"))
                }
                _ => {}
            }
            self.text(&at, "label", &entity.label);
            self.choice(&at, "kind", entity.kind.as_deref(), &ENTITY_KINDS);
            self.spans(&at, &entity.spans);
            entity.possibly_same_as.iter().for_each(|other| self.entity_named(&at, other));
            let doubts = |from: &String, to: &String| {
                lesson
                    .entities
                    .iter()
                    .any(|one| one.id == *from && one.possibly_same_as.contains(to))
                    || self
                        .graph
                        .entities
                        .get(from)
                        .is_some_and(|one| one.possibly_same_as.contains(to))
            };
            let mut namesakes = self.rivals(id, &entity.label);
            namesakes.retain(|other| !doubts(id, other) && !doubts(other, id));
            for other in namesakes {
                self.fault(
                    "identity-doubtful",
                    &at,
                    format!(
                        "`{other}` has the name \"{}\": use that id if it is the same thing, else \
                         list it under `possibly_same_as` or choose a label that tells them apart",
                        entity.label
                    ),
                );
            }
            entity.aliases.iter().for_each(|alias| self.alias(&at, id, alias));
            if let Some(named) = &entity.page {
                let file = self.job.place_named(self.view, lesson, named);
                if self.view.note(&file).is_none()
                    && !lesson.all_pages().any(|(_, page, _)| page.path == *named)
                {
                    self.fault(
                        "page-unknown",
                        &at,
                        format!("`{named}` is neither a note nor a page of this result"),
                    );
                } else if self.view.vault.is_private(&file) && !self.job.order.private {
                    self.fault(
                        "private-leak",
                        &at,
                        "the entity syncs, and its page is private; leave `page` out",
                    );
                }
            }
        }
        for (index, alias) in lesson.aliases.iter().enumerate() {
            let at = format!("aliases[{index}]");
            self.entity_named(&at, &alias.entity);
            self.alias(&at, &alias.entity, &alias.alias);
            let evidence = self.spans(&at, &alias.spans);
            if !evidence.is_empty() && !occurs(&alias.alias, &evidence) {
                self.fault(
                    "quotation-false",
                    &at,
                    format!("`{}` does not occur in {}", alias.alias, alias.spans.join(", ")),
                );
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
