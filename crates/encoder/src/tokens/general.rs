//! Any `tokenizer.json`, by way of the `tokenizers` crate.

use tokenizers::{Result, Tokenizer};

use super::{Frames, Slot, Token};

/// A tokenizer of any kind, which is slower to load than a compiled one.
pub struct General(Tokenizer);

impl General {
    pub(super) fn parse(json: &[u8]) -> Result<(Self, Frames)> {
        let mut tokenizer = Tokenizer::from_bytes(json)?;
        tokenizer.with_padding(None).with_truncation(None)?;
        tokenizer.set_encode_special_tokens(true);
        let frames = Frames { single: frame(&tokenizer, false)?, pair: frame(&tokenizer, true)? };
        Ok((Self(tokenizer), frames))
    }

    pub fn split(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.0.encode_fast(text, false)?.get_ids().to_vec())
    }
}

/// Learns where the special tokens go by framing stand-ins, which works for every post-processor.
fn frame(tokenizer: &Tokenizer, pair: bool) -> Result<Vec<Slot>> {
    const STAND_INS: [u32; 2] = [u32::MAX, u32::MAX - 1];
    let text = |index: usize| {
        let token = tokenizers::Token::new(STAND_INS[index], String::new(), (0, 0));
        tokenizers::Encoding::from_tokens(vec![token], index as u32)
    };
    let framed = tokenizer.post_process(text(0), pair.then(|| text(1)), true)?;
    let slot = |(&id, &segment)| match STAND_INS.iter().position(|&stand_in| stand_in == id) {
        Some(index) => Slot::Text { index, segment },
        None => Slot::Special(Token { id, segment }),
    };
    Ok(framed.get_ids().iter().zip(framed.get_type_ids()).map(slot).collect())
}
