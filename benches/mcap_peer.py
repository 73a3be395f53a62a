"""`write FILE` makes a ROS 2 bag of about 1 GB. `read FILE` finds its longest stop with the Python reader."""

import random
import struct
import sys
from pathlib import Path

from mcap.reader import make_reader  # type: ignore[import-not-found]
from mcap.writer import CompressionType, Writer  # type: ignore[import-not-found]
from mcap_ros2.decoder import DecoderFactory  # type: ignore[import-not-found]

MILLISECONDS = 1_000_000
TOPICS = {
    "/stop": "bool data",
    "/odometry": "float64 speed\nfloat64[6] pose\nfloat64[36] covariance",
    "/imu": "float64[10] values\nfloat64[27] covariance",
    "/scan": "float32[] ranges",
}


def write(path: Path) -> None:
    """Odometry at 200 Hz, an IMU at 1 kHz and scans at 100 Hz, in chunks with no compression, as rosbag2 writes."""
    rng, header = random.Random(1), b"\0\1\0\0"
    noise = [rng.randbytes(6000) for _ in range(64)]
    with path.open("wb") as file:
        writer = Writer(file, compression=CompressionType.NONE)
        writer.start("ros2")
        channels = {
            topic: writer.register_channel(topic, "cdr", writer.register_schema(f"rover/msg/M{n}", "ros2msg", text.encode()))
            for n, (topic, text) in enumerate(TOPICS.items())
        }
        for now in range(MILLISECONDS):
            phase, junk = now % 5000, noise[now % 64]
            messages = [("/imu", junk[:296])]
            if now % 100 == 0:
                messages.append(("/stop", struct.pack("<?", 1000 <= phase < 3000)))
            if now % 5 == 0:
                is_still = 1100 + now // 5000 <= phase < 3500
                messages.append(("/odometry", struct.pack("<d", 0.0 if is_still else 1.5) + junk[:336]))
            if now % 10 == 0:
                messages.append(("/scan", struct.pack("<I", 1500) + junk))
            for topic, data in messages:
                writer.add_message(channels[topic], now * 10**6, header + data, now * 10**6)
        writer.finish()


def read(path: Path) -> None:
    longest, since, is_stopping, is_moving = 0, None, False, True
    with path.open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()])
        for _, channel, message, decoded in reader.iter_decoded_messages(topics=["/stop", "/odometry"]):
            if channel.topic == "/stop":
                is_stopping = decoded.data
            else:
                is_moving = decoded.speed >= 0.1
            if since is not None and not is_moving:
                longest, since = max(longest, message.log_time - since), None
            elif since is None and is_stopping and is_moving:
                since = message.log_time
    print(longest)


if __name__ == "__main__":
    (write if sys.argv[1] == "write" else read)(Path(sys.argv[2]))
