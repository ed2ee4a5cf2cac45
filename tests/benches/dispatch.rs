//! One dispatch through the crate, from the event's JSON to the decision, beside Extism.

use serde_json::json;
use wasmhook::{Config, Environment, Hook, Hooks, Plugin, Runtime, Sandbox};
use wasmhook_tests::{bash, build_folder, guest};

use crate::extism::Extism;
use crate::timing::{Plan, heading};

/// None is the line with which the policy warms up its regexes. The flag says whether to deny it.
const COMMANDS: [(&str, bool); 4] = [
    ("git status --short", false),
    ("npm run build -- --watch=false 2>&1 | tail -n 40", false),
    ("grep -rn 'fn dispatch' host/src | sort", false),
    ("rm -rf build", true),
];

pub fn compare() {
    heading("dispatch");
    let project = crate::process::project("");
    let events = COMMANDS.map(|(command, denied)| (project.here(bash(command)).to_string(), denied));
    let check = |number: usize, denies: &dyn Fn(&[u8]) -> bool| {
        let (event, denied) = &events[number % events.len()];
        assert_eq!(denies(event.as_bytes()), *denied);
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let mut environment = Environment::of_process(Runtime::Claude);
    (environment.project, environment.home) = (Some(project.root.clone()), Some(project.home.clone()));
    let (extism, plan) = (Extism::load(), Plan { rounds: 20, batch: 200 });

    let decode =
        |number: usize| drop(Runtime::Claude.decode(events[number % 4].0.as_bytes(), &environment).unwrap());
    let parse = |number: usize| drop(events[number % 4].0.parse::<serde_json::Value>().unwrap());
    plan.compare("Only decoding the event", decode, "parsing its JSON", parse);

    for (policy, function) in [("Ten regexes", c"regexes"), ("Substring", c"substring")] {
        let hooks =
            Hooks::new(Sandbox::long_lived(Some(build_folder("test-cache/wasmhook"))), Config::empty());
        hooks.register(
            Hook::wasm("policy", Plugin::file(guest("policy")))
                .settings(json!({"regexes": function == c"regexes"})),
        );
        assert!(runtime.block_on(hooks.prepare()).iter().all(|hook| hook.failure.is_none()));
        let dispatch = |event: &[u8]| {
            runtime.block_on(hooks.dispatch(Runtime::Claude.decode(event, &environment).unwrap()))
        };
        let ours = |number| check(number, &|event| dispatch(event).decision.denies());

        let fresh = |number| check(number, &|event| extism.instance().denies(function, event));
        plan.compare(policy, ours, "Extism, fresh instance", fresh);
        let instance = extism.instance();
        plan.compare(policy, ours, "Extism, reused instance", |number| {
            check(number, &|event| instance.denies(function, event))
        });
    }
}
