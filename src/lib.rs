//! A language for discrete Bayesian networks, and a fast exact engine.
//!
//! The modules are the pipeline, and each imports only those listed after it.

#![deny(unsafe_code)]

#[cfg(feature = "cli")]
pub mod cli;

#[cfg(feature = "cli")]
pub mod lsp;
#[cfg(feature = "cli")]
pub mod repl;

#[cfg(feature = "cli")]
pub mod assist;
#[cfg(feature = "cli")]
pub mod draw;

pub mod report;

pub mod session;

pub mod cases;

pub mod query;

pub mod exact;

pub mod lower;

pub mod check;

pub mod formats;

pub mod layout;

pub mod syntax;

pub mod engine;

pub mod question;

pub mod network;

pub mod diagnostic;

pub mod monitor;
pub mod wide;
