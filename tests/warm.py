"""A `tfopt` command that starts at once, as a fork of a server that has imported everything.

Importing takes several times as long as a FileCheck test. test_commands.py and test_startup.py
run the real command, and so does a plain `lit filecheck`.
"""

import os
import socket
import sys


def serve(address):
    """Say so when ready, and then serve until killed."""
    import signal
    import traceback

    import tfopt.transforms.optimizer  # noqa: F401 (the graph passes)
    from tfopt.tools.opt import main

    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.create_server(address, family=socket.AF_UNIX)
    print("ready", flush=True)
    while True:
        with listener.accept()[0] as client:
            if os.fork():
                continue
            request, streams, *_ = socket.recv_fds(client, 1 << 16, 3)
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            folder, *arguments = os.fsdecode(request).split("\0")
            os.chdir(folder)
            try:
                status = main(arguments)
            except SystemExit as exit:
                status = exit.code or 0
            except Exception:
                traceback.print_exc()
                status = 1
            sys.stdout.flush()
            client.send(bytes([status]))
            os._exit(0)


def call(address, *arguments):
    client = socket.socket(socket.AF_UNIX)
    client.connect(address)
    socket.send_fds(client, [os.fsencode("\0".join([os.getcwd(), *arguments]))], [0, 1, 2])
    sys.exit((client.recv(1) or [1])[0])


if __name__ == "__main__":
    {"serve": serve, "call": call}[sys.argv[1]](*sys.argv[2:])
