//! The policy of each project, as of now. Each event looks at the files' stamps, so a change holds
//! from the next event on, and an idle server has nothing to watch.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant, SystemTime};

use wasmhook::{Audit, Config, Folders, Hooks, LastGood, Layers, Sandbox};

use crate::{Policy, long_lived_sandbox};

const MAX_PROJECTS: usize = 256;

/// Two writes within this time may leave the same stamp.
const CLOCK_GRAIN: Duration = Duration::from_millis(50);

pub struct Policies {
    policy: Policy,
    pub sandbox: Sandbox,
    /// It has no hooks, and knows of every version's background work.
    root: Hooks,
    versions: RwLock<HashMap<Layers, Arc<Version>>>,
    last_good: LastGood,
}

pub struct Version {
    pub config: Config,
    pub hooks: Hooks,
    pub audit: Option<Arc<Audit>>,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// When to load it again whatever the stamps say.
    doubtful_from: Option<Instant>,
}

#[derive(PartialEq)]
struct Stamp {
    length: u64,
    modified: Option<SystemTime>,
    /// These show a file that was swapped or edited with its time kept.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

fn stamp(path: &Path) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    // A link to nothing is a config that has gone missing, and not the absence of one.
    let link = path.symlink_metadata().ok()?;
    let file = if link.is_symlink() { path.metadata().unwrap_or(link) } else { link };
    Some(Stamp {
        length: file.len(),
        modified: file.modified().ok(),
        #[cfg(unix)]
        inode: (file.ino(), file.ctime(), file.ctime_nsec()),
    })
}

impl Version {
    fn is_current(&self) -> bool {
        self.doubtful_from.is_none_or(|time| Instant::now() < time)
            && self.stamps.iter().all(|(path, then)| stamp(path) == *then)
    }
}

impl Policies {
    pub fn new(policy: Policy) -> Self {
        let sandbox = long_lived_sandbox();
        let root = Hooks::new(sandbox.clone(), Config::empty());
        Self { policy, sandbox, root, versions: RwLock::default(), last_good: LastGood::default() }
    }

    /// Compiles what applies in the server's own folder, and says what is wrong with it.
    pub async fn warm_up(&self) -> Vec<String> {
        let version = self.of(self.policy.here());
        crate::check::faults(version.config.sources(), &version.hooks.prepare().await)
    }

    pub fn at(&self, folders: &Folders) -> Arc<Version> {
        self.of(self.policy.layers(folders))
    }

    pub async fn finish_background(&self) {
        self.root.finish_background().await;
    }

    fn of(&self, layers: Layers) -> Arc<Version> {
        let known = self.versions.read().unwrap_or_else(PoisonError::into_inner).get(&layers).cloned();
        match known {
            Some(version) if version.is_current() => version,
            old => tokio::task::block_in_place(|| self.keep(&layers, self.load(&layers, old.as_deref()))),
        }
    }

    /// A file is stamped before it is read, so that no change can slip in between. Only a load shows
    /// which files those are, so if they were others, the next event loads again.
    fn load(&self, layers: &Layers, old: Option<&Version>) -> Version {
        let files = old.map_or(&[][..], |old| old.config.files());
        let stamps: Vec<_> = files.iter().map(|path| (path.clone(), stamp(path))).collect();
        let config = layers.reload(&self.last_good);

        let is_fresh = |stamp: &Stamp| {
            stamp.modified.is_some_and(|time| time.elapsed().is_ok_and(|age| age < CLOCK_GRAIN))
        };
        let doubt = match () {
            () if config.files() != files => Some(Duration::ZERO),
            () if stamps.iter().flat_map(|(_, stamp)| stamp).any(is_fresh) => Some(CLOCK_GRAIN),
            // What broke it may pass without a trace in these files.
            () => {
                config.sources().iter().any(|source| source.error.is_some()).then_some(Duration::from_secs(5))
            }
        };
        let doubtful_from = doubt.map(|delay| Instant::now() + delay);
        Version {
            hooks: self.root.beside(config.clone()),
            audit: config.audit().map(Arc::new),
            config,
            stamps,
            doubtful_from,
        }
    }

    fn keep(&self, layers: &Layers, version: Version) -> Arc<Version> {
        let (mut versions, version) =
            (self.versions.write().unwrap_or_else(PoisonError::into_inner), Arc::new(version));
        if versions.len() >= MAX_PROJECTS {
            versions.extract_if(|_, _| true).next();
        }
        versions.insert(layers.clone(), version.clone());
        version
    }
}
