//! Each format of recordings, on files that are written here.

use std::io::Cursor;
use std::path::Path;
use std::sync::Arc;

use certes_base::Budget;
use certes_log::{Cell, Error, Options, Recorded, Setting, Time, open_file, signals};
use mcap::Compression;

/// The rows that have a wanted value, as `nanoseconds: name=value`, and what else the reader says.
fn read_at(path: &Path, options: Options, wanted: &[&str]) -> Result<(Vec<String>, Recorded), Error> {
    let mut rows = open_file(path, &options.with_wanted(wanted), &Budget::unlimited())?;
    let mut found = Vec::new();
    while rows.advance()? {
        let cells = (0..rows.columns().len()).map(|column| (&rows.columns()[column], rows.cell(column)));
        let shown = |(name, cell): (_, Cell<'_>)| {
            format!(" {name}={}", if cell.is_missing() { "?".into() } else { cell.text() })
        };
        let cells = String::from_iter(cells.filter(|(_, cell)| *cell != Cell::Empty).map(shown));
        let time = rows.time().and_then(|time| time.since(Time::from_nanoseconds(0))).unwrap_or(0);
        found.extend((!cells.is_empty()).then(|| format!("{time}:{cells}")));
    }
    Ok((found, rows.recorded().cloned().unwrap_or_default()))
}

fn read(bytes: impl AsRef<[u8]>, wanted: &[&str]) -> Result<(Vec<String>, Recorded), Error> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    read_at(file.path(), Options::new(), wanted)
}

/// Wherever a file is cut, what is read is the start of its rows, and it is never taken for whole with a row lost.
fn survives_every_cut(bytes: &[u8], wanted: &[&str], tells_every_cut: bool) {
    let (whole, _) = read(bytes, wanted).unwrap();
    let mut told = 0;
    for length in 16..bytes.len() {
        let Ok((rows, recorded)) = read(&bytes[..length], wanted) else { continue };
        assert!(whole.starts_with(&rows), "{rows:?} at {length}");
        assert!(!tells_every_cut || rows == whole || !recorded.cuts.is_empty(), "{length}");
        told += recorded.cuts.len();
    }
    assert!(told > 0);
}

const DRIVE: &str = "uint8 PARKED=0\nstring frame # a comment\nPoint[] path\nbool on\nfloat64 speed\n===\nMSG: rover/Point\nint16 x\nfloat32 y\n";

/// A `Drive` with two points, laid out by CDR's rules of alignment.
fn drive(speed: f64) -> Vec<u8> {
    let point = |x: i16, y: f32| [&x.to_le_bytes()[..], &[0; 2], &y.to_le_bytes()].concat();
    let head = [&[0, 1, 0, 0][..], &[3, 0, 0, 0], b"ab\0\0", &[2, 0, 0, 0]].concat();
    [head, point(1, 0.5), point(-2, 0.1), vec![1, 0, 0, 0], speed.to_le_bytes().to_vec()].concat()
}

fn bag(compression: Option<Compression>, messages: &[(&str, u64, &[u8])]) -> Vec<u8> {
    let options = mcap::WriteOptions::new().compression(compression).chunk_size(Some(40));
    let mut writer = options.create(Cursor::new(Vec::new())).unwrap();
    let schema = writer.add_schema("rover/msg/Drive", "ros2msg", DRIVE.as_bytes()).unwrap();
    for &(topic, log_time, data) in messages {
        let (schema, encoding) = match topic {
            "/drive" => (schema, "cdr"),
            "/state" => (0, "json"),
            _ => (0, "protobuf"),
        };
        let channel_id = writer.add_channel(schema, topic, encoding, &Default::default()).unwrap();
        let header = mcap::records::MessageHeader { channel_id, sequence: 0, log_time, publish_time: 0 };
        writer.write_to_known_channel(&header, data).unwrap();
    }
    writer.finish().unwrap();
    writer.into_inner().into_inner()
}

