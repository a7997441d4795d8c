"""A real server, and a client that talks to it as the page does. The benchmarks use them too."""

import contextlib
import os
import re
import secrets
import subprocess
import sys
import time
import zlib

import numpy as np
from websockets.sync.client import connect

from lifeloom import limits
from lifeloom.ui import wire

PATIENCE = 120  # seconds; a first start compiles


def with_data_in(folder):
    """An environment in which drawings are kept there."""
    return os.environ | dict.fromkeys(
        ["XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"], str(folder)
    )


class Server:
    def __init__(self, *arguments, port="0", **options):
        command = [
            sys.executable,
            "-m",
            "lifeloom",
            *arguments,
            *(["--port", port] if port else []),
        ]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.port = int(re.search(r":(\d+)/", self.process.stdout.readline())[1])
        self.url = f"http://127.0.0.1:{self.port}/"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate(timeout=PATIENCE)


class Client(contextlib.ExitStack):
    def __init__(self, server, size=(640, 480), query="", **options):
        super().__init__()
        address = (
            f"ws://127.0.0.1:{server.port}/socket?{query or f'universe={secrets.token_hex()}'}"
        )
        self.socket = self.enter_context(
            connect(
                address, max_size=None, compression=None, proxy=None, close_timeout=1, **options
            )
        )
        self.status, self.frames = {}, 0
        self.send("hello", width=size[0], height=size[1], dark=True, calm=False)

    def send(self, command, data=b"", **arguments):
        for message in wire.in_pieces({"do": command, **arguments}, data):
            self.socket.send(message)

    def receive(self, timeout=PATIENCE, answers=True):
        data, joiner = None, wire.Joiner(limits.FILE_BYTES)
        while data is None:
            header, data = wire.decode(self.socket.recv(timeout))
            if "piece" in header:
                data = joiner.add(header["piece"], data)
        if header["kind"] == "frame":
            self.status |= header["status"]
            self.frame, self.frames = (header, data), self.frames + 1
            if answers:
                self.send("shown")
        return header, data

    def expect(self, kind):
        while (message := self.receive())[0]["kind"] != kind:
            assert message[0]["kind"] != "error", message[0]
        return message

    def until(self, **status):
        deadline = time.monotonic() + PATIENCE
        while any(self.status.get(name) != value for name, value in status.items()):
            assert time.monotonic() < deadline, self.status
            self.expect("frame")

    def shade_at(self, x, y):
        """In the last frame, at a pixel."""
        header, data = self.frame
        data = zlib.decompress(data) if header["packed"] else data
        column, row, columns, rows = header["layers"]["cells"]
        shades = np.frombuffer(data, np.uint8, columns * rows, 768).reshape(rows, columns)
        left, top = header["corner"]
        column, row = (
            int((x - left) / header["size"]) - column,
            int((y - top) / header["size"]) - row,
        )
        return shades[row, column] if 0 <= row < rows and 0 <= column < columns else 0
