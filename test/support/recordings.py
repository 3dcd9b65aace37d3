"""Writers of test bags, in each of the storage forms that real recorders produce."""

import cv2
import numpy as np
from mcap.writer import CompressionType, IndexType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from drlis_tracker_ros.datasets.bags.messages import BOX, COMPRESSED_IMAGE, HEADER, IMAGE, TIME, typestore

START = 1_700_000_000 * 10**9


def stamp(number):
    """Returns the stamp of a frame of a 30 Hz camera, in nanoseconds."""
    return START + number * 10**9 // 30


def image(number, pixels, topic="/camera", png=False):
    """Returns an image message as the writers below take it: (topic, type, time of recording, stamp, other fields)."""
    if png:
        return (
            topic,
            COMPRESSED_IMAGE,
            stamp(number) + 10**6,
            stamp(number),
            ("png", cv2.imencode(".png", pixels)[1].ravel()),
        )
    height, width = pixels.shape[:2]
    fields = height, width, "rgb8", 0, 3 * width, np.ascontiguousarray(pixels[..., ::-1]).ravel()
    return topic, IMAGE, stamp(number) + 10**6, stamp(number), fields


def box(topic, values, sent, at=0):
    """Returns a `Box` message that is recorded at the time `sent` and has the stamp `at`."""
    return topic, BOX, sent, at, tuple(values)


def serialized(messages, ros1=False):
    store = typestore(ros1)
    for topic, kind, received, at, fields in messages:
        header = store.types[HEADER](*[0] * ros1, store.types[TIME](*divmod(at, 10**9)), "camera")
        serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
        yield topic, kind, received, bytes(serialize(store.types[kind](header, *fields), kind))


def _fill(writer, messages, ros1):
    connections = {}
    with writer:
        for topic, kind, received, data in serialized(messages, ros1):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=typestore(ros1))
            writer.write(connections[topic], received, data)


def rosbag2(path, messages, storage="SQLITE3", compression="NONE"):
    writer = Writer(path, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    _fill(writer, messages, False)
    return path


def ros1(path, messages, compression=None):
    writer = Ros1Writer(path.with_suffix(".bag"))
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    _fill(writer, messages, True)
    return path.with_suffix(".bag")


def mcap(path, messages, ros1=False, chunked=True, compression="ZSTD"):
    options = {} if chunked else {"use_chunking": False, "index_types": IndexType.NONE, "use_statistics": False}
    with path.with_suffix(".mcap").open("wb") as file:
        writer, channels = McapWriter(file, compression=CompressionType[compression], **options), {}
        writer.start("ros1" if ros1 else "ros2")
        for topic, kind, received, data in serialized(messages, ros1):
            if topic not in channels:
                schema = writer.register_schema(kind.replace("/msg", "") if ros1 else kind, "", b"")
                channels[topic] = writer.register_channel(topic, "ros1" if ros1 else "cdr", schema)
            writer.add_message(channels[topic], received, data, received)
        writer.finish()
    return path.with_suffix(".mcap")


def split(path, messages):
    """Writes a bag without metadata in eleven parts, so that their numeric order differs from the alphabetical one."""
    path.mkdir()
    messages = list(messages)
    for part, indices in enumerate(np.array_split(range(len(messages)), 11)):
        mcap(path / f"run_{part}", [messages[index] for index in indices])
    return path


def cut(file, share):
    """Truncates a file to this share of its size, as a recorder that crashed would leave it."""
    with file.open("r+b") as stream:
        stream.truncate(int(share * file.stat().st_size))
    return file


FORMS = {
    "sqlite3": rosbag2,
    "bare sqlite3": lambda path, messages: next(rosbag2(path, messages).glob("*.db3")),
    "sqlite3 by file": lambda path, messages: rosbag2(path, messages, compression="FILE"),
    "sqlite3 by message": lambda path, messages: rosbag2(path, messages, compression="MESSAGE"),
    "mcap": lambda path, messages: rosbag2(path, messages, "MCAP"),
    "mcap by file": lambda path, messages: rosbag2(path, messages, "MCAP", "FILE"),
    "mcap lz4": lambda path, messages: mcap(path, messages, compression="LZ4"),
    "mcap unchunked": lambda path, messages: mcap(path, messages, chunked=False),
    "mcap ros1": lambda path, messages: mcap(path, messages, ros1=True),
    "split": split,
    "ros1": ros1,
    "ros1 lz4": lambda path, messages: ros1(path, messages, "LZ4"),
    "ros1 bz2": lambda path, messages: ros1(path, messages, "BZ2"),
}
