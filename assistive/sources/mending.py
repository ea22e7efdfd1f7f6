"""Mends a copy of a `.bag` or `.mcap` whose recorder was killed. Both keep their index at the end."""

import io
import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from rosbags.rosbag1 import Writer
from rosbags.rosbag1.reader import Header, ReaderError, RecordType, decompressors, normalize_msgtype

from assistive.errors import InputError

BAG_MAGIC, MCAP_MAGIC = b"#ROSBAG V2.0\n", b"\x89MCAP0\r\n"
MCAP_DATA_END, MCAP_FOOTER = 0x0F, 0x02
MAX_RECORD_BYTES = 500_000_000


def is_cut_off(path: Path) -> bool:
    with path.open("rb") as file:
        magic, size = file.read(len(BAG_MAGIC)), os.fstat(file.fileno()).st_size
        if magic.startswith(MCAP_MAGIC):
            file.seek(-len(MCAP_MAGIC), os.SEEK_END)
            return file.read() != MCAP_MAGIC
        if magic != BAG_MAGIC:
            return False
        header = next(_bag_records(file), (None,))[0]
        if header is None or not header.keys() >= {"index_pos", "conn_count", "chunk_count"}:
            return True
        if not 0 < header.get_uint64("index_pos") <= size:
            return True
        file.seek(header.get_uint64("index_pos"))
        return sum(1 for _ in _bag_records(file)) < header.get_uint32("conn_count") + header.get_uint32("chunk_count")


def mend(path: Path, copy: Path) -> None:
    """Writes every whole record of `path` to `copy`, with a proper end."""
    with path.open("rb") as file:
        is_mcap = file.read(len(MCAP_MAGIC)) == MCAP_MAGIC
        if not (_mend_mcap if is_mcap else _mend_bag)(file, copy):
            raise InputError(f"{path}: the recording is cut off before its first picture")


def _read(file: BinaryIO, length_format: str) -> bytes:
    (length,) = struct.unpack(length_format, file.read(struct.calcsize(length_format)))
    if length > MAX_RECORD_BYTES or len(data := file.read(length)) < length:
        raise struct.error
    return data


def _bag_records(file: BinaryIO) -> Iterator[tuple[Header, bytes]]:
    with suppress(struct.error, ReaderError, UnicodeDecodeError):
        while fields := _read(file, "<I"):
            yield Header.read(io.BytesIO(struct.pack("<I", len(fields)) + fields)), _read(file, "<I")


def _mend_bag(file: BinaryIO, copy: Path) -> bool:
    file.seek(len(BAG_MAGIC))
    connections = {}
    # Past a chunk that cannot be unpacked, nothing is trusted.
    with Writer(copy) as writer, suppress(ReaderError, RuntimeError, KeyError, ValueError):
        for chunk, packed in _bag_records(file):
            if chunk.get_uint8("op") != RecordType.CHUNK:
                continue
            if not packed:  # The length of the chunk that was being written.
                break
            for header, data in _bag_records(io.BytesIO(decompressors[chunk.get_string("compression")](packed))):
                if header.get_uint8("op") == RecordType.CONNECTION:
                    about = Header.read(io.BytesIO(struct.pack("<I", len(data)) + data))
                    connections[header.get_uint32("conn")] = writer.add_connection(
                        header.get_string("topic"), normalize_msgtype(about.get_string("type")),
                        msgdef=about.get_string("message_definition"), md5sum=about.get_string("md5sum"),
                    )  # fmt: skip
                else:
                    writer.write(connections[header.get_uint32("conn")], header.get_time("time"), data)
    return any("Image" in connection.msgtype for connection in connections.values())


def _mend_mcap(file: BinaryIO, copy: Path) -> bool:
    def record(code: int, data: bytes) -> bytes:
        return struct.pack("<BQ", code, len(data)) + data

    count = 0
    with copy.open("wb") as mended:
        mended.write(MCAP_MAGIC)
        with suppress(struct.error):
            while (code := file.read(1)) and code[0] not in (0, MCAP_DATA_END):
                mended.write(record(code[0], _read(file, "<Q")))
                count += 1
        mended.write(record(MCAP_DATA_END, bytes(4)) + record(MCAP_FOOTER, bytes(20)) + MCAP_MAGIC)
    return count > 1
