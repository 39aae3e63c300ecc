//! What a user may say about their work, and which way each thing pushes the design.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Dimension::{self, *};
use crate::Preset;

macro_rules! signals {
    ($($name:ident $meaning:literal, $preset:expr, [$($dimension:ident $value:literal),*];)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Signal {
            $(#[doc = $meaning] $name),*
        }

        impl Signal {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$name => $meaning),* }
            }

            pub(crate) fn pushes(self) -> &'static [(Dimension, &'static str)] {
                match self { $(Self::$name => &[$(($dimension, $value)),*]),* }
            }

            /// The preset of which it is typical.
            pub(crate) fn preset(self) -> Option<Preset> {
                match self { $(Self::$name => $preset),* }
            }
        }
    };
}

signals! {
    WritesCode "You build software with agents", Some(Preset::Coding), [];
    RecordsDecisions "You want decisions and lessons kept", Some(Preset::Coding), [Granularity "moderate"];
    ReadsSources "You work from papers, books or reports", Some(Preset::Research), [Processing "heavy"];
    ExtractsClaims "You take single claims out of what you read", Some(Preset::Research), [Granularity "atomic"];
    KeepsAJournal "You write about your own days", Some(Preset::Personal), [Granularity "coarse", Processing "light"];
    Reflects "You think things through, a subject at a time", Some(Preset::Personal), [Granularity "moderate"];
    LogsEvents "You record meetings or incidents whole", Some(Preset::Team), [Granularity "coarse"];
    SharesWithATeam "Other people read and write it too", Some(Preset::Team), [Schema "moderate", Linking "explicit"];
    PrefersTags "You would rather tag and search than file", None, [Organization "flat"];
    PrefersFolders "You find things by browsing folders", None, [Organization "hierarchical"];
    RelatesIdeas "You like to say how ideas bear on each other", None, [Linking "explicit"];
    WantsSurprise "You want connections that you did not see", None, [Linking "both"];
    NeverLinks "You will not write links", None, [Linking "implicit"];
    LittleRitual "You want to jot a thing down and move on", None, [Processing "light", Schema "minimal"];
    SomeTidying "You will tidy a note that matters", None, [Processing "moderate"];
    WantsRigour "You want everything sourced and checked", Some(Preset::Research), [Processing "heavy", Schema "dense"];
    ManyProjects "You run five or more strands at once", None, [Schema "dense", Navigation "3-tier"];
    RevisitsNotes "You go back to old notes, and need them current", None, [Maintenance "tight"];
    RarelyRevisits "Old notes may rest as they are", None, [Maintenance "lax"];
    WantsControl "You want nothing to happen unasked", None, [Automation "manual"];
    WantsSuggestions "You want suggestions, and to take each step yourself", None, [Automation "convention"];
    Delegates "You want the agent to do the work, and to review the result", None, [Automation "full"];
}

impl Signal {
    pub fn name(self) -> String {
        crate::name_of(&self)
    }
}

// How clearly the user gave a signal.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// Said outright.
    #[default]
    High,
    /// Clearly implied.
    Medium,
    /// A guess from tone or from the name of a tool.
    Low,
}

impl Strength {
    /// In tenths, so that sums are exact.
    pub(crate) fn weight(self) -> u32 {
        match self {
            Self::High => 10,
            Self::Medium => 6,
            Self::Low => 3,
        }
    }
}

// A signal that the user gave.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Heard {
    pub signal: Signal,
    #[serde(default)]
    pub strength: Strength,
    /// The user's own words, which `rutter why` repeats.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
}