#[test]
fn a_bag_gives_its_wanted_fields_in_order_of_time() {
    let json = br#"{"mode": {"name": "go"}, "n": [4, 5]}"#;
    let messages =
        [("/drive", 30, &drive(2.5)[..]), ("/state", 10, json), ("/other", 15, b"?"), ("/state", 40, b"{}")];
    let wanted = [
        "/drive.frame",
        "/drive.path[1].y",
        "/drive.path[2].x",
        "/drive.speed",
        "/state.mode.name",
        "/state.n[1]",
        "/other",
    ];
    for compression in [None, Some(Compression::Zstd), Some(Compression::Lz4)] {
        let (rows, recorded) = read(bag(compression, &messages), &wanted).unwrap();
        let expected = [
            "10: /state.mode.name=go /state.n[1]=5",
            "15: /other=true",
            "30: /drive.frame=ab /drive.path[1].y=0.1 /drive.path[2].x=? /drive.speed=2.5",
            "40: /state.mode.name=? /state.n[1]=?",
        ];
        assert_eq!(
            (rows, recorded.events.len(), recorded.cuts.len()),
            (expected.map(String::from).into(), 1, 0)
        );
    }
    let lacking = read(bag(None, &messages), &["/other.x"]).unwrap_err();
    assert!(matches!(&lacking, Error::Unsupported(what) if what.contains("`protobuf`")), "{lacking}");
    let short = read(bag(None, &[("/drive", 1, &drive(0.0)[..30])]), &["/drive.speed"]).unwrap_err();
    assert!(short.to_string().contains("on /drive at 1 ns"), "{short}");
}

#[test]
fn a_bag_is_read_up_to_a_cut() {
    let drives = [1.0, 2.0, 3.0].map(drive);
    let messages = Vec::from_iter(drives.iter().zip(1..).map(|(data, time)| ("/drive", time, &data[..])));
    for compression in [None, Some(Compression::Zstd)] {
        survives_every_cut(&bag(compression, &messages), &["/drive.speed"], true);
    }
}

