//! The files that the standard policy knows to be credentials or guardrails.
//!
//! They are recognised by the last names of their path, wherever that is: a copy of `.aws` in a
//! backup or in another user's home is as secret as the original.

use wasmhook_sdk::shell::{Invocation, mark};
use wasmhook_sdk::{Action, Folders};

/// The folders of agent runtimes' settings.
pub const FOLDERS: [&str; 6] = [".claude", ".codex", ".gemini", ".cursor", ".copilot", ".opencode"];

/// Whether a read or search exposes the contents of a credentials file.
pub fn reads_credentials(folders: &Folders, action: &Action) -> bool {
    match action {
        Action::Read(path) => with_names(path, is_credentials) || path.ends_with('*') && is_wanted(path),
        Action::Search(search) if !search.names_only => {
            action.reach(folders).iter().any(|path| is_wanted(path))
        }
        _ => false,
    }
}

/// A glob such as `.env*` or `.aws/*` asks for what its plain part names.
fn is_wanted(glob: &str) -> bool {
    with_names(glob.trim_end_matches(['*', '/']), |names| {
        is_credentials(names) || is_credentials_folder(names)
    })
}

/// Whether a command changes which hooks run without naming a file.
pub fn changes_hooks(command: &Invocation) -> bool {
    let by_us =
        ["trust", "install", "uninstall", "add"].iter().any(|verb| command.is(&format!("wasmhook {verb}")));
    (by_us || command.is("cargo uninstall wasmhook"))
        && !command.args.iter().any(|word| word == "--help" || word == "--print")
}

/// Whether a write or delete changes a file that decides which hooks run.
pub fn changes_guardrails(folders: &Folders, action: &Action, host_paths: &[String]) -> bool {
    let Some(path) = action.path() else { return false };
    let deletes = matches!(action, Action::Delete(_));
    let is_host_path = |own: &String| {
        let own = folders.resolve(own);
        folders.below(&own, path).is_some() || deletes && folders.below(path, &own).is_some()
    };
    host_paths.iter().any(is_host_path)
        || with_names(path, |names| match names {
            [.., "wasmhook.toml" | "managed-settings.json"]
            | [.., "bin", "wasmhook"]
            | ["", "etc", "wasmhook", ..] => true,
            [.., ".claude", "settings.json" | "settings.local.json"]
            | [.., ".gemini" | "gemini-cli", "settings.json" | "trustedfolders.json"] => true,
            [.., ".codex" | ".cursor", "hooks.json"]
            | [.., ".copilot" | "copilot", "settings.json" | "settings.local.json" | "config.json"]
            | [.., ".codex", "config.toml"]
            | [.., ".github" | ".copilot", "hooks", _] => true,
            [.., "opencode.json" | "opencode.jsonc"]
            | [.., ".opencode" | "opencode", "plugin" | "plugins", _] => true,
            // A copy or an archive may put anything in the folder.
            [.., ".github", "hooks"] => true,
            [.., folder] if FOLDERS.contains(folder) => true,
            [.., folder, name] => {
                FOLDERS.contains(folder) && (!mark::is_known(name) || name.starts_with('*'))
            }
            _ => false,
        })
}

fn with_names(path: &str, test: impl FnOnce(&[&str]) -> bool) -> bool {
    test(&path.to_ascii_lowercase().split('/').collect::<Vec<_>>())
}

fn is_credentials_folder(names: &[&str]) -> bool {
    matches!(names, [.., ".ssh" | ".aws" | ".azure" | ".kube" | ".gnupg"] | [.., ".config", "gcloud"])
}

fn is_credentials(names: &[&str]) -> bool {
    let Some(&file) = names.last() else { return false };
    let words = || file.split(['.', '-', '_']);
    let harmless =
        |word| matches!(word, "example" | "sample" | "template" | "dist" | "defaults" | "pub" | "public");
    if words().any(harmless) && (!names.contains(&".ssh") || file.ends_with(".pub")) {
        return false;
    }
    let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
    if matches!(extension, "md" | "js" | "mjs" | "ts" | "py" | "rs" | "go" | "rb") {
        return false;
    }
    match names {
        [.., ".ssh", name] => {
            !["config", "known_hosts", "authorized_keys"].iter().any(|plain| name.starts_with(plain))
        }
        [.., ".aws", "credentials"] | [.., ".aws", "sso" | "cli", "cache", _] => true,
        [.., ".azure", name] => name.contains("token") || name.starts_with("service_principal"),
        [.., "gcloud", name] => name.contains("credentials") || name.contains("tokens"),
        [.., "gcloud", "legacy_credentials", _, _] | [.., ".gnupg", "private-keys-v1.d", _] => true,
        ["", "home" | "users", _, ".npmrc"]
        | ["", "root", ".npmrc"]
        | [.., ".dev.vars" | "credentials.tfrc.json"] => true,
        [.., ".codex" | "opencode", "auth.json"]
        | [.., ".gemini", "oauth_creds.json"]
        | [.., "huggingface", "token"] => true,
        [.., ".kube", "config"] | [.., ".docker", "config.json"] | [.., "gh", "hosts.yml"] => true,
        [.., ".cargo", "credentials" | "credentials.toml"] | [.., ".claude", ".credentials.json"] => true,
        [.., ".netrc" | "_netrc" | ".git-credentials" | ".pgpass" | ".pypirc" | ".vault-token"] => true,
        [.., "id_rsa" | "id_dsa" | "id_ecdsa" | "id_ed25519" | "id_ecdsa_sk" | "id_ed25519_sk"] => true,
        // Most `.pem` files are certificates, which are public.
        _ if extension == "pem" => {
            !words().any(|word| word.contains("cert") || word.contains("chain") || word == "ca")
                || file.contains("key")
        }
        _ => matches!(extension, "env" | "key" | "p12" | "pfx" | "ppk") || file.starts_with(".env."),
    }
}
