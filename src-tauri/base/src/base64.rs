//! Bytes as text, for a line of JSON: base64, with no padding.

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

pub fn encode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len() / 3 * 4 + 3);
    for three in bytes.chunks(3) {
        let bits = three.iter().zip([16, 8, 0]).fold(0, |bits, (byte, at)| bits | usize::from(*byte) << at);
        text.extend([18, 12, 6, 0][..=three.len()].iter().map(|at| char::from(DIGITS[bits >> at & 63])));
    }
    text
}

pub fn decode(text: &str) -> Option<Vec<u8>> {
    let mut values = [None; 256];
    DIGITS.iter().zip(0u32..).for_each(|(digit, value)| values[usize::from(*digit)] = Some(value));
    let mut bytes = Vec::with_capacity(text.len() / 4 * 3 + 2);
    for four in text.as_bytes().chunks(4) {
        let mut bits = 0;
        for (digit, at) in four.iter().zip([18, 12, 6, 0]) {
            bits |= values[usize::from(*digit)]? << at;
        }
        bytes.extend(&bits.to_be_bytes()[1..four.len()]);
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    #[test]
    fn bytes_of_any_length_come_back_and_other_text_is_refused() {
        assert_eq!(super::encode(b"watch"), "d2F0Y2g");
        let all: Vec<u8> = (0..=255).rev().collect();
        for length in 0..=all.len() {
            assert_eq!(super::decode(&super::encode(&all[..length])).unwrap(), &all[..length]);
        }
        assert_eq!(super::decode("d2 0"), None);
    }
}
