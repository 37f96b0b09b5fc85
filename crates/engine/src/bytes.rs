//! Short strings, sixteen bytes at a time. WebAssembly's `memcmp` goes byte by byte, and memchr is slow to start.

use std::cmp::Ordering;
use wide::u8x16;

/// A bit for each byte of `block` that is one of `wanted`.
#[inline(always)]
fn marks<const N: usize>(block: &[u8; 16], wanted: [u8; N]) -> u32 {
    const { assert!(N <= 5) };
    let block = u8x16::new(*block);
    // Written out, as code that is compiled for size unrolls no loop.
    let found = equal_to(block, wanted[0]) | equal_to(block, wanted[1 % N]) | equal_to(block, wanted[2 % N]);
    (found | equal_to(block, wanted[3 % N]) | equal_to(block, wanted[4 % N])).move_mask() as u32
}

#[inline(always)]
fn equal_to(block: u8x16, byte: u8) -> u8x16 {
    block.cmp_eq(u8x16::new([byte; 16]))
}

/// The position of the first of `wanted`, from `at` on.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], mut at: usize, wanted: [u8; N]) -> Option<usize> {
    while let Some(block) = bytes.get(at..)?.first_chunk() {
        match marks(block, wanted) {
            0 => at += 16,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    find_in_tail(bytes, at, wanted)
}

#[cold]
#[inline(never)]
fn find_in_tail<const N: usize>(bytes: &[u8], at: usize, wanted: [u8; N]) -> Option<usize> {
    (at..bytes.len()).find(|&at| wanted.contains(&bytes[at]))
}

/// A bit for each place where two blocks differ.
#[inline(always)]
pub fn differences(a: &[u8; 16], b: &[u8; 16]) -> u32 {
    u8x16::new(*a).cmp_eq(u8x16::new(*b)).move_mask() as u32 ^ 0xffff
}

/// A number that [`number_len`] finds is shorter.
pub const NUMBER_BYTES: usize = 32;

/// How many digits, points, minus signs and slashes, which are neighbours in ASCII, `text` begins with. `None` for 0 or all.
#[inline(always)]
pub fn number_len(text: &[u8; NUMBER_BYTES]) -> Option<usize> {
    let blocks = text.as_chunks().0;
    let len = (digits(&blocks[0]) | digits(&blocks[1]) << 16).trailing_ones() as usize;
    (1..NUMBER_BYTES).contains(&len).then_some(len)
}

#[inline(always)]
fn digits(block: &[u8; 16]) -> u32 {
    let from_minus = u8x16::new(*block) - u8x16::new([b'-'; 16]);
    from_minus.min(u8x16::new([b'9' - b'-'; 16])).cmp_eq(from_minus).move_mask() as u32
}

/// How many bytes two strings share at their start.
#[inline(always)]
fn common_len(a: &[u8], b: &[u8]) -> usize {
    let len = a.len().min(b.len());
    let Some(last) = len.checked_sub(16) else {
        let mut at = 0;
        while at < len && a[at] == b[at] {
            at += 1;
        }
        return at;
    };
    let mut at = 0;
    // The last block overlaps the one before it.
    while let (Some(left), Some(right)) = (a[at..].first_chunk(), b[at..].first_chunk()) {
        match differences(left, right) {
            0 if at == last => break,
            0 => at = last.min(at + 16),
            differing => return at + differing.trailing_zeros() as usize,
        }
    }
    len
}

#[inline(always)]
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let shared = common_len(a, b);
    a.get(shared).cmp(&b.get(shared))
}

#[inline(always)]
pub fn are_equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    match (a.len(), a.first_chunk::<8>(), a.last_chunk::<8>()) {
        (..=16, first @ Some(_), last) => first == b.first_chunk() && last == b.last_chunk(),
        _ => common_len(a, b) == a.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_odd_byte_is_found_at_any_place_and_length() {
        for (len, odd) in (0..70).flat_map(|len| (0..=len).map(move |odd| (len, odd))) {
            let (plain, marked) = (vec![b'a'; len], Vec::from_iter((0..len).map(|at| b'a' + u8::from(at == odd))));
            assert_eq!((common_len(&plain, &marked), common_len(&plain[..odd], &plain)), (odd, odd));
            assert_eq!((are_equal(&plain, &marked), are_equal(&plain[..odd], &plain)), (odd == len, odd == len));
            for (a, b) in [(&plain[..], &marked[..]), (&marked, &plain), (&plain[..odd], &plain)] {
                assert_eq!(compare(a, b), a.cmp(b));
            }
            for from in 0..len + 2 {
                assert_eq!(find_any(&marked, from, *b"xb"), (from..len).find(|&at| at == odd));
            }
        }
    }
}
