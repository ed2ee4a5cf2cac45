//! Source that the host and the guest SDK both compile, so that neither depends on the other and
//! both agree on what an action, a response and a path pattern mean.
//!
//! The types in `facts` and `response` mirror `wit/plugin.wit` field for field.

pub mod facts;
pub mod grant;
pub mod path;
pub mod pattern;
pub mod response;
