//! Dual variables that stand for probabilities of the classes, and their entropy.

/// `-p ln p`
pub fn entropy(share: f64) -> f64 {
    if share > 0.0 { -share * share.ln() } else { 0.0 }
}

/// `-(1 - p) ln(1 - p)`, accurate for small `p`.
pub fn entropy_of_rest(share: f64) -> f64 {
    if share < 1.0 { (share - 1.0) * (-share).ln_1p() } else { 0.0 }
}

/// The `p` of these duals.
#[inline(always)]
pub fn probabilities(class: f64, duals: &[f64]) -> impl Iterator<Item = f64> {
    duals.iter().enumerate().map(move |(column, dual)| f64::from(column == class as usize) - dual)
}

/// Turns `p` into duals. The true class's is the sum of the others, which keeps small ones accurate.
#[inline(always)]
pub fn probabilities_to_duals(class: f64, probabilities: &mut [f64]) {
    let is_lost = core::mem::take(&mut probabilities[class as usize]) == 0.0;
    let wrong = probabilities.iter().sum::<f64>();
    probabilities.iter_mut().for_each(|probability| *probability = -*probability);
    probabilities[class as usize] = if is_lost { 1.0 } else { wrong.min(1.0) };
}
