//! The integration tests, in one binary so that they link once.

mod algorithms;
mod check;
mod cli;
mod common;
mod cycles;
mod drawings;
mod explore;
mod figures;
mod graphs;
mod homework;
mod imports;
mod lanes;
mod lessons;
mod lua;
mod manual;
mod new_crate;
mod output;
mod programs;
mod saved;
mod scenario;
mod tui;
