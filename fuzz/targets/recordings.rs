//! Recordings, through the decoders that are our own: ULog, VCD, CAN text, DBC layouts, and ROS 2's schemas and CDR.
//!
//! An input is a file, and after a form feed perhaps a DBC file. One that starts with `ros` is instead a schema and a
//! message, which are wrapped in a valid MCAP, so that the search is not spent on the container.

#![no_main]

use std::io::Cursor;

use certes_fuzz::budget;
use certes_log::{Options, open_file, signals};

fn bag(schema: &[u8], message: &[u8]) -> mcap::McapResult<Vec<u8>> {
    let mut writer = mcap::WriteOptions::new().use_chunks(false).create(Cursor::new(Vec::new()))?;
    let schema = writer.add_schema("p/msg/M", "ros2msg", schema)?;
    let channel_id = writer.add_channel(schema, "/t", "cdr", &Default::default())?;
    let header = mcap::records::MessageHeader { channel_id, sequence: 0, log_time: 1, publish_time: 1 };
    writer.write_to_known_channel(&header, message)?;
    writer.finish()?;
    Ok(writer.into_inner().into_inner())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let feed = bytes.iter().position(|&byte| byte == 0x0c).filter(|_| !bytes.starts_with(b"ULog"));
    let (first, second) = feed.map_or((bytes, &[][..]), |at| (&bytes[..at], &bytes[at + 1..]));
    let folder = tempfile::tempdir().expect("there is a folder for temporary files");
    let (file, dbc) = (folder.path().join("recording"), folder.path().join("names.dbc"));
    let contents = first.strip_prefix(b"ros").and_then(|schema| bag(schema, second).ok());
    std::fs::write(&file, contents.as_deref().unwrap_or(first)).expect("it can be written to");
    std::fs::write(&dbc, second).expect("it can be written to");

    let all = Options::new().with_dbc((!second.is_empty()).then_some(dbc));
    let _ = signals(&file, &all, &budget());
    for options in [all.clone(), all.with_wanted(["a", "data[1]", "top.a[2]", "/t.b[1].a", "t[0].a[1]"])] {
        let Ok(mut rows) = open_file(&file, &options, &budget()) else { continue };
        while let Ok(true) = rows.advance() {
            (0..rows.columns().len().min(64)).for_each(|column| drop(rows.cell(column).text()));
        }
    }
});
