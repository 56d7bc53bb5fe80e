import numpy as np
import pytest
from onnx import TensorProto, external_data_helper, helper, numpy_helper

from earmark.runtime.graph import WEIGHT, GraphError, model_of, with_weights
from earmark.runtime.int8 import quantise
from earmark.runtime.network import Network
from earmark.runtime.session import open_session


def entry(name, shape=None, doc=""):
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape, doc)


def graph_of(nodes, inputs=(), **parts):
    return model_of(helper.make_graph(nodes, "test", inputs, [entry("y")], **parts)).SerializeToString()


def linear(outputs):
    nodes = [helper.make_node("Transpose", ["w"], ["t"]), helper.make_node("MatMul", ["x", "t"], ["y"])]
    return graph_of(nodes, [entry("x"), entry("w", [outputs, 64], WEIGHT)])


def test_weights_must_fit_the_graph():
    weights, x = {"w": np.ones((3, 64), np.float16)}, np.ones((1, 64))
    assert Network(linear("any"), weights)(x=x, unused=x)[0].tolist() == [[64, 64, 64]]
    with pytest.raises(GraphError, match="w has the wrong shape"):
        Network(linear(2), weights)
    with pytest.raises(GraphError, match="w is missing"):
        Network(linear(3), {})


def test_int8_keeps_small_channels_and_frames_and_stays_within_the_range_of_avx2():
    generator = np.random.default_rng(0)
    weight, x = generator.normal(size=(3, 64)) * [[1e-4], [1], [1e3]], generator.normal(size=(200, 64))
    x[0] *= 100
    quantise(model := with_weights(linear(3), {"w": weight}))
    stored = [numpy_helper.to_array(node.attribute[0].t) for node in model.graph.node if node.op_type == "Constant"]
    assert [abs(array).max() for array in stored if array.size == weight.size] == [64]
    assert not model.graph.initializer
    (y,) = open_session(model.SerializeToString()).run(None, {"x": x.astype(np.float32)})
    assert ((y - x @ weight.T)[1:].std(axis=0) / y[1:].std(axis=0)).max() < 0.03


def test_a_strangers_graph_can_read_no_file_and_run_no_loop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").write_bytes(bytes(4))
    external_data_helper.set_external_data(tensor := numpy_helper.from_array(np.ones(1, np.float32), "s"), "private")
    tensor.ClearField("raw_data")
    constant = helper.make_node("Constant", [], ["y"], value=tensor)
    branch = helper.make_graph([constant], "branch", [], [entry("y")])
    sparse = helper.make_sparse_tensor(tensor, numpy_helper.from_array(np.zeros(1, np.int64)), [1])
    for graph in (
        graph_of([constant]),
        graph_of([helper.make_node("Constant", [], ["y"], sparse_value=sparse)]),
        graph_of([helper.make_node("Identity", ["s"], ["y"])], initializer=[tensor]),
        graph_of([helper.make_node("If", ["x"], ["y"], then_branch=branch, else_branch=branch)], [entry("x")]),
        graph_of([helper.make_node("Gelu", ["x"], ["y"], domain="com.microsoft")], [entry("x")]),
    ):
        with pytest.raises(GraphError):
            Network(graph, {})
