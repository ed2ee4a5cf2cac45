//! Everything that one instance can reach, and the bounds on what it can hold.

use std::sync::Arc;

use serde_json::Value;
use wasmtime::component::ResourceTable;
use wasmtime::{ResourceLimiter, Result};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::bindings::wasmhook::plugin::payload;
use super::log::Log;
use crate::{Event, Failure};

// The same bounds hold with and without the pool, so that a plugin behaves alike in both.
pub(super) const MAX_INSTANCES: u32 = 64;
pub(super) const MAX_MEMORIES: u32 = 2;
pub(super) const MAX_TABLES: u32 = 8;
pub(super) const MAX_TABLE_ELEMENTS: usize = 100_000;
pub(super) const MAX_HANDLES: usize = 1024;
const MAX_RANDOM_BYTES: u64 = 64 << 10;

pub(super) struct State {
    /// `None` until `handle` is called.
    pub event: Option<Arc<Event>>,
    /// Most calls never use WASI, and setting it up would take a good part of their time.
    wasi: Option<Box<Wasi>>,
    memory_left: usize,
    memory_mb: u64,
}

struct Wasi {
    context: WasiCtx,
    table: ResourceTable,
    log: Log,
}

impl State {
    pub fn new(memory_mb: u64) -> Self {
        let memory_left = memory_mb.saturating_mul(1 << 20).try_into().unwrap_or(usize::MAX);
        Self { event: None, wasi: None, memory_left, memory_mb }
    }

    /// Whether the instance has called WASI. If not, it holds no handle, clock reading, random
    /// number or environment that a snapshot of it would freeze.
    pub fn used_wasi(&self) -> bool {
        self.wasi.is_some()
    }

    pub fn log(&self) -> String {
        self.wasi.as_ref().map_or(String::new(), |wasi| wasi.log.text())
    }

    /// An error, unlike a refusal, stops the plugin with the true cause.
    fn claim(&mut self, bytes: usize) -> Result<bool> {
        self.memory_left = self.memory_left.checked_sub(bytes).ok_or(Failure::Memory(self.memory_mb))?;
        Ok(true)
    }

    fn json(&self, part: fn(&Event) -> Option<&Value>, pointer: &str) -> Option<String> {
        serde_json::to_string(part(self.event.as_ref()?)?.pointer(pointer)?).ok()
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let wasi = self.wasi.get_or_insert_with(|| {
            let (log, mut table) = (Log::default(), ResourceTable::new());
            table.set_max_capacity(MAX_HANDLES);
            // The defaults are a closed stdin, and no files, environment or network.
            let context = WasiCtx::builder()
                .stdout(log.clone())
                .stderr(log.clone())
                .max_random_size(MAX_RANDOM_BYTES)
                .build();
            Box::new(Wasi { context, table, log })
        });
        WasiCtxView { ctx: &mut wasi.context, table: &mut wasi.table }
    }
}

impl ResourceLimiter for State {
    fn memory_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        self.claim(desired.saturating_sub(current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, _maximum: Option<usize>) -> Result<bool> {
        wasmtime::ensure!(
            desired <= MAX_TABLE_ELEMENTS,
            "a table is over the limit of {MAX_TABLE_ELEMENTS} elements"
        );
        self.claim(desired.saturating_sub(current) * size_of::<usize>())
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MAX_TABLES as usize
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES as usize
    }
}

impl payload::Host for State {
    fn text(&mut self) -> Option<String> {
        self.event.as_ref()?.text().map(str::to_owned)
    }

    fn content(&mut self, action: u32) -> Option<String> {
        self.event.as_ref()?.content(action as usize).map(Into::into)
    }

    fn tool_input(&mut self, pointer: String) -> Option<String> {
        self.json(Event::tool_input, &pointer)
    }

    fn tool_output(&mut self, pointer: String) -> Option<String> {
        self.json(Event::tool_output, &pointer)
    }

    fn raw(&mut self, pointer: String) -> Option<String> {
        self.json(|event| Some(event.payload()), &pointer)
    }
}
