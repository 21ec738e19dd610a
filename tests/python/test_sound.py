"""Sound files give the values that libsndfile reads."""

import gzip
import warnings
from pathlib import Path

import feedline
import numpy as np
import pytest
import scipy.io
import soundfile

SCIPY_FILES = sorted((Path(scipy.io.__file__).parent / "tests/data").glob("*.wav"))


def read(path, folder, channels):
    keys = {"files": [path], "channels": channels}
    data = feedline.build({"input": keys, "window": {"size": 1, "hop": 1}}, folder / "out")
    return data.arrays()[0][:, 0] * data.deviation + data.mean


def assert_as_libsndfile(path, folder):
    expected = soundfile.read(path, always_2d=True)[0]
    channels = [f"audio{number + 1}" for number in range(expected.shape[1])]
    np.testing.assert_allclose(read(path, folder, channels), expected, atol=2e-6)
    np.testing.assert_allclose(read(path, folder, ["audio"])[:, 0], expected.mean(1), atol=2e-6)


def tones(path, rows=9000, **keys):
    phases = np.arange(rows)[:, None] * [0.1, 0.23]
    noise = np.random.default_rng(1).normal(0, 0.02, phases.shape)
    soundfile.write(path, 0.4 * np.sin(phases) + noise, 16000, **keys)
    return path


def test_scipys_wav_files(tmp_path):
    compared = 0
    for path in SCIPY_FILES:
        try:
            soundfile.info(path)
        except soundfile.LibsndfileError:
            continue
        with warnings.catch_warnings(action="ignore", category=feedline.DataWarning):
            assert_as_libsndfile(path, tmp_path)
        compared += 1
    assert compared >= 16


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        *[("WAV", subtype) for subtype in ("PCM_U8", "PCM_24", "DOUBLE", "ULAW", "ALAW")],
        *[("WAVEX", "PCM_32"), ("RF64", "PCM_16"), ("FLAC", "PCM_16"), ("FLAC", "PCM_24")],
        *[("OGG", "VORBIS"), ("MP3", "MPEG_LAYER_III")],
    ],
)
def test_each_format_whatever_its_name(tmp_path, format, subtype):
    assert_as_libsndfile(tones(tmp_path / "clip", format=format, subtype=subtype), tmp_path)


def test_a_tag_before_an_mp3_is_passed_over(tmp_path):
    path = tones(tmp_path / "clip.mp3")
    # Its contents look like the start of a frame.
    path.write_bytes(b"ID3\3\0\0\0\0\2\0" + b"\xff\xfb\x90\0" * 64 + path.read_bytes())
    assert_as_libsndfile(path, tmp_path)


@pytest.mark.parametrize("name", ["clip.flac", "clip.ogg"])
def test_damage_anywhere_stops_or_only_shortens(tmp_path, name):
    path = tones(tmp_path / name, rows=30_000)
    expected, whole, stops = soundfile.read(path)[0][:, :1], path.read_bytes(), 0
    for at in np.linspace(0.02, 0.99, 16) * len(whole):
        damaged = bytearray(whole)
        damaged[int(at)] ^= 0x55
        path.write_bytes(damaged)
        try:
            with warnings.catch_warnings(record=True, action="always") as warned:
                found = read(path, tmp_path, ["audio1"])
        except feedline.DataError:
            stops += 1
            continue
        np.testing.assert_allclose(found, expected[: len(found)], atol=2e-6)
        assert "cut short" in str(warned[0].message)
    assert stops > 0


@pytest.mark.parametrize("name", ["clip.flac", "clip.ogg", "clip.mp3"])
def test_a_tag_at_the_end_costs_no_sound(tmp_path, name):
    path = tones(tmp_path / name)
    expected = soundfile.read(path)[0][:, :1]
    path.write_bytes(path.read_bytes() + b"TAG".ljust(128))
    np.testing.assert_allclose(read(path, tmp_path, ["audio1"]), expected, atol=2e-6)


def test_an_ogg_file_that_lacks_any_page_of_sound_stops(tmp_path):
    path = tones(tmp_path / "clip.ogg", rows=80_000)
    pages = path.read_bytes().split(b"OggS")[1:]
    assert len(pages) > 5
    for lost in range(2, len(pages) - 1):
        path.write_bytes(b"OggS".join([b"", *pages[:lost], *pages[lost + 1 :]]))
        with pytest.raises(feedline.DataError, match=f"page {lost} does not follow"):
            read(path, tmp_path, ["audio"])


def test_an_mp3_with_a_hole_or_a_second_recording_stops(tmp_path):
    path = tones(tmp_path / "clip.mp3", rows=40_000)
    whole = path.read_bytes()
    # The first frame states the length. The second is the next that starts as it does.
    bare = whole[whole.index(whole[:2], 100) :]
    for damaged in (whole + whole, whole + bare, bare[:3000] + bytes(2000) + bare[5000:]):
        path.write_bytes(damaged)
        with pytest.raises(feedline.DataError, match="damaged or another recording begins"):
            read(path, tmp_path, ["audio"])
    path.write_bytes(bare)
    assert len(read(path, tmp_path, ["audio"])) >= 40_000
    path.write_bytes(gzip.compress(bare * 9, 0)[:-3000])
    with pytest.raises(feedline.DataError, match="cannot be decoded"):
        read(path, tmp_path, ["audio"])


@pytest.mark.parametrize(
    ("format", "subtype", "says"),
    [("WAV", "IMA_ADPCM", "IMA ADPCM"), ("OGG", "OPUS", "an Opus"), ("AIFF", "PCM_16", "an AIFF")],
)
def test_other_formats_are_refused_by_name(tmp_path, format, subtype, says):
    with pytest.raises(feedline.DataError, match=says):
        read(tones(tmp_path / "clip", format=format, subtype=subtype), tmp_path, ["audio"])