#[test]
fn a_bag_with_a_damaged_length_is_not_taken_for_a_cut_one() {
    let mut bytes = bag(None, &[("/drive", 1, &drive(1.0)), ("/drive", 2, &drive(2.0))]);
    let length_at = |record: usize| u64::from_le_bytes(bytes[record + 1..record + 9].try_into().unwrap());
    let mut records = std::iter::successors(Some(8), |&record| Some(record + 9 + length_at(record) as usize));
    let index = records.find(|&record| bytes[record] == mcap::records::op::MESSAGE_INDEX).unwrap();
    bytes[index + 3] = 1;
    assert!(read(bytes, &["/drive.speed"]).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn a_bags_folder_is_one_run_unless_a_part_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    for (name, time) in [("b_10.mcap", 20), ("b_9.mcap", 10)] {
        std::fs::write(folder.path().join(name), bag(None, &[("/drive", time, &drive(time as f64))]))
            .unwrap();
    }
    let read = || read_at(folder.path(), Options::new(), &["/drive.speed"]);
    assert_eq!(read().unwrap().0, ["10: /drive.speed=10", "20: /drive.speed=20"]);
    let listed = signals(folder.path(), &Options::new(), &Budget::unlimited()).unwrap();
    let speed = listed.iter().find(|signal| signal.name == "/drive.speed").unwrap();
    assert_eq!((&*speed.kind, speed.count, speed.rate.map(f64::round)), ("float64", 2, Some(1e8)));
    std::fs::write(folder.path().join("metadata.yaml"), "relative_file_paths:\n  - b_8.mcap\n").unwrap();
    assert!(read().unwrap_err().to_string().contains("b_8.mcap"));
}

fn ulog(messages: &[(u8, Vec<u8>)]) -> Vec<u8> {
    let framed =
        messages.iter().map(|(kind, body)| [&(body.len() as u16).to_le_bytes()[..], &[*kind], body].concat());
    framed.collect::<Vec<_>>().concat()
}

fn battery(id: u8, microseconds: u64, cells: [i16; 2]) -> (u8, Vec<u8>) {
    (
        b'D',
        [&[id, 0][..], &microseconds.to_le_bytes(), &cells[0].to_le_bytes(), &cells[1].to_le_bytes()]
            .concat(),
    )
}

#[test]
fn a_flight_log_has_instances_dropouts_and_appended_data() {
    let header = [&b"ULog\x01\x12\x35\x01"[..], &[0; 8]].concat();
    let first = ulog(&[
        (b'F', b"cell:int16_t mv;".to_vec()),
        (b'F', b"battery:uint64_t timestamp;cell[2] cells;uint8_t[4] _padding0;".to_vec()),
        (b'A', b"\x00\x00\x00battery".to_vec()),
        (b'A', b"\x01\x01\x00battery".to_vec()),
        battery(0, 5, [1, -2]),
        (b'O', vec![9, 0]),
        battery(1, 7, [3, 4]),
    ]);
    let wanted = ["battery.cells[1].mv", "battery[1].cells[0].mv"];
    let plain = [header.clone(), first.clone()].concat();
    let (rows, recorded) = read(&plain, &wanted).unwrap();
    assert_eq!(rows, ["5000: battery.cells[1].mv=-2", "7000: battery[1].cells[0].mv=3"]);
    assert_eq!(recorded.losses, [Time::from_nanoseconds(5_000)]);
    survives_every_cut(&plain, &wanted, false);

    let sync = (b'S', vec![0x2f, 0x73, 0x13, 0x20, 0x25, 0x0c, 0xbb, 0x12]);
    for junk in [&[255, 255, b'D', 0, 0][..], &[255, 255, b'L'], &[255; 3], &[11, 0, b'L']] {
        let damaged = [&plain[..], junk, &ulog(&[sync.clone(), battery(0, 9, [0, 6])])].concat();
        assert!(read(damaged, &wanted).unwrap_err().to_string().contains("damaged"), "{junk:?}");
    }

    // The crash that data is appended after may leave a part of a message.
    let offset = (header.len() + 43 + first.len() + 2) as u64;
    let flags = [&[0; 8][..], &1_u64.to_le_bytes(), &offset.to_le_bytes(), &[0; 16]].concat();
    let appended =
        [header, ulog(&[(b'B', flags)]), first, vec![14, 0], ulog(&[battery(0, 9, [0, 6])])].concat();
    assert_eq!(read(appended, &wanted).unwrap().0[2], "9000: battery.cells[1].mv=6");
}

const DUMP: &str = "$timescale 10 ns $end $scope module top $end $var wire 1 ! req $end $var reg 4 # n [3:0] $end
    $var integer 4 % i $end $upscope $end $enddefinitions $end\n#0\nx!\nb1z #\nb1110 %\n#2\n1!\nb101 #\n#12\nz!\n#13\n";

#[test]
fn in_a_waveform_x_and_z_are_unknown() {
    let (rows, recorded) = read(DUMP, &["top.req", "top.n", "top.n[2]", "top.i"]).unwrap();
    assert_eq!(
        rows,
        ["0: top.req=? top.n=? top.n[2]=0 top.i=-2", "20: top.req=1 top.n=5 top.n[2]=1", "120: top.req=?"]
    );
    assert!(recorded.has_only_changes);
    survives_every_cut(DUMP.as_bytes(), &["top.req"], false);
}

#[test]
fn a_pulse_of_no_length_is_kept_but_not_a_first_value_that_is_replaced() {
    let dump = "$timescale 1ns $end $var wire 1 ! p $end $enddefinitions $end #0 1! 0! #5 1! 1! 0! #6\n";
    assert_eq!(read(dump, &["p"]).unwrap().0, ["0: p=0", "5: p=1", "5: p=0"]);
}

#[test]
fn fst_says_what_vcd_does() {
    use fst_writer::{
        FstFileType, FstInfo, FstScopeType, FstSignalType, FstVarDirection, FstVarType, open_fst,
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    let info = FstInfo {
        start_time: 0,
        timescale_exponent: -8,
        version: String::new(),
        date: String::new(),
        file_type: FstFileType::Verilog,
    };
    let mut header = open_fst(file.path(), &info).unwrap();
    header.scope("top", "", FstScopeType::Module).unwrap();
    let [req, n] = [("req", 1), ("n [3:0]", 4)].map(|(name, width)| {
        header
            .var(name, FstSignalType::bit_vec(width), FstVarType::Wire, FstVarDirection::Implicit, None)
            .unwrap()
    });
    header.up_scope().unwrap();
    let mut body = header.finish().unwrap();
    for (time, changes) in
        [(0, &[(req, "x"), (n, "001z")][..]), (2, &[(req, "1"), (n, "0101")]), (12, &[(req, "z")])]
    {
        body.time_change(time).unwrap();
        changes.iter().for_each(|(signal, value)| body.signal_change(*signal, value.as_bytes()).unwrap());
    }
    body.finish().unwrap();
    let wanted = ["top.req", "top.n"];
    assert_eq!(read_at(file.path(), Options::new(), &wanted).unwrap().0, read(DUMP, &wanted).unwrap().0);
}

#[test]
fn candump_and_asc_give_the_same_frames() {
    let wanted = ["id", "data[1]", "extended"];
    let expected = ["1000000: id=416 extended=false data[1]=255", "3500000: id=305419896 extended=true"];
    for text in [
        "(0.001000) can0 1A0#01FF\n(0.003500) can0 12345678#07\n",
        "(0.001000) can0 1A0#01FF R\r(0.003500) can0 12345678#07\r",
        " (000.001000)  can0  1A0   [2]  01 FF\r\n (000.003500)  can0  12345678   [1]  07\r\n",
        "date Mon Jan 1 2024\nbase hex  timestamps absolute\n 0.001 1 1A0 Rx d 2 01 FF\n 0.0035 1 12345678x Rx d 1 07\n",
        "date Mon Jan 1 2024\nbase dec  timestamps relative\n 0.001 1 416 Rx d 2 1 255\n 0.0025 1 305419896x Rx d 1 7\n",
    ] {
        assert_eq!(read(text, &wanted).unwrap().0, expected, "{text}");
    }
    assert!(matches!(
        read("(1.0) can0 1A0#01\nnoise\n(2.0) can0 1A0#01\n", &wanted),
        Err(Error::Line { line: 2, .. })
    ));
    let pauses = "(000.000000) can0 1A0#01\n(000.012000) can0 1A0#01\n(000.011000) can0 1A0#01\n";
    assert!(matches!(read(pauses, &wanted), Err(Error::Line { line: 3, .. })));
}

#[test]
fn a_database_names_the_signals_in_frames() {
    let folder = tempfile::tempdir().unwrap();
    let (log, dbc) = (folder.path().join("bus.log"), folder.path().join("bus.dbc"));
    let database = r#"VERSION ""
NS_ :
BS_:
BU_: N
BO_ 16 Motor: 4 N
 SG_ page M : 0|2@1+ (1,0) [0|0] "" N
 SG_ part M : 2|2@1+ (1,0) [0|0] "" N
 SG_ amps m1 : 15|12@0- (0.1,0) [0|0] "A" N
BA_DEF_ SG_ "SystemSignalLongSymbol" STRING ;
VAL_ 16 amps 5 "Idle" ;
SG_MUL_VAL_ 16 part page 1-2;
SG_MUL_VAL_ 16 amps part 1-1;
"#;
    std::fs::write(&dbc, database).unwrap();
    let frames = ["05003000", "06FFD000", "04003000", "09003000", "05005000", "0500"];
    std::fs::write(
        &log,
        String::from_iter(
            frames.iter().zip(1..).map(|(data, time)| format!("(0.00000000{time}) can0 010#{data}\n")),
        ),
    )
    .unwrap();
    let options = Options::new().with_dbc(Some(dbc));
    let (rows, _) = read_at(&log, options.clone(), &["Motor.amps"]).unwrap();
    assert_eq!(rows, ["1: Motor.amps=0.3", "2: Motor.amps=-0.3", "5: Motor.amps=Idle", "6: Motor.amps=?"]);

    std::fs::write(&log, "(1.0) can0 010#05003000\n(2.0) can1 010#06FFD000\n").unwrap();
    let mixed = read_at(&log, options.clone(), &["Motor.amps"]);
    assert!(matches!(mixed, Err(Error::Line { line: 2, setting: Some(Setting::Channel), .. })));
    let (rows, _) = read_at(&log, options.with_channels(vec!["can1".into()]), &["Motor.amps"]).unwrap();
    assert_eq!(rows, ["2000000000: Motor.amps=-0.3"]);
}

#[test]
fn parquet_has_typed_columns_and_the_unit_of_its_times() {
    use parquet::data_type::{FloatType, Int64Type};
    let schema = "message log { required int64 at (TIMESTAMP(MICROS,true)); optional float level; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int64Type>().write_batch(&[7, 9], None, None).unwrap();
    column.close().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<FloatType>().write_batch(&[0.1], Some(&[0, 1]), None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    let bytes = writer.into_inner().unwrap();
    assert_eq!(read(&bytes, &["at", "level"]).unwrap().0, ["0: at=7", "0: at=9 level=0.1"]);
    assert!(read(&bytes[..bytes.len() - 9], &["at"]).unwrap_err().to_string().contains("cut off"));

    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    assert_eq!(open_file(file.path(), &Options::new(), &Budget::unlimited()).unwrap().unit(0), Some("us"));
}

#[test]
fn a_format_that_is_lacking_is_named() {
    for (start, name) in
        [(&b"SQLite format 3\0"[..], "sqlite3"), (b"#ROSBAG V2.0\n", "ROS 1"), (b"LOGG\x90\0", "BLF")]
    {
        assert!(matches!(read(start, &["a"]), Err(Error::Unsupported(what)) if what.contains(name)));
    }
}
