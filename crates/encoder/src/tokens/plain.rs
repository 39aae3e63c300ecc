//! Recognises a `tokenizer.json` that describes BERT's own tokenizer and nothing more.

use serde::Deserialize;
use serde_json::Value;

use super::vocabulary::Vocabulary;
use super::wordpiece::WordPiece;
use super::{Frames, Slot, Token};

#[derive(Deserialize)]
struct File {
    added_tokens: Vec<AddedToken>,
    normalizer: Normalizer,
    pre_tokenizer: Value,
    post_processor: Value,
    model: Model,
}

#[derive(Deserialize)]
struct AddedToken {
    special: bool,
}

#[derive(Deserialize)]
struct Normalizer {
    r#type: String,
    clean_text: bool,
    handle_chinese_chars: bool,
    strip_accents: Option<bool>,
    lowercase: bool,
}

#[derive(Deserialize)]
struct Model {
    r#type: Option<String>,
    unk_token: String,
    continuing_subword_prefix: String,
    max_input_chars_per_word: usize,
    vocab: Vocabulary,
}

/// Gives `None` for any other file, sound or not.
pub(super) fn parse(json: &[u8]) -> Option<(WordPiece, Frames)> {
    let file: File = serde_json::from_str(str::from_utf8(json).ok()?).ok()?;
    let File { added_tokens, normalizer, pre_tokenizer, post_processor, model } = file;
    let is_plain = added_tokens.iter().all(|token| token.special)
        && normalizer.r#type == "BertNormalizer"
        && normalizer.clean_text
        && normalizer.handle_chinese_chars
        && pre_tokenizer["type"] == "BertPreTokenizer"
        && model.r#type.is_none_or(|kind| kind == "WordPiece")
        && model.continuing_subword_prefix == "##";
    if !is_plain {
        return None;
    }
    let wordpiece = WordPiece {
        unknown: model.vocab.get(model.unk_token.as_bytes())?,
        vocabulary: model.vocab,
        longest_word: model.max_input_chars_per_word,
        strip_accents: normalizer.strip_accents.unwrap_or(normalizer.lowercase),
        lowercase: normalizer.lowercase,
    };
    Some((wordpiece, frames(&post_processor)?))
}

fn frames(processor: &Value) -> Option<Frames> {
    if processor["type"] != "TemplateProcessing" {
        return None;
    }
    let number = |value: &Value| u32::deserialize(value).ok();
    let slot = |piece: &Value| {
        if let Some(text) = piece.get("Sequence") {
            let index = usize::from(text["id"] == "B");
            return Some(Slot::Text { index, segment: number(&text["type_id"])? });
        }
        let special = piece.get("SpecialToken")?;
        let ids = processor["special_tokens"][special["id"].as_str()?]["ids"].as_array()?;
        let [id] = ids.as_slice() else { return None };
        Some(Slot::Special(Token { id: number(id)?, segment: number(&special["type_id"])? }))
    };
    let frame = |name: &str| processor[name].as_array()?.iter().map(slot).collect::<Option<_>>();
    Some(Frames { single: frame("single")?, pair: frame("pair")? })
}
