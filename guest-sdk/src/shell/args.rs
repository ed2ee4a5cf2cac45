//! A command's arguments, sorted into options and operands as getopt would.

/// Options and operands. Methods take the spellings of an option as one string, such as `"-f --force"`.
#[derive(Clone, Debug, Default)]
pub struct Args<'a> {
    options: Vec<(String, Option<&'a str>)>,
    /// The arguments that are not options.
    pub operands: Vec<&'a str>,
    /// How many operands come before a `--`, if there is one.
    pub before_dashes: Option<usize>,
}

impl<'a> Args<'a> {
    /// Options may be anywhere. `with_value` spells those that take a value, such as `"-o --output"`.
    pub fn parse(words: &'a [String], with_value: &str) -> Self {
        Self::read(words, with_value, false).0
    }

    /// Reads only the options before the first operand, and returns the words from there on.
    pub fn leading(words: &'a [String], with_value: &str) -> (Self, &'a [String]) {
        Self::read(words, with_value, true)
    }

    fn read(mut words: &'a [String], with_value: &str, stop: bool) -> (Self, &'a [String]) {
        let takes_value = |option: &str| with_value.split(' ').any(|spelling| spelling == option);
        let mut args = Self::default();
        while let [word, rest @ ..] = words {
            let is_option = word.len() > 1 && word.starts_with('-') && args.before_dashes.is_none();
            if stop && !is_option {
                break;
            }
            words = rest;
            let mut next = || words.split_off_first().map(String::as_str);
            if !is_option {
                args.operands.push(word);
            } else if word == "--" {
                args.before_dashes = Some(args.operands.len());
            } else if let Some((name, value)) = word.split_once('=').filter(|_| word.starts_with("--")) {
                args.options.push((name.to_owned(), Some(value)));
            } else if takes_value(word) {
                args.options.push((word.clone(), next()));
            } else if word.starts_with("--") {
                args.options.push((word.clone(), None));
            } else {
                for (at, letter) in word.char_indices().skip(1) {
                    let (name, attached) = (format!("-{letter}"), &word[at + letter.len_utf8()..]);
                    if takes_value(&name) {
                        args.options.push((name, if attached.is_empty() { next() } else { Some(attached) }));
                        break;
                    }
                    args.options.push((name, None));
                }
            }
        }
        (args, words)
    }

    /// Whether the option is given. A long one may be cut short, as `--har` for `--hard`.
    pub fn has(&self, spellings: &str) -> bool {
        let names =
            |given: &str, spelling: &str| given == spelling || given.len() > 4 && spelling.starts_with(given);
        self.options.iter().any(|(given, _)| spellings.split(' ').any(|spelling| names(given, spelling)))
    }

    /// The option's values, in order.
    pub fn values(&self, spellings: &str) -> impl Iterator<Item = &'a str> {
        let given = self
            .options
            .iter()
            .filter(move |(given, _)| spellings.split(' ').any(|spelling| spelling == given));
        given.filter_map(|(_, value)| *value)
    }

    /// The option's last value.
    pub fn value(&self, spellings: &str) -> Option<&'a str> {
        self.values(spellings).last()
    }
}

/// Whether `args` start with the plain words of `pattern`, and hold its flags. We do not know which
/// options take a value, so a word that follows one may be passed over.
pub(super) fn spells<'a>(args: &[String], pattern: impl Iterator<Item = &'a str>) -> bool {
    let (flags, words): (Vec<_>, Vec<_>) = pattern.partition(|word| word.starts_with('-'));
    let (mut wanted, mut after_option) = (&words[..], false);
    for arg in args {
        match wanted {
            [next, rest @ ..] if arg == next => wanted = rest,
            [_, ..] if !(arg.starts_with(['-', '+']) || after_option) => return false,
            _ => {}
        }
        after_option = arg.starts_with('-') && !arg.contains('=');
    }
    let given = Args::parse(args, "");
    let has = |flag: &&str| {
        let letters = || flag.chars().skip(1).all(|letter| given.has(&format!("-{letter}")));
        args.iter().any(|arg| arg == flag || arg.split('=').next() == Some(flag))
            || !flag.starts_with("--") && letters()
    };
    wanted.is_empty() && flags.iter().all(has)
}
