//! The lines that lead to an instruction, by which facts from source, PTX, SASS and profiles join.

use std::path::Path;

use gpulint_ir::{SiteId, SourceMap};
use gpulint_toolchain::SourceLine;

/// The lines by which a compiler may miss an expression: it often gives the start of the statement.
pub(crate) const NEARBY: u32 = 3;

/// Innermost first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Chain<'a>(Vec<(&'a Path, u32)>);

impl<'a> Chain<'a> {
    pub fn of_place(map: &'a SourceMap, place: &'a [SiteId]) -> Self {
        Self::new(
            map.chain(place)
                .filter_map(|site| site.span.as_ref())
                .map(|span| (&*span.file, span.start.line)),
        )
    }

    pub fn of_lines(lines: &'a [SourceLine]) -> Self {
        Self::new(lines.iter().map(|at| (&*at.file, at.line)))
    }

    fn new(lines: impl Iterator<Item = (&'a Path, u32)>) -> Self {
        let mut lines: Vec<_> = lines.collect();
        lines.dedup();
        Self(lines)
    }

    /// The most lines by which a step of the two chains differs; `None` if they are too far apart.
    /// Chains of different depths are compared by their ends.
    pub fn distance(&self, other: &Self) -> Option<u32> {
        let apart = |(a, b): (&(&Path, u32), &(&Path, u32))| {
            Some(a.1.abs_diff(b.1))
                .filter(|&lines| lines <= NEARBY && a.0.as_os_str() == b.0.as_os_str())
        };
        let ends = apart(self.0.first().zip(other.0.first())?)?
            .max(apart(self.0.last().zip(other.0.last())?)?);
        if self.0.len() != other.0.len() {
            return Some(ends);
        }
        self.0.iter().zip(&other.0).try_fold(ends, |most, pair| Some(most.max(apart(pair)?)))
    }
}

/// For each of `wanted` places, the nearest of the `offered` ones. A place that is exactly on one of
/// the wanted is not given to a neighbour as well.
pub(crate) fn pair_up(
    wanted: usize,
    offered: usize,
    distance: impl Fn(usize, usize) -> Option<u32>,
) -> Vec<Vec<usize>> {
    let near = |one| {
        (0..offered).filter_map(|other| Some((distance(one, other)?, other))).collect::<Vec<_>>()
    };
    let all: Vec<_> = (0..wanted).map(near).collect();
    let mut is_taken = vec![false; offered];
    for &(_, other) in all.iter().flatten().filter(|(distance, _)| *distance == 0) {
        is_taken[other] = true;
    }
    let nearest = |mut near: Vec<(u32, usize)>| {
        near.retain(|&(distance, other)| distance == 0 || !is_taken[other]);
        let least = near.iter().map(|&(distance, _)| distance).min();
        near.into_iter()
            .filter(|&(distance, _)| Some(distance) == least)
            .map(|(_, other)| other)
            .collect()
    };
    all.into_iter().map(nearest).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_borrows_only_what_no_other_line_owns() {
        let chains = |lines: &[u32]| {
            lines.iter().map(|&line| Chain(vec![(Path::new("k.cu"), line)])).collect::<Vec<_>>()
        };
        let (wanted, offered) = (chains(&[10, 11, 21, 30]), chains(&[10, 10, 20, 34]));
        let pairs = pair_up(4, 4, |one, other| wanted[one].distance(&offered[other]));
        assert_eq!(pairs, [vec![0, 1], vec![], vec![2], vec![]]);
    }
}
