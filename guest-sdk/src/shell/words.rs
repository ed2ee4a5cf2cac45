//! Parses a word that may hold a here-document, as `"$(cat <<'EOF' ... EOF)"` does.
//!
//! The word parser knows nothing of here-documents, so a quote or a bracket in one misleads it about
//! where the substitution ends. Agents write every commit message this way.

use std::ops::Range;

use brush_parser::ParserOptions;
use brush_parser::word::{self, WordPiece, WordPieceWithSource};

use super::parse::is_fit;

pub(super) fn parse(text: &str) -> Option<Vec<WordPieceWithSource>> {
    let plain = |text: &str| is_fit(text).then(|| word::parse(text, &ParserOptions::default()).ok())?;
    let mut bodies = bodies(text);
    if bodies.is_empty() {
        return plain(text);
    }
    let mut blanked = text.to_owned();
    for body in &bodies {
        blanked.replace_range(body.clone(), &"_".repeat(body.len()));
    }
    // The guess holds only if each body lies in a substitution, whose real text is then parsed in full.
    let restored = plain(&blanked).map(|mut pieces| {
        restore(&mut pieces, text, &mut bodies);
        pieces
    });
    restored.filter(|_| bodies.is_empty()).or_else(|| plain(text))
}

/// What look like the bodies of here-documents.
fn bodies(text: &str) -> Vec<Range<usize>> {
    let (mut bodies, mut open, mut at) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        match open {
            Some((start, delimiter)) if line.trim() == delimiter => {
                bodies.push(start..at);
                open = None;
            }
            Some(_) => {}
            None => {
                let after = line
                    .split_once("<<")
                    .map(|(_, after)| after.trim_start_matches(['-', ' ', '\'', '"', '\\']));
                let delimiter = after.and_then(|after| {
                    after.split(|c: char| c.is_whitespace() || "'\"<>|;&)".contains(c)).next()
                });
                open = delimiter.filter(|name| !name.is_empty()).map(|name| (at + line.len(), name));
            }
        }
        at += line.len();
    }
    bodies
}

fn restore(pieces: &mut [WordPieceWithSource], text: &str, bodies: &mut Vec<Range<usize>>) {
    for WordPieceWithSource { piece, start_index, end_index } in pieces {
        match piece {
            WordPiece::DoubleQuotedSequence(inner) => restore(inner, text, bodies),
            WordPiece::CommandSubstitution(script) => {
                *script = text[*start_index + "$(".len()..*end_index - 1].to_owned();
                bodies.retain(|body| body.start < *start_index || body.end > *end_index);
            }
            _ => {}
        }
    }
}
