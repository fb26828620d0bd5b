//! Turns the entries of tables into costs.

use core::f64::consts::LN_10;
use std::vec;
use std::vec::Vec;

use super::lexer::word::{Key, parse};
use super::lexer::words::Words;
use crate::formats::error::Outcome;
use crate::numeric::real::{Float, Real};

const ENTRY: &str = "a table's entry";
/// The cache stays within a processor's second level, and a small file touches little of it.
const MAX_SLOTS: usize = 1 << 12;
const WORDS_FOR_A_SLOT: usize = 64;

/// Spreads the bits of a hash: 2^64 over the golden ratio.
pub(super) const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// The current word as a cost.
pub(super) type Conversion = fn(&Words) -> Outcome<f64>;

/// Reads entries, and remembers their costs: most models spell a few numbers over and over.
pub(super) struct Entries<T> {
    conversion: Conversion,
    slots: Vec<(Key, T)>,
}

impl<T: Real> Entries<T> {
    pub fn new(conversion: Conversion, words: &Words) -> Self {
        let slots = (words.most() / WORDS_FOR_A_SLOT).min(MAX_SLOTS).next_power_of_two();
        Self { conversion, slots: vec![([0; 2], T::ZERO); slots] }
    }

    #[inline(never)]
    pub fn fill(&mut self, words: &mut Words, costs: &mut [T]) -> Outcome {
        let last = self.slots.len() - 1;
        let place =
            |[low, high]: Key| ((low ^ high.rotate_left(5)).wrapping_mul(MIXER) >> 52) as usize & last;
        let mut filled = 0;
        loop {
            let (slots, rest) = (self.slots.as_slice(), &mut costs[filled..]);
            filled += words.take_rows(1, rest.len(), |index, row| {
                let key = row.word(0).key()?;
                let (known, cost) = slots[place(key)];
                ((known[0] ^ key[0]) | (known[1] ^ key[1]) == 0).then(|| rest[index] = cost)
            });
            let Some(cost) = costs.get_mut(filled) else { return Ok(()) };
            words.expect(ENTRY)?;
            *cost = narrow(words, (self.conversion)(words)?)?;
            if let Some(key) = words.word().key() {
                self.slots[place(key)] = (key, *cost);
            }
            filled += 1;
        }
    }
}

/// Refuses a cost that a graph would refuse.
#[inline(always)]
pub(super) fn narrow<T: Real>(words: &Words, cost: f64) -> Outcome<T> {
    let largest = T::MAX_COST.wide();
    if cost.abs() <= largest || cost == f64::INFINITY {
        return Ok(T::narrow(cost));
    }
    Err(words
        .fault(format_args!("{} is out of range: a cost is at most {largest:.0e} in size", words.quoted())))
}

pub(super) fn cost_of_logarithm(words: &Words) -> Outcome<f64> {
    let logarithm = words.number().ok_or_else(|| words.unexpected(ENTRY))?;
    // Programs that cannot write -inf write the lowest number instead.
    Ok(if logarithm < -f64::MAX_COST { f64::INFINITY } else { 0.0 - logarithm })
}

pub(super) fn cost_of_probability(words: &Words) -> Outcome<f64> {
    let word = words.bytes();
    let mut value = parse(word).ok_or_else(|| words.unexpected(ENTRY))?;
    let mut decades = 0.0;
    // 1e-400 is not 0, and its cost is well within range.
    if !value.is_normal()
        && let Some(mark) = word.iter().position(|byte| byte.eq_ignore_ascii_case(&b'e'))
        && let (Some(digits), Some(exponent)) = (parse(&word[..mark]), parse(&word[mark + 1..]))
    {
        (value, decades) = (digits, exponent);
    }
    if value < 0.0 {
        let cause = "is negative; a file of logarithms needs a name that ends in .LG";
        return Err(words.fault(format_args!("the entry {} {cause}", words.quoted())));
    }
    Ok(0.0 - (libm::log(value) + decades * LN_10))
}
