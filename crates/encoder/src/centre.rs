//! Some models, such as the e5 family, give any two texts a cosine of 0.7 or more. What their vectors
//! all share is taken away, so that "close in meaning" has one scale for every model.

/// Raise the number with any change to what [`shared_by`] gives.
pub const KIND: &str = "centre-1";
/// A model whose unrelated texts have a lower cosine needs no centring.
const CROWDED: f32 = 0.3;
/// About what the default model gives them, for which the bars were set.
const WANTED: f32 = 0.1;

/// Each pair is a question and a statement. No two of the texts have a subject in common.
pub const UNRELATED: [(&str, &str); 14] = [
    ("when does the last ferry leave?", "The dough should rest overnight in a cool place."),
    ("why is the build so slow today?", "She sold the farm and moved to the coast in spring."),
    ("how do I prune an apple tree?", "The function returns an error if the list is empty."),
    ("who won the match on Saturday?", "Rents in the old town have doubled within ten years."),
    ("what did we decide about the logo?", "Whales sing to each other across whole oceans."),
    (
        "is this cough worth a visit to the doctor?",
        "We agreed to review the contract every quarter.",
    ),
    ("rename the column and update the query", "The second movement is slow, and in a minor key."),
    ("which tax form do freelancers need?", "Thanks, that was a lovely evening! See you soon."),
    ("how far away is the nearest star?", "The server closes idle connections after a minute."),
    ("what caused the fall of the empire?", "Tighten the bolts crosswise, a little at a time."),
    ("can you recommend a short novel?", "The survey's sample was too small to show an effect."),
    ("where did I put the spare keys?", "Children learn to read at very different ages."),
    ("fix the failing test in the parser", "Heavy snow is expected in the hills tomorrow."),
    ("should we hire another designer?", "A theory that explains everything predicts nothing."),
];

/// What to take from the unit vectors of unrelated texts to leave them a cosine of [`WANTED`]; nothing
/// if they are far enough apart as they are.
pub fn shared_by(vectors: &[Vec<f32>]) -> Vec<f32> {
    let count = vectors.len() as f32;
    let mean_at = |at: usize| vectors.iter().map(|vector| vector[at]).sum::<f32>() / count;
    let mean: Vec<f32> = (0..vectors[0].len()).map(mean_at).collect();
    let square: f32 = mean.iter().map(|x| x * x).sum();
    let usual_cosine = (count * square - 1.0) / (count - 1.0);
    if usual_cosine <= CROWDED {
        return Vec::new();
    }
    let kept = (WANTED / (1.0 - WANTED) * (1.0 - usual_cosine).max(0.0) / usual_cosine).sqrt();
    mean.into_iter().map(|x| x * (1.0 - kept)).collect()
}
