//! The branching rule.

use crate::graph::exact::subproblem::layout::Subproblem;
use crate::graph::exact::tuning;
use crate::memory::slices::Access;

/// The variable and the label to try first. It prefers a variable that is in many tables, has few labels
/// and has a small margin between its two best.
pub(crate) fn choose_branch(subproblem: &Subproblem, limit: i64) -> (u32, u16) {
    let gap = limit - subproblem.header.constant;
    let mut best = (0.0, 0);
    for (index, &variable) in subproblem.variables().iter().enumerate() {
        let degree: u32 = subproblem.links(index).map(|link| subproblem.link(link).1.arity - 1).sum();
        let margin = tuning::LEAST_MARGIN + subproblem.margins.at(index).min(gap) as f32 / gap as f32;
        let score = (1 + degree) as f32 * (1.0 / margin) / subproblem.live(variable) as f32;
        if score > best.0 {
            best = (score, index);
        }
    }
    (best.1 as u32, subproblem.preferred_label(best.1) as u16)
}
