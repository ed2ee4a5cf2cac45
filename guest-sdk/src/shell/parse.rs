//! Calls the parser, and keeps from it the text on which it is known to panic or to take for ever.
//! Any other such text runs out of fuel.

use brush_parser::ast::Program;
use brush_parser::word::{self, BraceExpressionOrText};
use brush_parser::{ParserOptions, Token};

/// The parser's time doubles with each level of these.
const MAX_PARENTHESES: usize = 12;
const MAX_BRACES: usize = 8;

/// Put after every script. The tokenizer never ends if its input does so between two tokens while
/// a here-document with an empty delimiter is open.
const LAST_WORD: &str = "\u{E00F}";

pub(super) fn script(text: &str) -> Option<Program> {
    let (options, text) = (ParserOptions::default(), (!text.contains(LAST_WORD)).then_some(text)?);
    let ended = [text, LAST_WORD].join("\n");
    let mut tokens = brush_parser::uncached_tokenize_str(&ended, &options.tokenizer_options()).ok()?;
    tokens.pop().filter(|last| last.to_str() == LAST_WORD && suits_the_parser(&tokens))?;
    brush_parser::parse_tokens(&tokens, &options).ok()
}

fn suits_the_parser(tokens: &[Token]) -> bool {
    let mut depth = 0_usize;
    tokens.windows(2).all(|pair| {
        match &pair[0] {
            Token::Operator(sign, _) if sign == "(" => depth += 1,
            Token::Operator(sign, _) if sign == ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let is_huge_descriptor = matches!(pair, [Token::Word(word, at), Token::Operator(sign, next)]
            if at.end.index == next.start.index && sign.starts_with(['<', '>'])
                && word.bytes().all(|byte| byte.is_ascii_digit()) && word.parse::<i32>().is_err());
        depth <= MAX_PARENTHESES && !is_huge_descriptor
    })
}

/// The parts of a word that has braces to expand, and none for any other word.
pub(super) fn braces(word: &str) -> Option<Vec<BraceExpressionOrText>> {
    if !(word.contains('{') && word.contains([',', '.'])) {
        return Some(Vec::new());
    }
    let can_parse = is_fit(word)
        && brace_depth(word) <= MAX_BRACES
        && !overflows::<i64>(word, "{")
        && !overflows::<i64>(word, "..");
    can_parse.then(|| {
        word::parse_brace_expansions(word, &ParserOptions::default()).ok().flatten().unwrap_or_default()
    })
}

/// Whether the parser of words can take this text.
pub(super) fn is_fit(word: &str) -> bool {
    let expanded = &word.as_bytes()[word.find('$').unwrap_or(word.len())..];
    // A bare `[` starts every colour code, and is no trouble.
    let is_shallow = |(open, close): (&[u8], u8)| {
        let mut depth = 0_usize;
        (0..expanded.len()).all(|at| {
            depth = (depth + usize::from(expanded[at..].starts_with(open)))
                .saturating_sub((expanded[at] == close).into());
            depth <= MAX_PARENTHESES
        })
    };
    [(&b"("[..], b')'), (b"{", b'}'), (b"$[", b']')].into_iter().all(is_shallow)
        && word.split(']').all(has_few_subscripts)
        && !overflows::<usize>(word, "~")
}

/// Each open subscript, as in `${a[`, makes an expansion inside it twenty times as slow to parse.
fn has_few_subscripts(text: &str) -> bool {
    let opens = |after: &&str| {
        after.trim_start_matches(|c: char| c.is_alphanumeric() || "_#!".contains(c)).starts_with('[')
    };
    text.rsplit_once("${").is_none_or(|(before, _)| before.split("${").skip(1).filter(opens).count() < 2)
}

/// Whether a number after this sign is too large for the type that the parser gives it.
fn overflows<Number: std::str::FromStr>(word: &str, sign: &str) -> bool {
    word.split(sign).skip(1).any(|after| {
        let digits = after.trim_start_matches(['+', '-', '.']).split(|c: char| !c.is_ascii_digit()).next();
        digits.is_some_and(|digits| !digits.is_empty() && digits.parse::<Number>().is_err())
    })
}

/// How deep the braces outside quotes go.
fn brace_depth(word: &str) -> usize {
    let (mut letters, mut quote, mut depth, mut deepest) = (word.chars(), None, 0_usize, 0);
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            ('\\', None | Some('"')) => drop(letters.next()),
            ('\'' | '"', None) => quote = Some(letter),
            ('{', None) => depth += 1,
            ('}', None) => depth = depth.saturating_sub(1),
            _ => quote = quote.filter(|open| *open != letter),
        }
        deepest = deepest.max(depth);
    }
    deepest
}
