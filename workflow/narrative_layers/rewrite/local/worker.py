"""The local rewriter's process: `worker.py FOLDER GPUS`. It reads requests as lines of JSON on
stdin, and answers on stdout. Being a process, it frees all the model's memory when it ends."""

import gc
import json
import os
import sys
import threading
import traceback
import warnings
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from narrative_layers.errors import UserError
from narrative_layers.rewrite.local.protocol import Step

_ONE_AT_A_TIME = (
    "This model can write only one reply at a time here. A server such as vLLM would "
    "be much faster: see rewriter.base_url."
)
_channel = os.fdopen(os.dup(1), "w", buffering=1)


def _send(kind: str, content: object) -> None:
    _channel.write(json.dumps([kind, content]) + "\n")


def _listen(inbox: SimpleQueue[Any]) -> None:
    for line in sys.stdin:
        inbox.put(json.loads(line))
    os._exit(0)  # the pipe closes however the workflow ends, `kill -9` included


def _serve(folder: Path, gpus: int, inbox: SimpleQueue[Any]) -> None:
    from narrative_layers.models.devices import choose_device, explaining_memory
    from narrative_layers.rewrite.local.generator import Generator

    with warnings.catch_warnings(record=True) as caught:
        device = choose_device(gpus)
    for warning in caught:
        _send("warning", str(warning.message))
    with explaining_memory("rewriter.model", device, "a lower rewriter.concurrency"):
        generator = Generator(folder, device)
        print(f"Loaded on {device.kind}", flush=True)
        if generator.batch.free_batch_size == 1:
            _send("warning", _ONE_AT_A_TIME)
        while True:
            # Take every message that has come, and wait for one only if there is nothing to do.
            while not (generator.sequences and inbox.empty()):
                kind, content = inbox.get()
                if kind == "cancel":
                    generator.sequences.pop(content, None)
                elif not generator.add(content):
                    _send("overflow", content["number"])
            for completion in generator.step():
                _send("completion", completion)
            lengths = [(s.number, len(s.output)) for s in generator.sequences.values()]
            _send("step", Step(free_batch_size=generator.batch.free_batch_size, lengths=lengths))


def main() -> None:
    os.dup2(2, 1)  # whatever a library prints goes to the log, and not into the channel
    gc.set_threshold(100_000)  # frequent collections slow the import of transformers
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    try:
        _serve(Path(sys.argv[1]), int(sys.argv[2]), inbox)
    except UserError as error:
        _send("error", str(error))
    except Exception:
        traceback.print_exc()
    os._exit(1)  # a normal exit would wait for the thread that reads stdin


if __name__ == "__main__":
    main()
