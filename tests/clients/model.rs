//! A scripted stand-in for the Anthropic Messages API, on loopback.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// Calls the scripted tools one a turn, and then says "done".
pub struct Model {
    pub url: String,
    server: Arc<Server>,
    thread: JoinHandle<Vec<Value>>,
}

impl Model {
    pub fn start(calls: Vec<(&'static str, Value)>) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (url, serving) = (format!("http://{}", server.server_addr()), server.clone());
        Self { url, server, thread: thread::spawn(move || serve(&serving, calls.into())) }
    }

    /// Stops, and returns the requests of the main conversation.
    pub fn finish(self) -> Vec<Value> {
        self.server.unblock();
        self.thread.join().unwrap()
    }
}

fn serve(server: &Server, mut calls: VecDeque<(&str, Value)>) -> Vec<Value> {
    let mut seen = Vec::new();
    for mut request in server.incoming_requests() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let response = match request.url().split('?').next() {
            Some("/v1/messages") => {
                // The client's side requests, such as for a title, offer no tools.
                let is_main = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
                let stream = turn(&body["model"], seen.len(), is_main.then(|| calls.pop_front()).flatten());
                seen.extend(is_main.then_some(body));
                Response::from_string(stream)
                    .with_header("Content-Type: text/event-stream".parse::<Header>().unwrap())
            }
            _ => Response::from_string("").with_status_code(404),
        };
        let _ = request.respond(response);
    }
    seen
}

fn turn(model: &Value, number: usize, call: Option<(&str, Value)>) -> String {
    let (block, delta, stop_reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": format!("toolu_{number}"), "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn")
        }
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 1});
    let message = json!({"id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage});
    let events = [
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ];
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}
