//! Assembly errors and the engine.
