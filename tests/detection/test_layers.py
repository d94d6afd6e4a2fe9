import numpy as np
import pytest
import torch
from scipy.interpolate import BSpline

from detection.network.layers import GraphLSTM, KANLayer, MultiScaleAttention, graph_loss, normalise_graph


def plain_graph_lstm(lstm, x, adjacency):
    """One window, one gate at a time, straight from equations 4 to 12, without the stabiliser."""
    looped = adjacency + torch.eye(len(adjacency))
    root = torch.diag(looped.sum(dim=1) ** -0.5)
    size = lstm.features
    weights = torch.cat([lstm.from_hidden.weight, lstm.from_input.weight], dim=1).split(size)
    biases = lstm.from_input.bias.split(size)

    def gate(k, h, x_t):
        def gcn(nodes, layer):
            return root @ looped @ root @ nodes @ lstm.convolutions[layer, k]

        linear = torch.cat([h, x_t], dim=1) @ weights[k].T + biases[k]
        return gcn(torch.relu(gcn(torch.relu(gcn(linear, 0)), 1)), 2) + linear

    h = c = n = torch.zeros(len(adjacency), size, dtype=torch.float64)
    states = []
    for x_t in x:
        f, i, o = torch.exp(gate(0, h, x_t)), torch.exp(gate(1, h, x_t)), torch.sigmoid(gate(2, h, x_t))
        c = f * c + i * torch.tanh(gate(3, h, x_t))
        n = f * n + i
        h = o * (c / n)
        states.append(h)
    return torch.stack(states)


def test_the_fast_graph_lstm_agrees_with_the_equations_in_value_and_gradient():
    torch.manual_seed(0)
    lstm = GraphLSTM(inputs=2, features=5).double()
    x, adjacency = torch.randn(3, 20, 6, 2).double(), (torch.rand(3, 6, 6) < 0.4).double() * (1 - torch.eye(6))
    fast = lstm(x, normalise_graph(adjacency))
    plain = torch.stack([plain_graph_lstm(lstm, *one) for one in zip(x, adjacency, strict=True)])
    torch.testing.assert_close(fast, plain)
    torch.testing.assert_close(*(torch.autograd.grad((out**2).sum(), list(lstm.parameters())) for out in (fast, plain)))


def test_the_stabiliser_keeps_huge_inputs_finite():
    torch.manual_seed(0)
    assert GraphLSTM(1, 5)(1e4 * torch.randn(2, 20, 4, 1), normalise_graph(torch.ones(2, 4, 4))).isfinite().all()


def test_attention_equals_its_convolutions():
    torch.manual_seed(0)
    attention, x = MultiScaleAttention(4), torch.randn(3, 20, 4)
    local = attention.local(x.transpose(1, 2))
    scales = local + sum(strip(local) for strip in attention.strips)
    torch.testing.assert_close(attention(x), x * attention.mix(scales.transpose(1, 2)))


def test_the_kan_basis_is_the_cubic_b_spline_basis():
    x = np.linspace(-2, 2, 41)
    expected = BSpline.design_matrix(x, np.linspace(-4.4, 4.4, 12), 3, extrapolate=True).toarray()
    np.testing.assert_allclose(KANLayer(1, 1).basis(torch.tensor(x)).numpy(), expected, atol=1e-6)


def test_the_graph_loss_pulls_neighbours_together_and_pushes_others_apart():
    nodes = torch.tensor([[[1.0], [1.0], [-2.0]]])
    edges = torch.tensor([[[0.0, 1, 0], [1, 0, 0], [0, 0, 0]]])
    assert graph_loss(nodes, edges).item() == pytest.approx(np.log1p(np.exp(-1)) + np.log1p(np.exp(-2)))
