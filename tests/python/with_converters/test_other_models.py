"""The ways of docs/models.md for PyTorch and scikit-learn, where there is no TensorFlow."""

import importlib.util
import re
import shutil
import subprocess

import feedline
import numpy as np
import pytest

from support import ROOT, WATCH, c_examples_folder, run_commands, snippet, watch_recordings

PAGE = "docs/models.md"
EXAMPLES = ROOT / "firmware-examples/c"

PLAYER = """
#include "board.h"

static void report(const char *label) {
    print(label);
    print("\\n");
}

#include "snippet.c"

void firmware(void) {
    require(input_init(&feed));
    require(input_self_test(&feed));
    for (const int16_t *counts = recording; counts < recording_end; counts += 6) {
        require(input_push(&feed, (const input_frame *)counts));
        main_loop();
    }
}
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    assert importlib.util.find_spec("tensorflow") is None
    shutil.copy(WATCH / "watch.csv", tmp_path)
    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path)


def test_a_pytorch_model_keeps_its_predictions_as_int8_and_is_exported(tmp_path):
    import torch
    from torch import nn

    data = feedline.build(shutil.copy(WATCH / "watch.toml", tmp_path), "out")
    torch.manual_seed(0)
    layers = [nn.Conv1d(6, 16, 5, 2), nn.ReLU(), nn.AdaptiveAvgPool1d(1), nn.Flatten()]
    model = nn.Sequential(*layers, nn.Linear(16, 7))
    (x, y), optimizer = (
        map(torch.from_numpy, data.arrays()),
        torch.optim.Adam(model.parameters(), 0.02),
    )
    for _ in range(60):
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x.mT), y).backward()
        optimizer.step()

    names = {"data": data, "model": model}
    exec(snippet(PAGE, "python", "litert_torch"), names)
    guesses = model(torch.from_numpy(data.arrays("test")[0]).mT).argmax(dim=1).numpy()
    assert len(set(guesses)) > 4
    assert np.mean(names["in_floats"].predicted["label"] == guesses) > 0.95
    assert np.mean(names["in_int8"].predicted["label"] == guesses) > 0.9
    assert "int8 [1, 100, 6]" in run_commands(
        "feedline export out/recipe.lock --model model.tflite --c src"
    )

    # Without the wrapper, the file has its channels first and names no lock.
    import litert_torch

    litert_torch.convert(model.eval(), (x[:1].mT.contiguous(),)).export("turned.tflite")
    with pytest.raises(feedline.ConfigError, match="channels_first=True"):
        data.evaluate("turned.tflite", allow=["unnamed-model"])
    turned = feedline.Model("turned.tflite", channels_first=True)
    predicted = data.evaluate(turned, allow=["unnamed-model"]).predicted["label"]
    assert predicted.tolist() == names["in_floats"].predicted["label"].tolist()


def c_library():
    """Builds it for the M4F, where and as the tests of the C examples do."""
    options = ["--toolchain=board/cortex-m4f.cmake", f"-DFEEDLINE_CARGO_DIR={ROOT}/core/c/target"]
    with c_examples_folder() as folder:
        subprocess.run(["cmake", "-S", EXAMPLES, "-B", folder, *options], check=True)
        subprocess.run(["cmake", "--build", folder, "--target", "probe-bare"], check=True)
    return folder / "feedline/libfeedline.a"


def test_a_forest_classifies_on_the_m4_as_on_the_desktop(tmp_path):
    steps = snippet(PAGE, "toml", '"statistics"')
    recipe, found = re.subn(r"\[window\][^[]*", steps, (WATCH / "watch.toml").read_text())
    assert found == 1
    (tmp_path / "forest.toml").write_text(recipe)
    data = feedline.build("forest.toml", "out")
    names = {"data": data}
    exec(snippet(PAGE, "python", "emlearn"), names)
    run_commands(snippet(PAGE, "sh", "--input float32"))
    assert names["scores"].accuracy > 0.5

    frames = np.concatenate([rows for _, rows in watch_recordings(held_out=True)])
    counts = np.round(frames * ([4096] * 3 + [938.7] * 3)).astype(np.int16)
    counts.tofile("counts")
    (tmp_path / "src/snippet.c").write_text(snippet(PAGE, "c", "forest_predict"))
    (tmp_path / "src/main.c").write_text(PLAYER)
    board, flags = EXAMPLES / "board", "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard -O2"
    gcc = ["arm-none-eabi-gcc", *flags.split(), "-nostartfiles", "--specs=nano.specs"]
    gcc += [f"-I{board}", f"-I{ROOT}/core/c/include", f"-T{board}/link.ld", '-DRECORDING="counts"']
    sources = ["src/main.c", "src/input.c", board / "board.c", board / "recording.S", c_library()]
    subprocess.run([*gcc, *sources, "-Wl,--gc-sections", "-o", "forest"], check=True)
    qemu = [ROOT / "firmware-examples/qemu", "thumbv7em-none-eabihf", "forest"]
    on_the_m4 = subprocess.run(qemu, stdout=subprocess.PIPE, text=True, check=True).stdout.split()

    windows = data.feed().push(counts)
    on_the_desktop = names["forest"].predict(windows.reshape(len(windows), -1))
    assert on_the_m4 == [data.labels[label] for label in on_the_desktop]
    assert len(on_the_m4) == 69 and len(set(on_the_m4)) > 4
