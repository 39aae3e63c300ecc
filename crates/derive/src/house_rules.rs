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
            (Without(Feature::Hooks), "First run `rutter brief` to see where the work stands."),
            (
                Always,
                "Search before you open files: `rutter search \"a question\"` prints the lines that answer it. `rutter show REF` prints a file or a part, such as `a.md#lines=3-9`.",
            ),
            (
                Always,
                "Before you stop, propose anything worth keeping with `rutter remember \"…\" --source REF`. The user accepts or rejects it.",
            ),
            (
                Always,
                "If a rule here hinders your work, report it with `rutter remember --kind observation \"…\"`.",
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
                "Keep each {{ w.note }} to one subject, and state its point in the title.",
            ),
            (
                At(Granularity, "coarse"),
                "Write one {{ w.note }} for each event or day. Title it with the date and a few words.",
            ),
            (
                At(Organization, "flat"),
                "Keep {{ w.notes }} directly in `{{ f.notes }}/`, without subfolders.",
            ),
            (
                At(Organization, "hierarchical"),
                "Keep {{ w.notes }} in `{{ f.notes }}/`, each in the folder of its {{ w.map }}.",
            ),
            (
                With(Feature::Maps),
                "List each {{ w.note }} on {{ w.map | a }} (a topic's index page): `rutter note new \"Title\" --description \"…\" --topic NAME`. `{{ hub.path }}` leads to all {{ w.map | plural }}.",
            ),
            (
                At(Schema, "minimal"),
                "Give each {{ w.note }} a one-line `description` that says more than the title.",
            ),
            (
                At(Schema, "moderate"),
                "Each {{ w.note }} needs a one-line `description` that says more than the title.",
            ),
            (
                At(Schema, "dense"),
                "Each {{ w.note }} needs `topics`, and a one-line `description` that says more than the title. Set `{{ choice.name }}` to one of: {{ choice.options | join(', ') }}.",
            ),
            (
                At(Linking, "explicit"),
                "Link to related {{ w.notes }}, and give the reason beside each link.",
            ),
            (At(Linking, "implicit"), "Links are optional; search finds related {{ w.notes }}."),
            (
                At(Linking, "both"),
                "Search for closely related {{ w.notes }} and link to them, with the reason beside each link.",
            ),
            (Always, "{{ preset_rule }}"),
            (
                At(Processing, "moderate"),
                "Turn a long source into {{ w.notes }} with `rutter learn notes FILE`.",
            ),
            (
                At(Processing, "heavy"),
                "Never copy from a source. Use `rutter learn notes FILE`, which cites the source for every claim.",
            ),
        ],
    ),
    (
        "Maintenance",
        &[
            (
                Always,
                "To replace {{ w.note | a }}, write a new one and run `rutter note supersede OLD NEW`. Rename only with `rutter note mv`.",
            ),
            (Always, "`{{ f.private }}/` is kept out of git. Never copy text out of it."),
            (
                At(Maintenance, "tight"),
                "Run `rutter check` after editing. `rutter next` says what needs doing.",
            ),
            (At(Maintenance, "lax"), "Change old {{ w.notes }} only if the user asks."),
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
