"""Agents and shells on one directory at once."""

import asyncio
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from mcp import Client, StdioServerParameters

import kg
from tests.support.shell import KG

FACTS_EACH = 20


def fact(writer, number):
    return {
        "subject": f"{writer} service {number}",
        "subject_kind": "System",
        "predicate": "depends_on",
        "object": "Gateway",
        "object_kind": "System",
    }


async def write_as_agent(shell, name, after_each):
    words = [*KG[1:], "mcp", "--data", str(shell.directory)]
    server = StdioServerParameters(
        command=KG[0], args=words, env=dict(os.environ), cwd=shell.directory.parent
    )
    async with Client(server) as client:
        for number in range(FACTS_EACH):
            result = await client.call_tool("remember", {"facts": [fact(name, number)]})
            assert not result.is_error, result.content
            after_each(json.loads(result.content[0].text))


def write_as_shell(shell, after_each):
    for number in range(FACTS_EACH):
        after_each(
            shell.json("remember", "--fact", f"shell service {number}:System --depends_on--> Gateway:System")
        )


@pytest.mark.parametrize(
    "killed_after",
    [pytest.param((), marks=pytest.mark.slow), (5, 30)],
    ids=["undisturbed", "owner killed twice"],
)
def test_two_agents_and_a_shell_write_sixty_facts_at_once(shell, killed_after):
    replies, killed = [], set()

    def after_each(reply):
        replies.append(reply)
        due = sum(len(replies) >= count for count in killed_after) > len(killed)
        if due and (owner := shell.owner) and owner.pid not in killed:
            killed.add(owner.pid)
            os.kill(owner.pid, signal.SIGKILL)

    async def write_at_once():
        await asyncio.gather(
            write_as_agent(shell, "first", after_each),
            write_as_agent(shell, "second", after_each),
            asyncio.to_thread(write_as_shell, shell, after_each),
        )

    asyncio.run(write_at_once())

    facts = shell.json("list-facts", "--limit", 100)["facts"]
    assert len(killed) == len(killed_after)
    assert len(facts) == 3 * FACTS_EACH
    assert {one["ref"] for one in facts} == {reply["facts"][0]["ref"] for reply in replies}
    assert {reply["facts"][0]["outcome"] for reply in replies} == {"created"}
    assert len({one["object"]["ref"] for one in facts}) == 1


def test_a_raced_name_makes_one_entity(directory):
    def create(graph):
        return graph.remember(entities=[{"name": "Site Roadmap", "kind": "Project"}])["entities"][0]

    with ExitStack() as opened, ThreadPoolExecutor(8) as pool:
        graphs = [opened.enter_context(graph) for graph in pool.map(kg.open, [directory] * 8)]
        entities = list(pool.map(create, graphs))
    assert len({entity["ref"] for entity in entities}) == 1
    assert sorted(entity["outcome"] for entity in entities) == ["created"] + ["reused"] * 7


def test_mcp_answers_initialize_while_the_directory_has_no_working_owner(shell):
    shell.directory.mkdir()
    (shell.directory / "kg.toml").write_text("workers = 0")

    async def talk():
        server = StdioServerParameters(command=KG[0], args=[*KG[1:], "mcp"], env=shell.variables)
        async with Client(server) as client:
            return await client.list_tools(), await client.call_tool("status", {})

    listing, result = asyncio.run(talk())
    assert "remember" in [tool.name for tool in listing.tools]
    assert result.is_error
    assert "The setting workers" in result.content[0].text
