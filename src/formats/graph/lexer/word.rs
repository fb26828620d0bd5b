//! One word of a chunk, and the quick ways to read it.

/// The bytes of a short word, then zeros. No word has the key 0.
pub(crate) type Key = [u64; 2];

/// The bits of a key that a word of each length fills.
const MASKS: [Key; size_of::<Key>() + 1] = {
    let (mut masks, mut length) = ([[0; 2]; size_of::<Key>() + 1], 1);
    while length < masks.len() {
        let mask = u128::MAX >> (128 - 8 * length);
        masks[length] = [mask as u64, (mask >> 64) as u64];
        length += 1;
    }
    masks
};

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 255;

#[derive(Clone, Copy)]
pub(crate) struct Word<'t> {
    /// It goes on past the word's end.
    window: &'t [[u8; 8]; 2],
    length: usize,
}

impl<'t> Word<'t> {
    #[inline(always)]
    pub fn new(chunk: &'t [u8], [start, end]: [u16; 2]) -> Self {
        let start = usize::from(start);
        let window =
            chunk[start..start + size_of::<Key>()].as_chunks().0.first_chunk().unwrap_or(&[[0; 8]; 2]);
        Self { window, length: usize::from(end) - start }
    }

    /// Its key, if it is short enough.
    #[inline(always)]
    pub fn key(self) -> Option<Key> {
        let mask = MASKS.get(self.length)?;
        Some([0, 1].map(|half| u64::from_le_bytes(self.window[half]) & mask[half]))
    }

    /// Its value, if it is up to eight digits. No branch depends on how many there are.
    #[inline(always)]
    pub fn digits(self) -> Option<u32> {
        let unused = 8usize.checked_sub(self.length)?;
        let digits = (u64::from_le_bytes(self.window[0]) ^ (ONES * u64::from(b'0'))) << (8 * unused);
        if (digits.wrapping_add(ONES * 6) | digits) & (ONES * 0xf0) != 0 {
            return None;
        }
        let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
        Some((fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32)
    }
}

/// The nearest `f64`. NaN is not a number.
#[inline]
pub(crate) fn parse(word: &[u8]) -> Option<f64> {
    fast_float2::parse(word).ok().filter(|value: &f64| !value.is_nan())
}
