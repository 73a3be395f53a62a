//! What the targets share.

use std::time::Duration;

use certes_lasso::Budget;

/// Enough to reach every stage of an engine, and little enough to keep the fuzzer moving.
pub fn budget() -> Budget {
    Budget::unlimited().with_time(Duration::from_millis(50)).with_states(200).with_memory(64 << 20)
}

/// The files in one input, which form feeds set apart. Those that are missing are empty.
pub fn files<const N: usize>(text: &str) -> [&str; N] {
    let mut files = text.splitn(N, '\u{c}');
    [(); N].map(|()| files.next().unwrap_or_default())
}

const EDGES: [&str; 14] = [
    "0",
    "1",
    "-1",
    "63",
    "64",
    "65",
    "128",
    "32767",
    "2147483647",
    "(-2147483647-1)",
    "4294967295",
    "9007199254740991",
    "9223372036854775807",
    "-9223372036854775807",
];

/// Half the time, puts a number at an edge, or replaces a word, a symbol or a bracketed part by another of the
/// text. Changes to bytes seldom get past a parser and a type checker.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = fastrand::Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| rng.bool());
    match text.and_then(|text| with_a_part_replaced(text, &mut rng)).filter(|new| new.len() <= max_size) {
        Some(new) => {
            data[..new.len()].copy_from_slice(new.as_bytes());
            new.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn with_a_part_replaced(text: &str, rng: &mut fastrand::Rng) -> Option<String> {
    let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    let is_symbol = |byte: u8| b"+-*/<>=!&|#%^~\\:.".contains(&byte);
    let is_symbolic = rng.u8(..4) == 0;
    let belongs = if is_symbolic { is_symbol } else { is_word };
    let (mut parts, mut opened, mut start) = (Vec::new(), Vec::new(), 0);
    for run in text.as_bytes().chunk_by(|&one, &next| belongs(one) && belongs(next)) {
        let end = start + run.len();
        match run[0] {
            first if belongs(first) => parts.push(start..end),
            b'(' | b'[' | b'{' if !is_symbolic => opened.push(start),
            b')' | b']' | b'}' => parts.extend(opened.pop().map(|opening| opening..end)),
            _ => {}
        }
        start = end;
    }
    let numbers = parts.iter().filter(|part| text.as_bytes()[part.start].is_ascii_digit());
    let (old, new) = match rng.choice(Vec::from_iter(numbers)).filter(|_| rng.u8(..3) == 0) {
        Some(number) => (number, rng.choice(EDGES)?),
        None => (rng.choice(&parts)?, &text[rng.choice(&parts)?.clone()]),
    };
    Some([&text[..old.start], new, &text[old.end..]].concat())
}
