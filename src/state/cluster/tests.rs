//! The cluster source against a scripted API server.
