//! Logits from the default reranker, against the same NumPy reference as the embeddings.

use rutter_encoder::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Error, Reranker};

use crate::fixtures::{assert_close, real};

pub const QUERY: &str = "Where does the cat sleep?";
pub const PASSAGES: [&str; 3] =
    ["The cat sleeps on the sofa.", "Interest rates rose in March.", ""];
pub const LOGITS: [f32; 3] = [7.32539, -11.25966, -9.11934];
/// What 8-bit products may cost a logit.
pub const TOLERANCE: f32 = 0.25;

#[test]
fn logits_match_the_reference() {
    let reranker = Reranker::open(&real(DEFAULT_RERANKER)).unwrap();
    assert_close(&reranker.score(QUERY, &PASSAGES).unwrap(), &LOGITS, TOLERANCE);
    let many = reranker.score(QUERY, &PASSAGES.repeat(110)).unwrap();
    assert_close(&many, &LOGITS.repeat(110), TOLERANCE);
    assert!(reranker.score(QUERY, &[]).unwrap().is_empty());
}

#[test]
fn long_pairs_are_truncated() {
    let reranker = Reranker::open(&real(DEFAULT_RERANKER)).unwrap();
    let long = PASSAGES[0].repeat(100);
    let scores = reranker.score(QUERY, &[&long, &format!("{long} And more.")]).unwrap();
    assert_close(&scores, &scores[1..], 1e-3);
    let scores = reranker.score(&QUERY.repeat(100), &[&long, PASSAGES[1]]).unwrap();
    assert!(scores[0] > scores[1], "{scores:?}");
}

#[test]
fn an_embedding_model_is_refused() {
    assert!(matches!(Reranker::open(&real(DEFAULT_EMBEDDER)), Err(Error::Unsupported { .. })));
}
