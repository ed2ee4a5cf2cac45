//! A scripted stand-in for the model, on loopback, in each of the APIs that the clients speak.

use std::collections::VecDeque;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

/// A tool's name and its input.
pub type Call = (&'static str, Value);

/// Calls the scripted tools one a turn, and then says "done".
pub struct Model {
    pub url: String,
    server: Arc<Server>,
    thread: JoinHandle<Vec<Value>>,
}

impl Model {
    pub fn start(calls: Vec<Call>) -> Self {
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

fn serve(server: &Server, mut calls: VecDeque<Call>) -> Vec<Value> {
    let mut seen = Vec::new();
    for mut request in server.incoming_requests() {
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
        let path = request.url().split('?').next().unwrap_or_default();
        let api = match path {
            "/v1/messages" => anthropic,
            "/v1/responses" => responses,
            "/v1/chat/completions" => chat,
            _ if path.to_lowercase().ends_with("generatecontent") => gemini,
            _ => {
                let _ = request.respond(Response::from_string(r#"{"data": [], "models": []}"#));
                continue;
            }
        };
        // A client's side requests, such as for a title, offer no tools.
        let is_main = body["tools"].as_array().is_some_and(|tools| !tools.is_empty());
        let events = api(&body, format!("call_{}", seen.len()), is_main.then(|| calls.pop_front()).flatten());
        let frame = |event: &Value| {
            format!(
                "{}data: {event}\n\n",
                event["type"].as_str().map_or(String::new(), |name| format!("event: {name}\n"))
            )
        };
        let (kind, text) = match body["stream"] == true || path.contains("stream") {
            true => (
                "text/event-stream",
                events
                    .iter()
                    .map(frame)
                    .chain(path.contains("chat").then(|| "data: [DONE]\n\n".to_owned()))
                    .collect(),
            ),
            false => ("application/json", events[0].to_string()),
        };
        seen.extend(is_main.then_some(body));
        let _ = request.respond(
            Response::from_string(text).with_header(Header::from_bytes("Content-Type", kind).unwrap()),
        );
    }
    seen
}

fn anthropic(request: &Value, id: String, call: Option<Call>) -> Vec<Value> {
    let (block, delta, stop_reason) = match call {
        Some((name, input)) => (
            json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
            json!({"type": "input_json_delta", "partial_json": input.to_string()}),
            "tool_use",
        ),
        None => {
            (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": "done"}), "end_turn")
        }
    };
    let usage = json!({"input_tokens": 10, "output_tokens": 1});
    let message = json!({"id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": request["model"], "content": [], "usage": usage});
    vec![
        json!({"type": "message_start", "message": message}),
        json!({"type": "content_block_start", "index": 0, "content_block": block}),
        json!({"type": "content_block_delta", "index": 0, "delta": delta}),
        json!({"type": "content_block_stop", "index": 0}),
        json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
        json!({"type": "message_stop"}),
    ]
}

fn responses(_: &Value, id: String, call: Option<Call>) -> Vec<Value> {
    let item = match call {
        Some((name, Value::String(input))) => {
            json!({"type": "custom_tool_call", "call_id": id, "name": name, "input": input})
        }
        Some((name, input)) => {
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": input.to_string()})
        }
        None => {
            json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "done"}]})
        }
    };
    vec![
        json!({"type": "response.created", "response": {"id": id}}),
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": {"id": id}}),
    ]
}

fn chat(request: &Value, id: String, call: Option<Call>) -> Vec<Value> {
    let (message, finish) = match call {
        Some((name, input)) => {
            let call = json!({"index": 0, "id": id, "type": "function", "function": {"name": name, "arguments": input.to_string()}});
            (json!({"role": "assistant", "tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"role": "assistant", "content": "done"}), "stop"),
    };
    let usage = json!({"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2});
    let body = |choice| json!({"id": id, "model": "mock", "created": 1, "choices": [choice], "usage": usage});
    match request["stream"] == true {
        true => vec![
            body(json!({"index": 0, "delta": message})),
            body(json!({"index": 0, "delta": {}, "finish_reason": finish})),
        ],
        false => vec![body(json!({"index": 0, "message": message, "finish_reason": finish}))],
    }
}

fn gemini(_: &Value, _: String, call: Option<Call>) -> Vec<Value> {
    let part = call.map_or(
        json!({"text": "done"}),
        |(name, args)| json!({"functionCall": {"name": name, "args": args}}),
    );
    let usage = json!({"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2});
    vec![
        json!({"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}], "usageMetadata": usage}),
    ]
}
