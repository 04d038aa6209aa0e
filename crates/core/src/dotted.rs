//! Versions that are written with dots, as in a driver's `580.82.07` or a folder's `cuda-12.9`.

/// The numbers in `text` without its final zeros. They compare as versions do: 12.9 is below 12.10.
#[inline]
pub(crate) fn numbers(text: &str) -> Vec<u32> {
    let (mut numbers, mut is_in_one) = (Vec::<u32>::new(), false);
    for &byte in text.as_bytes() {
        match (byte, numbers.last_mut()) {
            (b'0'..=b'9', Some(last)) if is_in_one => {
                *last = last.saturating_mul(10).saturating_add(u32::from(byte - b'0'));
            }
            (b'0'..=b'9', _) => numbers.push(u32::from(byte - b'0')),
            _ => {}
        }
        is_in_one = byte.is_ascii_digit();
    }
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    numbers
}

#[test]
fn dotted_versions_compare_as_numbers() {
    for (low, high) in [("580.65.06", "580.82"), ("580.82", "580.178"), ("v9.2", "v12"), ("", "1")]
    {
        assert!(numbers(low) < numbers(high), "{low} < {high}");
    }
    assert_eq!(numbers("580.82"), numbers("580.82.0"));
    assert!(numbers("580.82.07") > numbers("580.82"));
}
