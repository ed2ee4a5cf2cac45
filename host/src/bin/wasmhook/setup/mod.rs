//! Puts wasmhook into a runtime's settings, takes it out again, and proves that it is on.

mod consent;
pub mod doctor;
mod found;
mod handler;
mod http;
pub mod install;
mod opencode;
mod probe;
mod settings;
mod switches;
mod target;
