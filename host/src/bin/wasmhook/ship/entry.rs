//! A config file, edited so that its comments and layout stay.

use anyhow::{Context, Result};
use serde_json::Value;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike};
use wasmhook::Grant;

pub struct Document {
    toml: DocumentMut,
    /// As it was read.
    data: Value,
    bom: bool,
    crlf: bool,
}

impl Document {
    pub fn parse(text: &str) -> Result<Self> {
        let (bom, crlf) = (text.starts_with('\u{feff}'), text.contains("\r\n"));
        let mut toml: DocumentMut = text.parse()?;
        // A file of only comments keeps them at its top.
        if toml.is_empty() {
            let comments = toml.trailing().as_str().unwrap_or_default().to_owned();
            toml.decor_mut().set_prefix(comments);
            toml.set_trailing("");
        }
        Ok(Self { toml, data: toml::from_str(text)?, bom, crlf })
    }

    pub fn text(&self) -> String {
        let text = self.toml.to_string().replace("\r\n", "\n");
        let bom = if self.bom { "\u{feff}" } else { "" };
        format!("{bom}{}", if self.crlf { text.replace('\n', "\r\n") } else { text })
    }

    pub fn signers(&self) -> Option<impl Iterator<Item = &str>> {
        Some(self.data["signers"].as_array()?.iter().filter_map(Value::as_str))
    }

    /// The hook of this name, as it was read.
    pub fn hook(&self, name: &str) -> Option<&Value> {
        self.data["hook"].as_array()?.iter().find(|hook| hook["name"] == name)
    }

    /// The hook of this name, which is added if it is not there.
    pub fn edit(&mut self, name: &str) -> Result<Entry<'_>> {
        let hooks = self.toml.entry("hook").or_insert(ArrayOfTables::new().into());
        let at =
            self.data["hook"].as_array().and_then(|all| all.iter().position(|hook| hook["name"] == name));
        let named = || [("name", name)];
        let at = match (at, &mut *hooks) {
            (Some(at), _) => at,
            (None, Item::ArrayOfTables(all)) => {
                all.push(Table::from_iter(named()));
                all.len() - 1
            }
            (None, other) => {
                let all = other.as_array_mut().context("its `hook` is not a list")?;
                all.push(InlineTable::from_iter(named()));
                all.len() - 1
            }
        };
        Ok(Entry(hooks[at].as_table_like_mut().context("the hook is not a table")?))
    }
}

pub struct Entry<'a>(&'a mut dyn TableLike);

impl Entry<'_> {
    /// A comment on the old value stays.
    pub fn set(&mut self, key: &str, value: impl Into<toml_edit::Value>) {
        let (slot, mut value) = (self.0.entry(key).or_insert(Item::None), value.into());
        if let Some(old) = slot.as_value() {
            *value.decor_mut() = old.decor().clone();
        }
        *slot = value.into();
    }

    /// Key by key, so that comments on the keys that remain stay.
    pub fn set_settings(&mut self, new: &InlineTable) {
        let Some(old) = self.0.get_mut("settings").and_then(Item::as_table_like_mut) else {
            return self.set("settings", new.clone());
        };
        let gone: Vec<_> =
            old.iter().map(|(key, _)| key.to_owned()).filter(|key| !new.contains_key(key)).collect();
        gone.iter().for_each(|key| drop(old.remove(key)));
        let mut old = Entry(old);
        new.iter().for_each(|(key, value)| old.set(key, value.clone()));
    }

    pub fn grant(&mut self, grant: &Grant) -> Result<()> {
        let grants = self.0.entry("grants").or_insert(InlineTable::new().into());
        let mut grants = Entry(grants.as_table_like_mut().context("the hook's `grants` is not a table")?);
        match grant.scope() {
            None => grants.set(grant.name(), true),
            Some(scope) => {
                let list = grants.0.entry(grant.name()).or_insert(Array::new().into());
                list.as_array_mut().context("a grant is not a list")?.push(scope);
            }
        }
        Ok(())
    }
}
