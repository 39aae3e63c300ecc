//! Gives a long reply in parts, since hosts cut one of about 40,000 bytes or show only its start.

use rutter_ops::Error;
use serde_json::Value;

pub const FIELD: &str = "part";
const PART_BYTES: usize = 30_000;

/// Counted from 1.
pub fn wanted(given: Option<Value>) -> usize {
    let number = given.and_then(|it| it.as_u64().or_else(|| it.as_str()?.trim().parse().ok()));
    number.map_or(1, |number| number.max(1) as usize)
}

pub fn cut(text: &str, number: usize) -> Result<String, Error> {
    let (mut parts, mut rest) = (Vec::new(), text);
    while rest.len() > PART_BYTES {
        let most = rest.floor_char_boundary(PART_BYTES);
        let line_end =
            rest.get(..most).and_then(|start| start.rfind('\n')).filter(|at| *at > most / 2);
        let (part, more) = rest.split_at(line_end.map_or(most, |at| at + 1));
        parts.push(part);
        rest = more;
    }
    parts.push(rest);
    let (all, next) = (parts.len(), number + 1);
    let part =
        parts.get(number - 1).ok_or_else(|| Error::usage(format!("the last part is {all}")))?;
    Ok(match number < all {
        true => format!(
            "{part}\nnote: this is part {number} of {all}; call again with \"{FIELD}\": {next} for more\n"
        ),
        false => (*part).into(),
    })
}
