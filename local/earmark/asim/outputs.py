"""ASIM's three output layers (thesis 3.4): what each learns from a window's labels, and how it scores one.

Shapes use B for windows, R for references and S for a window's phone slots. `phones` is (B, S) phone classes,
`real` is (B, S) and false for padding, and `errors` is (B, R, S).
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid


class OutputLayer(ABC):
    def __init__(self, classes: int) -> None:
        self.classes, self.size = classes, len(self.names([""] * classes))

    @staticmethod
    @abstractmethod
    def names(phones: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def targets(self, phones: Tensor, errors: Tensor) -> Tensor:
        """(B, R, size), multi-hot."""

    @abstractmethod
    def error_probabilities(self, logits: Tensor, phones: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """For the segment (B, R), and for each of its phones (B, R, S)."""

    def present(self, phones: Tensor) -> Tensor:
        """(B, 1, size): the outputs that the window's phones make use of."""
        right = torch.zeros_like(phones[:, None], dtype=torch.float32)
        return torch.maximum(self.targets(phones, right), self.targets(phones, 1 - right))

    def faulted(self, phones: Tensor, errors: Tensor) -> Tensor:
        """(B, R, size): the outputs whose targets the errors have changed."""
        return (self.targets(phones, errors) - self.targets(phones, torch.zeros_like(errors))).abs()

    def _any_of_class(self, phones: Tensor, marks: Tensor) -> Tensor:
        nothing = marks.new_zeros(*marks.shape[:2], self.classes)
        return nothing.scatter_reduce(2, phones[:, None].expand_as(marks), marks, "amax")


class E1(OutputLayer):
    """One output: is the segment wrong? It knows nothing of the phones, so each gets the segment's score."""

    @staticmethod
    def names(phones: Sequence[str]) -> list[str]:
        return ["wrong"]

    def targets(self, phones: Tensor, errors: Tensor) -> Tensor:
        return errors.amax(dim=2, keepdim=True)

    def error_probabilities(self, logits: Tensor, phones: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        return logits[..., 0].sigmoid(), logits.sigmoid().expand(-1, -1, phones.shape[1])


class E2(OutputLayer):
    """One output a class: was it said, and said correctly? A segment is right if all its phones are (Eq. 3.3)."""

    @staticmethod
    def names(phones: Sequence[str]) -> list[str]:
        return [f"{phone} right" for phone in phones]

    def targets(self, phones: Tensor, errors: Tensor) -> Tensor:
        return self._any_of_class(phones, 1 - errors)

    def error_probabilities(self, logits: Tensor, phones: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        log_correct = logsigmoid(logits.take_along_dim(phones[:, None], dim=2).double())
        return -(log_correct * real[:, None]).sum(dim=2).expm1(), -log_correct.expm1()


class E3(OutputLayer):
    """A correct and an incorrect output for each class, scored by Eq. 3.12."""

    @staticmethod
    def names(phones: Sequence[str]) -> list[str]:
        return [f"{phone} {verdict}" for verdict in ("right", "wrong") for phone in phones]

    def targets(self, phones: Tensor, errors: Tensor) -> Tensor:
        return torch.cat([self._any_of_class(phones, 1 - errors), self._any_of_class(phones, errors)], dim=2)

    def error_probabilities(self, logits: Tensor, phones: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        right, wrong = (half.take_along_dim(phones[:, None], dim=2) for half in logits.double().sigmoid().chunk(2, 2))
        either = right + wrong
        return (wrong * real[:, None]).sum(dim=2) / (either * real[:, None]).sum(dim=2), wrong / either


OUTPUT_LAYERS: dict[str, type[OutputLayer]] = {"E1": E1, "E2": E2, "E3": E3}
