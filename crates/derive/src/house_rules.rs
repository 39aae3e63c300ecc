//! The blocks of `AGENTS.md`. Each line costs tokens in every session, so a block is one line, and
//! is there only if it applies. That also lets an upgrade merge beside the user's own.

use crate::Dimension::{self, *};
use crate::{Design, Feature};

pub(crate) enum When {
    Always,
    At(Dimension, &'static str),
    With(Feature),
    Without(Feature),
}

use When::*;

type Block = (When, &'static str);

pub(crate) const SECTIONS: [(&str, &[Block]); 3] = [
    (
        "Each session",
        &[
            (Without(Feature::Hooks), "Start with `rutter brief`; no hook gives it to you."),
            (
                Always,
                "Ask before reading around: `rutter search \"a question\"` gives the lines that answer, and `rutter show REF` more.",
            ),
            (
                Always,
                "Before you stop, propose what should last with `rutter remember \"…\" --source REF`. It waits for the user.",
            ),
            (
                Always,
                "When a rule here gets in the way, say so with `rutter remember --kind observation \"…\"`.",
            ),
        ],
    ),
    (
        "Writing",
        &[
            (
                At(Granularity, "atomic"),
                "Make one claim in each {{ w.note }}, and state it as the title.",
            ),
            (
                At(Granularity, "moderate"),
                "Keep each {{ w.note }} to one subject, with a title that gives its point.",
            ),
            (
                At(Granularity, "coarse"),
                "Keep an event or a day whole, in one {{ w.note }}. Title it with the date and a few words.",
            ),
            (
                At(Organization, "flat"),
                "Keep {{ w.notes }} directly in `{{ f.notes }}/`; {{ w.map | plural }} group them, not folders.",
            ),
            (
                At(Organization, "hierarchical"),
                "Keep {{ w.notes }} in `{{ f.notes }}/`, each in the folder of its {{ w.map }}.",
            ),
            (
                With(Feature::Maps),
                "Put each on {{ w.map | a }}: `rutter note new \"Title\" --description \"…\" --topic NAME`. `{{ hub.path }}` leads to them all.",
            ),
            (At(Schema, "minimal"), "Give it a one-line `description` that adds to the title."),
            (At(Schema, "moderate"), "It needs a one-line `description` that adds to the title."),
            (
                At(Schema, "dense"),
                "It needs `topics`, and a one-line `description` that adds to the title. Set `{{ choice.name }}` to one of: {{ choice.options | join(', ') }}.",
            ),
            (At(Linking, "explicit"), "Link to what it bears on, and say why beside each link."),
            (At(Linking, "implicit"), "Links are optional: a search finds what is related."),
            (
                At(Linking, "both"),
                "Search for its neighbours, and link those that truly bear on it, with the reason.",
            ),
            (Always, "{{ preset_rule }}"),
            (
                At(Processing, "moderate"),
                "Turn a long source into {{ w.notes }} with `rutter learn notes FILE`.",
            ),
            (
                At(Processing, "heavy"),
                "Never copy from a source. Take it through `rutter learn notes FILE`, which pins every claim.",
            ),
        ],
    ),
    (
        "Care",
        &[
            (
                Always,
                "To reverse {{ w.note | a }}, write a new one and `rutter note supersede` the old. Rename only with `rutter note mv`.",
            ),
            (Always, "`{{ f.private }}/` never enters git; copy nothing out of it."),
            (
                At(Maintenance, "tight"),
                "Run `rutter check` after editing, and `rutter next` for what needs doing.",
            ),
            (At(Maintenance, "lax"), "Leave old {{ w.notes }} as they are unless asked."),
            (
                At(Automation, "manual"),
                "Ask before you propose anything that the user did not ask for.",
            ),
        ],
    ),
];

impl When {
    pub fn holds(&self, design: &Design) -> bool {
        match *self {
            Always => true,
            At(dimension, value) => design.at(dimension) == value,
            With(feature) => design.has(feature),
            Without(feature) => !design.has(feature),
        }
    }

    pub fn dimension(&self) -> Option<Dimension> {
        if let At(dimension, _) = self { Some(*dimension) } else { None }
    }
}
