//! Expands words: braces, `~`, quotes, variables and substitutions.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, SpecialParameter,
    TildeExpr, WordPiece, WordPieceWithSource,
};

use super::Doubt;
use super::mark::{self, ANY, NAME};
use super::state::Shell;
use super::walk::Walker;

const MAX_ALTERNATIVES: usize = 256;

/// What an expansion such as `${name%.*}` does to a value.
type Edit = Box<dyn Fn(&str) -> String>;

/// A word being built, which unquoted expansions may split into several.
#[derive(Default)]
struct Fields {
    done: Vec<String>,
    open: Option<String>,
}

impl Fields {
    fn push(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    /// `values` has several for `"$@"` or an array.
    fn expansion(&mut self, values: &[String], quoted: bool) {
        for (at, part) in values
            .iter()
            .flat_map(|value| value.split(move |c: char| !quoted && c.is_ascii_whitespace()))
            .enumerate()
        {
            if at > 0 {
                self.close();
            }
            if quoted || !part.is_empty() {
                self.push(part);
            }
        }
    }

    fn finish(mut self) -> Vec<String> {
        self.close();
        self.done
    }
}

impl Walker<'_> {
    /// The arguments that a word becomes.
    pub fn fields(&mut self, word: &str, shell: &mut Shell) -> Vec<String> {
        match super::parse::braces(word) {
            Some(parts) if parts.is_empty() => self.expand(word, shell, false),
            Some(parts)
                if let words = alternatives(&parts)
                    && words.len() <= MAX_ALTERNATIVES =>
            {
                words.iter().flat_map(|word| self.expand(word, shell, false)).collect()
            }
            _ => {
                self.doubt(Doubt::TooComplex);
                Vec::new()
            }
        }
    }

    /// A word that is not split, as in an assignment.
    pub fn text(&mut self, word: &str, shell: &mut Shell) -> String {
        self.expand(word, shell, true).join(" ")
    }

    /// The body of a here-document.
    pub fn document(&mut self, body: &str, expands: bool, shell: &mut Shell) -> String {
        if !expands || !body.contains(['$', '`']) {
            return body.to_owned();
        }
        let is_fit = super::parse::is_fit(body);
        let pieces = is_fit.then(|| word::parse_heredoc(body, &ParserOptions::default()).ok()).flatten();
        self.parsed(pieces, shell, true).join(" ")
    }

    /// Arithmetic runs nothing but its substitutions, and leaves a number in what it assigns.
    pub fn arithmetic(&mut self, expression: &str, shell: &mut Shell) {
        self.document(expression, true, shell);
        if let Some((name, _)) = expression.split_once('=') {
            shell.set(name.trim(), NAME);
        }
    }

    fn expand(&mut self, word: &str, shell: &mut Shell, whole: bool) -> Vec<String> {
        if !word.contains(['$', '`', '\\', '\'', '"', '~']) {
            return vec![word.to_owned()];
        }
        self.parsed(super::words::parse(word), shell, whole)
    }

