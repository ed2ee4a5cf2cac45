//! Keeps text from events and plugins from controlling the terminal.

/// Shows control characters, other than line breaks and tabs, as escapes.
pub fn plain(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            _ if c.is_control() || reorders(c) => shown.extend(c.escape_default()),
            _ => shown.push(c),
        }
    }
    shown
}

/// Prints a report. A reader that has gone away, as `head` does, is no error.
pub fn print(lines: &[String]) {
    use std::io::Write;
    let _ = writeln!(std::io::stdout(), "{}", plain(&lines.join("\n")));
}

/// Fails unless the user agrees, or has done so with a flag.
pub fn confirm(question: &str, yes: bool) -> anyhow::Result<()> {
    let mut answer = String::new();
    if !yes {
        eprint!("{question} [y/N] ");
        anyhow::ensure!(
            std::io::stdin().read_line(&mut answer)? > 0,
            "there is nobody to ask; pass `--yes` to agree"
        );
    }
    anyhow::ensure!(
        yes || matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"),
        "nothing was changed"
    );
    Ok(())
}
