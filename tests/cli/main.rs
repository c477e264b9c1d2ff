//! Runs the built program as a user does. One binary, because each one takes long to link.

mod architecture;
mod audit;
mod authoring;
mod check;
mod docs;
mod documented;
mod drift;
mod endpoints;
mod exit_codes;
mod hosted;
mod html;
mod journal;
mod key_echoes;
mod keys;
mod merge;
mod mistakes;
mod outputs;
mod packs;
mod protocols;
mod requests;
mod selection;
mod shrink;
mod simulator;
mod sizes;
mod stress;
mod support;
