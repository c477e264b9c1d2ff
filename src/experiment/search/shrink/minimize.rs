//! Finds which of many parts a failure needs: about log2(n) questions for each, and a handful in
//! all when it is their number that matters.

use std::collections::{HashMap, HashSet};

use crate::mutation::edit::Part;

/// Fewer parts than this are tried one by one.
const SMALLEST_CROWD: usize = 6;
/// Parts, spread over the schema, that must each prove needed before all are taken to be.
const SPOT_CHECKS: usize = 4;
/// The last part kept may have brought the size a little further than the limit.
const MOST_SLACK: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Left {
    /// Each part that is left was shown to be needed.
    Causes,
    /// Many are left, and none of those tried could go.
    Crowd,
}

/// `fails` says whether the failure stays with only the marked parts. Each set for which it does is
/// smaller than the one before, so the last of them is the result.
pub fn minimize<E>(
    parts: &[Part],
    fails: &mut impl FnMut(&[bool]) -> Result<bool, E>,
) -> Result<Left, E> {
    let mut needed = vec![false; parts.len()];
    let mut open: Vec<_> = (0..parts.len()).collect();
    if open.is_empty() || fails(&needed)? {
        return Ok(Left::Causes);
    }
    loop {
        let enough = least(0, open.len() as u64, |count| {
            fails(&with(&needed, &open[..count as usize]))
        })? as usize;
        let last = open[enough - 1];
        open.truncate(enough);
        lineage(parts, last).for_each(|index| needed[index] = true);
        open.retain(|index| !needed[*index]);
        if open.is_empty() || fails(&needed)? {
            return Ok(Left::Causes);
        }

        // If parts are being counted, they are parts like the one that tipped the count.
        for class in &parts[last].classes {
            let alike = open
                .iter()
                .filter(|index| parts[**index].classes.contains(class));
            let reached: HashSet<_> = alike.flat_map(|index| lineage(parts, *index)).collect();
            let mut narrowed = open.clone();
            narrowed.retain(|index| reached.contains(index));
            if narrowed.len() == open.len() || fails(&with(&needed, &narrowed))? {
                open = narrowed;
                break;
            }
        }
        if is_crowd(parts, &needed, &mut open, fails)? {
            return Ok(Left::Crowd);
        }
        if open.is_empty() {
            return Ok(Left::Causes);
        }
    }
}

/// The least number above `passing`, and up to `failing`, that fails.
pub fn least<E>(
    mut passing: u64,
    mut failing: u64,
    mut fails: impl FnMut(u64) -> Result<bool, E>,
) -> Result<u64, E> {
    while failing - passing > 1 {
        let middle = passing.midpoint(failing);
        match fails(middle)? {
            true => failing = middle,
            false => passing = middle,
        }
    }
    Ok(failing)
}

/// `count` of the items, evenly spaced from the first to the last.
pub fn spread<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |step| &items[step * (items.len() - 1) / (count - 1).max(1)])
}

fn is_crowd<E>(
    parts: &[Part],
    needed: &[bool],
    open: &mut Vec<usize>,
    fails: &mut impl FnMut(&[bool]) -> Result<bool, E>,
) -> Result<bool, E> {
    'afresh: for _ in 0..MOST_SLACK {
        let mut kept = with(needed, open);
        let loose = loose(parts, &kept, open);
        if loose.len() < SMALLEST_CROWD {
            break;
        }
        for &index in spread(&loose, SPOT_CHECKS) {
            kept[index] = false;
            if fails(&kept)? {
                open.retain(|other| *other != index);
                continue 'afresh;
            }
            kept[index] = true;
        }
        return Ok(true);
    }
    Ok(false)
}

/// The open parts that can go alone: they hold no other, and are not the last of their list.
fn loose(parts: &[Part], kept: &[bool], open: &[usize]) -> Vec<usize> {
    let (mut holders, mut lengths) = (HashSet::new(), HashMap::new());
    for (part, _) in parts.iter().zip(kept).filter(|(_, kept)| **kept) {
        holders.extend(part.parent);
        *lengths.entry(part.list).or_insert(0) += 1;
    }
    let has_company = |list: Option<usize>| list.is_none() || lengths[&list] > 1;
    let is_loose = |index: &usize| !holders.contains(index) && has_company(parts[*index].list);
    open.iter().copied().filter(is_loose).collect()
}

fn lineage(parts: &[Part], index: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(index), |index| parts[*index].parent)
}

fn with(needed: &[bool], more: &[usize]) -> Vec<bool> {
    let mut kept = needed.to_vec();
    more.iter().for_each(|index| kept[*index] = true);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last set that failed, and the number of questions.
    fn sift(count: usize, fails: impl Fn(&[bool]) -> bool) -> (Vec<usize>, u32) {
        let part = Part {
            parent: None,
            list: None,
            classes: Vec::new(),
        };
        let (mut best, mut asked) = (Vec::from_iter(0..count), 0);
        let Ok(_) = minimize(&vec![part; count], &mut |kept| {
            asked += 1;
            if fails(kept) {
                best = (0..count).filter(|index| kept[*index]).collect();
            }
            Ok::<_, std::convert::Infallible>(fails(kept))
        });
        (best, asked)
    }

    #[test]
    fn one_cause_two_causes_and_a_count_are_found_wherever_they_lie() {
        for at in 0..420 {
            let (best, asked) = sift(420, |kept| kept[at]);
            assert_eq!((best, asked <= 11), (vec![at], true), "{asked}");

            let mut pair = vec![at, (at + 211) % 420];
            pair.sort();
            let (best, asked) = sift(420, |kept| pair.iter().all(|index| kept[*index]));
            assert_eq!((best, asked <= 28), (pair, true), "{asked}");

            let (best, asked) = sift(420, |kept| kept.iter().filter(|kept| **kept).count() > at);
            assert_eq!((best.len(), asked <= 24), (at + 1, true), "{asked}");
        }
    }
}
