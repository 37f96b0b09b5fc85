//! Decimal microseconds as whole picoseconds. A float would lose the last digits of a Unix time.

const PS_DIGITS: i32 = 6;
/// What is beyond is no time, and 128 bits hold sums of what is within.
const MAX_DIGITS: i32 = 34;

#[inline(always)]
pub fn picoseconds(text: &[u8]) -> Option<i128> {
    plain(text).or_else(|| general(text))
}

/// The usual case: no sign, no exponent, nothing to round.
#[inline(always)]
fn plain(text: &[u8]) -> Option<i128> {
    let mut digits = 0_u64;
    let mut point = None;
    for (place, &byte) in text.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits.wrapping_mul(10).wrapping_add(u64::from(byte - b'0')),
            b'.' if point.is_none() && place > 0 => point = Some(place + 1),
            _ => return None,
        }
    }
    let digit_count = text.len() - usize::from(point.is_some());
    let scale: u64 = *[1_000_000, 100_000, 10_000, 1000, 100, 10, 1].get(text.len() - point.unwrap_or(text.len()))?;
    (1..=19).contains(&digit_count).then(|| i128::from(digits) * i128::from(scale))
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
    use super::picoseconds;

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
