//! `feedline record`, on a pseudo-terminal.

#![cfg(target_os = "linux")]

use std::fs;
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use feedline_tests::project::{Project, assert_says};
use feedline_tests::{cli, succeed};
use serial2::SerialPort;

use crate::rig::{Device, HELD_OUT};

/// The command at work on a port, whose other end is `device`.
struct Recording {
    project: Project,
    device: Option<SerialPort>,
    port: PathBuf,
    command: Child,
    sent: Vec<u8>,
}

impl Recording {
    fn start(flags: &[&str]) -> Self {
        let (mut device, port) = SerialPort::pair().unwrap();
        device.set_write_timeout(Duration::from_secs(60)).unwrap();
        let name = fs::read_link(format!("/proc/self/fd/{}", port.as_raw_fd())).unwrap();
        // As a port is at first: it changes line ends, and acts on control characters.
        succeed(Command::new("stty").arg("-F").arg(&name).arg("sane"));
        let project = Project::with([("README", "")]);
        let mut command = cli();
        command
            .arg("record")
            .arg(&name)
            .args(["-o", "log"])
            .args(flags)
            .current_dir(project.path(""));
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut recording =
            Self { project, device: Some(device), port: name, command, sent: Vec::new() };
        recording.send(&[]);
        recording
    }

    /// Returns once the file has all that was sent, or the command has ended.
    fn send(&mut self, bytes: &[u8]) {
        self.device.as_ref().unwrap().write_all(bytes).unwrap();
        self.sent.extend(bytes);
        let len = || fs::metadata(self.project.path("log")).ok().map(|file| file.len() as usize);
        for _ in 0..6000 {
            if len() == Some(self.sent.len()) || self.command.try_wait().unwrap().is_some() {
                return;
            }
            sleep(Duration::from_millis(10));
        }
        panic!("the file has {:?} of {} bytes", len(), self.sent.len());
    }

    fn press_ctrl_c(&self) {
        succeed(Command::new("sh").args(["-c", &format!("kill -INT {}", self.command.id())]));
    }

    /// Checks the file and the exit status, and returns all that the command printed.
    fn finish(self, status: i32) -> String {
        let output = self.command.wait_with_output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(status), "{printed}");
        let sent = Some(self.sent).filter(|sent| !sent.is_empty());
        assert_eq!(fs::read(self.project.path("log")).ok(), sent);
        printed
    }
}

#[test]
fn a_capture_is_kept_whole_at_ctrl_c_and_its_losses_are_counted() {
    let frames = (0..).zip(HELD_OUT.iter()).map(|(at, &frame)| (at % 1000 != 777).then_some(frame));
    let slow = Device { sink_rate: 14, ..Device::honest() }.run(frames);
    let mut recording = Recording::start(&[]);
    recording.send(b"booting\r\n");
    recording.send(&slow.bytes);
    recording.press_ctrl_c();
    let frames = 3500 - 3 - slow.dropped;
    let printed = recording.finish(0).replace(',', "");
    let losses = format!("3 lost on the device {} dropped", slow.dropped);
    assert_says(printed, &[&format!("{frames} frames"), &losses]);
}

#[test]
fn lines_are_kept_when_the_port_is_unplugged() {
    let mut recording = Recording::start(&["--baud", "9600"]);
    recording.send("x (°/s)\r\n1\r\n".as_bytes());
    sleep(Duration::from_millis(600));
    recording.send(b"2\r\n3");
    recording.device = None;
    let printed = recording.finish(1);
    assert_says(&printed, &["17 bytes, 3 lines, ", " a second", "the port has gone"]);
    assert!(!printed.contains("--baud"));
}

#[test]
fn noise_is_kept_and_blamed_on_the_baud_rate() {
    let mut recording = Recording::start(&[]);
    recording.send(&Vec::from_iter(0..=255));
    recording.press_ctrl_c();
    assert_says(recording.finish(0), &["256 bytes", "check --baud"]);
}

#[test]
fn a_silent_port_leaves_no_file_and_a_file_is_never_replaced() {
    assert_says(Recording::start(&["--seconds", "0.2"]).finish(1), &["nothing came"]);

    let project = Project::with([("mine", "data")]);
    assert_says(project.feedline("record absent -o mine").stderr, &["mine", "there already"]);
    for port in ["absent", "mine"] {
        assert_says(project.feedline(&format!("record {port} -o new")).stderr, &["error", port]);
    }
    assert_eq!((project.list(""), project.read("mine")), (vec!["mine".to_owned()], "data".into()));
}

#[test]
fn a_port_that_is_being_read_is_refused_and_its_reader_loses_nothing() {
    let mut first = Recording::start(&[]);
    let mut second = cli();
    second.arg("record").arg(&first.port).args(["--seconds", "1", "-o", "second"]);
    let refused = second.current_dir(first.project.path("")).output().unwrap();
    assert_says(String::from_utf8_lossy(&refused.stderr), &["another program is reading"]);
    first.send(b"1\n2\n");
    first.press_ctrl_c();
    first.finish(0);
}
