"""Building, training and running a network, the same way on CPU and CUDA."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController
from torch import Tensor, nn

from detection.errors import Unavailable
from detection.series import Floats, Ints, Progress

DEVICES = ("auto", "cpu", "cuda")
_THREAD_POOLS = ThreadpoolController()
_GLOBAL_SEED = threading.Lock()


def choose_device(name: str) -> torch.device:
    if name not in DEVICES:
        raise ValueError(f"The device must be one of {', '.join(DEVICES)}, not {name!r}.")
    if name == "cuda" and not torch.cuda.is_available():
        raise Unavailable("The device is set to cuda, but torch finds no usable GPU.")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def limited_threads(threads: int) -> Iterator[None]:
    """Small operations gain nothing from more threads, whose spinning makes them crawl beside another busy process."""
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        with _THREAD_POOLS.limit(limits=1, user_api="blas"):
            yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _memory_errors() -> Iterator[None]:
    """Callers that do not import torch can still catch MemoryError."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise MemoryError(str(error)) from error
        raise


@_memory_errors()
def build(make: Callable[[], nn.Module], seed: int, device: torch.device) -> nn.Module:
    """Initialise on the CPU from a seed, so that devices start alike, and leave the caller's random state alone."""
    with _GLOBAL_SEED, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return make().to(device)


def _tensors(arrays: Sequence[NDArray[Any]], network: nn.Module) -> list[Tensor]:
    device = next(network.parameters()).device
    return [torch.as_tensor(np.ascontiguousarray(array), device=device).float() for array in arrays]


@_memory_errors()
def train(
    network: nn.Module,
    examples: Sequence[NDArray[Any]],
    *,
    steps: int,
    batch: int,
    learning_rate: float,
    seed: int,
    progress: Progress,
) -> None:
    """Minimise `network.loss` with Adam over a fixed number of batches, which bounds the time."""
    tensors = _tensors(examples, network)
    device, count = tensors[0].device, len(tensors[0])
    noise = torch.Generator(device).manual_seed(seed)
    rng = np.random.default_rng(seed)
    batch = min(batch, count)
    epochs = np.concatenate([rng.permutation(count) for _ in range(steps * batch // count + 1)])
    order = torch.as_tensor(epochs[: steps * batch].reshape(steps, batch), device=device)
    optimiser = torch.optim.Adam(network.parameters(), learning_rate, fused=True)
    loss: Any = network.loss
    for step, rows in enumerate(order):
        optimiser.param_groups[0]["lr"] = learning_rate * min(1.0, 2 * (1 - step / steps))
        optimiser.zero_grad()
        loss(*(tensor[rows] for tensor in tensors), noise=noise).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
        optimiser.step()
        progress((step + 1) / steps)


@_memory_errors()
def run(network: nn.Module, inputs: Callable[[Ints], Sequence[NDArray[Any]]], rows: Ints, variables: int) -> Floats:
    """The network's output for each of `rows`, in batches that suit the device."""
    size = max((2**17 if next(network.parameters()).is_cuda else 2**13) // variables, 1)
    with torch.inference_mode():
        parts = [network(*_tensors(inputs(rows[at : at + size]), network)) for at in range(0, len(rows), size)]
    return torch.cat(parts).cpu().numpy().astype(np.float64)
