//! Vectors from the default embedding model.
//!
//! The reference values come from a separate BERT written in NumPy, run in 64-bit floats on the
//! same weights, with token ids from the Python `tokenizers` package.

use rutter_encoder::DEFAULT_EMBEDDER;
use serde_json::json;

use crate::fixtures::{EMBEDDER, Files, assert_close, real};

const ROUNDING: f32 = 1e-5;
/// What 8-bit products may cost a component. The worst case is the empty text on AVX2.
const QUANTISATION: f32 = 0.02;

#[test]
fn queries_and_passages_match_the_reference() {
    let long = "The index is rebuilt when a note changes. ".repeat(12);
    let cases = [
        ("Where does the cat sleep?", [0.129141, 0.023549, -0.045252, 0.102323]),
        ("", [-0.118838, 0.048299, -0.002548, -0.011011]),
        ("Naïve cafés in 東京 serve crème brûlée.", [0.109668, -0.035993, 0.016135, -0.030177]),
        (&long, [-0.005042, 0.006122, 0.022597, 0.025286]),
    ];
    let passages = EMBEDDER.embed_passages(&cases.map(|(text, _)| text)).unwrap();
    assert_eq!((passages.len(), EMBEDDER.dimensions()), (4, 384));
    for ((text, expected), passage) in cases.iter().zip(&passages) {
        assert_eq!(passage.len(), 384);
        assert_close(passage, expected, QUANTISATION);
        assert_close(&EMBEDDER.embed_query(text).unwrap(), passage, ROUNDING);
    }
}

#[test]
fn cls_pooling_matches_the_reference() {
    let pooling = json!({"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false});
    let files = Files::of(&real(DEFAULT_EMBEDDER)).with("1_Pooling/config.json", pooling);
    let vector = files.embed("Where does the cat sleep?").unwrap();
    assert_close(&vector, &[0.052136, 0.018963, -0.013922, 0.093371], QUANTISATION);
}

#[test]
fn a_vector_does_not_depend_on_its_batch() {
    let texts: Vec<_> = (0..48).map(|n| format!("Note {n} cites a source. ").repeat(n)).collect();
    let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
    let together = EMBEDDER.embed_passages(&texts).unwrap();
    for index in [0, 1, 20, 47] {
        let alone = EMBEDDER.embed_passages(&[texts[index]]).unwrap();
        assert_close(&together[index], &alone[0], ROUNDING);
    }
    assert!(EMBEDDER.embed_passages(&[]).unwrap().is_empty());
}

#[test]
fn the_end_of_a_long_passage_counts_but_not_of_a_long_query() {
    let opening = "語".repeat(600);
    let texts = ["sailing ships ", "tax law "].map(|end| opening.clone() + &end.repeat(100));
    let passages = EMBEDDER.embed_passages(&[&texts[0], &texts[1]]).unwrap();
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    assert_close(&[dot(&passages[0], &passages[0])], &[1.0], ROUNDING);
    let query = EMBEDDER.embed_query("sailing ships").unwrap();
    assert!(dot(&query, &passages[0]) > dot(&query, &passages[1]) + 0.1);
    assert_eq!(EMBEDDER.embed_query(&texts[0]).unwrap(), EMBEDDER.embed_query(&texts[1]).unwrap());
}

/// The cosines are those that the documentation of sentence-transformers gives for this model.
#[test]
#[ignore = "downloads a model of 440 MB"]
fn mpnet_matches_its_published_cosines() {
    let model = real("sentence-transformers/all-mpnet-base-v2");
    let texts =
        ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."];
    let vectors = rutter_encoder::Embedder::open(&model).unwrap().embed_passages(&texts).unwrap();
    let cosine =
        |(a, b): (usize, usize)| vectors[a].iter().zip(&vectors[b]).map(|(a, b)| a * b).sum();
    assert_close(&[(0, 1), (0, 2), (1, 2)].map(cosine), &[0.6817, 0.0492, 0.0421], QUANTISATION);
}

#[test]
fn a_word_is_related_to_its_synonyms_and_not_to_others() {
    let mut embedder =
        rutter_encoder::Embedder::open(&real(rutter_encoder::DEFAULT_EMBEDDER)).unwrap();
    embedder.relate_words().unwrap();
    for (word, synonym) in [("car", "automobile"), ("pets", "dogs"), ("erase", "wipe")] {
        let related = embedder.related_words(word);
        let has = |wanted| related.iter().any(|(other, _)| *other == wanted);
        assert!(has(synonym) && !has(word) && !has("tide"), "{word}: {related:?}");
        assert!(related.is_sorted_by(|a, b| a.1 >= b.1) && related[0].1 <= 1.0);
    }
    assert!(embedder.related_words("kubelet").is_empty() && embedder.related_words("").is_empty());
}

#[test]
#[ignore = "downloads a model of 130 MB"]
fn unrelated_texts_are_far_apart_even_for_a_model_that_crowds_them() {
    let embedder = rutter_encoder::AnyEmbedder::open(&real("intfloat/e5-small-v2")).unwrap();
    let question = embedder.embed_query("what medicine did the doctor give?").unwrap();
    let texts = ["The physician prescribed antibiotics.", "Invoices are payable in thirty days."];
    let cosine = |vector: &Vec<f32>| vector.iter().zip(&question).map(|(a, b)| a * b).sum();
    let cosines: Vec<f32> = embedder.embed_passages(&texts).unwrap().iter().map(cosine).collect();
    assert!(cosines[0] > 0.35 && cosines[1] < 0.25, "{cosines:?}");
}
