"""A test with a `mesh` argument runs on real ranks, once for each mesh shape."""

import math

import pytest
from rank_pool import RankPool

MESHES = [(2,), (4,), (2, 2)]


@pytest.fixture(scope="session")
def on_ranks(tmp_path_factory):
    pools = {}

    def run(function, mesh_shape, **arguments):
        size = math.prod(mesh_shape)
        if size not in pools:
            pools[size] = RankPool(size, tmp_path_factory.mktemp("ranks") / "rendezvous")
        failure = pools[size].run(function, mesh_shape, **arguments)
        if failure:
            # Other ranks may be stuck in a collective.
            pools.pop(size).close()
            pytest.fail(failure, pytrace=False)

    yield run
    for pool in pools.values():
        pool.close()


@pytest.fixture(params=MESHES, ids=lambda shape: "x".join(map(str, shape)))
def mesh(request, on_ranks):
    return request.param


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    code = pyfuncitem.function.__code__
    names = code.co_varnames[: code.co_argcount]
    if "mesh" not in names:
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in names}
    pyfuncitem.funcargs["on_ranks"](pyfuncitem.function, arguments.pop("mesh"), **arguments)
    return True