    fn parsed(
        &mut self,
        pieces: Option<Vec<WordPieceWithSource>>,
        shell: &mut Shell,
        quoted: bool,
    ) -> Vec<String> {
        let mut fields = Fields::default();
        match pieces {
            Some(pieces) => self.pieces(&pieces, shell, quoted, &mut fields),
            None => self.doubt(Doubt::Syntax),
        }
        fields.finish()
    }

    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        shell: &mut Shell,
        quoted: bool,
        fields: &mut Fields,
    ) {
        for piece in pieces {
            match &piece.piece {
                WordPiece::Text(text) | WordPiece::SingleQuotedText(text) => fields.push(text),
                WordPiece::AnsiCQuotedText(text) => fields.push(&unescape(text)),
                WordPiece::EscapeSequence(text) => fields.push(text[1..].trim_start_matches('\n')),
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    if inner.is_empty() {
                        fields.push("");
                    }
                    self.pieces(inner, shell, true, fields);
                }
                WordPiece::TildeExpansion(tilde) => fields.push(&match tilde {
                    TildeExpr::Home => self.variable("HOME", shell).concat(),
                    TildeExpr::WorkingDir => shell.cwd.clone(),
                    TildeExpr::UserHome(user) if user == "root" => "/root".to_owned(),
                    TildeExpr::UserHome(user) => {
                        mark::locate(&self.variable("HOME", shell).concat(), &format!("../{user}"))
                    }
                    _ => self.variable("OLDPWD", shell).concat(),
                }),
                WordPiece::ParameterExpansion(expression) => {
                    fields.expansion(&self.parameter(expression, shell), quoted)
                }
                WordPiece::CommandSubstitution(script) | WordPiece::BackquotedCommandSubstitution(script) => {
                    let (printed, ()) = self.consume(|walker| walker.process(script, shell.subshell(), ""));
                    fields.expansion(&[printed.trim_end_matches('\n').to_owned()], quoted);
                }
                WordPiece::ArithmeticExpression(expression) => {
                    self.arithmetic(&expression.value, shell);
                    fields.push(&NAME.to_string());
                }
            }
        }
    }

    pub fn variable(&self, name: &str, shell: &Shell) -> Vec<String> {
        let inherited = || match name {
            "HOME" | "USERPROFILE" => self.folders.home.clone().unwrap_or(ANY.into()),
            "PWD" => shell.cwd.clone(),
            "TMPDIR" | "TMP" | "TEMP" => self.folders.temp.clone(),
            "CLAUDE_PROJECT_DIR" => self.folders.project.clone(),
            "USER" | "LOGNAME" | "UID" | "HOSTNAME" | "RANDOM" | "PPID" | "BASHPID" | "BASH_SOURCE" => {
                NAME.into()
            }
            "SHELL" | "BASH" => "/bin/bash".to_owned(),
            "IFS" => " ".to_owned(),
            _ => ANY.into(),
        };
        shell.variables.get(name).cloned().unwrap_or_else(|| vec![inherited()])
    }

    fn lookup(&self, parameter: &Parameter, shell: &Shell) -> Vec<String> {
        let nth = |values: Vec<String>, at: Option<usize>| match at {
            Some(at) => vec![
                values
                    .get(at)
                    .or(values.iter().find(|value| mark::is_anywhere(value)))
                    .cloned()
                    .unwrap_or_default(),
            ],
            None => values,
        };
        let parameters = || shell.parameters.clone().unwrap_or_else(|| vec![ANY.into()]);
        match parameter {
            Parameter::Named(name) => nth(self.variable(name, shell), Some(0)),
            Parameter::NamedWithIndex { name, index } => nth(self.variable(name, shell), index.parse().ok()),
            Parameter::NamedWithAllIndices { name, .. } => self.variable(name, shell),
            Parameter::Positional(at @ 1..) => nth(parameters(), Some(*at as usize - 1)),
            Parameter::Special(SpecialParameter::AllPositionalParameters { .. }) => parameters(),
            Parameter::Positional(0) | Parameter::Special(_) => vec![NAME.into()],
        }
    }

    fn parameter(&mut self, expression: &ParameterExpr, shell: &mut Shell) -> Vec<String> {
        use ParameterExpr as E;
        // These parts give no value that we use, but may hold a substitution.
        let unused = match expression {
            E::IndicateErrorIfNullOrUnset { error_message, .. } => error_message.clone(),
            E::Substring { offset, length, .. } => {
                Some(length.iter().fold(offset.value.clone(), |all, length| all + &length.value))
            }
            E::Parameter { parameter: Parameter::NamedWithIndex { index, .. }, .. } => Some(index.clone()),
            _ => None,
        };
        self.document(&unused.unwrap_or_default(), true, shell);
        let mut operand = |walker: &mut Self, word: &Option<String>| {
            walker.text(word.as_deref().unwrap_or_default(), shell)
        };
        let (parameter, edit): (_, Edit) = match expression {
            E::Parameter { parameter, indirect: false }
            | E::IndicateErrorIfNullOrUnset { parameter, indirect: false, .. } => {
                return self.lookup(parameter, shell);
            }
            // A variable that the line gives a default is most likely not in the environment.
            E::UseDefaultValues { parameter, default_value, .. }
            | E::AssignDefaultValues { parameter, default_value, .. } => {
                let (default, mut value) = (operand(self, default_value), self.lookup(parameter, shell));
                if value.concat().trim_start_matches(ANY).is_empty() {
                    value = vec![default];
                }
                if let (E::AssignDefaultValues { .. }, Parameter::Named(name)) = (expression, parameter) {
                    shell.variables.insert(name.clone(), value.clone());
                }
                return value;
            }
            E::UseAlternativeValue { alternative_value, .. } => {
                return vec![operand(self, alternative_value)];
            }
            E::ParameterLength { .. } => return vec![NAME.into()],
            E::RemoveSmallestPrefixPattern { parameter, pattern, .. }
            | E::RemoveLargestPrefixPattern { parameter, pattern, .. }
            | E::RemoveSmallestSuffixPattern { parameter, pattern, .. }
            | E::RemoveLargestSuffixPattern { parameter, pattern, .. } => {
                let prefix = matches!(
                    expression,
                    E::RemoveSmallestPrefixPattern { .. } | E::RemoveLargestPrefixPattern { .. }
                );
                let from_start = matches!(
                    expression,
                    E::RemoveSmallestPrefixPattern { .. } | E::RemoveLargestSuffixPattern { .. }
                );
                let glob = operand(self, pattern);
                (parameter, Box::new(move |value| trim(value, &glob, prefix, from_start).to_owned()))
            }
            E::ReplaceSubstring { parameter, pattern, replacement, .. } => {
                let (old, new) = (operand(self, &Some(pattern.clone())), operand(self, replacement));
                (parameter, Box::new(move |value| value.replace(&old, &new)))
            }
            E::LowercasePattern { parameter, .. } => (parameter, Box::new(str::to_lowercase)),
            E::UppercasePattern { parameter, .. } => (parameter, Box::new(str::to_uppercase)),
            E::Substring { parameter, .. } => {
                (parameter, Box::new(|value| if value.contains(['/', ANY]) { ANY } else { NAME }.into()))
            }
            _ => return vec![ANY.into()],
        };
        self.lookup(parameter, shell).iter().map(|value| edit(value)).collect()
    }
}

