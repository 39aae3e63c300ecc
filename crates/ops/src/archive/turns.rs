//! Reads a digest back as turns.

use rutter_core::hash;
use rutter_core::reference::Part;

use super::{Archive, compose};

#[derive(Default)]
pub(crate) struct Turn {
    pub number: u32,
    /// To the minute, as its heading has it.
    pub time: Option<jiff::Timestamp>,
    pub user: String,
    /// The agent's last words.
    pub agent: String,
    pub errors: Vec<String>,
    pub text: String,
}

impl Turn {
    pub fn citation(&self, session: &str) -> String {
        format!("session:{session}#turn={}&pin={}", self.number, hash::pin(&self.text))
    }
}

impl Archive {
    /// A turn that runs over into the digest's next file ends with this one.
    pub fn turns(&self, id: &str) -> Vec<Turn> {
        let mut turns: Vec<Turn> = Vec::new();
        for piece in self.read(id, &Part::Whole).unwrap_or_default() {
            let (mut is_open, mut is_user) = (false, false);
            for line in piece.text.lines() {
                if let Some(number) = compose::turn_of(line) {
                    is_open = turns.last().is_none_or(|last| last.number != number);
                    let time = line
                        .split_once(", ")
                        .and_then(|(_, time)| time.replace(" UTC", "Z").parse().ok());
                    turns.extend(is_open.then(|| Turn { number, time, ..Turn::default() }));
                }
                let Some(turn) = turns.last_mut().filter(|_| is_open) else { continue };
                let starts_speech = turn.text.ends_with("\n\n");
                turn.text.extend([line, "\n"]);
                let mut said =
                    line.strip_prefix('>').map(|rest| rest.strip_prefix(' ').unwrap_or(rest));
                if let Some((speaker, words)) =
                    said.filter(|_| starts_speech).and_then(|said| said.split_once(":**"))
                {
                    (is_user, said) = (speaker == "**User", Some(words.trim_start()));
                    turn.agent.clear();
                }
                match (said, line.strip_prefix("- Error ")) {
                    (Some(said), _) => {
                        if is_user { &mut turn.user } else { &mut turn.agent }.extend([said, "\n"])
                    }
                    (_, Some(error)) => turn.errors.push(error.trim_matches(['`', ' ']).into()),
                    _ => {}
                }
            }
        }
        turns
    }
}
