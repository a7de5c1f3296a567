//! Tests of the real binary over real sockets. They are one program, so that it is linked once.
#![cfg(test)]

mod bad_input;
mod check;
mod cluster_plugins;
mod command_line;
mod expressions;
mod growth;
mod hang_ups;
mod json;
mod lifecycle;
mod listeners;
mod logs;
mod observers;
mod otlp;
mod overload;
mod plugin_authors;
mod pod_plugins;
mod policies;
mod releases;
mod replay;
mod rpcs;
mod secrets;
mod state;
mod store;
mod support;
mod telemetry;
mod validation;
mod webhook_front;
mod webhooks;
