//! Small logs of every form that feedline parses itself.

const WAV: &[u8] = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0data\0\0\0\0abcdefgh";

/// A header and eight rows.
pub fn table(header: &str, row: fn(u32) -> String) -> String {
    header.to_owned() + &(0..8).map(row).collect::<String>()
}

pub fn labelled() -> String {
    table("t,x,kind,who\n", |n| format!("{n}00,{n}.5,\"a {}\",{}\n", n / 6, n / 4))
}

pub fn of_every_form() -> Vec<Vec<u8>> {
    let phone = table("From my phone\r\n\r\nTime (s);x\r\n", |n| format!("{n},00;−{n},81\r\n"));
    vec![
        table("# note\nwhen\tx\n", |n| format!("2024-05-01T10:00:0{n}.0Z\t0.{n}e1\n")).into(),
        table("time,x\n", |n| format!("23:59:5{n},{n}.25\n")).into(),
        ["\u{feff}", &phone].concat().encode_utf16().flat_map(u16::to_le_bytes).collect(),
        phone.into(),
        table("", |n| format!("12:00:0{n}.0 -> ax:{n}.5 g, ay = (1, {n})\n")).into(),
        table("", |n| format!("{{\"t\": {n}0, \"a\": {{\"x\": [{}]}}}}\n", n % 3)).into(),
        table("d,t,s,x\n", |n| {
            format!("1/2/24,9:00:0{n}:5,{},{}\n", ["acc", "gyro"][n as usize % 2], n % 3)
        })
        .into(),
        br#"{"payload":{"interval_ms":9,"sensors":[{"name":"x"}],"values":[1,[2],null,4]}}"#
            .to_vec(),
        b"\xa1\x67payload\xa3\x6binterval_ms\x09\x67sensors\x81\xa1\x64name\x61x\x66values\x84\x01\x05\x02\x04".to_vec(),
        WAV.to_vec(),
    ]
}
