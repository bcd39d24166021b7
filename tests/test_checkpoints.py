"""Reading and writing TensorFlow's checkpoints."""

import os
from pathlib import Path

import numpy as np
import pytest
from graphs import noise
from support import assert_identical

import tfopt
from tfopt.dialects.types import bfloat16
from tfopt.formats import checkpoint, protos
from tfopt.formats.checkpoint import Checkpoint, layout, table

MATRIX = noise(4, 5)
WORDS = np.array([[b"", b"a\0b"], [b"\xff" * 200, b"end"]], object)
TENSORS = {
    **{
        str(dtype): noise(2, 3, dtype=dtype)
        for dtype in map(protos.dtype_named, protos.NUMERIC_TYPES)
    },
    **{f"layer/{n}/kernel": np.float32(n) for n in range(20)},
    "empty": noise(0, 3),
    "transposed": MATRIX.T,
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(prefix, **tensors):
    checkpoint.write(prefix, [(name, "", np.asarray(x)) for name, x in tensors.items()])


def edit_index(prefix, change):
    index = Path(f"{prefix}.index")
    items = table.parse(index.read_bytes())
    index.write_bytes(table.serialize(items | change(items)))


def test_every_dtype_comes_back():
    write("c", **TENSORS, words=WORDS)
    saved = Checkpoint("c")
    assert list(saved) == sorted([*TENSORS, "words"])
    assert_identical(map(saved.read, TENSORS), TENSORS.values())
    assert saved.read("bfloat16").dtype == bfloat16()
    assert saved.read("words").tolist() == WORDS.tolist()
    assert sorted(os.listdir()) == ["c.data-00000-of-00001", "c.index"]


def test_slices_from_several_shards_are_put_together():
    checkpoint.write("top", [("m", "4 5 0,1:-", MATRIX[:1])])
    checkpoint.write("rest", [("m", "4 5 1,3:0,2", MATRIX[1:, :2]), ("other", "", MATRIX)])
    checkpoint.write("last", [("m", "4 5 1,3:2,3", MATRIX[1:, 2:])])
    with pytest.raises(tfopt.Error, match=r"rest\.index: tensor 'm': its slices do not cover"):
        Checkpoint("rest").read("m")
    checkpoint.merge(["top", "rest", "last"], "all")
    assert sorted(os.listdir()) == [*(f"all.data-0000{n}-of-00003" for n in range(3)), "all.index"]
    read = Checkpoint("all").read
    assert_identical(
        [read("m"), read("m", "4 5 0,3:1,2"), read("other", "4 5 -:4,1")],
        [MATRIX, MATRIX[:3, 1:3], MATRIX[:, 4:]],
    )


def test_the_key_of_a_slice_is_in_ordered_code():
    key = layout.Slice.parse("9000 5 64,8192:-").key("v")
    assert key == b"\0v\0\1" + b"\1\2" + b"\xc0\x40\xe0\x20\x00" + b"\x80\x7f"


@pytest.mark.parametrize(
    "tensors, cause",
    [
        ([("m", "", MATRIX)] * 2, "'m' is saved twice"),
        ([("m", "4 5 0,2:-", MATRIX)], r"has shape \[4, 5\], unlike '4 5 0,2:-'"),
        ([("m", "4 5 3,4:-", MATRIX)], "does not lie within"),
        ([("m", "4 5 -", MATRIX)], "does not lie within"),
        ([("m", "rows", MATRIX)], "not a shape and a slice"),
        ([("", "", MATRIX)], "needs a name"),
    ],
)
def test_bad_tensors_are_not_written(tensors, cause):
    with pytest.raises(tfopt.Error, match=cause):
        checkpoint.write("c", tensors)
    assert not os.listdir()


@pytest.mark.parametrize("file", ["c.index", "c.data-00000-of-00001"])
def test_damage_anywhere_names_the_file(file):
    write("c", numbers=MATRIX[0], words=WORDS[0])
    good = Path(file).read_bytes()
    flipped = (good[:n] + bytes([good[n] ^ 1]) + good[n + 1 :] for n in range(len(good)))
    for damaged in (*flipped, *(good[:n] for n in range(len(good))), None):
        os.unlink(file)
        if damaged is not None:
            Path(file).write_bytes(damaged)
        with pytest.raises(tfopt.Error, match=file):
            list(map(Checkpoint("c").read, ["numbers", "words"]))


def test_a_big_endian_checkpoint_is_refused():
    write("c", m=MATRIX)
    edit_index("c", lambda _: {b"": protos.BundleHeader(endianness=1).SerializeToString()})
    with pytest.raises(tfopt.Error, match=r"c\.index: big-endian"):
        Checkpoint("c")


def test_a_snappy_block_has_literals_and_three_kinds_of_copy():
    block = bytes([79, 2 << 2]) + b"abc" + bytes([1 << 2 | 1, 3, 2 << 2 | 2, 1, 0])
    block += bytes([1 << 2 | 3, 11, 0, 0, 0, 60 << 2, 65]) + b"z" * 66
    assert table._unsnap(block) == b"abc" + b"abcab" + b"bbb" + b"ab" + b"z" * 66


def test_only_the_needed_part_of_a_huge_file_is_read():
    write("c", m=MATRIX)
    with open("c.data-00000-of-00001", "wb") as file:
        file.seek(offset := 5 * 2**30)  # a hole, which takes no room
        file.write(MATRIX.tobytes())

    def moved(items):
        entry = protos.BundleEntry.FromString(items[b"m"])
        entry.offset = offset
        return {b"m": entry.SerializeToString()}

    edit_index("c", moved)
    assert_identical([Checkpoint("c").read("m")], [MATRIX])


def test_a_writer_that_is_stopped_at_any_step_leaves_a_good_checkpoint(monkeypatch):
    write("c", m=MATRIX)
    seen = []

    def watched(step):
        def run(*arguments, **keywords):
            step(*arguments, **keywords)
            seen.append(Checkpoint("c").read("m").shape)

        return run

    for name in ("link", "replace", "unlink", "fsync"):
        monkeypatch.setattr(os, name, watched(getattr(os, name)))
    write("c", m=MATRIX.T)
    assert list(dict.fromkeys(seen)) == [(4, 5), (5, 4)]
    assert sorted(os.listdir()) == ["c.data-00000-of-00001", "c.index"]


@pytest.mark.parametrize("step", ["link", "fsync", "replace"])
def test_a_refusal_by_the_file_system(monkeypatch, step):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    write("c", m=MATRIX)
    monkeypatch.setattr(os, step, refuse)
    if step == "link":  # then it copies
        write("c", m=-MATRIX)
    else:
        with pytest.raises(tfopt.Error, match="cannot write it: No space left"):
            write("c", m=-MATRIX)
    assert_identical([Checkpoint("c").read("m")], [-MATRIX if step == "link" else MATRIX])
    assert sorted(os.listdir()) == ["c.data-00000-of-00001", "c.index"]
