//! The fast paths against `tokenizers`, and the fallback to `tokenizers` itself.

use rutter_encoder::{DEFAULT_RERANKER, Embedder, MULTILINGUAL_EMBEDDER, Reranker};
use serde_json::{Value, json};

use crate::fixtures::{EMBEDDER, Files, assert_close, local, real};
use crate::reranking::{LOGITS, PASSAGES, QUERY, TOLERANCE};

const AWKWARD: [&str; 10] = [
    "",
    "Don't re-index `foo_bar::Baz<T>`; it's 3.14% [SEP] slower… ##ing",
    "ΟΔΥΣΣΕΥΣ İstanbul Straße ǅ ﬁn Ångström K",
    "e\u{301}\u{323}x \u{301}alone a\u{1d16d}\u{1d165}b",
    "東京タワーは高い。한국어 ｆｕｌｌ 𠀀𫠠 豈",
    "zero\u{200b}width soft\u{ad}hyphen \u{feff}bom \u{fffd} nul\0byte \u{e000}",
    "a\u{b}b\u{c}c\u{85}d\u{a0}e\u{2028}f\u{3000}g\r\nh\ti\u{7f}j",
    "👩‍👩‍👧 crab🦀crab 🇳🇴",
    "مَرْحَبًا שָׁלוֹם नमस्ते สวัสดี",
    "«quoted» — ¿qué? ≠ ` \u{1fef} \u{37e}",
];

fn assert_same_ids(files: &Files, texts: impl IntoIterator<Item = String>) {
    let folder = files.save();
    let ours = Embedder::open(&local(folder.path()).unwrap()).unwrap();
    let mut theirs = tokenizers::Tokenizer::from_bytes(&files.0["tokenizer.json"]).unwrap();
    theirs.with_padding(None).with_truncation(None).unwrap().set_encode_special_tokens(true);
    for text in texts {
        let expected = theirs.encode_fast(text.as_str(), false).unwrap();
        assert_eq!(ours.token_ids(&text).unwrap(), expected.get_ids(), "{text:?}");
    }
}

/// Changes nothing about the ids, but is not what the fast path recognises.
fn wrap_normaliser(tokenizer: &mut Value) {
    tokenizer["normalizer"] = json!({"type": "Sequence", "normalizers": [tokenizer["normalizer"]]});
}

#[test]
fn awkward_text_gets_the_same_ids_under_every_normaliser() {
    for (lowercase, strip_accents) in
        [(true, None), (false, None), (true, Some(false)), (false, Some(true))]
    {
        let files = Files::tiny().edit_json("tokenizer.json", |tokenizer| {
            tokenizer["normalizer"]["lowercase"] = json!(lowercase);
            tokenizer["normalizer"]["strip_accents"] = json!(strip_accents);
        });
        let long_words = ["a".repeat(100), "a".repeat(101), "я".repeat(100)];
        assert_same_ids(&files, AWKWARD.map(String::from).into_iter().chain(long_words));
    }
}

#[test]
fn characters_across_unicode_get_the_same_ids() {
    let characters = ('\0'..'\u{3400}').chain(('\u{3400}'..=char::MAX).step_by(61));
    assert_same_ids(&Files::tiny(), characters.map(|c| format!("a{c}b")));
}

/// The tiny model with the multilingual model's tokenizer.
#[test]
#[ignore = "downloads the multilingual model, 480 MB"]
fn unigram_gives_the_same_ids() {
    let mut files = Files::tiny();
    let tokenizer = real(MULTILINGUAL_EMBEDDER).folder().join("tokenizer.json");
    files.0.insert("tokenizer.json", std::fs::read(tokenizer).unwrap());
    let characters = ('\0'..'\u{3400}').chain(('\u{3400}'..=char::MAX).step_by(61));
    let characters = characters.map(|c| format!("{c}a{c}{c}b {c}"));
    let marks = ["▁", "▁▁a▁ b▁▁c", "a<unk>𫠠<mask>b", "  ", &"Donaudampfschiff".repeat(200)]
        .map(String::from);
    let prose =
        include_str!("../../../../ARCHITECTURE.md").lines().chain(AWKWARD).map(String::from);
    assert_same_ids(&files, characters.chain(marks).chain(prose));

    let folder = files.save();
    let embedder = Embedder::open(&local(folder.path()).unwrap()).unwrap();
    assert!(!embedder.token_ids("a </s> b").unwrap().contains(&2));
    let mut derived = std::fs::read_dir(folder.path().join("store/.packed")).unwrap();
    assert!(derived.any(|file| file.unwrap().file_name().to_string_lossy().contains("tokens")));
}

#[test]
fn a_special_token_in_text_is_plain_text() {
    assert_eq!(EMBEDDER.token_ids("[SEP]").unwrap(), EMBEDDER.token_ids("[ sep ]").unwrap());
}

#[test]
fn the_fallback_ignores_stored_padding_and_truncation() {
    let files = Files::tiny().edit_json("tokenizer.json", wrap_normaliser);
    assert_same_ids(&files, [AWKWARD[1].to_owned(), "word ".repeat(300)]);
    assert_eq!(files.embed(AWKWARD[1]).unwrap(), Files::tiny().embed(AWKWARD[1]).unwrap());
}

#[test]
fn the_fallback_frames_pairs() {
    let files = Files::of(&real(DEFAULT_RERANKER)).edit_json("tokenizer.json", wrap_normaliser);
    let folder = files.save();
    let reranker = Reranker::open(&local(folder.path()).unwrap()).unwrap();
    assert_close(&reranker.score(QUERY, &PASSAGES).unwrap(), &LOGITS, TOLERANCE);
}
