//! Makes a component that starts as an instance was after `configure`.

use wasmtime::component::{Instance, Lift, WasmList};
use wasmtime::{Result, Store};
use wasmtime_wizer::{ComponentContext, ComponentInstanceState, Wizer};

use super::bindings::Plugin;
use super::compile::Linked;
use super::guest::Guest;

/// A copy of the component that exposes its state, or `None` if it is of a form that Wizer refuses.
pub(super) fn instrument(wasm: &[u8]) -> Option<(ComponentContext<'_>, Vec<u8>)> {
    Wizer::new().instrument_component(wasm).ok()
}

/// Configures an instance of the instrumented component, and returns the snapshot's bytes.
pub(super) async fn take(
    store: &mut Store<Guest>,
    context: &ComponentContext<'_>,
    instrumented: &Linked,
    settings: &str,
) -> Result<Vec<u8>> {
    let instance = instrumented.instance_pre().instantiate_async(&mut *store).await?;
    let plugin = Plugin::new(&mut *store, &instance)?;
    super::program::configure(store, &plugin, settings).await?;
    wasmtime::ensure!(!store.data().used_wasi(), "`configure` depends on more than the settings");

    store.set_hostcall_fuel(usize::MAX);
    let mut reader = Reader { store, instance, failure: None };
    let snapshot = Wizer::new().snapshot_component(context, &mut reader).await?;
    reader.failure.map_or(Ok(snapshot), Err)
}

struct Reader<'a> {
    store: &'a mut Store<Guest>,
    instance: Instance,
    /// Wizer's trait has no way to fail, so a failure is kept here until it is done.
    failure: Option<wasmtime::Error>,
}

impl Reader<'_> {
    async fn get<T: Lift + 'static>(&mut self, interface: &str, name: &str) -> Option<T> {
        let value = async {
            let interface = self.instance.get_export_index(&mut *self.store, None, interface);
            let index = self.instance.get_export_index(&mut *self.store, interface.as_ref(), name);
            let index = index.ok_or_else(|| wasmtime::format_err!("no accessor `{name}`"))?;
            self.instance
                .get_typed_func::<(), (T,)>(&mut *self.store, index)?
                .call_async(&mut *self.store, ())
                .await
        };
        value.await.map(|(value,)| value).map_err(|error| self.failure = Some(error)).ok()
    }
}

impl ComponentInstanceState for Reader<'_> {
    async fn call_func_ret_list_u8(
        &mut self,
        interface: &str,
        name: &str,
        contents: impl FnOnce(&[u8]) + Send,
    ) {
        let list = self.get::<WasmList<u8>>(interface, name).await;
        contents(list.map_or(&[], |list| list.as_le_slice(&*self.store)));
    }

    async fn call_func_ret_s32(&mut self, interface: &str, name: &str) -> i32 {
        self.get(interface, name).await.unwrap_or_default()
    }

    async fn call_func_ret_s64(&mut self, interface: &str, name: &str) -> i64 {
        self.get(interface, name).await.unwrap_or_default()
    }

    async fn call_func_ret_f32(&mut self, interface: &str, name: &str) -> u32 {
        self.get(interface, name).await.map_or(0, f32::to_bits)
    }

    async fn call_func_ret_f64(&mut self, interface: &str, name: &str) -> u64 {
        self.get(interface, name).await.map_or(0, f64::to_bits)
    }
}
