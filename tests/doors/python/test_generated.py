import inspect
from dataclasses import replace

import pytest
from pydantic import create_model

import kg
from kg.doors.generate import generated_files
from kg.doors.reply_schemas import ReplySchemas
from kg.model import limits
from kg.model.errors import HTTP_STATUS
from kg.model.settings import Settings
from kg.operations.arguments import Reply
from kg.operations.declaration import OPERATIONS
from tests.support.needs import CHECKOUT


@pytest.fixture(scope="module")
def generated():
    return generated_files()


def test_the_generated_files_are_current(generated):
    stale = [path.name for path, text in generated.items() if path.read_bytes() != text.encode()]
    assert not stale, "Run `python -m kg.doors.generate`."


def test_every_operation_is_a_method_with_its_arguments(generated):
    for name, operation in OPERATIONS.items():
        parameters = inspect.signature(getattr(kg.Graph, name)).parameters
        assert parameters.keys() - {"self", "unknown"} == operation.request.model_fields.keys()


def test_two_replies_of_one_name_are_refused():
    twin = replace(OPERATIONS["pin"], name="twin", reply=create_model("Pinned", __base__=Reply, other=int))
    with pytest.raises(ValueError, match=r"no two may share one: .*Pinned"):
        ReplySchemas([OPERATIONS["pin"], twin])


def test_the_reference_names_every_operation_setting_error_and_limit(generated):
    page = generated[CHECKOUT / "docs" / "reference.md"]
    for name in [*OPERATIONS, *Settings.model_fields, *HTTP_STATUS]:
        assert f"`{name}`" in page
    rows = page.partition("## Limits")[2].strip().splitlines()[2:]
    assert len(rows) == len([name for name in vars(limits) if name.isupper() and name != "MIB"])
    assert not [row for row in rows if row.startswith("| 0")]
