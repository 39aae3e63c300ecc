//! Ranks definitions for a question: by its words in their names, paths, comments and bodies, and
//! by how well what they call, or are called by, matches.

use rayon::prelude::*;
use rutter_code::{Definition, Graph, Id, Kind as SymbolKind};
use rutter_evidence::is_called;
use rutter_index::Analyzer;
use rutter_index::search::Query;

use crate::code::Codebase;

const NAME: f32 = 1.2;
const OWNER: f32 = 0.4;
const PATH: f32 = 0.5;
/// The comment above a definition says what it is for in the words that a question uses.
const COMMENT: f32 = 0.7;
const BODY: f32 = 1.0;
const USUAL_LINES: f32 = 20.0;
const NEIGHBOUR: f32 = 0.25;
const IN_TESTS: f32 = 0.4;
const NO_FUNCTION: f32 = 0.7;
/// What scores less than this share of the best is left out.
const NEAR_THE_BEST: f32 = 0.3;
/// How many of the best have their calls followed.
const SHORTLIST: usize = 150;
const MOST_TERMS: usize = 64;
const COMMENT_MARKS: [&str; 4] = ["//", "#", "/*", "*"];

pub(super) fn best(
    code: &Codebase,
    graph: &mut Graph<'_>,
    question: &str,
    query: &Query,
    most: usize,
) -> Vec<Id> {
    let mut terms = query.terms();
    terms.truncate(MOST_TERMS);
    let all = code.in_files("");
    let files: Vec<_> = all.chunk_by(|a, b| a.file == b.file).collect();
    let matches: Vec<(Id, Vec<f32>)> = files
        .par_iter()
        .map_init(Analyzer::default, |analyzer, file| in_file(code, file, &terms, analyzer))
        .flatten()
        .collect();
    let rarity = |term: usize| {
        let holders = matches.iter().filter(|(_, weights)| weights[term] > 0.0).count();
        terms[term].1 * (1.0 + all.len() as f32 / (holders as f32 + 0.5)).ln()
    };
    let rarities: Vec<f32> = (0..terms.len()).map(rarity).collect();
    let is_identifier = |word: &&str| {
        word.contains(['_', '.'])
            || word.chars().skip(1).any(char::is_uppercase)
            || !question.trim().contains(' ')
    };
    let dotted = question.replace("::", ".");
    let named: Vec<&str> = dotted
        .split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
        .map(|word| word.trim_matches('.'))
        .filter(|word| !word.is_empty())
        .filter(is_identifier)
        .collect();

    let mut ranked: Vec<(f32, Id)> = Vec::new();
    for (id, weights) in &matches {
        let one = code.index.get(*id);
        let by_words: f32 =
            weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum();
        // A short name that holds one word of a long question is seldom the answer.
        let covered: f32 = weights
            .iter()
            .zip(&rarities)
            .filter(|(weight, _)| **weight > 0.0)
            .map(|(_, rarity)| rarity)
            .sum();
        let by_words = by_words * covered;
        let is_named = named.iter().any(|name| is_called(code.index.name(*id), name));
        let standing = if one.in_tests {
            IN_TESTS
        } else if one.kind.is_function() || is_named {
            1.0
        } else {
            NO_FUNCTION
        };
        ranked.push((standing * by_words * if is_named { 1.5 } else { 1.0 }, *id));
    }
    let best_first = |a: &(f32, Id), b: &(f32, Id)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
    ranked.sort_by(best_first);
    ranked.truncate(SHORTLIST);
    let mut beside = vec![0.0_f32; ranked.len()];
    for (one, &(score, id)) in ranked.iter().enumerate() {
        for call in graph.made_by(id).iter().filter(|call| !call.is_use && call.to != id) {
            if let Some(other) = ranked.iter().position(|(_, known)| *known == call.to) {
                beside[one] = beside[one].max(ranked[other].0);
                beside[other] = beside[other].max(score);
            }
        }
    }
    ranked.iter_mut().zip(beside).for_each(|((score, _), beside)| *score += NEIGHBOUR * beside);
    ranked.sort_by(best_first);
    let floor = ranked.first().map_or(0.0, |best| best.0 * NEAR_THE_BEST);
    let mut chosen: Vec<Id> = Vec::new();
    for (_, id) in ranked.into_iter().take_while(|(score, _)| *score >= floor) {
        let overlaps = |&other: &Id| {
            let (a, b) = (code.index.get(id), code.index.get(other));
            other.file == id.file && b.start <= a.end && a.start <= b.end
        };
        if chosen.len() < most && !chosen.iter().any(overlaps) {
            chosen.push(id);
        }
    }
    chosen
}

/// For each definition that matches at all: how well it matches each term.
fn in_file(
    code: &Codebase,
    ids: &[Id],
    terms: &[(String, f32)],
    analyzer: &mut Analyzer,
) -> Vec<(Id, Vec<f32>)> {
    let file = ids[0].file;
    let definitions: Vec<(Id, Definition<'_>)> =
        ids.iter().map(|&id| (id, code.index.get(id))).collect();
    let mut held = |text: &str| {
        let mut bits = 0_u64;
        analyzer.terms(text, |found| {
            bits |= terms.iter().position(|(term, _)| term == found).map_or(0, |at| 1 << at)
        });
        bits
    };
    let text = code.text(file).unwrap_or_default();
    let lines: Vec<(&str, u64)> = text.lines().map(|line| (line, held(line))).collect();
    let in_path = held(code.index.path(file));
    let mut found = Vec::new();
    for (index, &(id, one)) in definitions.iter().enumerate() {
        if matches!(
            one.kind,
            SymbolKind::File | SymbolKind::Field | SymbolKind::Variant | SymbolKind::Module
        ) {
            continue;
        }
        // A class is judged by its opening, and its methods by themselves.
        let first_method = definitions[index + 1..]
            .iter()
            .take_while(|(_, next)| next.start <= one.end)
            .find(|(_, next)| next.kind == SymbolKind::Method);
        let end = first_method
            .filter(|_| one.kind.has_members())
            .map_or(one.end, |(_, method)| method.start.max(one.start + 1) - 1);
        let (above, body) = (
            lines.get(..one.start as usize - 1).unwrap_or_default(),
            lines.get(one.start as usize - 1..end as usize).unwrap_or_default(),
        );
        let comment = above.iter().rev().take_while(|(line, _)| {
            COMMENT_MARKS.iter().any(|mark| line.trim_start().starts_with(mark))
        });
        let in_comment = comment.fold(0, |bits, (_, more)| bits | more);
        let (in_name, in_owner) = (held(one.plain_name), held(code.index.name(id)));
        if body.iter().fold(in_comment | in_name, |bits, (_, more)| bits | more) == 0 {
            continue;
        }
        let weight = |term: usize| {
            let has = |bits: u64| (bits >> term & 1) as f32;
            let times: f32 = body.iter().map(|(_, bits)| has(*bits)).sum();
            let in_body = times / (times + 0.5 + 0.5 * body.len() as f32 / USUAL_LINES);
            NAME * has(in_name)
                + OWNER * has(in_owner & !in_name)
                + PATH * has(in_path)
                + COMMENT * has(in_comment)
                + BODY * in_body
        };
        found.push((id, (0..terms.len()).map(weight).collect()));
    }
    found
}
