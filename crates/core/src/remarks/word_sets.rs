//! Finds among many sets of words those that share some with a new one, at a cost that does not
//! grow with their number.

use std::collections::{BTreeSet, HashMap};

/// A set is compared with this many others at most: those that hold its rarest words.
const COMPARED: usize = 500;

/// Sets of words, numbered from 0 as they are added.
#[derive(Default)]
pub struct WordSets {
    numbers: HashMap<String, usize>,
    /// For each word, the sets that hold it.
    holders: Vec<Vec<usize>>,
    /// The numbers of each set's words.
    sets: Vec<Vec<usize>>,
    /// For each word and each set, the last search that met it.
    word_met: Vec<usize>,
    set_met: Vec<usize>,
    searches: usize,
}

/// How one of the sets compares with a new one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Sharing {
    pub shared: usize,
    pub sizes: [usize; 2],
}

impl Sharing {
    pub fn of(a: &BTreeSet<String>, b: &BTreeSet<String>) -> Self {
        Self { shared: a.intersection(b).count(), sizes: [a.len(), b.len()] }
    }

    /// The share of the smaller set that the other holds.
    pub fn overlap(self) -> f32 {
        self.shared as f32 / self.sizes[0].min(self.sizes[1]).max(1) as f32
    }

    /// The share of all their words that the two have in common.
    pub fn likeness(self) -> f32 {
        self.shared as f32 / (self.sizes[0] + self.sizes[1] - self.shared).max(1) as f32
    }
}

impl WordSets {
    pub fn add(&mut self, words: &BTreeSet<String>) {
        let mut set = Vec::new();
        for word in words {
            let number = *self.numbers.entry(word.clone()).or_insert(self.holders.len());
            if number == self.holders.len() {
                self.holders.push(Vec::new());
                self.word_met.push(0);
            }
            self.holders[number].push(self.sets.len());
            set.push(number);
        }
        self.sets.push(set);
        self.set_met.push(0);
    }

    /// The numbers of the sets that share a word with `words` and `fit`, in no order.
    pub fn find(&mut self, words: &BTreeSet<String>, fits: impl Fn(Sharing) -> bool) -> Vec<usize> {
        self.searches += 1;
        let mut known: Vec<usize> =
            words.iter().filter_map(|word| self.numbers.get(word)).copied().collect();
        known.iter().for_each(|&word| self.word_met[word] = self.searches);
        known.sort_by_key(|&word| self.holders[word].len());
        let holders = known.iter().flat_map(|&word| &self.holders[word]).copied();
        let is_new =
            |&set: &usize| std::mem::replace(&mut self.set_met[set], self.searches) < self.searches;
        let is_fit = |&set: &usize| {
            let own = &self.sets[set];
            let shared = own.iter().filter(|&&word| self.word_met[word] == self.searches).count();
            fits(Sharing { shared, sizes: [words.len(), own.len()] })
        };
        holders.filter(is_new).take(COMPARED).filter(is_fit).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_word_is_found_behind_common_ones_and_the_work_is_bounded() {
        let set = |number: usize| ["tide".into(), "gauge".into(), format!("n{number}")].into();
        let (mut sets, compared) = (WordSets::default(), std::cell::Cell::new(0));
        (0..4 * COMPARED).for_each(|number| sets.add(&set(number)));
        let found = sets.find(&set(1_777), |sharing| {
            compared.set(compared.get() + 1);
            sharing == Sharing { shared: 3, sizes: [3, 3] }
        });
        assert_eq!((found, compared.get()), (vec![1_777], COMPARED));
    }
}
