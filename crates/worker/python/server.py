"""The worker's process: takes the calls of its clients in turn.

It gets the listening socket as its input, and says on its output whether it is ready.
`src/connection.rs` is the other side.
"""

import sys

# The current folder must not supply a module such as `torch` or `json`.
sys.path[:] = [folder for folder in sys.path if folder]

import ctypes  # noqa: E402
import faulthandler  # noqa: E402
import gc  # noqa: E402
import io  # noqa: E402
import json  # noqa: E402
import mmap  # noqa: E402
import os  # noqa: E402
import select  # noqa: E402
import signal  # noqa: E402
import socket  # noqa: E402
import struct  # noqa: E402
import types  # noqa: E402

PR_SET_PDEATHSIG = 1
READY = b"\0"
STARTED = 0
LENGTH = struct.Struct("<I")
REPLY = struct.Struct("<BI")
KEPT_REQUESTS = 1024
LONGEST_KEPT = 4096


class Client:
    # The one that is sent the traceback if this process dies.
    watching = None

    def __init__(self, connection, references):
        self.connection = connection
        self.references = references
        self.file = self.memory = self.tensor_at = None
        self.known = []
        # By their bytes. A model repeats them, and reading one costs more than a small kernel.
        self.prepared = {}

    def serve(self):
        """Takes one message, and says whether the client is still there."""
        if self.file is None:
            _, files, _, _ = socket.recv_fds(self.connection, 1, 1)
            if not files:
                return False
            # The first message brings the file of the shared memory.
            self.file = files[0]
            os.set_inheritable(self.file, False)
            return True
        request = self.connection.recv(1 << 16)
        prepared = self.prepared.get(request) or self.prepare(request)
        if prepared is None:
            return False
        limit, answer = prepared
        if Client.watching is not self:
            self.watch()
        self.memory[STARTED] = 1
        signal.setitimer(signal.ITIMER_REAL, limit)
        tag, body = answer()
        signal.setitimer(signal.ITIMER_REAL, 0)
        self.connection.sendall(REPLY.pack(tag, len(body)) + body)
        return True

    def prepare(self, start):
        """The time limit of the request that has this start, and what answers it."""
        request = self.completed(start)
        if request is None:
            return None
        reference, size, limit, call = json.loads(request[LENGTH.size :])
        is_known = type(reference) is int
        if is_known:
            reference = self.known[reference]
        else:
            reference = self.references.Reference(*reference)
            self.known.append(reference)
        if self.memory is None or len(self.memory) != size:
            self.memory = mmap.mmap(self.file, size)
            self.tensor_at = self.references.tensors_in(self.memory)
            self.prepared.clear()
        prepared = limit, reference.prepare(self.tensor_at, *call)
        if len(self.prepared) == KEPT_REQUESTS:
            self.prepared.clear()
        # Two references may have one text, and each must take its place among the known.
        if is_known and len(request) <= LONGEST_KEPT:
            self.prepared[request] = prepared
        return prepared

    def completed(self, start):
        data = bytearray(start)
        while len(data) < LENGTH.size or len(data) < LENGTH.size + LENGTH.unpack_from(data)[0]:
            piece = self.connection.recv(1 << 16)
            if not piece:
                return None
            data += piece
        return bytes(data)

    def watch(self):
        """These handlers are in C, so they run even while a kernel holds the interpreter."""
        Client.watching = self
        faulthandler.enable(self.connection.fileno())
        faulthandler.register(signal.SIGALRM, self.connection.fileno(), chain=True)

    def close(self):
        if Client.watching is self:
            Client.watching = None
            faulthandler.disable()
            faulthandler.unregister(signal.SIGALRM)
        self.connection.close()
        if self.file is not None:
            os.close(self.file)
        self.prepared.clear()
        self.memory = self.tensor_at = None


def is_own(connection):
    """Every user of the machine can reach the socket, and a call can run any code."""
    credentials = struct.Struct("iII")
    peer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, credentials.size)
    return credentials.unpack(peer)[1] == os.geteuid()


def serve(listener, references):
    clients = {}
    watched = select.poll()
    watched.register(listener, select.POLLIN)
    while True:
        for descriptor, _ in watched.poll():
            if descriptor not in clients:
                connection, _ = listener.accept()
                if is_own(connection):
                    clients[connection.fileno()] = Client(connection, references)
                    watched.register(connection, select.POLLIN)
                else:
                    connection.close()
                continue
            try:
                stays = clients[descriptor].serve()
            except ConnectionError:
                stays = False
            if not stays:
                watched.unregister(descriptor)
                clients.pop(descriptor).close()


def module_from_environment(name):
    """Runs a source that the supervisor has passed in a variable."""
    module = types.ModuleType(name)
    source = os.environ.pop(f"ASCEND_OPS_{name.upper()}")
    exec(compile(source, f"<ascend-ops {name}>", "exec"), vars(module))
    return module


def main():
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != int(sys.argv[1]):
        return
    listener = socket.socket(fileno=os.dup(0))
    supervisor = io.FileIO(os.dup(1), "w")
    # Its closing tells of this process's end, so a reference's children must not keep it open.
    os.register_at_fork(after_in_child=supervisor.close)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # What a reference prints must not mix with the results of the command.
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    # It would load the emulator into this process, which then would wait for itself.
    sys.modules["torch_npu"] = None

    try:
        sys.modules["_ascend_ops_neighbours"] = module_from_environment("neighbours")
        references = module_from_environment("references")
    except Exception as error:
        supervisor.write(str(error).encode(errors="replace"))
        return
    # Later collections need not go through all of torch.
    gc.freeze()
    supervisor.write(READY)
    serve(listener, references)


main()
