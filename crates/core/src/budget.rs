//! Keeps text within a number of characters, for the brief, recall, search and `code explore` alike.

use crate::text::{count, truncate};

const LINE_CHARS: usize = 600;
/// Kept back for the line that says what was left out.
const NOTICE_CHARS: usize = 200;

/// The characters that may still be used.
#[derive(Debug, Clone, Copy)]
pub struct Budget(pub usize);

impl Budget {
    /// Takes the length of `text` if it fits whole, and says whether it did.
    pub fn takes(&mut self, text: &str) -> bool {
        self.0.checked_sub(text.chars().count()).map(|left| self.0 = left).is_some()
    }

    /// The same for one of several passages. The line break after the last one is free.
    pub fn takes_passage(&mut self, text: &str) -> bool {
        let fits = self.takes(text);
        self.0 = self.0.saturating_sub(usize::from(fits));
        fits
    }
}

/// Lines of text under a heading.
#[derive(Debug, Clone)]
pub struct Section {
    pub title: String,
    pub lines: Vec<String>,
}

/// The sections as text, cut to the budget.
pub struct Fitted {
    pub text: String,
    /// By section: how many of its lines are in the text.
    pub shown: Vec<usize>,
}

/// Renders `sections`, most important first, in at most `budget` characters, cutting between
/// lines. Each first gets an equal share of half the room, so that a long one starves no other.
pub fn fit(sections: &[Section], budget: usize) -> Fitted {
    let heading = |section: &Section| format!("\n## {}\n", section.title);
    let line = |text: &String| format!("{}\n", truncate(text, LINE_CHARS));
    let cost = |section: &Section, index: usize| {
        let opening = if index == 0 { heading(section).chars().count() } else { 0 };
        Some(opening + line(section.lines.get(index)?).chars().count())
    };
    let in_use = sections.iter().filter(|section| !section.lines.is_empty()).count();
    let whole: usize =
        sections.iter().flat_map(|section| (0..).map_while(|index| cost(section, index))).sum();
    let mut room = if whole <= budget { budget } else { budget.saturating_sub(NOTICE_CHARS) };
    let mut taken = vec![0; sections.len()];
    for limit in [room / 2 / in_use.max(1), room] {
        for (section, taken) in sections.iter().zip(&mut taken) {
            let mut share = limit;
            while let Some(cost) = cost(section, *taken).filter(|&cost| cost <= share.min(room)) {
                (share, room, *taken) = (share - cost, room - cost, *taken + 1);
            }
        }
    }
    let (mut text, mut left_out) = (String::new(), Vec::new());
    for (section, &taken) in sections.iter().zip(&taken) {
        if taken > 0 {
            text += &heading(section);
            text.extend(section.lines[..taken].iter().map(line));
        }
        if taken < section.lines.len() {
            left_out.push(format!(
                "{} of {}",
                count(section.lines.len() - taken, "line"),
                section.title
            ));
        }
    }
    if !left_out.is_empty() {
        let notice = format!("\nLeft out for length: {}.", left_out.join(", "));
        text += &truncate(&notice, budget - text.chars().count());
    }
    Fitted { text, shown: taken }
}
