//! Recognises a `tokenizer.json` that describes a familiar tokenizer and nothing more.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::compiled::{self, Method};
use super::unigram::{Unigram, WORD_START};
use super::vocabulary::Pieces;
use super::wordpiece::WordPiece;
use super::{Frames, Slot, Token};

/// How much less likely than the rarest piece SentencePiece takes an unknown character to be.
const UNKNOWN_PENALTY: f64 = 10.0;

#[derive(Deserialize)]
struct File<Normalizer, Model> {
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
struct BertNormalizer {
    r#type: String,
    clean_text: bool,
    handle_chinese_chars: bool,
    strip_accents: Option<bool>,
    lowercase: bool,
}

#[derive(Deserialize)]
struct WordPieceModel {
    r#type: Option<String>,
    unk_token: String,
    continuing_subword_prefix: String,
    max_input_chars_per_word: usize,
    vocab: BTreeMap<String, u32>,
}

#[derive(Deserialize)]
struct PrecompiledNormalizer {
    precompiled_charsmap: String,
}

#[derive(Deserialize)]
struct UnigramModel {
    unk_id: u32,
    #[serde(default)]
    byte_fallback: bool,
    vocab: Vec<(String, f64)>,
}

/// Gives `None` for any other file, sound or not.
pub(super) fn compile(json: &[u8]) -> Option<Vec<u8>> {
    wordpiece(json).or_else(|| unigram(json))
}

fn wordpiece(json: &[u8]) -> Option<Vec<u8>> {
    let file: File<BertNormalizer, WordPieceModel> = serde_json::from_slice(json).ok()?;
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
    let method = Method::WordPiece(WordPiece {
        unknown: *model.vocab.get(&model.unk_token)?,
        longest_word: model.max_input_chars_per_word,
        strip_accents: normalizer.strip_accents.unwrap_or(normalizer.lowercase),
        lowercase: normalizer.lowercase,
    });
    let mut pieces = Pieces::default();
    model.vocab.iter().try_for_each(|(piece, &id)| pieces.push(piece, id, 0.0))?;
    compiled::compile(&method, &frames(&post_processor)?, &[], &pieces)
}

fn unigram(json: &[u8]) -> Option<Vec<u8>> {
    let file: File<PrecompiledNormalizer, UnigramModel> = serde_json::from_slice(json).ok()?;
    let File { added_tokens, normalizer, pre_tokenizer, post_processor, model } = file;
    let [spaces, marks] = pre_tokenizer["pretokenizers"].as_array()?.as_slice() else {
        return None;
    };
    let defaults = [
        ("add_prefix_space", json!(true)),
        ("prepend_scheme", json!("always")),
        ("split", json!(true)),
    ];
    let is_plain = added_tokens.iter().all(|token| token.special)
        && spaces["type"] == "WhitespaceSplit"
        && marks["type"] == "Metaspace"
        && marks["replacement"] == json!(WORD_START)
        && defaults.iter().all(|(key, default)| marks.get(key).is_none_or(|set| set == default))
        && !model.byte_fallback;
    if !is_plain {
        return None;
    }
    let method = Method::Unigram(Unigram {
        unknown: model.unk_id,
        unknown_score: model.vocab.iter().map(|piece| piece.1).reduce(f64::min)? - UNKNOWN_PENALTY,
        longest_piece: model.vocab.iter().map(|piece| piece.0.len()).max()?,
    });
    let mut pieces = Pieces::default();
    for ((piece, score), id) in model.vocab.iter().zip(0..) {
        pieces.push(piece, id, *score)?;
    }
    let normaliser = BASE64_STANDARD.decode(normalizer.precompiled_charsmap).ok()?;
    compiled::compile(&method, &frames(&post_processor)?, &normaliser, &pieces)
}

fn frames(processor: &Value) -> Option<Frames> {
    let number = |value: &Value| u32::deserialize(value).ok();
    if processor["type"] == "RobertaProcessing" {
        let (first, last) = (number(&processor["cls"][1])?, number(&processor["sep"][1])?);
        let (special, text) = (
            |id| Slot::Special(Token { id, segment: 0 }),
            |index| Slot::Text { index, segment: 0 },
        );
        let pair =
            vec![special(first), text(0), special(last), special(last), text(1), special(last)];
        return Some(Frames { single: vec![special(first), text(0), special(last)], pair });
    }
    if processor["type"] != "TemplateProcessing" {
        return None;
    }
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