/// `${value#glob}` and its kin. The cut is looked for from the start of the value, or from its end.
fn trim<'a>(value: &'a str, glob: &str, prefix: bool, from_start: bool) -> &'a str {
    // Here `*` also matches a `/`.
    let fits = |part: &str| fast_glob::glob_match(glob.replace('/', "\0"), part.replace('/', "\0"));
    let cuts = value.char_indices().map(|(at, _)| at).chain([value.len()]).filter(|_| value.len() < 1024);
    let mut kept = cuts.map(|at| value.split_at(at)).filter_map(|(head, tail)| {
        if prefix { fits(head).then_some(tail) } else { fits(tail).then_some(head) }
    });
    if from_start { kept.next() } else { kept.next_back() }.unwrap_or(value)
}

/// Stops growing once there are too many. A sequence such as `{1..100}` is one unknown name.
fn alternatives(parts: &[BraceExpressionOrText]) -> Vec<String> {
    parts.iter().fold(vec![String::new()], |starts, part| {
        let member = |member: &BraceExpressionMember| match member {
            BraceExpressionMember::Child(parts) => alternatives(parts),
            _ => vec![NAME.into()],
        };
        let ends = match part {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => members.iter().flat_map(member).collect(),
        };
        starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")))
            .take(MAX_ALTERNATIVES + 1)
            .collect()
    })
}

/// The backslash escapes of `$'...'` and `printf`.
pub(super) fn unescape(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text);
    while let Some((before, escape)) = rest.split_once('\\') {
        plain += before;
        let (radix, most, digits) = match escape.as_bytes().first() {
            Some(b'x') => (16, 2, &escape[1..]),
            Some(b'u') => (16, 4, &escape[1..]),
            _ => (8, 3, escape),
        };
        let length = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        let mut after = escape.chars();
        let (character, tail) = match u32::from_str_radix(&digits[..length], radix) {
            Ok(code) => (char::from_u32(code), &digits[length..]),
            Err(_) => {
                let character = after.next().map(|letter| match letter {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    _ => letter,
                });
                (character, after.as_str())
            }
        };
        plain.extend(character);
        rest = tail;
    }
    plain + rest
}
