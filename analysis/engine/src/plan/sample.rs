//! Picks the instances of a template that stand for the rest.

use std::hash::Hash;

use gpulint_ir::Name;
use rustc_hash::FxHashSet;

/// The indices, ascending, of at most `budget` lists of template arguments.
///
/// Where there are more, it picks only enough to cover each value of each parameter, since a conflict
/// or a spill usually follows from one tile size or one type.
pub(super) fn sample(instances: &[&[Name]], budget: usize) -> Vec<usize> {
    if instances.len() <= budget {
        return (0..instances.len()).collect();
    }
    let values = instances.iter().map(|arguments| arguments.iter().enumerate().collect());
    let is_chosen = cover(&values.collect::<Vec<_>>(), budget);
    (0..instances.len()).filter(|&index| is_chosen[index]).collect()
}

/// Chooses at most `budget` of the sets, each time the one with the most values that are still missing.
pub(super) fn cover<V: Hash + Eq>(sets: &[Vec<V>], budget: usize) -> Vec<bool> {
    let mut is_chosen = vec![false; sets.len()];
    let mut covered: FxHashSet<&V> = FxHashSet::default();
    for _ in 0..budget {
        let gain = |index: &usize| sets[*index].iter().filter(|it| !covered.contains(it)).count();
        let best = (0..sets.len()).rev().max_by_key(gain).filter(|best| gain(best) > 0);
        let Some(best) = best else { break };
        covered.extend(&sets[best]);
        is_chosen[best] = true;
    }
    is_chosen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_of_every_parameter_is_kept() {
        let mut all: Vec<Vec<Name>> = Vec::new();
        for ty in ["float", "half", "double"] {
            all.extend((0..20).map(|size| vec![ty.into(), size.to_string().into()]));
        }
        all.push(vec!["char".into(), "0".into()]);
        let lists: Vec<&[Name]> = all.iter().map(Vec::as_slice).collect();
        let chosen = sample(&lists, 24);
        let values: FxHashSet<&Name> = chosen.iter().flat_map(|&index| lists[index]).collect();
        assert_eq!((chosen.len(), values.len()), (21, 4 + 20));
        assert_eq!(sample(&lists[..5], 24), [0, 1, 2, 3, 4]);
    }
}
