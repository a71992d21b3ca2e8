//! From names to their positions in sorted order.

use std::borrow::Cow;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_128;

use crate::Result;
use crate::runtime::Context;

/// The pieces that are hashed at once: enough for the threads, and few enough to stay in cache.
const BATCH: usize = 8;

/// The cost of hashing one name, in the runtime's units.
const WORK_PER_NAME: f64 = 10.0;

/// Names as they occur. Nearly all are parts of the text, and take less room than a `Cow`.
#[derive(Default)]
pub struct Occurrences<'a> {
    /// No name is empty, so an empty entry stands for the next of `unescaped`.
    parts: Vec<&'a str>,
    unescaped: Vec<String>,
}

impl<'a> Occurrences<'a> {
    #[inline]
    pub fn push(&mut self, name: Cow<'a, str>) {
        match name {
            Cow::Borrowed(part) => self.parts.push(part),
            Cow::Owned(name) => {
                self.parts.push("");
                self.unescaped.push(name);
            }
        }
    }

    /// A 128-bit hash stands for its name, which spares a cache miss on every comparison.
    fn hashes(&self) -> Vec<[u64; 2]> {
        self.iter().map(|name| bytemuck::cast(xxh3_128(name.as_bytes()))).collect()
    }

    fn iter(&self) -> impl Iterator<Item = &str> {
        let mut unescaped = self.unescaped.iter();
        self.parts.iter().map(move |&part| match part {
            "" => unescaped.next().map_or("", String::as_str),
            part => part,
        })
    }
}

/// The distinct names in order. The position of each occurrence among them goes to its slot.
pub fn number_names<'a>(
    pieces: &[&'a Occurrences<'a>],
    slots: impl Iterator<Item = &'a mut i64>,
    context: &Context,
) -> Result<Vec<String>> {
    let (mut numbers, mut names, mut found) =
        (HashTable::<([u64; 2], u32)>::new(), Vec::new(), Vec::new());
    for batch in pieces.chunks(BATCH) {
        let work =
            WORK_PER_NAME * batch.iter().map(|piece| piece.parts.len()).sum::<usize>() as f64;
        let hashes = context.map(work, batch.iter(), |piece, _| Ok(piece.hashes()))?;
        for (piece, hashes) in batch.iter().zip(hashes) {
            for (name, hash) in piece.iter().zip(hashes) {
                let entry = numbers.entry(hash[0], |entry| entry.0 == hash, |entry| entry.0[0]);
                let (_, number) = *entry.or_insert((hash, names.len() as u32)).get();
                if number as usize == names.len() {
                    names.push((name, number));
                }
                found.push(number);
            }
        }
    }
    // The first bytes nearly always decide, and need no trip to the text.
    let head = |name: &str| {
        u128::from_be_bytes(std::array::from_fn(|at| *name.as_bytes().get(at).unwrap_or(&0)))
    };
    let mut names: Vec<_> =
        names.into_iter().map(|(name, number)| (head(name), name, number)).collect();
    names.sort_unstable();
    let mut ranks = vec![0; names.len()];
    names.iter().zip(0..).for_each(|((.., number), rank)| ranks[*number as usize] = rank);
    slots.zip(found).for_each(|(slot, number)| *slot = ranks[number as usize]);
    Ok(names.into_iter().map(|(_, name, _)| name.to_owned()).collect())
}
