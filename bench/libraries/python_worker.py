"""Runs the benchmark's rows in PyTorch or NumPy: one JSON command a line in, one JSON reply a line out."""

import base64
import json
import math
import os
import sys
from time import perf_counter


class Worker:
    def drain(self):
        pass

    def release(self, key):
        del self.inputs[key]

    def time(self, calls):
        call, operands = self.call, self.operands
        start = perf_counter()
        for _ in range(calls):
            call(*operands)
        self.drain()
        return (perf_counter() - start) * 1000


class PyTorch(Worker):
    def start(self, name):
        global jobs, torch
        import jobs
        import torch

        if name == "cuda" and not torch.cuda.is_available():
            raise RuntimeError("this torch has no CUDA device")
        torch.set_grad_enabled(False)
        torch.set_float32_matmul_precision("highest")  # no TF32
        torch.backends.cudnn.allow_tf32 = False
        self.device, self.inputs = name, {}
        self.drain = torch.cuda.synchronize if name == "cuda" else lambda: None
        return f"{torch.__version__}, {torch.cuda.get_device_name() if name == 'cuda' else name}"

    def hold(self, key, dtype, shape, period):
        values = torch.frombuffer(bytearray(base64.b64decode(period)), dtype=getattr(torch, dtype))
        size = math.prod(shape)
        repeated = values.to(self.device).repeat(math.ceil(size / len(values)))
        self.inputs[key] = repeated[:size].reshape(shape)

    def prepare(self, expression, keys, compiled, graph, transfer):
        inputs = [self.inputs[key] for key in keys]
        # Tenon divides 64-bit integers in float64. This has PyTorch do the same work.
        torch.set_default_dtype(torch.float64 if inputs[0].dtype == torch.int64 else torch.float32)
        names = {"torch": torch, "F": torch.nn.functional, "jobs": jobs}
        call = eval(f"lambda {', '.join('abcde'[: len(keys)])}: {expression}", names)
        work = torch.compile(call) if compiled else call
        if graph:
            self.call, self.operands = self.capture(lambda: work(*inputs)), []
        elif transfer == "upload":
            host = inputs[0].cpu()
            self.call, self.operands = lambda: host.to(self.device, copy=True), []
        elif transfer == "read":
            self.call, self.operands = lambda: work(*inputs).cpu(), []
        else:
            self.call, self.operands = work, inputs

    def capture(self, call):
        call()  # What runs only once must not be in the graph.
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = call()
        return lambda: graph.replay() or result

    def tail(self, count):
        values = self.call(*self.operands).reshape(-1)[-count:].cpu().contiguous()
        data = values.view(torch.uint8).numpy().tobytes()
        return [str(values.dtype).split(".")[1], base64.b64encode(data).decode()]


class NumPy(Worker):
    def start(self, name):
        global np
        import numpy as np

        self.inputs = {}
        return f"{np.__version__}, {name}"

    def hold(self, key, dtype, shape, period):
        self.inputs[key] = np.resize(np.frombuffer(base64.b64decode(period), dtype), shape)

    def prepare(self, expression, keys, compiled, graph, transfer):
        self.call = eval(f"lambda {', '.join('abcde'[: len(keys)])}: {expression}", {"np": np})
        self.operands = [self.inputs[key] for key in keys]

    def tail(self, count):
        values = np.ravel(self.call(*self.operands))[-count:]
        return [str(values.dtype), base64.b64encode(values.tobytes()).decode()]


# Whatever a library prints goes to stderr, clear of the replies.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
worker = {"PyTorch": PyTorch, "NumPy": NumPy}[sys.argv[1]]()
for line in sys.stdin:
    command, arguments = json.loads(line)
    try:
        answer = {"reply": getattr(worker, command)(**arguments)}
    except Exception as error:
        answer = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(answer), file=replies, flush=True)
