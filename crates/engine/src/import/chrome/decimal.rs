//! Decimal microseconds as whole picoseconds. A float would lose the last digits of a Unix time.

const PS_DIGITS: i32 = 6;
/// What is beyond is no time, and 128 bits hold sums of what is within.
const MAX_DIGITS: i32 = 34;

#[inline(always)]
pub fn picoseconds(text: &[u8]) -> Option<i128> {
    match plain(text) {
        None => general(text),
        time => time,
    }
}

/// The usual case: no sign, no exponent, nothing to round.
#[inline(always)]
fn plain(text: &[u8]) -> Option<i128> {
    let (mut digits, mut rest) = (0_u64, text);
    while let Some((&eight, after)) = rest.split_first_chunk()
        && let Some(value) = eight_digits(eight)
    {
        (digits, rest) = (digits.wrapping_mul(100_000_000).wrapping_add(value), after);
    }
    let mut decimals = None;
    while let [byte, after @ ..] = rest {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            b'.' if decimals.is_none() => decimals = Some(after.len()),
            _ => return None,
        }
        rest = after;
    }
    let digit_count = text.len() - usize::from(decimals.is_some());
    let scale: u64 = *[1_000_000, 100_000, 10_000, 1000, 100, 10, 1].get(decimals.unwrap_or(0))?;
    // In halves, as WebAssembly has no multiplication of 128 bits.
    let (high, low) = ((digits >> 32) * scale, (digits & 0xffff_ffff) * scale);
    (1..=19).contains(&digit_count).then_some((i128::from(high) << 32) + i128::from(low))
}

/// Joins neighbouring digits, then pairs, then fours.
#[inline(always)]
fn eight_digits(text: [u8; 8]) -> Option<u64> {
    const EACH: u64 = u64::MAX / 255;
    let digits = u64::from_le_bytes(text) ^ (EACH * b'0' as u64);
    if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}

fn general(text: &[u8]) -> Option<i128> {
    let text = str::from_utf8(text).ok()?.trim();
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let unsigned = number.strip_prefix(['-', '+']).unwrap_or(number);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let digits = digits.trim_start_matches('0');
    let shift = i32::from(exponent.parse::<i16>().ok()?) + PS_DIGITS - i32::try_from(fraction.len()).ok()?;
    let kept = i32::try_from(digits.len()).ok()? + shift;
    if digits.is_empty() || kept < 0 {
        return Some(0);
    }
    if kept > MAX_DIGITS {
        return None;
    }
    let (head, dropped) = digits.split_at((kept as usize).min(digits.len()));
    let value = head.parse::<i128>().unwrap_or(0) * 10_i128.pow(shift.max(0) as u32);
    let dropped = dropped.trim_end_matches('0');
    let rounds_up = dropped > "5" || (dropped == "5" && value % 2 == 1);
    Some((value + i128::from(rounds_up)) * if number.starts_with('-') { -1 } else { 1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_usual_case_agrees_with_the_general(text in "[0-9]{0,21}[./:]?[0-9]{0,8}") {
            proptest::prop_assert_eq!(picoseconds(text.as_bytes()), general(text.as_bytes()));
        }
    }

    #[test]
    fn reads_decimals_exactly() {
        let cases = [
            ("1715000000001000.123", Some(1_715_000_000_001_000_123_000)),
            ("1715000000001000.123456", Some(1_715_000_000_001_000_123_456)),
            ("6.1e1", Some(61_000_000)),
            ("1E-6", Some(1)),
            ("-2.5", Some(-2_500_000)),
            ("0.0000005", Some(0)),
            ("0.0000015", Some(2)),
            ("0.00000051", Some(1)),
            ("1e-400", Some(0)),
            ("1e400", None),
            ("NaN", None),
            (".", None),
            ("", None),
        ];
        for (text, expected) in cases {
            assert_eq!(picoseconds(text.as_bytes()), expected, "{text}");
        }
    }
}
