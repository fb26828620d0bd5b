//! How near disparities are to the truth.

/// Errors over the pixels whose truth is known. As in the KITTI benchmark, a pixel with no match first takes
/// the farther of the nearest matches on its left and right.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Score {
    /// The shares of them that are off by more than 0.5, 1 and 2.
    pub bad: [f64; 3],
    /// The mean error of those that have a match, in pixels.
    pub mean_error: f64,
}

impl Score {
    /// In pixels.
    pub(crate) const LIMITS: [f32; 3] = [0.5, 1.0, 2.0];

    /// Both arrays have rows of `width` values, which are not finite where they say nothing.
    pub fn new(disparities: &[f32], truth: &[f32], width: usize) -> Self {
        let (mut bad, mut known, mut matched, mut error) = ([0u64; 3], 0u64, 0u64, 0.0);
        for (row, truth) in disparities.chunks(width.max(1)).zip(truth.chunks(width.max(1))) {
            let (mut left, mut right) = (f32::INFINITY, (0, f32::INFINITY));
            for (x, (&found, &truth)) in row.iter().zip(truth).enumerate() {
                if x >= right.0 {
                    let next = row.iter().copied().enumerate().skip(x).find(|(_, next)| next.is_finite());
                    right = next.unwrap_or((width, f32::INFINITY));
                }
                left = if found.is_finite() { found } else { left };
                if truth.is_finite() {
                    let off = (if found.is_finite() { found } else { left.min(right.1) } - truth).abs();
                    bad.iter_mut().zip(Self::LIMITS).for_each(|(bad, limit)| *bad += u64::from(off > limit));
                    known += 1;
                    if found.is_finite() {
                        (matched, error) = (matched + 1, error + f64::from(off));
                    }
                }
            }
        }
        Self { bad: bad.map(|bad| bad as f64 / known as f64), mean_error: error / matched as f64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_takes_its_farther_neighbour_and_unknown_truth_is_left_out() {
        let none = f32::INFINITY;
        let score = Score::new(&[5.0, none, 2.0, 9.0, 4.0], &[5.0, 3.5, 2.75, none, 7.0], 5);
        assert_eq!((score.bad, score.mean_error), ([0.75, 0.5, 0.25], 1.25));
    }
}
