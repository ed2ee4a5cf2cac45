//! Parses what real clients send, which is more than serde_json takes by default.

use serde::Deserialize;
use serde_json::Value;

/// A larger event is not judged, which at a gate denies it.
pub const MAX_EVENT_BYTES: usize = 128 << 20;

/// Parsing, cloning and dropping all recurse this deep, which any thread's stack can take.
const MAX_DEPTH: usize = 1000;

pub(super) fn parse(bytes: &[u8]) -> Result<Value, String> {
    if bytes.len() > MAX_EVENT_BYTES {
        return Err(format!("it is over the size limit of {} MB", MAX_EVENT_BYTES >> 20));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if bytes.trim_ascii().is_empty() {
        return Err("it is empty".to_owned());
    }
    serde_json::from_slice(bytes).or_else(|_| {
        let mut bytes = String::from_utf8_lossy(bytes).into_owned().into_bytes();
        if mend_and_measure(&mut bytes) > MAX_DEPTH {
            return Err(format!("its nesting is over the limit of {MAX_DEPTH} levels"));
        }
        let mut parser = serde_json::Deserializer::from_slice(&bytes);
        parser.disable_recursion_limit();
        let value = Value::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value));
        value.map_err(|error| format!("it is not valid JSON ({error})"))
    })
}

/// Turns each escaped lone surrogate into U+FFFD, as a JavaScript client does when it writes such a
/// string out, and returns the deepest nesting.
fn mend_and_measure(json: &mut [u8]) -> usize {
    let escaped = |json: &[u8], at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut at, mut in_string, mut depth, mut deepest) = (0, false, 0_usize, 0);
    while let Some(&byte) = json.get(at) {
        match byte {
            b'\\' => match (escaped(json, at), escaped(json, at + 6)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => at += 11,
                (Some(0xD800..=0xDFFF), _) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
                _ => at += 1,
            },
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
        at += 1;
    }
    deepest
}
