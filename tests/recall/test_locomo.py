import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from benchmarks.recall_sets import evidence_found, locomo, recall_at_k
from tests.support.model import need_model


async def evidence_shares(corpus, directory):
    server = StdioServerParameters(
        command=sys.executable,
        args=["-m", "kg", "mcp", "--data", str(directory)],
        env=os.environ | {"KG_EMBEDDER": need_model(), "KG_IDLE_TIMEOUT": "1"},
    )
    async with Client(server) as client:

        async def call(tool, arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result.content
            return result.structured_content

        for items in corpus.batches():
            await call("call_operation", {"name": "remember_batch", "arguments": {"items": items}})
        waited = await call("call_operation", {"name": "wait_for_idle", "arguments": {"timeout": 600}})
        assert waited == {"idle": True}
        return [
            evidence_found(question, (await call("recall", {"query": question.text}))["hits"], 10)
            for question in corpus.questions
        ]


@pytest.mark.parametrize("conversations", [1, pytest.param(5, marks=pytest.mark.slow)])
def test_an_mcp_client_finds_most_of_the_evidence_in_real_conversations(conversations, test_data, tmp_path):
    shares = [
        share
        for corpus in locomo(test_data)[:conversations]
        for share in asyncio.run(evidence_shares(corpus, tmp_path / corpus.name))
    ]
    print(f"Evidence recall@10 is {recall_at_k(shares):.1f} over {len(shares)} questions")
    assert recall_at_k(shares) >= (79 if conversations == 5 else 72)
