//! Sends writes under one folder to the same place under another.

use serde::Deserialize;
use wasmhook_sdk::prelude::*;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RedirectWrites {
    from: String,
    to: String,
}

impl Plugin for RedirectWrites {
    type Settings = Self;
    const GRANTS: &[&str] = &["rewrite"];

    fn configure(settings: Self) -> Result<Self> {
        if [&settings.from, &settings.to].iter().any(|path| path.is_empty() || path.contains('*')) {
            return Err("`from` and `to` must each name a folder, without wildcards".into());
        }
        Ok(Self { from: settings.from.replace('\\', "/"), to: settings.to.replace('\\', "/") })
    }

    fn handle(&self, event: &Event, _host: &Host) -> Result<Response> {
        let folders = &event.folders;
        let (from, to) = (folders.resolve(&self.from), folders.resolve(&self.to));
        // A folder inside `from` that is the destination, or the project itself, is left alone.
        let exempt = |path| {
            let inside_from = |folder| folders.below(&from, folder).is_some_and(|rest| !rest.is_empty());
            [&to, &folders.project]
                .iter()
                .any(|folder| inside_from(folder) && folders.below(folder, path).is_some())
        };

        let mut response = Response::pass();
        for (index, action) in event.actions.iter().enumerate() {
            match action {
                Action::Write(path) if !exempt(path) => {
                    if let Some(rest) = folders.below(&from, path) {
                        let target = folders.resolve_from(&to, &format!("./{rest}"));
                        let note = format!("Writes to {path} go to {target} instead.");
                        response = response.set_target(index, target).context(note);
                    }
                }
                Action::Opaque => return Ok(Response::ask("It is unclear where this call writes.")),
                _ => {}
            }
        }
        Ok(response)
    }
}

export_plugin!(RedirectWrites);

#[cfg(test)]
mod tests {
    use super::*;
    use wasmhook_sdk::Effect;
    use wasmhook_sdk::testing::{Given, configure};

    #[test]
    fn moves_only_writes_under_the_folder() {
        for (from, to, given, expected) in [
            ("/tmp", "scratch", Given::write("/tmp/a/b", ""), Some("/home/dev/project/scratch/a/b")),
            ("/tmp/", "~/s", Given::write("/tmp/~", ""), Some("/home/dev/s/~")),
            ("/tmp", "scratch", Given::write("/tmpfile", ""), None),
            ("/tmp", "scratch", Given::read("/tmp/a"), None),
            ("out", "out/safe", Given::write("out/safe/a", ""), None),
            ("out/old", "out", Given::write("out/old/a", ""), Some("/home/dev/project/out/a")),
            ("~", "scratch", Given::write("src/a", ""), None),
            (".", "/tmp/dry", Given::write("src/a", ""), Some("/tmp/dry/src/a")),
        ] {
            let plugin: RedirectWrites = configure(json!({"from": from, "to": to})).unwrap();
            let target = given.send(&plugin).effects.into_iter().find_map(|effect| match effect {
                Effect::SetTarget(edit) => Some(edit.value),
                _ => None,
            });
            assert_eq!(target.as_deref(), expected, "{from} -> {to}");
        }
    }

    #[test]
    fn refuses_a_glob() {
        assert!(configure::<RedirectWrites>(json!({"from": "/tmp/**", "to": "scratch"})).is_err());
    }
}
