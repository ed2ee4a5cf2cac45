//! A plugin that takes the event's command as steps, such as `set a 1; get a`, and reports what each
//! gave in a message.

use std::time::Duration;

use wasmhook_sdk::HttpRequest;
use wasmhook_sdk::prelude::*;

fn reach(event: &Event, host: &Host) -> Result<Response> {
    let steps = event.commands().flat_map(|command| command.split("; "));
    let results = steps
        .map(|step| take(&step.split(' ').collect::<Vec<_>>(), event, host))
        .collect::<Result<Vec<_>>>()?;
    Ok(Response::pass().message(results.join("; ")))
}

fn take(step: &[&str], event: &Event, host: &Host) -> Result<String> {
    let (absolute, done) = (|path| event.folders.resolve(path), |()| "done".to_owned());
    Ok(match *step {
        ["fs-read", path] => std::fs::read_to_string(path)?,
        ["fs-read-absolute", path] => std::fs::read_to_string(absolute(path))?,
        ["fs-write", path] => std::fs::write(path, "new").map(done)?,
        ["fs-remove", path] => std::fs::remove_file(path).map(done)?,
        ["leak-files", path] => loop {
            std::mem::forget(std::fs::File::open(path)?);
        },
        ["leak-listings", path] => loop {
            std::mem::forget(std::fs::read_dir(path)?);
        },
        ["fs-touch", path] => {
            use wasip2::filesystem::types::{NewTimestamp::Now, PathFlags};
            let (folder, _) = wasip2::filesystem::preopens::get_directories().remove(0);
            folder.set_times_at(PathFlags::SYMLINK_FOLLOW, path, Now, Now).map(done)?
        }
        ["read", path] => host.read(path)?.unwrap_or("none".to_owned()),
        ["write", path] => host.write(path, "new").map(done)?,
        ["variables"] => format!("{:?}", std::env::vars().collect::<Vec<_>>()),
        ["env", name] => host.env(name)?,
        ["leak", name] => panic!("{}", host.env(name)?),

        ["resolve", path] => host.resolve(&absolute(path)),
        ["exists", path] => host.exists(&absolute(path)).to_string(),
        ["names", path] => host.names_in(&absolute(path)).join(","),
        ["branch", path] => host.git_branch(&absolute(path)).unwrap_or("none".to_owned()),

        ["get", key] => host.state().get(key)?.unwrap_or("none".to_owned()),
        ["set", key, value] => host.state().set(key, &value).map(done)?,
        ["set", key, value, ms] => {
            host.state().set_for(key, &value, Duration::from_millis(ms.parse()?)).map(done)?
        }
        ["fill", key, bytes] => host.state().set(key, &"x".repeat(bytes.parse()?)).map(done)?,
        ["delete", key] => {
            host.state().delete(key);
            done(())
        }
        ["session-get", key] => host.session_state().get(key)?.unwrap_or("none".to_owned()),
        ["session-set", key, value] => host.session_state().set(key, &value).map(done)?,

        ["fetch", url] => {
            host.fetch(&HttpRequest::get(url)).map(|got| format!("{} {}", got.status, got.body.len()))?
        }
        ["post", url, bytes] => {
            host.fetch(&HttpRequest::post(url, &json!("x".repeat(bytes.parse()?))))?.status.to_string()
        }
        ["try-fetch", url] => host.fetch(&HttpRequest::get(url)).is_ok().to_string(),

        ["sleep", ms] => {
            std::thread::sleep(Duration::from_millis(ms.parse()?));
            done(())
        }
        _ => return Err(format!("no such step as {step:?}").into()),
    })
}

export_hook!(reach);
