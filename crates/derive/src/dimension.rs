//! The eight ways in which vaults differ, and what each position means for the vault.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Error;

// One way in which vaults differ.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Dimension {
    Granularity,
    Organization,
    Linking,
    Processing,
    Navigation,
    Maintenance,
    Schema,
    Automation,
}

impl Dimension {
    pub const ALL: [Self; 8] = [
        Self::Granularity,
        Self::Organization,
        Self::Linking,
        Self::Processing,
        Self::Navigation,
        Self::Maintenance,
        Self::Schema,
        Self::Automation,
    ];

    pub fn name(self) -> String {
        crate::name_of(&self)
    }

    pub fn named(name: &str) -> Option<Self> {
        crate::named(&name.replace("organisation", "organization"))
    }

    /// Each value with its effect.
    pub fn positions(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Granularity => &[
                ("atomic", "one claim to a note, stated in its title"),
                ("moderate", "one subject to a note"),
                ("coarse", "one note for a whole event, day or document"),
            ],
            Self::Organization => &[
                ("flat", "all notes in one folder, grouped by maps"),
                ("hierarchical", "a folder for each map"),
            ],
            Self::Linking => &[
                ("explicit", "links are written, each with its reason"),
                ("implicit", "search by meaning finds what is related"),
                ("both", "search finds candidates, and the real links are written"),
            ],
            Self::Processing => &[
                ("light", "a source becomes notes in one pass"),
                ("moderate", "new notes are also linked, and older ones updated"),
                ("heavy", "more neighbours are weighed, and every description is tested"),
            ],
            Self::Navigation => &[
                ("2-tier", "the hub lists the maps"),
                ("3-tier", "the hub lists areas, and each area its maps"),
            ],
            Self::Maintenance => &[
                ("tight", "upkeep is called for early"),
                ("lax", "things may pile up before upkeep is called for"),
            ],
            Self::Schema => &[
                ("minimal", "no field is required"),
                ("moderate", "a typed note needs a description"),
                ("dense", "a typed note needs a description and a map, and has fixed choices"),
            ],
            Self::Automation => &[
                ("manual", "nothing is mined or recalled unasked"),
                ("convention", "sessions are mined; queued work goes one step at a time"),
                ("full", "sessions are mined; queued work runs to its proposal"),
            ],
        }
    }

    /// The value that `given` spells.
    pub fn value(self, given: &str) -> Result<&'static str, Error> {
        let folded = given.trim().to_lowercase().replace("explicit+implicit", "both");
        let values = || self.positions().iter().map(|(value, _)| *value);
        let wrong = || Error::not_among(format!("{} cannot be `{given}`", self.name()), values());
        values().find(|value| *value == folded).ok_or_else(wrong)
    }

    pub fn effect(self, value: &str) -> &'static str {
        self.positions().iter().find(|(known, _)| *known == value).map_or("", |(_, effect)| effect)
    }

    /// The note of the library that argues the matter.
    pub fn reading(self) -> &'static str {
        match self {
            Self::Granularity => "one-claim-per-note",
            Self::Organization => "folders-force-one-place",
            Self::Linking => "links-need-reasons",
            Self::Processing => "process-in-proportion-to-reuse",
            Self::Navigation => "add-a-tier-only-when-a-map-overflows",
            Self::Maintenance => "upkeep-follows-conditions-not-calendars",
            Self::Schema => "schemas-should-ask-only-for-what-is-used",
            Self::Automation => "automate-detection-not-judgment",
        }
    }

    /// Whether a domain may differ from its vault in this. The rest are settings of the whole.
    pub(crate) fn may_vary(self) -> bool {
        matches!(self, Self::Granularity | Self::Linking | Self::Schema)
    }
}
