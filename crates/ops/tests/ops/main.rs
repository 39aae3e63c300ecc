//! Tests of the operations, through the same requests and replies as any surface, on real files,
//! real git and the real models.
#![allow(clippy::disallowed_methods, reason = "tests set up their own files and programs")]

mod accepting;
mod adopt;
mod archive;
mod ask;
mod backup;
mod brief;
mod check;
mod code;
mod code_uses;
mod confirming;
mod connect;
mod damaged_caches;
mod damaged_records;
mod derived;
mod device;
mod digests;
mod endpoint;
mod enriching;
mod evidence;
mod evolve;
mod exports;
mod foreign;
mod gate;
mod graph;
mod habits;
mod half_remembered;
mod histories;
mod imported;
mod index;
mod init;
mod learn;
mod limits;
mod meaning;
mod memory;
mod mining;
mod moments;
mod muting;
mod naming;
mod notes;
mod page;
mod pdf_file;
mod pdfs;
mod periods;
mod privacy;
mod project_search;
mod reasons;
mod recall;
mod redaction;
mod repeats;
mod scale;
mod scoring;
mod search;
mod sessions;
mod show;
mod tasks;
mod undoing;
mod upkeep;

use rutter_ops::Operation;

#[test]
fn every_operation_has_help_for_each_field_of_its_schema() {
    for Operation { name, describe, request_schema, reply_schema, .. } in rutter_ops::operations() {
        let command = describe(clap::Command::new(*name));
        let visible: Vec<_> =
            command.get_arguments().filter(|argument| !argument.is_hide_set()).collect();
        assert!(
            command.get_about().is_some()
                && visible.iter().all(|argument| argument.get_help().is_some()),
            "{name}"
        );
        let fields = request_schema()
            .get("properties")
            .and_then(|fields| fields.as_object().map(|fields| fields.len()));
        assert_eq!(fields.unwrap_or(0), visible.len(), "{name}");
        assert!(reply_schema().get("title").is_some(), "{name}");
    }
}
