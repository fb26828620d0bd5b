//! Ranges of indices, as options and lists of kernels spell them.

use core::ops::RangeInclusive;
use core::str::FromStr;

/// Reads one index, such as `7`, or a range that does not fall, such as `4-9`.
pub fn parse_range<T: FromStr + Ord>(text: &str) -> Option<RangeInclusive<T>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
    (first <= last).then_some(first..=last)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_indices_and_rising_ranges_are_read() {
        assert_eq!(["7", " 4 - 9 ", "0-0"].map(parse_range::<u8>), [Some(7..=7), Some(4..=9), Some(0..=0)]);
        for text in ["", "-", "9-4", "-3", "3-", "1-2-3", "1-256", "1.5"] {
            assert_eq!(parse_range::<u8>(text), None, "{text}");
        }
    }
}
