"""Makes the wheel's piper.train importable.

The wheel lacks the compiled search for a monotonic alignment. The package monotonic-alignment-search has the same
search with its axes the other way round, and takes its place.
"""

import sys
import types

import monotonic_alignment_search
import torch


def maximum_path(scores, mask):
    swapped = (tensor.transpose(1, 2).contiguous() for tensor in (scores, mask))
    return monotonic_alignment_search.maximum_path(*swapped).transpose(1, 2)


sys.modules["piper.train.vits.monotonic_align"] = types.SimpleNamespace(maximum_path=maximum_path)


def utterances_of(module):
    """In the order of the list."""
    module.prepare_data()
    module.setup("fit")
    whole = module.train_dataset.dataset
    return [whole[index] for index in range(len(whole))]


def are_equal(a, b):
    return a.shape == b.shape and torch.allclose(a, b, atol=1e-4)
