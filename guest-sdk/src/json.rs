//! The text in a tool's input or output, whatever its shape.

use crate::Value;

/// Visits each string in a JSON value, with the nearest key above it. Changing only these keeps the
/// shape that a runtime insists on.
pub fn each_text(value: &mut Value, visit: &mut impl FnMut(&str, &mut String)) {
    fn under(key: &str, value: &mut Value, visit: &mut dyn FnMut(&str, &mut String)) {
        match value {
            Value::String(text) => visit(key, text),
            Value::Array(items) => items.iter_mut().for_each(|item| under(key, item, visit)),
            Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| under(key, field, visit)),
            _ => {}
        }
    }
    under("", value, visit);
}
